/* Tests `uncoretop cha-map` from a shell in an empty folder. */
#include "tests/support/test.h"

#include "tests/support/shell.h"

/* In `script`, `map` stands for "uncoretop cha-map". */
static void assert_run(void **state, const char *script, int status, const char *part)
{
	char *line = xasprintf("map() { uncoretop cha-map \"$@\"; }; %s", script);

	assert_shell(*state, line, status, part);
	free(line);
}

static void a_few_lines_are_shown_and_labelled(void **state)
{
	assert_run(state, "map --demo", 0,
		   "# DEMO: simulated data\nvirtual           physical        cha  confidence\n0x");
	assert_run(state, "map --demo --size 1k -S 1", 0, "on socket 1: 16 lines found");
}

static void measures_solves_and_predicts(void **state)
{
	assert_run(state, "map --demo --sparse --size 64MiB -o m", 0, "lines per slice");
	assert_run(state, "map --solve m -o h", 0, "0x0 to 0x3fffffffff (256 GiB)");
	/* Pages beyond the first 64 MiB are new to the hash. */
	assert_run(state,
		   "map --demo --sparse -o new >/dev/null && "
		   "map --hash h.base.tbl,h.masks.tbl -o predicted <new && cmp new predicted",
		   0, "");
	assert_run(state, "map --hash h.base.tbl,h.masks.tbl 0x4000000000 4096", 1, "\n0x1000,");
	assert_run(state, "echo 0x4000000000 | map --hash h.base.tbl,h.masks.tbl", 1,
		   "0x4000000000 is outside the hash's range");
	assert_run(state, "echo lock | map --hash h.base.tbl,h.masks.tbl", 1, "input:1: 'lock'");
}

static void resuming_keeps_every_row_and_distrusts_a_cut_one(void **state)
{
	assert_run(state, "map --demo --size 8K -o whole && head -n 50 whole | head -c -2 >m", 0,
		   "");
	assert_run(state, "map --demo --size 8K -o m", 0, "resuming m, which has 47 lines");
	assert_run(state, "grep -v 'cut short: 0x' m | cmp - whole", 0, "");
	assert_run(state, "printf '# DEMO\\naddress,cha' >m && map --demo -o m && cat m", 0,
		   "address,cha\n0x");
}

static void a_signal_stops_it_between_rows(void **state)
{
	assert_run(state,
		   "\"$UNCORETOP\" cha-map --demo --size 4G -o m & "
		   "until grep -qs 0x m; do sleep 0.01; done; kill $!; wait $!",
		   1, "the same command resumes");
	assert_run(state, "map --demo -o m >/dev/null; grep -c cut m", 1, "\n0\n");
}

static void no_file_is_replaced_without_force(void **state)
{
	assert_run(state, "echo mine >m; map --demo -o m", 1, "m is not a map");
	assert_run(state, "ln -s m link; map --demo -o link --force", 1, "link is a symlink");
	assert_run(state, "cat m", 0, "mine\n");
	assert_run(state, "printf 'cha,address\\n1,0x40\\n' >m; map --demo -o m", 1, "its columns");
	assert_run(state, "printf 'address,cha\\n0x40,1\\n' >m; map --demo -o m", 1,
		   "another machine");
	assert_run(state, "map --demo --size 2M -o m --force", 0, "32768 lines");
	assert_run(state, "echo mine >h.masks.tbl; map --solve m -o h", 1, "h.masks.tbl exists");
	assert_run(state, "test ! -e h.base.tbl && cat h.masks.tbl", 0, "mine\n");
	assert_run(state, "map --solve m -o h --force && cat h.masks.tbl", 0, "\nrange 0x");
}

static void wrong_calls_are_named(void **state)
{
	static const char *const cases[][2] = {
		{ "map --size 2Q", "not '2Q'" },
		{ "map --size 5G", "64 bytes to 4G" },
		{ "map --demo -S 0,1", "one socket at a time" },
		{ "map --demo -S 9", "no socket 9" },
		{ "map --solve m", "needs -o HASH" },
		{ "map --solve m --size 2M", "one of three things" },
		{ "map 0x40", "go with --hash" },
		{ "map --hash h 0x40", "takes two files" },
		{ "map --hash a,b 40h", "'40h' is not a physical address" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_run(state, cases[i][0], 2, cases[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_few_lines_are_shown_and_labelled),
		tree_test(measures_solves_and_predicts),
		tree_test(resuming_keeps_every_row_and_distrusts_a_cut_one),
		tree_test(a_signal_stops_it_between_rows),
		tree_test(no_file_is_replaced_without_force),
		tree_test(wrong_calls_are_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

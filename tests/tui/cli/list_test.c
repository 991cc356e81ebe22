#include "tests/support/shell.h"
#include "tests/support/test.h"

static void metrics_come_with_their_units(void **state)
{
	char *output = shell_run(*state, "uncoretop list metrics 'MEM.REA?,cpu.ipc' --demo=icx", 0);

	assert_string_equal(output,
			    "cpu.ipc   -    Instructions per unhalted cycle of the logical CPU\n"
			    "mem.read  B/s  Bytes read at the memory controllers\n");
	free(output);
}

static void a_word_matches_anywhere(void **state)
{
	assert_shell(*state, "uncoretop list events cas_count --demo=icx", 0,
		     "uncore_imc  Lines read");
	assert_shell(*state, "uncoretop list events", 0, "context-switches");
}

static void what_a_generation_lacks_is_marked(void **state)
{
	assert_shell(*state, "uncoretop list metrics iommu.lookups --demo=ivb", 0,
		     "[unavailable: ");
}

static void mistakes_are_wrong_calls(void **state)
{
	assert_shell(*state, "uncoretop list things", 2, "'metrics' or 'events'");
	assert_shell(*state, "uncoretop list metrics mem.reed", 2, "did you mean 'mem.read'?");
}

static void intels_files_are_found_and_stay_text(void **state)
{
	tree_text(*state, "GenuineIntel-6-6A,V1,/e.json,core", "/uncoretop/perfmon/mapfile.csv");
	tree_text(*state,
		  "{\"Events\":[{\"EventName\":\"ODD.ONE\",\"BriefDescription\":\"\\u001b[2J\"}]}",
		  "/uncoretop/perfmon/e.json");
	assert_shell(*state, "export XDG_DATA_HOME=$PWD; uncoretop list events odd.one --demo=icx",
		     0, "ODD.ONE  cpu  ?[2J");
	tree_text(*state, "[events]\ndir = ~/uncoretop/perfmon", "/.config/uncoretop/config");
	assert_shell(*state, "export HOME=$PWD; uncoretop list events odd.one --demo=icx", 0,
		     "ODD.ONE");
	assert_shell(*state, "uncoretop list events --events-dir nowhere", 0,
		     "cannot read nowhere/mapfile.csv");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(metrics_come_with_their_units),
		tree_test(a_word_matches_anywhere),
		tree_test(what_a_generation_lacks_is_marked),
		tree_test(mistakes_are_wrong_calls),
		tree_test(intels_files_are_found_and_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

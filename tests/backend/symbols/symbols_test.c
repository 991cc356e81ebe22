/* These tests build small programs, which print their own addresses and then wait. */
#include "backend/symbols/symbols.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/symbols/demangle.h"
#include "backend/symbols/object.h"
#include "backend/symbols/target_file.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { FUNCTION, DATA, BSS, CONSTANT, LIBRARY, HEAP, GENERATED, ADDRESS_COUNT };

static const char program[] =
	"#include <stdio.h>\n#include <stdlib.h>\n#include <sys/mman.h>\n#include <unistd.h>\n"
	"static int work(void) { return 1; }\n"
	"int filled[64] = { 1 }; char zeroed[1 << 20]; const int fixed[8] = { 2 };\n"
	"void *in_library(void);\n"
	"int main(int count, char **words) {\n"
	"  void *p[] = { work, filled + 3, zeroed + 900000, (void *)fixed, in_library(), malloc(9),\n"
	"    mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) };\n"
	"  if (count > 1 && chroot(words[1])) return 1;\n"
	"  return write(1, p, sizeof(p)) < 0 || read(0, p, 1);\n}\n";

struct target {
	int pid, input;
	uint64_t at[ADDRESS_COUNT];
	struct symbols *symbols;
};

/* Builds ./app with these flags, runs the shell commands in `then`, and starts it. */
static struct target start(const struct tree *tree, const char *flags, const char *then,
			   const char *new_root)
{
	char *script = xasprintf("cc -g -shared -fPIC -o libx.so x.c && cc -g -Wl,--build-id %s "
				 "-o app app.c -L. -lx -Wl,-rpath,\"$PWD\" && %s",
				 flags, then);
	struct target target = { .symbols = symbols_new("/proc") };
	int input[2];
	int output[2];

	tree_text(tree, program, "/app.c");
	tree_text(tree, "static void hidden(void) {}\nvoid *in_library(void) { return hidden; }\n",
		  "/x.c");
	free(shell_run(tree, script, 0));
	free(script);
	assert_int_equal(pipe2(input, O_CLOEXEC), 0);
	assert_int_equal(pipe2(output, O_CLOEXEC), 0);
	target.pid = fork();
	if (target.pid == 0) {
		if (dup2(input[0], 0) == 0 && dup2(output[1], 1) == 1 && chdir(tree->root) == 0)
			execl("./app", "app", new_root, NULL);
		_exit(1);
	}
	close(input[0]);
	close(output[1]);
	target.input = input[1];
	if (read(output[0], target.at, sizeof(target.at)) != sizeof(target.at))
		target.at[FUNCTION] = 0;
	close(output[0]);
	return target;
}

static void stop(const struct target *target)
{
	close(target->input);
	waitpid(target->pid, NULL, 0);
}

static void finish(const struct target *target)
{
	stop(target);
	symbols_free(target->symbols);
}

static struct location locate(const struct target *target, int which)
{
	return symbols_locate(target->symbols, target->pid, target->at[which]);
}

static const char *name_of(struct symbols *symbols, struct location location)
{
	static char name[256];

	symbols_name(symbols, location, name, sizeof(name));
	return name;
}

static const char *name_at(const struct target *target, int which)
{
	return name_of(target->symbols, locate(target, which));
}

static void assert_all_named(const struct target *target)
{
	struct location first;
	char source[64];

	assert_string_equal(name_at(target, FUNCTION), "work");
	assert_string_equal(name_at(target, DATA), "filled");
	assert_string_equal(name_at(target, BSS), "zeroed");
	assert_string_equal(name_at(target, CONSTANT), "fixed");
	assert_true(symbols_find(target->symbols, locate(target, BSS), &first));
	assert_int_equal(locate(target, BSS).offset - first.offset, 900000);
	assert_true(symbols_source(target->symbols, locate(target, FUNCTION), source, 64));
	assert_string_equal(source, "app.c:5");
}

static void names_code_and_data_however_linked(void **state)
{
	static const char *const flags[] = { "-fPIE -pie", "-no-pie", "-Wl,-z,noseparate-code",
					     "-gdwarf-4 -gz" };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		struct target target = start(*state, flags[i], "true", NULL);

		assert_all_named(&target);
		assert_string_equal(name_at(&target, LIBRARY), "hidden");
		assert_string_equal(object_name(locate(&target, HEAP).object), "[heap]");
		assert_string_equal(symbols_process_name(target.symbols, target.pid), "app");
		finish(&target);
	}
}

static void an_idle_program_loses_its_table_but_no_names(void **state)
{
	struct target target = start(*state, "", "true", NULL);
	struct location code = locate(&target, FUNCTION);
	struct location header = { code.object, 1 };

	for (int i = 0; i < 20; i++) {
		assert_string_equal(name_of(target.symbols, code), "work");
		assert_string_equal(name_of(target.symbols, header), "app+0x1");
		symbols_expire(target.symbols);
	}
	assert_int_equal(code.object->table.count, 0);
	assert_all_named(&target);
	for (int i = 0; i < 20; i++)
		symbols_expire(target.symbols);
	assert_true(!code.object->found && !code.object->lines && !code.object->table.count);
	assert_all_named(&target);
	finish(&target);
}

#define SPLIT                                                      \
	"objcopy --only-keep-debug app app.debug && strip app && " \
	"objcopy --add-gnu-debuglink=app.debug app"

static void reads_a_separate_debug_file(void **state)
{
	struct target target = start(*state, "", SPLIT, NULL);

	assert_all_named(&target);
	finish(&target);
}

static void a_bad_debug_file_costs_only_its_names(void **state)
{
	static const char *const spoil[] = {
		SPLIT " && cc -g -Wl,--build-id=0x1234 -o app.debug app.c -L. -lx",
		SPLIT " && truncate -s 900 app.debug",
		SPLIT " && rm app.debug && mkfifo app.debug",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spoil); i++) {
		struct target target = start(*state, "", spoil[i], NULL);

		assert_contains(name_at(&target, FUNCTION), "app+0x");
		assert_string_equal(name_at(&target, LIBRARY), "hidden");
		finish(&target);
	}
}

static void unterminated_debug_strings_cost_only_the_source_lines(void **state)
{
	struct target target =
		start(*state, "-gdwarf-5",
		      "objcopy --dump-section .debug_line_str=text app && printf x >> text && "
		      "objcopy --update-section .debug_line_str=text app",
		      NULL);
	char source[64];

	assert_string_equal(name_at(&target, FUNCTION), "work");
	assert_false(symbols_source(target.symbols, locate(&target, FUNCTION), source, 64));
	finish(&target);
}

static void a_stripped_function_does_not_take_a_neighbours_name(void **state)
{
	struct target target = start(*state, "", "strip libx.so", NULL);

	assert_contains(name_at(&target, LIBRARY), "libx.so+0x");
	finish(&target);
}

/* Returns how far into its function the address lies that is `bytes` past the given one. */
static uint64_t depth_of(const struct target *target, int which, uint64_t bytes)
{
	struct location inside = locate(target, which);

	inside.offset += bytes;
	return inside.offset - symbols_start(target->symbols, inside).offset;
}

static void a_stripped_function_keeps_its_range(void **state)
{
	static const char *const flags[] = { "-fPIE -pie", "-no-pie", "-fexceptions -rdynamic",
					     "-Wl,--no-eh-frame-hdr" };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		struct target target = start(*state, flags[i], "cp app full && strip app", NULL);
		char *output =
			shell_run(*state, "nm -S full | awk '$4 == \"work\" { print $2 }'", 0);
		uint64_t size = strtoull(output, NULL, 16);

		/* The answers are the same after the table has been freed and read again. */
		for (int round = 0; round < 2; round++) {
			assert_int_equal(depth_of(&target, FUNCTION, size - 1), size - 1);
			assert_int_equal(depth_of(&target, FUNCTION, size), 0);
			assert_contains(name_at(&target, FUNCTION), "app+0x");
			for (int age = 0; age < 20; age++)
				symbols_expire(target.symbols);
		}
		free(output);
		finish(&target);
	}
}

static void a_bad_unwind_table_costs_only_its_ranges(void **state)
{
	static const char *const spoil[] = {
		"strip app && objcopy -R .eh_frame -R .eh_frame_hdr app",
		"strip app && objcopy --dump-section .eh_frame=old app && "
		"tr '\\0' '\\377' <old >new && objcopy --update-section .eh_frame=new app",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spoil); i++) {
		struct target target = start(*state, "-rdynamic", spoil[i], NULL);

		assert_int_equal(depth_of(&target, FUNCTION, 2), 0);
		assert_string_equal(name_at(&target, DATA), "filled");
		assert_string_equal(name_at(&target, LIBRARY), "hidden");
		finish(&target);
	}
}

static void names_a_program_that_was_replaced_and_has_ended(void **state)
{
	struct target target = start(*state, "", "true", NULL);
	struct location location;

	free(shell_run(*state, "cp libx.so new && mv new app", 0));
	location = locate(&target, FUNCTION);
	stop(&target);
	symbols_exit(target.symbols, target.pid, target.pid);
	assert_string_equal(name_of(target.symbols, location), "work");
	symbols_free(target.symbols);
}

static void a_program_rewritten_in_place_gives_no_wrong_name(void **state)
{
	struct target target = start(*state, "", "true", NULL);
	struct location location = locate(&target, FUNCTION);

	stop(&target);
	free(shell_run(*state, "cat libx.so > app", 0));
	assert_contains(name_of(target.symbols, location), "app+0x");
	symbols_free(target.symbols);
}

static void reads_a_jit_map_in_the_process_root(void **state)
{
	struct target target = start(*state, "", "mkdir -p jail/tmp", "jail");
	uint64_t code = target.at[GENERATED];
	char map[200];

	if (!target.at[FUNCTION]) {
		finish(&target);
		skip(); /* chroot() needs root. */
	}
	snprintf(map, sizeof(map), "%jx 8 old\nnonsense\n0x%jx 20 LFoo;::run (int)\r\n",
		 (uintmax_t)code + 16, (uintmax_t)code);
	tree_text(*state, map, "/jail/tmp/perf-%d.map", target.pid);
	assert_string_equal(name_at(&target, GENERATED), "LFoo;::run (int)");
	target.at[GENERATED] = code + 16;
	assert_string_equal(name_at(&target, GENERATED), "LFoo;::run (int)");
	target.at[GENERATED] = code + 32;
	assert_contains(name_at(&target, GENERATED), "[jit]+0x");
	assert_all_named(&target);
	finish(&target);
}

static void no_link_leads_out_of_a_root(void **state)
{
	static const char *const inside[] = { "/a/file", "/absolute", "/a/relative", "/../a/./file",
					      "/a/climbs" };
	static const char *const refused[] = {
		"/../secret", "/out", "/host", "/loop", "/fifo", "/a"
	};
	const struct tree *tree = *state;
	char *path = xasprintf("%s/root", tree->root);
	int root;

	free(shell_run(tree,
		       "echo x > secret && mkdir -p root/a && cd root && echo x > a/file && "
		       "ln -s /a/file absolute && ln -s ../a/file a/relative && mkfifo fifo && "
		       "ln -s ../../../a/file a/climbs && ln -s ../secret out && "
		       "ln -s \"$OLDPWD/secret\" host && ln -s loop loop",
		       0));
	root = open(path, O_PATH);
	for (size_t i = 0; i < ARRAY_SIZE(inside); i++)
		assert_int_equal(close(target_open(root, inside[i])), 0);
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		assert_int_equal(target_open(root, refused[i]), -1);
	close(root);
	free(path);
}

static void follows_fork_exec_and_overlapping_mappings(void **state)
{
	static const struct defined_symbol list[] = { { 0x100, 0x10, "first", "a.c:1" },
						      { 0x2100, 0x10, "last", NULL } };
	struct mapping_record record = { .start = 0x10000, .length = 0x3000, .path = "/bin/a" };
	struct symbols *symbols = symbols_new(NULL);

	(void)state;
	symbols_define(symbols, "/bin/a", list, ARRAY_SIZE(list));
	symbols_comm(symbols, 1, "a", true);
	symbols_mmap(symbols, 1, &record);
	symbols_mmap(
		symbols, 1,
		&(struct mapping_record){ .start = 0x11000, .length = 0x1000, .path = "//anon" });
	/* These come and go, and cause many sweeps. */
	for (int pid = 10; pid < 5000; pid++) {
		symbols_fork(symbols, pid, 1);
		symbols_exit(symbols, pid, pid);
	}
	assert_string_equal(symbols_process_name(symbols, 10), "");
	symbols_fork(symbols, 2, 1);
	assert_string_equal(name_of(symbols, symbols_locate(symbols, 2, 0x1010f)), "first");
	assert_string_equal(name_of(symbols, symbols_locate(symbols, 2, 0x10110)), "a+0x110");
	assert_string_equal(name_of(symbols, symbols_locate(symbols, 2, 0x11000)),
			    "[anon]+0x11000");
	assert_string_equal(name_of(symbols, symbols_locate(symbols, 2, 0x12100)), "last");
	symbols_comm(symbols, 2, "b", true);
	assert_int_equal(object_kind(symbols_locate(symbols, 2, 0x12100).object), OBJECT_UNKNOWN);
	assert_string_equal(name_of(symbols, symbols_locate(symbols, 1, 0x12100)), "last");
	symbols_free(symbols);
}

static void kernel_symbols_end_where_they_must(void **state)
{
	static const struct {
		uint64_t address;
		const char *name;
	} cases[] = {
		{ 0xffffffff81000010, "startup" },   { 0xffffffff81002fff, "schedule" },
		{ 0xffffffff81003000, "+0x" },	     { 0xffffffffc0001fff, "nvme_irq" },
		{ 0xffffffffc0002010, "nvme_poll" }, { 0xffffffffc0003000, "+0x" },
	};
	const struct tree *tree = *state;
	struct symbols *symbols = symbols_new(tree->root);

	tree_text(
		tree,
		"0000000000000000 T hidden\nffffffff81000000 T _text\nffffffff81000000 T startup\n"
		"ffffffff81000100 T schedule\nffffffff81003000 T _etext\n"
		"ffffffffc0009000 t other\t[xfs]\nffffffffc0002000 t nvme_poll\t[nvme]\n"
		"ffffffffc0000000 t nvme_irq\t[nvme]\n",
		"/kallsyms");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *name = name_of(symbols, symbols_locate(symbols, 1, cases[i].address));

		assert_contains(name, cases[i].name);
		assert_null(strchr(name, '\t'));
	}
	symbols_free(symbols);
}

/* The expected names are those of `c++filt -p`, without Rust's hashes. */
static void demangles_cpp_and_rust(void **state)
{
	static const char *const cases[][2] = {
		{ "_ZN2db5Table6lookupEi", "db::Table::lookup" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar" },
		{ "_Zbroken", "_Zbroken" },
		{ "main", "main" },
	};
	char name[64];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		demangle(cases[i][0], name, sizeof(name));
		assert_string_equal(name, cases[i][1]);
	}
	demangle(cases[0][0], name, 6);
	assert_string_equal(name, "db::T");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(names_code_and_data_however_linked),
		tree_test(an_idle_program_loses_its_table_but_no_names),
		tree_test(reads_a_separate_debug_file),
		tree_test(a_bad_debug_file_costs_only_its_names),
		tree_test(unterminated_debug_strings_cost_only_the_source_lines),
		tree_test(a_stripped_function_does_not_take_a_neighbours_name),
		tree_test(a_stripped_function_keeps_its_range),
		tree_test(a_bad_unwind_table_costs_only_its_ranges),
		tree_test(names_a_program_that_was_replaced_and_has_ended),
		tree_test(a_program_rewritten_in_place_gives_no_wrong_name),
		tree_test(reads_a_jit_map_in_the_process_root),
		tree_test(no_link_leads_out_of_a_root),
		cmocka_unit_test(follows_fork_exec_and_overlapping_mappings),
		tree_test(kernel_symbols_end_where_they_must),
		cmocka_unit_test(demangles_cpp_and_rust),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

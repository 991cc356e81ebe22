/* Tests `uncoretop doctor` on this machine, whichever counters it has. */
#include <jansson.h>
#include <unistd.h>

#include "backend/machine/json.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static void the_status_follows_the_uncore(void **state)
{
	char *output = shell_run(*state, "uncoretop doctor; echo status $?", 0);
	bool missing = strstr(output, "\nmissing  Uncore counters  ");

	assert_contains(output, " Core counters ");
	assert_contains(output, " Uncore counters ");
	assert_contains(output, missing ? "status 1" : "status 0");
	free(output);
}

static void a_report_holds_this_machine_and_replaces_no_file(void **state)
{
	const struct tree *tree = *state;
	char *path = xasprintf("%s/report", tree->root);
	struct machine *machine;
	struct error err;
	json_t *bug_report;

	assert_shell(tree, "echo mine > report; uncoretop doctor -o report; cat report", 0, "mine");
	assert_shell(tree, "uncoretop doctor -o report --force; true", 0, "Wrote the bug report");
	bug_report = json_load_file(path, 0, NULL);
	machine = machine_from_json(json_object_get(bug_report, "machine"), &err);
	assert_non_null(machine);
	assert_int_equal(machine->cpu_count, sysconf(_SC_NPROCESSORS_ONLN));
	assert_string_equal(machine->host_name, "");
	machine_unref(machine);
	json_decref(bug_report);
	free(path);
}

static void a_full_disk_is_reported(void **state)
{
	assert_shell(*state, "uncoretop doctor -o /dev/full --force", 1, "cannot write /dev/full");
}

static void a_wrong_stack_line_is_named(void **state)
{
	tree_text(*state, "[stacks]\nsocket99/iio4 = 0000:26", "/uncoretop/config");
	assert_shell(*state, "export XDG_CONFIG_HOME=$PWD; uncoretop doctor; true", 0,
		     "config:2: this machine has no IIO box socket99/iio4");
}

static void a_wrong_cluster_line_is_named(void **state)
{
	tree_text(*state, "[clusters]\nuncore_dram/2 = 0 1", "/uncoretop/config");
	assert_shell(*state, "export XDG_CONFIG_HOME=$PWD; uncoretop doctor; true", 0,
		     "config:2: uncore_dram/2 is ignored: this machine has no uncore_dram");
}

static void too_few_descriptors_have_a_remedy(void **state)
{
	assert_shell(*state, "ulimit -n 32; uncoretop doctor; true", 0,
		     "For Open files:\n  sudo prlimit --nofile=");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_status_follows_the_uncore),
		tree_test(a_report_holds_this_machine_and_replaces_no_file),
		tree_test(a_full_disk_is_reported),
		tree_test(a_wrong_stack_line_is_named),
		tree_test(a_wrong_cluster_line_is_named),
		tree_test(too_few_descriptors_have_a_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

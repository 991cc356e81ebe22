#include "backend/calibrate/core_groups.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

#define FOLDER SYSFS_RESCTRL "/mon_groups"

static const struct scope everywhere;

/* The machine has four cores of two CPUs, and the last is isolated. CPU 4 is the sibling of CPU 0.
 */
static struct machine *eight_cpus(void)
{
	struct machine *machine = machine_new();

	for (int id = 0; id < 8; id++)
		*APPEND(machine->cpus, machine->cpu_count) =
			(struct cpu){ .id = id, .core = id % 4, .isolated = id % 4 == 3 };
	return machine;
}

static void mount_resctrl(const struct tree *tree, const char *default_cpus)
{
	tree_text(tree, "llc_occupancy\nmbm_total_bytes",
		  SYSFS_RESCTRL "/info/L3_MON/mon_features");
	tree_text(tree, default_cpus, SYSFS_RESCTRL "/cpus_list");
	tree_text(tree, "", FOLDER "/web/cpus_list");
}

/* Lists each group with its CPUs. */
static void assert_groups(const struct tree *tree, const char *metrics)
{
	struct sysfs fs = { .root = tree->root };
	struct listing names = sysfs_list(&fs, FOLDER);
	struct text got = { 0 };

	for (size_t i = 0; i < names.count; i++)
		text_printf(&got, "%s=%s ", listing_name(&names, i),
			    sysfs_text(&fs, FOLDER "/%s/cpus_list", listing_name(&names, i)));
	assert_string_equal(got.bytes, metrics);
	text_clear(&got);
	listing_clear(&names);
	sysfs_clear(&fs);
}

static int create(const struct tree *tree, const struct scope *scope, struct core_groups *groups,
		  size_t notes)
{
	struct machine *machine = eight_cpus();
	struct warnings warnings = { 0 };
	struct error err;
	int status = core_groups_create(groups, tree->root, machine, scope, &warnings, &err);

	assert_int_equal(warnings.count, notes);
	warnings_clear(&warnings);
	machine_unref(machine);
	return status;
}

static void makes_one_group_per_core_and_removes_them(void **state)
{
	struct machine *machine = eight_cpus();
	char *place = core_group_place(machine, &machine->cpus[5]);
	struct core_groups groups, second;

	assert_string_equal(place, "group/uncoretop-cpu1");
	free(place);
	machine_unref(machine);
	mount_resctrl(*state, "0-7");
	tree_text(*state, "3,7", FOLDER "/uncoretop-cpu3/cpus_list");
	assert_int_equal(create(*state, &everywhere, &groups, 0), 0);
	assert_int_equal(create(*state, &everywhere, &second, 0), -EBUSY);
	assert_groups(*state, "uncoretop-cpu0=0,4 uncoretop-cpu1=1,5 uncoretop-cpu2=2,6 web= ");
	core_groups_remove(&groups);
	assert_groups(*state, "web= ");
}

static void takes_no_cpu_from_another_group(void **state)
{
	struct core_groups groups;

	mount_resctrl(*state, "0-5,7");
	tree_text(*state, "4", FOLDER "/web/cpus_list");
	assert_int_equal(create(*state, &everywhere, &groups, 1), 0);
	assert_groups(*state, "uncoretop-cpu1=1,5 web=4 ");
	core_groups_remove(&groups);
}

static void keeps_to_the_cpus_chosen(void **state)
{
	struct scope scope = { 0 };
	struct core_groups groups;

	idset_add(&scope.cpus, 7);
	mount_resctrl(*state, "0-7");
	assert_int_equal(create(*state, &scope, &groups, 0), 0);
	assert_groups(*state, "uncoretop-cpu3=3,7 web= ");
	core_groups_remove(&groups);
}

static void a_failure_leaves_none(void **state)
{
	struct core_groups groups;

	assert_int_equal(create(*state, &everywhere, &groups, 0), -ENODEV);
	mount_resctrl(*state, "0-7");
	tree_text(*state, "", FOLDER "/uncoretop-cpu2");
	assert_true(create(*state, &everywhere, &groups, 0) < 0);
	assert_groups(*state, "uncoretop-cpu2= web= ");
}

static void a_killed_run_leaves_none(void **state)
{
	struct core_groups groups;
	int status;
	pid_t run;

	mount_resctrl(*state, "0-7");
	/* As a subreaper, this process can wait for the orphaned cleaner. */
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
		skip();
	run = fork();
	if (run == 0)
		_exit(create(*state, &everywhere, &groups, 0) == 0 ? raise(SIGKILL) : 1);
	assert_int_equal(waitpid(run, &status, 0), run);
	assert_true(WIFSIGNALED(status));
	assert_true(wait(NULL) > 0);
	assert_groups(*state, "web= ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(makes_one_group_per_core_and_removes_them),
		tree_test(takes_no_cpu_from_another_group),
		tree_test(keeps_to_the_cpus_chosen),
		tree_test(a_failure_leaves_none),
		tree_test(a_killed_run_leaves_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

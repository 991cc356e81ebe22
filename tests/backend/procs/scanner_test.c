/* Tests scans of generated /proc trees. A tick is a hundredth of a second. */
#include <stdio.h>
#include <unistd.h>

#include "backend/sim/sim.h"
#include "tests/support/proc_tree.h"
#include "tests/support/test.h"

#define ID(digit) digit "123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define TASK(...) tree_task(*state, (struct fake_task){ __VA_ARGS__ })

static struct value field_value(const struct scanning *scan, const char *name,
				enum process_field which)
{
	return scanning_row(scan, name)->values[which];
}

static double number(const struct scanning *scan, const char *name, enum process_field which)
{
	assert_int_equal(field_value(scan, name, which).state, VALUE_OK);
	return field_value(scan, name, which).number;
}

static void show(struct scanning *scan, const char *name)
{
	scan->order.visible[scan->order.visible_count++] = scanning_row(scan, name)->id;
}

static void rates_come_from_two_scans_in_a_row(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	TASK(7, .name = "db", .ticks = 1000, .faults = 5, .pages = 3, .cpu = 45);
	tree_bytes(*state, "/proc/7/cmdline", 0, "db\0-x\0\0", 7);
	scanning_step(scan);
	assert_int_equal(field_value(scan, "db", FIELD_CPU).state, VALUE_PENDING);
	assert_string_equal(process_table_text(&scan->processes, scan->processes.rows->command),
			    "db -x");
	TASK(7, .name = "db", .ticks = 1075, .faults = 25, .pages = 3, .cpu = 45);
	TASK(8, .name = "born", .ticks = 30);
	TASK(9, .name = "overlooked", .ticks = 90000);
	scanning_step(scan);
	assert_near(number(scan, "db", FIELD_CPU), 0.75, 1e-9);
	assert_near(number(scan, "db", FIELD_FAULTS), 20, 1e-9);
	assert_near(number(scan, "db", FIELD_RESIDENT), 3 * getpagesize(), 0);
	assert_int_equal(scanning_row(scan, "db")->sockets, 2);
	assert_near(number(scan, "born", FIELD_CPU), 0.3, 1e-9);
	assert_int_equal(field_value(scan, "overlooked", FIELD_CPU).state, VALUE_PENDING);
	assert_true(sim_usage(scan->kernel).descriptors > 0);

	scanner_pause(scan->scanner);
	assert_int_equal(sim_usage(scan->kernel).descriptors, 0);
	scanning_step(scan);
	assert_int_equal(field_value(scan, "db", FIELD_CPU).state, VALUE_PENDING);
	scanning_free(scan);
}

static void processes_that_end_mid_read_are_left_out(void **state)
{
	static const char *const remains[] = { "", "5", "5 (cut", "5 (cut) S 1 2 3", ") 5 (" };
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	TASK(4, .name = "stays", .threads = 3, .ticks = 1);
	tree_remove(*state, "/proc/4/cgroup");
	tree_text(*state, "0::/", "/proc/6/cgroup");
	for (size_t i = 0; i < ARRAY_SIZE(remains); i++) {
		TASK(5, .name = "goes");
		scanning_step(scan);
		assert_int_equal(scan->processes.count, 2);
		tree_text(*state, remains[i], "/proc/5/stat");
		scanning_step(scan);
		assert_int_equal(scan->processes.count, 1);
	}
	scan->order.subject.kind = SCAN_THREADS;
	scanning_step(scan);
	assert_int_equal(scan->processes.count, 0);
	scanning_free(scan);
}

static void a_reused_pid_is_a_new_process_with_new_counters(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	uint64_t id;

	for (int second = 0; second < 3; second++) {
		TASK(7, .name = "same", .start = 10, .ticks = 5000 + 100 * second,
		     .cgroup = "0::/a");
		scanning_step(scan);
	}
	id = scanning_row(scan, "same")->id;
	assert_true(number(scan, "same", FIELD_IPC) > 0);
	TASK(7, .name = "same", .start = 99, .ticks = 20, .cgroup = "0::/b");
	scanning_step(scan);
	assert_int_not_equal(scanning_row(scan, "same")->id, id);
	assert_near(number(scan, "same", FIELD_CPU), 0.2, 1e-9);
	assert_string_equal(process_table_text(&scan->processes, scan->processes.rows->cgroup),
			    "/b");
	assert_false(value_ok(field_value(scan, "same", FIELD_IPC)));
	assert_int_equal(sim_usage(scan->kernel).descriptors, 0);
	scanning_free(scan);
}

static void a_busy_process_is_seen_to_move_at_once(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	TASK(7, .name = "mover", .ticks = 10, .cgroup = "0::/a");
	scanning_step(scan);
	TASK(7, .name = "mover", .ticks = 100, .cgroup = "0::/b");
	scanning_step(scan);
	assert_string_equal(process_table_text(&scan->processes, scan->processes.rows->cgroup),
			    "/b");
	scanning_free(scan);
}

static void parents_come_first_even_if_they_claim_each_other(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	TASK(2, .name = "a) S 1 (b", .parent = 3, .start = 8);
	TASK(3, .name = "parent", .parent = 2, .start = 5);
	TASK(4, .name = "own", .parent = 4);
	scanning_step(scan);
	assert_int_equal(scan->processes.count, 3);
	assert_int_equal(scan->processes.rows[0].pid, 3);
	assert_int_equal(scanning_row(scan, "a) S 1 (b")->depth, 1);
	assert_int_equal(scanning_row(scan, "own")->depth, 0);
	scanning_free(scan);
}

static void counted_values_are_the_simulators_truth(void **state)
{
	static const char *const specs[] = { "icx:healthy", "spr:healthy", "skx:healthy" };

	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct scanning *scan = scanning_new(*state, specs[i], 0);
		double ipc;

		for (int second = 0; second < 3; second++) {
			TASK(3, .name = "db", .ticks = 50 * second);
			scanning_step(scan);
		}
		ipc = sim_truth(scan->kernel, "cpu.ipc", "cpu3");
		assert_near(number(scan, "db", FIELD_IPC), ipc, 0.02 * ipc);
		/* Before Ice Lake, siblings share their issue slots. */
		if (i == 2)
			assert_true(scan->processes.lacking >> FIELD_BACKEND & 1);
		else
			assert_near(number(scan, "db", FIELD_BACKEND),
				    sim_truth(scan->kernel, "tma.backend", "cpu3"), 0.01);
		scanning_free(scan);
	}
}

/* Each simulated thread switches as often as its CPU does, which is over 1,000 times a second. */
static void a_row_that_switches_often_counts_only_ipc(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	size_t most = 0;

	for (int second = 0; second < 5; second++) {
		TASK(3, .name = "calm", .ticks = 1 + 50 * second);
		TASK(10, .name = "restless", .threads = 8, .ticks = 8 + 80 * second);
		for (int i = 10; i < 18; i++)
			TASK(10, i, .name = "restless", .ticks = 1 + 10 * second);
		scanning_step(scan);
		most = scan->processes.descriptors > most ? scan->processes.descriptors : most;
	}
	assert_true(number(scan, "restless", FIELD_SWITCHES) > 2500);
	assert_true(number(scan, "restless", FIELD_IPC) > 0);
	assert_int_equal(field_value(scan, "restless", FIELD_BACKEND).state, VALUE_OFF);
	assert_true(number(scan, "calm", FIELD_BACKEND) > 0);
	assert_true(scan->processes.descriptors < most / 2);
	scanning_free(scan);
}

static void write_crowd(void **state, int second)
{
	for (int pid = 1; pid <= 40; pid++) {
		char name[16];

		snprintf(name, sizeof(name), "p%d", pid);
		TASK(pid, .name = name, .ticks = 1 + (pid - 1) * second);
	}
}

static void only_the_busiest_and_the_visible_are_counted(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	size_t opens = 0;

	for (int second = 0; second < 4; second++) {
		write_crowd(state, second);
		opens = sim_usage(scan->kernel).opens;
		scanning_step(scan);
		if (second == 0) {
			show(scan, "p1");
			show(scan, "p3");
		}
	}
	assert_int_equal(sim_usage(scan->kernel).opens, opens);
	assert_int_equal(field_value(scan, "p1", FIELD_IPC).state, VALUE_IDLE);
	assert_int_equal(field_value(scan, "p3", FIELD_IPC).state, VALUE_OK);
	assert_int_equal(field_value(scan, "p24", FIELD_IPC).state, VALUE_OFF);
	assert_int_equal(field_value(scan, "p25", FIELD_IPC).state, VALUE_OK);
	assert_int_equal(scan->processes.descriptors, sim_usage(scan->kernel).descriptors);

	idset_add(&scan->scope.cpus, 9);
	write_crowd(state, 4);
	scanning_step(scan);
	assert_int_equal(sim_usage(scan->kernel).descriptors, 0);
	scanning_free(scan);
}

/* All the threads are 160 apart, so that each counts the same. */
static void past_the_budget_values_are_estimates(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 400);
	double one;

	for (int second = 0; second < 4; second++) {
		TASK(1, .name = "small", .ticks = 1 + 2 * second);
		TASK(161, .name = "large", .threads = 20, .ticks = 20 + 1000 * second);
		for (int i = 1; i <= 20; i++)
			TASK(161, 1 + 160 * i, .name = "worker", .ticks = 1 + 50 * second,
			     .cpu = 3 * i);
		scanning_step(scan);
	}
	one = number(scan, "small", FIELD_SWITCHES);
	/* Finding the number of general counters takes eight more for a moment. */
	assert_true(sim_usage(scan->kernel).most_descriptors <= 100 + 8);
	assert_true(sim_usage(scan->kernel).descriptors <= 100);
	assert_false(value_estimated(field_value(scan, "small", FIELD_SWITCHES)));
	assert_true(value_estimated(field_value(scan, "large", FIELD_SWITCHES)));
	assert_near(number(scan, "large", FIELD_SWITCHES), 20 * one, 0.4 * one);
	assert_int_equal(scanning_row(scan, "large")->sockets, 3);

	scan->order.subject = (struct scan_filter){ .kind = SCAN_THREADS };
	idset_add(&scan->order.subject.cpus, 6);
	scanner_relist(scan->scanner, &scan->order, &scan->processes);
	assert_int_equal(scan->processes.count, 1);
	assert_int_equal(scan->processes.rows->pid, 321);
	assert_near(number(scan, "worker", FIELD_CPU), 0.5, 1e-9);
	scanning_free(scan);
}

static void containers_go_by_their_names(void **state)
{
	static const struct {
		const char *cgroup;
		const char *file;
		const char *json;
		const char *name;
	} cases[] = {
		{ "0::/system.slice/docker-" ID("a") ".scope/init",
		  "/var/lib/docker/containers/" ID("a") "/config.v2.json", "{\"Name\":\"/web\"}",
		  "web" },
		{ "3:cpu:/\n2:memory:/kubepods/pod1/" ID("b") "\n0::/",
		  "/run/containerd/io.containerd.runtime.v2.task/k8s.io/" ID("b") "/config.json",
		  "{\"n\":18446744073709551615,\"annotations\":{\"io.kubernetes.cri.sandbox-name\":\"api-0\",\"io.kubernetes.cri.container-name\":\"app\"}}",
		  "api-0/app" },
		{ "0::/kubepods.slice/crio-" ID("c") ".scope",
		  "/run/containers/storage/overlay-containers/" ID("c") "/userdata/config.json",
		  "{\"annotations\":{\"io.kubernetes.pod.name\":\"dns\"}}", "dns" },
		{ "0::/machine.slice/libpod-" ID("d") ".scope",
		  "/var/lib/containers/storage/overlay-containers/containers.json",
		  "[{\"id\":\"x\"},{\"id\":\"" ID("d") "\",\"names\":[\"toolbox\"]}]", "toolbox" },
		{ "0::/docker/" ID("e"), "/var/lib/docker/containers/" ID("e") "/config.v2.json",
		  "{\"Name\":", "e123456789ab" },
		{ "0::/lxc.payload.build", "/none", "", "build" },
		{ "0::/machine.slice/libpod-conmon-" ID("d") ".scope", "/none", "", "" },
	};
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		tree_text(*state, cases[i].json, "%s", cases[i].file);
		TASK(1, .name = "p", .start = (int)i, .cgroup = cases[i].cgroup);
		scanning_step(scan);
		assert_string_equal(
			process_table_text(&scan->processes, scan->processes.rows->container),
			cases[i].name);
	}
	scanning_free(scan);
}

static void cgroups_add_up_and_open(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);

	scan->order.subject.kind = SCAN_CGROUPS;
	tree_text(*state, "anon N0=100 N1=500\nfile N0=100 N1=300\nshmem N0=9999 N1=0",
		  "/sys/fs/cgroup/top/brief/memory.numa_stat");
	for (int second = 0; second < 3; second++) {
		char usage[32];

		snprintf(usage, sizeof(usage), "usage_usec %d", 2500000 * second);
		tree_text(*state, usage, "/sys/fs/cgroup/top/brief/cpu.stat");
		TASK(1, .name = "make", .ticks = 1 + second, .cgroup = "0::/top/brief");
		TASK(2, .name = "a", .ticks = 10 * second, .cgroup = "0::/top/plain");
		TASK(3, .name = "b", .ticks = 30 * second, .cgroup = "0::/top/plain");
		TASK(4, .name = "c", .cgroup = "0::/top-not");
		scanning_step(scan);
	}
	assert_near(number(scan, "brief", FIELD_CPU), 2.5, 1e-9);
	assert_false(value_ok(field_value(scan, "brief", FIELD_IPC)));
	assert_near(scanning_row(scan, "brief")->placement.shares[0], 0.8, 1e-6);
	assert_near(number(scan, "plain", FIELD_CPU), 0.4, 1e-9);
	assert_true(number(scan, "plain", FIELD_IPC) > 0);
	assert_near(number(scan, "top", FIELD_CPU), 2.9, 1e-9);
	assert_ptr_equal(scanning_row(scan, "top-not"), &scan->processes.rows[3]);

	scan->order.subject = (struct scan_filter){ .within = scanning_row(scan, "top")->id };
	scanner_relist(scan->scanner, &scan->order, &scan->processes);
	assert_int_equal(scan->processes.count, 3);
	scanning_free(scan);
}

static void a_large_process_is_walked_only_once_opened(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	const struct placement *placement;

	TASK(1, .name = "large", .pages = 1 << 24);
	tree_text(*state,
		  "7f00 default file=/x\\040N1\\0759 mapped=512 N0=512 kernelpagesize_kB=4\n"
		  "7f80 default huge dirty=3 N1=3 kernelpagesize_kB=2048\n7fff default",
		  "/proc/1/numa_maps");
	scanning_step(scan);
	show(scan, "large");
	scanning_step(scan);
	assert_int_equal(scan->processes.rows->placement.state, VALUE_OFF);
	scan->order.subject =
		(struct scan_filter){ SCAN_THREADS, .within = scan->processes.rows->id };
	scanning_step(scan);
	placement = &scan->processes.rows->placement;
	assert_int_equal(placement->nodes[0], 1);
	assert_near(placement->shares[0], 0.75, 1e-6);
	assert_near(placement->shares[1], 0.25, 1e-6);
	assert_int_equal(placement_parse(NULL).state, VALUE_UNAVAILABLE);
	assert_int_equal(placement_parse("anon N99999=1 N-1=4 N").state, VALUE_IDLE);
	scanning_free(scan);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(rates_come_from_two_scans_in_a_row),
		tree_test(processes_that_end_mid_read_are_left_out),
		tree_test(a_reused_pid_is_a_new_process_with_new_counters),
		tree_test(a_busy_process_is_seen_to_move_at_once),
		tree_test(parents_come_first_even_if_they_claim_each_other),
		tree_test(counted_values_are_the_simulators_truth),
		tree_test(a_row_that_switches_often_counts_only_ipc),
		tree_test(only_the_busiest_and_the_visible_are_counted),
		tree_test(past_the_budget_values_are_estimates),
		tree_test(containers_go_by_their_names),
		tree_test(cgroups_add_up_and_open),
		tree_test(a_large_process_is_walked_only_once_opened),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

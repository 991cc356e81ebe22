/* Tests that an idle CPU is left asleep only while that leaves every sum right. */
#include <stdio.h>
#include <string.h>

#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { SLEEPER = 5, SCHEDSTAT_FD = 0 };

/* This wraps the simulator, and takes over what one CPU counts and what /proc says about it. */
static struct sleeper {
	struct kernel_ops ops;
	const struct kernel_ops *real;
	int leader;
	int reads;
	uint64_t count; /* of each of its events */
	int busy_ticks;
	int timeslices;
	bool no_schedstat;
} sleeper;

static int sleeper_open(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
			int leader, unsigned long flags)
{
	int fd = sleeper.real->open(kernel, attr, pid, cpu, leader, flags);

	if (cpu == SLEEPER && leader >= 0)
		sleeper.leader = leader;
	return fd;
}

static ssize_t sleeper_read(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	ssize_t got = sleeper.real->read(kernel, fd, buffer, size);
	uint64_t *words = buffer;

	sleeper.reads += fd == sleeper.leader;
	for (size_t i = 0; fd == sleeper.leader && i < words[READING_COUNT]; i++)
		words[READING_VALUES + i] = sleeper.count;
	return got;
}

static int sleeper_open_file(struct kernel *kernel, const char *path)
{
	if (strcmp(path, "/proc/schedstat") == 0 && !sleeper.no_schedstat)
		return SCHEDSTAT_FD;
	return sleeper.real->open_file(kernel, path);
}

static ssize_t sleeper_read_file(struct kernel *kernel, int fd, char *buffer, size_t size,
				 off_t offset)
{
	int ticks = (int)(kernel->ops->now_ns(kernel, CLOCK_MONOTONIC) / (10 * NS_PER_MS));
	char line[64];
	ssize_t got;
	char *at;

	if (fd == SCHEDSTAT_FD)
		return offset ? 0
			      : snprintf(buffer, size, "version 16\ncpu5 0 0 0 0 0 0 91 17 %d\n",
					 sleeper.timeslices);
	/* The new line of /proc/stat goes at the end, and the simulator's is renamed. */
	got = sleeper.real->read_file(kernel, fd, buffer, size, offset);
	at = got > 0 ? memmem(buffer, (size_t)got, "\ncpu5 ", 6) : NULL;
	if (!at || (size_t)got + sizeof(line) > size)
		return at ? (ssize_t)size : got;
	at[1] = 'x';
	return got + sprintf(buffer + got, "\ncpu5 %d 0 0 %d 0 0 0 0 0 0\n", sleeper.busy_ticks,
			     ticks - sleeper.busy_ticks);
}

/* Runs intervals in which the CPU counts `rate` of each event. Returns how often it was read. */
static int run(struct simulated *simulated, int intervals, uint64_t rate)
{
	sleeper.reads = 0;
	while (intervals-- > 0) {
		sleeper.count += rate;
		simulated_run(simulated, 1);
	}
	return sleeper.reads;
}

static double instructions(struct simulated *simulated)
{
	struct value value = simulated_value(simulated, "cpu.instructions", "cpu5");

	assert_true(value_ok(value));
	return value.number;
}

static int start(void **state)
{
	struct simulated *simulated = *state = simulated_new("icx:healthy");

	sleeper = (struct sleeper){ *simulated->kernel->ops, simulated->kernel->ops,
				    .timeslices = 1 };
	sleeper.ops.open = sleeper_open;
	sleeper.ops.read = sleeper_read;
	sleeper.ops.open_file = sleeper_open_file;
	sleeper.ops.read_file = sleeper_read_file;
	simulated->kernel->ops = &sleeper.ops;
	simulated_set_metrics(simulated, "cpu.busy,cpu.ipc,cpu.instructions", KINDS_ALL, 1);
	assert_false(simulated_step(simulated));
	return 0;
}

static int finish(void **state)
{
	simulated_free(*state);
	return 0;
}

static void an_idle_cpu_is_read_every_ten_seconds_and_no_count_is_lost(void **state)
{
	double total = 0;

	assert_int_equal(run(*state, 1, 5000), 1);
	for (int i = 1; i <= 20; i++) {
		assert_int_equal(run(*state, 1, 5000), i % 10 == 0);
		assert_true(value_ok(simulated_value(*state, "cpu.ipc", "socket0")));
		total += instructions(*state);
	}
	assert_near(total, 20 * 5000, 1);
}

static void a_task_shorter_than_a_tick_is_counted_in_its_own_interval(void **state)
{
	assert_int_equal(run(*state, 3, 5000), 1);
	sleeper.timeslices++;
	assert_int_equal(run(*state, 1, 1000000), 1);
	assert_near(instructions(*state), 1000000 + 2 * 5000, 1);
}

static void a_task_that_was_already_running_is_counted(void **state)
{
	run(*state, 3, 5000);
	sleeper.busy_ticks += 100;
	assert_int_equal(run(*state, 1, 2000000000), 1);
	assert_near(instructions(*state), 2e9, 1e5);
}

/* This happens with idle=poll, and on a CPU that handles a device's interrupts. */
static void an_idle_cpu_that_counts_much_is_always_read(void **state)
{
	assert_int_equal(run(*state, 5, 50000000), 5);
}

static void the_last_interval_of_a_command_reads_every_cpu(void **state)
{
	struct simulated *simulated = *state;

	run(simulated, 3, 5000);
	sim_set_time(simulated->kernel, simulated->snapshot.monotonic_ns + NS_PER_S / 2);
	collector_cut(simulated->collector);
	assert_int_equal(run(simulated, 1, 2500), 1);
}

static void without_schedstat_every_cpu_is_read(void **state)
{
	sleeper.no_schedstat = true;
	assert_int_equal(run(*state, 5, 5000), 5);
}

#define watched(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		watched(an_idle_cpu_is_read_every_ten_seconds_and_no_count_is_lost),
		watched(a_task_shorter_than_a_tick_is_counted_in_its_own_interval),
		watched(a_task_that_was_already_running_is_counted),
		watched(an_idle_cpu_that_counts_much_is_always_read),
		watched(the_last_interval_of_a_command_reads_every_cpu),
		watched(without_schedstat_every_cpu_is_read),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Tests what counting costs the workload: interrupts, switches and reopened descriptors. */
#include <string.h>

#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { CPU_LIMIT = 256, FD_LIMIT = 1 << 14 };

#define CORE_SET "cpu.ipc,cpu.freq,tma.frontend,tma.bad_speculation,tma.backend,tma.retiring"
#define CHA_SET "cha.requests,cha.lookups,cha.misses,cha.miss_latency,cha.sf_evictions,numa.remote"

/* This wraps the simulator, and counts interrupts as Linux would send them. */
static struct spy {
	struct kernel_ops ops;
	const struct kernel_ops *real;
	const struct machine *machine;
	struct {
		int cpu;
		bool core;
		bool on;
	} events[FD_LIMIT];
	int here;
	bool changed;
	size_t interrupts[CPU_LIMIT];
	size_t core_events;
	size_t last_core_closes;
} spy;

#define EVENT(fd) (&spy.events[(fd) % FD_LIMIT])

static int spy_open(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		    int leader, unsigned long flags)
{
	int fd = spy.real->open(kernel, attr, pid, cpu, leader, flags);

	if (fd >= 0) {
		EVENT(fd)->cpu = cpu;
		EVENT(fd)->core = attr->type == PERF_TYPE_RAW || attr->type == PERF_TYPE_HARDWARE;
		EVENT(fd)->on = false;
		spy.core_events += EVENT(fd)->core;
	}
	return fd;
}

static void spy_close(struct kernel *kernel, int fd)
{
	spy.last_core_closes += EVENT(fd)->core && --spy.core_events == 0;
	EVENT(fd)->core = false;
	spy.real->close(kernel, fd);
}

static int spy_enable(struct kernel *kernel, int fd, bool on)
{
	EVENT(fd)->on = on;
	spy.interrupts[EVENT(fd)->cpu] += EVENT(fd)->cpu != spy.here;
	return spy.real->enable(kernel, fd, on);
}

static ssize_t spy_read(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	int cpu = EVENT(fd)->cpu;
	bool local = EVENT(fd)->core ? cpu == spy.here
				     : machine_cpu(spy.machine, cpu)->socket ==
					       machine_cpu(spy.machine, spy.here)->socket;

	spy.interrupts[cpu] += EVENT(fd)->on && !local;
	return spy.real->read(kernel, fd, buffer, size);
}

/* The thread runs on the last CPU that it may, which owns no box. */
static bool spy_move_to(struct kernel *kernel, const struct idset *cpus)
{
	(void)kernel;
	for (size_t i = 0; i < spy.machine->cpu_count; i++)
		if (idset_has(cpus, spy.machine->cpus[i].id))
			spy.here = spy.machine->cpus[i].id;
	return true;
}

static bool spy_changed(struct kernel *kernel)
{
	bool changed = spy.changed;

	spy.changed = false;
	return changed || spy.real->changed(kernel);
}

static struct simulated *start(const char *spec)
{
	struct simulated *simulated = simulated_new(spec);

	memset(&spy, 0, sizeof(spy));
	spy.real = simulated->kernel->ops;
	spy.machine = simulated->machine;
	spy.ops = *spy.real;
	spy.ops.open = spy_open;
	spy.ops.close = spy_close;
	spy.ops.enable = spy_enable;
	spy.ops.read = spy_read;
	spy.ops.move_to = spy_move_to;
	spy.ops.changed = spy_changed;
	simulated->kernel->ops = &spy.ops;
	return simulated;
}

static void count(struct simulated *simulated, const char *globs, int intervals)
{
	simulated_set_metrics(simulated, globs, KINDS_ALL, 1);
	simulated_run(simulated, intervals);
	memset(spy.interrupts, 0, sizeof(spy.interrupts));
}

static void assert_right(struct simulated *simulated, const char *metric, const char *place)
{
	struct value value = simulated_value(simulated, metric, place);
	double truth = sim_truth(simulated->kernel, metric, place);

	assert_true(value_ok(value));
	assert_near(value.number, truth, 0.05 * truth);
}

static void two_core_groups_take_three_interrupts_and_no_timer(void **state)
{
	struct simulated *simulated = start("skx:healthy");
	const struct snapshot *snapshot = &simulated->snapshot;
	uint64_t reported;
	size_t sent = 0;

	(void)state;
	count(simulated, CORE_SET, 2);
	reported = snapshot->interrupts;
	simulated_run(simulated, 10);
	assert_int_equal(spy.interrupts[5], 30);
	for (size_t i = 0; i < CPU_LIMIT; i++)
		sent += spy.interrupts[i];
	assert_near((double)(snapshot->interrupts - reported), (double)sent, 0.05 * (double)sent);
	/* The kernel runs its timer only if an enabled group has to wait. */
	for (size_t i = 0; i < snapshot->plan->group_count; i++) {
		const uint64_t *reading = snapshot->words + snapshot->plan->groups[i].offset;

		assert_int_equal(reading[READING_RUNNING_NS], reading[READING_ENABLED_NS]);
	}
	assert_right(simulated, "tma.backend", "system");
	assert_false(value_estimated(simulated_value(simulated, "cpu.ipc", "cpu5")));
	simulated_free(simulated);
}

static void a_box_is_switched_from_the_cpu_that_owns_it(void **state)
{
	struct simulated *simulated = start("icx:healthy");
	size_t switches;

	(void)state;
	count(simulated, "cha.lookups,cha.sf_evictions,cha.miss_latency,cha.requests,numa.remote",
	      1);
	switches = sim_usage(simulated->kernel).ioctls;
	simulated_run(simulated, 3);
	assert_true(sim_usage(simulated->kernel).ioctls > switches);
	for (size_t i = 0; i < CPU_LIMIT; i++)
		assert_int_equal(spy.interrupts[i], 0);
	simulated_free(simulated);
}

static void an_isolated_owner_is_interrupted_only_for_one_round_per_interval(void **state)
{
	struct simulated *simulated = start("icx:healthy");
	int owner = machine_family(simulated->machine, "uncore_cha")->pmus[0].cpus[1];
	size_t per_round;

	(void)state;
	simulated->machine->cpus[owner].isolated = true;
	count(simulated, "cha.requests,mem.read", 1);
	simulated_run(simulated, 3);
	assert_int_equal(spy.interrupts[owner], 0);
	count(simulated, CHA_SET, 1);
	simulated_run(simulated, 2);
	per_round = spy.interrupts[owner] / 2;
	simulated_set_metrics(simulated, CHA_SET, KINDS_ALL, 20);
	simulated_run(simulated, 1);
	spy.interrupts[owner] = 0;
	simulated_run(simulated, 2);
	assert_in_range(spy.interrupts[owner], 1, 2 * per_round + 1);
	assert_right(simulated, "cha.miss_latency", "socket1");
	simulated_free(simulated);
}

static void returning_to_a_screen_opens_nothing(void **state)
{
	static const char *const screens[] = { DEFAULT_METRICS, CHA_SET, "tma.*,mem.read" };
	struct simulated *simulated = start("icx:healthy");
	size_t opens = 0;

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(screens); i++) {
		if (i == ARRAY_SIZE(screens))
			opens = sim_usage(simulated->kernel).opens;
		count(simulated, screens[i % ARRAY_SIZE(screens)], 1);
	}
	assert_int_equal(sim_usage(simulated->kernel).opens, opens);
	assert_right(simulated, "tma.backend", "system");
	assert_right(simulated, "mem.read", "system");
	simulated_free(simulated);
}

static void a_low_descriptor_limit_closes_old_groups_but_not_the_last_core_event(void **state)
{
	struct simulated *simulated = start("icx:healthy");

	(void)state;
	sim_set_descriptor_limit(simulated->kernel, 2 * simulated->machine->cpu_count + 8);
	count(simulated, "cpu.ipc", 1);
	count(simulated, "cha.requests,mem.read", 1);
	assert_int_equal(spy.core_events, 1);
	count(simulated, "cpu.ipc", 1);
	assert_right(simulated, "cpu.ipc", "system");
	assert_int_equal(spy.last_core_closes, 0);
	simulated_free(simulated);
}

/* A link that changes speed gives a new description with the same CPUs and PMUs. */
static void a_new_description_of_the_same_cpus_opens_nothing(void **state)
{
	struct simulated *simulated = start("icx:healthy");
	size_t opens;

	(void)state;
	count(simulated, DEFAULT_METRICS, 1);
	opens = sim_usage(simulated->kernel).opens;
	spy.changed = true;
	simulated_run(simulated, 3);
	assert_ptr_not_equal(model_machine(simulated->model), simulated->machine);
	assert_int_equal(sim_usage(simulated->kernel).opens, opens);
	assert_right(simulated, "mem.read", "system");
	simulated_free(simulated);
}

static void slow_switches_take_under_a_hundredth_of_a_cpu(void **state)
{
	enum { SECONDS = 300 };

	(void)state;
	for (int64_t cost_ns = 5000; cost_ns < 2 * NS_PER_MS; cost_ns *= 3) {
		struct simulated *simulated = start("icx:healthy");
		int carried_over = 0;
		int64_t spent_ns;

		sim_set_switch_cost(simulated->kernel, cost_ns);
		count(simulated, CHA_SET, 1);
		spent_ns = -spy.real->now_ns(simulated->kernel, CLOCK_THREAD_CPUTIME_ID);
		for (int i = 0; i < SECONDS; i++) {
			struct value value;

			simulated_run(simulated, 1);
			value = simulated_value(simulated, "cha.lookups", "system");
			assert_true(value_ok(value));
			carried_over += value_carried_over(value);
		}
		spent_ns += spy.real->now_ns(simulated->kernel, CLOCK_THREAD_CPUTIME_ID);
		assert_in_range(spent_ns, 1, SECONDS * NS_PER_S / 100);
		assert_near(model_interval(simulated->model)->seconds, 1, 1e-6);
		assert_right(simulated, "cha.requests", "system");
		if (cost_ns == 5000)
			assert_int_equal(carried_over, 0);
		if (cost_ns > NS_PER_MS)
			assert_in_range(carried_over, SECONDS / 2, SECONDS - 1);
		simulated_free(simulated);
	}
}

static void core_counters_that_stand_still_give_no_value(void **state)
{
	struct simulated *simulated = start("icx:healthy");

	(void)state;
	count(simulated, "cpu.instructions,cpu.active", 1);
	sim_spoil(simulated->kernel, "cpu3", SIM_FAULT_DEAD);
	simulated_run(simulated, 1);
	assert_int_equal(simulated_value(simulated, "cpu.instructions", "cpu3").cause,
			 CAUSE_UNREAD);
	assert_int_equal(simulated_value(simulated, "cpu.active", "system").cause, CAUSE_UNREAD);
	assert_true(value_ok(simulated_value(simulated, "cpu.instructions", "cpu4")));
	sim_spoil(simulated->kernel, "cpu3", SIM_FAULT_NONE);
	simulated_run(simulated, 2);
	assert_true(value_ok(simulated_value(simulated, "cpu.instructions", "system")));
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_core_groups_take_three_interrupts_and_no_timer),
		cmocka_unit_test(a_box_is_switched_from_the_cpu_that_owns_it),
		cmocka_unit_test(an_isolated_owner_is_interrupted_only_for_one_round_per_interval),
		cmocka_unit_test(returning_to_a_screen_opens_nothing),
		cmocka_unit_test(
			a_low_descriptor_limit_closes_old_groups_but_not_the_last_core_event),
		cmocka_unit_test(a_new_description_of_the_same_cpus_opens_nothing),
		cmocka_unit_test(slow_switches_take_under_a_hundredth_of_a_cpu),
		cmocka_unit_test(core_counters_that_stand_still_give_no_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

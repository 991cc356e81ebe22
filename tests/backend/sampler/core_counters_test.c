/* Tests how many core counters we use, and how we share them with other programs. */
#include <stdio.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/plan/constraints.h"
#include "backend/procs/task_counters.h"
#include "backend/sampler/contention.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { REF_CYCLES = 0x300, SLOTS = 0x400, INSTRUCTIONS = 0xc0 };

#define CORE_SET "cpu.ipc,cpu.freq,tma.frontend,tma.bad_speculation,tma.backend,tma.retiring"

static const struct scope everywhere;

/* A simulator whose clock moves a little after each enable, as a real one does. */
struct ticking_kernel {
	struct kernel_ops ops; /* This is first, so that it can be cast to the whole. */
	const struct kernel_ops *real;
};

static int enable_and_tick(struct kernel *kernel, int fd, bool on)
{
	int status = ((const struct ticking_kernel *)kernel->ops)->real->enable(kernel, fd, on);

	sim_set_time(kernel, kernel->ops->now_ns(kernel, CLOCK_MONOTONIC) + 100);
	return status;
}

/* A server on which time passes between an enable and a read. One is in use at a time. */
static struct simulated *start(const char *spec)
{
	static struct ticking_kernel ticking;
	struct simulated *simulated = simulated_new(spec);

	ticking = (struct ticking_kernel){ *simulated->kernel->ops, simulated->kernel->ops };
	ticking.ops.enable = enable_and_tick;
	simulated->kernel->ops = &ticking.ops;
	return simulated;
}

/* Starts uncoretop again on the machine as it is now, following `task` unless that is NULL. */
static void restart(struct simulated *simulated, const char *task)
{
	struct error err;

	collector_free(simulated->collector);
	model_free(simulated->model);
	catalog_free(simulated->catalog);
	machine_unref(simulated->machine);
	simulated->machine = simulated->kernel->ops->describe(simulated->kernel, &err);
	if (task)
		*APPEND(simulated->machine->targets, simulated->machine->target_count) =
			xstrdup(task);
	machine_index_places(simulated->machine);
	simulated->catalog = catalog_new(simulated->platform, simulated->machine);
	simulated->model = model_new(simulated->catalog, simulated->platform, simulated->machine);
	simulated->collector =
		collector_new(simulated->kernel, simulated->platform, simulated->machine, NULL);
}

static void assert_right(struct simulated *simulated, const char *metric)
{
	struct value value = simulated_value(simulated, metric, "system");
	double truth = sim_truth(simulated->kernel, metric, "system");

	if (!value_ok(value))
		fail_msg("%s: state %d, cause %d", metric, value.state, value.cause);
	assert_near(value.number, truth, 0.03 * truth);
}

static const char *reason_for(struct simulated *simulated, const char *metric)
{
	return model_reason(simulated->model, catalog_metric(simulated->catalog, metric),
			    model_machine(simulated->model)->places);
}

static void assert_every_group_ran(const struct simulated *simulated)
{
	const struct plan *plan = simulated->snapshot.plan;

	assert_true(plan->group_count > 0);
	for (size_t i = 0; i < plan->group_count; i++)
		assert_true(simulated->snapshot.words[plan->groups[i].offset + READING_RUNNING_NS] >
			    0);
}

static void turning_smt_off_in_linux_adds_no_counters(void **state)
{
	struct simulated *simulated = start("skx:healthy");
	size_t cpus = simulated->machine->cpu_count;

	(void)state;
	for (size_t cpu = cpus / 2; cpu < cpus; cpu++) {
		char name[32];

		snprintf(name, sizeof(name), "cpu%zu", cpu);
		sim_set_online(simulated->kernel, name, false);
	}
	restart(simulated, NULL);
	assert_false(machine_has_smt(simulated->machine));
	simulated_set_metrics(simulated, CORE_SET, KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_int_equal(simulated->snapshot.plan->core_counters, 4);
	assert_right(simulated, "cpu.ipc");
	assert_every_group_ran(simulated);
	assert_true(value_ok(simulated_value(simulated, "tma.backend", "system")));
	simulated_free(simulated);
}

static void a_pinned_fixed_counter_costs_only_its_own_metrics(void **state)
{
	static const struct {
		uint64_t event;
		const char *lost;
		const char *kept;
	} cases[] = { { REF_CYCLES, "cpu.freq", "tma.frontend" },
		      { SLOTS, "tma.frontend", "cpu.freq" } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct simulated *simulated = start("icx:healthy");

		simulated_set_metrics(simulated, CORE_SET, KINDS_ALL, 1);
		simulated_run(simulated, 1);
		sim_pin_core_event(simulated->kernel, cases[i].event);
		simulated_run(simulated, 2);
		assert_right(simulated, "cpu.ipc");
		assert_right(simulated, cases[i].kept);
		simulated_run(simulated, 1);
		assert_near(simulated_value(simulated, "cpu.ipc", "system").coverage, 1, 0);
		assert_near(simulated_value(simulated, cases[i].kept, "system").coverage, 1, 0);
		assert_contains(reason_for(simulated, cases[i].lost), "another program holds");
		sim_pin_core_event(simulated->kernel, 0);
		simulated_run(simulated, 2);
		assert_right(simulated, cases[i].lost);
		simulated_free(simulated);
	}
}

static void a_counter_pinned_before_the_start_costs_ipc_no_interval(void **state)
{
	struct simulated *simulated = start("icx:healthy");

	(void)state;
	sim_pin_core_event(simulated->kernel, REF_CYCLES);
	simulated_set_metrics(simulated, CORE_SET, KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_right(simulated, "cpu.ipc");
	assert_right(simulated, "tma.backend");
	assert_contains(reason_for(simulated, "cpu.freq"), "another program holds");
	simulated_free(simulated);
}

/* Pinned instructions push ours onto a general counter, of which Skylake has none to spare. */
static void a_shortage_of_general_counters_is_not_blamed_on_a_fixed_one(void **state)
{
	struct simulated *simulated = start("skx:healthy");

	(void)state;
	sim_pin_core_event(simulated->kernel, INSTRUCTIONS);
	simulated_set_metrics(simulated, CORE_SET, KINDS_ALL, 1);
	simulated_run(simulated, 2);
	assert_every_group_ran(simulated);
	assert_right(simulated, "cpu.freq");
	simulated_free(simulated);
}

static void the_sibling_erratum_starves_no_group(void **state)
{
	struct simulated *simulated = start("ivb:healthy");

	(void)state;
	simulated_set_metrics(simulated, "tma.*,l3.*", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_every_group_ran(simulated);
	simulated_free(simulated);
}

/* With the watchdog on fixed counter 1, only instructions and ref-cycles need no general one. */
static void counter_3_is_avoided_where_it_aborts_transactions(void **state)
{
	struct simulated *simulated = start("skx:healthy");
	const struct plan *plan;

	(void)state;
	sim_add_tsx_force_abort(simulated->kernel);
	simulated_set_metrics(simulated, "cpu.ipc,tma.*", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	plan = simulated->snapshot.plan;
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		int general = 0;

		for (size_t i = group->first; i < group->first + group->count; i++) {
			uint64_t config = plan->events[plan->counters[i].event].encoding.config[0];

			general += config != INSTRUCTIONS && config != REF_CYCLES;
		}
		assert_in_range(general, 0, 3);
	}
	assert_right(simulated, "tma.backend");
	simulated_free(simulated);
}

/* Counts one thread for a second, as the process table does, beside per-CPU groups for `globs`. */
static struct task_counters *count_a_thread_beside(struct simulated *simulated, const char *globs)
{
	struct thread_list threads[COUNTED_ROWS] = { { .ids = &(int){ 3 }, .count = 1 } };
	struct task_counters *counters = task_counters_new(simulated->kernel, simulated->platform,
							   simulated->machine, &everywhere);

	simulated_set_metrics(simulated, globs, KINDS_ALL, 1);
	simulated_run(simulated, 1);
	task_counters_assign(counters, threads);
	simulated_run(simulated, 1);
	task_counters_read(counters);
	return counters;
}

static void threads_fit_beside_our_own_per_cpu_groups(void **state)
{
	static const char *const machines[] = { "ivb:healthy", "skx:healthy", "icx:healthy",
						"spr:healthy" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		struct simulated *simulated = start(machines[i]);
		struct task_counters *counters = count_a_thread_beside(simulated, "cpu.ipc");

		assert_true(value_ok(task_counters_value(counters, 0, FIELD_IPC)));
		assert_true(value_ok(task_counters_value(counters, 0, FIELD_MPKI)));
		task_counters_free(counters);
		simulated_free(simulated);
	}
}

static void threads_lose_only_top_down_while_slots_are_counted_per_cpu(void **state)
{
	struct simulated *simulated = start("spr:healthy");
	struct task_counters *counters = count_a_thread_beside(simulated, CORE_SET);

	(void)state;
	assert_true(value_ok(task_counters_value(counters, 0, FIELD_IPC)));
	assert_true(value_ok(task_counters_value(counters, 0, FIELD_MPKI)));
	assert_int_equal(task_counters_value(counters, 0, FIELD_RETIRING).state, VALUE_UNAVAILABLE);
	task_counters_free(counters);
	simulated_free(simulated);
}

/* With SMT, Skylake's top-down is per core, so a process has none. */
static void a_process_opens_no_event_of_a_metric_that_it_cannot_have(void **state)
{
	struct simulated *simulated = start("skx:healthy");
	char task[32];

	(void)state;
	snprintf(task, sizeof(task), "pid%d", getpid());
	restart(simulated, task);
	simulated_set_metrics(simulated, CORE_SET, KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_true(value_ok(simulated_value(simulated, "cpu.freq", task)));
	assert_near(simulated_value(simulated, "cpu.freq", task).coverage, 1, 0);
	assert_contains(reason_for(simulated, "tma.frontend"), "counted per CPU or core");
	assert_contains(reason_for(simulated, "tma.backend"), "counted per CPU or core");
	simulated_free(simulated);
}

/* Splits the CPUs between two core PMUs. */
static void make_hybrid(struct machine *machine)
{
	struct pmu_family *family =
		&machine->families[machine_family(machine, "cpu") - machine->families];

	*APPEND(family->pmus, family->pmu_count) =
		(struct pmu){ .name = xstrdup("cpu_atom"), .number = 1, .type = 10 };
	family->pmus[0].number = 0;
	for (size_t i = 0; i < machine->cpu_count; i++)
		*APPEND(family->pmus[i % 2].cpus, family->pmus[i % 2].cpu_count) =
			machine->cpus[i].id;
}

/* A busy thread retires 3000 instructions per second on a big core, and 1000 on a small one. */
static void a_thread_on_a_hybrid_cpu_is_counted_once(void **state)
{
	struct simulated *simulated = start("spr");
	struct thread_list threads = { .ids = &(int){ 3 }, .count = 1 };
	struct planner planner = { .scope = &everywhere, .threads = &threads };
	struct snapshot snapshot = { 0 };
	struct metric_set metrics = { 0 };
	struct request *request;
	struct plan *plan;

	(void)state;
	restart(simulated, "pid2147483647");
	make_hybrid(simulated->machine);
	metric_set_add(&metrics, catalog_metric(simulated->catalog, "cpu.instructions"), KINDS_ALL);
	request = metric_set_request(&metrics, simulated->catalog, simulated->platform,
				     simulated->machine);
	planner.platform = simulated->platform;
	planner.machine = simulated->machine;
	plan = planner_plan(&planner, request);
	assert_int_equal(plan->group_count, 2);
	snapshot_use_plan(&snapshot, plan);
	for (size_t i = 0; i < 2; i++)
		snapshot.words[plan->groups[i].offset + READING_COUNT] = 1;
	model_update(simulated->model, &snapshot);
	for (uint64_t big_ms = 250; big_ms <= 1000; big_ms += 750) {
		struct open_group open[2] = { 0 };
		struct value value;

		snapshot.monotonic_ns += NS_PER_S;
		for (size_t i = 0; i < 2; i++) {
			uint64_t *reading = snapshot.words + plan->groups[i].offset;
			uint64_t ms = i == 0 ? big_ms : 1000 - big_ms;

			reading[READING_ENABLED_NS] += NS_PER_S;
			reading[READING_RUNNING_NS] += ms * NS_PER_MS;
			reading[READING_VALUES] += ms * (i == 0 ? 3 : 1);
			open[i] = (struct open_group){ .enabled_ns = NS_PER_S,
						       .ran_at_ns = ms ? NS_PER_S : 0 };
		}
		model_update(simulated->model, &snapshot);
		value = simulated_value(simulated, "cpu.instructions", "system");
		assert_true(value_ok(value) && !value_estimated(value));
		assert_near(value.number, big_ms == 250 ? 1500 : 3000, 1e-6);
		assert_false(contention_update(&planner,
					       &(struct counters){ .plan = plan, .groups = open }));
	}
	snapshot_clear(&snapshot);
	plan_unref(plan);
	request_free(request);
	metric_set_clear(&metrics);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(turning_smt_off_in_linux_adds_no_counters),
		cmocka_unit_test(a_pinned_fixed_counter_costs_only_its_own_metrics),
		cmocka_unit_test(a_counter_pinned_before_the_start_costs_ipc_no_interval),
		cmocka_unit_test(a_shortage_of_general_counters_is_not_blamed_on_a_fixed_one),
		cmocka_unit_test(the_sibling_erratum_starves_no_group),
		cmocka_unit_test(counter_3_is_avoided_where_it_aborts_transactions),
		cmocka_unit_test(threads_fit_beside_our_own_per_cpu_groups),
		cmocka_unit_test(threads_lose_only_top_down_while_slots_are_counted_per_cpu),
		cmocka_unit_test(a_process_opens_no_event_of_a_metric_that_it_cannot_have),
		cmocka_unit_test(a_thread_on_a_hybrid_cpu_is_counted_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Whatever happens to the machine, a value is right or absent, and counting goes on. */
#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static int start(void **state)
{
	*state = simulated_new("icx:healthy");
	simulated_set_metrics(*state, DEFAULT_METRICS, KINDS_ALL & ~KINDS_COSTLY, 1);
	return 0;
}

static int finish(void **state)
{
	simulated_free(*state);
	return 0;
}

static void assert_right(struct simulated *simulated, const char *metric, const char *place)
{
	struct value value = simulated_value(simulated, metric, place);
	double truth = sim_truth(simulated->kernel, metric, place);

	if (!value_ok(value))
		fail_msg("%s at %s: state %d, cause %d", metric, place, value.state, value.cause);
	assert_near(value.number, truth, 0.03 * truth);
}

static void assert_missing(struct simulated *simulated, const char *metric, const char *place,
			   const char *reason)
{
	assert_false(value_ok(simulated_value(simulated, metric, place)));
	assert_contains(model_reason(simulated->model, catalog_metric(simulated->catalog, metric),
				     machine_place(model_machine(simulated->model), place)),
			reason);
}

static void an_interval_costs_one_read_a_group_and_no_open(void **state)
{
	struct simulated *simulated = *state;
	size_t perf_groups = 0;
	struct sim_usage before;

	simulated_run(simulated, 1);
	before = sim_usage(simulated->kernel);
	simulated_run(simulated, 1);
	for (size_t i = 0; i < simulated->snapshot.plan->group_count; i++)
		perf_groups += simulated->snapshot.plan->groups[i].pmu != NULL;
	assert_int_equal(sim_usage(simulated->kernel).opens, before.opens);
	/* One more read is for /proc/stat. */
	assert_int_equal(sim_usage(simulated->kernel).reads - before.reads, perf_groups + 1);
}

static void other_units_keep_their_counters_through_a_change(void **state)
{
	struct simulated *simulated = *state;
	size_t slices = simulated->machine->kinds[PLACE_CHA].count;
	size_t opens;

	simulated_run(simulated, 1);
	opens = sim_usage(simulated->kernel).opens;
	simulated_set_metrics(simulated, DEFAULT_METRICS ",cha.lookups", KINDS_ALL & ~KINDS_COSTLY,
			      1);
	assert_false(simulated_step(simulated));
	assert_int_equal(simulated_value(simulated, "cha.lookups", "system").state, VALUE_PENDING);
	simulated_run(simulated, 1);
	assert_in_range(sim_usage(simulated->kernel).opens - opens, slices, 6 * slices);
	assert_true(value_ok(simulated_value(simulated, "cha.lookups", "system")));
	assert_right(simulated, "mem.read", "system");
	assert_missing(simulated, "cha.sf_evictions", "system", "not being counted");
}

static void rates_are_carried_over_if_the_mux_slots_do_not_fit_the_interval(void **state)
{
	struct simulated *simulated = *state;
	int counted = 0;

	simulated_set_metrics(simulated, "cha.*,numa.remote", KINDS_ALL, 0.01);
	for (int i = 0; i < 12; i++) {
		struct value value;

		simulated_run(simulated, 1);
		assert_near(model_interval(simulated->model)->seconds, 0.01, 1e-6);
		assert_right(simulated, "cha.requests", "socket0");
		value = simulated_value(simulated, "cha.lookups", "socket0");
		assert_true(value_ok(value) || (counted == 0 && value.state == VALUE_PENDING));
		counted += value_ok(value) && !value_carried_over(value);
	}
	assert_in_range(counted, 2, 6);
}

static void groups_shrink_to_what_a_rival_leaves(void **state)
{
	struct simulated *simulated = *state;

	simulated_run(simulated, 1);
	sim_set_rival(simulated->kernel, "uncore_iio", 2, SIM_RIVAL_MULTIPLEXED);
	sim_set_rival(simulated->kernel, "uncore_cha", 2, SIM_RIVAL_PINNED);
	simulated_run(simulated, 1);
	assert_missing(simulated, "cha.miss_latency", "system", "another program holds");
	simulated_run(simulated, 4);
	assert_right(simulated, "cha.requests", "system");
	assert_right(simulated, "cha.misses", "system");
	assert_right(simulated, "pcie.in.write", "system");
	/* Occupancy needs counter 0, which the rival has, until it leaves. */
	assert_missing(simulated, "cha.miss_latency", "system", "another program holds");
	sim_set_rival(simulated->kernel, "uncore_cha", 0, SIM_RIVAL_PINNED);
	simulated_run(simulated, 1);
	assert_right(simulated, "cha.miss_latency", "system");
}

static void cpus_sockets_and_devices_come_and_go(void **state)
{
	static const char *const places[] = { "cpu0", "socket1", "device/0000:31:00.0" };
	struct simulated *simulated = *state;
	size_t descriptors;

	simulated_run(simulated, 1);
	descriptors = sim_usage(simulated->kernel).descriptors;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(places); i++) {
		bool online = i % 2;

		sim_set_online(simulated->kernel, places[i / 2], online);
		simulated_run(simulated, 2);
		assert_int_equal(machine_place(model_machine(simulated->model), places[i / 2]) !=
					 NULL,
				 online);
		assert_right(simulated, "cpu.ipc", "socket0");
		assert_right(simulated, "cha.misses", online ? "socket1" : "socket0");
		assert_right(simulated, "mem.read", "socket0");
	}
	assert_int_equal(sim_usage(simulated->kernel).descriptors, descriptors);
}

static void counters_lost_to_a_brief_hotplug_are_opened_again(void **state)
{
	struct simulated *simulated = *state;
	struct kernel *kernel = simulated->kernel;
	struct error err;

	simulated_run(simulated, 1);
	sim_set_online(kernel, "socket1", false);
	sim_set_online(kernel, "socket1", true);
	/* The host's files are now as they were, so it would have no change to report. */
	machine_unref(kernel->ops->describe(kernel, &err));
	assert_false(kernel->ops->changed(kernel));
	simulated_run(simulated, 1);
	assert_missing(simulated, "cpu.ipc", "socket1", "has stopped");
	simulated_run(simulated, 1);
	assert_right(simulated, "cpu.ipc", "socket1");
	assert_right(simulated, "mem.read", "socket1");
}

/* Granite Rapids has only powercap, whose count goes round several times in an hour. */
static void energy_is_right_over_the_longest_interval(void **state)
{
	struct simulated *simulated = simulated_new("gnr:healthy");

	(void)state;
	simulated_set_metrics(simulated, "power.package", KINDS_ALL, 3600);
	simulated_run(simulated, 1);
	assert_right(simulated, "power.package", "socket0");
	simulated_free(simulated);
}

static void too_few_descriptors_are_counted_and_not_called_permissions(void **state)
{
	struct simulated *simulated = *state;

	sim_set_descriptor_limit(simulated->kernel, 1024);
	simulated_run(simulated, 1);
	assert_right(simulated, "cpu.ipc", "system");
	assert_missing(simulated, "tma.backend", "system",
		       "file descriptors, and the limit leaves");
	assert_int_equal(sim_usage(simulated->kernel).open_errors, 0);
}

static void an_event_named_outright_gets_its_descriptors_first(void **state)
{
	struct simulated *simulated = *state;
	struct catalog *catalog = simulated->catalog;
	struct metric_set metrics = { 0 };
	struct error err;

	sim_set_descriptor_limit(simulated->kernel, 600);
	assert_int_equal(metric_set_add_globs(&metrics, catalog, "*", KINDS_COARSE, &err), 0);
	metric_set_add(&metrics, catalog_event_metric(catalog, "mine", "branches", &err),
		       KINDS_COARSE)
		->first = true;
	model_expect(simulated->model, &metrics);
	collector_set_request(
		simulated->collector,
		metric_set_request(&metrics, catalog, simulated->platform, simulated->machine),
		(struct timing){ .interval_ns = NS_PER_S });
	simulated_run(simulated, 1);
	assert_true(value_ok(model_value(simulated->model, metrics.items[metrics.count - 1].metric,
					 model_machine(simulated->model)->places)));
	assert_missing(simulated, "tma.backend", "system", "file descriptors");
	metric_set_clear(&metrics);
}

static void files_count_against_the_descriptor_limit_too(void **state)
{
	struct simulated *simulated = *state;
	size_t needed;

	simulated_set_metrics(simulated, "cpu.ipc,cpu.busy", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	needed = sim_usage(simulated->kernel).descriptors;
	sim_set_descriptor_limit(simulated->kernel, needed - 1);
	simulated_set_metrics(simulated, "cpu.ipc,cpu.busy", KINDS_ALL, 2);
	simulated_run(simulated, 1);
	assert_right(simulated, "cpu.ipc", "system");
	assert_missing(simulated, "cpu.busy", "system", "file descriptors, and the limit leaves");
}

static void a_step_of_the_wall_clock_moves_no_rate(void **state)
{
	struct simulated *simulated = *state;

	simulated_run(simulated, 1);
	sim_step_wall_clock(simulated->kernel, -3600 * NS_PER_S);
	simulated_run(simulated, 1);
	assert_near(model_interval(simulated->model)->seconds, 1, 1e-6);
	assert_right(simulated, "mem.read", "system");
}

static void a_stopped_process_carries_on(void **state)
{
	struct simulated *simulated = *state;

	simulated_run(simulated, 1);
	sim_start_truth(simulated->kernel);
	sim_set_time(simulated->kernel, simulated->snapshot.monotonic_ns + 60 * NS_PER_S);
	while (!simulated_step(simulated))
		;
	assert_near(model_interval(simulated->model)->seconds, 60, 0.1);
	assert_right(simulated, "mem.read", "system");
	simulated_run(simulated, 1);
	assert_near(model_interval(simulated->model)->seconds, 1, 1e-6);
	assert_right(simulated, "cha.miss_latency", "system");
}

static void spoilt_counts_are_dropped_with_their_sums(void **state)
{
	struct simulated *simulated = *state;

	simulated_run(simulated, 5);
	sim_spoil(simulated->kernel, "socket0/imc0", SIM_FAULT_BACKWARDS);
	sim_spoil(simulated->kernel, "socket0/cha3", SIM_FAULT_HUGE);
	simulated_run(simulated, 1);
	assert_missing(simulated, "mem.read", "socket0/imc0", "backwards");
	assert_missing(simulated, "mem.read", "system", "backwards");
	assert_missing(simulated, "cha.requests", "socket0", "faster than the hardware can");
	assert_right(simulated, "mem.read", "socket1");
	simulated_run(simulated, 1);
	assert_right(simulated, "mem.read", "system");
}

static void dead_boxes_are_not_idle_and_phantoms_are_not_members(void **state)
{
	struct simulated *simulated = *state;

	sim_spoil(simulated->kernel, "socket1/cha3", SIM_FAULT_DEAD);
	assert_false(simulated_step(simulated));
	sim_spoil(simulated->kernel, "socket0/imc2", SIM_FAULT_HUGE);
	simulated_run(simulated, 1);
	assert_missing(simulated, "cha.requests", "socket1/cha3", "clock does not tick");
	assert_missing(simulated, "cha.requests", "socket1", "clock does not tick");
	assert_int_equal(simulated_value(simulated, "mem.read", "socket0/imc2").state,
			 VALUE_ABSENT);
	assert_right(simulated, "mem.read", "socket0");
	assert_right(simulated, "mem.util", "socket0");
}

static void count_events(struct simulated *simulated, const char *const *specs)
{
	struct metric_set metrics = { 0 };
	struct error err;

	for (; *specs; specs++)
		metric_set_add(&metrics,
			       catalog_event_metric(simulated->catalog, *specs, *specs, &err),
			       KINDS_ALL);
	collector_set_request(simulated->collector,
			      metric_set_request(&metrics, simulated->catalog, simulated->platform,
						 simulated->machine),
			      (struct timing){ .interval_ns = NS_PER_S });
	metric_set_clear(&metrics);
	simulated_run(simulated, 1);
}

static void a_refused_event_costs_the_others_nothing(void **state)
{
	static const char *const specs[] = { "UNC_CHA_TOR_INSERTS.IA", "uncore_cha/event=0xff/",
					     NULL };
	struct simulated *simulated = *state;

	count_events(simulated, specs);
	assert_missing(simulated, specs[1], "system", "the kernel refused the uncore_cha event");
	assert_near(simulated_value(simulated, specs[0], "system").coverage, 1, 0);
}

static void a_group_that_the_kernel_refuses_is_split(void **state)
{
	static const char *const specs[] = { "uncore_iio/event=0x83,umask=1,ch_mask=1,fc_mask=7/",
					     "uncore_iio/event=0x83,umask=1,ch_mask=2,fc_mask=7/",
					     "uncore_iio/event=0x83,umask=1,ch_mask=4,fc_mask=7/",
					     NULL };
	struct simulated *simulated = *state;

	/* This imitates a CPU whose constraints are not known. */
	for (size_t i = 0; i < simulated->platform->limits_count; i++)
		simulated->platform->limits[i].constraints.count = 0;
	count_events(simulated, specs);
	assert_true(sim_usage(simulated->kernel).open_errors > 0);
	for (size_t i = 0; specs[i]; i++)
		assert_true(value_estimated(simulated_value(simulated, specs[i], "system")));
}

#define watched(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		watched(an_interval_costs_one_read_a_group_and_no_open),
		watched(other_units_keep_their_counters_through_a_change),
		watched(rates_are_carried_over_if_the_mux_slots_do_not_fit_the_interval),
		watched(groups_shrink_to_what_a_rival_leaves),
		watched(cpus_sockets_and_devices_come_and_go),
		watched(counters_lost_to_a_brief_hotplug_are_opened_again),
		cmocka_unit_test(energy_is_right_over_the_longest_interval),
		watched(too_few_descriptors_are_counted_and_not_called_permissions),
		watched(an_event_named_outright_gets_its_descriptors_first),
		watched(files_count_against_the_descriptor_limit_too),
		watched(a_step_of_the_wall_clock_moves_no_rate),
		watched(a_stopped_process_carries_on),
		watched(spoilt_counts_are_dropped_with_their_sums),
		watched(dead_boxes_are_not_idle_and_phantoms_are_not_members),
		watched(a_refused_event_costs_the_others_nothing),
		watched(a_group_that_the_kernel_refuses_is_split),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

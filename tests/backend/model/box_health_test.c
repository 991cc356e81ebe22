/* Tests boxes that are dead from the start or freeze later, on every kind of uncore. */
#include "backend/base/clock.h"
#include "backend/model/summary.h"
#include "tests/support/counts.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static const struct fault {
	const char *spec;
	const char *metric;
	enum place_kind kind;
} faults[] = {
	{ "ivb:healthy", "mem.read", PLACE_IMC },
	{ "skx:healthy", "mem.write", PLACE_IMC },
	{ "icx:healthy", "mem.read", PLACE_IMC },
	{ "spr:healthy", "mem.read", PLACE_IMC },
	{ "gnr:healthy", "mem.write", PLACE_IMC },
	{ "ivb:healthy", "upi.tx", PLACE_UPI },
	{ "icx:healthy", "upi.rx", PLACE_UPI },
	{ "icx:healthy", "cha.requests", PLACE_CHA },
	{ "skx:healthy", "pcie.in.read", PLACE_STACK },
	{ "icx:healthy", "pcie.write_queue", PLACE_BOX },
};

static void set_socket1(struct simulated *simulated, enum place_kind kind, enum sim_fault fault)
{
	const struct machine *machine = simulated->machine;

	FOR_EACH_PLACE(box, places_in(machine, machine_place(machine, "socket1"), kind))
		sim_spoil(simulated->kernel, box->name, fault);
}

static void assert_only_socket0_counts(struct simulated *simulated, const char *metric,
				       enum value_cause cause)
{
	assert_true(value_ok(simulated_value(simulated, metric, "socket0")));
	assert_int_equal(simulated_value(simulated, metric, "socket1").state, VALUE_UNAVAILABLE);
	assert_int_equal(simulated_value(simulated, metric, "system").state, VALUE_UNAVAILABLE);
	assert_int_equal(simulated_value(simulated, metric, "system").cause, cause);
}

static void a_dead_or_frozen_socket_invalidates_the_sum_until_it_counts(void **state)
{
	(void)state;
	for (const struct fault *fault = faults; fault < faults + ARRAY_SIZE(faults); fault++) {
		struct simulated *simulated = simulated_new(fault->spec);
		double truth;

		set_socket1(simulated, fault->kind, SIM_FAULT_DEAD);
		simulated_set_metrics(simulated, fault->metric, KINDS_COARSE, 1);
		simulated_run(simulated, 1);
		assert_only_socket0_counts(simulated, fault->metric, CAUSE_NO_CLOCK);

		set_socket1(simulated, fault->kind, SIM_FAULT_NONE);
		simulated_run(simulated, 1);
		truth = sim_truth(simulated->kernel, fault->metric, "system");
		assert_near(simulated_value(simulated, fault->metric, "system").number, truth,
			    0.02 * truth);

		set_socket1(simulated, fault->kind, SIM_FAULT_DEAD);
		simulated_run(simulated, 1);
		assert_only_socket0_counts(simulated, fault->metric, CAUSE_STOPPED);
		simulated_free(simulated);
	}
}

/* On Granite Rapids, bandwidth leaves no counter for a clock. */
static void one_frozen_channel_stays_frozen_across_hotplug(void **state)
{
	struct simulated *simulated = simulated_new("gnr:healthy");

	(void)state;
	simulated_set_metrics(simulated, "mem.read,mem.write", KINDS_COARSE, 1);
	simulated_run(simulated, 1);
	assert_false(value_estimated(simulated_value(simulated, "mem.read", "system")));
	sim_spoil(simulated->kernel, "socket1/imc1", SIM_FAULT_DEAD);
	simulated_run(simulated, 1);
	assert_only_socket0_counts(simulated, "mem.write", CAUSE_STOPPED);
	sim_set_online(simulated->kernel, "cpu3", false);
	simulated_run(simulated, 3);
	assert_ptr_not_equal(model_machine(simulated->model), simulated->machine);
	assert_only_socket0_counts(simulated, "mem.write", CAUSE_STOPPED);
	simulated_free(simulated);
}

static void resctrl_is_not_compared_with_half_an_interval(void **state)
{
	static const char *const specs[] = { "icx:healthy", "gnr:healthy" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct simulated *simulated = simulated_new(specs[i]);

		simulated_set_metrics(simulated, "mbm.error", KINDS_COARSE, 1);
		simulated_run(simulated, 1);
		assert_true(value_ok(simulated_value(simulated, "mbm.error", "system")));
		sim_set_time(simulated->kernel, simulated->snapshot.monotonic_ns + NS_PER_S / 2);
		set_socket1(simulated, PLACE_IMC, SIM_FAULT_DEAD);
		simulated_run(simulated, 1);
		assert_only_socket0_counts(simulated, "mbm.error", CAUSE_INVALID);
		simulated_free(simulated);
	}
}

static void a_channel_without_a_clock_is_empty_unless_it_cannot_exist(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");

	(void)state;
	sim_spoil(simulated->kernel, "socket0/imc1", SIM_FAULT_DEAD);
	simulated_set_metrics(simulated, "mem.read", KINDS_COARSE, 1);
	simulated_run(simulated, 1);
	assert_int_equal(simulated_value(simulated, "mem.read", "socket0/imc1").cause, CAUSE_EMPTY);
	assert_int_equal(simulated_value(simulated, "mem.read", "socket0/imc2").cause,
			 CAUSE_NO_CLOCK);
	assert_true(value_ok(simulated_value(simulated, "mem.read", "system")));
	simulated_free(simulated);
}

static void a_socket_without_reads_is_dead_unless_it_has_no_memory(void **state)
{
	static const struct given given[] = {
		{ "UNC_M_CLOCKTICKS_F", "*", 1.3e9 },
		{ "UNC_M_CAS_COUNT.RD", "socket0/imc0", 1000 },
		{ 0 },
	};

	(void)state;
	for (int memoryless = 0; memoryless <= 1; memoryless++) {
		struct machine *machine = counts_machine("skx");
		struct counts counts;

		for (size_t i = 0; i < machine->node_count; i++)
			machine->nodes[i].memoryless = memoryless && machine->nodes[i].socket == 1;
		counts = counts_open(machine);
		counts_update(&counts, "mem.read", 1, given);
		if (memoryless)
			assert_near(counts_figure(&counts, "mem.read", "system"), 64000, 1e-6);
		else
			assert_contains(counts_reason(&counts, "mem.read", "system"), "stopped");
		counts_close(&counts);
	}
}

/* With all four counters taken, only the free-running clock can tell the two apart. */
static void idle_stacks_read_zero_and_dead_ones_nothing(void **state)
{
	static const struct given given[] = {
		{ "uncore_iio_free_running/ioclk/", "socket0/*", 1e9 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("spr"));

	(void)state;
	counts_update(&counts, "pcie.in.read,pcie.in.write,pcie.out.*", 1, given);
	assert_near(counts_figure(&counts, "pcie.in.read", "socket0"), 0, 0);
	assert_contains(counts_reason(&counts, "pcie.in.read", "system"), "does not tick");
	counts_close(&counts);
}

static void impossible_values_invalidate_their_sums(void **state)
{
	static const struct given given[] = {
		{ "CPU_CLK_UNHALTED.THREAD", "*", 1000 },
		{ "CYCLE_ACTIVITY.STALLS_TOTAL", "cpu0", 1660 },
		{ "CYCLE_ACTIVITY.STALLS_TOTAL", "*", 1020 },
		{ "UNC_M_CAS_COUNT.RD", "socket0/imc0", 1e9 },
		{ "UNC_M_CAS_COUNT.RD", "*", 1e6 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	counts_update(&counts, "stall.total,mem.read", 1, given);
	assert_contains(counts_reason(&counts, "stall.total", "cpu0"), "more than 100%");
	assert_contains(counts_reason(&counts, "stall.total", "socket0"), "more than 100%");
	assert_contains(counts_reason(&counts, "stall.total", "system"), "more than 100%");
	assert_near(counts_figure(&counts, "stall.total", "socket1"), 1, 0);
	assert_contains(counts_reason(&counts, "mem.read", "system"), "faster than the hardware");
	counts_close(&counts);
}

static void an_energy_counter_that_stands_still_is_not_zero_watts(void **state)
{
	static const struct given given[] = { { "power/energy-pkg/", "socket0", 150 * 0x1p32 },
					      { 0 } };
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	counts_update(&counts, "power.package", 1, given);
	assert_near(counts_figure(&counts, "power.package", "socket0"), 150, 1e-6);
	assert_contains(counts_reason(&counts, "power.package", "socket1"), "does not advance");
	assert_contains(counts_reason(&counts, "power.package", "system"), "does not advance");
	counts_close(&counts);
}

static void a_mean_leaves_out_the_interval_in_which_the_boxes_froze(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct metric_set metrics = { 0 };
	struct statistics statistics = { 0 };
	struct summary *summary;
	double truth;

	(void)state;
	metric_set_add(&metrics, catalog_metric(simulated->catalog, "mem.read"),
		       KIND(PLACE_SYSTEM));
	summary = summary_new(&metrics);
	simulated_set_metrics(simulated, "mem.read", KINDS_COARSE, 1);
	simulated_run(simulated, 1);
	truth = sim_truth(simulated->kernel, "mem.read", "system");
	summary_add(summary, simulated->model, NULL);
	sim_set_time(simulated->kernel, simulated->snapshot.monotonic_ns + NS_PER_S / 10);
	set_socket1(simulated, PLACE_IMC, SIM_FAULT_DEAD);
	for (int i = 0; i < 2; i++) {
		simulated_run(simulated, 1);
		summary_add(summary, simulated->model, NULL);
	}
	assert_true(summary_next(summary, metrics.items, &statistics));
	assert_near(statistics.mean.number, truth, 0.01 * truth);
	summary_free(summary);
	metric_set_clear(&metrics);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_energy_counter_that_stands_still_is_not_zero_watts),
		cmocka_unit_test(a_mean_leaves_out_the_interval_in_which_the_boxes_froze),
		cmocka_unit_test(a_dead_or_frozen_socket_invalidates_the_sum_until_it_counts),
		cmocka_unit_test(one_frozen_channel_stays_frozen_across_hotplug),
		cmocka_unit_test(resctrl_is_not_compared_with_half_an_interval),
		cmocka_unit_test(a_channel_without_a_clock_is_empty_unless_it_cannot_exist),
		cmocka_unit_test(a_socket_without_reads_is_dead_unless_it_has_no_memory),
		cmocka_unit_test(idle_stacks_read_zero_and_dead_ones_nothing),
		cmocka_unit_test(impossible_values_invalidate_their_sums),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

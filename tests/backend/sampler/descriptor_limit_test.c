/* Tests what is counted when there are too few file descriptors for every metric. */
#include "backend/metrics/metric_set.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static void nothing_that_fits_is_left_out(void **state)
{
	static const struct {
		const char *machine;
		size_t limit;
	} cases[] = { { "icx:healthy", 976 }, { "icx:healthy", 2000 }, { "gnr:healthy", 4048 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct simulated *simulated = simulated_new(cases[i].machine);
		size_t spare;

		sim_set_descriptor_limit(simulated->kernel, cases[i].limit);
		simulated_set_metrics(simulated, DEFAULT_METRICS ",*", KINDS_ALL, 1);
		simulated_run(simulated, 1);
		assert_int_equal(sim_usage(simulated->kernel).open_errors, 0);
		assert_true(value_ok(simulated_value(simulated, "cpu.ipc", "system")));
		spare = cases[i].limit - sim_usage(simulated->kernel).descriptors;
		assert_true(spare <= simulated->machine->cpu_count);
		if (spare > simulated->machine->kinds[PLACE_SOCKET].count)
			assert_true(value_ok(simulated_value(simulated, "power.dram", "system")));
		simulated_free(simulated);
	}
}

/* These limits leave room for some of the events of cha.miss_latency, but not for all. */
static void a_metric_that_cannot_fit_takes_nothing_from_later_ones(void **state)
{
	static const char *const cheap[] = { "mem.util", "upi.tx", "power.package" };
	struct simulated *simulated = simulated_new("icx:healthy");
	size_t needed, slices = simulated->machine->kinds[PLACE_CHA].count;

	(void)state;
	simulated_set_metrics(simulated, "mem.util,upi.tx,power.package", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	needed = sim_usage(simulated->kernel).descriptors;
	simulated_free(simulated);
	for (size_t limit = needed + 1; limit < 3 * slices; limit += slices / 2) {
		simulated = simulated_new("icx:healthy");
		sim_set_descriptor_limit(simulated->kernel, limit);
		simulated_set_metrics(simulated, "cha.miss_latency,mem.util,upi.tx,power.package",
				      KINDS_ALL, 1);
		simulated_run(simulated, 1);
		for (size_t i = 0; i < ARRAY_SIZE(cheap); i++)
			assert_true(value_ok(simulated_value(simulated, cheap[i], "system")));
		simulated_free(simulated);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_that_fits_is_left_out),
		cmocka_unit_test(a_metric_that_cannot_fit_takes_nothing_from_later_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "backend/model/summary.h"

#include "backend/model/comparison.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

struct run {
	struct simulated *simulated;
	struct metric_set metrics;
	struct summary *summary;
};

static void start(struct run *run, const char *spec, const char *globs)
{
	struct error err;

	*run = (struct run){ .simulated = simulated_new(spec) };
	assert_int_equal(metric_set_add_globs(&run->metrics, run->simulated->catalog, globs,
					      KINDS_COARSE | KIND(PLACE_CPU), &err),
			 0);
	simulated_set_metrics(run->simulated, globs, KINDS_COARSE, 1);
	run->summary = summary_new(&run->metrics);
	assert_false(simulated_step(run->simulated));
	sim_start_truth(run->simulated->kernel);
}

static void advance(struct run *run, int intervals)
{
	while (intervals-- > 0) {
		while (!simulated_step(run->simulated))
			continue;
		summary_add(run->summary, run->simulated->model, NULL);
	}
}

static void finish(struct run *run)
{
	summary_free(run->summary);
	metric_set_clear(&run->metrics);
	simulated_free(run->simulated);
}

static struct statistics find(const struct run *run, const char *metric, const char *place)
{
	const struct metric_ref ref = { catalog_metric(run->simulated->catalog, metric),
					.kinds = KINDS_ALL };
	struct statistics row = { 0 };

	while (summary_next(run->summary, &ref, &row))
		if (strcmp(row.place_id->name, place) == 0)
			return row;
	fail_msg("no %s at %s", metric, place);
	return row;
}

static void test_a_ratio_is_of_the_sums_over_a_changing_load(void **state)
{
	static const char *const metrics[] = { "cpu.ipc", "numa.remote", "tma.backend",
					       "cha.miss_latency", "mem.util" };
	double plain_mean = 0, truth;
	struct run run;

	(void)state;
	start(&run, "icx:tour", "cpu.ipc,numa.remote,tma.backend,cha.miss_latency,mem.util");
	for (int i = 0; i < 100; i++) {
		advance(&run, 1);
		plain_mean += simulated_value(run.simulated, "cpu.ipc", "socket0").number / 100;
	}
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		truth = sim_truth(run.simulated->kernel, metrics[i], "socket0");
		assert_near(find(&run, metrics[i], "socket0").mean.number, truth, 0.01 * truth);
		assert_true(isnan(find(&run, metrics[i], "socket0").total));
	}
	assert_true(fabs(plain_mean / sim_truth(run.simulated->kernel, "cpu.ipc", "socket0") - 1) >
		    0.03);
	finish(&run);
}

static void test_a_rate_has_a_total_a_peak_and_a_stddev(void **state)
{
	double sum = 0, squares = 0, peak = 0, truth;
	struct statistics row;
	struct run run;

	(void)state;
	start(&run, "icx:tour", "mem.read,mem.peak");
	for (int i = 0; i < 40; i++) {
		double rate;

		advance(&run, 1);
		rate = simulated_value(run.simulated, "mem.read", "system").number;
		sum += rate;
		squares += rate * rate;
		peak = fmax(peak, rate);
	}
	row = find(&run, "mem.read", "system");
	truth = sim_truth(run.simulated->kernel, "mem.read", "system");
	assert_near(row.total, 40 * truth, 0.04 * truth);
	assert_near(row.peak, peak, 1);
	assert_near(row.stddev, sqrt(squares / 40 - sum * sum / 1600), 1e-6 * truth);
	assert_true(isnan(find(&run, "mem.peak", "system").total));
	finish(&run);
}

static void test_a_spoiled_interval_is_estimated_and_not_zero(void **state)
{
	struct statistics row;
	struct run run;

	(void)state;
	start(&run, "icx:healthy", "mem.read");
	advance(&run, 4);
	sim_spoil(run.simulated->kernel, "socket0/imc1", SIM_FAULT_BACKWARDS);
	advance(&run, 6);
	row = find(&run, "mem.read", "socket0");
	assert_near(row.mean.coverage, 0.9, 0.001);
	assert_near(row.total / sim_truth(run.simulated->kernel, "mem.read", "socket0"), 10, 0.2);
	assert_near(find(&run, "mem.read", "socket1").mean.coverage, 1, 0.001);
	finish(&run);
}

static void test_a_place_adds_up_only_while_it_exists(void **state)
{
	struct statistics row;
	struct run run;

	(void)state;
	start(&run, "icx:healthy", "cpu.instructions");
	advance(&run, 3);
	sim_set_online(run.simulated->kernel, "cpu3", false);
	advance(&run, 7);
	row = find(&run, "cpu.instructions", "cpu3");
	assert_near(row.total / row.mean.number, 3.5, 0.51);
	row = find(&run, "cpu.instructions", "cpu4");
	assert_near(row.total / row.mean.number, 10, 0.01);
	finish(&run);
}

static void test_changes_are_ranked_with_noise_last(void **state)
{
	struct comparison comparison = { 0 };
	struct run a, b;

	(void)state;
	start(&a, "icx:healthy", "mem.read,mem.peak,cpu.ipc,upi.tx");
	start(&b, "icx:mem-saturated", "mem.read,mem.peak,cpu.ipc,cha.requests");
	advance(&a, 5);
	advance(&b, 5);
	comparison.summaries[0] = a.summary;
	comparison.summaries[1] = b.summary;
	comparison.plans[0] = model_plan(a.simulated->model);
	comparison.plans[1] = model_plan(b.simulated->model);
	comparison_make(&comparison);
	assert_string_equal(comparison.lone[0].items->metric->name, "upi.tx");
	assert_string_equal(comparison.lone[1].items->metric->name, "cha.requests");
	for (size_t i = 0; i < comparison.count; i++) {
		const struct change *change = &comparison.changes[i];
		const char *metric = change->sides->metric->name,
			   *place = change->sides->place_id->name;
		double factor = sim_truth(b.simulated->kernel, metric, place) /
				sim_truth(a.simulated->kernel, metric, place);

		if (strcmp(metric, "mem.peak") != 0)
			assert_near(change->relative + 1, factor, 0.01 * factor);
		assert_true(i == 0 || change[-1].within_stddev < change->within_stddev ||
			    (change[-1].within_stddev == change->within_stddev &&
			     change[-1].size >= change->size));
	}
	assert_false(comparison.changes->within_stddev);
	assert_true(comparison.changes[comparison.count - 1].within_stddev);
	comparison_clear(&comparison);
	finish(&a);
	finish(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_ratio_is_of_the_sums_over_a_changing_load),
		cmocka_unit_test(test_a_rate_has_a_total_a_peak_and_a_stddev),
		cmocka_unit_test(test_a_spoiled_interval_is_estimated_and_not_zero),
		cmocka_unit_test(test_a_place_adds_up_only_while_it_exists),
		cmocka_unit_test(test_changes_are_ranked_with_noise_last),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

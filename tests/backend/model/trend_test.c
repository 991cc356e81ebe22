#include "backend/model/trend.h"

#include <math.h>

#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static void a_long_run_fits_the_columns_and_keeps_its_total_and_peak(void **state)
{
	struct simulated *simulated = simulated_new("snb:tour");
	double total = 0, peak = 0, kept_total = 0, kept_peak = 0;
	struct trend trend = { 0 };

	(void)state;
	metric_set_add(&trend.metrics, catalog_metric(simulated->catalog, "mem.read"),
		       KIND(PLACE_SYSTEM));
	simulated_set_metrics(simulated, "mem.read", KINDS_COARSE, 1);
	for (int i = 0; i < 1000; i++) {
		double rate;

		simulated_run(simulated, 1);
		rate = simulated_value(simulated, "mem.read", "system").number;
		total += rate * model_interval(simulated->model)->seconds;
		peak = fmax(peak, rate);
		trend_add(&trend, simulated->model);
	}
	assert_int_equal(trend.count, 1);
	assert_near((double)trend.length_ns / NS_PER_S, 1000, 1);
	assert_true(trend.length_ns > trend.column_ns * TREND_COLUMNS / 2);
	for (int i = 0; i < TREND_COLUMNS; i++) {
		kept_total += trend.series->columns[i].sum;
		kept_peak = fmax(kept_peak, trend.series->columns[i].peak);
	}
	assert_near(kept_total, total, total * 1e-9);
	assert_near(kept_peak, peak, 0);
	trend_clear(&trend);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_run_fits_the_columns_and_keeps_its_total_and_peak),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

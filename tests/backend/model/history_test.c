#include "backend/model/history.h"

#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

struct watch {
	struct simulated *simulated;
	struct history *history;
};

static int start(void **state)
{
	struct watch *watch = *state = xcalloc(1, sizeof(*watch));

	watch->simulated = simulated_new("icx");
	watch->history = history_new();
	simulated_set_metrics(watch->simulated, "mem.read", KINDS_ALL, 1);
	return 0;
}

static int finish(void **state)
{
	struct watch *watch = *state;

	history_free(watch->history);
	simulated_free(watch->simulated);
	free(watch);
	return 0;
}

/* Returns the interval's reads on one channel. */
static float step(const struct watch *watch)
{
	simulated_run(watch->simulated, 1);
	history_add(watch->history, watch->simulated->model, &(struct metric_set){ 0 });
	return (float)simulated_value(watch->simulated, "mem.read", "socket1/imc4").number;
}

static double series(const struct watch *watch, const char *metric, float *points, size_t count)
{
	return history_series(watch->history, catalog_metric(watch->simulated->catalog, metric),
			      machine_place(model_machine(watch->simulated->model), "socket1/imc4"),
			      points, count);
}

static void the_newest_is_last_and_the_oldest_falls_off(void **state)
{
	float seen[HISTORY_LENGTH + 10];
	float points[HISTORY_LENGTH + 10];

	for (size_t i = 0; i < ARRAY_SIZE(seen); i++)
		seen[i] = step(*state);
	assert_near(series(*state, "mem.read", points, ARRAY_SIZE(points)), HISTORY_LENGTH, 1e-3);
	assert_true(isnan(points[9]));
	assert_memory_equal(points + 10, seen + 10, HISTORY_LENGTH * sizeof(*points));
}

static void what_was_not_counted_is_blank(void **state)
{
	const struct watch *watch = *state;
	float points[2];

	step(watch);
	simulated_set_metrics(watch->simulated, "mem.read,mem.write", KINDS_ALL, 1);
	step(watch);
	series(watch, "mem.write", points, 2);
	assert_true(isnan(points[0]) && points[1] > 0);
	series(watch, "mem.read", points, 2);
	assert_true(points[0] > 0 && points[1] > 0);
}

static void it_follows_a_place_through_hotplug(void **state)
{
	const struct watch *watch = *state;
	float seen[3];
	float points[3];

	seen[0] = step(watch);
	sim_set_online(watch->simulated->kernel, "cpu1", false);
	seen[1] = step(watch);
	seen[2] = step(watch);
	series(watch, "mem.read", points, 3);
	assert_memory_equal(points, seen, sizeof(points));
}

static void a_stop_leaves_a_gap(void **state)
{
	const struct watch *watch = *state;
	float points[3];

	step(watch);
	sim_set_time(watch->simulated->kernel,
		     watch->simulated->snapshot.monotonic_ns + 30 * NS_PER_S);
	step(watch);
	series(watch, "mem.read", points, 3);
	assert_true(points[0] > 0 && isnan(points[1]) && points[2] > 0);
}

#define watched(test) cmocka_unit_test_setup_teardown(test, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		watched(the_newest_is_last_and_the_oldest_falls_off),
		watched(what_was_not_counted_is_blank),
		watched(it_follows_a_place_through_hotplug),
		watched(a_stop_leaves_a_gap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

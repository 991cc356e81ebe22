#include "tests/support/simulated.h"

#include "backend/base/clock.h"
#include "tests/support/test.h"

struct simulated *simulated_new(const char *spec)
{
	static const struct scope everywhere;
	struct simulated *simulated = xcalloc(1, sizeof(*simulated));
	struct platform *platform;
	struct error err;
	struct kernel *kernel = sim_kernel_new(spec, &err);

	if (!kernel)
		fail_msg("%s", err.text);
	sim_set_time(kernel, 1000 * NS_PER_S);
	simulated->kernel = kernel;
	simulated->machine = kernel->ops->describe(kernel, &err);
	machine_index_places(simulated->machine);
	simulated->platform = platform =
		xmemdup(platform_for(simulated->machine), sizeof(*platform));
	platform->limits =
		xmemdup(platform->limits, platform->limits_count * sizeof(*platform->limits));
	simulated->catalog = catalog_new(simulated->platform, simulated->machine);
	simulated->model = model_new(simulated->catalog, simulated->platform, simulated->machine);
	simulated->collector =
		collector_new(kernel, simulated->platform, simulated->machine, &everywhere);
	return simulated;
}

void simulated_free(struct simulated *simulated)
{
	snapshot_clear(&simulated->snapshot);
	collector_free(simulated->collector);
	assert_int_equal(sim_usage(simulated->kernel).descriptors, 0);
	model_free(simulated->model);
	catalog_free(simulated->catalog);
	free(simulated->platform->limits);
	free(simulated->platform);
	machine_unref(simulated->machine);
	simulated->kernel->ops->free(simulated->kernel);
	free(simulated);
}

void simulated_set_metrics(struct simulated *simulated, const char *globs, unsigned int kinds,
			   double interval_seconds)
{
	struct timing timing = { .interval_ns = llround(interval_seconds * NS_PER_S) };
	struct metric_set metrics = { 0 };
	struct error err;

	if (metric_set_add_globs(&metrics, simulated->catalog, globs, kinds, &err) < 0)
		fail_msg("%s", err.text);
	model_expect(simulated->model, &metrics);
	collector_set_request(simulated->collector,
			      metric_set_request(&metrics, simulated->catalog, simulated->platform,
						 model_machine(simulated->model)),
			      timing);
	metric_set_clear(&metrics);
}

bool simulated_step(struct simulated *simulated)
{
	struct kernel *kernel = simulated->kernel;

	do {
		int64_t deadline_ns = collector_deadline_ns(simulated->collector);

		assert_true(deadline_ns < INT64_MAX);
		if (deadline_ns > kernel->ops->now_ns(kernel, CLOCK_MONOTONIC))
			sim_set_time(kernel, deadline_ns);
	} while (!collector_step(simulated->collector, &simulated->snapshot));
	return model_update(simulated->model, &simulated->snapshot);
}

void simulated_run(struct simulated *simulated, int intervals)
{
	while (intervals > 0) {
		if (intervals == 1)
			sim_start_truth(simulated->kernel);
		intervals -= simulated_step(simulated);
	}
}

struct value simulated_value(struct simulated *simulated, const char *metric, const char *place)
{
	const struct metric *known = catalog_metric(simulated->catalog, metric);
	const struct place *where = machine_place(model_machine(simulated->model), place);

	if (!known || !where)
		fail_msg("there is no %s at %s", metric, place);
	return model_value(simulated->model, known, where);
}

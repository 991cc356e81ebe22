#include "tests/support/counts.h"

#include <fnmatch.h>

#include "backend/base/clock.h"
#include "backend/plan/planner.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

struct machine *counts_machine(const char *spec)
{
	struct error err;
	struct kernel *kernel = sim_kernel_new(spec, &err);
	struct machine *machine;

	assert_non_null(kernel);
	machine = kernel->ops->describe(kernel, &err);
	kernel->ops->free(kernel);
	return machine;
}

struct counts counts_open(struct machine *machine)
{
	struct counts counts = { .machine = machine };

	machine_index_places(machine);
	counts.platform = platform_for(machine);
	counts.catalog = catalog_new(counts.platform, machine);
	return counts;
}

void counts_close(struct counts *counts)
{
	if (counts->model)
		model_free(counts->model);
	catalog_free(counts->catalog);
	machine_unref(counts->machine);
}

static struct plan *plan_for(const struct counts *counts, const char *globs)
{
	struct planner planner = { .machine = counts->machine,
				   .platform = counts->platform,
				   .scope = &counts->scope };
	struct metric_set metrics = { 0 };
	struct request *request;
	struct plan *plan;
	struct error err;

	if (metric_set_add_globs(&metrics, counts->catalog, globs,
				 KINDS_ALL & ~(KINDS_COSTLY | counts->unwanted_kinds), &err) < 0)
		fail_msg("%s", err.text);
	request = metric_set_request(&metrics, counts->catalog, counts->platform, counts->machine);
	plan = planner_plan(&planner, request);
	request_free(request);
	metric_set_clear(&metrics);
	return plan;
}

static uint64_t count_of(const struct counts *counts, struct encoding encoding, const char *place,
			 const struct given *given)
{
	encoding.box = -1;
	for (; given->event; given++) {
		struct error err;
		const struct event *event =
			events_find(catalog_events(counts->catalog), given->event, &err);

		if (!event)
			fail_msg("%s", err.text);
		else if (!event->unavailable && encoding_equal(&event->encoding, &encoding) &&
			 fnmatch(given->places, place, 0) == 0)
			return (uint64_t)given->count;
	}
	return 0;
}

void counts_update(struct counts *counts, const char *globs, double seconds,
		   const struct given *given)
{
	struct plan *plan = plan_for(counts, globs);
	const struct plan_group *end = plan->groups + plan->group_count;
	struct snapshot snapshot = { 0 };

	if (counts->model)
		model_free(counts->model);
	counts->model = model_new(counts->catalog, counts->platform, counts->machine);
	snapshot_use_plan(&snapshot, plan);
	for (uint64_t done = 0; done <= 1; done++) {
		snapshot.monotonic_ns = llround((double)done * seconds * NS_PER_S);
		for (const struct plan_group *group = plan->groups; group < end; group++) {
			uint64_t *words = snapshot.words + group->offset;

			words[READING_COUNT] = group->count;
			words[READING_ENABLED_NS] = (uint64_t)snapshot.monotonic_ns;
			words[READING_RUNNING_NS] = (uint64_t)snapshot.monotonic_ns;
			for (size_t i = 0; i < group->count; i++)
				words[READING_VALUES + i] =
					done *
					count_of(
						counts,
						plan->events[plan->counters[group->first + i].event]
							.encoding,
						counts->machine->places[group->place].name, given);
		}
		model_update(counts->model, &snapshot);
	}
	snapshot_clear(&snapshot);
	plan_unref(plan);
}

const char *counts_reason(struct counts *counts, const char *metric, const char *place)
{
	const struct metric *known = catalog_metric(counts->catalog, metric);
	const struct place *where = machine_place(counts->machine, place);

	if (!known || !where)
		fail_msg("there is no %s at %s", metric, place);
	return model_reason(counts->model, known, where);
}

double counts_figure(struct counts *counts, const char *metric, const char *place)
{
	const char *reason = counts_reason(counts, metric, place);

	if (*reason)
		fail_msg("%s at %s: %s", metric, place, reason);
	return model_value(counts->model, catalog_metric(counts->catalog, metric),
			   machine_place(counts->machine, place))
		.number;
}

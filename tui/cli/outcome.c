#include "tui/cli/outcome.h"

#include <errno.h>

#include "backend/base/clock.h"
#include "backend/report/report.h"

/* In a second, this is enough for a clock to seem alive, and below any event's ceiling. */
enum { TRIAL_COUNT = 100000000 };

static bool is_lasting(enum value_cause cause)
{
	return cause == CAUSE_UNDEFINED || cause == CAUSE_REFUSED || cause == CAUSE_ISOLATED;
}

/* A metric that is merely absent everywhere may yet appear, as when a stack gets mapped. */
static bool is_hopeless(struct model *model, const struct metric_ref *wanted)
{
	const struct machine *machine = model_machine(model);
	bool barred = is_lasting(model_value(model, wanted->metric, machine->places).cause);

	for (size_t i = 0; i < machine->place_count; i++) {
		const struct place *place = &machine->places[i];
		struct value value;

		if (!(wanted->kinds & KIND(place->kind)))
			continue;
		value = model_value(model, wanted->metric, place);
		if (is_lasting(value.cause))
			barred = true;
		else if (value.state != VALUE_ABSENT || value.cause != CAUSE_NONE)
			return false;
	}
	return barred;
}

static int give_up(struct model *model, const struct metric_set *metrics, struct error *err)
{
	return error_set(err, -ENODEV, "cannot count %s%s: %s", metrics->items[0].metric->name,
			 metrics->count > 1 ? " or the rest" : "",
			 report_missing(model, &metrics->items[0]));
}

int outcome_check_interval(struct model *model, const struct metric_set *metrics, struct error *err)
{
	for (size_t i = 0; i < metrics->count; i++)
		if (!is_hopeless(model, &metrics->items[i]))
			return 0;
	return metrics->count > 0 ? give_up(model, metrics, err) : 0;
}

/* A made-up interval, in which every open counter ran and counted, shows what is refused. */
int outcome_check_start(const struct monitor *monitor, const struct metric_set *metrics,
			struct error *err)
{
	const struct plan *plan = monitor->snapshot.plan;
	struct snapshot snapshot = { 0 };
	struct model *model = model_new(monitor->catalog, monitor->platform, plan->machine);
	int status;

	snapshot_copy(&snapshot, &monitor->snapshot);
	model_update(model, &snapshot);
	snapshot.monotonic_ns += NS_PER_S;
	for (size_t i = 0; i < plan->group_count; i++)
		for (size_t word = READING_ENABLED_NS;
		     word < READING_VALUES + plan->groups[i].count; word++)
			snapshot.words[plan->groups[i].offset + word] +=
				word < READING_VALUES ? NS_PER_S : TRIAL_COUNT;
	model_update(model, &snapshot);
	status = outcome_check_interval(model, metrics, err);
	model_free(model);
	snapshot_clear(&snapshot);
	return status;
}

void outcome_add(struct outcome *outcome, struct model *model, const struct metric_set *metrics)
{
	const struct machine *machine = model_machine(model);

	for (size_t i = 0; !outcome->measured && i < metrics->count; i++)
		for (size_t at = 0; !outcome->measured && at < machine->place_count; at++)
			/* A ratio with no traffic has been measured, although it has no value. */
			outcome->measured =
				metrics->items[i].kinds & KIND(machine->places[at].kind) &&
				model_value(model, metrics->items[i].metric, &machine->places[at])
						.state >= VALUE_IDLE;
	if (!outcome->measured && metrics->count > 0)
		error_fill(&outcome->failure, -ENODEV, "nothing was measured; %s: %s",
			   metrics->items[0].metric->name,
			   report_missing(model, &metrics->items[0]));
}

int outcome_check_end(const struct outcome *outcome, struct error *err)
{
	if (outcome->measured || outcome->failure.code == 0)
		return 0;
	*err = outcome->failure;
	return error_code(err);
}

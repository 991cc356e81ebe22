/* Decides whether a run can measure anything and whether it did, and prints what is missing. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

/* Per second, this count is enough for a clock to look alive, and below every event's ceiling. */
enum { PLAUSIBLE_COUNT = 100000000 };

enum { NAMES_PER_LINE = 400 };

static bool is_permanent(enum value_cause cause)
{
	return cause == CAUSE_UNDEFINED || cause == CAUSE_REFUSED || cause == CAUSE_ISOLATED;
}

/* A metric that is only absent may still appear later, for example when a stack gets mapped. */
static bool is_uncountable(struct model *model, const struct metric_ref *ref)
{
	const struct machine *machine = model_machine(model);
	bool permanent = is_permanent(model_value(model, ref->metric, machine->places).cause);

	for (size_t i = 0; i < machine->place_count; i++) {
		struct value value;

		if (!(ref->kinds & KIND(machine->places[i].kind)))
			continue;
		value = model_value(model, ref->metric, &machine->places[i]);
		if (is_permanent(value.cause))
			permanent = true;
		else if (value.state != VALUE_ABSENT || value.cause != CAUSE_NONE)
			return false;
	}
	return permanent;
}

static int check_countable(struct model *model, const struct metric_set *metrics, struct error *err)
{
	for (size_t i = 0; i < metrics->count; i++)
		if (!is_uncountable(model, &metrics->items[i]))
			return 0;
	if (metrics->count == 0)
		return 0;
	return error_set(err, -ENODEV, "cannot count %s%s: %s", metrics->items->metric->name,
			 metrics->count > 1 ? " or the rest" : "",
			 report_missing(model, metrics->items));
}

int outcome_check_interval(const struct launch *launch, struct error *err)
{
	return check_countable(launch->monitor->model, &launch->metrics, err);
}

/* Returns the reason to print for one of the launch's metrics, or NULL. */
typedef const char *reason_finder(const struct launch *launch, struct model *model, size_t index);

/* Consecutive metrics with the same reason share a line, up to NAMES_PER_LINE bytes of names. */
static void print_reasons(const struct launch *launch, struct model *model, reason_finder *why)
{
	const struct metric_set *metrics = &launch->metrics;
	struct text names = { 0 };
	const char *previous = NULL;

	for (size_t i = 0; i <= metrics->count; i++) {
		const char *reason = i < metrics->count ? why(launch, model, i) : "";

		if (previous && reason &&
		    (strcmp(reason, previous) != 0 || names.length > NAMES_PER_LINE)) {
			print_notice("%.600s: %s", names.bytes, previous);
			names.length = 0;
			previous = NULL;
		}
		if (reason && *reason) {
			text_add_item(&names, ", ", metrics->items[i].metric->name);
			previous = reason;
		}
	}
	text_clear(&names);
}

static const char *why_missing(const struct launch *launch, struct model *model, size_t index)
{
	return report_missing(model, &launch->metrics.items[index]);
}

static const char *why_refused(const struct launch *launch, struct model *model, size_t index)
{
	const struct metric *metric = launch->metrics.items[index].metric;
	const struct machine *machine = model_machine(model);

	for (const struct place *place = machine->places;
	     place < machine->places + machine->place_count; place++)
		if (launch->metrics.items[index].kinds & metric->kinds & KIND(place->kind) &&
		    model_value(model, metric, place).cause == CAUSE_REFUSED)
			return model_reason(model, metric, place);
	return NULL;
}

/* A total also vanishes if only one of its parts does. An idle or pending metric has not. */
static const char *why_vanished(const struct launch *launch, struct model *model, size_t index)
{
	const struct metric_ref *ref = &launch->metrics.items[index];
	const struct place *system = model_machine(model)->places;
	struct value total = model_value(model, ref->metric, system);
	bool had_value = launch->had_value[index];

	if (total.state == VALUE_IDLE || total.state == VALUE_PENDING)
		return NULL;
	if (ref->metric->kinds & KIND(PLACE_SYSTEM) && total.cause != CAUSE_ISOLATED) {
		launch->had_value[index] = value_ok(total);
		return had_value && !value_ok(total) ? model_reason(model, ref->metric, system)
						     : NULL;
	}
	launch->had_value[index] = !report_missing(model, ref);
	return had_value ? report_missing(model, ref) : NULL;
}

static bool has_open_errors(const struct plan *plan)
{
	for (size_t i = 0; i < plan->event_count; i++)
		if (plan->events[i].open_error)
			return true;
	return false;
}

/*
 * The first snapshot completes no interval, so this feeds a scratch model an invented one in which
 * every open counter ran. A metric that has no value even then can never have one.
 */
static int check_start(const struct launch *launch, struct error *err)
{
	const struct monitor *monitor = launch->monitor;
	const struct plan *plan = monitor->snapshot.plan;
	struct model *model = model_new(monitor->catalog, monitor->platform, plan->machine);
	struct snapshot snapshot = { 0 };
	int status;

	snapshot_copy(&snapshot, &monitor->snapshot);
	model_update(model, &snapshot);
	snapshot.monotonic_ns += NS_PER_S;
	for (size_t i = 0; i < plan->group_count; i++)
		for (size_t word = READING_ENABLED_NS;
		     word < READING_VALUES + plan->groups[i].count; word++)
			snapshot.words[plan->groups[i].offset + word] +=
				word < READING_VALUES ? NS_PER_S : PLAUSIBLE_COUNT;
	model_update(model, &snapshot);
	status = check_countable(model, &launch->metrics, err);
	/* The user should learn what was left out now, and not after a long run. */
	if (status == 0 && has_open_errors(plan))
		print_reasons(launch, model, why_refused);
	model_free(model);
	snapshot_clear(&snapshot);
	return status;
}

/* An idle ratio has no value, but it counts as a measurement because its counters ran. */
static bool has_measurement(struct model *model, const struct metric_set *metrics)
{
	const struct machine *machine = model_machine(model);

	for (size_t i = 0; i < metrics->count; i++)
		for (size_t at = 0; at < machine->place_count; at++)
			if (metrics->items[i].kinds & KIND(machine->places[at].kind) &&
			    model_value(model, metrics->items[i].metric, &machine->places[at])
					    .state >= VALUE_IDLE)
				return true;
	return false;
}

static int update(void *context, enum monitor_event event, struct error *err)
{
	struct outcome *outcome = context;
	struct monitor *monitor = outcome->launch->monitor;
	const struct metric_set *metrics = &outcome->launch->metrics;
	struct warnings exits = { 0 };

	if (outcome->check_start && check_start(outcome->launch, err) < 0)
		return error_code(err);
	outcome->check_start = false;
	if (event == MONITOR_INTERVAL && !outcome->measured) {
		outcome->measured = has_measurement(monitor->model, metrics);
		if (!outcome->measured && metrics->count > 0)
			error_fill(&outcome->failure, -ENODEV, "nothing was measured; %s: %s",
				   metrics->items->metric->name,
				   report_missing(monitor->model, metrics->items));
	}
	/* Only a command that writes reports computes every metric in each interval anyway. */
	if (event == MONITOR_INTERVAL &&
	    has_word(outcome->launch->options->command->options, "format"))
		print_reasons(outcome->launch, monitor->model, why_vanished);
	monitor_warn_of_exits(monitor, &exits);
	print_warnings(&exits);
	return LOOP_CONTINUE;
}

struct loop_output outcome_output(struct outcome *outcome)
{
	return (struct loop_output){ .context = outcome, .update = update };
}

int outcome_check_end(const struct outcome *outcome, struct error *err)
{
	if (outcome->measured || outcome->failure.code == 0)
		return 0;
	*err = outcome->failure;
	return error_code(err);
}

void print_missing(const struct launch *launch)
{
	print_reasons(launch, launch->monitor->model, why_missing);
}

bool print_skipped_cpus(const struct plan *plan)
{
	char *list;

	if (idset_is_empty(&plan->skipped_cpus))
		return false;
	list = idset_format(&plan->skipped_cpus);
	print_notice("core totals that include the isolated CPUs %s are left out; use -C to name "
		     "the CPUs to count and add up",
		     list);
	free(list);
	return true;
}

/* A metric that is missing everywhere is skipped, because print_missing() explains it. */
void print_skipped_cpus_if_needed(const struct launch *launch)
{
	struct model *model = launch->monitor->model;

	for (size_t i = 0; i < launch->metrics.count; i++) {
		const struct metric_ref *ref = &launch->metrics.items[i];
		struct value total = model_value(model, ref->metric, model_machine(model)->places);

		if (total.cause == CAUSE_ISOLATED && !report_missing(model, ref)) {
			print_skipped_cpus(model_plan(model));
			return;
		}
	}
}

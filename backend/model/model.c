#include "backend/model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/model/event_rates.h"
#include "backend/model/place_values.h"

/* This ties one input of a metric's formula to the current plan. */
struct bound_input {
	int event; /* index in the plan, or -1 */
	struct bound_event *bound;
	double *highest; /* by place, for READ_HIGHEST */
};

/* An evaluation caches what the model has computed for one metric. */
struct evaluation {
	struct bound_input *inputs;
	size_t input_count;
	struct value *values;  /* by place */
	uint64_t bound_at;     /* the model's `plan_serial` when its inputs were found */
	uint64_t computed_at;  /* the model's `serial` when `values` were computed */
	bool has_bound_events; /* Only evaluate() needs the inputs' `bound` events. */
	bool counted;	       /* The plan holds all of its events. */
	bool has_open_error;   /* One of its counters failed to open. */
	bool spread;	       /* One of its events is counted on only some slices. */
	bool sums_only;	       /* Such an event is not known well enough to show for one slice. */
	bool expected;	       /* It is requested, or a requested metric reads it. */
};

struct model {
	const struct catalog *catalog;
	const struct platform *platform;
	struct machine *machine;
	struct interval interval;
	struct snapshot before;
	struct snapshot after;
	struct snapshot before_last_run;
	struct span span;	  /* points to those three */
	struct snapshot baseline; /* a new plan's first snapshot, until its second arrives */
	uint64_t serial;	  /* incremented to invalidate all cached values */
	uint64_t plan_serial;
	double longest_seconds; /* length of the longest interval so far */
	struct box_health health;
	struct event_rates *rates; /* for the plan of `after`, or NULL before the first interval */
	struct evaluation *evaluations; /* by metric */
	size_t evaluation_count;
	struct value **scratch; /* one array of values per formula input, and one for members */
	size_t scratch_count;
	bool partial_sums;
};

struct model *model_new(const struct catalog *catalog, const struct platform *platform,
			struct machine *machine)
{
	struct model *model = xcalloc(1, sizeof(*model));

	model->catalog = catalog_for(catalog, machine);
	model->platform = platform;
	model->span = (struct span){ &model->before, &model->after, &model->before_last_run };
	model->machine = machine_ref(machine);
	model->serial = model->plan_serial = 1;
	return model;
}

/* Frees everything whose size depends on the machine's places. */
static void forget_machine(struct model *model)
{
	for (size_t id = 0; id < model->evaluation_count; id++) {
		struct evaluation *evaluation = &model->evaluations[id];

		for (size_t i = 0; i < evaluation->input_count; i++)
			free(evaluation->inputs[i].highest);
		free(evaluation->inputs);
		free(evaluation->values);
		*evaluation = (struct evaluation){ .expected = evaluation->expected };
	}
	while (model->scratch_count > 0)
		free(model->scratch[--model->scratch_count]);
	machine_unref(model->machine);
}

void model_free(struct model *model)
{
	if (!model)
		return;
	forget_machine(model);
	event_rates_free(model->rates);
	box_health_clear(&model->health);
	snapshot_clear(&model->before);
	snapshot_clear(&model->after);
	snapshot_clear(&model->before_last_run);
	snapshot_clear(&model->baseline);
	free(model->evaluations);
	free(model->scratch);
	free(model);
}

void model_allow_partial_sums(struct model *model)
{
	model->partial_sums = true;
	if (model->rates)
		event_rates_invalidate(model->rates, true);
	model->serial++;
}

static struct evaluation *bind(struct model *model, const struct metric *metric);
static const struct value *evaluate(struct model *model, const struct metric *metric);

/* Adds evaluations for new metrics. This may move the array, so call it before taking a pointer. */
static void make_room(struct model *model)
{
	while (model->evaluation_count < catalog_count(model->catalog))
		(void)APPEND(model->evaluations, model->evaluation_count);
}

bool model_update(struct model *model, const struct snapshot *snapshot)
{
	struct snapshot *last = model->baseline.plan ? &model->baseline : &model->after;
	struct snapshot oldest = model->before;

	if (snapshot->plan != last->plan || snapshot->monotonic_ns <= last->monotonic_ns) {
		snapshot_copy(&model->baseline, snapshot);
		return false;
	}
	if (snapshot->plan != model->after.plan) {
		const struct plan *plan = snapshot->plan;

		if (plan->machine != model->machine) {
			forget_machine(model);
			model->machine = machine_ref(plan->machine);
			model->catalog = catalog_for(model->catalog, plan->machine);
		}
		model->plan_serial++;
		box_health_bind(&model->health, plan, model->platform,
				catalog_events(model->catalog));
		event_rates_free(model->rates);
		model->rates =
			event_rates_new(plan, model->platform, catalog_events(model->catalog),
					model->span, &model->health);
	}
	if (last == &model->baseline)
		snapshot_clear(&model->before_last_run);
	model->before = *last;
	*last = oldest;
	snapshot_clear(&model->baseline);
	snapshot_copy(&model->after, snapshot);
	span_keep_last_runs(model->span, &model->before_last_run);
	event_rates_invalidate(model->rates, model->partial_sums);
	model->serial++;
	model->interval = (struct interval){
		.number = model->interval.number + 1,
		.end_realtime_ns = snapshot->realtime_ns,
		.end_monotonic_ns = snapshot->monotonic_ns,
		.seconds = (double)(snapshot->monotonic_ns - model->before.monotonic_ns) / NS_PER_S,
	};
	box_health_update(&model->health, model->span);
	model->longest_seconds = fmax(model->longest_seconds, model->interval.seconds);
	make_room(model);
	/* Other values are computed on demand, but highest() must see every interval. */
	for (size_t id = 0; id < catalog_count(model->catalog); id++) {
		const struct metric *metric = catalog_at(model->catalog, id);

		for (size_t i = 0; !metric->unavailable && i < metric->formula->input_count; i++)
			if (metric->operands[i].function == READ_HIGHEST &&
			    bind(model, metric)->counted)
				evaluate(model, metric);
	}
	return true;
}

static void expect(struct model *model, const struct metric *metric)
{
	if (!metric || metric->unavailable || model->evaluations[metric->id].expected)
		return;
	model->evaluations[metric->id].expected = true;
	for (size_t i = 0; i < metric->formula->input_count; i++)
		expect(model, metric->operands[i].metric);
	expect(model, metric->check);
}

void model_expect(struct model *model, const struct metric_set *metrics)
{
	make_room(model);
	for (size_t id = 0; id < model->evaluation_count; id++)
		model->evaluations[id].expected = false;
	for (size_t i = 0; i < metrics->count; i++)
		expect(model, model_metric(model, metrics->items[i].metric));
	model->serial++;
}

const struct machine *model_machine(const struct model *model)
{
	return model->machine;
}

const struct catalog *model_catalog(const struct model *model)
{
	return model->catalog;
}

const struct platform *model_platform(const struct model *model)
{
	return model->platform;
}

const struct interval *model_interval(const struct model *model)
{
	return &model->interval;
}

const struct plan *model_plan(const struct model *model)
{
	return model->after.plan;
}

/* An input's companions are the formula's other events that can share a group with it. */
static void bind_counters(struct model *model, struct evaluation *evaluation,
			  struct bound_input *input)
{
	const struct plan *plan = model->after.plan;
	const struct encoding *own = &plan->events[input->event].encoding;
	size_t *companions = xcalloc(evaluation->input_count, sizeof(*companions));
	size_t count = 0;

	for (size_t i = 0; i < evaluation->input_count; i++) {
		int event = evaluation->inputs[i].event;

		if (event >= 0 && event != input->event &&
		    plan->events[event].encoding.box == own->box &&
		    strcmp(plan->events[event].encoding.family, own->family) == 0)
			companions[count++] = (size_t)event;
	}
	input->bound = event_rates_bind(model->rates, (size_t)input->event, companions, count);
	free(companions);
}

static void depend_on(struct evaluation *evaluation, const struct evaluation *part)
{
	evaluation->counted &= part->counted;
	evaluation->has_open_error |= part->has_open_error;
	evaluation->spread |= part->spread;
	evaluation->sums_only |= part->sums_only;
}

/*
 * Finds an operand's event in the plan, or returns -1. An earlier version's recording may instead
 * hold the event that this one replaced, which the platform's [replaced events] section names.
 */
static int find_counted_event(const struct model *model, const struct operand *operand)
{
	struct encoding encoding = operand_encoding(operand);
	int index = plan_find_event(model->after.plan, &encoding);
	struct operand earlier = *operand;
	const char *spec;
	struct error err;

	if (index >= 0)
		return index;
	spec = ini_get(&model->platform->ini, "replaced events", operand->event->name);
	earlier.event = spec ? events_find(catalog_events(model->catalog), spec, &err) : NULL;
	if (!earlier.event || earlier.event->unavailable)
		return -1;
	encoding = operand_encoding(&earlier);
	return plan_find_event(model->after.plan, &encoding);
}

static void bind_event(const struct model *model, struct evaluation *evaluation, size_t event)
{
	const struct slice_rates *spread = event_rates_spread(model->rates, event);

	evaluation->has_open_error |= model->after.plan->events[event].open_error != NULL;
	evaluation->spread |= spread != NULL;
	evaluation->sums_only |= spread && !slice_rates_are_per_slice(spread);
}

static struct evaluation *bind(struct model *model, const struct metric *metric)
{
	struct evaluation *evaluation = &model->evaluations[metric->id];
	const struct plan *plan = model->after.plan;

	if (evaluation->bound_at == model->plan_serial)
		return evaluation;
	evaluation->bound_at = model->plan_serial;
	evaluation->input_count = metric->formula->input_count;
	if (!evaluation->inputs)
		evaluation->inputs = xcalloc(evaluation->input_count, sizeof(*evaluation->inputs));
	evaluation->counted = true;
	evaluation->has_open_error = evaluation->spread = evaluation->sums_only = false;
	if (metric->check)
		depend_on(evaluation, bind(model, metric->check));
	for (size_t i = 0; i < evaluation->input_count; i++) {
		const struct operand *operand = &metric->operands[i];
		struct bound_input *input = &evaluation->inputs[i];

		input->event = operand->event && plan ? find_counted_event(model, operand) : -1;
		if (input->event >= 0)
			bind_event(model, evaluation, (size_t)input->event);
		else if (operand->event)
			evaluation->counted = false;
		else if (operand->metric)
			depend_on(evaluation, bind(model, operand->metric));
	}
	evaluation->has_bound_events = false;
	return evaluation;
}

static struct value *scratch_at(struct model *model, size_t index)
{
	while (model->scratch_count <= index)
		*APPEND(model->scratch, model->scratch_count) =
			xcalloc(model->machine->place_count, sizeof(struct value));
	return model->scratch[index];
}

static struct value *blank_scratch(struct model *model, size_t index)
{
	return memset(scratch_at(model, index), 0,
		      model->machine->place_count * sizeof(struct value));
}

/* Counts a metric's members, which are its values at the finest kind of place that adds up. */
static void fill_members(const struct model *model, const struct metric *metric,
			 const struct value *values, struct value *result)
{
	unsigned int kinds = metric->kinds & ~(KINDS_COSTLY | KIND(PLACE_TARGET));

	FOR_EACH_PLACE(place, model->machine->kinds[31 - __builtin_clz(kinds | 1)]) {
		struct value value = values[place->index];

		value.number = 1;
		place_values_add(model->machine, result, place, value);
	}
}

/* Applies highest(). An interval that was cut short is too noisy to set a lasting maximum. */
static void keep_highest(const struct model *model, struct bound_input *input, struct value *result)
{
	bool cut_short = model->interval.seconds < fmin(0.1, model->longest_seconds / 2);

	if (!input->highest)
		input->highest = xcalloc(model->machine->place_count, sizeof(*input->highest));
	for (size_t i = 0; i < model->machine->place_count; i++) {
		double highest = input->highest[i];

		if (value_ok(result[i]) && result[i].number > highest)
			highest = result[i].number;
		if (!cut_short)
			input->highest[i] = highest;
		result[i].number = highest;
	}
}

/* Returns an input's values. Evaluate the operands first, as that overwrites the scratch arrays. */
static const struct value *input_values(struct model *model, const struct metric *metric,
					size_t index)
{
	const struct operand *operand = &metric->operands[index];
	struct evaluation *evaluation = &model->evaluations[metric->id];
	const struct bound_input *input = &evaluation->inputs[index];
	const struct value *values = operand->metric ? evaluate(model, operand->metric) : NULL;
	enum input_function function = operand->function;
	struct value *result = scratch_at(model, index);

	if (input->event >= 0 && function != READ_MEMBERS)
		values = event_rates_values(model->rates, input->bound, result);
	if (values && function == READ_HERE)
		return values;
	if (values && function == READ_MEMBERS)
		fill_members(model, operand->metric, values, blank_scratch(model, index));
	else if (values)
		memmove(result, values, model->machine->place_count * sizeof(*result));
	else if (input->event >= 0)
		event_rates_count_boxes(model->rates, input->bound, result);
	else if (operand->event)
		place_values_fill(model->machine, result,
				  value_none(evaluation->expected ? VALUE_PENDING : VALUE_OFF, 0));
	else
		place_values_fill_fact(model->machine, blank_scratch(model, index), operand->fact);
	/* one() counts a single box per socket, so the system's value is the sockets' mean. */
	if (function == READ_ONE && operand->event) {
		size_t counted = 0;

		FOR_EACH_PLACE(socket, model->machine->kinds[PLACE_SOCKET])
			counted += result[socket->index].state != VALUE_ABSENT;
		result[0].number /= counted ? (double)counted : 1;
	}
	if (function == READ_HIGHEST)
		keep_highest(model, &evaluation->inputs[index], result);
	else if (function != READ_HERE && function != READ_MEMBERS)
		place_values_apply(model->machine, result, function);
	return result;
}

static void run_at(const struct metric *metric, const struct value *const *inputs,
		   const struct value *checks, struct place_range range, struct value *results)
{
	if (range.count > 0)
		formula_run(metric->formula, inputs, range.first->index, range.count, results);
	FOR_EACH_PLACE(place, range) {
		struct value *result = &results[place->index];
		struct value check = checks ? checks[place->index] : value_of(1);

		if (!value_ok(*result) || check.state == VALUE_ABSENT || check.state == VALUE_IDLE)
			continue;
		if (!value_ok(check))
			*result = check;
		else if (check.number == 0)
			/* place_values_check_shares() still needs the number. */
			*result = (struct value){ .number = result->number,
						  .state = VALUE_UNAVAILABLE,
						  .cause = CAUSE_INVALID };
	}
}

static const struct value *evaluate(struct model *model, const struct metric *metric)
{
	const struct machine *machine = model->machine;
	struct evaluation *evaluation = bind(model, metric);
	const struct value *inputs[FORMULA_INPUT_LIMIT];
	const struct value *checks;

	if (evaluation->computed_at == model->serial)
		return evaluation->values;
	for (size_t i = 0; !evaluation->has_bound_events && i < evaluation->input_count; i++)
		if (evaluation->inputs[i].event >= 0)
			bind_counters(model, evaluation, &evaluation->inputs[i]);
	evaluation->has_bound_events = true;
	checks = metric->check ? evaluate(model, metric->check) : NULL;
	for (size_t i = 0; i < evaluation->input_count; i++)
		if (metric->operands[i].metric)
			evaluate(model, metric->operands[i].metric);
	for (size_t i = 0; i < evaluation->input_count; i++)
		inputs[i] = input_values(model, metric, i);
	if (!evaluation->values)
		evaluation->values = xcalloc(machine->place_count, sizeof(*evaluation->values));
	if (metric->add_up != PLACE_SYSTEM) {
		struct value *members = blank_scratch(model, evaluation->input_count);

		run_at(metric, inputs, checks, machine->kinds[metric->add_up], members);
		place_values_add_up(machine, metric->add_up, members, evaluation->values);
	}
	for (enum place_kind kind = 0; kind < PLACE_KINDS && metric->add_up == PLACE_SYSTEM; kind++)
		if (metric->kinds & KIND(kind))
			run_at(metric, inputs, checks, machine->kinds[kind], evaluation->values);
	place_values_check_shares(machine, metric, inputs, evaluation->values);
	evaluation->computed_at = model->serial;
	return evaluation->values;
}

struct value model_value(struct model *model, const struct metric *metric,
			 const struct place *place)
{
	metric = model_metric(model, metric);
	if (metric->unavailable)
		return value_none(VALUE_UNAVAILABLE, CAUSE_UNDEFINED);
	if (!(metric->kinds & KIND(place->kind)))
		return value_none(VALUE_ABSENT, CAUSE_NONE);
	make_room(model);
	if ((place->kind == PLACE_CHA || place->kind == PLACE_NODE) &&
	    bind(model, metric)->sums_only)
		return value_none(VALUE_OFF, CAUSE_NONE);
	return evaluate(model, metric)[place->index];
}

const struct value *model_operand_values(struct model *model, const struct metric *metric,
					 size_t index)
{
	metric = model_metric(model, metric);
	make_room(model);
	evaluate(model, metric);
	return input_values(model, metric, index);
}

struct value model_operand(struct model *model, const struct metric *metric, size_t index,
			   const struct place *place)
{
	return model_operand_values(model, metric, index)[place->index];
}

bool model_counts(struct model *model, const struct metric *metric)
{
	metric = model_metric(model, metric);
	make_room(model);
	return !metric->unavailable && bind(model, metric)->counted;
}

bool model_is_spread(struct model *model, const struct metric *metric)
{
	metric = model_metric(model, metric);
	make_room(model);
	return !metric->unavailable && bind(model, metric)->spread;
}

bool model_is_refused(struct model *model, const struct metric *metric)
{
	metric = model_metric(model, metric);
	make_room(model);
	if (metric->unavailable || !bind(model, metric)->has_open_error)
		return false;
	FOR_EACH_PLACE(socket, model->machine->kinds[PLACE_SOCKET])
		if (model_value(model, metric, socket).cause != CAUSE_REFUSED)
			return false;
	return true;
}

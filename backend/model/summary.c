#include "backend/model/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The stub that a cut leaves may be too short for its figures to be more than noise. */
#define STUB_SECONDS 0.1

struct integral {
	double sum;
	double seconds;
};

/* One metric at one place. */
struct cell {
	struct integral whole;
	double present_seconds; /* for which the place existed, measured or not */
	double covered_seconds;
	/* Of the intervals other than stubs, by West's weighted update. */
	uint64_t count;
	double weight;
	double centre;
	double squares;
	double peak;
};

/*
 * A mean of ratios would give an idle second the weight of a busy one. So a ratio keeps the
 * integrals of its formula's inputs, and its mean is the formula of their means.
 */
struct series {
	const struct metric *metric;
	size_t input_count;	 /* 0 unless it is a ratio */
	struct cell *cells;	 /* by seat */
	struct integral *inputs; /* by seat, then by input */
};

const char *metric_total_unit(const struct metric *metric)
{
	static const char *const units[][2] = { { "B/s", "B" }, { "1/s", "" }, { "W", "J" } };

	for (size_t i = 0; !metric->capacity && i < ARRAY_SIZE(units); i++)
		if (strcmp(metric->unit, units[i][0]) == 0)
			return units[i][1];
	return NULL;
}

static bool is_ratio(const struct metric *metric)
{
	return !metric->unavailable && metric->add_up == PLACE_SYSTEM && !metric_total_unit(metric);
}

/* An input that is itself a ratio has a series of its own in place of an integral. */
static const struct metric *inner_ratio(const struct metric *metric, size_t input)
{
	const struct operand *operand = &metric->operands[input];

	if (operand->metric && operand->function == READ_HERE && is_ratio(operand->metric))
		return operand->metric;
	return NULL;
}

static void add_series(struct summary *summary, const struct metric *metric)
{
	struct series *series;

	while (summary->series_count <= metric->id)
		(void)APPEND(summary->series, summary->series_count);
	if (summary->series[metric->id])
		return;
	series = summary->series[metric->id] = xcalloc(1, sizeof(*series));
	series->metric = metric;
	series->input_count = is_ratio(metric) ? metric->formula->input_count : 0;
	for (size_t i = 0; i < series->input_count; i++)
		if (inner_ratio(metric, i))
			add_series(summary, inner_ratio(metric, i));
}

struct summary *summary_new(const struct metric_set *metrics)
{
	struct summary *summary = xcalloc(1, sizeof(*summary));

	summary->metrics = metrics;
	for (size_t i = 0; i < metrics->count; i++) {
		summary->place_ids.kinds |= metrics->items[i].kinds;
		add_series(summary, metrics->items[i].metric);
	}
	return summary;
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (size_t id = 0; id < summary->series_count; id++) {
		if (summary->series[id]) {
			free(summary->series[id]->cells);
			free(summary->series[id]->inputs);
		}
		free(summary->series[id]);
	}
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		struct finding_record *finding_record = summary->finding_records[i];

		free(finding_record->id);
		free(finding_record->place);
		free(finding_record->key);
		text_clear(&finding_record->text);
		free(finding_record);
	}
	free(summary->series);
	free(summary->finding_records);
	hashmap_clear(&summary->finding_record_keys);
	place_ids_clear(&summary->place_ids);
	free(summary);
}

static void integrate(struct integral *integral, struct value value, double seconds)
{
	if (value_ok(value)) {
		integral->sum += value.number * seconds;
		integral->seconds += seconds;
	}
}

static void observe(struct cell *cell, double number, double seconds)
{
	double offset = number - cell->centre;

	cell->peak = cell->count++ ? fmax(cell->peak, number) : number;
	cell->weight += seconds;
	cell->centre += offset * (seconds / cell->weight);
	cell->squares += seconds * offset * (number - cell->centre);
}

/* A ratio with no traffic has been measured, although it has no value. */
static struct value measured(struct model *model, const struct series *series,
			     const struct place_id *place_id)
{
	struct value value = place_id_value(place_id, model, series->metric);

	return value.state >= VALUE_IDLE ? value : value_none(VALUE_ABSENT, CAUSE_NONE);
}

static void add_values(struct series *series, const struct place_ids *place_ids,
		       struct model *model, bool stub)
{
	double seconds = model_interval(model)->seconds;

	for (size_t at = 0; at < place_ids->count; at++) {
		struct value value = measured(model, series, &place_ids->ids[at]);
		struct cell *cell = &series->cells[at];

		/* A rate that is idle, such as a share of no traffic, adds nothing to its total. */
		if (value.state == VALUE_IDLE && metric_total_unit(series->metric))
			value = value_of(0);
		integrate(&cell->whole, value, seconds);
		cell->present_seconds += place_ids->ids[at].place ? seconds : 0;
		cell->covered_seconds += value.coverage * seconds;
		if (value_ok(value) && !stub)
			observe(cell, value.number, seconds);
	}
}

static void add_input(struct series *series, size_t input, const struct place_ids *place_ids,
		      struct model *model)
{
	const struct value *column = model_operand_column(model, series->metric, input);

	for (size_t at = 0; at < place_ids->count; at++)
		if (measured(model, series, &place_ids->ids[at]).state != VALUE_ABSENT)
			integrate(&series->inputs[at * series->input_count + input],
				  column[place_ids->ids[at].place->index],
				  model_interval(model)->seconds);
}

static void add_finding(struct summary *summary, const struct finding *finding, double seconds)
{
	struct finding_record *finding_record =
		hashmap_get(&summary->finding_record_keys, finding->key);

	if (!finding_record) {
		finding_record = xcalloc(1, sizeof(*finding_record));
		finding_record->id = xstrdup(finding->rule->id);
		finding_record->place = xstrdup(finding->place->name);
		finding_record->key = xstrdup(finding->key);
		*APPEND(summary->finding_records, summary->finding_record_count) = finding_record;
		hashmap_put(&summary->finding_record_keys, finding_record->key, finding_record);
	}
	finding_record->text.length = 0;
	text_add(&finding_record->text, finding->text);
	/* It was so for a while before it was raised. */
	finding_record->seconds += finding->fresh ? fmax(finding->seconds, seconds) : seconds;
}

static void make_room(struct series *series, const struct place_ids *place_ids, size_t seated)
{
	series->cells = place_ids_fit(place_ids, series->cells, seated, sizeof(*series->cells));
	if (series->input_count > 0)
		series->inputs = place_ids_fit(place_ids, series->inputs, seated,
					       series->input_count * sizeof(*series->inputs));
}

/*
 * The inputs of two different formulas cannot be added up. If a change of the machine changes a
 * ratio's formula, its mean becomes the mean of its intervals.
 */
static void follow_formula(struct series *series, const struct model *model)
{
	const struct metric *now = model_metric(model, series->metric);

	if (series->input_count > 0 &&
	    (now->unavailable || !formula_equal(now->formula, series->metric->formula)))
		series->input_count = 0;
}

void summary_add(struct summary *summary, struct model *model, const struct findings *findings)
{
	const struct interval *interval = model_interval(model);
	bool stub = interval->seconds < fmin(STUB_SECONDS, summary->last_seconds / 2);
	size_t seated = summary->place_ids.count;
	bool moved = place_ids_follow(&summary->place_ids, model_plan(model)->machine);

	for (size_t id = 0; id < summary->series_count; id++) {
		struct series *series = summary->series[id];

		if (!series)
			continue;
		if (moved) {
			follow_formula(series, model);
			make_room(series, &summary->place_ids, seated);
		}
		add_values(series, &summary->place_ids, model, stub);
		for (size_t i = 0; i < series->input_count; i++)
			if (!inner_ratio(series->metric, i))
				add_input(series, i, &summary->place_ids, model);
	}
	for (size_t i = 0; findings && i < findings_count(findings); i++)
		add_finding(summary, findings_at(findings, i), interval->seconds);
	summary->intervals++;
	summary->seconds += interval->seconds;
	summary->last_seconds = interval->seconds;
	summary->end_realtime_ns = interval->end_realtime_ns;
}

static struct value integral_mean(struct integral integral)
{
	if (integral.seconds > 0)
		return value_of(integral.sum / integral.seconds);
	return value_none(VALUE_ABSENT, CAUSE_NONE);
}

static struct value series_mean(const struct summary *summary, const struct metric *metric,
				size_t at)
{
	const struct series *series = summary->series[metric->id];
	struct value mean = integral_mean(series->cells[at].whole);
	const struct value *columns[FORMULA_INPUT_LIMIT];
	struct value *inputs;

	if (series->input_count == 0 || !value_ok(mean))
		return mean;
	inputs = xcalloc(series->input_count, sizeof(*inputs));
	for (size_t i = 0; i < series->input_count; i++) {
		const struct metric *inner = inner_ratio(metric, i);

		inputs[i] = inner ? series_mean(summary, inner, at)
				  : integral_mean(series->inputs[at * series->input_count + i]);
		columns[i] = &inputs[i];
	}
	formula_run(metric->formula, columns, 0, 1, &mean);
	free(inputs);
	return mean;
}

bool summary_next(const struct summary *summary, const struct metric_ref *wanted,
		  struct statistics *statistics)
{
	const struct place_ids *place_ids = &summary->place_ids;
	const struct metric *metric = wanted->metric;
	size_t at = statistics->place_id ? (size_t)(statistics->place_id - place_ids->ids) + 1 : 0;

	for (; at < place_ids->count; at++) {
		const struct cell *cell = &summary->series[metric->id]->cells[at];
		struct value mean = series_mean(summary, metric, at);

		if (!value_ok(mean) || !(wanted->kinds & KIND(place_ids->ids[at].kind)))
			continue;
		mean.coverage = (float)(cell->covered_seconds / cell->present_seconds);
		*statistics = (struct statistics){
			.metric = metric,
			.place_id = &place_ids->ids[at],
			.mean = mean,
			.peak = cell->count ? fmax(cell->peak, mean.number) : mean.number,
			.stddev =
				cell->count > 1 ? sqrt(fmax(cell->squares, 0) / cell->weight) : NAN,
			.total = metric_total_unit(metric) ? mean.number * cell->present_seconds
							   : NAN,
		};
		return true;
	}
	return false;
}

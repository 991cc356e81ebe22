#include "backend/model/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

/* A run's last interval may be cut short. Below this length, it is too noisy to set a peak. */
#define MIN_PEAK_SECONDS 0.1

struct integral {
	double sum;
	double seconds;
};

/* This accumulates one metric at one place. */
struct accumulator {
	struct integral whole;
	double present_seconds; /* how long the place existed, whether measured or not */
	double covered_seconds;

	/* These leave out intervals that were cut short. They use West's weighted variance. */
	uint64_t count;
	double weight;
	double centre;
	double squares;
	double peak;

	/* Only rates use these. */
	struct value counter;
	double missed_seconds;
	struct integral last; /* the last measured interval */
	int64_t last_end_ns;  /* 0 if the place has been absent since */
};

/*
 * A mean of ratios would give an idle second the same weight as a busy one. A ratio therefore
 * integrates the inputs of its formula, and its mean is the formula applied to their means.
 */
struct metric_series {
	const struct metric *metric;
	size_t input_count;	    /* 0 unless it is a ratio */
	struct accumulator *places; /* indexed by place id */
	struct integral *inputs;    /* indexed by place id, then by input */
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

/* Returns the input's metric if that is a ratio too. Such an input has a series of its own. */
static const struct metric *inner_ratio(const struct metric *metric, size_t input)
{
	const struct operand *operand = &metric->operands[input];

	if (operand->metric && operand->function == READ_HERE && is_ratio(operand->metric))
		return operand->metric;
	return NULL;
}

static void add_series(struct summary *summary, const struct metric *metric)
{
	struct metric_series *series;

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

static struct summary *create(const struct metric_set *metrics, bool only_rates)
{
	struct summary *summary = xcalloc(1, sizeof(*summary));

	summary->metrics = metrics;
	for (size_t i = 0; i < metrics->count; i++) {
		summary->place_ids.kinds |= metrics->items[i].kinds;
		if (!only_rates || metric_total_unit(metrics->items[i].metric))
			add_series(summary, metrics->items[i].metric);
	}
	return summary;
}

struct summary *summary_new(const struct metric_set *metrics)
{
	return create(metrics, false);
}

struct summary *summary_new_counters(const struct metric_set *metrics)
{
	return create(metrics, true);
}

void summary_free(struct summary *summary)
{
	if (!summary)
		return;
	for (size_t id = 0; id < summary->series_count; id++) {
		if (summary->series[id]) {
			free(summary->series[id]->places);
			free(summary->series[id]->inputs);
		}
		free(summary->series[id]);
	}
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		struct finding_record *record = summary->finding_records[i];

		free(record->id);
		free(record->place);
		free(record->key);
		text_clear(&record->text);
		free(record);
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

static double gap_seconds(int64_t last_end_ns, const struct interval *interval)
{
	double since = (double)(interval->end_monotonic_ns - last_end_ns) / NS_PER_S;

	return last_end_ns ? since - interval->seconds : 0;
}

/*
 * A short gap, such as the one between two plans, is filled at the mean rate of the intervals on
 * either side. A longer gap is left out, as a burst after it would be multiplied by its length.
 */
static void advance_counter(struct accumulator *acc, struct value rate,
			    const struct interval *interval)
{
	double amount = fmax(rate.number, 0) * interval->seconds;
	double gap = gap_seconds(acc->last_end_ns, interval);
	double known = acc->last.seconds + interval->seconds;

	acc->counter = value_from(acc->counter.number, rate, rate);
	if (rate.state == VALUE_ABSENT)
		acc->last_end_ns = 0;
	if (!value_ok(rate))
		return;
	if (gap <= known)
		acc->counter.number += (acc->last.sum + amount) * gap / known;
	else
		acc->missed_seconds += gap;
	acc->counter.number += amount;
	acc->last = (struct integral){ amount, interval->seconds };
	acc->last_end_ns = interval->end_monotonic_ns;
}

static void add_values(struct metric_series *series, const struct place_ids *place_ids,
		       struct model *model, bool cut_short)
{
	const struct interval *interval = model_interval(model);
	bool is_rate = metric_total_unit(series->metric);
	double seconds = interval->seconds;

	for (size_t id = 0; id < place_ids->count; id++) {
		struct value value = place_id_value(&place_ids->ids[id], model, series->metric);
		struct accumulator *acc = &series->places[id];

		/* A rate is idle if it is a share of no traffic, which adds 0 to its total. */
		if (is_rate && value.state == VALUE_IDLE)
			value = value_of(0);
		/* A box that has stopped did so during the last interval, whose rate is too low. */
		if (value.cause == CAUSE_STOPPED && value_ok(acc->counter)) {
			acc->whole.sum -= acc->last.sum;
			acc->whole.seconds -= acc->last.seconds;
			acc->covered_seconds -= acc->counter.coverage * acc->last.seconds;
		}
		if (is_rate)
			advance_counter(acc, value, interval);
		integrate(&acc->whole, value, seconds);
		acc->present_seconds += place_ids->ids[id].place ? seconds : 0;
		/* A ratio with no traffic has been measured, although it has no value. */
		acc->covered_seconds += value.state >= VALUE_IDLE ? value.coverage * seconds : 0;
		if (value_ok(value) && !cut_short) {
			double offset = value.number - acc->centre;

			acc->peak = acc->count++ ? fmax(acc->peak, value.number) : value.number;
			acc->weight += seconds;
			acc->centre += offset * (seconds / acc->weight);
			acc->squares += seconds * offset * (value.number - acc->centre);
		}
	}
}

static void add_input(struct metric_series *series, size_t input, const struct place_ids *place_ids,
		      struct model *model)
{
	const struct value *values = model_operand_values(model, series->metric, input);

	for (size_t id = 0; id < place_ids->count; id++)
		if (place_id_value(&place_ids->ids[id], model, series->metric).state >= VALUE_IDLE)
			integrate(&series->inputs[id * series->input_count + input],
				  values[place_ids->ids[id].place->index],
				  model_interval(model)->seconds);
}

static void add_finding(struct summary *summary, const struct finding *finding,
			const struct interval *interval)
{
	struct finding_record *record = hashmap_get(&summary->finding_record_keys, finding->key);
	double seconds = interval->seconds;

	if (!finding->met) {
		if (record)
			record->unmet_seconds += seconds;
		return;
	}
	if (!record) {
		record = xcalloc(1, sizeof(*record));
		record->id = xstrdup(finding->rule->id);
		record->place = xstrdup(finding->place->name);
		record->key = xstrdup(finding->key);
		*APPEND(summary->finding_records, summary->finding_record_count) = record;
		hashmap_put(&summary->finding_record_keys, record->key, record);
	}
	if (!record->text.bytes || finding_is_worse(finding, record->severity)) {
		record->text.length = 0;
		text_add(&record->text, finding->text);
		record->severity = finding->severity;
		record->worst_realtime_ns = interval->end_realtime_ns;
	}
	/* The condition held for a while before the finding was raised, and that counts too. */
	record->seconds +=
		finding->fresh ? fmax(fmin(finding->seconds, summary->seconds + seconds), seconds)
			       : record->unmet_seconds + seconds;
	record->unmet_seconds = 0;
}

/* Makes room for the places of a new machine, beyond the `known` ones. */
static void follow_machine(struct metric_series *series, const struct place_ids *place_ids,
			   size_t known, const struct model *model)
{
	const struct metric *now = model_metric(model, series->metric);

	/* If the formula changed, its inputs no longer add up, so use the mean of the intervals. */
	if (series->input_count > 0 &&
	    (now->unavailable || !formula_equal(now->formula, series->metric->formula)))
		series->input_count = 0;
	series->places = place_ids_fit(place_ids, series->places, known, sizeof(*series->places));
	if (series->input_count > 0)
		series->inputs = place_ids_fit(place_ids, series->inputs, known,
					       series->input_count * sizeof(*series->inputs));
}

bool summary_add(struct summary *summary, struct model *model, const struct findings *findings)
{
	const struct interval *interval = model_interval(model);
	bool cut_short = interval->seconds < fmin(MIN_PEAK_SECONDS, summary->last_seconds / 2);
	size_t known = summary->place_ids.count;
	bool moved = place_ids_follow(&summary->place_ids, model_plan(model)->machine);

	for (size_t id = 0; id < summary->series_count; id++) {
		struct metric_series *series = summary->series[id];

		if (!series)
			continue;
		if (moved)
			follow_machine(series, &summary->place_ids, known, model);
		add_values(series, &summary->place_ids, model, cut_short);
		for (size_t i = 0; i < series->input_count; i++)
			if (!inner_ratio(series->metric, i))
				add_input(series, i, &summary->place_ids, model);
	}
	for (size_t i = 0; findings && i < findings_count(findings); i++)
		add_finding(summary, findings_at(findings, i), interval);
	summary->intervals++;
	summary->seconds += interval->seconds;
	summary->last_seconds = interval->seconds;
	summary->span_seconds +=
		gap_seconds(summary->end_monotonic_ns, interval) + interval->seconds;
	summary->end_monotonic_ns = interval->end_monotonic_ns;
	summary->end_realtime_ns = interval->end_realtime_ns;
	return moved;
}

struct value summary_counter(const struct summary *summary, const struct metric *metric, size_t id)
{
	return summary->series[metric->id]->places[id].counter;
}

double summary_missed_seconds(const struct summary *summary, const struct metric *metric)
{
	double most = 0;

	for (size_t id = 0; id < summary->place_ids.count; id++)
		most = fmax(most, summary->series[metric->id]->places[id].missed_seconds);
	return most;
}

static struct value integral_mean(struct integral integral)
{
	if (integral.seconds > 0)
		return value_of(integral.sum / integral.seconds);
	return value_none(VALUE_ABSENT, CAUSE_NONE);
}

static struct value series_mean(const struct summary *summary, const struct metric *metric,
				size_t id)
{
	const struct metric_series *series = summary->series[metric->id];
	struct value mean = integral_mean(series->places[id].whole);
	const struct value *columns[FORMULA_INPUT_LIMIT];
	struct value *inputs;

	if (series->input_count == 0 || !value_ok(mean))
		return mean;
	inputs = xcalloc(series->input_count, sizeof(*inputs));
	for (size_t i = 0; i < series->input_count; i++) {
		const struct metric *inner = inner_ratio(metric, i);

		inputs[i] = inner ? series_mean(summary, inner, id)
				  : integral_mean(series->inputs[id * series->input_count + i]);
		columns[i] = &inputs[i];
	}
	formula_run(metric->formula, columns, 0, 1, &mean);
	free(inputs);
	return mean;
}

bool summary_next(const struct summary *summary, const struct metric_ref *ref,
		  struct statistics *statistics)
{
	const struct place_ids *place_ids = &summary->place_ids;
	const struct metric *metric = ref->metric;
	size_t id = statistics->place_id ? (size_t)(statistics->place_id - place_ids->ids) + 1 : 0;

	for (; id < place_ids->count; id++) {
		const struct accumulator *acc = &summary->series[metric->id]->places[id];
		struct value mean = series_mean(summary, metric, id);

		if (!value_ok(mean) || !(ref->kinds & KIND(place_ids->ids[id].kind)))
			continue;
		mean.coverage = (float)(acc->covered_seconds / acc->present_seconds);
		*statistics = (struct statistics){
			.metric = metric,
			.place_id = &place_ids->ids[id],
			.mean = mean,
			.peak = acc->count ? fmax(acc->peak, mean.number) : mean.number,
			.stddev = acc->count > 1 ? sqrt(fmax(acc->squares, 0) / acc->weight) : NAN,
			.total = metric_total_unit(metric) ? mean.number * acc->present_seconds
							   : NAN,
		};
		return true;
	}
	return false;
}

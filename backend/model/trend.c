#include "backend/model/trend.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"

static void merge(struct trend_column *into, struct trend_column other)
{
	if (other.seconds <= 0)
		return;
	into->peak = into->seconds > 0 ? fmax(into->peak, other.peak) : other.peak;
	into->sum += other.sum;
	into->seconds += other.seconds;
}

static void double_width(struct trend *trend)
{
	for (size_t i = 0; i < trend->count; i++) {
		struct trend_column *columns = trend->series[i].columns;

		for (size_t from = 1; from < TREND_COLUMNS; from++) {
			merge(&columns[from / 2], columns[from]);
			columns[from] = (struct trend_column){ 0 };
		}
	}
	trend->column_ns *= 2;
}

/* Adds a series for each metric at each place that a new machine has brought. */
static void follow_machine(struct trend *trend, struct machine *machine)
{
	struct place_ids *place_ids = &trend->place_ids;
	size_t known = place_ids->count;

	for (size_t i = 0; i < trend->metrics.count; i++)
		place_ids->kinds |= trend->metrics.items[i].kinds;
	if (!place_ids_follow(place_ids, machine))
		return;
	for (size_t i = 0; i < trend->metrics.count; i++) {
		for (size_t id = known; id < place_ids->count; id++) {
			struct trend_series *series;

			if (!(trend->metrics.items[i].kinds & KIND(place_ids->ids[id].kind)))
				continue;
			series = APPEND(trend->series, trend->count);
			series->metric = trend->metrics.items[i].metric;
			series->place_id = id;
		}
	}
}

void trend_add(struct trend *trend, struct model *model)
{
	const struct interval *interval = model_interval(model);
	int64_t length_ns = llround(interval->seconds * NS_PER_S);
	int64_t from_ns, to_ns;

	if (!trend->column_ns) {
		trend->start_ns = interval->end_realtime_ns - length_ns;
		trend->column_ns = NS_PER_MS;
	}
	follow_machine(trend, model_plan(model)->machine);
	/* If the clock was set back to before the start, the interval goes in the first columns. */
	to_ns = MAX(interval->end_realtime_ns - trend->start_ns, length_ns);
	from_ns = to_ns - length_ns;
	trend->length_ns = MAX(trend->length_ns, to_ns);
	while ((to_ns - 1) / TREND_COLUMNS >= trend->column_ns)
		double_width(trend);
	for (size_t i = 0; i < trend->count; i++) {
		struct trend_series *series = &trend->series[i];
		struct value value = place_id_value(&trend->place_ids.ids[series->place_id], model,
						    series->metric);

		for (int64_t at_ns = from_ns; value_ok(value) && at_ns < to_ns;) {
			int64_t column = at_ns / trend->column_ns;
			int64_t end_ns = MIN(to_ns, (column + 1) * trend->column_ns);
			double seconds = (double)(end_ns - at_ns) / NS_PER_S;

			merge(&series->columns[column],
			      (struct trend_column){ value.number * seconds, seconds,
						     value.number });
			at_ns = end_ns;
		}
	}
}

void trend_clear(struct trend *trend)
{
	metric_set_clear(&trend->metrics);
	place_ids_clear(&trend->place_ids);
	free(trend->series);
	*trend = (struct trend){ 0 };
}

double trend_mean(struct trend_column column)
{
	return column.seconds > 0 ? column.sum / column.seconds : NAN;
}

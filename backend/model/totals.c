#include "backend/model/totals.h"

#include <math.h>
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/model/summary.h"

struct total {
	struct value sum;
	double missed_seconds;

	/* Of the last interval in it. */
	int64_t until_ns; /* 0 if the next starts afresh */
	double seconds;
	double amount;
};

static double gap_seconds(int64_t until_ns, const struct interval *interval)
{
	double since = (double)(interval->end_monotonic_ns - until_ns) / NS_PER_S;

	return until_ns ? since - interval->seconds : 0;
}

/*
 * A short gap, as between two plans, is priced at the mean of the intervals on either side. They
 * say too little about a longer one: a burst after it would be multiplied by its length.
 */
static void add_amount(struct total *total, double amount, const struct interval *interval)
{
	double gap = gap_seconds(total->until_ns, interval);
	double known = total->seconds + interval->seconds;

	if (gap <= known)
		total->sum.number += (total->amount + amount) * gap / known;
	else
		total->missed_seconds += gap;
	total->sum.number += amount;
	total->until_ns = interval->end_monotonic_ns;
	total->seconds = interval->seconds;
	total->amount = amount;
}

static void add_rate(struct total *total, struct value rate, const struct interval *interval)
{
	if (rate.state == VALUE_IDLE)
		rate = value_of(0);
	if (value_ok(rate))
		add_amount(total, fmax(rate.number, 0) * interval->seconds, interval);
	else if (rate.state == VALUE_ABSENT)
		total->until_ns = 0;
	total->sum = value_from(total->sum.number, rate, rate);
}

bool totals_add(struct totals *totals, struct model *model)
{
	const struct metric_set *metrics = totals->metrics;
	const struct interval *interval = model_interval(model);
	struct place_ids *place_ids = &totals->place_ids;
	size_t seated = place_ids->count;
	bool moved;

	for (size_t i = 0; i < metrics->count; i++)
		place_ids->kinds |= metrics->items[i].kinds;
	moved = place_ids_follow(place_ids, model_plan(model)->machine);
	if (moved)
		totals->items = place_ids_fit(place_ids, totals->items, seated,
					      metrics->count * sizeof(*totals->items));
	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric *metric = metrics->items[i].metric;
		size_t ids = metric_total_unit(metric) ? place_ids->count : 0;

		for (size_t at = 0; at < ids; at++)
			add_rate(&totals->items[at * metrics->count + i],
				 place_id_value(&place_ids->ids[at], model, metric), interval);
	}
	totals->seconds += gap_seconds(totals->until_ns, interval) + interval->seconds;
	totals->until_ns = interval->end_monotonic_ns;
	return moved;
}

struct value totals_value(const struct totals *totals, size_t wanted, size_t place_id)
{
	return totals->items[place_id * totals->metrics->count + wanted].sum;
}

double totals_missed_seconds(const struct totals *totals, size_t wanted)
{
	double most = 0;

	for (size_t at = 0; at < totals->place_ids.count; at++)
		most = fmax(most,
			    totals->items[at * totals->metrics->count + wanted].missed_seconds);
	return most;
}

void totals_clear(struct totals *totals)
{
	place_ids_clear(&totals->place_ids);
	free(totals->items);
}

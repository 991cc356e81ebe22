#include "backend/model/slice_rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A slice is hot if its guide event's rate is this many times that of both its neighbours. */
#define HOT_FACTOR 1.7

/* The arrays have an item for each slice of the machine. */
struct slice_rates {
	struct counter_refs refs;
	struct slice_rates *guide; /* or NULL */
	bool has_stand_in;
	bool is_clock; /* The slices of a die share one clock, so an estimate is as good as a count.
			*/
	struct value *values;
	bool *counted;
};

/* These are the indexes of one socket's slices. */
struct socket_slices {
	int first;
	int end;
};

/* Returns the index in the plan of the guide that `section` gives an event, or -1. */
static int find_guide(const struct plan *plan, const struct ini *ini, const char *section,
		      struct events *events, size_t event)
{
	for (const struct ini_entry *entry = ini->entries; entry < ini->entries + ini->count;
	     entry++) {
		const struct event *guided, *guide;
		struct error err;

		if (strcmp(entry->section, section) != 0)
			continue;
		guided = events_find(events, entry->key, &err);
		guide = events_find(events, entry->value, &err);
		if (guided && guide &&
		    encoding_equal(&guided->encoding, &plan->events[event].encoding))
			return plan_find_event(plan, &guide->encoding);
	}
	return -1;
}

static bool is_clock(const struct plan *plan, const struct platform *platform,
		     struct events *events, size_t event)
{
	const struct encoding *encoding = &plan->events[event].encoding;
	const struct pmu_family *family = machine_family(plan->machine, encoding->family);
	const char *name = family ? platform_pmu_limits(platform, family)->clock : NULL;
	struct error err;
	const struct event *clock = name ? events_find(events, name, &err) : NULL;

	return clock && encoding_equal(&clock->encoding, encoding);
}

static struct slice_rates *bind_event(const struct plan *plan, const struct platform *platform,
				      struct events *events, size_t event)
{
	struct slice_rates *rates = xcalloc(1, sizeof(*rates));
	size_t count = plan->machine->kinds[PLACE_CHA].count;
	int guide = find_guide(plan, &platform->ini, "slice stand-ins", events, event);

	rates->is_clock = is_clock(plan, platform, events, event);
	rates->has_stand_in = guide >= 0;
	if (guide < 0)
		guide = find_guide(plan, &platform->ini, "slice guides", events, event);
	if (guide >= 0)
		rates->guide = bind_event(plan, platform, events, (size_t)guide);
	counter_refs_bind(&rates->refs, plan, platform, event, NULL, 0);
	rates->values = xcalloc(count, sizeof(*rates->values));
	rates->counted = xcalloc(count, sizeof(*rates->counted));
	return rates;
}

struct slice_rates *slice_rates_new(const struct plan *plan, const struct platform *platform,
				    struct events *events, size_t event)
{
	return plan_spreads(plan, event) ? bind_event(plan, platform, events, event) : NULL;
}

void slice_rates_free(struct slice_rates *rates)
{
	if (!rates)
		return;
	slice_rates_free(rates->guide);
	counter_refs_clear(&rates->refs);
	free(rates->values);
	free(rates->counted);
	free(rates);
}

bool slice_rates_are_per_slice(const struct slice_rates *rates)
{
	return rates->has_stand_in;
}

/* Returns a slice's guide. For a hot slice, it returns the mean of the slices beside it instead. */
static double ordinary_guide(const struct slice_rates *guide, struct socket_slices slices, int at)
{
	double before = guide->values[at > slices.first ? at - 1 : at + 1].number;
	double after = guide->values[at + 1 < slices.end ? at + 1 : at - 1].number;
	double own = guide->values[at].number;

	return own > HOT_FACTOR * fmax(before, after) ? (before + after) / 2 : own;
}

/* Returns the nearest slice in one direction that counts the event and its guide, or -1. */
static int find_source(const struct slice_rates *rates, struct socket_slices slices, int at,
		       int step, bool allow_hot)
{
	const struct slice_rates *guide = rates->guide;

	for (at += step; at >= slices.first && at < slices.end; at += step) {
		if (!rates->counted[at] || (guide && !guide->counted[at]))
			continue;
		if (!guide || allow_hot ||
		    ordinary_guide(guide, slices, at) >= guide->values[at].number)
			return at;
	}
	return -1;
}

static struct value estimate(const struct slice_rates *rates, struct socket_slices slices, int at)
{
	const struct slice_rates *guide = rates->guide;
	struct value sum = { 0 }, guides = { 0 };
	double own, number;
	int sources = 0;

	for (int allow_hot = 0; allow_hot <= 1 && sources == 0; allow_hot++) {
		for (int step = -1; step <= 1; step += 2) {
			int source = find_source(rates, slices, at, step, allow_hot);

			if (source < 0)
				continue;
			sources++;
			value_add(&sum, rates->values[source]);
			if (guide)
				value_add(&guides, guide->values[source]);
		}
	}
	if (sources == 0)
		return rates->values[at];
	if (!guide)
		return value_from(sum.number / sources, sum, sum);
	own = rates->has_stand_in ? guide->values[at].number : ordinary_guide(guide, slices, at);
	number = guides.number > 0 ? sum.number * own / guides.number : sum.number / sources;
	/* The guide can invalidate the estimate, but the coverage is the event's own. */
	guides = value_from(0, guides, guide->values[at]);
	guides.coverage = 1;
	return value_from(number, sum, guides);
}

const struct value *slice_rates_over(struct slice_rates *rates, struct span span,
				     const struct box_health *health)
{
	const struct machine *machine = span.after->plan->machine;
	const struct place *first = machine->kinds[PLACE_CHA].first;
	struct box_rate rate;

	if (rates->guide)
		slice_rates_over(rates->guide, span, health);
	for (size_t cursor = 0; counter_refs_next(&rates->refs, span, &cursor, &rate);) {
		if (rate.place->kind != PLACE_CHA)
			continue;
		rates->counted[rate.place - first] = rate.value.state != VALUE_OFF;
		rates->values[rate.place - first] = box_health_check(health, &rate);
	}
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET]) {
		struct place_range range = places_in(machine, socket, PLACE_CHA);
		struct socket_slices slices;
		int counted = 0;

		if (range.count < 2)
			continue;
		slices.first = (int)(range.first - first);
		slices.end = slices.first + (int)range.count;
		for (int i = slices.first; i < slices.end; i++)
			counted += rates->counted[i];
		for (int i = slices.first; i < slices.end; i++) {
			if (rates->values[i].state != VALUE_OFF)
				continue;
			rates->values[i] = estimate(rates, slices, i);
			if (!rates->is_clock)
				rates->values[i].coverage *= (float)counted / (float)range.count;
		}
	}
	return rates->values;
}

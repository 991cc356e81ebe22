#include "backend/model/event_rates.h"

#include <stdlib.h>
#include <string.h>

#include "backend/model/place_values.h"

struct bound_event {
	size_t event;
	struct counter_refs refs;
	struct value *values;	  /* by place; NULL while only one formula reads the event */
	uint64_t computed_at;	  /* the `serial` at which `values` were computed */
	struct bound_event *next; /* the same event, with other groups */
};

struct planned_event {
	struct bound_event *bindings;
	struct slice_rates *spread;
	bool spread_known;
};

struct event_rates {
	const struct plan *plan;
	const struct platform *platform;
	struct events *events;
	struct span span;
	const struct box_health *health;
	uint64_t serial;
	bool marks_skipped_cpus;
	size_t count;
	struct planned_event by_event[];
};

struct event_rates *event_rates_new(const struct plan *plan, const struct platform *platform,
				    struct events *events, struct span span,
				    const struct box_health *health)
{
	struct event_rates *rates =
		xcalloc(1, sizeof(*rates) + plan->event_count * sizeof(*rates->by_event));

	*rates = (struct event_rates){ plan, platform, events,
				       span, health,   .count = plan->event_count };
	return rates;
}

void event_rates_free(struct event_rates *rates)
{
	for (size_t i = 0; rates && i < rates->count; i++) {
		struct bound_event *next = rates->by_event[i].bindings;

		for (struct bound_event *bound; (bound = next); free(bound)) {
			next = bound->next;
			counter_refs_clear(&bound->refs);
			free(bound->values);
		}
		slice_rates_free(rates->by_event[i].spread);
	}
	free(rates);
}

void event_rates_invalidate(struct event_rates *rates, bool partial_sums)
{
	rates->serial++;
	rates->marks_skipped_cpus = !partial_sums && !idset_is_empty(&rates->plan->skipped_cpus);
}

struct slice_rates *event_rates_spread(struct event_rates *rates, size_t event)
{
	struct planned_event *planned = &rates->by_event[event];

	if (!planned->spread_known)
		planned->spread =
			slice_rates_new(rates->plan, rates->platform, rates->events, event);
	planned->spread_known = true;
	return planned->spread;
}

struct bound_event *event_rates_bind(struct event_rates *rates, size_t event,
				     const size_t *companions, size_t companion_count)
{
	struct bound_event **first = &rates->by_event[event].bindings;
	struct bound_event fresh = { .event = event, .next = *first };

	counter_refs_bind(&fresh.refs, rates->plan, rates->platform, event, companions,
			  companion_count);
	for (struct bound_event *bound = *first; bound; bound = bound->next) {
		if (!counter_refs_equal(&bound->refs, &fresh.refs))
			continue;
		counter_refs_clear(&fresh.refs);
		if (!bound->values)
			bound->values =
				xcalloc(rates->plan->machine->place_count, sizeof(*bound->values));
		return bound;
	}
	*first = xmemdup(&fresh, sizeof(fresh));
	return *first;
}

static void fill(struct event_rates *rates, const struct bound_event *bound, bool count_boxes,
		 struct value *result)
{
	const struct machine *machine = rates->plan->machine;
	const struct plan_event *event = &rates->plan->events[bound->event];
	struct value refused = value_none(VALUE_UNAVAILABLE, CAUSE_REFUSED);
	struct slice_rates *spread = event_rates_spread(rates, bound->event);
	const struct value *estimates =
		spread ? slice_rates_over(spread, rates->span, rates->health) : NULL;
	struct box_rate rate;

	memset(result, 0, machine->place_count * sizeof(*result));
	if (bound->refs.count == 0 && event->open_error)
		place_values_fill(machine, result, refused);
	for (size_t cursor = 0; counter_refs_next(&bound->refs, rates->span, &cursor, &rate);) {
		struct value value =
			estimates && rate.place->kind == PLACE_CHA
				? estimates[rate.place - machine->kinds[PLACE_CHA].first]
				: box_health_check(rates->health, &rate);

		if (value.state == VALUE_OFF && event->open_error)
			value = refused;
		if (count_boxes)
			value.number = rate.place->kind != PLACE_TARGET ||
				       result[rate.place->index].state == VALUE_ABSENT;
		if (rate.narrowed)
			result[rate.place->index] = value;
		else
			place_values_add(machine, result, rate.place, value);
	}
	if (rates->marks_skipped_cpus && event->encoding.box != BOX_ONE_PER_SOCKET)
		place_values_add_skipped_cpus(machine, result, &rates->plan->skipped_cpus);
}

const struct value *event_rates_values(struct event_rates *rates, struct bound_event *bound,
				       struct value *scratch)
{
	if (!bound->values) {
		fill(rates, bound, false, scratch);
		return scratch;
	}
	if (bound->computed_at != rates->serial)
		fill(rates, bound, false, bound->values);
	bound->computed_at = rates->serial;
	return bound->values;
}

void event_rates_count_boxes(struct event_rates *rates, const struct bound_event *bound,
			     struct value *result)
{
	fill(rates, bound, true, result);
}

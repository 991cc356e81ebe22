/*
 * Gives the rate of each of a plan's events at every place. Many formulas read the same event, as
 * all top-down nodes read the slots, so its rates are computed once per interval.
 */
#pragma once

#include "backend/model/slice_rates.h"

struct event_rates;

/* This is one event, bound to one choice of the groups that count it. */
struct bound_event;

/* The snapshots that `span` points to must be of `plan`. All arguments must outlive the result. */
struct event_rates *event_rates_new(const struct plan *plan, const struct platform *platform,
				    struct events *events, struct span span,
				    const struct box_health *health);
void event_rates_free(struct event_rates *rates);

/*
 * Forgets the values, because the span has moved on. With `partial_sums`, a sum may leave out the
 * isolated CPUs.
 */
void event_rates_invalidate(struct event_rates *rates, bool partial_sums);

/* Returns NULL unless only some slices count the event. */
struct slice_rates *event_rates_spread(struct event_rates *rates, size_t event);

/* Binds an event to its groups. counter_refs_bind() says what the `companions` choose. */
struct bound_event *event_rates_bind(struct event_rates *rates, size_t event,
				     const size_t *companions, size_t companion_count);

/* Returns the rates by place. They are in `scratch`, unless several formulas share them. */
const struct value *event_rates_values(struct event_rates *rates, struct bound_event *bound,
				       struct value *scratch);

/* Fills `result` with the number of boxes that count the event at each place. */
void event_rates_count_boxes(struct event_rates *rates, const struct bound_event *bound,
			     struct value *result);

/*
 * Gives the rate of each of a plan's events at every place. Many formulas read the same event, as
 * all top-down nodes read the slots, so they share a source that is computed once per interval.
 */
#pragma once

#include "backend/model/slice_rates.h"

struct event_rates;

/* A source is one event, as counted by one choice of its groups. */
struct event_source;

/* The snapshots that `span` points to must be of `plan`. All arguments must outlive the result. */
struct event_rates *event_rates_new(const struct plan *plan, const struct platform *platform,
				    struct events *events, struct span span,
				    const struct box_health *health);
void event_rates_free(struct event_rates *rates);

/*
 * Forgets the values, because the span has moved on. With `partial_sums`, a sum may leave out the
 * isolated CPUs.
 */
void event_rates_renew(struct event_rates *rates, bool partial_sums);

/* Returns NULL unless only some slices count the event. */
const struct slice_rates *event_rates_spread(struct event_rates *rates, size_t event);

/* Returns the source of an event. counter_refs_bind() says what the `companions` choose. */
struct event_source *event_rates_source(struct event_rates *rates, size_t event,
					const size_t *companions, size_t companion_count);

/* Returns the rates by place. They are in `scratch`, unless the source is shared. */
const struct value *event_rates_values(struct event_rates *rates, struct event_source *source,
				       struct value *scratch);

/* Fills `result` with the number of boxes that count the event at each place. */
void event_rates_count_boxes(struct event_rates *rates, const struct event_source *source,
			     struct value *result);

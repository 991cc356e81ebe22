/*
 * Estimates an event on the slices that do not count it, when events are spread over the slices
 * (see plan/spread.h). It works from the plan alone, so a recording needs nothing more.
 *
 * A slice takes the event's rate from the nearest slices on either side that count it, because
 * those are most likely to be on the same die and sub-NUMA node. The address hash does not load
 * all slices equally, so that rate is scaled by a guide, which is another event that all of these
 * slices count. The platform's [slice guides] section has a line EVENT = GUIDE for each.
 *
 * A hot slice's excess is a few cache lines with a mix of their own, so it is never scaled up or
 * passed on. The guides in [slice stand-ins] count nearly the same thing as their events. Such an
 * event keeps a hot slice's excess, and its estimates are good enough to show for single slices.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/model/box_health.h"

struct slice_rates;

/* Returns NULL unless the plan counts `event` on some of a socket's slices, but not on all. */
struct slice_rates *slice_rates_new(const struct plan *plan, const struct platform *platform,
				    struct events *events, size_t event);
void slice_rates_free(struct slice_rates *rates);

/* Returns whether the estimates may be shown for single slices, and not only added up. */
bool slice_rates_are_per_slice(const struct slice_rates *rates);

/* Returns the rate of every slice of the machine, in order. It is valid until the next call. */
const struct value *slice_rates_over(struct slice_rates *rates, struct span span,
				     const struct box_health *health);

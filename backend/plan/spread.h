/*
 * Spreads events over the slices of the last-level cache, so that none has to be multiplexed.
 *
 * An address hash gives all slices the same mix of traffic, so a socket's figures can be estimated
 * from some of its slices, which model/slice_rates.c does. Each line of a platform's [slice sets]
 * section has the form NAME = WEIGHT EVENT..., and lists events that fit on one slice together. The
 * sets are interleaved over each socket's slices, in proportion to their weights.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/plan/request.h"
#include "backend/platforms/platform.h"

/*
 * Fills in the request's `slice_sets` if its events do not fit on one slice, the platform's sets
 * hold all of them, and every socket has enough slices. It adds the events that the sets need.
 */
void request_spread(struct request *request, const struct platform *platform,
		    const struct machine *machine, struct events *events);

/* Returns the set that a slice counts. The request must have `slice_sets`. */
const struct slice_set *slice_set_of(const struct request *request, const struct machine *machine,
				     const struct place *slice);

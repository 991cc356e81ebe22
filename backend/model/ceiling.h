/* Keeps a share of more than the whole from passing as a figure. */
#pragma once

#include "backend/metrics/catalog.h"

/*
 * Checks a built-in share's `values`, which were computed from the columns in `inputs`. One that
 * is slightly above 100% is rounded down to it. One that is far above becomes unavailable, and so
 * do the places that hold it, as their figures come from the same wrong count.
 */
void ceiling_check_shares(const struct machine *machine, const struct metric *metric,
			  const struct value *const *inputs, struct value *values);

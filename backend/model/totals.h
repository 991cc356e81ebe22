/* What each wanted rate has added up to at each place. No total ever falls. */
#pragma once

#include "backend/model/model.h"
#include "backend/model/place_ids.h"

/* Set `metrics`, which must outlast it, and zero the rest. */
struct totals {
	const struct metric_set *metrics;
	struct place_ids place_ids;
	struct total *items; /* by seat, then by wanted metric */
	double seconds;
	int64_t until_ns;
};

/* Adds the model's latest interval. True if the roster has moved to another machine. */
bool totals_add(struct totals *totals, struct model *model);

/* Has no value unless the latest interval was measured. `wanted` and `place_id` are indexes. */
struct value totals_value(const struct totals *totals, size_t wanted, size_t place_id);

/* The time in gaps too long to price, which its total leaves out; at the place with the most. */
double totals_missed_seconds(const struct totals *totals, size_t wanted);

void totals_clear(struct totals *totals);

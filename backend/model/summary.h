/* What a run of intervals came to. Its memory does not grow with the run's length. */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"
#include "backend/model/place_ids.h"

/* Of one metric at one place. */
struct statistics {
	const struct metric *metric;
	const struct seat *seat;
	struct value mean; /* a ratio's is the ratio of the run's sums */
	double peak;	   /* the highest interval */
	double spread;	   /* the intervals' standard deviation; NAN if there was only one */
	double total;	   /* NAN unless the metric is a rate */
};

/* A finding that stood at some time, in the last words that it had. */
struct sighting {
	char *id;
	char *place;
	char *key;
	struct text text;
	double seconds;
};

/* Callers read the fields down to `sighting_count`. */
struct summary {
	const struct want *want;
	uint64_t intervals;
	double seconds;
	int64_t end_realtime_ns;
	struct sighting **sightings;
	size_t sighting_count;

	struct names sighting_keys;
	struct roster roster;
	struct series **series; /* by metric; NULL for those that play no part */
	size_t series_count;
	double last_seconds;
};

/* `want` must outlast it. */
struct summary *summary_new(const struct want *want);
void summary_free(struct summary *summary);

/* Adds the model's latest interval. `findings` may be NULL. */
void summary_add(struct summary *summary, struct model *model, const struct findings *findings);

/* Steps through the places where a wanted metric had a value, from a zeroed `statistics`. */
bool summary_next(const struct summary *summary, const struct wanted *wanted,
		  struct statistics *statistics);

/* What a rate adds up to: "B", "J", or "" for a count. NULL if the metric is not a rate. */
const char *metric_total_unit(const struct metric *metric);

/* What a run of intervals came to. Its memory does not grow with the run's length. */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"
#include "backend/model/place_ids.h"

/* Of one metric at one place. */
struct statistics {
	const struct metric *metric;
	const struct place_id *place_id;
	struct value mean; /* a ratio's is the ratio of the run's sums */
	double peak;	   /* the highest interval */
	double stddev;	   /* the intervals' standard deviation; NAN if there was only one */
	double total;	   /* NAN unless the metric is a rate */
};

/* A finding that stood at some time, in the last words that it had. */
struct finding_record {
	char *id;
	char *place;
	char *key;
	struct text text;
	double seconds;
};

/* Callers read the fields down to `finding_record_count`. */
struct summary {
	const struct metric_set *metrics;
	uint64_t intervals;
	double seconds;
	int64_t end_realtime_ns;
	struct finding_record **finding_records;
	size_t finding_record_count;

	struct hashmap finding_record_keys;
	struct place_ids place_ids;
	struct series **series; /* by metric; NULL for those that play no part */
	size_t series_count;
	double last_seconds;
};

/* `metrics` must outlast it. */
struct summary *summary_new(const struct metric_set *metrics);
void summary_free(struct summary *summary);

/* Adds the model's latest interval. `findings` may be NULL. */
void summary_add(struct summary *summary, struct model *model, const struct findings *findings);

/* Steps through the places where a wanted metric had a value, from a zeroed `statistics`. */
bool summary_next(const struct summary *summary, const struct metric_ref *wanted,
		  struct statistics *statistics);

/* What a rate adds up to: "B", "J", or "" for a count. NULL if the metric is not a rate. */
const char *metric_total_unit(const struct metric *metric);

/*
 * A summary integrates metrics over time, for the reports of a run and for Prometheus counters.
 * Its memory does not grow with the length of the run.
 */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"
#include "backend/model/place_ids.h"

/* These are the statistics of one metric at one place. */
struct statistics {
	const struct metric *metric;
	const struct place_id *place_id;
	struct value mean; /* For a ratio, this is the ratio of the run's sums. */
	double peak;	   /* the highest value of any interval */
	double stddev;	   /* NAN if there was only one interval */
	double total;	   /* NAN unless the metric is a rate */
};

/* This records a finding that was raised during the run, as it was at its worst. */
struct finding_record {
	char *id;
	char *place;
	char *key;
	struct text text;
	double severity;
	int64_t worst_realtime_ns;
	double seconds;	      /* from each start to the last time that its condition held */
	double unmet_seconds; /* since that time */
};

/* Only summary.c writes these fields. */
struct summary {
	const struct metric_set *metrics;
	uint64_t intervals;
	double seconds;	     /* the sum of the intervals */
	double span_seconds; /* the sum of the intervals and the gaps between them */
	int64_t end_realtime_ns;
	struct finding_record **finding_records;
	size_t finding_record_count;

	struct hashmap finding_record_keys;
	struct place_ids place_ids;
	struct metric_series *
		*series; /* indexed by metric id; NULL for metrics that are not needed */
	size_t series_count;
	double last_seconds;
	int64_t end_monotonic_ns;
};

/* `metrics` must outlive the summary. */
struct summary *summary_new(const struct metric_set *metrics);

/* Returns a cheaper summary that tracks only the rates in `metrics`, for summary_counter(). */
struct summary *summary_new_counters(const struct metric_set *metrics);
void summary_free(struct summary *summary);

/* Adds the model's latest interval. Returns whether its machine is new. `findings` may be NULL. */
bool summary_add(struct summary *summary, struct model *model, const struct findings *findings);

/* Steps to the next place where the metric had a value. Start with a zeroed `statistics`. */
bool summary_next(const struct summary *summary, const struct metric_ref *ref,
		  struct statistics *statistics);

/*
 * Returns a rate's running total at a place id, or no value if the last interval was not measured.
 * Unlike `statistics.total`, it never falls, because it does not extrapolate over long gaps.
 */
struct value summary_counter(const struct summary *summary, const struct metric *metric, size_t id);

/* Returns the time that summary_counter() leaves out, at the place where that is longest. */
double summary_missed_seconds(const struct summary *summary, const struct metric *metric);

/* Returns the unit of a rate's total ("B", "J", or "" for a count), or NULL for other metrics. */
const char *metric_total_unit(const struct metric *metric);

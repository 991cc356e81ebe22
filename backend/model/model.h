/* Turns snapshots into the value of any metric at any place. Used by one thread only. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/plan.h"

/* The time between two snapshots. */
struct interval {
	uint64_t number; /* from 1; 0 until there has been one */
	int64_t end_realtime_ns;
	int64_t end_monotonic_ns;
	double seconds;
};

struct model;

/* `catalog` and `platform` must outlast it. */
struct model *model_new(const struct catalog *catalog, const struct platform *platform,
			struct machine *machine);
void model_free(struct model *model);

/*
 * A sum that lacks the CPUs that are left alone is unavailable, unless this is called: by a
 * consumer that says beside the figure what it lacks.
 */
void model_allow_partial_sums(struct model *model);

/*
 * Takes in the next snapshot; true if that ends an interval. The first of a plan ends none, and
 * the last interval's values stand until the second.
 */
bool model_update(struct model *model, const struct snapshot *snapshot);

/* Says what has been asked for, so that it is pending rather than off until it is counted. */
void model_expect(struct model *model, const struct metric_set *metrics);

/* Places belong to the machine, which model_update() may replace: across that, keep their names. */
const struct machine *model_machine(const struct model *model);
const struct platform *model_platform(const struct model *model);
const struct interval *model_interval(const struct model *model);

/* The version of the catalogue that is compiled for model_machine(). */
const struct catalog *model_catalog(const struct model *model);

/*
 * The same metric in model_catalog(). The functions here accept a metric of any version, but a
 * caller that keeps one across feeds must use this to read its formula, kinds or availability.
 */
static inline const struct metric *model_metric(const struct model *model,
						const struct metric *metric)
{
	return catalog_at(model_catalog(model), metric->id);
}

/* That of the last interval, or NULL. */
const struct plan *model_plan(const struct model *model);

/* Values are worked out when first asked for, and then kept for the interval. */
struct value model_value(struct model *model, const struct metric *metric,
			 const struct place *place);

/* What the formula's input number `index` came to there. */
struct value model_operand(struct model *model, const struct metric *metric, size_t index,
			   const struct place *place);

/* Likewise at every place, by its index. It holds until the next feed, or other metric's use. */
const struct value *model_operand_column(struct model *model, const struct metric *metric,
					 size_t index);

/* Whether the plan holds every event of the metric. */
bool model_counts(struct model *model, const struct metric *metric);

/* Whether the kernel refused it on every socket. Mostly that takes no evaluation. */
bool model_is_refused(struct model *model, const struct metric *metric);

/* Why there is no value there, as a phrase that holds until the next feed; "" if there is one. */
const char *model_reason(struct model *model, const struct metric *metric,
			 const struct place *place);

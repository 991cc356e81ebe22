/*
 * This folder turns snapshots of raw counts into the value of any metric at any place. Live runs,
 * replays and the demo all use it, so they all do the same arithmetic. It is not thread-safe.
 *
 * model.c evaluates formulas on demand. counter_refs.c scales the counts to rates, box_health.c
 * rejects those of dead boxes, slice_rates.c fills in the slices that do not count an event,
 * and event_rates.c sums them over places with place_values.c. reason.c says why a value is
 * missing. The other files consume the model's intervals: history.c for graphs, findings.c and
 * rules.c for advice, summary.c for means and totals, and comparison.c and plan_scope.c for diffs.
 * place_ids.c lets any of them keep state per place across hotplug.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/plan.h"

/* An interval is the time between two snapshots. */
struct interval {
	uint64_t number; /* 1 for the first interval, and 0 before it */
	int64_t end_realtime_ns;
	int64_t end_monotonic_ns;
	double seconds;
};

struct model;

/* `catalog` and `platform` must outlive the model. */
struct model *model_new(const struct catalog *catalog, const struct platform *platform,
			struct machine *machine);
void model_free(struct model *model);

/*
 * By default, a sum that lacks the isolated CPUs is unavailable. This makes such sums available.
 * The caller must then tell the user which CPUs are left out.
 */
void model_allow_partial_sums(struct model *model);

/*
 * Takes the next snapshot, and returns true if it ends an interval. A plan's first snapshot is only
 * a baseline, so the previous interval's values remain until the second one.
 */
bool model_update(struct model *model, const struct snapshot *snapshot);

/* Declares the requested metrics, so that they read as pending, not off, until they are counted. */
void model_expect(struct model *model, const struct metric_set *metrics);

/* model_update() may replace the machine and its places, so keep names or place ids across it. */
const struct machine *model_machine(const struct model *model);
const struct platform *model_platform(const struct model *model);
const struct interval *model_interval(const struct model *model);

/* Returns the version of the catalogue that is compiled for model_machine(). */
const struct catalog *model_catalog(const struct model *model);

/*
 * Returns the same metric in model_catalog(). The functions here accept a metric of any version. A
 * caller that keeps one across updates must use this to read its formula, kinds or availability.
 */
static inline const struct metric *model_metric(const struct model *model,
						const struct metric *metric)
{
	return catalog_at(model_catalog(model), metric->id);
}

/* Returns the plan of the latest interval, or NULL before the first. */
const struct plan *model_plan(const struct model *model);

/* Returns a metric's value. The first call in an interval computes it for all places. */
struct value model_value(struct model *model, const struct metric *metric,
			 const struct place *place);

/* Returns the value at `place` of input number `index` of the metric's formula. */
struct value model_operand(struct model *model, const struct metric *metric, size_t index,
			   const struct place *place);

/* Returns that input's values by place index. They are valid until another metric is evaluated. */
const struct value *model_operand_values(struct model *model, const struct metric *metric,
					 size_t index);

/* Returns whether the plan holds every event that the metric needs. */
bool model_counts(struct model *model, const struct metric *metric);

/* Returns whether only some slices count one of its events. Coverage is then their share. */
bool model_is_spread(struct model *model, const struct metric *metric);

/* Returns whether the metric's counters failed to open on every socket. This is usually cheap. */
bool model_is_refused(struct model *model, const struct metric *metric);

/* Returns why the value is missing, or "". The text is valid until the next model_update(). */
const char *model_reason(struct model *model, const struct metric *metric,
			 const struct place *place);

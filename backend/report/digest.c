#include "backend/report/digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/model/plan_scope.h"

/* If a run has more metrics than this, only the Overview's and the user's own are graphed. */
enum { GRAPH_LIMIT = 32 };

static void choose_graphs(struct digest *digest, const struct metric_set *metrics)
{
	struct metric_set *graphed = &digest->trend.metrics;

	for (size_t i = 0; i < metrics->count && graphed->count < GRAPH_LIMIT; i++) {
		const struct metric *metric = metrics->items[i].metric;
		unsigned int kinds = KINDS_COARSE;

		/* This is the metric of the slice heatmap. */
		if (strcmp(metric->name, "cha.requests") == 0)
			kinds |= KIND(PLACE_CHA);
		if (!metric->unavailable &&
		    (metrics->count <= GRAPH_LIMIT || metric->origin != METRIC_BUILT_IN ||
		     metric_is_default(metric)))
			metric_set_add(graphed, metric, kinds);
	}
}

void digest_begin(struct digest *digest, const struct monitor *monitor,
		  const struct metric_set *metrics, unsigned int parts)
{
	*digest = (struct digest){ .monitor = monitor,
				   .source = monitor_label(monitor),
				   .summary = summary_new(metrics),
				   .parts = parts };
	if (parts & DIGEST_GRAPHS) {
		choose_graphs(digest, metrics);
		digest->watched = xcalloc(findings_rule_count(monitor->findings), sizeof(bool));
	}
}

static void note_watched(struct digest *digest)
{
	const struct findings *findings = digest->monitor->findings;
	const struct metric *lacking;

	for (size_t i = 0; i < findings_rule_count(findings); i++)
		if (!digest->watched[i])
			digest->watched[i] =
				findings_watch(findings_rule_at(findings, i),
					       digest->monitor->model, &lacking) == WATCHED;
}

void digest_add(struct digest *digest)
{
	const struct monitor *monitor = digest->monitor;
	const struct process_table *processes = monitor_processes(monitor);
	const struct interval *interval = model_interval(monitor->model);

	if (digest->summary->intervals == 0)
		digest->start_realtime_ns =
			interval->end_realtime_ns - llround(interval->seconds * NS_PER_S);
	summary_add(digest->summary, monitor->model, monitor->findings);
	finding_log_add(&digest->log, monitor->model, monitor->findings, processes);
	if (digest->parts & DIGEST_GRAPHS) {
		trend_add(&digest->trend, monitor->model);
		note_watched(digest);
	}
	if (digest->parts & DIGEST_PROCESSES)
		busiest_add(&digest->process_sum, processes, interval->seconds);
}

void digest_end(struct digest *digest)
{
	/* The report of a range covers only that part of a finding which began before it. */
	for (size_t i = 0; i < digest->log.count; i++)
		if (digest->log.episodes[i].start_realtime_ns < digest->start_realtime_ns)
			digest->log.episodes[i].start_realtime_ns = digest->start_realtime_ns;
	digest->scope = plan_scope_describe(model_plan(digest->monitor->model));
	if (digest->parts & DIGEST_PROCESSES) {
		busiest_mean(&digest->process_sum, &digest->process_means);
		digest->processes = &digest->process_means;
	}
}

void digest_clear(struct digest *digest)
{
	summary_free(digest->summary);
	finding_log_clear(&digest->log);
	trend_clear(&digest->trend);
	process_table_clear(&digest->process_sum.table);
	process_table_clear(&digest->process_means);
	free(digest->scope);
	free(digest->watched);
	*digest = (struct digest){ 0 };
}

bool digest_is_demo(const struct digest *digest)
{
	return strcmp(digest->source, "demo") == 0;
}

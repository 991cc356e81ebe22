#include "backend/monitor/finding_log.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/procs/culprit.h"

double episode_seconds(const struct episode *episode)
{
	return (double)(episode->end_realtime_ns - episode->start_realtime_ns) / NS_PER_S;
}

static bool is_episode_of(const struct episode *episode, const struct finding *finding)
{
	return episode->raised && episode->rule == finding->rule &&
	       strncmp(episode->place, finding->place->name, sizeof(episode->place) - 1) == 0;
}

/* Returns false if the log is full of findings that are still raised. */
static bool make_room(struct finding_log *log)
{
	struct episode *shortest = NULL, *end = log->episodes + log->count;

	for (struct episode *episode = log->episodes; episode < end; episode++)
		if (!episode->raised &&
		    (!shortest || episode_seconds(episode) < episode_seconds(shortest)))
			shortest = episode;
	if (!shortest)
		return false;
	memmove(shortest, shortest + 1, (size_t)(end - shortest - 1) * sizeof(*shortest));
	log->count--;
	return true;
}

/* Returns the finding's episode, which is new if the finding is, or NULL if there is no room. */
static struct episode *episode_of(struct finding_log *log, struct model *model,
				  const struct finding *finding)
{
	const struct interval *interval = model_interval(model);
	struct episode *episode;

	for (size_t i = log->count; i-- > 0;)
		if (is_episode_of(&log->episodes[i], finding))
			return &log->episodes[i];
	if (log->count == FINDING_LOG_LIMIT && !make_room(log)) {
		log->total += finding->fresh;
		return NULL;
	}
	episode = APPEND(log->episodes, log->count);
	*episode = (struct episode){
		.rule = finding->rule,
		.raised = true,
		.start_realtime_ns =
			interval->end_realtime_ns - llround(finding->seconds * NS_PER_S),
		.end_realtime_ns = interval->end_realtime_ns,
		.severity = NAN,
	};
	snprintf(episode->key, sizeof(episode->key), "%" PRIu64, log->total++);
	snprintf(episode->place, sizeof(episode->place), "%s", finding->place->name);
	return episode;
}

static const struct process_row *busiest_on(const struct process_table *table,
					    const struct place *socket)
{
	uint64_t sockets =
		socket && socket->number < 64 ? UINT64_C(1) << socket->number : UINT64_MAX;
	const struct process_row *busiest = NULL;
	double most = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct process_row *row = &table->rows[i];

		if (row->pid && row->sockets & sockets && value_ok(row->values[FIELD_CPU]) &&
		    row->values[FIELD_CPU].number > most) {
			most = row->values[FIELD_CPU].number;
			busiest = row;
		}
	}
	return busiest;
}

/* A DIMM's or a device's fault names no process, because a reader would take it for the cause. */
static bool concerns_processes(const struct finding *finding)
{
	return finding->place->kind != PLACE_BOX && strcmp(finding->rule->view, "io") != 0;
}

/*
 * Names the process with the largest share of the finding's metric. Without counts per process, it
 * names the one that used the most CPU time.
 */
static void name_process(struct episode *episode, const struct finding *finding,
			 const struct process_table *table, bool worst)
{
	struct leading_process leader = culprit_find(table, finding->metric, finding->place);
	const struct process_row *busiest = busiest_on(table, finding->place->socket);

	if (leader.row && (worst || !episode->has_culprit))
		snprintf(episode->process, sizeof(episode->process),
			 "%.40s (pid %d) had %.0f%% of the %s",
			 process_table_text(table, leader.row->name), leader.row->pid,
			 100 * leader.share, leader.of);
	else if (busiest && !episode->has_culprit && (worst || !*episode->process))
		snprintf(episode->process, sizeof(episode->process),
			 "%.40s (pid %d) used the most CPU time",
			 process_table_text(table, busiest->name), busiest->pid);
	episode->has_culprit |= leader.row != NULL;
}

static void extend(struct episode *episode, struct model *model, const struct finding *finding,
		   const struct process_table *processes)
{
	bool worst = !*episode->text || finding_is_worse(finding, episode->severity);

	episode->end_realtime_ns = model_interval(model)->end_realtime_ns;
	if (processes && concerns_processes(finding))
		name_process(episode, finding, processes, worst);
	if (!worst)
		return;
	episode->metric = catalog_metric(model_catalog(model), finding->metric);
	episode->severity = finding->severity;
	episode->peak_monotonic_ns = model_interval(model)->end_monotonic_ns;
	episode->evidence_length = finding->evidence_length;
	memcpy(episode->text, finding->text, sizeof(episode->text));
}

void finding_log_add(struct finding_log *log, struct model *model, const struct findings *findings,
		     const struct process_table *processes)
{
	size_t count = findings_count(findings);

	/* The screen scans only while it shows processes, so its table may be old or narrowed. */
	if (processes && (processes->number == log->scan || processes->subject.within ||
			  !idset_is_empty(&processes->subject.cpus)))
		processes = NULL;
	if (processes)
		log->scan = processes->number;
	for (size_t i = 0; i < log->count; i++) {
		struct episode *episode = &log->episodes[i];
		size_t at = 0;

		while (episode->raised && at < count &&
		       !is_episode_of(episode, findings_at(findings, at)))
			at++;
		episode->raised &= at < count;
	}
	for (size_t i = 0; i < count; i++) {
		const struct finding *finding = findings_at(findings, i);
		/* A finding stays raised for a few seconds after its condition stops holding. */
		struct episode *episode = finding->met ? episode_of(log, model, finding) : NULL;

		if (episode)
			extend(episode, model, finding, processes);
	}
}

void finding_log_clear(struct finding_log *log)
{
	free(log->episodes);
	*log = (struct finding_log){ 0 };
}

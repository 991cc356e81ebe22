#include "backend/monitor/finding_log.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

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
		.peak = NAN,
	};
	snprintf(episode->key, sizeof(episode->key), "%" PRIu64, log->total++);
	snprintf(episode->place, sizeof(episode->place), "%s", finding->place->name);
	return episode;
}

/* A hit rate or a margin is at its worst when it is lowest. */
static bool is_worse(const struct metric *metric, double number, double worst)
{
	if (isnan(worst))
		return true;
	return fnmatch("*@(hit|margin)", metric->name, FNM_EXTMATCH) == 0 ? number < worst
									  : number > worst;
}

static void name_busiest(struct episode *episode, const struct process_table *table,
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
	if (busiest)
		snprintf(episode->process, sizeof(episode->process), "%.40s (%d)",
			 process_table_text(table, busiest->name), busiest->pid);
}

static void extend(struct episode *episode, struct model *model, const struct finding *finding,
		   const struct process_table *processes)
{
	const struct metric *metric = catalog_metric(model_catalog(model), finding->metric);
	struct value value = metric ? model_value(model, metric, finding->place)
				    : value_none(VALUE_ABSENT, CAUSE_NONE);
	bool worst = value_ok(value) && (!episode->metric || episode->metric->id == metric->id) &&
		     is_worse(metric, value.number, episode->peak);

	episode->end_realtime_ns = model_interval(model)->end_realtime_ns;
	if (processes && (worst || !*episode->process))
		name_busiest(episode, processes, finding->place->socket);
	if (worst) {
		episode->metric = metric;
		episode->peak = value.number;
	} else if (*episode->text) {
		return;
	}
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
		struct episode *episode = episode_of(log, model, finding);

		/* A finding stays raised for a few seconds after its condition has stopped holding.
		 */
		if (episode && (finding->met || !*episode->text))
			extend(episode, model, finding, processes);
	}
}

void finding_log_clear(struct finding_log *log)
{
	free(log->episodes);
	*log = (struct finding_log){ 0 };
}

/* One machine being watched: a feed, and all that makes sense of its snapshots. */
#pragma once

#include "backend/importers/external_events.h"
#include "backend/model/findings.h"
#include "backend/sampler/source.h"

struct monitor {
	struct machine *machine; /* as it was at the start; the model has the latest */
	struct platform *platform;
	struct catalog *catalog; /* likewise */
	struct external_events
		*external; /* NULL until its owner makes one; freed with the monitor */
	struct model *model;
	struct findings *findings;
	struct scope scope;
	struct snapshot_source *source;
	struct metric_set metrics; /* as last given to monitor_set_metrics() */
	struct timing timing;
	const struct catalog *requested; /* the version that the feed's request was made from */
	struct snapshot snapshot;	 /* the last one taken */
	int *task_watches; /* one for each task of a live machine; -1 once its end is told */
};

/*
 * Watches what `kernel` describes, and takes it over even on failure. `targets` lists places to
 * follow instead of whole CPUs, such as "pid42", and ends with NULL; it may itself be NULL.
 */
struct monitor *monitor_open(struct kernel *kernel, const struct scope *scope,
			     const char *const *targets, struct error *err);

/* Watches any other feed, such as a recording of `machine`, and takes it over. */
struct monitor *monitor_open_source(struct snapshot_source *source, struct machine *machine);

void monitor_close(struct monitor *monitor);

/*
 * Counts this from now on, with whatever events it needs as the machine changes. The interval in
 * progress ends first. Never waits; asking again for the same changes nothing.
 */
void monitor_set_metrics(struct monitor *monitor, const struct metric_set *metrics,
			 struct timing timing);

enum monitor_event { MONITOR_NOTHING, MONITOR_NEW_PLAN, MONITOR_INTERVAL };

/* Feeds the model one snapshot if there is one: enum monitor_event, SOURCE_END or -errno. */
int monitor_next(struct monitor *monitor, struct error *err);

/* Notes, once each, the followed processes that have ended. */
void monitor_tell_endings(struct monitor *monitor, struct warnings *warnings);

/* "live", "replay" or "demo"; a replayed demo stays "demo". */
const char *monitor_label(const struct monitor *monitor);

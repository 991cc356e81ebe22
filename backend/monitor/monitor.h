/* One machine being watched: a feed, and all that makes sense of its snapshots. */
#pragma once

#include "backend/importers/external_events.h"
#include "backend/model/findings.h"
#include "backend/sampler/source.h"

struct monitor {
	struct machine *machine; /* as it was at the start; the model has the latest */
	struct platform *platform;
	struct catalog *catalog; /* likewise */
	struct library *library; /* NULL until its owner makes one; freed with the monitor */
	struct model *model;
	struct findings *findings;
	struct scope scope;
	struct feed *feed;
	struct want want; /* as last given to monitor_want() */
	struct pace pace;
	const struct catalog *requested; /* the version that the feed's request was made from */
	struct snapshot snapshot;	 /* the last one taken */
	int *task_watches; /* one for each task of a live machine; -1 once its end is told */
};

/*
 * Watches what `kernel` describes, and takes it over even on failure. `tasks` lists places to
 * follow instead of whole CPUs, such as "pid42", and ends with NULL; it may itself be NULL.
 */
struct monitor *monitor_open(struct kernel *kernel, const struct scope *scope,
			     const char *const *tasks, struct error *err);

/* Watches any other feed, such as a recording of `machine`, and takes it over. */
struct monitor *monitor_open_feed(struct feed *feed, struct machine *machine);

void monitor_close(struct monitor *monitor);

/*
 * Counts this from now on, with whatever events it needs as the machine changes. The interval in
 * progress ends first. Never waits; asking again for the same changes nothing.
 */
void monitor_want(struct monitor *monitor, const struct want *want, struct pace pace);

enum monitor_news { MONITOR_NOTHING, MONITOR_NEW_PLAN, MONITOR_INTERVAL };

/* Feeds the model one snapshot if there is one: enum monitor_news, FEED_END or -errno. */
int monitor_next(struct monitor *monitor, struct error *err);

/* Notes, once each, the followed processes that have ended. */
void monitor_tell_endings(struct monitor *monitor, struct problems *problems);

/* "live", "replay" or "demo"; a replayed demo stays "demo". */
const char *monitor_source(const struct monitor *monitor);

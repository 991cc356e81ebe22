/* Intel's perfmon JSON for one CPU model: https://github.com/intel/perfmon. */
#pragma once

#include <jansson.h>

#include "backend/metrics/catalog.h"

enum { PERFMON_FILE_LIMIT = 32 << 20 }; /* bytes */

/* Starts zeroed. */
struct perfmon {
	struct event *events; /* encoded for the machine, or with the reason why not */
	size_t event_count;
	json_t *metrics;   /* the array in the metric file, or NULL */
	json_t *latencies; /* typical retirement latencies by event, or NULL */
	struct warnings warnings;
};

/*
 * Reads the files that `dir`/mapfile.csv lists for this machine's CPU. A file that cannot be read
 * is noted, and the rest still load. It touches nothing else, so any thread may call it.
 */
void perfmon_read(struct perfmon *perfmon, const char *dir, const struct machine *machine);
void perfmon_clear(struct perfmon *perfmon);

/* Moves the events to `events`. A name that is already there keeps its encoding. */
void perfmon_add_events(struct perfmon *perfmon, struct events *events);

/* Adds the metrics to `catalog`, after the events. Those that cannot work here are unavailable. */
void perfmon_add_metrics(const struct perfmon *perfmon, struct catalog *catalog);

/* One entry of an event file. The caller owns its strings. */
struct event perfmon_event(const json_t *entry, const struct machine *machine);

/* A member's text; "" if it is missing or no string. */
const char *perfmon_text(const json_t *object, const char *key);

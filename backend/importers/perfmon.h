/* This file reads Intel's perfmon JSON for one CPU model. See https://github.com/intel/perfmon. */
#pragma once

#include <jansson.h>

#include "backend/metrics/catalog.h"

enum { PERFMON_FILE_LIMIT = 32 << 20 }; /* bytes */

#define NEEDS_OFFCORE_MASK "it needs a request and a response in its name"

struct perfmon {
	struct event *events; /* encoded for the machine, or marked unavailable */
	size_t event_count;
	json_t *metrics;   /* the array in the metric file, or NULL */
	json_t *latencies; /* typical retirement latencies by event, or NULL */
	struct warnings warnings;
};

/*
 * Reads the files that `dir`/mapfile.csv lists for this CPU into a zeroed `perfmon`. A file may be
 * compressed, as NAME.zst. A bad file adds a warning, and the rest still load. No shared state is
 * touched, so any thread may call this.
 */
void perfmon_read(struct perfmon *perfmon, const char *dir, const struct machine *machine);
void perfmon_clear(struct perfmon *perfmon);

/* Moves the events to `events`. A name that is already there keeps its encoding. */
void perfmon_add_events(struct perfmon *perfmon, struct events *events);

/* Adds the metrics; call it after perfmon_add_events(). Some may be marked unavailable. */
void perfmon_add_metrics(const struct perfmon *perfmon, struct catalog *catalog);

/* Converts one entry of an event file. The caller owns the event's strings. */
struct event perfmon_event(const json_t *entry, const struct machine *machine);

/* Appends the terms of a free-running counter, which Linux numbers in its own way. */
void perfmon_free_running_terms(const char *name, struct text *terms);

/* Returns a JSON member's text, or "" if the member is missing or is not a string. */
const char *perfmon_text(const json_t *object, const char *key);

/*
 * The events and metrics beyond the built-in ones: Intel's files and libpfm4's tables. They cost
 * time and memory, so they are read only when asked for, or when events_find() meets a name that
 * it does not know. Used by the catalogue's thread only.
 */
#pragma once

#include "backend/metrics/catalog.h"

/* What the names of Intel's metrics start with. */
#define INTEL_PREFIX "intel."

struct external_events;

/*
 * `dir` is a checkout of Intel's perfmon repository, or NULL for uncoretop/perfmon in the XDG data
 * directory, which need not exist. Reads nothing yet. `catalog` must outlast it.
 */
struct external_events *external_events_new(struct catalog *catalog, const char *dir);
void external_events_free(struct external_events *external);

/*
 * Starts to read Intel's files on another thread. Gives a descriptor that stays readable from
 * when they are ready until external_events_add_intel() is called, or -1 if there is nothing to
 * wait for.
 */
int external_events_start(struct external_events *external);

/* Adds Intel's events and metrics to the catalogue, once, waiting for them if need be. */
void external_events_add_intel(struct external_events *external);

/* Likewise, and libpfm4's events after them: for a listing or the picker. */
void external_events_add_all(struct external_events *external);

/* What has gone wrong with Intel's files so far. The caller may clear it. */
struct warnings *external_events_warnings(struct external_events *external);

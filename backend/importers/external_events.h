/*
 * This folder imports events and metrics beyond the built-in ones. perfmon.c reads Intel's JSON
 * files, and perfmon_event.c and perfmon_metrics.c translate their entries. libpfm.c reads
 * libpfm4's tables. Both sources cost time and memory, so external_events.c loads them only on
 * request, or when events_find() meets an unknown name. Only the catalogue's thread may use it.
 */
#pragma once

#include "backend/metrics/catalog.h"

/* The name of every metric imported from Intel's files starts with this. */
#define INTEL_PREFIX "intel."

struct external_events;

/*
 * `dir` is a checkout of Intel's perfmon repository, or NULL for uncoretop/perfmon in the XDG data
 * directory, which need not exist. Nothing is read yet. `catalog` must outlive the result.
 */
struct external_events *external_events_new(struct catalog *catalog, const char *dir);
void external_events_free(struct external_events *external);

/*
 * Starts to read Intel's files in the background. Returns a descriptor that is readable from when
 * they are ready until external_events_add_intel() is called, or -1 if there is no need to wait.
 */
int external_events_start(struct external_events *external);

/* Adds Intel's events and metrics to the catalogue, once. It blocks until the files are read. */
void external_events_add_intel(struct external_events *external);

/* Adds Intel's events and metrics and then libpfm4's events, for `list` and the event picker. */
void external_events_add_all(struct external_events *external);

/* Returns the warnings about Intel's files so far. The caller may clear them. */
struct warnings *external_events_warnings(struct external_events *external);

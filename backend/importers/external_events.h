/*
 * This folder imports events and metrics beyond the built-in ones, from three sources:
 *
 *   perfmon.c      reads Intel's JSON, which perfmon_event.c and perfmon_metrics.c translate
 *   perf_tables.c  runs the installed perf; perf_list.c parses its list, and perf_event.c encodes
 * it libpfm.c       reads libpfm4's tables
 *
 * corrections.c fixes mistakes in the last two, and sources.c says which are installed. They all
 * cost time and memory, so external_events.c loads them in that order, and only on request or when
 * events_find() meets an unknown name. Only the catalogue's thread may use it.
 */
#pragma once

#include "backend/metrics/catalog.h"

/* The name of every metric imported from Intel's files starts with this. */
#define INTEL_PREFIX "intel."

struct external_events;

/*
 * `dir` is a checkout of Intel's perfmon repository, or NULL to look for one as
 * source_intel_dir() does. Nothing is read yet. `catalog` must outlive the result.
 */
struct external_events *external_events_new(struct catalog *catalog, const char *dir);
void external_events_free(struct external_events *external);

/*
 * Starts to read Intel's files and perf's tables in the background. Returns a descriptor that is
 * readable from when they are ready until external_events_add_intel() is called, or -1 if there is
 * no need to wait.
 */
int external_events_start(struct external_events *external);

/*
 * Adds Intel's events and metrics to the catalogue, once, and after external_events_start() also
 * perf's events. It blocks until they are read.
 */
void external_events_add_intel(struct external_events *external);

/* Adds every source and the tracepoints, for `list` and the event picker. */
void external_events_add_all(struct external_events *external);

/* Returns the warnings about Intel's files so far. The caller may clear them. */
struct warnings *external_events_warnings(struct external_events *external);

/* These functions are for the sources of events: this folder's files and backend/importers. */
#pragma once

#include "backend/events/events.h"
#include "backend/events/filters.h"

const struct machine *events_machine(const struct events *events);
const struct platform *events_platform(const struct events *events);
const struct filters *events_filters(const struct events *events);

/* Returns an event of `family` with every bit 0. It is unavailable if there is no such PMU. */
struct event event_of_family(const struct machine *machine, const char *family);

/* Adds terms to an available event. On failure it becomes unavailable, and `err` has the cause. */
int event_add_terms(struct event *event, const struct machine *machine, const char *terms,
		    struct error *err);

/* Registers another name for a listed event. The name must outlive `events`. */
void events_add_synonym(struct events *events, struct event *event, const char *name);

/* Returns the listed event of this name, or NULL. */
const struct event *events_named(const struct events *events, const char *name);

/* Calls the events_on_miss() callback to load more events. Returns false if there are no more. */
bool events_load_more(struct events *events);

/* Sets the sentence that events_advice() returns. It must outlive `events`, or be NULL. */
void events_set_advice(struct events *events, const char *advice);

/*
 * Lists a tracepoint that tracefs has, and returns true. If tracefs cannot be read and `or_reason`
 * is set, it lists the name as unavailable instead.
 */
bool events_add_tracepoint(struct events *events, const char *system, const char *name,
			   bool or_reason);

/*
 * Returns the tracepoints that a pattern such as "iommu:*" matches, separated by commas, or "". The
 * caller frees them.
 */
char *tracepoints_matching(const char *system, const char *name);

/* Lists every tracepoint that this user can see. */
void events_add_tracepoints(struct events *events);

/* Lists perf's generic events and the aliases in sysfs. */
void events_add_kernel_names(struct events *events);

/* Returns the generic cache event that perf also spells as in "l1d-read-miss", or NULL. */
const struct event *events_cache_spelling(const struct events *events, const char *name);

/*
 * Parses `spec` into `event`, and fails as events_find() does. Even on failure the caller owns
 * `event->unavailable`; the other strings are borrowed.
 */
int spec_resolve(struct events *events, const char *spec, struct event *event, struct error *err);

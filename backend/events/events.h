/*
 * This folder turns an event's name, or a spec in perf's syntax, into the bits for the kernel.
 *
 *   events.c        keeps the list of named events for one machine
 *   kernel_names.c  adds perf's generic events and the aliases in sysfs to that list
 *   tracepoints.c   adds the tracepoints in tracefs
 *   syntax.c        splits a spec into its parts, and spec.c resolves them on the machine
 *   encoding.c      sets the bits, and describe.c turns them back into a spec
 *   filters.c       supplies default CHA filters, and scale.c applies the units in sysfs
 *   search.c        matches names and descriptions for the event picker
 */
#pragma once

#include "backend/base/text.h"
#include "backend/events/encoding.h"
#include "backend/platforms/platform.h"

enum event_origin {
	EVENT_BUILT_IN,
	EVENT_KERNEL,
	EVENT_INTEL,
	EVENT_PERF,
	EVENT_LIBPFM,
	EVENT_TRACEPOINT,
	EVENT_TYPED,
};

struct event {
	char *name;
	char *meaning;
	char *about; /* a longer description, or NULL */
	char *note;  /* errata and other cautions, or NULL */
	enum event_origin origin;
	struct encoding encoding;
	char *unavailable; /* why this machine cannot count it, or NULL */
};

struct events;

/* The new list holds the platform's [events FAMILY] sections and the kernel's own events. */
struct events *events_new(const struct platform *platform, struct machine *machine);
void events_free(struct events *events);

/*
 * Adds the [events FAMILY] sections of a file, whose lines are "NAME = TERMS | meaning".
 * `warnings` is NULL for a platform file, which may well name fields that this kernel lacks.
 */
void events_load(struct events *events, const struct ini *ini, struct warnings *warnings);

/* Lists `event` under `name`, replacing any other. The list then owns `event->unavailable`. */
struct event *events_add(struct events *events, const struct event *event, const char *name,
			 const char *meaning, enum event_origin origin);

/* Lists `event` and takes its strings. If the name is taken, it only fills in missing notes. */
void events_adopt(struct events *events, struct event *event);

/*
 * Copies the events that `from`, the list of another version of the machine, has gained from
 * backend/importers, tracefs or a recording since the last call.
 */
void events_import(struct events *events, const struct events *from);

/* Frees an event's strings. */
void event_clear(struct event *event);

/*
 * Returns the event for `spec`, which is a name in any letter case, an os_counter's name, or perf's
 * syntax. The event lives as long as `events`. Returns NULL with ERROR_USAGE for a malformed spec,
 * and NULL with -ENOENT for an unknown name. A valid event whose PMU is missing on this machine is
 * returned with `unavailable` set.
 */
const struct event *events_find(struct events *events, const char *spec, struct error *err);

/* On an unknown name, events_find() calls `more` until the name is known or it returns false. */
void events_on_miss(struct events *events, bool (*more)(void *context), void *context);

/* Appends the event's note, and a sentence on each default filter that it uses. */
void events_add_cautions(const struct events *events, const struct event *event, struct text *text);

/*
 * Appends the spec that `perf stat -e` accepts for an available encoding, such as
 * "uncore_cha/event=0x35,umask=0x1/". If `label` is not NULL, it becomes the name= term.
 */
void encoding_describe(const struct events *events, const struct encoding *encoding,
		       const char *label, struct text *text);

/* Multiplying the counts per second, or a gauge's reading, by `factor` converts them to `unit`. */
struct event_scale {
	double factor;
	char unit[32];
};

/*
 * Returns the scale and unit that sysfs gives an alias such as power/energy-pkg/. As in perf, the
 * scale applies only if `spec` names the alias, except that a free-running counter is also
 * recognised by its code. Joules per second become "W", and MiB per second become "B/s".
 */
struct event_scale event_scale(const struct machine *machine, const char *spec,
			       const struct event *event);

/* Adds every event's name as a candidate for a "did you mean" message. */
struct suggestion;
void events_suggest(const struct events *events, struct suggestion *suggestion);

/*
 * Once every source of events has been tried, this says which are missing and how to add one. It is
 * otherwise "". events_add_advice() appends it to an "unknown event" error.
 */
const char *events_advice(const struct events *events);
void events_add_advice(const struct events *events, struct error *err);

/* These iterate over the named events in the order in which they were added. */
size_t events_count(const struct events *events);
const struct event *events_at(const struct events *events, size_t index);

/* This is one event of a -e list. Events in the same braces share a `group` number above 0. */
struct event_spec {
	char *text; /* as typed, with its group's modifiers added */
	char *name; /* its name= term, or else `text` */
	int group;
};

struct event_specs {
	struct event_spec *items;
	size_t count;
};

/*
 * Appends the events of a list such as "a,pmu/x=1,y=2/,{b,c}:u", and expands wildcards in the names
 * of tracepoints. Returns 0 or ERROR_USAGE.
 */
int event_specs_add(struct event_specs *specs, const char *list, struct error *err);
void event_specs_clear(struct event_specs *specs);

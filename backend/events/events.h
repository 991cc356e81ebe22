/* Every event that has a name on this machine, and the way from what a user types to bits. */
#pragma once

#include "backend/events/encoding.h"
#include "backend/platforms/platform.h"

enum event_origin { EVENT_BUILT_IN, EVENT_KERNEL, EVENT_INTEL, EVENT_LIBPFM, EVENT_TYPED };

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

/* Starts with the platform's [events FAMILY] sections and the names that the kernel gives. */
struct events *events_new(const struct platform *platform, struct machine *machine);
void events_free(struct events *events);

/* Adds the [events FAMILY] sections of a file, whose lines are "NAME = TERMS | meaning". */
void events_load(struct events *events, const struct ini *ini, struct warnings *warnings);

/* Lists `event` under `name`, in place of any other. It takes over `event->unavailable`. */
struct event *events_add(struct events *events, const struct event *event, const char *name,
			 const char *meaning, enum event_origin origin);

/* Takes over all of `event` and lists it, unless the name is there: that only gains its notes. */
void events_adopt(struct events *events, struct event *event);

/*
 * Copies the events that `from`, the list of another version of the machine, has gained from
 * Intel's files, libpfm4 or a recording since the last call.
 */
void events_import(struct events *events, const struct events *from);

/* Frees an event's strings. */
void event_clear(struct event *event);

/*
 * The event that `spec` stands for: a name in any letter case, an os_counter's name, or perf's
 * syntax. It lasts as long as `events`. Gives NULL with ERROR_USAGE for a mistake, and NULL with
 * -ENOENT for a plain name that is not known; events_suggest() then offers the nearest. An event
 * that is well formed but whose PMU is missing here is no mistake: it is `unavailable`.
 */
const struct event *events_find(struct events *events, const char *spec, struct error *err);

/* Has events_find() call `more` on an unknown name, until it is known or `more` is false. */
void events_on_miss(struct events *events, bool (*more)(void *context), void *context);

/* Appends what a reader of this event's counts should know: its note, and any default filter. */
struct text;
void events_add_cautions(const struct events *events, const struct event *event, struct text *text);

struct suggestion;
void events_suggest(const struct events *events, struct suggestion *suggestion);

/* The named events, in the order added. */
size_t events_count(const struct events *events);
const struct event *events_at(const struct events *events, size_t index);

/* One event of a -e list. Those inside one pair of braces share a `group` above 0. */
struct event_spec {
	char *text; /* as typed, with its group's modifiers added */
	char *name; /* its name= term, or else `text` */
	int group;
};

struct event_specs {
	struct event_spec *items;
	size_t count;
};

/* Adds the events of "a,pmu/x=1,y=2/,{b,c}:u" to `specs`, which starts zeroed. */
int event_specs_add(struct event_specs *specs, const char *list, struct error *err);
void event_specs_clear(struct event_specs *specs);

#include "backend/events/events.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/events/registry.h"
#include "backend/events/syntax.h"

struct entry {
	struct event event; /* This is first, so a pointer to the entry also points to the event. */
	size_t position;    /* the index in `listed` */
	struct entry *older; /* the next in the list of all entries, which is used to free them */
	struct entry *twin;  /* an entry whose name differs only in letter case, as :h and :H do */
};

struct events {
	const struct platform *platform;
	struct machine *machine;
	struct entry *newest;
	struct entry **listed;
	size_t count;
	struct hashmap names; /* the listed events and their synonyms */
	struct hashmap typed; /* the results of parsing specs, which are cached but not listed */
	struct filters filters;
	bool (*more)(void *context);
	void *more_context;
	const char *advice;
	const struct entry *imported; /* the newest entry that events_import() has seen */
};

const struct machine *events_machine(const struct events *events)
{
	return events->machine;
}

const struct platform *events_platform(const struct events *events)
{
	return events->platform;
}

const struct filters *events_filters(const struct events *events)
{
	return &events->filters;
}

static char *why_missing(const struct machine *machine, const char *family)
{
	bool has_uncore = false;

	for (size_t i = 0; i < machine->family_count; i++)
		has_uncore |= after_prefix(machine->families[i].name, "uncore_") != NULL;
	if (strcmp(family, "cpu") == 0)
		return xstrdup(machine->guest ? "no core counters in this virtual machine"
					      : "the kernel offers no core counters");
	if (after_prefix(family, "uncore_") && !has_uncore)
		return xstrdup(machine->guest ? "no uncore counters in a virtual machine"
					      : "the kernel offers no uncore counters");
	return xasprintf("no %s PMU on this machine", family);
}

struct event event_of_family(const struct machine *machine, const char *family)
{
	const struct pmu_family *found = machine_family(machine, family);
	char in_full[64];

	snprintf(in_full, sizeof(in_full), "uncore_%s", family);
	found = found ? found : machine_family(machine, in_full);

	return (struct event){
		.encoding = encoding_of_family(found ? found->name : family),
		.unavailable = found ? NULL : why_missing(machine, family),
	};
}

/*
 * Returns what this machine lacks for a built-in or imported event. The parser's own error would
 * suggest another spelling, which helps only someone who typed the terms.
 */
static char *why_not_encoded(const struct pmu_family *family, const char *terms, const char *cause)
{
	struct error ignored;
	struct term term;

	while (term_next(&terms, &term, &ignored) > 0) {
		const struct pmu_format *format = family_format(family, term.name);
		struct encoding scratch = { 0 };
		uint64_t value;

		if (format && term_number(&term, &value, &ignored) == 0 &&
		    !encoding_set(&scratch, format, value))
			return xasprintf("%s's '%s' field is too narrow for it on this machine",
					 family->name, term.name);
		if (format || family_alias(family, term.name) ||
		    after_prefix(term.name, "config") || term_is_inert(&term))
			continue;
		if (!term.value[0])
			return xasprintf("no %s/%s event on this machine", family->name, term.name);
		return xasprintf("%s has no '%s' field on this machine", family->name, term.name);
	}
	return xstrdup(cause);
}

int event_add_terms(struct event *event, const struct machine *machine, const char *terms,
		    struct error *err)
{
	const struct pmu_family *family = machine_family(machine, event->encoding.family);

	if (event->unavailable || encoding_add_terms(&event->encoding, family, terms, err) == 0)
		return 0;
	event->unavailable = why_not_encoded(family, terms, err->text);
	return error_code(err);
}

void event_clear(struct event *event)
{
	free(event->name);
	free(event->meaning);
	free(event->about);
	free(event->note);
	free(event->unavailable);
}

/* Stores a copy of the event, and takes ownership of its strings. */
static struct entry *keep(struct events *events, const struct event *event)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	entry->event = *event;
	filters_apply(&events->filters, &entry->event.encoding);
	entry->older = events->newest;
	return events->newest = entry;
}

static struct entry *keep_as(struct events *events, struct event event, const char *name,
			     const char *meaning, enum event_origin origin)
{
	event.name = xstrdup(name);
	event.meaning = xstrdup(meaning ? meaning : "");
	event.about = event.about ? xstrdup(event.about) : NULL;
	event.note = event.note ? xstrdup(event.note) : NULL;
	event.origin = origin;
	return keep(events, &event);
}

static struct event *list(struct events *events, struct entry *entry)
{
	const struct entry *replaced = hashmap_get(&events->names, entry->event.name);

	if (replaced && strcasecmp(replaced->event.name, entry->event.name) == 0) {
		entry->position = replaced->position;
		events->listed[entry->position] = entry;
	} else {
		entry->position = events->count;
		*APPEND(events->listed, events->count) = entry;
	}
	hashmap_put(&events->names, entry->event.name, entry);
	return &entry->event;
}

struct event *events_add(struct events *events, const struct event *event, const char *name,
			 const char *meaning, enum event_origin origin)
{
	return list(events, keep_as(events, *event, name, meaning, origin));
}

void events_adopt(struct events *events, struct event *event)
{
	struct event *known = hashmap_get(&events->names, event->name);

	if (!known) {
		list(events, keep(events, event));
		return;
	}
	if (!known->about) {
		known->about = event->about;
		event->about = NULL;
	}
	if (!known->note) {
		known->note = event->note;
		event->note = NULL;
	}
	event_clear(event);
}

static void import(struct events *events, const struct event *original)
{
	struct event event = *original;
	bool recorded = original->origin == EVENT_TYPED;

	/* A recorded event that was unavailable is not copied, as this machine may have its PMU. */
	if (recorded ? original->unavailable != NULL : events_named(events, original->name) != NULL)
		return;
	if (original->unavailable)
		event.unavailable = xstrdup(original->unavailable);
	else if (!encoding_is_os(&event.encoding) &&
		 !machine_family(events->machine, event.encoding.family))
		event.unavailable = why_missing(events->machine, event.encoding.family);
	events_add(events, &event, original->name, original->meaning, original->origin);
}

void events_import(struct events *events, const struct events *from)
{
	for (size_t i = 0; events->imported != from->newest && i < from->count; i++) {
		const struct event *event = &from->listed[i]->event;

		if (event->origin != EVENT_BUILT_IN && event->origin != EVENT_KERNEL)
			import(events, event);
	}
	events->imported = from->newest;
}

void events_add_synonym(struct events *events, struct event *event, const char *name)
{
	hashmap_put(&events->names, name, event);
}

const struct event *events_named(const struct events *events, const char *name)
{
	return hashmap_get(&events->names, name);
}

void events_on_miss(struct events *events, bool (*more)(void *context), void *context)
{
	events->more = more;
	events->more_context = context;
}

bool events_load_more(struct events *events)
{
	return events->more && events->more(events->more_context);
}

void events_set_advice(struct events *events, const char *advice)
{
	events->advice = advice;
}

const char *events_advice(const struct events *events)
{
	return events->advice ? events->advice : "";
}

void events_add_advice(const struct events *events, struct error *err)
{
	if (*events_advice(events))
		error_fill(err, err->code, "%s%s %s", err->text, strchr(err->text, '?') ? "" : ".",
			   events->advice);
}

void events_add_cautions(const struct events *events, const struct event *event, struct text *text)
{
	if (event->note)
		text_add_item(text, " ", event->note);
	filters_describe(&events->filters, &event->encoding, text);
}

/* Returns true if the next entry, such as "umask=0x01", really continues this event's terms. */
static bool is_continued(const struct events *events, const struct ini_entry *line,
			 const struct ini_entry *next)
{
	struct event event = event_of_family(events->machine, strchr(line->section, ' ') + 1);
	const struct pmu_family *family = machine_family(events->machine, event.encoding.family);

	free(event.unavailable);
	return family && next->file == line->file && next->section_line == line->section_line &&
	       family_format(family, next->key) && isdigit((unsigned char)*next->value);
}

static int load_line(struct events *events, const struct ini_entry *line, const char *family,
		     struct error *err)
{
	const char *meaning;
	char *terms = terms_before_bar(line->value, &meaning);
	const char *rest = terms;
	struct term first;
	int status = term_next(&rest, &first, err);

	if (strpbrk(line->key, "/:,{} \t") || after_prefix(line->key, "os.")) {
		status = error_set(
			err, ERROR_USAGE,
			"'%s' cannot be the name of an event, which must not contain blanks or "
			"any of /:,{} or start with 'os.'",
			line->key);
	} else if (status == 0) {
		status =
			error_set(err, ERROR_USAGE, "expected terms such as event=0x35,umask=0x01");
	} else if (status > 0) {
		struct event event = event_of_family(events->machine, family);

		status = event_add_terms(&event, events->machine, terms, err);
		/* A continuation line that is lost after the '|' only shortens the description. */
		if (!event.unavailable && !strchr(line->value, '|') &&
		    (status = ini_check_whole(line, err)) < 0)
			event.unavailable =
				xasprintf("%s:%d: %s", line->file, line->line, err->text);
		events_add(events, &event, line->key, meaning, EVENT_BUILT_IN);
	}
	free(terms);
	return status;
}

void events_load(struct events *events, const struct ini *ini, struct warnings *warnings)
{
	for (size_t i = 0; i < ini->count; i++) {
		struct ini_entry line = ini->entries[i];
		const char *family = after_prefix(line.section, "events ");
		struct error err;

		if (!family)
			continue;
		if (i + 1 < ini->count && is_continued(events, &line, &ini->entries[i + 1]))
			line.lost_line = ini->entries[i + 1].line;
		if (load_line(events, &line, family, &err) < 0 && warnings)
			ini_warn(&line, warnings, "%s", err.text);
	}
}

struct events *events_new(const struct platform *platform, struct machine *machine)
{
	struct events *events = xcalloc(1, sizeof(*events));

	events->platform = platform;
	events->machine = machine_ref(machine);
	filters_load(&events->filters, &platform->ini, machine);
	events_add_kernel_names(events);
	events_load(events, &platform->ini, NULL);
	return events;
}

void events_free(struct events *events)
{
	if (!events)
		return;
	for (struct entry *entry = events->newest, *older; entry; entry = older) {
		older = entry->older;
		event_clear(&entry->event);
		free(entry);
	}
	hashmap_clear(&events->names);
	hashmap_clear(&events->typed);
	filters_clear(&events->filters);
	machine_unref(events->machine);
	free(events->listed);
	free(events);
}

const struct event *events_find(struct events *events, const char *spec, struct error *err)
{
	struct event event = { 0 };
	struct entry *entry;
	int status;

	for (entry = hashmap_get(&events->typed, spec); entry; entry = entry->twin)
		if (strcmp(entry->event.name, spec) == 0)
			return &entry->event;
	if (events_named(events, spec))
		return events_named(events, spec);
	status = spec_resolve(events, spec, &event, err);
	/* Resolving the spec may have loaded an external event of this very name. */
	if (status < 0 || events_named(events, spec)) {
		free(event.unavailable);
		return events_named(events, spec);
	}
	entry = keep_as(events, event, spec, event.meaning, EVENT_TYPED);
	entry->twin = hashmap_get(&events->typed, spec);
	hashmap_put(&events->typed, entry->event.name, entry);
	return &entry->event;
}

void events_suggest(const struct events *events, struct suggestion *suggestion)
{
	for (size_t i = 0; i < events->count; i++)
		suggest_add_candidate(suggestion, events->listed[i]->event.name);
}

size_t events_count(const struct events *events)
{
	return events->count;
}

const struct event *events_at(const struct events *events, size_t index)
{
	return &events->listed[index]->event;
}

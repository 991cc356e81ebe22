/* This file resolves one event spec, in perf's syntax or with Intel's suffixes, on this machine. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/events/registry.h"
#include "backend/events/syntax.h"

/* These suffixes from Intel's metric files set the first of `fields` that the PMU has. */
static const struct suffix {
	const char *prefix;
	const char *fields;
	int shift;
} suffixes[] = {
	{ "c", "cmask thresh", 0 },
	{ "e", "edge", 0 },
	{ "eq", "eq", 0 },
	{ "i", "inv", 0 },
	{ "u", "umask", 0 },
	{ "opc", "filter_opc filter_opc0", 0 },
	{ "tid", "filter_tid", 0 },
	{ "state", "filter_state", 0 },
	{ "filter1", "config1", 32 },
	{ "ocr_msr_val", "offcore_rsp", 0 },
};

/* These suffixes of Intel's are equivalent to perf's modifier letters. */
static const struct {
	const char *word;
	const char *letters;
} suffix_words[] = {
	{ "sup", "k" },
	{ "user", "u" },
	{ "perf_metrics", "" },
	{ "percore", "" },
};

struct resolver {
	struct events *events;
	const struct machine *machine;
	struct event *event;
	struct error *err;
};

static void start_from(const struct resolver *resolver, const struct event *base)
{
	struct event *event = resolver->event;

	free(event->unavailable);
	*event = *base;
	event->unavailable = base->unavailable ? xstrdup(base->unavailable) : NULL;
	filters_undo(events_filters(resolver->events), &event->encoding);
}

static int add_terms(const struct resolver *resolver, const char *terms)
{
	const struct encoding *encoding = &resolver->event->encoding;
	const char *rest = terms;
	bool changes = false;
	struct term term;
	int status;

	while ((status = term_next(&rest, &term, resolver->err)) > 0)
		changes |= !term_is_inert(&term);
	if (status < 0 || !changes || resolver->event->unavailable)
		return status;
	if (encoding->type != ENCODING_RAW || encoding_is_os(encoding))
		return error_set(resolver->err, ERROR_USAGE,
				 "this event has no fields, so it cannot take '%s'", terms);
	return event_add_terms(resolver->event, resolver->machine, terms, resolver->err);
}

/* Resolves an alias that has no PMU before it, such as "slots". Returns -ENOENT if none has it. */
static int resolve_bare_alias(const struct resolver *resolver, const char *name)
{
	const struct pmu_family *found = NULL;

	for (size_t i = 0; i < resolver->machine->family_count; i++) {
		const struct pmu_family *family = &resolver->machine->families[i];

		if (!family_alias(family, name))
			continue;
		if (found)
			return error_set(resolver->err, ERROR_USAGE,
					 "several PMUs have '%s'; name one, as in %s/%s/", name,
					 found->name, name);
		found = family;
	}
	if (!found)
		return error_set(resolver->err, -ENOENT, "unknown event '%.200s'", name);
	*resolver->event = event_of_family(resolver->machine, found->name);
	return add_terms(resolver, name);
}

static int resolve_name(const struct resolver *resolver, const char *name)
{
	const struct event *named = events_named(resolver->events, name);
	uint64_t config;

	for (size_t i = 0; i < resolver->machine->os_counter_count; i++) {
		const struct os_counter *counter = &resolver->machine->os_counters[i];

		if (strcasecmp(counter->name, name) == 0) {
			resolver->event->encoding = encoding_of_family(counter->name);
			resolver->event->encoding.is_gauge = counter->is_gauge;
			return 0;
		}
	}
	if (spec_is_raw(name, &config)) {
		*resolver->event = event_of_family(resolver->machine, "cpu");
		resolver->event->encoding.config[0] = config;
		return 0;
	}
	if (!named)
		named = events_cache_spelling(resolver->events, name);
	if (!named)
		return resolve_bare_alias(resolver, name);
	start_from(resolver, named);
	return 0;
}

static bool names_pmu(const char *typed, const char *name)
{
	const char *bare = after_prefix(name, "uncore_");

	return strcasecmp(typed, name) == 0 || (bare && strcasecmp(typed, bare) == 0);
}

/* Matches a PMU family or one PMU. The "uncore_" prefix and a trailing wildcard are optional. */
static bool resolve_pmu(const struct resolver *resolver, char *typed)
{
	const struct machine *machine = resolver->machine;
	size_t length = strlen(typed);

	while (length > 1 && strchr("_*", typed[length - 1]))
		typed[--length] = '\0';
	for (size_t i = 0; i < machine->family_count; i++) {
		const struct pmu_family *family = &machine->families[i];

		resolver->event->encoding = encoding_of_family(family->name);
		if (names_pmu(typed, family->name))
			return true;
		for (size_t j = 0; j < family->pmu_count; j++) {
			if (!names_pmu(typed, family->pmus[j].name))
				continue;
			if (family->pmu_count > 1)
				resolver->event->encoding.box = family->pmus[j].number;
			return true;
		}
	}
	return false;
}

/* perf lets the first term be an event's name, as in cpu/UOPS_ISSUED.ANY,cmask=1/. */
static const char *take_named_term(const struct resolver *resolver, const char *terms)
{
	const struct encoding pmu = resolver->event->encoding;
	const struct pmu_family *family = machine_family(resolver->machine, pmu.family);
	const struct event *named;
	const char *rest = terms;
	struct term term;

	if (term_next(&rest, &term, resolver->err) <= 0 || term.value[0] ||
	    family_format(family, term.name) || family_alias(family, term.name))
		return terms;
	do
		named = events_named(resolver->events, term.name);
	while (!named && !term_is_inert(&term) && events_load_more(resolver->events));
	if (!named || strcmp(named->encoding.family, pmu.family) != 0)
		return terms;
	start_from(resolver, named);
	resolver->event->encoding.box = pmu.box;
	return rest;
}

/* A tracepoint is two words in lower case. A short second word is a modifier, as in "x:c1". */
static bool looks_like_tracepoint(const char *system, const char *name)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_-*?";

	return !system[strspn(system, letters)] && strspn(name, letters) > 2 &&
	       !strpbrk(name, "=/.") && !spec_is_modifiers(name);
}

/*
 * Resolves a spec that has no slashes. Its first two words may be a tracepoint, or libpfm4's
 * EVENT:UMASK for EVENT.UMASK.
 */
static int resolve_head(const struct resolver *resolver, struct spec_parts *parts)
{
	int length = (int)strcspn(parts->tail, ":");
	char second[SPEC_LIMIT + 1], joined[2 * SPEC_LIMIT + 2];
	int status;

	snprintf(second, sizeof(second), "%.*s", length, parts->tail);
	for (const char *joint = ".:"; length && *joint; joint++) {
		snprintf(joined, sizeof(joined), "%s%c%s", parts->head, *joint, second);
		if (events_named(resolver->events, joined)) {
			parts->tail += length;
			return resolve_name(resolver, joined);
		}
	}
	status = resolve_name(resolver, parts->head);
	if (status != -ENOENT || after_prefix(parts->head, "os."))
		return status;
	if (strcmp(parts->head, "mem") == 0 && length)
		return error_set(resolver->err, ERROR_USAGE, "breakpoints are not counted");
	if (has_word("user_time system_time", parts->head))
		return error_set(
			resolver->err, ERROR_USAGE,
			"perf takes this from getrusage(2), not a counter; try task-clock");
	/* Reading one tracepoint is far quicker than loading the other sources first. */
	if (looks_like_tracepoint(parts->head, second) &&
	    events_add_tracepoint(resolver->events, parts->head, second, false))
		return resolve_head(resolver, parts);
	if (events_load_more(resolver->events) ||
	    (looks_like_tracepoint(parts->head, second) &&
	     events_add_tracepoint(resolver->events, parts->head, second, true)))
		return resolve_head(resolver, parts);
	return status;
}

/* A name that is one edit away from a PMU of this machine is a typo, rather than a missing PMU. */
static int check_pmu_typo(const struct resolver *resolver, const char *typed)
{
	struct suggestion suggestion = { .typed = typed };

	for (size_t i = 0; i < resolver->machine->family_count; i++) {
		const char *name = resolver->machine->families[i].name;
		const char *bare =
			after_prefix(typed, "uncore_") ? NULL : after_prefix(name, "uncore_");

		suggest_add_candidate(&suggestion, bare ? bare : name);
	}
	return suggestion.distance == 1 ? suggest_error(&suggestion, "PMU", resolver->err) : 0;
}

/* The name before the slashes is tried as a PMU, then as an event. Else it is a missing PMU. */
static int resolve_with_terms(const struct resolver *resolver, struct spec_parts *parts)
{
	int status;

	if (resolve_pmu(resolver, parts->head))
		return add_terms(resolver, take_named_term(resolver, parts->terms));
	/* Intel's files are not loaded for a name with no dot or capital, such as "power". */
	do
		status = resolve_name(resolver, parts->head);
	while (status == -ENOENT && strpbrk(parts->head, ".ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
	       events_load_more(resolver->events));
	if (status == -ENOENT && check_pmu_typo(resolver, parts->head) < 0)
		return ERROR_USAGE;
	if (status == -ENOENT)
		*resolver->event = event_of_family(resolver->machine, parts->head);
	else if (status < 0)
		return status;
	return add_terms(resolver, parts->terms);
}

static int add_suffix_field(const struct resolver *resolver, const struct suffix *suffix,
			    uint64_t value)
{
	const struct pmu_family *family =
		machine_family(resolver->machine, resolver->event->encoding.family);
	const char *fields = suffix->fields;
	char field[32], term[80];

	while (next_word(&fields, field, sizeof(field)) && *fields)
		if (family && family_format(family, field))
			break;
	if (value << suffix->shift >> suffix->shift != value)
		return error_set(resolver->err, ERROR_USAGE, "the value of :%s is too wide",
				 suffix->prefix);
	/* The thread filter has no effect unless tid_en is also set. */
	snprintf(term, sizeof(term), "%s=%#llx%s", field,
		 (unsigned long long)value << suffix->shift,
		 strcmp(field, "filter_tid") == 0 ? ",tid_en" : "");
	return add_terms(resolver, term);
}

static int add_suffix(const struct resolver *resolver, const char *text, struct text *letters)
{
	if (spec_is_modifiers(text)) {
		text_add(letters, text);
		return 0;
	}
	if (strcasecmp(text, "one_unit") == 0) {
		struct encoding *encoding = &resolver->event->encoding;
		const struct pmu_family *family =
			machine_family(resolver->machine, encoding->family);

		if (family && family->pmu_count > 1)
			encoding->box = family->pmus[0].number;
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(suffix_words); i++) {
		if (strcasecmp(text, suffix_words[i].word) == 0) {
			text_add(letters, suffix_words[i].letters);
			return 0;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		const char *number = after_prefix(text, suffixes[i].prefix);
		uint64_t value;

		if (number && parse_u64(number + (*number == '='), &value))
			return add_suffix_field(resolver, &suffixes[i], value);
	}
	if (strchr(text, '='))
		return add_terms(resolver, text);
	return error_set(resolver->err, ERROR_USAGE, "unknown modifier ':%.60s'", text);
}

/* Applies the modifiers and suffixes that follow the event, which are separated by colons. */
static int add_tail(const struct resolver *resolver, const char *tail)
{
	struct encoding *encoding = &resolver->event->encoding;
	struct text letters = { 0 };
	unsigned int exclude;
	int status = 0;

	while (status == 0 && *(tail += strspn(tail, ":"))) {
		char *suffix = xstrndup(tail, strcspn(tail, ":"));

		status = add_suffix(resolver, suffix, &letters);
		tail += strlen(suffix);
		free(suffix);
	}
	exclude = status == 0 && letters.length ? modifiers_exclude(letters.bytes) : 0;
	if (exclude && !has_word("cpu software " TRACEPOINT_FAMILY, encoding->family))
		status = error_set(resolver->err, ERROR_USAGE,
				   "%s cannot tell whose code is running, so it takes no ':%.20s'",
				   encoding->family, letters.bytes);
	encoding->exclude |= exclude;
	text_clear(&letters);
	return status;
}

int spec_resolve(struct events *events, const char *spec, struct event *event, struct error *err)
{
	const struct resolver resolver = { events, events_machine(events), event, err };
	struct spec_parts parts;
	int status = spec_split(&parts, spec, err);

	if (status < 0)
		return status;
	status = parts.terms ? resolve_with_terms(&resolver, &parts)
			     : resolve_head(&resolver, &parts);
	if (status == 0)
		status = add_tail(&resolver, parts.tail);
	if (status == ERROR_USAGE)
		return error_set(err, status, "%.120s: %s", spec, err->text);
	return status;
}

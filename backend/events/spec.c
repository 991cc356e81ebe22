/* From one event, in perf's syntax or with Intel's suffixes, to its bits on this machine. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/events/registry.h"
#include "backend/events/syntax.h"

/* The suffixes of Intel's metric files that set a field: the first of `fields` that there is. */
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

/* Those that are plain words, with the modifier letters that they stand for. */
static const struct {
	const char *word;
	const char *letters;
} suffix_words[] = {
	{ "sup", "k" },
	{ "user", "u" },
	{ "perf_metrics", "" },
	{ "percore", "" },
};

/* What stands before the colon of perf's other events: the nearest name would only mislead. */
static const struct {
	const char *heads;
	const char *why;
} perf_only[] = {
	{ "block exceptions irq irq_vectors kmem kvm migrate net raw_syscalls sched skb syscalls "
	  "tcp timer tlb vmscan workqueue",
	  "tracepoints are not counted" },
	{ "mem", "breakpoints are not counted" },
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
	filters_shut(events_filters(resolver->events), &event->encoding);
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
				 "this event has no fields, so not '%s'", terms);
	return event_add_terms(resolver->event, resolver->machine, terms, resolver->err);
}

static bool resolve_os_counter(const struct resolver *resolver, const char *name)
{
	for (size_t i = 0; i < resolver->machine->os_counter_count; i++) {
		const struct os_counter *counter = &resolver->machine->os_counters[i];

		if (strcasecmp(counter->name, name) == 0) {
			resolver->event->encoding = encoding_of_family(counter->name);
			resolver->event->encoding.is_gauge = counter->is_gauge;
			return true;
		}
	}
	return false;
}

/* An alias without its PMU, such as "slots". Returns how many families have it, or ERROR_USAGE. */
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
		return 0;
	*resolver->event = event_of_family(resolver->machine, found->name);
	return add_terms(resolver, name) < 0 ? error_code(resolver->err) : 1;
}

static int resolve_name(const struct resolver *resolver, const char *name)
{
	const struct event *named;
	uint64_t config;
	int status;

	if (resolve_os_counter(resolver, name))
		return 0;
	if (spec_is_raw(name, &config)) {
		*resolver->event = event_of_family(resolver->machine, "cpu");
		resolver->event->encoding.config[0] = config;
		return 0;
	}
	named = events_named(resolver->events, name);
	if (named) {
		start_from(resolver, named);
		return 0;
	}
	status = resolve_bare_alias(resolver, name);
	if (status == 0)
		return error_set(resolver->err, -ENOENT, "unknown event '%.200s'", name);
	return status < 0 ? status : 0;
}

static bool names_pmu(const char *typed, const char *name)
{
	const char *bare = after_prefix(name, "uncore_");

	return strcasecmp(typed, name) == 0 || (bare && strcasecmp(typed, bare) == 0);
}

/* A family, or one PMU of it, with or without "uncore_" before it or a wildcard after. */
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
	while (!named && !term_is_inert(&term) && events_learn_more(resolver->events));
	if (!named || strcmp(named->encoding.family, pmu.family) != 0)
		return terms;
	start_from(resolver, named);
	resolver->event->encoding.box = pmu.box;
	return rest;
}

/* Takes in libpfm4's way of writing EVENT.UMASK, with a colon. */
static int resolve_head(const struct resolver *resolver, struct spec_parts *parts)
{
	size_t length = strcspn(parts->tail, ":");
	char dotted[SPEC_LIMIT + 2];
	int status;

	snprintf(dotted, sizeof(dotted), "%s.%.*s", parts->head, (int)length, parts->tail);
	if (length && events_named(resolver->events, dotted)) {
		parts->tail += length;
		return resolve_name(resolver, dotted);
	}
	status = resolve_name(resolver, parts->head);
	if (status == -ENOENT && !after_prefix(parts->head, "os.") &&
	    events_learn_more(resolver->events))
		return resolve_head(resolver, parts);
	for (size_t i = 0; status == -ENOENT && i < ARRAY_SIZE(perf_only); i++)
		if (has_word(perf_only[i].heads, parts->head) && length)
			return error_set(resolver->err, ERROR_USAGE, "%s", perf_only[i].why);
	return status;
}

/* One slip away from a PMU that is here is a typing mistake, not a PMU that is missing. */
static int refuse_mistyped_pmu(const struct resolver *resolver, const char *typed)
{
	struct suggestion suggestion = { .typed = typed };

	for (size_t i = 0; i < resolver->machine->family_count; i++) {
		const char *name = resolver->machine->families[i].name;
		const char *bare =
			after_prefix(typed, "uncore_") ? NULL : after_prefix(name, "uncore_");

		suggest_offer(&suggestion, bare ? bare : name);
	}
	return suggestion.distance == 1 ? suggest_error(&suggestion, "PMU", resolver->err) : 0;
}

/* What stands before the slashes is a PMU, else an event, else a PMU that is missing here. */
static int resolve_with_terms(const struct resolver *resolver, struct spec_parts *parts)
{
	int status;

	if (resolve_pmu(resolver, parts->head))
		return add_terms(resolver, take_named_term(resolver, parts->terms));
	/* A name with no dot or capital, such as "power", is not sought in Intel's files. */
	do
		status = resolve_name(resolver, parts->head);
	while (status == -ENOENT && strpbrk(parts->head, ".ABCDEFGHIJKLMNOPQRSTUVWXYZ") &&
	       events_learn_more(resolver->events));
	if (status == -ENOENT && refuse_mistyped_pmu(resolver, parts->head) < 0)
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
	/* A thread filter is only heeded once it is switched on. */
	snprintf(term, sizeof(term), "%s=%#llx%s", field,
		 (unsigned long long)value << suffix->shift,
		 strcmp(field, "filter_tid") == 0 ? ",tid_en" : "");
	return add_terms(resolver, term);
}

static void keep_to_one_box(const struct resolver *resolver)
{
	struct encoding *encoding = &resolver->event->encoding;
	const struct pmu_family *family = machine_family(resolver->machine, encoding->family);

	if (family && family->pmu_count > 1)
		encoding->box = family->pmus[0].number;
}

static int add_suffix(const struct resolver *resolver, const char *text, struct text *letters)
{
	if (spec_is_modifiers(text)) {
		text_add(letters, text);
		return 0;
	}
	if (strcasecmp(text, "one_unit") == 0) {
		keep_to_one_box(resolver);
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

static int add_exclusions(const struct resolver *resolver, const char *letters)
{
	struct encoding *encoding = &resolver->event->encoding;
	unsigned int exclude = modifiers_exclude(letters);

	if (exclude && !has_word("cpu software", encoding->family))
		return error_set(resolver->err, ERROR_USAGE,
				 "%s cannot tell whose code is running, so it takes no ':%.20s'",
				 encoding->family, letters);
	encoding->exclude |= exclude;
	return 0;
}

static int add_tail(const struct resolver *resolver, const char *tail)
{
	struct text letters = { 0 };
	int status = 0;

	while (status == 0 && *(tail += strspn(tail, ":"))) {
		char *suffix = xstrndup(tail, strcspn(tail, ":"));

		status = add_suffix(resolver, suffix, &letters);
		tail += strlen(suffix);
		free(suffix);
	}
	if (status == 0 && letters.length)
		status = add_exclusions(resolver, letters.bytes);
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

#include "backend/metrics/catalog.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/metrics/definition.h"

/* This records one call of catalog_load(), or of catalog_event_metric() if `event` is set. */
struct addition {
	struct ini ini;
	enum metric_origin origin;
	const struct metric *event;
};

struct catalog *catalog_new(const struct platform *platform, struct machine *machine)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));
	struct warnings ignored = { 0 }; /* Each failure is also the metric's `unavailable`. */

	catalog->first = catalog;
	catalog->platform = platform;
	catalog->machine = machine_ref(machine);
	catalog->events = events_new(platform, machine);
	catalog_load_version(catalog, &platform->ini, METRIC_BUILT_IN, &ignored);
	warnings_clear(&ignored);
	return catalog;
}

static void definition_free(struct definition *definition)
{
	struct metric *metric = &definition->metric;
	char *strings[] = { metric->name,	 metric->title,	   metric->unit, metric->meaning,
			    metric->about,	 metric->note,	   metric->text, metric->invalid,
			    metric->unavailable, definition->lacks };

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		free(strings[i]);
	formula_free(metric->formula);
	free(metric->operands);
	portable_formula_free(metric->portable);
	free(definition);
}

void catalog_free(struct catalog *catalog)
{
	if (!catalog)
		return;
	catalog_free(catalog->next);
	for (size_t i = 0; i < catalog->addition_count; i++)
		ini_clear(&catalog->additions[i].ini);
	free(catalog->additions);
	for (size_t i = 0; i < catalog->count; i++)
		definition_free(catalog->definitions[i]);
	for (size_t i = 0; i < catalog->term_string_count; i++)
		free(catalog->term_strings[i]);
	free(catalog->definitions);
	free(catalog->term_strings);
	hashmap_clear(&catalog->by_name);
	hashmap_clear(&catalog->terms);
	events_free(catalog->events);
	machine_unref(catalog->machine);
	free(catalog);
}

struct definition *catalog_define(struct catalog *catalog, const char *name,
				  enum metric_origin origin)
{
	struct definition *definition = xcalloc(1, sizeof(*definition));

	definition->places = definition->smt_places = KINDS_ALL;
	definition->twin = hashmap_get(&catalog->by_name, name);
	definition->metric = (struct metric){
		.id = catalog->count,
		.origin = origin,
		.name = xstrdup(name),
		.title = xstrdup(name),
		.unit = xstrdup(""),
		.meaning = xstrdup(""),
		.about = xstrdup(""),
		.note = xstrdup(""),
		.text = xstrdup(""),
		.invalid = xstrdup("the counts contradict each other"),
	};
	*APPEND(catalog->definitions, catalog->count) = definition;
	hashmap_put(&catalog->by_name, definition->metric.name, definition);
	return definition;
}

static struct metric *define_event_metric(struct catalog *catalog, const char *name,
					  const char *spec, const struct event *event)
{
	struct definition *definition = catalog_define(catalog, name, METRIC_EVENT);
	struct event_scale scale = event_scale(catalog->machine, spec, event);

	replace_string(&definition->metric.text, spec);
	replace_string(&definition->metric.meaning, event->meaning);
	replace_string(&definition->metric.unit, scale.unit);
	definition_bind_event(catalog, definition, event);
	if (!event->unavailable)
		formula_scale(definition->metric.formula, scale.factor);
	return &definition->metric;
}

/* Adds the first version's metric for an event to this version. */
static void copy_event_metric(struct catalog *catalog, const struct metric *original)
{
	struct error err;
	const struct event *event = events_find(catalog->events, original->text, &err);
	struct event missing = { .meaning = original->meaning, .unavailable = err.text };

	/* Reports have already been set up for the original's unit. */
	if (event && !event->unavailable &&
	    strcmp(event_scale(catalog->machine, original->text, event).unit, original->unit) !=
		    0) {
		error_fill(&err, -ENODEV, "its PMU has appeared with a unit; restart to count it");
		event = NULL;
	}
	define_event_metric(catalog, original->name, original->text, event ? event : &missing);
}

static bool has_os_counters_of(const struct machine *machine, const struct machine *other)
{
	struct hashmap names = { 0 };
	bool has = true;

	for (size_t i = 0; i < machine->os_counter_count; i++)
		hashmap_put(&names, machine->os_counters[i].name, &names);
	for (size_t i = 0; has && i < other->os_counter_count; i++)
		has = hashmap_get(&names, other->os_counters[i].name) != NULL;
	hashmap_clear(&names);
	return has;
}

/* Returns true if every formula compiles the same way on both machines. */
static bool compile_alike(const struct machine *a, const struct machine *b)
{
	if (a == b)
		return true;
	if (!definition_same_constants(a, b) || a->family_count != b->family_count)
		return false;
	for (const struct pmu_family *x = a->families; x < a->families + a->family_count; x++) {
		const struct pmu_family *y = machine_family(b, x->name);

		if (!y || x->pmu_count != y->pmu_count || x->format_count != y->format_count ||
		    x->alias_count != y->alias_count)
			return false;
	}
	return has_os_counters_of(a, b) && has_os_counters_of(b, a);
}

/* Every version repeats the first one's additions in the same order, so that metric ids agree. */
static void repeat(struct catalog *version, const struct addition *addition)
{
	struct warnings already_reported = { 0 };

	events_import(version->events, version->first->events);
	if (addition->event)
		copy_event_metric(version, addition->event);
	else
		catalog_load_version(version, &addition->ini, addition->origin, &already_reported);
	warnings_clear(&already_reported);
}

static void remember(struct catalog *first, struct addition addition)
{
	*APPEND(first->additions, first->addition_count) = addition;
	for (struct catalog *version = first->next; version; version = version->next)
		repeat(version, &addition);
}

void catalog_load(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
		  struct warnings *warnings)
{
	catalog_load_version(catalog->first, ini, origin, warnings);
	remember(catalog->first, (struct addition){ .ini = ini_copy(ini), .origin = origin });
}

void catalog_share_events(struct catalog *catalog)
{
	for (struct catalog *version = catalog->first->next; version; version = version->next)
		events_import(version->events, catalog->first->events);
}

const struct catalog *catalog_for(const struct catalog *catalog, struct machine *machine)
{
	struct catalog *first = catalog->first;
	struct catalog *version;

	if (compile_alike(first->machine, machine))
		return first;
	for (version = first->next; version; version = version->next)
		if (compile_alike(version->machine, machine))
			return version;
	version = catalog_new(first->platform, machine);
	version->first = first;
	version->next = first->next;
	first->next = version;
	for (size_t i = 0; i < first->addition_count; i++)
		repeat(version, &first->additions[i]);
	events_import(version->events, first->events);
	return version;
}

/* perf has names of its own for a few events. Returns the metric that replaces one, or NULL. */
static const char *metric_for_perf_name(const char *name)
{
	static const char *const names[][2] = {
		{ "llc_misses.mem_read", "mem.read" },
		{ "llc_misses.mem_write", "mem.write" },
		{ "llc_misses.pcie_read", "pcie.in.read" },
		{ "llc_misses.pcie_write", "pcie.in.write" },
		{ "upi_data_bandwidth_tx", "upi.tx" },
		{ "qpi_data_bandwidth_tx", "upi.tx" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strcasecmp(name, names[i][0]) == 0)
			return names[i][1];
	return NULL;
}

const struct metric *catalog_event_metric(struct catalog *catalog, const char *name,
					  const char *spec, struct error *err)
{
	const struct event *event = events_find(catalog->events, spec, err);
	const struct metric *known = catalog_metric(catalog, name);
	const struct metric *metric;

	if (!event && err->code == -ENOENT && metric_for_perf_name(spec)) {
		error_fill(
			err, -ENOENT,
			"perf defines '%s' only for some Xeons, and no perf here lists it for %s; "
			"use -m %s",
			spec, catalog->platform->name, metric_for_perf_name(spec));
	} else if (!event && err->code == -ENOENT) {
		struct suggestion suggestion = { .typed = spec };

		events_suggest(catalog->events, &suggestion);
		suggest_error(&suggestion, "event", err);
		events_add_advice(catalog->events, err);
	}
	if (!event)
		return NULL;
	if (known && known->origin == METRIC_EVENT && strcmp(known->name, name) != 0)
		known = NULL;
	if (known && known->origin == METRIC_EVENT && strcmp(known->text, spec) == 0)
		return known;
	if (known) {
		error_fill(err, ERROR_USAGE, "the name '%s' is taken by another metric", name);
		return NULL;
	}
	metric = define_event_metric(catalog, name, spec, event);
	remember(catalog, (struct addition){ .event = metric });
	return metric;
}

const struct metric *catalog_metric(const struct catalog *catalog, const char *name)
{
	const struct definition *definition = hashmap_get(&catalog->by_name, name);

	for (const struct definition *twin = definition; twin; twin = twin->twin)
		if (strcmp(twin->metric.name, name) == 0)
			return &twin->metric;
	return definition ? &definition->metric : NULL;
}

size_t catalog_count(const struct catalog *catalog)
{
	return catalog->count;
}

const struct metric *catalog_at(const struct catalog *catalog, size_t id)
{
	return &catalog->definitions[id]->metric;
}

struct events *catalog_events(const struct catalog *catalog)
{
	return catalog->events;
}

const char *fact_name(enum fact fact)
{
	static const char *const names[FACTS] = {
		[FACT_CPUS] = "cpus",
		[FACT_CORES] = "cores",
		[FACT_LINK_CAPACITY] = "link_capacity",
		[FACT_LINK_BEST] = "link_best",
		[FACT_LINK_LANES] = "link_lanes",
		[FACT_LINK_BEST_LANES] = "link_best_lanes",
	};

	return names[fact];
}

struct encoding operand_encoding(const struct operand *operand)
{
	struct encoding encoding = operand->event->encoding;

	if (operand->function == READ_ONE && !encoding_is_os(&encoding))
		encoding.box = BOX_ONE_PER_SOCKET;
	return encoding;
}

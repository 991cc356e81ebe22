#include "backend/metrics/catalog.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/events/scale.h"
#include "backend/metrics/definition.h"

struct catalog *catalog_new(const struct platform *platform, struct machine *machine)
{
	struct catalog *catalog = xcalloc(1, sizeof(*catalog));
	struct warnings kept_as_reasons = { 0 };

	catalog->first = catalog;
	catalog->platform = platform;
	catalog->machine = machine_ref(machine);
	catalog->events = events_new(platform, machine);
	catalog_load_version(catalog, &platform->ini, METRIC_BUILT_IN, &kept_as_reasons);
	warnings_clear(&kept_as_reasons);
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
	catalog_free_additions(catalog);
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

void catalog_copy_event_metric(struct catalog *catalog, const struct metric *original)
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

const struct metric *catalog_event_metric(struct catalog *catalog, const char *name,
					  const char *spec, struct error *err)
{
	const struct event *event = events_find(catalog->events, spec, err);
	const struct metric *known = catalog_metric(catalog, name);
	const struct metric *metric;

	if (!event && err->code == -ENOENT) {
		struct suggestion suggestion = { .typed = spec };

		events_suggest(catalog->events, &suggestion);
		suggest_error(&suggestion, "event", err);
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
	catalog_share_event_metric(catalog, metric);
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
		encoding.box = BOX_ONE_A_SOCKET;
	return encoding;
}

#include "backend/record/metrics_record.h"

#include <stdlib.h>
#include <string.h>

#include "backend/metrics/formula_print.h"
#include "backend/record/records.h"

/* The record is a list of items, each of which starts with one of these. */
enum item_type {
	ITEM_END = 0,
	ITEM_EVENT = 1,
	ITEM_USER_KEY = 2, /* one line of a [metric NAME] section */
	ITEM_INTEL_KEY = 3,
	ITEM_REQUESTED = 4,
};

enum { ITEM_LIMIT = 1 << 14, ITEM_STRINGS = 3 };

/*
 * Every item has three strings, whose meaning depends on its type:
 *   ITEM_EVENT    name, meaning, why it is unavailable; and `encoding`
 *   ITEM_*_KEY    metric, key, value
 *   ITEM_REQUESTED metric, the event whose rate it is or "", kinds of place; and `group`
 */
struct metrics_item {
	enum item_type type;
	const char *strings[ITEM_STRINGS];
	struct encoding encoding;
	int group;
};

struct item_writer {
	struct text *out;
	size_t count;
	struct hashmap events; /* the names that are already written */
	struct hashmap metrics;
};

static void put_item(struct item_writer *writer, struct metrics_item item)
{
	writer->count++;
	wire_put(writer->out, item.type);
	for (size_t i = 0; i < ITEM_STRINGS; i++)
		wire_put_string(writer->out, item.strings[i]);
	if (item.type == ITEM_EVENT)
		record_put_encoding(writer->out, &item.encoding);
	if (item.type == ITEM_REQUESTED)
		wire_put(writer->out, item.group);
}

static bool get_item(struct wire *wire, struct metrics_item *item)
{
	item->type = wire_get(wire, ITEM_REQUESTED);
	for (size_t i = 0; i < ITEM_STRINGS && item->type != ITEM_END; i++)
		item->strings[i] = wire_get_string(wire);
	if (item->type == ITEM_EVENT)
		item->encoding = record_get_encoding(wire);
	if (item->type == ITEM_REQUESTED)
		item->group = (int)wire_get(wire, ITEM_LIMIT);
	return item->type != ITEM_END && !wire->bad;
}

/* Adds `name` to `seen`, and returns true if it was not there yet. */
static bool is_new(struct hashmap *seen, const char *name)
{
	bool known = hashmap_get(seen, name);

	hashmap_put(seen, name, seen);
	return !known;
}

static void put_event(struct item_writer *writer, const char *name, const struct event *event)
{
	if (event && is_new(&writer->events, name))
		put_item(writer,
			 (struct metrics_item){ ITEM_EVENT,
						{ name, event->meaning, event->unavailable },
						.encoding = event->encoding });
}

static void put_key(struct item_writer *writer, const struct metric *metric, const char *key,
		    const char *value)
{
	enum item_type type = metric->origin == METRIC_INTEL ? ITEM_INTEL_KEY : ITEM_USER_KEY;

	put_item(writer, (struct metrics_item){ type, .strings = { metric->name, key, value } });
}

static char *name_kinds(unsigned int kinds)
{
	struct text names = { 0 };

	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		if (kinds & KIND(kind))
			text_add_item(&names, " ", place_kind_name(kind));
	return text_take(&names);
}

static void put_kinds(struct item_writer *writer, const struct metric *metric, const char *key,
		      unsigned int kinds)
{
	char *names = name_kinds(kinds);

	put_key(writer, metric, key, names);
	free(names);
}

static void put_definition(struct item_writer *writer, const struct metric *metric);

/* Writes the formula with its terms expanded, and then the events and metrics that it names. */
static void put_formula(struct item_writer *writer, const struct metric *metric, const char *key,
			const struct metric *part)
{
	const struct formula *formula = part->portable ? part->portable->formula : part->formula;
	const struct operand *operands = part->portable ? part->portable->operands : part->operands;
	char **inputs = xcalloc(formula->input_count, sizeof(*inputs));
	char *text;

	for (size_t i = 0; i < formula->input_count; i++)
		inputs[i] = xasprintf(formula->inputs[i].function ? "%s(\"%s\")" : "%s\"%s\"",
				      input_function_name(formula->inputs[i].function),
				      formula->inputs[i].name);
	text = formula_print(formula, inputs, DIALECT_EXACT);
	put_key(writer, metric, key, text);
	for (size_t i = 0; i < formula->input_count; i++) {
		put_event(writer, formula->inputs[i].name, operands[i].event);
		put_definition(writer, operands[i].metric);
		free(inputs[i]);
	}
	free(inputs);
	free(text);
}

static void put_definition(struct item_writer *writer, const struct metric *metric)
{
	if (!metric || metric->origin == METRIC_BUILT_IN || metric->origin == METRIC_EVENT ||
	    !is_new(&writer->metrics, metric->name))
		return;
	put_key(writer, metric, "title", metric->title);
	put_key(writer, metric, "unit", metric->unit);
	put_key(writer, metric, "meaning", metric->meaning);
	if (metric->unavailable)
		put_key(writer, metric, "lacks", metric->unavailable);
	if (metric->unavailable && !metric->portable)
		return;
	put_key(writer, metric, "invalid", metric->invalid);
	put_key(writer, metric, "add_up", place_kind_name(metric->add_up));
	put_kinds(writer, metric, "places",
		  metric->portable ? metric->portable->places : metric->kinds);
	if (metric->portable && metric->portable->smt_places != KINDS_ALL)
		put_kinds(writer, metric, "smt_places", metric->portable->smt_places);
	put_formula(writer, metric, "formula", metric);
	if (metric->check)
		put_formula(writer, metric, "valid", metric->check);
	if (metric->threshold)
		put_formula(writer, metric, "threshold", metric->threshold);
	if (metric->parent)
		put_key(writer, metric, "parent", metric->parent->name);
	put_definition(writer, metric->parent);
}

bool metrics_record_put(struct text *out, const struct metric_set *metrics)
{
	struct item_writer writer = { .out = out };

	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric *metric = metrics->items[i].metric;
		const char *spec = metric->origin == METRIC_EVENT ? metric->text : "";
		char *kinds = name_kinds(metrics->items[i].kinds);
		struct event unavailable_event = { .meaning = metric->meaning,
						   .unavailable = metric->unavailable };

		if (*spec)
			put_event(&writer, spec,
				  metric->unavailable ? &unavailable_event
						      : metric->operands->event);
		put_definition(&writer, metric);
		put_item(&writer, (struct metrics_item){ ITEM_REQUESTED,
							 { metric->name, spec, kinds },
							 .group = metrics->items[i].group });
		free(kinds);
	}
	wire_put(out, ITEM_END);
	hashmap_clear(&writer.events);
	hashmap_clear(&writer.metrics);
	return writer.count <= ITEM_LIMIT;
}

bool metrics_record_is_valid(struct wire wire)
{
	struct metrics_item item;

	for (size_t count = 0; get_item(&wire, &item); count++)
		if (count == ITEM_LIMIT)
			return false;
	return !wire.bad;
}

static void add_definitions(struct wire wire, struct catalog *catalog, enum item_type type,
			    struct warnings *warnings)
{
	struct ini ini = { 0 };

	for (struct metrics_item item; get_item(&wire, &item);)
		if (item.type == type && !catalog_metric(catalog, item.strings[0]))
			*APPEND(ini.entries, ini.count) = (struct ini_entry){
				.section = xasprintf("metric %s", item.strings[0]),
				.key = xstrdup(item.strings[1]),
				.value = xstrdup(item.strings[2]),
				.file = "the recording",
			};
	catalog_load(catalog, &ini, type == ITEM_INTEL_KEY ? METRIC_INTEL : METRIC_USER, warnings);
	ini_clear(&ini);
}

static void add_requested(const struct metrics_item *item, struct catalog *catalog,
			  struct metric_set *metrics, struct warnings *warnings)
{
	const char *name = item->strings[0], *spec = item->strings[1];
	struct error err = { .text = "this uncoretop does not know it" };
	const struct metric *metric = *spec ? catalog_event_metric(catalog, name, spec, &err)
					    : catalog_metric(catalog, name);
	unsigned int kinds = 0;

	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		kinds |= has_word(item->strings[2], place_kind_name(kind)) ? KIND(kind) : 0;
	if (metric)
		metric_set_add(metrics, metric, kinds)->group = item->group;
	else
		warnings_add(warnings, "%s was recorded, but is left out: %s", name, err.text);
}

void metrics_record_get(struct wire wire, struct catalog *catalog, struct metric_set *metrics,
			struct warnings *warnings)
{
	struct wire events = wire;

	for (struct metrics_item item; get_item(&events, &item);) {
		struct event event = { 0 };

		if (item.type != ITEM_EVENT)
			continue;
		event.encoding = item.encoding;
		event.unavailable = *item.strings[2] ? xstrdup(item.strings[2]) : NULL;
		events_add(catalog_events(catalog), &event, item.strings[0], item.strings[1],
			   EVENT_TYPED);
	}
	add_definitions(wire, catalog, ITEM_INTEL_KEY, warnings);
	add_definitions(wire, catalog, ITEM_USER_KEY, warnings);
	for (struct metrics_item item; get_item(&wire, &item);)
		if (item.type == ITEM_REQUESTED)
			add_requested(&item, catalog, metrics, warnings);
}

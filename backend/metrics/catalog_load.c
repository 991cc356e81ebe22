/* This file reads [terms] and [metric NAME] sections into the catalogue. */
#include <errno.h>
#include <stddef.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/metrics/definition.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

enum key_type { KEY_TEXT, KEY_FORMULA, KEY_FLAG, KEY_PLACES, KEY_ADD_UP };

static const struct key {
	const char *name;
	enum key_type type;
	size_t offset;
} keys[] = {
	{ "title", KEY_TEXT, offsetof(struct definition, metric.title) },
	{ "unit", KEY_TEXT, offsetof(struct definition, metric.unit) },
	{ "meaning", KEY_TEXT, offsetof(struct definition, metric.meaning) },
	{ "about", KEY_TEXT, offsetof(struct definition, metric.about) },
	{ "note", KEY_TEXT, offsetof(struct definition, metric.note) },
	{ "invalid", KEY_TEXT, offsetof(struct definition, metric.invalid) },
	{ "lacks", KEY_TEXT, offsetof(struct definition, lacks) },
	{ "formula", KEY_FORMULA, offsetof(struct definition, formula) },
	{ "valid", KEY_FORMULA, offsetof(struct definition, valid) },
	{ "threshold", KEY_FORMULA, offsetof(struct definition, threshold) },
	{ "parent", KEY_FORMULA, offsetof(struct definition, parent) },
	{ "capacity", KEY_FLAG, offsetof(struct definition, metric.capacity) },
	{ "headline", KEY_FLAG, offsetof(struct definition, metric.always_on) },
	{ "long_turn", KEY_FLAG, offsetof(struct definition, metric.extra_time) },
	{ "places", KEY_PLACES, offsetof(struct definition, places) },
	{ "smt_places", KEY_PLACES, offsetof(struct definition, smt_places) },
	{ "add_up", KEY_ADD_UP, 0 },
};

static int parse_kinds(const char *list, unsigned int *kinds, struct error *err)
{
	char word[32];

	for (*kinds = 0; next_word(&list, word, sizeof(word));) {
		struct suggestion suggestion = { .typed = word };
		enum place_kind kind = PLACE_SYSTEM;

		while (kind < PLACE_KINDS && strcasecmp(word, place_kind_name(kind)) != 0)
			suggest_add_candidate(&suggestion, place_kind_name(kind++));
		if (kind == PLACE_KINDS)
			return suggest_error(&suggestion, "kind of place", err);
		*kinds |= KIND(kind);
	}
	return 0;
}

static int set_key(struct definition *definition, const struct key *key,
		   const struct ini_entry *entry, struct error *err)
{
	void *field = (char *)definition + key->offset;
	unsigned int kinds;

	if (key->type == KEY_TEXT) {
		replace_string(field, ini_plain(entry));
	} else if (key->type == KEY_FORMULA) {
		*(const struct ini_entry **)field = *entry->value ? entry : NULL;
	} else if (key->type == KEY_FLAG) {
		if (!parse_bool(ini_plain(entry), field))
			return error_set(err, ERROR_USAGE, "%s must be yes or no", key->name);
	} else if (parse_kinds(ini_plain(entry), &kinds, err) < 0) {
		return ERROR_USAGE;
	} else if (key->type == KEY_PLACES) {
		*(unsigned int *)field = kinds ? kinds : KINDS_ALL;
	} else if (__builtin_popcount(kinds) > 1) {
		return error_set(err, ERROR_USAGE, "add_up takes one kind of place");
	} else {
		definition->metric.add_up = kinds ? __builtin_ctz(kinds) : PLACE_SYSTEM;
	}
	return 0;
}

static int add_to_metric(struct catalog *catalog, const char *name, const struct ini_entry *entry,
			 enum metric_origin origin, struct error *err)
{
	struct definition *definition = hashmap_get(&catalog->by_name, name);
	struct suggestion suggestion = { .typed = entry->key };

	if (name[strspn(name, NAME_BYTES)])
		return error_set(err, ERROR_USAGE,
				 "'%s': a metric's name has only letters, digits, '_' and '.'",
				 name);
	if (definition && definition->state != DEFINITION_FRESH)
		return error_set(err, ERROR_USAGE, "%s is already a metric; choose another name",
				 name);
	if (!definition) {
		definition = catalog_define(catalog, name, origin);
		definition->first = entry;
	}
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (strcasecmp(entry->key, keys[i].name) == 0)
			return set_key(definition, &keys[i], entry, err);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		suggest_add_candidate(&suggestion, keys[i].name);
	return suggest_error(&suggestion, "key", err);
}

/* A term that is empty, or may have lost a continuation line, removes an earlier definition. */
static void add_term(struct catalog *catalog, const struct ini_entry *entry)
{
	char *name = xstrdup(entry->key);
	char *text = xstrdup(entry->lost_line ? "" : formula_of_entry(entry));

	*APPEND(catalog->term_strings, catalog->term_string_count) = name;
	*APPEND(catalog->term_strings, catalog->term_string_count) = text;
	hashmap_put(&catalog->terms, name, *text ? text : NULL);
}

/* A formula that lost a continuation line often still compiles, and would give a wrong number. */
static void check_whole(struct definition *definition, struct warnings *warnings)
{
	const struct ini_entry *parts[] = { definition->formula, definition->valid,
					    definition->threshold };
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (!parts[i] || ini_check_whole(parts[i], &err) == 0)
			continue;
		ini_warn(parts[i], warnings, "%s", err.text);
		if (parts[i] == definition->threshold) {
			definition->threshold = NULL;
			return;
		}
		definition->state = DEFINITION_DONE;
		definition->metric.unavailable =
			xasprintf("%s:%d: %s", parts[i]->file, parts[i]->line, err.text);
		return;
	}
}

/* A part is a hidden metric that holds the `valid` or `threshold` formula of its owner. */
static struct definition *define_part(struct catalog *catalog, const struct metric *owner,
				      const struct ini_entry *entry)
{
	struct definition *part;
	char *name;

	if (!entry)
		return NULL;
	name = xasprintf("_%s %s", owner->name, entry->key);
	part = catalog_define(catalog, name, owner->origin);
	part->formula = entry;
	free(name);
	return part;
}

/* The parts of an unavailable metric are never compiled. */
static void finish_part(struct definition *part)
{
	if (!part)
		return;
	if (part->state == DEFINITION_FRESH)
		part->metric.unavailable = xstrdup("the metric that it belongs to is unavailable");
	part->state = DEFINITION_DONE;
	part->formula = NULL;
}

/* A threshold may use its own metric, so it is compiled after all of them. */
static void finish(struct catalog *catalog, struct definition *definition,
		   struct warnings *warnings)
{
	struct metric *metric = &definition->metric;

	if (definition->parent) {
		const struct ini_entry *entry = definition->parent;
		const struct metric *parent = catalog_metric(catalog, ini_plain(entry));
		const struct metric *above = parent;

		while (above && above != metric)
			above = above->parent;
		if (!parent)
			ini_warn(entry, warnings, "unknown metric '%s'", entry->value);
		else if (above)
			ini_warn(entry, warnings, "%s would be its own ancestor", above->name);
		else
			metric->parent = parent;
	}
	if (definition->threshold && !metric->unavailable)
		metric->threshold = definition_compile_part(catalog, metric,
							    definition->threshold_part, warnings);
	finish_part(definition->valid_part);
	finish_part(definition->threshold_part);
	definition->first = definition->formula = definition->valid = NULL;
	definition->threshold = definition->parent = NULL;
}

void catalog_load_version(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
			  struct warnings *warnings)
{
	size_t first = catalog->count;
	size_t end;

	if (origin != METRIC_BUILT_IN)
		events_load(catalog->events, ini, warnings);
	for (const struct ini_entry *entry = ini->entries; entry < ini->entries + ini->count;
	     entry++) {
		const char *name = after_prefix(entry->section, "metric ");
		struct error err;

		if (strcasecmp(entry->section, "terms") == 0)
			add_term(catalog, entry);
		else if (name && add_to_metric(catalog, name, entry, origin, &err) < 0)
			ini_warn(entry, warnings, "%s", err.text);
	}
	end = catalog->count;
	for (size_t id = first; id < end; id++) {
		struct definition *definition = catalog->definitions[id];

		check_whole(definition, warnings);
		definition->valid_part =
			define_part(catalog, &definition->metric, definition->valid);
		definition->threshold_part =
			define_part(catalog, &definition->metric, definition->threshold);
	}
	for (size_t id = first; id < end; id++)
		definition_compile(catalog, catalog->definitions[id], warnings);
	for (size_t id = first; id < end; id++)
		finish(catalog, catalog->definitions[id], warnings);
}

/* This header is private to the folder. It holds the catalogue's internal state. */
#pragma once

#include <stdlib.h>

#include "backend/metrics/catalog.h"

enum { METRIC_NESTING_LIMIT = 32 };

enum definition_state { DEFINITION_FRESH, DEFINITION_COMPILING, DEFINITION_DONE };

struct definition {
	struct metric metric;
	enum definition_state state;
	int nesting; /* the length of the longest chain of metrics that it depends on */
	unsigned int places;
	unsigned int smt_places; /* This mask narrows `places` while SMT is on. */
	char *lacks;		 /* the reason to show if the metric is unavailable, or NULL */
	const struct definition *twin; /* one whose name differs only in case, as :h and :H do */

	/* Parts exist even for an unavailable metric, so that ids are the same on any machine. */
	struct definition *valid_part;
	struct definition *threshold_part;

	/* These entries are valid only while the metric's file is being loaded. */
	const struct ini_entry *first;
	const struct ini_entry *formula;
	const struct ini_entry *valid;
	const struct ini_entry *threshold;
	const struct ini_entry *parent;
};

struct catalog {
	const struct platform *platform;
	struct machine *machine;
	struct events *events;
	struct definition **definitions;
	size_t count;
	struct hashmap by_name;
	struct hashmap terms;
	char **term_strings;
	size_t term_string_count;

	struct catalog *first; /* the version that catalog_new() returned, which owns the others */
	struct catalog *next;
	struct addition *additions; /* only in the first version */
	size_t addition_count;
};

/* Does the work of catalog_load() in this version only. */
void catalog_load_version(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
			  struct warnings *warnings);

/*
 * Returns the portable form of a metric that has just been compiled, or NULL if it needs none or
 * none can be made. `scope` supplies the terms and has().
 */
struct portable_formula *portable_formula_new(struct catalog *catalog,
					      const struct definition *definition,
					      struct formula_scope scope);
void portable_formula_free(struct portable_formula *portable);

/* Returns true if the constants of formulas, such as `smt`, are the same on both machines. */
bool definition_same_constants(const struct machine *a, const struct machine *b);

/* Adds a metric with empty strings and no formula. */
struct definition *catalog_define(struct catalog *catalog, const char *name,
				  enum metric_origin origin);

/* Drops quotes that are around a whole formula, and keeps those that mark one event's name. */
const char *formula_of_entry(const struct ini_entry *entry);

/* Compiles the metric and those that it uses. A mistake adds a warning and makes it unavailable. */
void definition_compile(struct catalog *catalog, struct definition *definition,
			struct warnings *warnings);

/* Compiles the owner's threshold or validity test. Returns NULL if that is unavailable. */
const struct metric *definition_compile_part(struct catalog *catalog, const struct metric *owner,
					     struct definition *part, struct warnings *warnings);

/* Makes the metric the rate of one event. */
void definition_bind_event(struct catalog *catalog, struct definition *definition,
			   const struct event *event);

static inline void replace_string(char **field, const char *text)
{
	free(*field);
	*field = xstrdup(text);
}

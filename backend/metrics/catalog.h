/*
 * This folder defines metrics, and compiles their formulas for a machine.
 *
 *   catalog.c       keeps the catalogue of metrics, and catalog_load.c reads them from INI files
 *   definition.c    resolves the names in a metric's formula, and finds where it has a value
 *   formula.c       compiles formulas, which formula_run.c evaluates and formula_print.c prints
 *   portable.c      keeps a machine-independent form of a formula for recordings
 *   metric_set.c    turns a set of metrics into a request for counters
 *   value.h         defines the result of a formula: a number with a status
 *
 * When the machine changes, as when SMT is turned on, the catalogue gains a version compiled for
 * the new machine. A metric has the same id in every version. Only one thread may use a catalogue.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/metrics/formula.h"
#include "backend/plan/request.h"

enum metric_origin { METRIC_BUILT_IN, METRIC_USER, METRIC_INTEL, METRIC_EVENT };

/* A fact is a property of a place that formulas can read from the machine description. */
enum fact {
	FACT_CPUS,
	FACT_CORES,
	FACT_LINK_CAPACITY,
	FACT_LINK_BEST,
	FACT_LINK_LANES,
	FACT_LINK_BEST_LANES,
	FACTS
};

/* An operand binds one input of a formula to an event, to a metric, or else to a fact. */
struct operand {
	const struct event *event;
	const struct metric *metric;
	enum fact fact;
	enum input_function function;
};

/* In a portable formula, constants such as `smt` are still names, so it suits any machine. */
struct portable_formula {
	struct formula *formula;
	struct operand *operands; /* zeroed for a constant, and for a name that is not known here */
	unsigned int places;
	unsigned int smt_places;
};

/* Strings other than `unavailable` are never NULL. A metric lives as long as its catalogue. */
struct metric {
	size_t id; /* its position in the catalogue */
	enum metric_origin origin;
	char *name;    /* A name that starts with '_' marks a helper metric, which is not listed. */
	char *title;   /* "Memory bound" */
	char *unit;    /* "B/s", "1/s", "share", "ns", "Hz", "W", "B" or "" */
	char *meaning; /* one line */
	char *about;   /* a paragraph */
	char *note;    /* errata, and what is inference or unconfirmed */
	char *text;    /* the formula as written */
	char *invalid; /* the reason to show when `check` fails */

	char *unavailable; /* why this machine cannot measure it; if NULL, the next fields are set
			    */
	struct formula *formula;
	struct operand *operands; /* one for each of the formula's inputs */
	unsigned int kinds;	  /* the kinds of place at which it has a value */
	enum place_kind add_up; /* It is evaluated at this kind and summed, unless PLACE_SYSTEM. */
	bool capacity;		/* It is a limit with the unit of a rate, so it has no total. */
	bool always_on;		/* Its events are exempt from multiplexing. */
	bool extra_time; /* It is a small difference of large counts, so it gets a longer mux slot.
			  */

	/* Recordings store this. It is NULL for a built-in metric, or if it equals `formula`. */
	struct portable_formula *portable;

	/* Each of these may be NULL. */
	const struct metric *check;	/* Where this is 0, the metric has no value. */
	const struct metric *threshold; /* Where this is not 0, the value deserves attention. */
	const struct metric *parent;	/* the node above it in the top-down tree */
};

struct catalog;

/* Returns a catalogue of all built-in metrics. Those that the platform lacks are unavailable. */
struct catalog *catalog_new(const struct platform *platform, struct machine *machine);
void catalog_free(struct catalog *catalog);

/*
 * Returns the version for `machine`, and compiles one if there is none yet. The version lives as
 * long as the first one, and also receives whatever is added to the first one later.
 */
const struct catalog *catalog_for(const struct catalog *catalog, struct machine *machine);

/* Passes events that were added directly to catalog_events() on to the other versions. */
void catalog_share_events(struct catalog *catalog);

/*
 * Adds the [events FAMILY], [terms] and [metric NAME] sections of `ini`, whose metrics may use
 * each other in any order. A metric with a mistake adds a warning, and is kept as unavailable.
 */
void catalog_load(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
		  struct warnings *warnings);

/* Returns a metric called `name` that is the rate of one event, or NULL if `spec` is invalid. */
const struct metric *catalog_event_metric(struct catalog *catalog, const char *name,
					  const char *spec, struct error *err);

/* Finds a metric in any letter case, preferring an exact match. Returns NULL if there is none. */
const struct metric *catalog_metric(const struct catalog *catalog, const char *name);

size_t catalog_count(const struct catalog *catalog);
const struct metric *catalog_at(const struct catalog *catalog, size_t id);

struct events *catalog_events(const struct catalog *catalog);

/* Returns the name by which formulas refer to a fact. */
const char *fact_name(enum fact fact);

/* Returns the encoding to count for an operand that is an event. */
struct encoding operand_encoding(const struct operand *operand);

static inline bool metric_is_listed(const struct metric *metric)
{
	return metric->name[0] != '_';
}

/*
 * The metrics that can be asked for, each compiled for one machine. When the machine changes, as
 * when SMT is turned on, the catalogue gains a version that is compiled for the new one. A metric
 * has the same id in every version. Used by one thread only.
 */
#pragma once

#include "backend/events/events.h"
#include "backend/metrics/formula.h"
#include "backend/plan/request.h"

enum metric_origin { METRIC_BUILT_IN, METRIC_USER, METRIC_INTEL, METRIC_EVENT };

/* What the machine description says of a place, by the name that formulas use. */
enum fact {
	FACT_CPUS,
	FACT_CORES,
	FACT_LINK_CAPACITY,
	FACT_LINK_BEST,
	FACT_LINK_LANES,
	FACT_LINK_BEST_LANES,
	FACTS
};

/* What one of a formula's inputs stands for: an event, a metric, or else a fact. */
struct operand {
	const struct event *event;
	const struct metric *metric;
	enum fact fact;
	enum input_function function;
};

/* A formula in which constants such as `smt` are still names, so that it suits any machine. */
struct portable_formula {
	struct formula *formula;
	struct operand *operands; /* zeroed for a constant, and for a name that is not known here */
	unsigned int places;
	unsigned int smt_places;
};

/* Every string is there, if only as "". A metric lasts as long as its catalogue. */
struct metric {
	size_t id; /* its position in the catalogue */
	enum metric_origin origin;
	char *name;    /* one that starts with '_' is a step towards others, and is not listed */
	char *title;   /* "Memory bound" */
	char *unit;    /* "B/s", "1/s", "share", "ns", "Hz", "W", "B" or "" */
	char *meaning; /* one line */
	char *about;   /* a paragraph */
	char *note;    /* errata, and what is inference or unconfirmed */
	char *text;    /* the formula as written */
	char *invalid; /* what it means when `check` fails */

	char *unavailable; /* why this machine cannot have it, or NULL if what follows is set */
	struct formula *formula;
	struct operand *operands; /* one for each of the formula's inputs */
	unsigned int kinds;	  /* of place at which it has a value */
	enum place_kind add_up;	  /* worked out there and summed above; PLACE_SYSTEM for none */
	bool capacity;		  /* a limit in the unit of a rate, which adds up to no total */
	bool always_on;		  /* keeps its counters while others take turns */
	bool extra_time; /* a small difference of large counts, which needs more time to settle */

	/* For recordings. NULL for a built-in metric, or if `formula` says as much. */
	struct portable_formula *portable;

	const struct metric *check;	/* where this is 0 there is no value; or NULL */
	const struct metric *threshold; /* not 0 where the value deserves attention; or NULL */
	const struct metric *parent;	/* in the top-down tree; or NULL */
};

struct catalog;

/* With the built-in metrics, all of which exist on every platform, if only as unavailable. */
struct catalog *catalog_new(const struct platform *platform, struct machine *machine);
void catalog_free(struct catalog *catalog);

/*
 * Returns the version that suits `machine`, and compiles it if there is none yet. It lasts as long
 * as the first version, and also gets whatever is added to that later.
 */
const struct catalog *catalog_for(const struct catalog *catalog, struct machine *machine);

/* Passes events that were added directly to catalog_events() on to the other versions. */
void catalog_share_events(struct catalog *catalog);

/*
 * Adds the [events FAMILY], [terms] and [metric NAME] sections of `ini`, whose metrics may use
 * each other in any order. A metric with a mistake is noted and kept as unavailable.
 */
void catalog_load(struct catalog *catalog, const struct ini *ini, enum metric_origin origin,
		  struct warnings *warnings);

/* The metric, called `name`, that is the rate of one event. NULL for a mistake in `spec`. */
const struct metric *catalog_event_metric(struct catalog *catalog, const char *name,
					  const char *spec, struct error *err);

/* In any letter case, though an exact match comes first; NULL if there is none. */
const struct metric *catalog_metric(const struct catalog *catalog, const char *name);

size_t catalog_count(const struct catalog *catalog);
const struct metric *catalog_at(const struct catalog *catalog, size_t id);

struct events *catalog_events(const struct catalog *catalog);

/* The name that formulas use. */
const char *fact_name(enum fact fact);

/* What has to be counted for an operand that is an event. */
struct encoding operand_encoding(const struct operand *operand);

static inline bool metric_is_listed(const struct metric *metric)
{
	return metric->name[0] != '_';
}

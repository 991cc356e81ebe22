/* All that the picker has to offer, and the part of it that matches what is typed. */
#pragma once

#include "backend/events/search.h"
#include "backend/metrics/metric_set.h"

enum shelf {
	SHELF_ALL,
	SHELF_CHA,
	SHELF_IMC,
	SHELF_IIO,
	SHELF_UPI,
	SHELF_CORE,
	SHELF_KERNEL,
	SHELF_OTHER,
	SHELF_METRICS,
	SHELVES
};

/* An event, a metric, both for an event that has been chosen, or neither for one being typed. */
struct offer {
	const char *name;
	const char *meaning;
	const char *unavailable;
	const struct event *event;
	const struct metric *metric;
	enum shelf shelf;
};

/* Starts zeroed. It points into the catalogue. */
struct offers {
	struct offer *items;
	size_t count;
	struct search search;
	int stock[SHELVES];	    /* how many offers each holds */
	bool countable[SHELVES];    /* whether this machine can count any of them */
	const struct offer **shown; /* the available ones first */
	int shown_count;
	enum shelf shelf; /* that they come from */
	struct offer typed;
};

const char *shelf_name(enum shelf shelf);

/* The shelf that belongs to the view so named. */
enum shelf shelf_of_view(const char *view);

/* Lists the catalogue afresh, with what is chosen first. */
void offers_list(struct offers *offers, const struct catalog *catalog, const struct want *chosen);

/*
 * Shows the matches on a shelf; if it has none, those on any; and if there are none at all and
 * `query` is in perf's syntax, that itself. `query` must last as long as they are shown.
 */
void offers_match(struct offers *offers, const char *query, enum shelf shelf);

void offers_clear(struct offers *offers);

/* All that the picker has to offer, and the part of it that matches what is typed. */
#pragma once

#include "backend/events/search.h"
#include "backend/metrics/metric_set.h"

enum category {
	CATEGORY_ALL,
	CATEGORY_CHA,
	CATEGORY_IMC,
	CATEGORY_IIO,
	CATEGORY_UPI,
	CATEGORY_CORE,
	CATEGORY_KERNEL,
	CATEGORY_OTHER,
	CATEGORY_METRICS,
	CATEGORIES
};

/* An event, a metric, both for an event that has been chosen, or neither for one being typed. */
struct picker_item {
	const char *name;
	const char *meaning;
	const char *unavailable;
	const struct event *event;
	const struct metric *metric;
	enum category category;
};

/* Starts zeroed. It points into the catalogue. */
struct picker_items {
	struct picker_item *items;
	size_t count;
	struct search search;
	int stock[CATEGORIES];		  /* how many offers each holds */
	bool countable[CATEGORIES];	  /* whether this machine can count any of them */
	const struct picker_item **shown; /* the available ones first */
	int shown_count;
	enum category category; /* that they come from */
	struct picker_item typed;
};

const char *category_name(enum category category);

/* The shelf that belongs to the view so named. */
enum category category_of_view(const char *view);

/* Lists the catalogue afresh, with what is chosen first. */
void picker_items_list(struct picker_items *offers, const struct catalog *catalog,
		       const struct metric_set *chosen);

/*
 * Shows the matches on a shelf; if it has none, those on any; and if there are none at all and
 * `query` is in perf's syntax, that itself. `query` must last as long as they are shown.
 */
void picker_items_match(struct picker_items *offers, const char *query, enum category category);

void picker_items_clear(struct picker_items *offers);

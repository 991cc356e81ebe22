/*
 * The event picker has three files: picker_items.c lists and searches the events and metrics,
 * picker.c handles keys, and picker_draw.c draws the result.
 */
#pragma once

#include "backend/events/search.h"
#include "tui/ui.h"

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

/* An item has an event, a metric, both (a chosen event), or neither (an event being typed). */
struct picker_item {
	const char *name;
	const char *meaning;
	const char *unavailable;
	const struct event *event;
	const struct metric *metric;
	enum category category;
};

/* The items point into the catalog, which must outlive them. */
struct picker_items {
	struct picker_item *items;
	size_t count;
	struct search search;
	int totals[CATEGORIES];		  /* the number of items per category */
	bool countable[CATEGORIES];	  /* true if any item of the category is available */
	const struct picker_item **shown; /* the matches, with available ones first */
	int shown_count;
	enum category category; /* the category of the matches */
	struct picker_item typed;
};

const char *category_name(enum category category);

/* Returns the category that the picker opens on in the named view. */
enum category category_of_view(const char *view);

/* Lists every event and metric of the catalog, starting with the chosen ones. */
void picker_items_list(struct picker_items *list, const struct catalog *catalog,
		       const struct metric_set *chosen);

/*
 * Searches one category, or all of them if that finds nothing. If there is still no match, a query
 * in perf's event syntax becomes the only item. `query` must outlive the results.
 */
void picker_items_match(struct picker_items *list, const char *query, enum category category);

void picker_items_clear(struct picker_items *list);

struct picker {
	struct picker_items list;
	bool complete; /* true once the list includes Intel's event files */
	char query[256];
	enum category category;
	int cursor;
	int top;
	int page;
	struct metric_set draft;     /* the choice that Enter will apply */
	const struct metric *newest; /* the metric added last, or NULL */
	bool leaves_view;	     /* true if Enter will switch to the Events view */

	const struct pmu_family *family; /* the selected item's PMU family, or NULL */
	struct cost now;
	struct cost after;
	struct text detail; /* the description of the selected item */
};

static inline const struct picker_item *picker_selection(const struct picker *picker)
{
	return picker->list.shown_count > 0 ? picker->list.shown[picker->cursor] : NULL;
}

/* Returns the item's metric, or NULL for an event that has never been chosen. */
const struct metric *picker_item_metric(const struct view_context *context,
					const struct picker_item *item);

/* Returns how many metrics Enter would add or remove. */
int picker_changes(const struct picker *picker, const struct view_context *context);

void picker_draw(void *state, const struct view_context *context, struct canvas canvas);

/*
 * A table handles selection, scrolling, folding, search, filter and sort for a list or tree. The
 * view adds all the rows again whenever they may have changed, and draws their contents itself.
 */
#pragma once

#include "backend/base/hashmap.h"
#include "views/draw/canvas.h"

enum { QUERY_SIZE = 96, ROW_KEY_SIZE = 192 };

/* The search and the filter each match any part of a row's text, ignoring case. */
struct query {
	char search[QUERY_SIZE];
	char filter[QUERY_SIZE];
};

struct row {
	const char
		*key; /* a name that is stable across intervals, so the selection can follow it */
	const void *item;
	double order;	  /* the sort value; the largest comes first and NAN last */
	const char *word; /* text that breaks ties in `order` alphabetically, or NULL */
	int depth;
	bool folded; /* the initial state, until the user folds or unfolds the row */

	/* The table fills in the remaining fields. */
	bool branch;
	bool last;  /* true for the last of its siblings */
	bool found; /* true if it matches the search */
	bool kept;  /* true if it passes the filter */
	int parent;
	int child;
	int sibling;
};

struct table {
	int count;  /* the number of rows that are neither filtered out nor folded away */
	int cursor; /* the index of the selected one among those rows */
	int top;
	int page;
	unsigned int sortable; /* one bit per column that can be sorted; set by the view */
	int sort;	       /* the sort column; 0 keeps the order in which rows were added */
	bool reverse;
	bool flat; /* true to list only rows without children, with no tree */

	char selected[ROW_KEY_SIZE];
	const struct query *query;
	struct row *rows;
	int row_count;
	int capacity;
	int *ordered; /* all rows that pass the filter, whether folded away or not */
	int ordered_count;
	int *shown;
	struct hashmap folds;
	struct fold **fold_list;
	size_t fold_count;
};

/* Rows are added parents first. `text` is what search and filter look in. */
void table_begin(struct table *table, const struct query *query);
void table_add(struct table *table, struct row row, const char *text);
void table_end(struct table *table);
void table_clear(struct table *table);

/* Returns the row at position `index` of the displayed list, or NULL if it is out of range. */
const struct row *table_row(const struct table *table, int index);

/* Returns the `item` of the selected row, or NULL if the table is empty. */
const void *table_item(const struct table *table);

/* These take effect at the next table_end(). Selecting a row unfolds its parents. */
void table_select(struct table *table, const char *key);
void table_fold(struct table *table, const char *key, bool folded);

/* Moves the selection down by `rows`, or up if that is negative, stopping at either end. */
void table_move(struct table *table, int rows);

/* Handles moving, folding, searching and sorting. Returns false for any other action. */
bool table_act(struct table *table, struct input input);

/* Returns true if the input is Enter, or a click on the row that is already selected. */
bool table_opens(const struct table *table, struct input input);

/* Scrolls the selection into view. The caller draws rows from `top` up to the returned index. */
int table_scroll(struct table *table, int height);

/* Makes a row clickable, and highlights it if it is selected. Call it after drawing the row. */
void table_finish_row(const struct table *table, int index, struct canvas row);

/* Highlights `row` if `selected` is true. Lists that do not use a table call this directly. */
void mark_row(struct canvas row, bool selected);

/* Adds the indent and the ▾, ▸, ├ or └. */
void line_tree(struct line *line, const struct table *table, const struct row *row);

/* Adds "↑ N more" and "↓ N more" for the rows that are scrolled out of view, if there are any. */
void line_scroll_position(struct line *line, int top, int height, int total);

/* Returns the scroll offset nearest to `top` at which `row` is visible. */
int scroll_to(int top, int row, int height, int total);

/* Returns the signed number of rows that an action moves, or 0 if it is not a movement. */
int scroll_step(enum action action, int page, int total);

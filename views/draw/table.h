/*
 * The rows of a list or tree: selection, scrolling, folding, search, filter and sort. The view
 * adds the rows afresh whenever they may have changed, and draws what is in them.
 */
#pragma once

#include "backend/base/hashmap.h"
#include "views/draw/canvas.h"

enum { QUERY_SIZE = 96, ROW_KEY_SIZE = 192 };

/* What the user has typed. Either matches any part of a row's text, in any letter case. */
struct query {
	char search[QUERY_SIZE];
	char filter[QUERY_SIZE];
};

struct row {
	const char *key; /* the same from one interval to the next, so that the selection follows */
	const void *item;
	double order;	  /* in a sort, the largest comes first and NAN last */
	const char *word; /* or NULL; rows of equal order go by it, from A to Z */
	int depth;
	bool folded; /* until the user says otherwise */

	/* Filled in by the table. */
	bool branch;
	bool last; /* of its siblings */
	bool found;
	bool kept;
	bool hidden;
	int parent;
	int child;
	int sibling;
};

/* Starts zeroed. */
struct table {
	int count;  /* of rows on show */
	int cursor; /* among them */
	int top;
	int page;
	unsigned int sortable; /* a bit for each column that can be sorted by; set by the view */
	int sort;	       /* a column; 0 keeps the order in which rows were added */
	bool reverse;
	bool flat; /* only the leaves */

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

/* Row `index` of those on show, or NULL. */
const struct row *table_row(const struct table *table, int index);

/* That of the selected row, or NULL. */
const void *table_item(const struct table *table);

/* These take effect at the next table_end(). Selecting a row unfolds its parents. */
void table_select(struct table *table, const char *key);
void table_fold(struct table *table, const char *key, bool folded);

/* Moves the selection by so many rows, as far as it can. */
void table_move(struct table *table, int rows);

/* False for an action that means nothing to it. A click on the selection is ACTION_OPEN's. */
bool table_act(struct table *table, struct input input);

/* Whether this is Enter, or a click on the row that is already selected. */
bool table_opens(const struct table *table, struct input input);

/* Scrolls the selection into a canvas this high. Draw the rows from `top` to the one returned. */
int table_scroll(struct table *table, int height);

/* Call after drawing a row: marks it if selected, in its first cell, and makes it clickable. */
void table_finish_row(const struct table *table, int index, struct canvas row);

/* The mark alone, for a list that is no table. */
void mark_row(struct canvas row, bool selected);

/* Adds the indent and the ▾, ▸, ├ or └. */
void line_tree(struct line *line, const struct table *table, const struct row *row);

/* Adds how many rows lie above and below a window on `total` of them, if any. */
void line_scroll_position(struct line *line, int top, int height, int total);

/* The offset nearest to `top` at which a window on `total` rows shows row `wanted`. */
int scroll_to(int top, int wanted, int height, int total);

/* How far a key that moves through a list goes; 0 for any other. */
int scroll_step(enum action action, int page, int total);

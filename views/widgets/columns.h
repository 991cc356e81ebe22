/* The columns of a table: which of them fit, their titles, and the figures in them. */
#pragma once

#include "views/widgets/figure.h"

enum { COLUMN_LIMIT = 24 };

struct column {
	const char *title;
	int width;	    /* the least, without the gap before it */
	int stretch;	    /* its share of the spare width; such a column is aligned left */
	int most;	    /* that it stretches to, or 0 */
	int rank;	    /* the highest goes first for want of room; 0 always stays */
	const char *metric; /* drawn and sorted by, and dropped if the machine lacks it; or NULL */
	enum form form;
	bool left;
};

/* Set `items` and `count`, then call columns_fit(). */
struct columns {
	const struct column *items;
	int count;
	unsigned int hidden; /* a bit for each that the view leaves out */
	int x[COLUMN_LIMIT];
	int width[COLUMN_LIMIT]; /* 0 for one that is not shown */
};

/* The first cell of a row is left for the selection's mark. */
void columns_fit(struct columns *columns, const struct view_context *context, int width);

struct canvas columns_cell(const struct columns *columns, struct canvas row, int index);

/* Marks the column that `table` is sorted by, and makes those that it can be clickable. */
void draw_column_titles(struct canvas row, const struct columns *columns,
			const struct table *table);

/* Fills each column that has a metric. */
void draw_column_figures(struct canvas row, const struct columns *columns,
			 const struct view_context *context, const struct place *place);

/* For table->sortable: the columns that have a metric of this machine's. */
unsigned int columns_sortable(const struct columns *columns, const struct view_context *context);

/* That of the column that `table` is sorted by, or NULL. */
const char *columns_metric(const struct columns *columns, const struct table *table);

/* A row for a place, ordered by the figure in the column that `table` is sorted by. */
struct row columns_row(const struct columns *columns, const struct table *table,
		       const struct view_context *context, const struct place *place, int depth);

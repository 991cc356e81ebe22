/* A view describes its table as an array of columns; these functions lay it out and draw it. */
#pragma once

#include "views/widgets/values.h"

enum { COLUMN_LIMIT = 24 };

struct column {
	const char *title;
	int width;	    /* minimum width, without the gap before the column */
	int stretch;	    /* weight in sharing unused width; a stretching column aligns left */
	int most;	    /* maximum width when stretched, or 0 for no limit */
	int rank;	    /* a narrow screen drops the highest rank first, and never rank 0 */
	const char *metric; /* the metric to show and sort by, or NULL if the view fills the cell */
	enum form form;
	bool left; /* align left */
};

/* Set `items` and `count`, then call columns_fit(). */
struct columns {
	const struct column *items;
	int count;
	unsigned int hidden;  /* a bit for each column that the view hides */
	struct canvas titles; /* the row on which draw_column_titles() drew */
	int sorted;	      /* the column whose title there has the sort arrow */
	int x[COLUMN_LIMIT];
	int width[COLUMN_LIMIT]; /* 0 for a column that is not shown */
};

/* Sets `x` and `width`, and leaves out the columns whose metrics this machine lacks. */
void columns_fit(struct columns *columns, const struct view_context *context, int width);

struct canvas columns_cell(const struct columns *columns, struct canvas row, int index);

/* Draws the titles with an arrow on the sort column, and makes sortable titles clickable. */
void draw_column_titles(struct canvas row, struct columns *columns, const struct table *table);

/* Puts a ~ before the title that draw_column_titles() drew, because the column has estimates. */
void mark_column_estimated(const struct columns *columns, int index);

/* Draws the place's value in one column, if that has a metric. An estimate puts a ~ on the title.
 */
void draw_column_value(struct canvas row, const struct columns *columns, int index,
		       const struct view_context *context, const struct place *place);

/* Draws the place's value in every column that has a metric. */
void draw_column_values(struct canvas row, const struct columns *columns,
			const struct view_context *context, const struct place *place);

/*
 * Puts the scroll position, and the coverage of `metrics` unless NULL, on the frame's bottom.
 * Returns the part of the frame to the left of them.
 */
struct canvas draw_table_footer(struct canvas frame, const struct table *table,
				const struct view_context *context, const char *metrics);

/* Returns the mask for table->sortable: a bit for each shown column that has a metric. */
unsigned int columns_sortable(const struct columns *columns, const struct view_context *context);

/* Returns the metric of the table's sort column, or NULL if that column has none. */
const char *columns_metric(const struct columns *columns, const struct table *table);

/* Returns a row for the place, whose sort key is its value in the table's sort column. */
struct row columns_row(const struct columns *columns, const struct table *table,
		       const struct view_context *context, const struct place *place, int depth);

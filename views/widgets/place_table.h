/* A framed table whose rows are places: a name, a meter, and a column for each metric. */
#pragma once

#include "views/widgets/columns.h"
#include "views/widgets/gauge.h"

/* What its frame and heading take from the height. */
enum { PLACE_TABLE_TRIM = 3 };

/* Starts zeroed. Its first column is the name's and its second the meter's. */
struct place_table {
	struct table table;
	struct columns columns;
	bool passive; /* it takes no clicks, and shows no selection */
};

/* Follow with place_table_add(), parents first, and table_end(). */
void place_table_begin(struct place_table *list, const struct view_context *context,
		       const struct column *columns, int count);
void place_table_add(struct place_table *list, const struct view_context *context,
		     const struct place *place, int depth);

/* Adds the metric of each column. */
void place_table_add_metrics(const struct place_table *list, const struct view_context *context,
			     unsigned int kinds, struct metric_set *metrics);

/* The meter shows `gauge`, up to `top`. A figure that a place cannot have is blank. */
void draw_place_table(struct canvas canvas, struct place_table *list,
		      const struct view_context *context, const struct line *title,
		      const struct gauge *gauge, double top);

/* The selected place, and the metric that the table is sorted by or else `metric`. */
struct focus place_table_focus(const struct place_table *list, const char *metric);

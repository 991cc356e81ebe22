/* A place table is framed, and has a row per place: its name, a bar, and a column per metric. */
#pragma once

#include "views/widgets/columns.h"
#include "views/widgets/meter.h"

/* The frame and the column titles take this many rows. */
enum { PLACE_TABLE_TRIM = 3 };

/* The first column must be the place's name, and the second the bar. */
struct place_table {
	struct table table;
	struct columns columns;
	bool passive; /* the table takes no clicks and shows no selection */
};

/* Starts the rows. Add them with place_table_add(), parents first, and then call table_end(). */
void place_table_begin(struct place_table *list, const struct view_context *context,
		       const struct column *columns, int count);
void place_table_add(struct place_table *list, const struct view_context *context,
		     const struct place *place, int depth);

/* Requests the metric of each column. */
void place_table_add_metrics(const struct place_table *list, const struct view_context *context,
			     unsigned int kinds, struct metric_set *metrics);

/* Draws the table, with `meter` as the bar. A metric that does not apply to a place is blank. */
void draw_place_table(struct canvas canvas, struct place_table *list,
		      const struct view_context *context, const struct line *title,
		      const struct meter *meter, double top);

/* Returns the selected place, with the sort column's metric or else `metric`. */
struct focus place_table_focus(const struct place_table *list, const char *metric);

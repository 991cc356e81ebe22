/* The Overview's heatmaps fill whatever room they get, down to part of one row. */
#pragma once

#include "views/widgets/distribution.h"

/* Returns the rows in which each of `count` places has a cell of its own. */
int cell_rows(int count, int width);

/* Returns the rows in which each has a tile with its value, or as near to that as is worth it. */
int tile_rows(int count, int width);

/*
 * Draws a coloured cell per place. If there are too few cells, each shows the mean of several CPUs,
 * or the highest of several slices. A `labelled` heatmap then says so at its right. Returns whether
 * the cells had room for their values.
 */
bool draw_cells(struct canvas canvas, const struct view_context *context,
		const struct distribution *dist, bool labelled);

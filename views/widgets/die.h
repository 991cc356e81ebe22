/* The die map shows each slice where it sits, among memory controllers and disabled tiles. */
#pragma once

#include "views/widgets/distribution.h"

/* Returns whether every socket's die layout is known. The other functions require that it is. */
bool die_is_known(const struct machine *machine, struct place_range sockets);

/* Returns a grid with the die's rows and columns, with tiles as large as fit. */
struct heat_grid die_fit(const struct machine *machine, int width, int height);

/* Draws one socket's slices as draw_tiles() does, but at their positions on the die. */
void draw_die(struct canvas canvas, const struct view_context *context,
	      const struct distribution *dist, const struct heat_grid *grid,
	      const struct place *selected);

/* Returns the next slice in the row to the left (-1) or right (1), or `slice` at the edge. */
const struct place *die_beside(const struct machine *machine, const struct place *slice, int step);

/* A socket's slices where they sit on its die, among memory controllers and disabled tiles. */
#pragma once

#include "views/widgets/distribution.h"

/* Whether the layout of each of these sockets is known. The other calls need it to be. */
bool die_is_known(const struct machine *machine, struct place_range sockets);

/* As heat_fit(), but the die sets the rows and columns. */
struct heat_grid die_fit(const struct machine *machine, int width, int height);

/* As draw_tiles(), for the slices of one socket. */
void draw_die(struct canvas canvas, const struct view_context *context,
	      const struct distribution *spread, const struct heat_grid *grid,
	      const struct place *selected);

/* The next slice in its row, to the left for a `step` of -1 or the right for 1; else itself. */
const struct place *die_beside(const struct machine *machine, const struct place *slice, int step);

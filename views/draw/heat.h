/* A grid of tiles, one for each of many like things. Tiles shrink but are never averaged. */
#pragma once

#include "views/draw/canvas.h"

struct heat_grid {
	int count;
	int columns;
	int rows;
	int pitch_x; /* from one tile to the next, the gap included */
	int pitch_y;
	bool ruler; /* the columns are numbered along the top */
	int height; /* of it all; more than was offered if it could not be made to fit */
};

struct heat_tile {
	double share; /* of the scale; NAN for no value */
	bool marked;
	bool selected;
	bool lit;		   /* stands out from every level of heat */
	const char *name;	   /* shown on a tall tile */
	const struct line *figure; /* shown on a wide one, in the tile's own style */
};

/* The largest tiles with which `count` of them fit. */
struct heat_grid heat_fit(int count, int width, int height);

/* Whether the tiles are wide enough for figures. */
bool heat_has_figures(const struct heat_grid *grid);

/* Where tile number `index` goes. */
struct canvas heat_place(struct canvas canvas, const struct heat_grid *grid, int index);

void draw_heat_ruler(struct canvas canvas, const struct heat_grid *grid);

/* Labels the row that starts with tile `index`, if one does. */
void draw_heat_label(struct canvas canvas, const struct heat_grid *grid, int index, int number);

/* Whether a tile of this size shows its figure. */
bool heat_tile_has_figure(struct canvas canvas);

void draw_heat_tile(struct canvas canvas, const struct heat_tile *tile);

/* Adds the ramp, from coolest to hottest. */
void line_heat_ramp(struct line *line, const struct surface *surface);

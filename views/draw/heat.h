/* A heatmap has one tile per item, such as a CHA. Tiles shrink to fit, but are never merged. */
#pragma once

#include "views/draw/canvas.h"

struct heat_grid {
	int count;
	int columns;
	int rows;
	int pitch_x; /* cells from one tile to the next, including the gap */
	int pitch_y;
	bool ruler; /* true if the columns are numbered along the top */
	int height; /* total rows, which exceeds the space given if the tiles cannot fit */
};

struct heat_tile {
	double share; /* the value as a fraction of the scale, or NAN if there is none */
	bool marked;
	bool selected;
	bool lit;		  /* true to highlight the tile, as for the result of a probe */
	const char *name;	  /* shown if the tile is tall enough */
	const struct line *value; /* the value as text, shown if the tile is wide enough */
};

/* Returns the layout with the largest tiles that fits `count` of them in the given space. */
struct heat_grid heat_fit(int count, int width, int height);

/* Returns true if the grid's tiles are wide enough to show values. */
bool heat_has_values(const struct heat_grid *grid);

/* Returns the area of tile number `index`. */
struct canvas heat_place(struct canvas canvas, const struct heat_grid *grid, int index);

void draw_heat_ruler(struct canvas canvas, const struct heat_grid *grid);

/* Writes `number` in the left margin if tile `index` is the first of its row. */
void draw_heat_label(struct canvas canvas, const struct heat_grid *grid, int index, int number);

/* Returns true if a tile with this area is wide enough to show its value. */
bool heat_tile_has_value(struct canvas canvas);

void draw_heat_tile(struct canvas canvas, const struct heat_tile *tile);

/* Draws a tile that has no text. Unlike a filled one, it stays distinct from equal neighbours. */
void draw_heat_chip(struct canvas canvas, const struct heat_tile *tile);

/* Adds the legend's colour ramp, from coolest to hottest. */
void line_heat_ramp(struct line *line, const struct surface *surface);

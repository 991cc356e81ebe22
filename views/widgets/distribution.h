/* One metric across many like places, such as a socket's slices, where the outlier is the news. */
#pragma once

#include "views/draw/heat.h"
#include "views/draw/meter.h"
#include "views/widgets/figure.h"

struct distribution {
	const char *metric;
	struct place_range places;
	int count; /* of the places that are really there */
	struct value median;
	const struct place *hottest; /* NULL if none has a value */
	double most;
	double outlying; /* from here up, a place is marked */
	double top;	 /* of the scale; for the caller to set */
};

struct distribution distribution_of(const struct view_context *context, const char *metric,
				    const struct place *whole, enum place_kind kind);

/* Moves a scale to suit every socket's slices, unless scales are held. */
void scale_follow_slices(struct scale *scale, const struct view_context *context,
			 const char *metric);

/* The rows that draw_strip() needs at the least. */
int strip_height(int count, int width);

/* A column for each place, wrapped into bands if need be, and an axis if there is a row for it. */
void draw_strip(struct canvas canvas, const struct view_context *context,
		const struct distribution *spread);

/* A tile for each place. With `selected`, a click is ACTION_TILE. */
void draw_tiles(struct canvas canvas, const struct view_context *context,
		const struct distribution *spread, const struct heat_grid *grid,
		const struct place *selected);

/* One of those tiles. */
void draw_tile(struct canvas canvas, const struct view_context *context,
	       const struct distribution *spread, const struct place *place,
	       const struct place *selected);

/* A distribution is one metric across places of one kind, drawn so that an outlier stands out. */
#pragma once

#include "views/draw/heat.h"
#include "views/draw/meter.h"
#include "views/widgets/meter.h"

struct distribution {
	const char *metric;
	struct place_range places;
	int count; /* how many of `places` exist, by view_shows_place() */
	struct value median;
	const struct place *hottest; /* the place with the highest value; NULL if none has one */
	double most;		     /* the highest value */
	double outlying;	     /* the value from which a place is marked as an outlier */
	double top;		     /* the top of the scale, which the caller sets */
};

struct distribution distribution_of(const struct view_context *context, const char *metric,
				    const struct place *whole, enum place_kind kind);

/* Returns the lowest top that a scale of slices should have for this metric. */
double slice_floor(const struct view_context *context, const char *metric);

/* Adapts a scale to the places' highest value, or to `floor`, unless the user holds scales. */
void scale_follow_places(struct scale *scale, const struct view_context *context,
			 const char *metric, struct place_range places, double floor);

/* Draws a heatmap with a tile per place. Unless `selected` is NULL, a click is ACTION_TILE. */
void draw_tiles(struct canvas canvas, const struct view_context *context,
		const struct distribution *dist, const struct heat_grid *grid,
		const struct place *selected);

/* Draws one tile of a heatmap. */
void draw_tile(struct canvas canvas, const struct view_context *context,
	       const struct distribution *dist, const struct place *place,
	       const struct place *selected);

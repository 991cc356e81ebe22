/* Shows a metric at its finest places: a heatmap for slices or many CPUs, or else a bar each. */
#pragma once

#include "views/draw/meter.h"
#include "views/view.h"

struct breakdown {
	const struct metric *metric;
	enum place_kind kind;
	struct place_range places;
	int count;		      /* how many of `places` the metric applies to */
	const struct place *selected; /* NULL if none is selected */
	char selected_name[ROW_KEY_SIZE];
	struct scale scale;
	int top; /* the first visible socket, or row of bars */
};

/* Finds the metric's places. Call it from a view's refresh(); `metric` may be NULL. */
void breakdown_refresh(struct breakdown *breakdown, const struct view_context *context,
		       const struct metric *metric);

/* Draws at the top of `canvas`, and removes from it the rows that it used. */
void draw_breakdown(struct canvas *canvas, struct breakdown *breakdown,
		    const struct view_context *context);

/* Selects a place on Left, Right or a click. Returns false for any other input. */
bool breakdown_act(struct breakdown *breakdown, const struct view_context *context,
		   struct input input);

/* Any metric at its finest places: a map of many, such as slices or CPUs, or a bar for each. */
#pragma once

#include "views/draw/meter.h"
#include "views/view.h"

/* Starts zeroed. */
struct breakdown {
	const struct metric *metric;
	enum place_kind kind;
	struct place_range places;
	int count;		      /* of those at which the metric means something */
	const struct place *selected; /* or NULL */
	char selected_name[ROW_KEY_SIZE];
	struct scale scale;
	int top; /* the first socket, or row of bars, on show */
};

/* From a view's refresh(). `metric` may be NULL. */
void breakdown_refresh(struct breakdown *breakdown, const struct view_context *context,
		       const struct metric *metric);

/* Takes the rows that it uses from the top of `canvas`. */
void draw_breakdown(struct canvas *canvas, struct breakdown *breakdown,
		    const struct view_context *context);

/* Left, Right and a click select a place. */
bool breakdown_act(struct breakdown *breakdown, const struct view_context *context,
		   struct input input);

/* As in htop, a meter is a metric with a maximum, and can be drawn as a bar or as a graph. */
#pragma once

#include "views/widgets/values.h"

/* An array of meters ends with one whose metric is NULL. */
struct meter {
	const char *metric;
	const char *plus;    /* a write metric to stack on the reads of `metric`, or NULL */
	const char *ceiling; /* the metric that gives the hardware's limit, or NULL */
	const char *title;   /* NULL to use the metric's title */
	enum role role;	     /* the colour; 0 for the default */
};

#define METER_DRAM                                                                \
	{                                                                         \
		.metric = "mem.read", .plus = "mem.write", .ceiling = "mem.peak", \
		.title = "Read + write"                                           \
	}

/* Returns the lowest top for a scale in this unit, so that idle noise does not fill a graph. */
double scale_floor(const char *unit);

/* Returns the top of the scale: 100%, the hardware's limit, or a round number above the history. */
double meter_top(const struct view_context *context, const struct meter *meter,
		 const struct place *place);

/* Returns the highest meter_top() of the places, so that they can share one scale. */
double meter_shared_top(const struct view_context *context, const struct meter *meter,
			struct place_range places);

void draw_meter_bar(struct canvas canvas, const struct view_context *context,
		    const struct meter *meter, const struct place *place, double top);

/* Draws the history with no axes. */
void draw_meter_history(struct canvas canvas, const struct view_context *context,
			const struct meter *meter, const struct place *place, double top);

/* Draws the history with its scale at the left, above a time axis that has its mean and peak. */
void draw_meter_graph(struct canvas canvas, const struct view_context *context,
		      const struct meter *meter, const struct place *place, double top);

/* Draws such a graph in an untitled frame, whose bottom edge is the time axis. */
void draw_framed_graph(struct canvas canvas, const struct view_context *context,
		       const struct meter *meter, const struct place *place, double top);

/* Draws a framed graph for each meter whose metric this machine has, as many as fit. */
void draw_meter_panels(struct canvas canvas, const struct view_context *context,
		       const struct meter *meters, const struct place *place);

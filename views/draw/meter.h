/* These functions draw horizontal bars and history graphs, and choose their scales. */
#pragma once

#include "backend/metrics/value.h"
#include "views/draw/canvas.h"

struct meter_part {
	struct value value;
	unsigned int style;
	uint32_t glyph;
};

/*
 * Draws the parts end to end on the top row, whose full width is `ceiling`. Any non-zero part is
 * visible. Nothing is drawn if a part is off or unavailable, so an empty bar never means that.
 */
void draw_meter(struct canvas canvas, const struct meter_part *parts, size_t count, double ceiling);

/* Draws a meter with a single part. */
void draw_bar(struct canvas canvas, unsigned int style, struct value value, double ceiling);

/* Draws a column from the bottom of the canvas up to `share` of its height. NAN leaves a gap. */
void draw_column(struct canvas canvas, int x, unsigned int style, double share);

/*
 * A graph has the newest point at the right. If it has fewer points than the canvas has columns,
 * they are stretched to fill it, and if it has more, each column is the mean of several. One row
 * makes a sparkline.
 */
struct graph {
	const float *points;
	const float *writes;  /* a series to stack on `points`, which are then reads; or NULL */
	const float *seconds; /* the length of each point, or NULL if all are equal */
	int count;
	double top;
	unsigned int style;
};

void draw_graph(struct canvas canvas, const struct graph *graph);

/* Returns the mean over time of the points that have a value, or NAN if none has. */
double graph_mean(const struct graph *graph);

/* Returns the value of the tallest column, or 0 if the graph is empty. */
double graph_peak(const struct graph *graph);

/* Rounds `number` up to 1, 2 or 5 times a power of ten. */
double scale_above(double number);

/* A scale grows as soon as a value exceeds it, but waits ten intervals before it shrinks. */
struct scale {
	double top;
	uint64_t needed_at; /* the last interval whose peak needed a scale this large */
};

void scale_follow(struct scale *scale, double peak, uint64_t interval);

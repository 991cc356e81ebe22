/* Bars, graphs and the scales that they are drawn to. */
#pragma once

#include "backend/metrics/value.h"
#include "views/draw/canvas.h"

struct meter_part {
	struct value value;
	unsigned int style;
	uint32_t glyph;
};

/*
 * Stacks the parts along the top row, which stands for `ceiling`. Any trace of a part shows. There
 * is no track if a part is off or unavailable, so an empty track never stands for "not measured".
 */
void draw_meter(struct canvas canvas, const struct meter_part *parts, size_t count, double ceiling);

/* A meter of one part. */
void draw_bar(struct canvas canvas, unsigned int style, struct value value, double ceiling);

/* A column that rises from the bottom of the canvas to `share` of its height. NAN is a gap. */
void draw_column(struct canvas canvas, int x, unsigned int style, double share);

/* One point a column, the last at the right. With one row, it is a sparkline. */
struct graph {
	const float *points;
	const float *more; /* stacked on them, or NULL */
	int count;
	double top;
	unsigned int style;
	unsigned int more_style;
};

void draw_graph(struct canvas canvas, const struct graph *graph);

/* The highest column; 0 if there is none. */
double graph_peak(const struct graph *graph);

/* The least of 1, 2 and 5 times a power of ten that is `number` or more. */
double scale_above(double number);

/* A 1-2-5 scale that rises at once and falls slowly. Starts zeroed. */
struct scale {
	double top;
	uint64_t needed_at; /* the last interval that needed all of it */
};

void scale_follow(struct scale *scale, double peak, uint64_t interval);

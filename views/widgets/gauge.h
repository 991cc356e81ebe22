/* A metric drawn against its ceiling: as a meter, a sparkline, a graph or a panel of graphs. */
#pragma once

#include "views/widgets/figure.h"

/* Lists of them end with one that has no metric. */
struct gauge {
	const char *metric;
	const char *plus;    /* writes, stacked on the reads of `metric`; or NULL */
	const char *ceiling; /* the metric that is the hardware's limit, or NULL */
	const char *title;   /* NULL for the metric's own */
	enum role role;	     /* ROLE_TEXT for the usual */
};

#define GAUGE_DRAM                                                                \
	{                                                                         \
		.metric = "mem.read", .plus = "mem.write", .ceiling = "mem.peak", \
		.title = "Read + write"                                           \
	}

/* A scale goes no lower than this, so that idle looks idle. */
double scale_floor(const char *unit);

/* 100%, the hardware's limit, or else a 1-2-5 scale that holds the place's history. */
double gauge_top(const struct view_context *context, const struct gauge *gauge,
		 const struct place *place);

/* The highest of several places' tops. */
double gauge_shared_top(const struct view_context *context, const struct gauge *gauge,
			struct place_range places);

void draw_gauge_meter(struct canvas canvas, const struct view_context *context,
		      const struct gauge *gauge, const struct place *place, double top);

/* Gives the seconds that it shows. */
double draw_gauge_history(struct canvas canvas, const struct view_context *context,
			  const struct gauge *gauge, const struct place *place, double top);

/* The same with an axis. */
double draw_gauge_graph(struct canvas canvas, const struct view_context *context,
			const struct gauge *gauge, const struct place *place, double top);

/* A framed graph for each gauge that the machine has, as many as fit. */
void draw_gauge_panels(struct canvas canvas, const struct view_context *context,
		       const struct gauge *gauges, const struct place *place);

/* Adds "last 90 s", unless there is no history yet. */
void line_span(struct line *line, double seconds);

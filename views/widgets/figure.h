/* Figures on screen. Metrics go by name; one that the catalogue lacks is unavailable. */
#pragma once

#include "views/view.h"

/* How a number is written. All but the first two leave the unit to a heading. */
enum form {
	FORM_FULL,    /* "11.6 GB/s" */
	FORM_PERCENT, /* "78%" */
	FORM_POINTS,  /* "78" */
	FORM_GB,      /* "118.6" */
	FORM_GB_FINE, /* "0.24" */
	FORM_M_FINE,  /* "48.20" */
	FORM_UNITS,   /* this and the rest are as short as can be: "196", "4.5" */
	FORM_KILO,
	FORM_MEGA,
	FORM_GIGA,
};

/* NULL if there is none. */
const struct metric *view_metric(const struct view_context *context, const char *name);

struct value view_value(const struct view_context *context, const char *metric,
			const struct place *place);

/* The metric's title, or else its name. */
const char *view_title(const struct view_context *context, const char *metric);
const char *view_unit(const struct view_context *context, const char *metric);

/* False if this machine cannot give the metric anywhere; it may still be off or pending. */
bool view_has(const struct view_context *context, const char *metric);

/* Likewise, and false too if this generation has no figure of it for one of these KIND()s. */
bool view_has_for(const struct view_context *context, const char *metric, unsigned int kinds);

/* False for a box that does not exist, and for an unconnected link. An empty channel is listed. */
bool view_lists(const struct view_context *context, const char *metric, const struct place *place);

/* Whether it is over the metric's own threshold. */
bool view_alerts(const struct view_context *context, const char *metric, const struct place *place);

/* The sockets on show: all, or the one that the screens are narrowed to. */
struct place_range view_sockets(const struct view_context *context);

/* Adds `label` and what -p or -G has narrowed the core counters to, if anything. */
void line_targets(struct line *line, const struct view_context *context, const char *label);

/* The number, or NAN: a key to sort by. */
double value_number(struct value value);

/*
 * Every figure of the model goes on screen through here. One that a finding is about gets a ▲,
 * unless the metric has a threshold: the view then places the mark itself.
 */
void line_figure(struct line *line, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form);

/* Likewise, right-aligned in so many cells. */
void line_figure_in(struct line *line, int width, const struct view_context *context,
		    const char *metric, const struct place *place, enum form form);

/* Adds " · LABEL FIGURE" to a list, unless the machine does not have the metric. */
void line_item(struct line *line, const struct view_context *context, const char *label,
	       const char *metric, const struct place *place, enum form form);

/* Against the right edge of the top row. */
void draw_figure(struct canvas canvas, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form);

/* For what describes figures, such as a median. */
void line_value(struct line *line, struct value value, const char *unit, enum form form);

/* The top of a scale: "200 M/s", "25.6 GB/s", "100%". */
void line_scale(struct line *line, double top, const char *unit);

/* The shortest form for numbers up to `top`. */
enum form form_for_scale(double top, const char *unit);

/* Adds "~ counted 50% of the time" if any of a list of metrics is an estimate there. */
void line_coverage(struct line *line, const struct view_context *context, const char *metrics,
		   const struct place *place);

struct figure {
	const struct metric *metric;
	char *place;
};

/* The figures of one frame, in the order drawn. Starts zeroed. */
struct figures {
	struct figure *items;
	size_t count;
};

void figures_add(struct figures *figures, const struct metric *metric, const struct place *place);
void figures_clear(struct figures *figures);

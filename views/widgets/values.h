/*
 * The widgets are the parts that several screens share. They read metrics from the model and paint
 * them with views/draw. This header looks values up and formats them, and the others build on it:
 * meter.h draws bars and graphs, columns.h and place_table.h draw tables, distribution.h, die.h and
 * breakdown.h draw heatmaps, and devices.h names PCIe devices.
 *
 * Views refer to metrics by name. A name that the catalogue lacks reads as unavailable, so
 * tests/views/metric_names_test.c checks every name in views/ for typing mistakes.
 */
#pragma once

#include "views/view.h"

/* A form says how to write a number. All but the first two leave the unit to a heading. */
enum form {
	FORM_FULL,    /* "11.6 GB/s" */
	FORM_PERCENT, /* "78%" */
	FORM_POINTS,  /* "78" */
	FORM_GB,      /* "118.6" */
	FORM_GB_FINE, /* "0.24" */
	FORM_M_FINE,  /* "48.20" */
	FORM_UNITS,   /* "196", "4.5"; the next three divide by 1e3, 1e6 and 1e9 first */
	FORM_KILO,
	FORM_MEGA,
	FORM_GIGA,

	/* Add this to leave out an estimate's ~, where its column or frame has one instead. */
	FORM_UNMARKED = 1 << 8,
};

/* Returns the metric with this name, or NULL if the catalogue has none. */
const struct metric *view_metric(const struct view_context *context, const char *name);

struct value view_value(const struct view_context *context, const char *metric,
			const struct place *place);

/* Returns the value as a number, or NAN if there is no value. */
double view_number(const struct view_context *context, const char *metric,
		   const struct place *place);
double value_number(struct value value);

/* Returns the metric's title, or its name if it has no title. */
const char *view_title(const struct view_context *context, const char *metric);
const char *view_unit(const struct view_context *context, const char *metric);

/* Returns whether this machine can count the metric, even if it is not being counted now. */
bool view_has(const struct view_context *context, const char *metric);

/* Returns whether this machine can count the metric at every kind of place in the `kinds` mask. */
bool view_has_for(const struct view_context *context, const char *metric, unsigned int kinds);

/* Returns false for a box that does not exist or a link that is not connected. */
bool view_shows_place(const struct view_context *context, const char *metric,
		      const struct place *place);

/* Returns whether the value is over the metric's threshold. */
bool view_over_threshold(const struct view_context *context, const char *metric,
			 const struct place *place);

/* Returns the sockets to show: all of them, or the one that the user narrowed the screens to. */
struct place_range view_sockets(const struct view_context *context);

/* Adds `label` and the name of the -p or -G target. It adds nothing if there is no target. */
void line_targets(struct line *line, const struct view_context *context, const char *label);

/*
 * Adds a metric's value, or its change if a baseline is set, and notes it for the explanation
 * overlay. A value with a finding gets a ▲, unless the metric has a threshold: then the view does.
 */
void line_metric(struct line *line, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form);

/* Adds the same as line_metric(), right-aligned in `width` cells. */
void line_metric_in(struct line *line, int width, const struct view_context *context,
		    const char *metric, const struct place *place, enum form form);

/* Adds " · LABEL VALUE" to a list, unless this machine lacks the metric. */
void line_item(struct line *line, const struct view_context *context, const char *label,
	       const char *metric, const struct place *place, enum form form);

/* Draws a metric's value right-aligned in the canvas's top row. */
void draw_metric(struct canvas canvas, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form);

/* Adds a value that is not a metric's, such as a median or a process's CPU use. */
void line_value(struct line *line, struct value value, const char *unit, enum form form);

/* Adds the top of a scale without trailing zeros: "200 M/s", "25.6 GB/s", "100%". */
void line_scale(struct line *line, double top, const char *unit);

/* Returns the form that writes numbers up to `top` in the fewest characters. */
enum form form_for_scale(double top, const char *unit);

/* Returns the prefix of the unit in which such a form writes, such as "M". */
const char *form_prefix(enum form form);

/* Adds "~ counted 50% of the time" if any of the listed metrics was multiplexed at the place. */
void line_coverage(struct line *line, const struct view_context *context, const char *metrics,
		   const struct place *place);

struct drawn_value {
	const struct metric *metric;
	char *place;
};

/* Lists the values that a screen drew, in order, so that the user can have any one explained. */
struct drawn_values {
	struct drawn_value *items;
	size_t count;
};

void drawn_values_add(struct drawn_values *values, const struct metric *metric,
		      const struct place *place);
void drawn_values_clear(struct drawn_values *values);

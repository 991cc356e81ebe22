/*
 * The Overview draws a panel per socket, as a stack of sections. overview.c asks each section how
 * many rows it can use, shares out the height and handles the keys. processor.c, uncore.c and
 * stacks.c define the sections.
 */
#pragma once

#include "views/widgets/distribution.h"
#include "views/widgets/meter.h"

struct panel {
	const struct view_context *context;
	const struct place *socket;
	struct canvas canvas;
	struct line *note; /* text for the right end of the section's title row */
	double slice_top;  /* the top of the scale that all sockets' slices share */
	bool alone;	   /* the socket has the screen's whole width */
};

/* A section's heights, in rows. It gets `least` first, then `plain` and `full` if they fit. */
struct demand {
	int least;
	int plain;
	int full;
	int stretch; /* weight in sharing the rows that are left over */
};

struct section {
	const char *title;  /* NULL for the socket's name */
	const char *view;   /* the view that Enter opens */
	const char *metric; /* the section is left out if this machine lacks this metric */
	const char *unless; /* the section is left out if this machine has this metric; or NULL */
	unsigned int kinds; /* the kinds of place at which `metric` and `unless` are checked */
	const char *globs;  /* globs of the metrics that it needs beyond DEFAULT_METRICS, or NULL */
	bool right;	    /* it goes in the right half when one socket fills the screen */
	struct demand (*measure)(const struct panel *panel);
	void (*draw)(const struct panel *panel);
};

extern const struct section processor_section;
extern const struct section kernel_section;
extern const struct section cache_section;
extern const struct section dram_section;
extern const struct section nodes_section;
extern const struct section stacks_section;
extern const struct section driver_counts_section;
extern const struct section links_section;

/* Draws a label and values in a row taken from `canvas`. Returns the space between, for a bar. */
struct canvas take_meter_row(struct canvas *canvas, const struct line *label,
			     const struct line *values);

/* A graph is drawn only if it can have at least this many rows. */
enum { GRAPH_HEIGHT = 3 };

/* From this height every section has a graph. On shorter screens only the memory section does. */
enum { TALL_SCREEN = 50 };

/*
 * The Overview draws a panel per socket, as a stack of sections, above the busiest processes.
 *
 * overview.c arranges the screen and handles the keys, and layout.c shares a panel's rows among its
 * sections. processor.c, cache.c, memory.c, stacks.c and links.c define the sections, with the
 * heatmaps of cells.c and the folded lists of fold.c. sockets.c draws the table that replaces the
 * panels if they would be too narrow, and busiest.c lists the processes.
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

/* Every section gets the rows of one level before any section gets those of the next. */
enum { LEVEL_LEAST, LEVEL_PLAIN, LEVEL_FULL, LEVELS };

/* A section's heights, without its title and its graph. It must also draw at any height between. */
struct demand {
	int rows[LEVELS];
};

struct section {
	const char *title;  /* NULL for the socket's name */
	const char *view;   /* the view that Enter opens */
	const char *metric; /* the section is left out if this machine lacks this metric */
	const char *unless; /* the section is left out if this machine has this metric; or NULL */
	unsigned int kinds; /* the kinds of place at which `metric` and `unless` are checked */
	const char *globs;  /* globs of the metrics that it needs beyond DEFAULT_METRICS, or NULL */
	bool right;	    /* it goes in the right half when one socket fills the screen */
	bool squeezes;	    /* on a short screen, its title and its one row share a row */
	const struct meter *graph; /* what to graph in the rows that no table needs, or NULL */
	const char *graph_label;   /* a short name for the graph if the title is not one, or NULL */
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

/* Returns how many places of this kind the socket has, by view_shows_place(). */
int count_listed(const struct panel *panel, const char *metric, enum place_kind kind);

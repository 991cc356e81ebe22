/* The parts of a socket's panel. Each says how many rows it could use, and fills what it gets. */
#pragma once

#include "views/widgets/distribution.h"
#include "views/widgets/gauge.h"

struct panel {
	const struct view_context *context;
	const struct place *socket;
	struct canvas canvas;
	struct line *note; /* goes at the right of the section's title */
	double slice_top;
	bool alone; /* the socket has the screen's whole width */
};

/* In rows. Each section gets its `least`, then its `plain`, and then its `full` if that fits. */
struct demand {
	int least;
	int plain;
	int full;
	int stretch; /* its share of what is left over */
};

struct section {
	const char *title;  /* NULL for the socket's name */
	const char *view;   /* where Enter leads */
	const char *metric; /* its leading figure, without which it is left out */
	const char *unless; /* left out if the machine has this; or NULL */
	unsigned int kinds; /* of place for which either must have figures, to count */
	const char *wants;  /* globs, beyond the Overview's set; or NULL */
	bool right;	    /* the side that it takes when a socket is alone */
	struct demand (*measure)(const struct panel *panel);
	void (*draw)(const struct panel *panel);
};

extern const struct section processor_section;
extern const struct section kernel_section;
extern const struct section cache_section;
extern const struct section dram_section;
extern const struct section nodes_section;
extern const struct section stacks_section;
extern const struct section own_counts_section;
extern const struct section links_section;

/* Takes `canvas`'s top row for a label and figures. Gives the room for a meter between them. */
struct canvas take_meter_row(struct canvas *canvas, const struct line *label,
			     const struct line *figures);

/* The least height at which a graph is worth drawing. */
enum { GRAPH_HEIGHT = 3 };

/* From this height every section has a graph; below it, spare rows go to memory's. */
enum { TALL_SCREEN = 50 };

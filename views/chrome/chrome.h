/*
 * This folder draws what surrounds every view. The controller describes its state in a struct
 * chrome and calls draw_chrome(). chrome.c draws the header and the tabs, status.c draws the status
 * line and the key bar, and timeline.c draws the position in the history while it is shown.
 */
#pragma once

#include "backend/record/timeline.h"
#include "views/view.h"

/* On a screen narrower than this, the header and the status line use shorter wording. */
enum { WIDE_SCREEN = 100 };

/* The argument of ACTION_SEEK runs from 0 at the start of the timeline to this at its end. */
enum { SEEK_SCALE = 1 << 20 };

struct chrome {
	const struct view_context *context;
	const struct view_ops *view;	/* the current tab */
	const struct view_ops *overlay; /* the open overlay, or NULL */
	const struct hint *hints;	/* key bar entries of the overlay or view, or NULL */
	struct focus selection;
	const struct timeline *timeline;
	int64_t interval_ns;
	bool recorded;		/* true when replaying a recording */
	bool ended;		/* true once the source has no more snapshots */
	unsigned int sets_off;	/* one bit per entry of event_sets[] that is switched off */
	double self_cpu_share;	/* uncoretop's own use of one CPU, from 0 to 1 */
	double self_interrupts; /* the interrupts per second that it causes on other CPUs */
	double self_bytes;	/* uncoretop's own resident memory; 0 until it is measured */
	enum action prompt;	/* the action that is reading typed text, or ACTION_NONE */
	const char *typed;
	const char *message; /* the reply to the last key, or "" */
	const struct warnings *warnings;
	size_t warnings_dismissed;
	const char *missing; /* which counters this machine lacks and why, or NULL */
	bool missing_dismissed;
	bool suggest_demo; /* true to put the demo key early in the key bar */
};

/* Draws around the edges of `canvas`, and returns the area that is left for the view. */
struct canvas draw_chrome(const struct chrome *chrome, struct canvas canvas);

/* Returns the height of the area that draw_chrome() will leave for the view. */
int chrome_body_height(int screen_height, bool with_timeline);

/* draw_chrome() calls these three for the rows below the view. A long finding takes part of
 * `key_bar`. */
void draw_status(const struct chrome *chrome, struct canvas row, struct canvas *key_bar);
void draw_key_bar(const struct chrome *chrome, struct canvas row);
void draw_timeline(const struct timeline *timeline, struct canvas row);

/* This drives the screen with no terminal or thread, on a simulated server with a manual clock. */
#pragma once

#include "tests/support/simulated.h"
#include "tui/cli/options.h"
#include "tui/ui.h"

struct screen {
	struct snapshot_source source; /* This is first, so that it can be cast to its screen. */
	struct simulated *simulated;
	struct options options;
	struct ui *ui;
	bool due; /* The source should give one snapshot. */
	struct text text;
};

/* `spec` is as for --demo. No interval has passed yet. */
struct screen *screen_new(const char *spec, int width, int height);

/* Opens the screen on a server that the test has set up, and takes that server over. */
struct screen *screen_on(struct simulated *simulated, const struct options *options, int width,
			 int height);
void screen_free(struct screen *screen);

void screen_resize(struct screen *screen, int width, int height);

/* Presses each word that names a key, such as "F3" or "Esc", and types the other words. */
void screen_keys(struct screen *screen, const char *keys);

/* Clicks where the text first shows; fails the test if it does not. */
void screen_click(struct screen *screen, const char *text);

/* Runs this many intervals. sim_truth() then covers the last of them. */
void screen_wait(struct screen *screen, int intervals);

/* These draw, and return all rows or the first that holds `part`, until the next call. */
const char *screen_text(struct screen *screen);
const char *screen_row(struct screen *screen, const char *part);

/* Returns the rows of a surface as UTF-8, without trailing blanks. */
const char *surface_text(const struct surface *surface, int first, int count, struct text *text);

/*
 * Compares what the view has drawn with tests/views/screens/NAME.txt. With UPDATE_SCREENS set in
 * the environment, it writes that file instead.
 */
void screen_expect(struct screen *screen, const char *name);

#define assert_shows(screen, part) assert_contains(screen_text(screen), part)
#define assert_hides(screen, part) assert_null(strstr(screen_text(screen), part))

/* The screen with no terminal or thread, on a simulated server whose clock moves only when told. */
#pragma once

#include "tests/support/simulated.h"
#include "tui/ui.h"

struct screen {
	struct snapshot_source source; /* first, so that it leads to its screen */
	struct simulated *simulated;
	struct options options;
	struct ui *ui;
	bool due; /* the feed is to give one snapshot */
	struct text text;
};

/* `spec` is as for --demo. No interval has passed yet. */
struct screen *screen_new(const char *spec, int width, int height);

/* The same on a server that the test has set up, which it takes over. `options` may be NULL. */
struct screen *screen_on(struct simulated *simulated, const struct options *options, int width,
			 int height);
void screen_free(struct screen *screen);

void screen_resize(struct screen *screen, int width, int height);

/* Words split by blanks. A key's name, such as "F3" or "Esc", is pressed; the rest is typed. */
void screen_keys(struct screen *screen, const char *keys);

/* Clicks where the text first shows; fails the test if it does not. */
void screen_click(struct screen *screen, const char *text);

/* Runs so many intervals. sim_truth() then speaks of the last of them. */
void screen_wait(struct screen *screen, int intervals);

/* Draws, and gives all the rows or the first that holds `part`. Valid until the next call. */
const char *screen_text(struct screen *screen);
const char *screen_row(struct screen *screen, const char *part);

/* The rows of a surface as UTF-8, without blanks at their ends. */
const char *surface_text(const struct surface *surface, int first, int count, struct text *text);

/*
 * Compares what the view has drawn with tests/views/screens/NAME.txt. With UPDATE_SCREENS set in
 * the environment, it writes that file instead.
 */
void screen_expect(struct screen *screen, const char *name);

#define assert_shows(screen, part) assert_contains(screen_text(screen), part)
#define assert_hides(screen, part) assert_null(strstr(screen_text(screen), part))

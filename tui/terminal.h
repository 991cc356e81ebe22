/* Only terminal.c uses curses. At most one terminal may be open at a time. */
#pragma once

#include "views/draw/canvas.h"
#include "views/draw/theme.h"

struct terminal;

struct terminal_event {
	int key; /* 0 for a click */
	int x;
	int y;
};

/*
 * Starts curses on standard output, reading keys from /dev/tty if standard input is redirected.
 * Even a fatal signal will restore the terminal. Returns NULL on failure.
 */
struct terminal *terminal_open(bool no_color, struct error *err);
void terminal_close(struct terminal *terminal);

/* Returns the descriptor to poll for keys. */
int terminal_fd(const struct terminal *terminal);

/* Reads one key or click, or returns false if none is waiting. The wheel reads as Up and Down. */
bool terminal_read(struct terminal *terminal, struct terminal_event *event);

/* Applies the settings and resizes `surface` to the terminal. A non-UTF-8 locale forces ASCII. */
void terminal_fit(struct terminal *terminal, const struct theme *theme, bool ascii, bool mouse,
		  struct surface *surface);

/* Sends the cells that differ from the last paint. */
void terminal_paint(struct terminal *terminal, const struct surface *surface);

/* Prints a frame as plain text. Call it after terminal_close(), so that the text stays. */
void terminal_print(const struct surface *surface);

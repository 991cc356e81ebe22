/* The terminal. Nothing else includes curses.h. There can be one at a time. */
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
 * Takes over standard output, with keys from /dev/tty if standard input is no terminal. From here
 * on, even a fatal signal puts the terminal back as it was.
 */
struct terminal *terminal_open(bool no_color, struct error *err);
void terminal_close(struct terminal *terminal);

/* Call before terminal_fit(). Outside UTF-8 it is ASCII whatever is asked. */
void terminal_use(struct terminal *terminal, bool ascii, bool mouse);

/* Readable when there is input. */
int terminal_fd(const struct terminal *terminal);

/* Never waits, but for the rest of an escape sequence. The wheel gives Up and Down. */
bool terminal_read(struct terminal *terminal, struct terminal_event *event);

/* Makes `surface` suit the terminal as it is now, in this theme. The next paint is a whole one. */
void terminal_fit(struct terminal *terminal, const struct theme *theme, struct surface *surface);

/* Sends the cells that differ from the last paint. */
void terminal_paint(struct terminal *terminal, const struct surface *surface);

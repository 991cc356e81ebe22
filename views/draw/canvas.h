/*
 * This folder is the drawing kit. Views draw on a canvas, which is part of an in-memory grid of
 * cells, so they need no terminal. frame, meter, heat and table draw common shapes on a canvas.
 * style.h lists the roles of cells and theme.c gives them colours. keys.c maps keys to actions.
 *
 * Text is UTF-8 and may be untrusted: control characters and malformed bytes never reach a cell.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "backend/base/text.h"
#include "views/draw/keys.h"
#include "views/draw/style.h"

struct cell {
	uint32_t glyph; /* a Unicode code point, or 0 for the right half of a wide character */
	uint32_t style;
};

struct area {
	int left;
	int top;
	int right;  /* exclusive */
	int bottom; /* exclusive */
};

struct hit {
	struct area area;
	struct input input;
};

/* A surface holds the cells of the whole screen, and the areas that respond to clicks. */
struct surface {
	struct cell *cells;
	int width;
	int height;
	bool ascii;   /* true to replace each glyph with an ASCII character */
	bool fills;   /* true if heatmaps use background colours instead of shade glyphs */
	bool colored; /* true if reads and writes differ in colour, so both can be solid */
	struct hit *hits;
	size_t hit_count;
	size_t hit_capacity;
};

/* A canvas is a rectangle of a surface with its own origin. Drawing outside it is clipped. */
struct canvas {
	struct surface *surface;
	int x;
	int y;
	int width;
	int height;
	struct area clip;
};

void surface_resize(struct surface *surface, int width, int height);
void surface_clear(struct surface *surface);

/* Blanks the surface for a new frame, and returns a canvas that covers it. */
struct canvas surface_begin(struct surface *surface);

/* Returns the action of the last canvas_hit() that covers a cell, or ACTION_NONE. */
struct input surface_hit(const struct surface *surface, int x, int y);

/* Returns a rectangle of `canvas`. It may extend past the edges, which is how content scrolls. */
struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height);

static inline struct canvas canvas_row(struct canvas canvas, int y)
{
	return canvas_part(canvas, 0, y, canvas.width, 1);
}

/* Each of these removes a strip from one edge of `canvas` and returns that strip. */
struct canvas canvas_take_top(struct canvas *canvas, int height);
struct canvas canvas_take_bottom(struct canvas *canvas, int height);
struct canvas canvas_take_left(struct canvas *canvas, int width);
struct canvas canvas_take_right(struct canvas *canvas, int width);

/* Returns true if any cell of the canvas survives clipping. */
bool canvas_visible(struct canvas canvas);

/* These set one cell and all cells. `glyph` must be printable and one cell wide. */
void canvas_put(struct canvas canvas, int x, int y, unsigned int style, uint32_t glyph);
void canvas_fill(struct canvas canvas, unsigned int style, uint32_t glyph);

/* Adds STYLE_ flags to every cell of the canvas. */
void canvas_mark(struct canvas canvas, unsigned int flags);

/* Makes a mouse click on the canvas trigger `action`. */
void canvas_hit(struct canvas canvas, enum action action, int argument);

enum { LINE_LIMIT = 320 };

/* A line collects styled text, so that its width is known before it is drawn. */
struct line {
	int width;
	struct cell cells[LINE_LIMIT];
};

void line_add(struct line *line, unsigned int style, const char *text);
PRINTF_LIKE(3, 4) void line_printf(struct line *line, unsigned int style, const char *format, ...);
void line_join(struct line *line, const struct line *more);

/* Starts the next item of a list: adds " · " unless the line is empty. */
void line_separate(struct line *line);

/* Appends spaces until the line is `width` cells wide. */
void line_pad(struct line *line, int width);

/* These draw text and return the column after it. Text that does not fit ends in an ellipsis. */
int canvas_line(struct canvas canvas, int x, int y, const struct line *line);
int canvas_text(struct canvas canvas, int x, int y, unsigned int style, const char *text);
PRINTF_LIKE(5, 6)
int canvas_printf(struct canvas canvas, int x, int y, unsigned int style, const char *format, ...);

/* These draw text aligned to the right edge. */
void canvas_line_right(struct canvas canvas, int y, const struct line *line);
void canvas_text_right(struct canvas canvas, int y, unsigned int style, const char *text);

/* Returns the number of cells that `text` takes on the screen. */
int text_width(const char *text);

static inline int int_min(int a, int b)
{
	return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
	return a > b ? a : b;
}

/* Limits `number` to a range. Returns `least` if that is greater than `most`. */
static inline int int_clamp(int number, int least, int most)
{
	return int_max(least, int_min(number, most));
}

/* Returns `count` divided by `size`, rounded up. */
static inline int int_groups(int count, int size)
{
	return (count + size - 1) / size;
}

/*
 * The grid of cells that everything draws on. It knows no terminal. Text is UTF-8 and may come
 * from anywhere: control characters and malformed bytes never reach a cell.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "backend/base/text.h"
#include "views/draw/keys.h"
#include "views/draw/style.h"

struct cell {
	uint32_t glyph; /* 0 for the right half of a wide one */
	uint32_t style;
};

struct area {
	int left;
	int top;
	int right; /* these two are just outside it */
	int bottom;
};

struct hit {
	struct area area;
	struct input input;
};

/* A whole screen. Starts zeroed. */
struct surface {
	struct cell *cells;
	int width;
	int height;
	bool ascii; /* each glyph gives way to an ASCII one */
	bool fills; /* the heat roles have backgrounds, so need no shade glyphs */
	struct hit *hits;
	size_t hit_count;
	size_t hit_capacity;
};

/* Part of a surface, with its own origin. Whatever falls outside it is dropped. */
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

/* Blanks it for a new frame. */
struct canvas surface_begin(struct surface *surface);

/* What a click there means: the last canvas_hit() that covers it, or ACTION_NONE. */
struct input surface_hit(const struct surface *surface, int x, int y);

/* The part may reach outside its parent, which is how a tall thing scrolls. */
struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height);

static inline struct canvas canvas_row(struct canvas canvas, int y)
{
	return canvas_part(canvas, 0, y, canvas.width, 1);
}

/* These cut a piece off `canvas`, no larger than it is, and give the piece. */
struct canvas canvas_take_top(struct canvas *canvas, int height);
struct canvas canvas_take_bottom(struct canvas *canvas, int height);
struct canvas canvas_take_left(struct canvas *canvas, int width);
struct canvas canvas_take_right(struct canvas *canvas, int width);

/* Whether any of it is on screen. */
bool canvas_visible(struct canvas canvas);

/* `glyph` is one of the program's own, which are all one cell wide. */
void canvas_put(struct canvas canvas, int x, int y, unsigned int style, uint32_t glyph);
void canvas_fill(struct canvas canvas, unsigned int style, uint32_t glyph);

/* Adds STYLE_ flags to what has been drawn. */
void canvas_mark(struct canvas canvas, unsigned int flags);

/* Makes a click on it mean this. */
void canvas_hit(struct canvas canvas, enum action action, int argument);

enum { LINE_LIMIT = 320 };

/* Text in several styles, measured before it is placed. Starts zeroed. */
struct line {
	int width;
	struct cell cells[LINE_LIMIT];
};

void line_add(struct line *line, unsigned int style, const char *text);
PRINTF_LIKE(3, 4) void line_printf(struct line *line, unsigned int style, const char *format, ...);
void line_join(struct line *line, const struct line *more);

/* Starts the next item of a list: adds " · " unless the line is empty. */
void line_separate(struct line *line);

/* Adds blanks until it is that wide. */
void line_pad(struct line *line, int width);

/* These give the column after the text. What does not fit ends in an ellipsis. */
int canvas_line(struct canvas canvas, int x, int y, const struct line *line);
int canvas_text(struct canvas canvas, int x, int y, unsigned int style, const char *text);
PRINTF_LIKE(5, 6)
int canvas_printf(struct canvas canvas, int x, int y, unsigned int style, const char *format, ...);

/* Against the right edge. */
void canvas_line_right(struct canvas canvas, int y, const struct line *line);
void canvas_text_right(struct canvas canvas, int y, unsigned int style, const char *text);

/* In cells. */
int text_width(const char *text);

static inline int int_min(int a, int b)
{
	return a < b ? a : b;
}

static inline int int_max(int a, int b)
{
	return a > b ? a : b;
}

/* `least` wins where the two limits cross. */
static inline int int_clamp(int number, int least, int most)
{
	return int_max(least, int_min(number, most));
}

/* How many groups of `size` it takes to hold `count`. */
static inline int int_groups(int count, int size)
{
	return (count + size - 1) / size;
}

/* This file implements surfaces, canvases and styled lines of text. */
#include "views/draw/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "views/draw/glyph.h"

void surface_resize(struct surface *surface, int width, int height)
{
	surface->width = int_max(width, 1);
	surface->height = int_max(height, 1);
	free(surface->cells);
	surface->cells = xcalloc((size_t)surface->width * surface->height, sizeof(struct cell));
	surface->hit_count = 0;
}

void surface_clear(struct surface *surface)
{
	free(surface->cells);
	free(surface->hits);
	*surface = (struct surface){ 0 };
}

struct canvas surface_begin(struct surface *surface)
{
	for (int i = 0; i < surface->width * surface->height; i++)
		surface->cells[i] = (struct cell){ .glyph = ' ' };
	surface->hit_count = 0;
	return (struct canvas){
		.surface = surface,
		.width = surface->width,
		.height = surface->height,
		.clip = { .right = surface->width, .bottom = surface->height },
	};
}

static bool area_holds(struct area area, int x, int y)
{
	return x >= area.left && x < area.right && y >= area.top && y < area.bottom;
}

struct input surface_hit(const struct surface *surface, int x, int y)
{
	for (size_t i = surface->hit_count; i-- > 0;)
		if (area_holds(surface->hits[i].area, x, y))
			return surface->hits[i].input;
	return (struct input){ 0 };
}

struct canvas canvas_part(struct canvas canvas, int x, int y, int width, int height)
{
	canvas.x += x;
	canvas.y += y;
	canvas.width = int_max(width, 0);
	canvas.height = int_max(height, 0);
	canvas.clip = (struct area){
		.left = int_max(canvas.clip.left, canvas.x),
		.top = int_max(canvas.clip.top, canvas.y),
		.right = int_min(canvas.clip.right, canvas.x + canvas.width),
		.bottom = int_min(canvas.clip.bottom, canvas.y + canvas.height),
	};
	return canvas;
}

struct canvas canvas_take_top(struct canvas *canvas, int height)
{
	struct canvas top =
		canvas_part(*canvas, 0, 0, canvas->width, int_min(height, canvas->height));

	*canvas = canvas_part(*canvas, 0, top.height, top.width, canvas->height - top.height);
	return top;
}

struct canvas canvas_take_left(struct canvas *canvas, int width)
{
	struct canvas left =
		canvas_part(*canvas, 0, 0, int_min(width, canvas->width), canvas->height);

	*canvas = canvas_part(*canvas, left.width, 0, canvas->width - left.width, left.height);
	return left;
}

struct canvas canvas_take_bottom(struct canvas *canvas, int height)
{
	struct canvas bottom = *canvas;

	*canvas = canvas_take_top(&bottom, bottom.height - height);
	return bottom;
}

struct canvas canvas_take_right(struct canvas *canvas, int width)
{
	struct canvas right = *canvas;

	*canvas = canvas_take_left(&right, right.width - width);
	return right;
}

bool canvas_visible(struct canvas canvas)
{
	return canvas.clip.left < canvas.clip.right && canvas.clip.top < canvas.clip.bottom;
}

static struct cell *cell_at(const struct surface *surface, int x, int y)
{
	return &surface->cells[y * surface->width + x];
}

/* Overwriting either half of a wide glyph blanks the other. */
static void set_cell(const struct surface *surface, int x, int y, struct cell cell)
{
	struct cell *at = cell_at(surface, x, y);

	if (x > 0 && at->glyph == 0)
		at[-1].glyph = ' ';
	if (x + 1 < surface->width && at[1].glyph == 0)
		at[1].glyph = ' ';
	if (surface->colored && cell.glyph == U'□')
		cell.glyph = U'■';
	if (surface->ascii)
		cell.glyph = cell.glyph ? glyph_ascii(cell.glyph) : '?';
	*at = cell;
}

void canvas_put(struct canvas canvas, int x, int y, unsigned int style, uint32_t glyph)
{
	if (area_holds(canvas.clip, canvas.x + x, canvas.y + y))
		set_cell(canvas.surface, canvas.x + x, canvas.y + y, (struct cell){ glyph, style });
}

void canvas_fill(struct canvas canvas, unsigned int style, uint32_t glyph)
{
	for (int y = canvas.clip.top; y < canvas.clip.bottom; y++)
		for (int x = canvas.clip.left; x < canvas.clip.right; x++)
			set_cell(canvas.surface, x, y, (struct cell){ glyph, style });
}

void canvas_mark(struct canvas canvas, unsigned int flags)
{
	for (int y = canvas.clip.top; y < canvas.clip.bottom; y++)
		for (int x = canvas.clip.left; x < canvas.clip.right; x++)
			cell_at(canvas.surface, x, y)->style |= flags;
}

void canvas_hit(struct canvas canvas, enum action action, int argument)
{
	struct surface *surface = canvas.surface;

	if (!canvas_visible(canvas))
		return;
	if (surface->hit_count == surface->hit_capacity) {
		surface->hit_capacity = 2 * surface->hit_capacity + 64;
		surface->hits =
			xreallocarray(surface->hits, surface->hit_capacity, sizeof(struct hit));
	}
	surface->hits[surface->hit_count++] =
		(struct hit){ canvas.clip, { .action = action, .argument = argument } };
}

void line_add(struct line *line, unsigned int style, const char *text)
{
	while (*text) {
		uint32_t glyph = glyph_next(&text);
		int width = glyph_width(glyph);

		if (line->width + width > LINE_LIMIT)
			return;
		for (int i = 0; i < width; i++)
			line->cells[line->width++] = (struct cell){ i ? 0 : glyph, style };
	}
}

PRINTF_LIKE(3, 0)
static void line_vprintf(struct line *line, unsigned int style, const char *format, va_list list)
{
	char text[4 * LINE_LIMIT];

	vsnprintf(text, sizeof(text), format, list);
	line_add(line, style, text);
}

void line_printf(struct line *line, unsigned int style, const char *format, ...)
{
	va_list list;

	va_start(list, format);
	line_vprintf(line, style, format, list);
	va_end(list);
}

void line_join(struct line *line, const struct line *more)
{
	if (line->width + more->width > LINE_LIMIT)
		return;
	for (int i = 0; i < more->width; i++)
		line->cells[line->width++] = more->cells[i];
}

void line_separate(struct line *line)
{
	if (line->width > 0)
		line_add(line, ROLE_FRAME, " · ");
}

void line_pad(struct line *line, int width)
{
	while (line->width < int_min(width, LINE_LIMIT))
		line->cells[line->width++] = (struct cell){ .glyph = ' ' };
}

int canvas_line(struct canvas canvas, int x, int y, const struct line *line)
{
	int shown = int_min(line->width, canvas.width - x);

	for (int i = 0; i < shown; i++) {
		struct cell cell = line->cells[i];
		bool half = cell.glyph == 0 || (i + 1 < line->width && !line->cells[i + 1].glyph);
		int other = canvas.x + x + i + (cell.glyph ? 1 : -1);

		if (half && !area_holds(canvas.clip, other, canvas.y + y))
			cell.glyph = ' ';
		canvas_put(canvas, x + i, y, cell.style, cell.glyph);
	}
	if (shown > 0 && shown < line->width)
		canvas_put(canvas, x + shown - 1, y, line->cells[shown - 1].style, U'…');
	return x + line->width;
}

int canvas_text(struct canvas canvas, int x, int y, unsigned int style, const char *text)
{
	struct line line = { 0 };

	line_add(&line, style, text);
	return canvas_line(canvas, x, y, &line);
}

int canvas_printf(struct canvas canvas, int x, int y, unsigned int style, const char *format, ...)
{
	struct line line = { 0 };
	va_list list;

	va_start(list, format);
	line_vprintf(&line, style, format, list);
	va_end(list);
	return canvas_line(canvas, x, y, &line);
}

void canvas_line_right(struct canvas canvas, int y, const struct line *line)
{
	canvas_line(canvas, int_max(canvas.width - line->width, 0), y, line);
}

void canvas_text_right(struct canvas canvas, int y, unsigned int style, const char *text)
{
	canvas_text(canvas, int_max(canvas.width - text_width(text), 0), y, style, text);
}

int text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += glyph_width(glyph_next(&text));
	return width;
}

/* This file draws frames and wraps text. */
#include "views/draw/frame.h"

#include "views/draw/glyph.h"

static void draw_across(struct canvas frame, int y, uint32_t left, uint32_t right)
{
	canvas_fill(canvas_row(frame, y), ROLE_FRAME, U'─');
	canvas_put(frame, 0, y, ROLE_FRAME, left);
	canvas_put(frame, frame.width - 1, y, ROLE_FRAME, right);
}

static void draw_title(struct canvas frame, int x, int y, const struct line *title, int width)
{
	if (width <= 0)
		return;
	canvas_fill(canvas_part(frame, x, y, width + 2, 1), ROLE_TEXT, ' ');
	canvas_line(canvas_part(frame, x + 1, y, width, 1), 0, 0, title);
}

void frame_titles(struct canvas frame, int y, const struct line *left, const struct line *right)
{
	int room = frame.width - 6;
	struct line kept;

	if (left) {
		draw_title(frame, 2, y, left, int_min(left->width, room));
		room -= left->width + 3;
	}
	if (!right)
		return;
	kept = *right;
	/* Items are separated by " · ", and are dropped whole. */
	while (kept.width > int_max(room, 0)) {
		while (kept.width > 0 && kept.cells[kept.width - 1].glyph != U'·')
			kept.width--;
		kept.width = int_max(kept.width - 2, 0);
	}
	draw_title(frame, frame.width - kept.width - 4, y, &kept, kept.width);
}

struct canvas draw_frame(struct canvas canvas, const struct line *left, const struct line *right)
{
	canvas_fill(canvas_part(canvas, 0, 0, 1, canvas.height), ROLE_FRAME, U'│');
	canvas_fill(canvas_part(canvas, canvas.width - 1, 0, 1, canvas.height), ROLE_FRAME, U'│');
	draw_across(canvas, canvas.height - 1, U'╰', U'╯');
	draw_across(canvas, 0, U'╭', U'╮');
	frame_titles(canvas, 0, left, right);
	return canvas_part(canvas, 2, 1, canvas.width - FRAME_WIDTH, canvas.height - 2);
}

void draw_rule(struct canvas frame, int y, const struct line *left, const struct line *right)
{
	draw_across(frame, y, U'├', U'┤');
	frame_titles(frame, y, left, right);
}

int wrapped_length(const char *text, int width)
{
	const char *blank = NULL;
	const char *end = text;

	while (*end && *end != '\n') {
		const char *next = end;

		if (*end == ' ' && end > text)
			blank = end;
		width -= glyph_width(glyph_next(&next));
		if (width < 0 && end > text)
			return (int)((blank ? blank : end) - text);
		end = next;
	}
	return (int)(end - text);
}

int draw_wrapped(struct canvas canvas, unsigned int style, const char *text)
{
	int rows = 0;

	for (; *text; rows++) {
		int length = wrapped_length(text, canvas.width);

		if (canvas_visible(canvas_row(canvas, rows)))
			canvas_printf(canvas, 0, rows, style, "%.*s", length, text);
		text += length;
		text += *text == ' ' || *text == '\n';
	}
	return rows;
}

int wrapped_height(int width, const char *text)
{
	return draw_wrapped((struct canvas){ .width = width }, ROLE_TEXT, text);
}

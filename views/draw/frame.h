/* These functions draw titled frames, their dividing rules, and wrapped text. */
#pragma once

#include "views/draw/canvas.h"

/* A frame's borders and margins take this many columns. */
enum { FRAME_WIDTH = 4 };

/* Draws a border with two titles on top, either of which may be NULL. Returns the inside. */
struct canvas draw_frame(struct canvas canvas, const struct line *left, const struct line *right);

/* Draws a horizontal rule, with optional titles, across row `y` of a frame. */
void draw_rule(struct canvas frame, int y, const struct line *left, const struct line *right);

/* Writes titles on row `y` of a frame. If they do not fit, `right` drops its last items. */
void frame_titles(struct canvas frame, int y, const struct line *left, const struct line *right);

/* Returns how many bytes of `text` fit on one row, breaking at a space if possible. */
int wrapped_length(const char *text, int width);

/* Both wrap `text` at spaces and newlines, and return the number of rows that it needs. */
int draw_wrapped(struct canvas canvas, unsigned int style, const char *text);
int wrapped_height(int width, const char *text);

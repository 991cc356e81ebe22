/* Boxes, the rules that divide them, and wrapped text. */
#pragma once

#include "views/draw/canvas.h"

/* What a frame takes from the width of a canvas, margins included. */
enum { FRAME_WIDTH = 4 };

/* Draws a box around the edge with titles on top, either of which may be NULL. Gives the inside. */
struct canvas draw_frame(struct canvas canvas, const struct line *left, const struct line *right);

/* Divides a frame at its row `y`. */
void draw_rule(struct canvas frame, int y, const struct line *left, const struct line *right);

/* Writes on row `y` of a frame. For want of room `right` loses items from its end. */
void frame_titles(struct canvas frame, int y, const struct line *left, const struct line *right);

/* Breaks at blanks and at newlines. Gives the rows that it needs, whether or not they fit. */
int draw_wrapped(struct canvas canvas, unsigned int style, const char *text);
int wrapped_height(int width, const char *text);

/* A row of labels lets the user choose what a screen shows, with F7 and F8 or a click. */
#pragma once

#include "views/draw/canvas.h"

/* Draws the labels, scrolled so that the chosen one is visible. */
void draw_choices(struct canvas row, const char *const *labels, int count, int chosen);

/* Updates `chosen` on F7, F8 or a click on a label. Returns false for any other input. */
bool choices_act(int *chosen, int count, struct input input);

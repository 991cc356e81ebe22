/* A row of metrics to choose from, with F7 and F8 or a click. */
#pragma once

#include "views/draw/canvas.h"

/* Scrolls to keep the chosen one in sight. A click is ACTION_CHOICE of its index. */
void draw_choices(struct canvas row, const char *const *labels, int count, int chosen);

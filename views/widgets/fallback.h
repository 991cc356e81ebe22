/* What a screen shows if its subject cannot be counted: why, and what the kernel knows. */
#pragma once

#include "views/view.h"

/* Neither does anything if the machine has the metric. */
void want_stand_in(const struct view_context *context, const char *metric, struct want *want);
bool draw_stand_in(struct canvas canvas, const struct view_context *context, const char *title,
		   const char *metric);

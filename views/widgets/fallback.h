/* A view that cannot count its main metric says why, and graphs the kernel's counts instead. */
#pragma once

#include "views/view.h"

/* Requests the kernel's counts if this machine lacks `metric`. */
void add_fallback_metrics(const struct view_context *context, const char *metric,
			  struct metric_set *metrics);

/* Draws the fallback screen and returns true if this machine lacks `metric`. */
bool draw_fallback(struct canvas canvas, const struct view_context *context, const char *title,
		   const char *metric);

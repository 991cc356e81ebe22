/* What a screen shows if its subject cannot be counted: why, and what the kernel knows. */
#pragma once

#include "views/view.h"

/* Neither does anything if the machine has the metric. */
void add_fallback_metrics(const struct view_context *context, const char *metric,
			  struct metric_set *metrics);
bool draw_fallback(struct canvas canvas, const struct view_context *context, const char *title,
		   const char *metric);

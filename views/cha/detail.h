/* One slice in detail: each metric beside its socket's median, with graphs. */
#pragma once

#include "views/widgets/gauge.h"

/* "requests" for cha.requests; any other name as it is. */
const char *slice_metric_name(const char *metric);

/* A click on a metric is ACTION_CHOICE of its position among `choices`. */
void draw_slice_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *slice, const struct gauge *choices, int chosen);

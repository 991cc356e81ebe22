/* Figures as changes from a baseline. */
#pragma once

#include "views/widgets/figure.h"

/* Adds the figure less the baseline's, with a sign. What nothing counts stays as it is. */
void line_change(struct line *line, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form);

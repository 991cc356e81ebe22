/* The status line shows one finding, and uses these functions of the findings overlay. */
#pragma once

#include "views/view.h"

/*
 * Returns the index of the finding for the status line, or -1. It is the most important one on the
 * visible sockets, except that a finding that belongs to the current view comes first.
 */
int leading_finding(const struct view_context *context);

/* Opens the screen of the finding at that index, if it still exists, and selects its place. */
void go_to_finding(const struct view_context *context, int position);

/* Names the process behind a finding, if the process table is current and one process leads. */
void line_culprit(struct line *line, const struct view_context *context,
		  const struct finding *finding);

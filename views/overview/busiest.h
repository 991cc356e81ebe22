/* The bottom of the Overview lists the machine's busiest processes. */
#pragma once

#include "backend/procs/process_table.h"
#include "views/view.h"

/* Returns the rows of `height` that the list and its frame get before the panels get any. */
int busiest_height(const struct view_context *context, int height);

/* Copies the busiest processes of the latest scan, which the Procs screen may have asked for. */
void busiest_refresh(struct process_table *busiest, const struct view_context *context);

/* Draws the list in a frame whose top edge holds the title and the column titles. */
void draw_busiest(struct canvas frame, const struct view_context *context,
		  const struct process_table *busiest, const struct line *title);

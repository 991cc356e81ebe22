/* These functions describe the selected device in words: its traffic, link and interrupts. */
#pragma once

#include "views/view.h"

enum { DEVICE_PANEL_HEIGHT = 5 };

/* Requests what the headline needs, and what the panel needs too if `with_panel`. */
void device_add_metrics(const struct view_context *context, struct metric_set *metrics,
			bool with_panel);

/*
 * Draws one line, such as "eth0: 157 Gb/s in of 200 Gb/s, strict IOMMU, 1.60 misses per page".
 * `place` is a stack, a port or a device. `counted` is where its DMA is counted, or NULL.
 */
void draw_device_headline(struct canvas row, const struct view_context *context,
			  const struct place *place, const struct place *counted);

void draw_device_panel(struct canvas frame, const struct view_context *context,
		       const struct place *place);

/* Returns whether the machine has accelerators with PMUs, and adds their traffic to `line`. */
bool line_accelerators(struct line *line, const struct view_context *context);

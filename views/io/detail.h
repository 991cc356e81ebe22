/*
 * The IO screen has three parts. io.c lists the stacks, root ports and devices and handles the
 * keys, device.c describes the selected device, and detail.c draws its stack's PCIe traffic beside
 * its IOMMU translations.
 */
#pragma once

#include "views/view.h"

enum { STACK_DETAIL_HEIGHT = 14 };

/* draw_stack_detail() needs these metrics in addition to those of the list. */
#define STACK_DETAIL_METRICS "ddio.*,iommu.*,pcie.remote,pcie.*_latency,pcie.write_queue"

/* Draws the stack that is or contains `place`. Rows beyond STACK_DETAIL_HEIGHT hold graphs. */
void draw_stack_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *place);

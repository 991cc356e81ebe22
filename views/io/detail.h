/* One stack in detail: its PCIe traffic beside its IOMMU's funnel. */
#pragma once

#include "views/view.h"

enum { STACK_DETAIL_HEIGHT = 14 };

/* What draw_stack_detail() needs beyond the IO screen's own metrics. */
#define STACK_DETAIL_METRICS "ddio.*,iommu.*"

/* `place` is a stack or lies in one. Rows beyond STACK_DETAIL_HEIGHT go to graphs. */
void draw_stack_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *place);

/* These functions show the kinds of memory beside DDR: HBM, Optane and CXL. */
#pragma once

#include "views/widgets/meter.h"

/* These globs request what the rows show. A machine counts only the kinds that it has. */
#define MEMORY_KIND_METRICS "+hbm.*,+pmem.*,+cxl.*,+mem.near_hit"

/* Returns how many rows draw_memory_kinds() needs for one socket, which is 0 with only DDR. */
int memory_kind_rows(const struct view_context *context);

/*
 * Takes a row from `canvas` for each kind that the machine has. A row has a bar with the reads and
 * writes in GB/s, or says that the kind cannot be counted. The bars' scale is at least `top`.
 */
void draw_memory_kinds(struct canvas *canvas, const struct view_context *context,
		       const struct place *socket, double top);

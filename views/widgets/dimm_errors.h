/* This panel lists the DIMMs that have had errors, by EDAC's label. */
#pragma once

#include "views/widgets/values.h"

#define DIMM_ERROR_METRICS "+errors.mem*"

/* Returns the panel's height: 0 without EDAC, and one row if no DIMM has had an error. */
int dimm_error_rows(const struct view_context *context);
void draw_dimm_errors(struct canvas canvas, const struct view_context *context);

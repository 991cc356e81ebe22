#pragma once

#include "backend/kernel/kernel.h"

/*
 * host_kernel_new() for the /sys and /proc below `root`, which must outlast it. changed() looks at
 * devices, links and resctrl groups once in each `survey_period_ns`.
 */
struct kernel *host_kernel_below(const char *root, const struct ini *config,
				 int64_t survey_period_ns);

/* This file chooses what to count when there are too few file descriptors for everything. */
#pragma once

#include "backend/plan/planner.h"

/*
 * Returns a plan that needs at most `limit` descriptors. Earlier needs of the request have
 * priority, but a later metric is still counted if it fits. An event that is left out has an
 * `open_error` that says so.
 */
struct plan *plan_within_descriptor_limit(struct planner *planner, const struct request *request,
					  size_t limit);

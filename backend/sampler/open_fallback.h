/* Finds a plan that the kernel accepts, by planning again without the events that fail to open. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/sampler/counters.h"

/* Opens `counters` on a new plan. Each event that is left out has an `open_error` in that plan. */
void open_with_fallback(struct planner *planner, const struct request *request,
			struct counters *counters);

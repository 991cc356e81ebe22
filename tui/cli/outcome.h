/* Whether a run can measure anything, and whether it did. One that measures nothing fails. */
#pragma once

#include "backend/monitor/monitor.h"

/*
 * Fails with -ENODEV, and the reason, if no wanted metric can ever have a value. It needs only the
 * monitor's first snapshot, which is taken as soon as the counters are open.
 */
int outcome_check_start(const struct monitor *monitor, const struct metric_set *metrics,
			struct error *err);

/* Starts zeroed. */
struct outcome {
	bool measured;
	struct error failure; /* why nothing has been measured, after an interval */
};

/* Looks at the model's latest interval, until one has held a measurement. */
void outcome_add(struct outcome *outcome, struct model *model, const struct metric_set *metrics);

/* Fails with -ENODEV, and the reason, if there were intervals and none held a measurement. */
int outcome_check_end(const struct outcome *outcome, struct error *err);

/* As outcome_check_start(), from the model's latest interval. */
int outcome_check_interval(struct model *model, const struct metric_set *metrics,
			   struct error *err);

/* Measures a command from its start to its end, and says what that came to. */
#pragma once

#include "backend/base/clock.h"
#include "backend/base/output.h"
#include "backend/monitor/monitor.h"
#include "backend/report/report.h"
#include "tui/cli/child.h"

/* A short first interval gives every counter a turn, even if the command is brief. */
#define RUN_FIRST_NS (100 * NS_PER_MS)

struct run {
	struct child *child; /* from child_prepare() */
	struct monitor *monitor;
	const struct metric_set *counted; /* what monitor_set_metrics() was given */
	const struct metric_set *metrics; /* to summarize */
	const struct report_format *format;
	struct output *output; /* for the summary */

	/*
	 * Is called for each snapshot with its enum monitor_event, but never before the command has
	 * started. Gives 0 to go on, 1 to stop measuring, or -errno; the command runs to its end
	 * whichever it is.
	 */
	int (*take)(void *context, int result, struct error *err);
	void *context;
};

/*
 * Starts the child once counting has begun, cuts the last interval when it ends, and writes the
 * summary. Returns as a command's `run` does: the child's exit status, or -errno if that is 0 and
 * the measuring failed. If nothing can be counted, it fails without starting the child.
 */
int run_measure(const struct run *run, struct error *err);

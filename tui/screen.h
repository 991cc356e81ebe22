/* The interactive screen. */
#pragma once

#include "backend/monitor/monitor.h"
#include "tui/cli/options.h"

/*
 * Shows `monitor` until the user quits, and closes it. `extra` is what -m and -e add to each
 * view's own metrics, and `warnings` are shown on the status line.
 */
int screen_run(const struct options *options, struct monitor *monitor,
	       const struct metric_set *extra, const struct warnings *warnings, struct error *err);

/* The interactive screen. */
#pragma once

#include "backend/monitor/monitor.h"
#include "tui/cli/options.h"

/*
 * Shows `monitor` until the user quits, and closes it. `extra` is what -m and -e add to each
 * view's own metrics, and `problems` are shown on the status line.
 */
int screen_run(const struct options *options, struct monitor *monitor, const struct want *extra,
	       const struct problems *problems, struct error *err);

/* The scale and unit that sysfs gives to an alias, such as power/energy-pkg/. */
#pragma once

#include "backend/events/events.h"

/* The event's counts per second, or its reading if it is a level, times `factor` is in `unit`. */
struct event_scale {
	double factor;
	char unit[32];
};

/*
 * As in perf, only a `spec` that names an alias is scaled: the same bits under another name are
 * plain counts. A free-running counter is the exception, and is scaled by its code too. Joules per
 * second become "W", and MiB per second "B/s".
 */
struct event_scale event_scale(const struct machine *machine, const char *spec,
			       const struct event *event);

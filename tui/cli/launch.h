/* From the command line to a running monitor: the steps that commands share. */
#pragma once

#include "backend/monitor/monitor.h"
#include "tui/cli/options.h"

/* The host, or the simulator that `demo` names if it is not NULL. */
struct monitor *launch_monitor(const struct options *options, const char *demo,
			       struct problems *problems, struct error *err);

/* Likewise for a feed that is not live. */
struct monitor *launch_feed(const struct options *options, struct feed *feed,
			    struct machine *machine, struct problems *problems);

/* Likewise for a recording. Adds to `recorded` what was wanted when it was made. */
struct monitor *launch_recording(const struct options *options, const char *path,
				 struct want *recorded, struct problems *problems,
				 struct error *err);

/* Adds what -m and -e name to `want`; with neither, the globs of `fallback` if there are any. */
int launch_want(const struct options *options, struct monitor *monitor, const char *fallback,
		unsigned int kinds, struct want *want, struct error *err);

/* What -m and -e name, or else what was recorded; no finer than that was, unless --per says so. */
int launch_want_recorded(const struct options *options, struct monitor *monitor,
			 const struct want *recorded, unsigned int kinds, struct want *want,
			 struct error *err);

/* -d, or else one second. */
int64_t launch_interval_ns(const struct options *options);

/* The kinds of place that --per asks for, or else `fallback` does. */
unsigned int launch_kinds(const struct options *options, enum per fallback);

/* From the command line to a running monitor: the steps that commands share. */
#pragma once

#include "backend/monitor/monitor.h"
#include "tui/cli/options.h"

/* The host, or the simulator that `demo` names if it is not NULL. */
struct monitor *launch_monitor(const struct options *options, const char *demo,
			       struct warnings *warnings, struct error *err);

/* Likewise for a feed that is not live. */
struct monitor *launch_source(const struct options *options, struct snapshot_source *source,
			      struct machine *machine, struct warnings *warnings);

/* Likewise for a recording. Adds to `recorded` what was wanted when it was made. */
struct monitor *launch_recording(const struct options *options, const char *path,
				 struct metric_set *recorded, struct warnings *warnings,
				 struct error *err);

/* Adds what -m and -e name to `metrics`; with neither, the globs of `fallback` if there are any. */
int launch_metrics(const struct options *options, struct monitor *monitor, const char *fallback,
		   unsigned int kinds, struct metric_set *metrics, struct error *err);

/* What -m and -e name, or else what was recorded; no finer than that was, unless --per says so. */
int launch_recorded_metrics(const struct options *options, struct monitor *monitor,
			    const struct metric_set *recorded, unsigned int kinds,
			    struct metric_set *metrics, struct error *err);

/* -d, or else one second. */
int64_t launch_interval_ns(const struct options *options);

/* The kinds of place that --per asks for, or else `fallback` does. */
unsigned int launch_kinds(const struct options *options, enum per fallback);

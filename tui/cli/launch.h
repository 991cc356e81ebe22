/* Every command opens its monitor with launch_open(), which applies the command-line options. */
#pragma once

#include "backend/calibrate/core_groups.h"
#include "backend/monitor/monitor.h"
#include "tui/cli/options.h"
#include "tui/screen.h"

/* These are the kinds of place that `--per socket` selects. */
#define KINDS_PER_SOCKET (KIND(PLACE_SYSTEM) | KIND(PLACE_TARGET) | KIND(PLACE_SOCKET))

/* The caller sets the fields above `monitor` and zeroes the rest, which launch_open() fills in. */
struct launch {
	const struct options *options;
	const char *recording;	     /* the path to replay, or NULL to count on the host */
	const char *default_metrics; /* the globs to use without -m and -e, or NULL for none */
	unsigned int kinds;	     /* the kinds of place at which to compute the metrics */
	bool for_screen;	     /* true to leave warnings in `warnings`, unprinted */
	bool all_sockets;	     /* true to count everywhere, whatever -S and -C say */

	struct monitor *monitor;
	struct metric_set metrics; /* the metrics that the options or the recording select */
	bool *had_value; /* for each metric, whether it had a value in the last interval */
	struct warnings warnings;
	struct core_groups groups; /* the resctrl groups of --mbm-groups */
};

/*
 * Opens the monitor and selects the metrics, but does not start counting them. Returns 0 or a
 * negative error code. Call launch_close() in either case.
 */
int launch_open(struct launch *launch, struct error *err);
void launch_close(struct launch *launch);

/* Opens a monitor on a recording or a test's source, with the user's config file applied. */
struct monitor *launch_source(const struct options *options, struct snapshot_source *source,
			      struct machine *machine, struct warnings *warnings);

/* Adds what -m and -e name to `metrics`. Without either, it adds `fallback`, which may be NULL. */
int launch_metrics(const struct options *options, struct monitor *monitor, const char *fallback,
		   unsigned int kinds, struct metric_set *metrics, struct error *err);

/* Returns the options that the screen needs. `options` must outlive the screen. */
struct screen_options launch_screen_options(const struct options *options);

/* Returns the interval that -d gives, or one second. */
int64_t launch_interval_ns(const struct options *options);

/* Returns the kinds of place that --per selects, or `fallback` without --per. */
unsigned int launch_kinds(const struct options *options, unsigned int fallback);

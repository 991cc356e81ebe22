/* This header is all that the command line needs to run the interactive screen. */
#pragma once

#include "backend/monitor/monitor.h"

/* These come from the command line. A NULL or zero field leaves the choice to the config file. */
struct screen_options {
	const char *theme;
	const char *view;
	const char *events_dir;
	int64_t interval_ns;
	uint64_t count;	      /* the number of intervals after which to quit, or 0 */
	struct idset sockets; /* the sockets that -S names */
	bool ascii;
	bool no_color;
	bool metrics_given; /* true if -e or -m overrides the config's first event set */

	/*
	 * The demo key calls this to open the demo, or the real machine if the screen started on
	 * the demo. It sets `*monitor`, adds the metrics of -e and -m to `extra`, and returns 0 or
	 * a negative error code. It may set `*monitor` and still fail, if a metric is unknown
	 * there.
	 */
	int (*open_other)(const void *context, struct monitor **monitor, struct metric_set *extra,
			  struct warnings *warnings, struct error *err);
	/* This does the same for the real machine with one target, such as "pid42", as -p would. */
	int (*open_target)(const void *context, const char *target, struct monitor **monitor,
			   struct metric_set *extra, struct warnings *warnings, struct error *err);
	const void *context;
};

/*
 * Shows `monitor` until the user quits, and then closes it. `extra` holds the metrics to count on
 * every view, and `warnings` appear on the status line. Returns 0 or a negative error code.
 */
int screen_run(const struct screen_options *options, struct monitor *monitor,
	       const struct metric_set *extra, const struct warnings *warnings, struct error *err);

/* Parses seconds into the int64_t of nanoseconds at `field`. Returns NULL, or the valid range. */
const char *parse_interval(void *field, const char *text);

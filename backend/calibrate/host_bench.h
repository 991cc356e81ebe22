/* The real loads, measured by a monitor. */
#pragma once

#include "backend/calibrate/calibrate.h"
#include "backend/monitor/monitor.h"

/* Set the first four fields after `bench`, zero the rest, and call host_bench_start(). */
struct host_bench {
	struct bench bench;
	struct monitor *monitor;
	int64_t interval_ns;
	size_t bytes; /* that a socket's loads sweep, or 0 for many times its L3 */
	/* Called some ten times a second while it waits; may be NULL. */
	void (*progress)(struct host_bench *host);

	double measurements;		   /* made so far, with a share for the one under way */
	char *reasons[CALIBRATED_METRICS]; /* why a gauge has had no value under a load, or NULL */

	int socket;
	bool running;
	struct loads *loads;
	struct thread_traffic *threads;
};

/* Starts counting, and waits for the first values. -ENODEV, with `reasons`, if there are none. */
int host_bench_start(struct host_bench *host, struct error *err);
void host_bench_clear(struct host_bench *host);

/* This bench runs the real loads, and measures them with a monitor. */
#pragma once

#include "backend/calibrate/calibrate.h"
#include "backend/monitor/monitor.h"

/* Set `monitor`, `interval_ns`, `bytes` and `progress`, zero the rest, and then start it. */
struct host_bench {
	struct bench bench;
	struct monitor *monitor;
	int64_t interval_ns;
	size_t bytes; /* buffer size per socket, or 0 for 32 times its L3 */
	/* The bench calls this about ten times per second while it waits. It may be NULL. */
	void (*progress)(struct host_bench *host);

	double measurements; /* the number done, plus a fraction for the current one */
	char *reasons[CALIBRATED_METRICS]; /* why a metric had no value under load, or NULL */

	const struct place *loaded; /* the socket or node of the load threads */
	bool running;
	struct loads *loads;
	struct thread_traffic *threads;
};

/* Starts counting and waits for values. If there are none, it sets `reasons` and fails. */
int host_bench_start(struct host_bench *host, struct error *err);
void host_bench_clear(struct host_bench *host);

/*
 * The program's one event loop. It takes snapshots from a monitor's source and passes each one to
 * any number of outputs, such as the screen, a report, a recording or the Prometheus exporter.
 */
#pragma once

#include <poll.h>

#include "backend/monitor/monitor.h"

/* An output's callbacks return one of these, or a negative error code with `err` filled in. */
enum { LOOP_CONTINUE, LOOP_STOP };

/* All outputs together may wait on at most this many descriptors. */
enum { LOOP_MAX_FDS = 64 };

/* An output fills this in before each poll() to say what, besides snapshots, should wake it. */
struct loop_wait {
	struct pollfd *fds; /* the descriptors in the order of the calls to loop_wait_on() */
	size_t count;
	size_t capacity;
	int64_t deadline_ns; /* CLOCK_MONOTONIC time at which to wake; INT64_MAX for never */
	bool skip_source;    /* true to leave the monitor's source unread in this iteration */
};

/* An output consumes what the monitor measures. Any of its callbacks may be NULL. */
struct loop_output {
	void *context; /* the first argument of each callback */

	/* The loop calls this before it sleeps. `wait` starts with no descriptor or deadline. */
	void (*prepare)(void *context, struct loop_wait *wait);

	/* The loop calls this for each event, after the model has been updated. */
	int (*update)(void *context, enum monitor_event event, struct error *err);

	/* The loop calls this at the end of every iteration, with `revents` set in `wait`. */
	int (*wake)(void *context, const struct loop_wait *wait, struct error *err);

	bool outlives_source;  /* true to keep the loop running after MONITOR_END */
	struct loop_wait wait; /* private to the loop */
};

/* Adds a descriptor to wait on. As in poll(), a negative `fd` takes a slot but is ignored. */
void loop_wait_on(struct loop_wait *wait, int fd, short events);

/*
 * Runs until an output returns LOOP_STOP or fails, or the source ends. Outputs are called in array
 * order, and all of them see the event at which one of them returns LOOP_STOP. Returns 0 or a
 * negative error code. It may be called again on the same monitor, with the same or other outputs.
 */
int loop_run(struct monitor *monitor, struct loop_output *outputs, size_t count, struct error *err);

/* Runs one iteration of loop_run(). Returns LOOP_CONTINUE, LOOP_STOP or a negative error code. */
int loop_step(struct monitor *monitor, struct loop_output *outputs, size_t count,
	      struct error *err);

/* This `update` callback stops the loop at the next interval. */
int loop_stop_at_interval(void *context, enum monitor_event event, struct error *err);

/* Counts `metrics` until one interval is in the model. Returns 0 or a negative error code. */
int loop_count_once(struct monitor *monitor, const struct metric_set *metrics, int64_t interval_ns,
		    struct error *err);

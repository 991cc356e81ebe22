/* The event loop: it sleeps in poll(), and calls the outputs that loop.h describes. */
#include "backend/monitor/loop.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/procs/procs.h"

/* A source that is never empty, such as a file, must not keep keys and signals waiting. */
enum { SNAPSHOTS_PER_STEP = 16 };

enum { FD_SOURCE, FD_PROCESSES, MONITOR_FDS };

void loop_wait_on(struct loop_wait *wait, int fd, short events)
{
	assert(wait->count < wait->capacity);
	wait->fds[wait->count++] = (struct pollfd){ .fd = fd, .events = events };
}

/* Rounds up to whole milliseconds, so that poll() never returns before the deadline. */
static int timeout_ms(int64_t deadline_ns)
{
	int64_t left_ns = deadline_ns - clock_ns(CLOCK_MONOTONIC);

	if (left_ns / NS_PER_MS >= INT_MAX)
		return -1;
	return left_ns <= 0 ? 0 : (int)(left_ns / NS_PER_MS) + 1;
}

static int notify(struct loop_output *outputs, size_t count, enum monitor_event event,
		  struct error *err)
{
	bool stop = false;

	for (const struct loop_output *output = outputs; output < outputs + count; output++) {
		int status = output->update ? output->update(output->context, event, err) : 0;

		if (status < 0)
			return status;
		stop |= status == LOOP_STOP;
	}
	return stop ? LOOP_STOP : LOOP_CONTINUE;
}

static int take_snapshots(struct monitor *monitor, struct loop_output *outputs, size_t count,
			  struct error *err)
{
	int status = LOOP_CONTINUE;

	for (int i = 0; i < SNAPSHOTS_PER_STEP && status == LOOP_CONTINUE && !monitor->ended; i++) {
		int event = monitor_next(monitor, err);

		if (event == MONITOR_NOTHING)
			break;
		if (event < 0 && event != SOURCE_END)
			return event;
		status = notify(outputs, count, monitor->ended ? MONITOR_END : event, err);
	}
	return status;
}

int loop_step(struct monitor *monitor, struct loop_output *outputs, size_t count, struct error *err)
{
	struct pollfd fds[MONITOR_FDS + LOOP_MAX_FDS];
	struct loop_output *end = outputs + count;
	int64_t deadline_ns = INT64_MAX;
	int status = LOOP_CONTINUE;
	size_t used = MONITOR_FDS;
	bool outlived = false;

	fds[FD_SOURCE] = (struct pollfd){ monitor->ended ? -1 : monitor->source->fd, POLLIN, 0 };
	fds[FD_PROCESSES] = (struct pollfd){ procs_fd(monitor->procs), POLLIN, 0 };
	for (struct loop_output *output = outputs; output < end; output++) {
		output->wait = (struct loop_wait){ .fds = fds + used,
						   .capacity = ARRAY_SIZE(fds) - used,
						   .deadline_ns = INT64_MAX };
		if (output->prepare)
			output->prepare(output->context, &output->wait);
		used += output->wait.count;
		outlived |= output->outlives_source;
		deadline_ns = MIN(deadline_ns, output->wait.deadline_ns);
		if (output->wait.skip_source)
			fds[FD_SOURCE].fd = -1;
	}
	if (monitor->ended && !outlived)
		return LOOP_STOP;
	if (poll(fds, used, timeout_ms(deadline_ns)) < 0 && errno != EINTR)
		return error_set(err, -errno, "cannot wait for input: %m");

	if (fds[FD_SOURCE].revents)
		status = take_snapshots(monitor, outputs, count, err);
	if (status == LOOP_CONTINUE && fds[FD_PROCESSES].revents && procs_take(monitor->procs))
		status = notify(outputs, count, MONITOR_PROCESSES, err);
	for (struct loop_output *output = outputs; output < end && status >= 0; output++) {
		int woken = output->wake ? output->wake(output->context, &output->wait, err) : 0;

		if (woken != LOOP_CONTINUE)
			status = woken;
	}
	return status;
}

int loop_run(struct monitor *monitor, struct loop_output *outputs, size_t count, struct error *err)
{
	int status;

	do
		status = loop_step(monitor, outputs, count, err);
	while (status == LOOP_CONTINUE);
	return status < 0 ? status : 0;
}

int loop_stop_at_interval(void *context, enum monitor_event event, struct error *err)
{
	(void)context, (void)err;
	return event == MONITOR_INTERVAL ? LOOP_STOP : LOOP_CONTINUE;
}

int loop_count_once(struct monitor *monitor, const struct metric_set *metrics, int64_t interval_ns,
		    struct error *err)
{
	monitor_set_metrics(monitor, metrics, (struct timing){ .interval_ns = interval_ns });
	return loop_run(monitor, &(struct loop_output){ .update = loop_stop_at_interval }, 1, err);
}

/* The thread that runs the collector, and the queue from it to the consumer. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/thread.h"
#include "backend/sampler/source.h"

enum { QUEUE_LENGTH = 8 };

/* What the consumer has requested since the thread last woke. */
struct sampler_commands {
	struct request *request;
	struct timing timing;
	bool cut;
	bool stop;
};

struct sampler {
	struct snapshot_source source;
	struct kernel *kernel;
	struct collector *collector;
	pthread_t thread;
	int wake_fd;
	bool last; /* set by the thread when its next snapshot is to be its last */

	/* The lock protects the remaining fields. */
	pthread_mutex_t lock;
	struct sampler_commands commands;
	struct snapshot
		queue[QUEUE_LENGTH]; /* oldest first; those past `queued` are free buffers */
	size_t queued;
};

static void swap(struct snapshot *a, struct snapshot *b)
{
	struct snapshot kept = *a;

	*a = *b;
	*b = kept;
}

/* If the queue is full, this replaces its newest snapshot. No cumulative count is lost. */
static void publish(struct sampler *sampler, struct snapshot *snapshot)
{
	pthread_mutex_lock(&sampler->lock);
	if (sampler->queued == 0)
		eventfd_write(sampler->source.fd, 1);
	sampler->queued = MIN(sampler->queued + 1, QUEUE_LENGTH);
	swap(snapshot, &sampler->queue[sampler->queued - 1]);
	pthread_mutex_unlock(&sampler->lock);
}

static int take(struct snapshot_source *source, struct snapshot *snapshot, struct error *err)
{
	struct sampler *sampler = (struct sampler *)source;
	eventfd_t count;
	bool any;

	(void)err;
	pthread_mutex_lock(&sampler->lock);
	any = sampler->queued > 0;
	if (any) {
		swap(snapshot, &sampler->queue[0]);
		for (size_t i = 1; i < sampler->queued; i++)
			swap(&sampler->queue[i - 1], &sampler->queue[i]);
		if (--sampler->queued == 0)
			eventfd_read(source->fd, &count);
	}
	pthread_mutex_unlock(&sampler->lock);
	return any;
}

static void send_commands(struct sampler *sampler, struct sampler_commands given)
{
	struct sampler_commands *commands = &sampler->commands;

	pthread_mutex_lock(&sampler->lock);
	if (given.request) {
		request_free(commands->request);
		commands->request = given.request;
		commands->timing = given.timing;
	}
	commands->cut |= given.cut;
	commands->stop |= given.stop;
	pthread_mutex_unlock(&sampler->lock);
	eventfd_write(sampler->wake_fd, 1);
}

/* Passes the pending commands to the collector. Returns false if the thread must stop. */
static bool run_commands(struct sampler *sampler)
{
	struct sampler_commands commands;
	eventfd_t count;

	eventfd_read(sampler->wake_fd, &count);
	pthread_mutex_lock(&sampler->lock);
	commands = sampler->commands;
	sampler->commands = (struct sampler_commands){ 0 };
	pthread_mutex_unlock(&sampler->lock);
	if (commands.request)
		collector_set_request(sampler->collector, commands.request, commands.timing);
	if (commands.cut)
		collector_cut(sampler->collector);
	sampler->last |= commands.cut;
	return !commands.stop;
}

static void *run(void *context)
{
	struct sampler *sampler = context;
	struct kernel *kernel = sampler->kernel;
	struct snapshot snapshot = { 0 };

	for (;;) {
		int64_t left_ns = collector_deadline_ns(sampler->collector) -
				  kernel->ops->now_ns(kernel, CLOCK_MONOTONIC);
		struct timespec wait = timespec_from_ns(MAX(left_ns, 0));
		struct pollfd wake = { .fd = sampler->wake_fd, .events = POLLIN };

		if (ppoll(&wake, 1, &wait, NULL) > 0 && !run_commands(sampler))
			break;
		if (!collector_step(sampler->collector, &snapshot))
			continue;
		publish(sampler, &snapshot);
		if (sampler->last)
			break;
	}
	snapshot_clear(&snapshot);
	return NULL;
}

static void set_request(struct snapshot_source *source, struct request *request,
			struct timing timing)
{
	send_commands((struct sampler *)source,
		      (struct sampler_commands){ .request = request, .timing = timing });
}

static void cut(struct snapshot_source *source)
{
	send_commands((struct sampler *)source, (struct sampler_commands){ .cut = true });
}

static void release(struct sampler *sampler)
{
	collector_free(sampler->collector);
	sampler->kernel->ops->free(sampler->kernel);
	for (size_t i = 0; i < QUEUE_LENGTH; i++)
		snapshot_clear(&sampler->queue[i]);
	if (sampler->wake_fd >= 0)
		close(sampler->wake_fd);
	if (sampler->source.fd >= 0)
		close(sampler->source.fd);
	pthread_mutex_destroy(&sampler->lock);
	free(sampler);
}

static void stop(struct snapshot_source *source)
{
	struct sampler *sampler = (struct sampler *)source;

	send_commands(sampler, (struct sampler_commands){ .stop = true });
	pthread_join(sampler->thread, NULL);
	release(sampler);
}

struct snapshot_source *sampler_start(struct kernel *kernel, const struct platform *platform,
				      struct machine *machine, const struct scope *scope,
				      struct error *err)
{
	static const struct source_ops ops = {
		.take = take, .set_request = set_request, .cut = cut, .free = stop
	};
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));
	int status;

	sampler->kernel = kernel;
	sampler->collector = collector_new(kernel, platform, machine, scope);
	pthread_mutex_init(&sampler->lock, NULL);
	sampler->source = (struct snapshot_source){ .ops = &ops,
						    .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	sampler->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	status = sampler->source.fd < 0 || sampler->wake_fd < 0
			 ? -errno
			 : thread_start(&sampler->thread, run, sampler);
	if (status == 0)
		return &sampler->source;
	error_fill(err, status, "cannot start the sampler: %s", strerror(-status));
	release(sampler);
	return NULL;
}

#include "backend/record/syncer.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/alloc.h"
#include "backend/base/clock.h"
#include "backend/base/thread.h"

struct syncer {
	int fd;
	int64_t period_ns;
	pthread_t thread;
	sem_t wake;  /* posted when `dirty` becomes true, and to stop */
	int stop_fd; /* an eventfd, as glibc before 2.30 can time a semaphore only by the wall clock
		      */
	atomic_bool dirty;
	atomic_int failure; /* It is saved because the kernel reports a write error only once. */
};

static void *sync_as_requested(void *context)
{
	struct syncer *syncer = context;
	struct timespec rest = timespec_from_ns(syncer->period_ns);
	struct pollfd stop = { .fd = syncer->stop_fd, .events = POLLIN };

	do {
		TEMP_FAILURE_RETRY(sem_wait(&syncer->wake));
		if (atomic_exchange(&syncer->dirty, false) && fdatasync(syncer->fd) < 0)
			syncer->failure = -errno;
	} while (ppoll(&stop, 1, &rest, NULL) <= 0);
	return NULL;
}

static void syncer_free(struct syncer *syncer)
{
	sem_destroy(&syncer->wake);
	if (syncer->stop_fd >= 0)
		close(syncer->stop_fd);
	free(syncer);
}

struct syncer *syncer_start(int fd, int64_t period_ns)
{
	struct syncer *syncer = xcalloc(1, sizeof(*syncer));

	syncer->fd = fd;
	syncer->period_ns = period_ns;
	sem_init(&syncer->wake, 0, 0);
	syncer->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (syncer->stop_fd >= 0 && thread_start(&syncer->thread, sync_as_requested, syncer) == 0)
		return syncer;
	syncer_free(syncer);
	return NULL;
}

int syncer_request(struct syncer *syncer)
{
	if (!atomic_exchange(&syncer->dirty, true))
		sem_post(&syncer->wake);
	return syncer->failure;
}

int syncer_stop(struct syncer *syncer)
{
	int failure;

	eventfd_write(syncer->stop_fd, 1);
	sem_post(&syncer->wake);
	pthread_join(syncer->thread, NULL);
	failure = syncer->failure;
	syncer_free(syncer);
	return failure;
}

#include "backend/base/background.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/thread.h"

static void *run_and_notify(void *context)
{
	struct background *job = context;

	job->run(job->context);
	eventfd_write(job->fd, 1);
	return NULL;
}

int background_start(struct background *job, void (*run)(void *context), void *context)
{
	int status;

	job->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (job->fd < 0)
		return -errno;
	job->run = run;
	job->context = context;
	status = thread_start(&job->thread, run_and_notify, job);
	if (status < 0) {
		close(job->fd);
		job->run = NULL;
	}
	return status;
}

void background_join(struct background *job)
{
	if (job->run && !job->joined) {
		pthread_join(job->thread, NULL);
		job->joined = true;
	}
}

void background_clear(struct background *job)
{
	background_join(job);
	if (job->run)
		close(job->fd);
	*job = (struct background){ 0 };
}

/* The process of `-- COMMAND`. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/sampler/source.h"

/* A thread attends it while it runs, so that a blocked write delays no signal and no cut. */
struct child {
	const char *name;
	pid_t pid; /* 0 if there is none, or it has ended */
	int gate;  /* it waits for a byte here, and answers if it cannot be run */
	int signals;
	int status;		/* after child_wait(): as a shell gives it */
	_Atomic int64_t end_ns; /* on the monotonic clock; INT64_MAX until then */

	struct snapshot_source *source; /* NULL unless it is attended */
	pthread_t attendant;
	int dismissal; /* an eventfd that ends the thread */
	sem_t ended;
};

/*
 * Forks a process that waits to run `words`, if that is not NULL. Call it before launch_monitor()
 * and before anything changes a signal, the affinity or a limit, so that it inherits none of that.
 */
int child_prepare(struct child *child, char **words, struct error *err);

/*
 * Lets it run, passes on the signals that are sent to this process, and cuts `source` when it ends.
 * If it cannot be run, this fails with the child ended, and a status of 126 or 127.
 */
int child_start(struct child *child, struct snapshot_source *source, struct error *err);

/* Until a child that runs has ended. The feed must last so long. */
void child_wait(struct child *child);

/* A child that was never started ends without running. */
void child_finish(struct child *child);

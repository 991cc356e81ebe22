/* This is the child process that runs `-- COMMAND`. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "backend/sampler/source.h"
#include "tui/cli/commands.h"

/* A supervisor thread handles the child's signals and exit, so a blocked write delays neither. */
struct child {
	const char *name;
	pid_t pid;   /* 0 if there is no child, or it has been reaped */
	int gate;    /* a socket: the child waits for a byte, and sends errno if exec fails */
	int signals; /* a signalfd */
	int status;  /* the exit status as a shell reports it; valid after child_wait() */
	_Atomic int64_t end_ns; /* CLOCK_MONOTONIC time of the exit; INT64_MAX until then */

	struct snapshot_source *source; /* NULL unless the supervisor thread was started */
	pthread_t supervisor;
	int stop_fd; /* an eventfd that ends the supervisor thread */
	sem_t ended;
};

/*
 * Forks a process that waits to run `words`, unless that is NULL. Call it before launch_open() and
 * before changing signals, affinity or limits, so that the command inherits none of those changes.
 */
int child_prepare(struct child *child, char **words, struct error *err);

/*
 * Lets the child run, forwards our signals to it, and cuts the interval of `source` when it exits.
 * If the command cannot be executed, this fails and the child's status is 126 or 127.
 */
int child_start(struct child *child, struct snapshot_source *source, struct error *err);

/* Waits until a started child has exited. The snapshot source must stay open until then. */
void child_wait(struct child *child);

/*
 * Frees the child's resources. A child that was never started exits without running the command.
 * Returns the command's exit status if that is not 0, and otherwise `own`.
 */
enum exit_status child_finish(struct child *child, enum exit_status own);

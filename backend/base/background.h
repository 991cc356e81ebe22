/*
 * A background job is a function that runs on its own thread and reports through an eventfd, so
 * that a poll() loop can carry on until there is a result.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* A zeroed job has not been started. It must not move in memory while it runs. */
struct background {
	void (*run)(void *context); /* NULL until the job is started */
	void *context;
	pthread_t thread;
	bool joined;
	int fd; /* becomes readable when `run` returns, or when it calls eventfd_write() itself */
};

/* Calls `run` on a new thread that blocks all signals. Returns 0 or -errno. */
int background_start(struct background *job, void (*run)(void *context), void *context);

/* Waits for the job to return, if one is running. Its descriptor stays open. */
void background_join(struct background *job);

/* Waits for the job to return, closes its descriptor, and zeroes it. */
void background_clear(struct background *job);

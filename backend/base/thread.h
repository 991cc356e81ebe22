/* Signals go to the main thread only, so every other thread starts with them blocked. */
#pragma once

#include <pthread.h>
#include <signal.h>

/* Starts a thread with every signal blocked. Returns 0 or -errno. */
static inline int thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	sigset_t all;
	sigset_t before;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return -error;
}

/*
 * Tracks the processes that a target starts, directly or not, with the kernel's process events
 * connector. /proc cannot do this: once a process's parent exits, as in a daemon's double fork,
 * nothing there says where it came from.
 */
#pragma once

#include "backend/plan/planner.h"

struct fork_log {
	int socket; /* -1 if the kernel does not report forks to us */
	int root;
	struct thread_list processes; /* the root and its descendants, as of the last update */
};

/*
 * Starts to track the descendants of process `root`, unless that is 0. The log stays empty inside
 * a container, and before Linux 6.6 without CAP_NET_ADMIN.
 */
void fork_log_open(struct fork_log *log, int root);
void fork_log_close(struct fork_log *log);

/* Adds the new processes and drops those that have ended. Call it every interval. */
void fork_log_update(struct fork_log *log);

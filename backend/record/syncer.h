/* Syncs a growing file from a thread of its own, so that a slow disk delays no interval. */
#pragma once

#include <stdint.h>

struct syncer;

/* Starts a thread that waits `period_ns` after each sync. Returns NULL if it cannot start. */
struct syncer *syncer_start(int fd, int64_t period_ns);

/* Asks for a sync, and never blocks. Returns 0, or the -errno of an earlier sync that failed. */
int syncer_request(struct syncer *syncer);

/* Waits for any sync in progress and frees the syncer. Returns the same as syncer_request(). */
int syncer_stop(struct syncer *syncer);

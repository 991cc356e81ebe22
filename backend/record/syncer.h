/* Syncs a growing file from a thread of its own, so that a slow disk delays no interval. */
#pragma once

#include <stdint.h>

struct syncer;

/* It rests for `period_ns` after each sync. Gives NULL if no thread can be started. */
struct syncer *syncer_start(int fd, int64_t period_ns);

/* Says that the file has grown, and never waits. Gives 0, or the -errno of a sync that failed. */
int syncer_request(struct syncer *syncer);

/* Waits for a sync in progress, and frees the syncer. Gives the same as syncer_request(). */
int syncer_stop(struct syncer *syncer);

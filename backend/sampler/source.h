/* Where snapshots come from: the sampler thread, or a recording. */
#pragma once

#include <errno.h>

#include "backend/sampler/collector.h"

struct feed;

struct feed_ops {
	/* Moves the next snapshot into `snapshot`: 1, 0 if there is none yet, or -errno. */
	int (*take)(struct feed *feed, struct snapshot *snapshot, struct error *err);
	/* Takes over `request`, and counts that from now on if it can. Never waits. */
	void (*ask)(struct feed *feed, struct request *request, struct pace pace);
	void (*free)(struct feed *feed);
};

/* take() gives this after the last snapshot of a feed that ends. */
#define FEED_END (-ENODATA)

struct feed {
	const struct feed_ops *ops;
	int fd;	       /* readable while take() has something to give */
	bool recorded; /* ask() changes nothing */
};

/*
 * Starts the thread that owns the counters; it takes over `kernel`, and blocks every signal. A
 * consumer that falls behind loses snapshots, not counts: its next interval is longer.
 */
struct feed *sampler_start(struct kernel *kernel, const struct platform *platform,
			   struct machine *machine, const struct scope *scope, struct error *err);

/* Has the sampler take a last snapshot now, as when a measured command ends. Any thread may. */
void sampler_cut(struct feed *feed);

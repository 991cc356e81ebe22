/* Where snapshots come from: the sampler thread, or a recording. */
#pragma once

#include <errno.h>

#include "backend/sampler/collector.h"

struct snapshot_source;

struct source_ops {
	/* Moves the next snapshot into `snapshot`: 1, 0 if there is none yet, or -errno. */
	int (*take)(struct snapshot_source *source, struct snapshot *snapshot, struct error *err);
	/* Takes over `request`, and counts that from now on if it can. Never waits. */
	void (*set_request)(struct snapshot_source *source, struct request *request,
			    struct timing timing);
	void (*free)(struct snapshot_source *source);
};

struct snapshot_source {
	const struct source_ops *ops;
	int fd;	       /* readable while take() has something to give */
	bool recorded; /* set_request() changes nothing */
};

/*
 * Starts the thread that owns the counters; it takes over `kernel`, and blocks every signal. A
 * consumer that falls behind loses snapshots, not counts: its next interval is longer.
 */
struct snapshot_source *sampler_start(struct kernel *kernel, const struct platform *platform,
				      struct machine *machine, const struct scope *scope,
				      struct error *err);

/* Has the sampler take a last snapshot now, as when a measured command ends. Any thread may. */
void sampler_cut(struct snapshot_source *source);

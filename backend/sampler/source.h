/* A source supplies snapshots. It is either the sampler thread or the replay of a recording. */
#pragma once

#include <errno.h>

#include "backend/sampler/collector.h"

struct process_table;
struct snapshot_source;

struct source_ops {
	/* Moves the next snapshot into `snapshot`. Returns 1, 0 if there is none yet, or -errno. */
	int (*take)(struct snapshot_source *source, struct snapshot *snapshot, struct error *err);
	/* Takes ownership of `request`, and counts it from now on if it can. It never waits. */
	void (*set_request)(struct snapshot_source *source, struct request *request,
			    struct timing timing);
	/*
	 * Ends the interval now and makes its snapshot the last, as when a measured command exits.
	 * Any thread may call it. A replay leaves it NULL.
	 */
	void (*cut)(struct snapshot_source *source);
	void (*free)(struct snapshot_source *source);
};

struct snapshot_source {
	const struct source_ops *ops;
	int fd;				       /* readable while take() has a snapshot */
	bool recorded;			       /* true for a replay, which ignores set_request() */
	const struct process_table *processes; /* a replay's, as of the last snapshot taken */
};

/*
 * Starts the thread that owns the counters. The thread takes ownership of `kernel` and blocks all
 * signals. A consumer that falls behind loses snapshots but no counts: its next interval is longer.
 */
struct snapshot_source *sampler_start(struct kernel *kernel, const struct platform *platform,
				      struct machine *machine, const struct scope *scope,
				      struct error *err);

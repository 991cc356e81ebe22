/*
 * A monitor watches one machine. It joins a source of snapshots (the sampler or a recording) to the
 * catalog, the model and the findings that interpret them, and it owns the process table.
 *
 * monitor.c opens a monitor and applies each snapshot to it. loop.c is the event loop, which passes
 * the results to the outputs. Every command that counts is a monitor plus a list of outputs.
 */
#pragma once

#include "backend/importers/external_events.h"
#include "backend/kernel/host.h"
#include "backend/model/findings.h"
#include "backend/sampler/source.h"

struct monitor {
	struct host host;	 /* set only by monitor_open_host() */
	struct machine *machine; /* the machine at the start; model_machine() has the latest */
	const struct platform *platform;
	struct catalog *catalog;	  /* the metrics of the machine at the start */
	struct external_events *external; /* set by the caller, and freed with the monitor */
	struct model *model;
	struct findings *findings;
	struct procs *procs; /* the process table, or NULL if there is no host */
	struct scope scope;
	struct snapshot_source *source;
	bool ended;		   /* true once the source has no more snapshots */
	struct metric_set metrics; /* the last set passed to monitor_set_metrics() */
	struct timing timing;
	const struct catalog *requested; /* the catalog version behind the source's request */
	struct snapshot snapshot;	 /* the last snapshot taken */
	int64_t first_ns;		 /* the CLOCK_MONOTONIC time of the first snapshot, or 0 */
	int *exit_fds; /* one descriptor per target; -1 once its exit has been reported */
};

/* These are the things that can happen to a monitor. */
enum monitor_event {
	MONITOR_NOTHING,   /* No snapshot is waiting. Outputs never see this. */
	MONITOR_NEW_PLAN,  /* A snapshot began a new plan, so it completes no interval. */
	MONITOR_INTERVAL,  /* The model and the findings hold a new interval. */
	MONITOR_PROCESSES, /* procs_table() returns a new table. */
	MONITOR_END,	   /* The source has no more snapshots. */
};

/*
 * Starts a sampler on `kernel`, which the monitor owns from now on, even on failure. `targets` is
 * NULL, or a NULL-terminated list of processes and cgroups (such as "pid42") to count instead of
 * whole CPUs. Returns NULL on failure.
 */
struct monitor *monitor_open(struct kernel *kernel, const struct scope *scope,
			     const char *const *targets, struct error *err);

/* Calls monitor_open() on a new kernel of `host`, and adds the host's process table. */
struct monitor *monitor_open_host(struct host host, const struct ini *config,
				  const struct scope *scope, const char *const *targets,
				  struct error *err);

/* Opens a monitor on another source, such as a recording of `machine`, and owns that source. */
struct monitor *monitor_open_source(struct snapshot_source *source, struct machine *machine);

void monitor_close(struct monitor *monitor);

/*
 * Ends the current interval and counts `metrics` from now on, changing events if the machine
 * changes. It never blocks, and repeating the same request has no effect.
 */
void monitor_set_metrics(struct monitor *monitor, const struct metric_set *metrics,
			 struct timing timing);

/*
 * Applies the next snapshot, if one is waiting. Returns MONITOR_NOTHING, MONITOR_NEW_PLAN,
 * MONITOR_INTERVAL, SOURCE_END or -errno. It never blocks; loop_run() does the waiting.
 */
int monitor_next(struct monitor *monitor, struct error *err);

/*
 * Returns the latest process table: the last scan of a host, or a recording's table of the busiest.
 * Its `number` is 0 if there is none.
 */
const struct process_table *monitor_processes(const struct monitor *monitor);

/* Adds one warning for each target process that has exited since the last call. */
void monitor_warn_of_exits(struct monitor *monitor, struct warnings *warnings);

/* Returns "live", "replay" or "demo". A recording of the demo is labelled "demo". */
const char *monitor_label(const struct monitor *monitor);

/*
 * This folder builds the process table: htop's list, with perf counters on the rows of interest.
 *
 * procs.c runs a scanner (scanner.c) on a thread of its own. In each scan, process_cache.c and
 * cgroups.c read /proc and /sys/fs/cgroup through files.c; rows.c turns that into the rows of a
 * process_table; counting.c chooses which threads get counters; and task_counters.c counts them.
 * busiest.c works on the small tables that recordings and reports hold.
 *
 * The thread starts at the first request and has no timer. Only procs_wait() waits for a scan. All
 * the functions but procs_new() do nothing if `procs` is NULL.
 */
#pragma once

#include "backend/kernel/host.h"
#include "backend/plan/planner.h"
#include "backend/procs/process_table.h"

struct procs;

/* It copies `host`. `platform` and `scope` must outlive the result. */
struct procs *procs_new(const struct host *host, const struct platform *platform,
			struct machine *machine, const struct scope *scope);
void procs_free(struct procs *procs);

/* Sets what to list from now on. With a NULL request, nothing is read or counted. */
void procs_request(struct procs *procs, const struct scan_request *request);

/* Call this at each snapshot. It starts a scan if there is a request. */
void procs_tick(struct procs *procs, const struct snapshot *snapshot);

/* Returns a descriptor that is readable when procs_take() has something to do, or -1. */
int procs_fd(const struct procs *procs);

/* Makes the newest finished table the one that procs_table() returns. Returns false if none is. */
bool procs_take(struct procs *procs);

/* Returns true while a scan is pending, running, or finished but not yet taken. */
bool procs_busy(struct procs *procs);

/* Waits up to a quarter of a second for the scan that the last snapshot started, and takes it. */
void procs_wait(struct procs *procs);

/* Returns the last table taken. Its `number` is 0 until the first scan has been taken. */
const struct process_table *procs_table(const struct procs *procs);

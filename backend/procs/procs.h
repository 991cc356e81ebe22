/*
 * Watches processes on a thread of its own, which starts when they are first wanted and has no
 * timer: it works only when told to. None of these calls waits for it.
 */
#pragma once

#include "backend/monitor/monitor.h"
#include "backend/procs/process_table.h"

struct procs;

/*
 * The processes of the monitor's machine; NULL for a recording, which has none. `demo` names a
 * simulated one as --demo does. The monitor and `demo` must outlast it.
 */
struct procs *procs_new(const struct monitor *monitor, const char *demo);

/* The rest do nothing with NULL. */
void procs_free(struct procs *procs);

/* What to list from now on; with NULL, nothing is read or counted. */
void procs_request(struct procs *procs, const struct scan_request *order);

/* Call at each of the monitor's snapshots: that is when processes are scanned, if wanted. */
void procs_tick(struct procs *procs, int64_t monotonic_ns);

/* Readable when there is something for procs_take(); or -1. */
int procs_fd(const struct procs *procs);

/* True if procs_table() now gives another. */
bool procs_take(struct procs *procs);

/* Whether anything that was asked for has yet to be taken. */
bool procs_busy(struct procs *procs);

/* The last one taken, whose number is 0 before the first. */
const struct process_table *procs_table(const struct procs *procs);

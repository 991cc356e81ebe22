/*
 * This folder opens a plan's counters and reads them into snapshots.
 *
 * The collector ties the files together. open_fallback.c and contention.c find a plan that the
 * kernel accepts and runs; counters.c and os_files.c read its perf groups and text files;
 * idle_cpus.c avoids waking idle CPUs; group_pool.c keeps the groups of earlier plans open; mux.c
 * schedules the multiplexing; and targets.c tracks the threads of -p and -G. The collector never
 * waits: the thread in sampler.c sleeps until each deadline, and tests move a simulated clock.
 */
#pragma once

#include "backend/plan/planner.h"

struct timing {
	int64_t interval_ns;
	int64_t first_ns; /* a shorter first interval for each plan, so values come soon; or 0 */
};

struct collector;

/* `kernel` and `platform` must outlive the collector. `scope` may be NULL. */
struct collector *collector_new(struct kernel *kernel, const struct platform *platform,
				struct machine *machine, const struct scope *scope);
void collector_free(struct collector *collector);

/*
 * Takes ownership of `request`. If the request or the interval has changed, the next step ends the
 * interval in progress, and the step after that begins a new plan.
 */
void collector_set_request(struct collector *collector, struct request *request,
			   struct timing timing);

/*
 * Counts these threads from the next step on; `threads` has one list per target of the machine. A
 * thread that stays in its list keeps its counters, and with no threads all counters are closed.
 * From the first call on, the collector leaves it to the caller to track the targets and hotplug,
 * and leaves room for another collector's per-CPU cycles and instructions.
 */
void collector_set_threads(struct collector *collector, const struct thread_list *threads);

/* Ends the interval at the next step, however short it has been. */
void collector_cut(struct collector *collector);

/* Returns the monotonic time of the next step, or INT64_MAX if there is nothing to count. */
int64_t collector_deadline_ns(const struct collector *collector);

/* Does what is due. Returns true if it filled `snapshot`, to begin a plan or end an interval. */
bool collector_step(struct collector *collector, struct snapshot *snapshot);

/* Returns how many times the collector has interrupted another CPU. It is an estimate. */
uint64_t collector_interrupts(const struct collector *collector);

/* Returns how many perf descriptors are open. */
size_t collector_descriptors(const struct collector *collector);

/* Returns how many descriptors the request takes per thread. Contention makes this rise. */
size_t collector_descriptors_per_thread(struct collector *collector);

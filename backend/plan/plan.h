/* Which events are counted where, and the readings that come of it. Recordings store both. */
#pragma once

#include "backend/events/encoding.h"
#include "backend/kernel/kernel.h"

enum { MUX_SLOT_LIMIT = 64 };

struct plan_event {
	struct encoding encoding;
	char *open_error; /* why some or all of its counters could not be opened, or NULL */
};

/* One member of a group. */
struct plan_counter {
	size_t event; /* index into the plan's */
	int port;     /* the place of the root port or device that it is narrowed to, or -1 */
};

/* Counters that start, stop and are read together: a perf group, or one os_counter. */
struct plan_group {
	size_t place;	/* index into the machine's */
	size_t box;	/* the same for neighbouring groups that share one PMU's counters */
	size_t first;	/* of its counters in the plan's */
	size_t count;	/* of its counters */
	size_t offset;	/* of its reading in a snapshot's words */
	uint8_t slices; /* into which its box divides the time; 1 if it takes no turns */
	uint64_t turns; /* a bit for each slice in which it counts */
	bool per_task;	/* its times run only while a process or cgroup does */

	/* How to open it; not recorded. */
	const struct pmu_family *family; /* NULL for an os_counter */
	const struct pmu *pmu;
	const struct os_counter *os;
	int cpu;
	int thread; /* of a followed process, or -1 */
	bool user_only;
	uint64_t generation; /* see struct thread_list */
};

/* It never changes once a snapshot names it, so threads share it. */
struct plan {
	atomic_int references;
	struct machine *machine;
	struct plan_event *events;
	size_t event_count;
	struct plan_counter *counters;
	size_t counter_count;
	struct plan_group *groups;
	size_t group_count;
	size_t word_count;
	int core_counters;	   /* as in struct planner; not recorded */
	struct idset skipped_cpus; /* CPUs that would have counters but for being quiet */
};

/* An empty plan with one reference. */
struct plan *plan_new(struct machine *machine);
struct plan *plan_ref(struct plan *plan);
void plan_unref(struct plan *plan);

/* Appends a group with these counters, and fills in its `first`, `count` and `offset`. */
void plan_add_group(struct plan *plan, struct plan_group group, const struct plan_counter *counters,
		    size_t count);

/* The index of the event, or -1. */
int plan_find_event(const struct plan *plan, const struct encoding *encoding);

/* What a counter is opened with: its event, narrowed to its port if it has one. */
struct encoding plan_counter_encoding(const struct plan *plan, const struct pmu_family *family,
				      const struct plan_counter *counter);

/* The numbers of the CPUs, or of the sockets, that have perf counters. `plan` may be NULL. */
struct idset plan_counted(const struct plan *plan, enum place_kind kind);

/* The share of the time that a group is given; the kernel may give it less. */
double plan_group_share(const struct plan_group *group);

/* The reading of a group that could not be opened has this in READING_COUNT. */
#define READING_REFUSED UINT64_MAX

/* Every reading at one moment. Two of one plan make an interval. Starts zeroed. */
struct snapshot {
	struct plan *plan;
	int64_t monotonic_ns;
	int64_t realtime_ns;
	uint64_t *words; /* plan->word_count of them */
};

/* Makes it a snapshot of `plan`, allocating only if it was of another. */
void snapshot_use_plan(struct snapshot *snapshot, struct plan *plan);
void snapshot_copy(struct snapshot *to, const struct snapshot *from);
void snapshot_clear(struct snapshot *snapshot);

/*
 * This folder decides which events are counted where. It opens nothing.
 *
 * planner.c turns a request (request.h) into a plan, box by box. For each box, grouping.c packs the
 * events into perf groups and mux slots, within the limits that constraints.c knows. spread.c
 * avoids multiplexing by giving different cache slices different events. cost.c previews the result
 * for the event picker. This header defines the plan, and the snapshot that holds its readings;
 * recordings store both.
 */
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
	size_t event; /* index into the plan's events */
	int port;     /* index of the root port's or device's place that it filters on, or -1 */
};

/* Counters that start, stop and are read together: a perf group, or one os_counter. */
struct plan_group {
	size_t place;	   /* index into the machine's places */
	size_t box;	   /* adjacent groups with the same number share one PMU's counters */
	size_t first;	   /* index of its first counter in the plan */
	size_t count;	   /* number of counters */
	size_t offset;	   /* index of its reading in a snapshot's words */
	uint8_t mux_slots; /* number of mux slots of its box; 1 if we do not multiplex the box */
	uint64_t mux_mask; /* one bit per mux slot in which it counts */
	bool per_task;	   /* its times advance only while a process or cgroup runs */

	/* The remaining fields say how to open the group, and are not recorded. */
	const struct pmu_family *family; /* NULL for an os_counter */
	const struct pmu *pmu;
	const struct os_counter *os;
	int cpu;
	int thread; /* id of the thread to count, or -1 */
	bool user_only;
	uint64_t generation; /* see struct thread_list */
};

/* A plan never changes once a snapshot refers to it, so threads can share it. */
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
	struct idset skipped_cpus; /* CPUs that have no counters because they are isolated */
};

/* Returns an empty plan with one reference. */
struct plan *plan_new(struct machine *machine);
struct plan *plan_ref(struct plan *plan);
void plan_unref(struct plan *plan);

/* Appends a group with these counters, and fills in its `first`, `count` and `offset`. */
void plan_add_group(struct plan *plan, struct plan_group group, const struct plan_counter *counters,
		    size_t count);

/* Returns the index of the event in the plan, or -1. */
int plan_find_event(const struct plan *plan, const struct encoding *encoding);

/* Returns the encoding to open a counter with: its event, plus any port or device filter. */
struct encoding plan_counter_encoding(const struct plan *plan, const struct pmu_family *family,
				      const struct plan_counter *counter);

/* Returns the numbers of the CPUs or sockets that have perf counters. `plan` may be NULL. */
struct idset plan_counted(const struct plan *plan, enum place_kind kind);

/* Returns whether some slices of a socket count an event that is meant for all, and others not. */
bool plan_spreads(const struct plan *plan, size_t event);

/* Returns the share of the time that the plan gives a group. The kernel may give it less. */
double plan_group_share(const struct plan_group *group);

/* READING_COUNT has this value if the group could not be opened. */
#define READING_OPEN_FAILED UINT64_MAX

/* All the readings at one time. Two snapshots of one plan make an interval. Initialize it to 0. */
struct snapshot {
	struct plan *plan;
	int64_t monotonic_ns;
	int64_t realtime_ns;
	uint64_t interrupts; /* how many the sampler has caused on other CPUs; not recorded */
	uint64_t *words;     /* array of plan->word_count words */
};

/* Sizes the snapshot for `plan`. It allocates only if the plan has changed. */
void snapshot_use_plan(struct snapshot *snapshot, struct plan *plan);
void snapshot_copy(struct snapshot *to, const struct snapshot *from);
void snapshot_clear(struct snapshot *snapshot);

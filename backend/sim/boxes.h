/* This models perf's scheduler: which groups are on a PMU's counters, and what they have counted.
 */
#pragma once

#include "backend/platforms/pmu_limits.h"
#include "backend/sim/sim.h"
#include "backend/sim/workload.h"

/* A total that grows in proportion to another total. The factor changes when the PMU is
 * rescheduled. */
struct scaled_total {
	double sum;  /* the total at the last change of factor */
	double mark; /* the other total at that time */
};

struct sim_counter {
	struct sim_pmu *box;
	struct sim_counter *leader;	/* A group's leader points to itself. */
	struct sim_counter *next;	/* the next member of the group */
	struct sim_counter *next_group; /* In a leader, this is the box's next group. */
	struct flow_sum flows;
	uint64_t config[2];
	uint64_t read_format;
	uint32_t choices; /* counters that it may take, fixed ones in the high half; 0 for none */
	bool on;
	bool pinned;
	bool on_thread;
	bool lost; /* Its CPU or socket went offline, so it will never count again. */

	double share; /* the share of the time for which it is on a counter */
	struct scaled_total count;
	struct scaled_total enabled_ns;
	struct scaled_total running_ns;
	uint64_t error; /* added to the count by a fault */
};

/* One PMU on one CPU or socket. */
struct sim_pmu {
	struct sim_pmu *next; /* the next box at the same place */
	const struct place *place;
	const struct pmu_family *family;
	const struct pmu_limits *limits;
	struct sim_counter *groups;
	int counters;		 /* the number of general-purpose counters */
	bool smt;		 /* Some events are subject to the sibling erratum. */
	bool watchdog;		 /* The NMI watchdog has a cycles event pinned here. */
	struct sim_pmu *sibling; /* the core's other CPU, where that erratum applies; or NULL */
	int rival_counters;
	uint64_t rival_event; /* the config of a pinned event of another program, or 0 */
	enum sim_rival rival;
	bool dead;
};

#define FOR_EACH_MEMBER(member, leader) \
	for (__typeof__(leader)(member) = (leader); (member); (member) = (member)->next)
#define FOR_EACH_GROUP(leader, box)                                   \
	for (struct sim_counter * (leader) = (box)->groups; (leader); \
	     (leader) = (leader)->next_group)

/* Finds the counters that an event may use. Returns false if none of them can count it. */
bool box_choices(const struct sim_pmu *box, uint64_t config, uint32_t *choices);

/* Returns whether the kernel would accept the group, which it tests on an empty PMU. */
bool box_validates(const struct sim_pmu *box, const struct sim_counter *leader);

/* Call box_settle() before changing a box or its counters, and box_schedule() afterwards. */
void box_settle(struct sim_pmu *box, const struct workload *workload);
void box_schedule(struct sim_pmu *box);

/* Behaves as read(2) does on the counter's descriptor. */
ssize_t sim_counter_read(const struct sim_counter *counter, const struct workload *workload,
			 uint64_t *words, size_t size);

/* The simulated perf core: which groups are on a PMU's counters, and what they have counted. */
#pragma once

#include "backend/platforms/pmu_limits.h"
#include "backend/sim/sim.h"
#include "backend/sim/workload.h"

/* A figure that grows in proportion to another, by a factor that changes now and then. */
struct tally {
	double sum;  /* at the last change */
	double mark; /* the other figure then */
};

struct sim_counter {
	struct box *box;
	struct sim_counter *leader;	/* itself, if it leads */
	struct sim_counter *next;	/* in its group */
	struct sim_counter *next_group; /* in its box, if it leads */
	struct probe probe;
	uint64_t config[2];
	uint64_t read_format;
	uint32_t choices; /* counters that it may take, fixed ones in the high half; 0 for none */
	bool on;
	bool pinned;
	bool on_thread;
	bool lost; /* its CPU or socket went offline, which is for good */

	double share; /* of the time that it is on a counter */
	struct tally count;
	struct tally enabled_ns;
	struct tally running_ns;
	uint64_t error; /* added to the count by a fault */
};

/* One PMU on one CPU or socket. */
struct box {
	struct box *next; /* at the same place */
	const struct place *place;
	const struct pmu_family *family;
	const struct pmu_limits *unit;
	struct sim_counter *groups;
	int counters;	     /* general ones */
	bool smt;	     /* some events are subject to the sibling erratum */
	bool watchdog;	     /* a pinned cycles event is there */
	struct box *sibling; /* the core's other CPU, where that erratum applies; or NULL */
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

/* The counters that an event may take. False if the box has none that can count it. */
bool box_choices(const struct box *box, uint64_t config, uint32_t *choices);

/* The kernel's test of a new group, which is made on an empty PMU. */
bool box_validates(const struct box *box, const struct sim_counter *leader);

/* Any change to a box or its counters goes between these two. */
void box_settle(struct box *box, const struct workload *workload);
void box_schedule(struct box *box);

/* As read(2) on its descriptor. */
ssize_t sim_counter_read(const struct sim_counter *counter, const struct workload *workload,
			 uint64_t *words, size_t size);

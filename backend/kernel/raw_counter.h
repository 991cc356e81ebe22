/* Probes the hardware with single counters and small groups that belong to no plan. */
#pragma once

#include "backend/base/ini.h"
#include "backend/events/encoding.h"
#include "backend/kernel/kernel.h"
#include "backend/machine/stacks.h"

/* Where a counter is opened. */
struct counter_site {
	const struct pmu_family *family;
	const struct pmu *pmu;
	int cpu;
};

/* Returns the non-isolated CPUs on the die of `cpu`, which can read it without an interrupt. */
struct idset probe_neighbours(const struct machine *machine, int cpu);

/* These open and start one event. They return a descriptor or -errno. */
int raw_counter_open(struct kernel *kernel, struct counter_site site, const char *terms);
int raw_counter_open_encoding(struct kernel *kernel, struct counter_site site,
			      const struct encoding *encoding);

struct raw_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

/* Returns 0, or -errno if the counter cannot be read. */
int raw_counter_read(struct kernel *kernel, int fd, struct raw_reading *reading);

enum { PROBE_GROUP_LIMIT = 8 };

/* Counters of one box that are read together. A zeroed group is closed. */
struct probe_group {
	int fds[PROBE_GROUP_LIMIT];
	size_t count;
	struct idset near; /* see probe_neighbours() */
};

/* Opens and starts all the events. If one fails, the group stays closed. */
void probe_group_open(struct kernel *kernel, struct probe_group *group,
		      const struct machine *machine, struct counter_site site,
		      const char *const *events, size_t count, bool pinned);

/* Opens a group that counts the inbound bytes of `count` parts of a free-running IIO box. */
void probe_open_inbound(struct kernel *kernel, struct probe_group *group,
			const struct machine *machine, const struct stack_entry *box,
			int first_part, int count);

/* Returns true if the clock of a free-running IIO box is running. */
bool probe_iio_ticks(struct kernel *kernel, const struct machine *machine,
		     const struct stack_entry *box);
void probe_group_close(struct kernel *kernel, struct probe_group *group);

struct probe_group_reading {
	uint64_t first; /* the count of the first event */
	uint64_t total; /* the sum of all the counts */
	uint64_t running_ns;
};

/* Moves the thread to the box's die and reads the group. Returns false if it is closed or dead. */
bool probe_group_read(struct kernel *kernel, const struct probe_group *group,
		      struct probe_group_reading *reading);

/*
 * Returns true if the platform's [alias_probe] finds that the kernel points two PMUs of a family at
 * one box. It takes well under a millisecond and moves the thread. If it cannot count, it is false.
 */
bool probe_aliasing(struct kernel *kernel, const struct machine *machine,
		    const struct ini *platform);

/*
 * Returns the DRAM clock, timed for a millisecond on each of two channels with the platform's
 * [dram_probe]. It moves the thread. It returns 0 if it cannot count, or if the two disagree.
 */
int probe_dram_mhz(struct kernel *kernel, const struct machine *machine,
		   const struct ini *platform);

/* Sets `aliased` in each family that the platform's [alias_probe] lists. */
void probe_mark_aliased(struct machine *machine, const struct ini *platform);

/*
 * Reading a CPU's counters wakes it, which takes up to 290 us and costs power. This file puts off
 * the read of a CPU that has run no task, while its interrupt handlers cannot matter to any sum.
 * The CPU reads as idle meanwhile, and its next read includes the counts that were put off.
 */
#pragma once

#include "backend/base/text.h"
#include "backend/sampler/counters.h"

/* Initialize this by setting `counters` and zeroing the rest. */
struct idle_cpus {
	struct counters *counters;
	struct idle_group *groups;
	size_t count;
	uint64_t *readings; /* each group's last real reading, laid out as in a snapshot */
	double *rates;	    /* the counts per ns that led up to those readings, laid out alike */
	double *sums; /* by socket and event, the rates of the CPUs that have just been read */
	size_t *cpus; /* by socket, the number of groups */
	size_t socket_count;
	int64_t last_ns;
	bool opened;
	int schedstat_fd;
	struct text schedstat;
};

/* Starts on the counters' plan. It has an effect only if the plan has cpu.busy's OS counters. */
void idle_cpus_use_plan(struct idle_cpus *idle);

/*
 * Does what counters_read_and_multiplex() does, but may leave idle CPUs unread unless `read_all`.
 * The OS counters in `words` must have been read already.
 */
void idle_cpus_read(struct idle_cpus *idle, uint64_t *words, const uint8_t *slots, bool read_all);

void idle_cpus_close(struct idle_cpus *idle);

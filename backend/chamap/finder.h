/*
 * The finder works out which slices own lines. A round loads up to three lines, the first N times,
 * the second 2N and the third 4N, where N is called the unit. Each counter is then read once, and a
 * slice's rise in units is a bit mask of the lines that it owns. A round is accepted only if every
 * line is claimed exactly once and no other slice rises.
 */
#pragma once

#include "backend/chamap/probe.h"

struct owner {
	int slice;	   /* the CHA number, or -1 if noise hid it on every try */
	double confidence; /* 1 minus the largest unexplained count, in units */
};

struct finder_totals {
	uint64_t lines;	  /* lines whose owner was found */
	uint64_t missed;  /* lines whose owner was not found */
	uint64_t rounds;  /* rounds of loading lines and reading the counters */
	uint64_t retries; /* rounds that were discarded because of noise */
	uint64_t reads;	  /* reads of each slice's counter, for any purpose */
};

struct finder {
	struct cha_probe *probe;
	struct finder_totals totals;
	double gain;			/* the owner's counts per load */
	double background[SLICE_LIMIT]; /* each slice's counts per nanosecond from other traffic */
	struct slice_reading readings[SLICE_LIMIT];
	double counts[SLICE_LIMIT]; /* the change between the last two reads */
	double spans_ns[SLICE_LIMIT];
	unsigned int missed_in_a_row;
};

/* Learns the background and the gain from the first 32 lines. Fails if no slice answers. */
int finder_start(struct finder *finder, struct cha_probe *probe, struct error *err);

/* Fills in an owner for each offset. Fails if the counters are multiplexed or noise persists. */
int finder_find(struct finder *finder, const size_t *offsets, struct owner *owners, size_t count,
		struct error *err);

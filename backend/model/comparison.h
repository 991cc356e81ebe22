/* Two runs side by side. They may be of different machines: figures pair up by name. */
#pragma once

#include "backend/model/summary.h"

/* A metric at a place that has a value in both runs. */
struct change {
	struct statistics sides[2];
	double relative; /* of the second mean to the first: 1 if it doubled; NAN from nothing */
	double size;	 /* the difference over the larger mean, so halving ranks with doubling */
	bool within_stddev; /* the means are no further apart than the two spreads together */
};

struct comparison {
	const struct summary *summaries[2];
	const struct plan *plans[2]; /* of each run's last interval */
	struct change *changes; /* those beyond the spread and then the rest, each largest first */
	size_t count;
	struct metric_set lone[2]; /* metrics with a value in that run alone */
	size_t unpaired;	   /* values of the other metrics, at places that one run lacks */
	size_t unlike; /* pairs left out, as the runs counted other CPUs, sockets or targets */
};

/* As a change's `relative`. */
double relative_change(double from, double to);

/* Set `summaries` and `plans`, which must outlast it, and zero the rest. */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

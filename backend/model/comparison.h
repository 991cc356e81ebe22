/* Compares two runs. Values are paired by name, so the runs may come from different machines. */
#pragma once

#include "backend/model/summary.h"

/* A change describes one metric at one place that has a value in both runs. */
struct change {
	struct statistics sides[2];
	double relative;    /* relative_change() of the two means */
	double size;	    /* difference over the larger mean, so halving ranks with doubling */
	bool within_stddev; /* The means differ by at most the sum of both deviations. */
};

struct comparison {
	const struct summary *summaries[2];
	const struct plan *plans[2]; /* the plan of each run's last interval */
	struct change *changes;	     /* sorted by `within_stddev`, and then largest first */
	size_t count;
	struct metric_set lone[2]; /* metrics that have a value in only that run */
	size_t unpaired;	   /* number of values at places that the other run lacks */
	size_t unlike;		   /* number of pairs that sum different CPUs, sockets or targets */
};

/* Returns 1 if the value doubled, -0.5 if it halved, and NAN if it started from 0. */
double relative_change(double from, double to);

/* Fills in a comparison. The caller sets `summaries` and `plans`, and zeroes the other fields. */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

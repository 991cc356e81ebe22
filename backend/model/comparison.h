/* Compares two runs. Values are paired by name, so the runs may come from different machines. */
#pragma once

#include "backend/model/gate.h"
#include "backend/model/summary.h"

/* A change describes one metric at one place that has a value in both runs. */
struct change {
	struct statistics sides[2];
	double relative;    /* relative_change() of the two means */
	double size;	    /* difference over the larger mean, so halving ranks with doubling */
	bool within_stddev; /* The means differ by at most the sum of both deviations. */
};

/* A diff leaves out relative changes that are smaller than this, unless a program reads it. */
#define MIN_CHANGE 0.01

/* A family holds the metrics whose names share a first word, such as iommu. */
struct family_change {
	struct change leader; /* the change that stands for the family */
	size_t others;	      /* the number of its other metrics that changed */
};

struct comparison {
	const struct summary *summaries[2];
	const struct plan *plans[2]; /* the plan of each run's last interval */
	const struct gate *rules[2]; /* each run's gate_new_for_rules() */
	struct change *changes;	     /* sorted by `within_stddev`, and then largest first */
	size_t count;
	struct family_change *families; /* those that changed, sorted as `changes` is */
	size_t family_count;
	struct metric_set lone[2]; /* metrics that have a value in only that run */
	size_t unpaired;	   /* number of values at places that the other run lacks */
	size_t unlike;		   /* number of pairs that sum different CPUs, sockets or targets */
};

/* Returns 1 if the value doubled, -0.5 if it halved, and NAN if it started from 0. */
double relative_change(double from, double to);

/* Fills in a comparison. The caller sets the first three fields, and zeroes the others. */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* Returns false for a small change, and for one at the only socket, which repeats the system's. */
bool comparison_shows(const struct comparison *comparison, const struct change *change);

enum finding_status { FINDING_RAISED, FINDING_CLEAR, FINDING_NOT_CHECKED };

/* Returns what the other run says about a finding of the run `side`, at the same place. */
enum finding_status comparison_in_other_run(const struct comparison *comparison, int side,
					    const struct finding_record *record);

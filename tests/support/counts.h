/* Counts in, figures out: a real plan and model, fed with counts that a test gives. */
#pragma once

#include "backend/model/model.h"

/* The count of an event in each box or CPU whose place matches a glob. The first line holds. */
struct given {
	const char *event;
	const char *places;
	double count;
};

struct counts {
	struct machine *machine;
	struct platform *platform;
	struct catalog *catalog;
	struct model *model;
	struct scope scope;
};

/* The simulator's machine for `spec`, not yet indexed, so that a test may change it. */
struct machine *counts_machine(const char *spec);

/* Takes over `machine`. */
struct counts counts_open(struct machine *machine);
void counts_close(struct counts *counts);

/* One interval of the metrics in `globs`. `given` ends with a zeroed line; the rest are 0. */
void counts_update(struct counts *counts, const char *globs, double seconds,
		   const struct given *given);

/* A metric's figure, which fails the test if there is none; and why there is none, or "". */
double counts_figure(struct counts *counts, const char *metric, const char *place);
const char *counts_reason(struct counts *counts, const char *metric, const char *place);

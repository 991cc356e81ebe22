/* This runs a real plan and model on counts that a test supplies. */
#pragma once

#include "backend/model/model.h"

/* An event's count in each box or CPU whose place matches a glob. The first match is used. */
struct given {
	const char *event;
	const char *places;
	double count;
};

struct counts {
	struct machine *machine;
	const struct platform *platform;
	struct catalog *catalog;
	struct model *model;
	struct scope scope;
	unsigned int unwanted_kinds; /* kinds of place at which no metric is requested */
};

/* Returns the simulator's machine for `spec`, not yet indexed, so that a test may change it. */
struct machine *counts_machine(const char *spec);

/* Takes over `machine`. */
struct counts counts_open(struct machine *machine);
void counts_close(struct counts *counts);

/* Runs one interval of `globs`. `given` ends with a zeroed entry, and other events count 0. */
void counts_update(struct counts *counts, const char *globs, double seconds,
		   const struct given *given);

/* The first returns a value or fails the test. The second returns why there is none, or "". */
double counts_figure(struct counts *counts, const char *metric, const char *place);
const char *counts_reason(struct counts *counts, const char *metric, const char *place);

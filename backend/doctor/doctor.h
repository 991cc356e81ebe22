/* What a machine can count, the true reason for what it cannot, and the command that mends it. */
#pragma once

#include "backend/kernel/kernel.h"
#include "backend/platforms/platform.h"

enum verdict { VERDICT_OK, VERDICT_LIMITED, VERDICT_MISSING };

struct check {
	const char *subject; /* "Uncore counters" */
	enum verdict verdict;
	char *detail; /* what there is, or why not: a clause with no capital or full stop */
	char *remedy; /* a shell command, or NULL if none would help */
};

/* Starts zeroed. */
struct doctor_report {
	struct check *checks;
	size_t count;
	bool uncore; /* its counters can be counted */
};

/* What is examined. `kernel` is asked to open a few counters, and closes them again. */
struct doctor_input {
	struct kernel *kernel;
	const struct machine *machine; /* with its places indexed */
	const struct platform *platform;
	const char *root; /* of its /sys and /proc: "" for the host */
	int64_t watch_ns; /* how long to hold the stacks' traffic against the devices' own counts */
};

/* "ok", "limited" or "missing". */
const char *verdict_name(enum verdict verdict);

void doctor_run(const struct doctor_input *input, struct doctor_report *report);
void doctor_report_clear(struct doctor_report *report);

/*
 * One line on which hardware counters the host lacks and why, such as "No hardware counters: this
 * virtual machine is given none"; NULL if it has them all. `machine` must be the host's, not a
 * demo's or a recording's. It takes two trial opens. The caller frees it.
 */
char *doctor_summary(const struct machine *machine);

/* The same, for any patient. */
char *doctor_summary_of(const struct doctor_input *input);

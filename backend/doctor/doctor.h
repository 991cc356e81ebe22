/*
 * The doctor finds out what a machine can count, why it cannot count the rest, and which command
 * would fix that.
 *
 * doctor.c runs the checks in order. Most are in counter_checks.c and stack_checks.c, and
 * privileges.c explains why the kernel denied a counter; checks.h is shared by those files.
 * test_count.c verifies the verdicts by counting, and bug_report.c writes them as JSON.
 */
#pragma once

#include <jansson.h>

#include "backend/kernel/kernel.h"
#include "backend/platforms/platform.h"

enum verdict { VERDICT_OK, VERDICT_LIMITED, VERDICT_MISSING };

struct check {
	const char *subject; /* for example "Uncore counters" */
	enum verdict verdict;
	char *detail; /* what was found, as a clause with no capital or full stop */
	char *remedy; /* a shell command, or NULL if none would help */
};

/* Zero a report before passing it to doctor_run(). */
struct doctor_report {
	struct check *checks;
	size_t count;
	bool uncore; /* true if uncore counters can be opened */
};

/* This is the machine to check. The doctor opens a few counters on `kernel`, and closes them. */
struct doctor_input {
	struct kernel *kernel;
	const struct machine *machine; /* its places must be indexed */
	const struct platform *platform;
	const char *root; /* the directory that holds /sys and /proc; "" for the host */
	int64_t watch_ns; /* how long to compare the stacks' traffic with the devices' own counts */
};

/* Returns "ok", "limited" or "missing". */
const char *verdict_name(enum verdict verdict);

void doctor_run(const struct doctor_input *input, struct doctor_report *report);

/* Adds a check for each source of event names. `intel_dir` may be NULL. */
void doctor_check_sources(struct doctor_report *report, const struct machine *machine,
			  const char *intel_dir);

void doctor_report_clear(struct doctor_report *report);

/*
 * Counts for one interval, and lowers the verdict of each check whose metric has no value on some
 * socket, so that the doctor promises nothing that reports lack. It frees `kernel`.
 */
int doctor_test_count(struct kernel *kernel, int64_t interval_ns, struct doctor_report *report,
		      struct error *err);

/*
 * Returns one line, which the caller frees, that says which hardware counters are missing and why.
 * Returns NULL if both the core and the uncore counters open.
 */
char *doctor_summary_of(const struct doctor_input *input);

/* Calls doctor_summary_of() on this host. Returns NULL if `machine` does not describe a real one.
 */
char *doctor_summary(const struct machine *machine);

/*
 * Returns the checks and the machine description, in the form that machine_from_json() reads. The
 * names of the host, processes, groups and network interfaces are removed.
 */
json_t *bug_report_new(const struct doctor_input *input, const struct doctor_report *report);

/*
 * These are the command line's outputs for the event loop (backend/monitor/loop.h). Any of them can
 * share one monitor. Each reads the monitor and the metrics from a launch, which must outlive it.
 */
#pragma once

#include <signal.h>

#include "backend/base/clock.h"
#include "backend/base/output.h"
#include "backend/model/gate.h"
#include "backend/monitor/loop.h"
#include "backend/record/writer.h"
#include "backend/report/digest.h"
#include "backend/report/report.h"
#include "tui/cli/child.h"
#include "tui/cli/launch.h"

/* outcome.c tracks whether a run measured anything, because a run that did not must fail. */
struct outcome {
	const struct launch *launch;
	bool check_start; /* true to fail at the first snapshot if nothing can ever be counted */
	bool measured;
	struct error failure; /* why the intervals so far held no measurement */
};

/* This output also prints a notice when a target process exits. List it first. */
struct loop_output outcome_output(struct outcome *outcome);

/* Returns -ENODEV, with the reason, if there were intervals and none held a measurement. */
int outcome_check_end(const struct outcome *outcome, struct error *err);

/* Returns -ENODEV, with the reason, if the latest interval shows that no metric can be counted. */
int outcome_check_interval(const struct launch *launch, struct error *err);

/* Prints which of the metrics have no value in the latest interval, and why. */
void print_missing(const struct launch *launch);

/* Prints the isolated CPUs that `plan` leaves out. Returns false if there are none. */
bool print_skipped_cpus(const struct plan *plan);

/* Calls print_skipped_cpus() if those CPUs cost one of the metrics its system-wide value. */
void print_skipped_cpus_if_needed(const struct launch *launch);

/* reporter.c writes reports, as -f, -o, -n, --summary and --fail-on specify. */

/* Returns true if the options, or a redirected standard output, select reports over the screen. */
bool reports_requested(const struct options *options);

/* Returns the format that -f or the suffix of -o names, or text. Returns NULL for a wrong -f. */
const struct report_format *reporter_format(const struct options *options, struct error *err);

/* Sets the launch's default metrics and places to suit the format, and calls launch_open(). */
int reporter_launch(struct launch *launch, struct error *err);

/* Returns the kinds of place for a report in this format, unless --per gives others. */
unsigned int reporter_kinds(const struct options *options, const struct report_format *format);

/* Prints why the gate did not pass, if it did not. Returns 0, ERROR_FAIL_ON or -ENODATA. */
int reporter_check_gate(const struct gate *gate, struct error *err);

/* Counts and reports until -n is reached, the source ends, or `child` (which may be NULL) exits. */
int reporter_run(const struct launch *launch, struct child *child, struct error *err);

/* record.c writes every snapshot to a recording. It stops the loop when -n is reached. */
struct recorder {
	const struct launch *launch;
	const char *path;
	struct output output; /* already open, or with an `fd` of -1 to open the path */
	struct stream stream;
	struct writer *writer;
	struct archive *archive; /* for a folder, in place of the three fields above */
	uint64_t intervals;
	uint64_t scan;	    /* the number of the last process table that was written */
	int64_t started_ns; /* the time of the first write */
	int64_t written_ns; /* the time of the last write */
	bool failed;	    /* true if a write failed, so the recording cannot be finished */
	int signals;	    /* a signalfd for the signals that end the recording, or -1 */
	bool ending;	    /* true once a signal has cut the last interval */
	sigset_t unblocked; /* the signals that may interrupt a write */
};

int recorder_open(struct recorder *recorder, const struct launch *launch, const char *path,
		  struct error *err);
struct loop_output recorder_output(struct recorder *recorder);

/* Finishes the recording and says what it holds. Call it once after recorder_open() has succeeded.
 */
int recorder_finish(struct recorder *recorder, struct error *err);

/* These places locate a problem without adding a series per CPU, LLC slice and channel. */
#define EXPORTER_KINDS                                                           \
	(KINDS_COARSE | KIND(PLACE_NODE) | KIND(PLACE_UPI) | KIND(PLACE_STACK) | \
	 KIND(PLACE_DEVICE) | KIND(PLACE_TARGET))

/* serve.c serves the latest interval to Prometheus. It stops the loop on SIGINT or SIGTERM. */
struct exporter {
	const struct launch *launch;
	struct metric_set metrics; /* the launch's, at the places of --per or EXPORTER_KINDS */
	struct exposition *exposition;
	struct http *http;
};

/* Listens on the --listen address. Call exporter_close() even if this fails. */
int exporter_open(struct exporter *exporter, const struct launch *launch, struct error *err);
struct loop_output exporter_output(struct exporter *exporter);

/* Prints the address at which the exporter listens. */
void exporter_announce(const struct exporter *exporter);
void exporter_close(struct exporter *exporter);

/* A short first interval lets every multiplexed counter run, even if the command is brief. */
#define RUN_FIRST_NS (100 * NS_PER_MS)

/* run.c summarizes a run. The caller sets the fields above `digest` and zeroes the rest. */
struct run {
	const struct launch *launch;
	struct child *child;		  /* the result of child_prepare(), or NULL */
	const struct metric_set *metrics; /* the metrics to summarize */
	const struct report_format *format;
	struct output *output; /* where the summary goes */
	unsigned int parts;    /* the optional parts of the digest */
	bool stands_alone;     /* true if no interval reports precede the summary */

	struct digest digest;
	bool complete; /* true once a snapshot covers the child's exit */
};

/*
 * Starts the child once counting has begun, feeds `output` until the child exits, and writes the
 * summary. The child always runs to its end, even if `output` stops the loop or fails, but it is
 * not started if nothing can be counted. Without a child, the run lasts as long as the loop.
 * Returns 0 or a negative error code.
 */
int run_measure(struct run *run, struct loop_output output, struct error *err);

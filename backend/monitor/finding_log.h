/* The log remembers when each finding started and ended, for the screen and for reports. */
#pragma once

#include "backend/model/findings.h"
#include "backend/procs/process_table.h"

/* When the log is full, the shortest episode that has ended makes way for a new one. */
enum { FINDING_LOG_LIMIT = 256 };

/* An episode is one stretch of time for which a finding was raised at one place. */
struct episode {
	char key[24]; /* unique within the log */
	const struct rule *rule;
	const struct metric *metric; /* the metric that shows the evidence, or NULL */
	char place[96];
	bool raised; /* The finding was still raised in the latest interval. */

	int64_t start_realtime_ns; /* when the condition began to hold, before it was raised */
	int64_t end_realtime_ns;   /* the end of the last interval in which it held */

	/* These describe the interval in which the metric was at its worst. */
	int64_t peak_monotonic_ns;
	double severity; /* as in struct finding */
	char text[sizeof(((struct finding *)NULL)->text)];
	int evidence_length;
	char process[96]; /* a sentence on its culprit or its socket's busiest process, or "" */
	bool has_culprit;
};

/* A zeroed log is empty. The episodes are in the order in which they were raised. */
struct finding_log {
	struct episode *episodes;
	size_t count;
	uint64_t total; /* This also counts the episodes that were dropped. */
	uint64_t scan;	/* the number of the last process table that was used */
};

/*
 * Adds the model's latest interval, to which `findings` have been applied. `processes` may be NULL.
 * The rules and the catalogue must outlive the log.
 */
void finding_log_add(struct finding_log *log, struct model *model, const struct findings *findings,
		     const struct process_table *processes);
void finding_log_clear(struct finding_log *log);

double episode_seconds(const struct episode *episode);

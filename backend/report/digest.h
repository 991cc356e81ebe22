/*
 * A digest collects what a summary or a diff says about a run or a recording: the statistics, the
 * findings, the processes and the graphs. Its memory does not grow with the length of the run.
 */
#pragma once

#include "backend/model/summary.h"
#include "backend/model/trend.h"
#include "backend/monitor/finding_log.h"
#include "backend/monitor/monitor.h"
#include "backend/procs/busiest.h"

/* These are the parts that a digest collects only on request. */
enum { DIGEST_PROCESSES = 1, DIGEST_GRAPHS = 2 };

struct digest {
	const struct monitor *monitor;
	const char *source; /* "live", "replay" or "demo" */
	int64_t start_realtime_ns;
	struct summary *summary;
	struct finding_log log;
	struct trend trend;
	bool *watched; /* for each rule, whether it was ever checked; only with DIGEST_GRAPHS */

	/* digest_end() sets these. */
	char *scope;			       /* what was counted, such as "the whole machine" */
	const struct process_table *processes; /* NULL without DIGEST_PROCESSES */

	unsigned int parts;
	struct busiest_sum process_sum;
	struct process_table process_means;
};

/* `monitor` and `metrics` must outlive the digest. */
void digest_begin(struct digest *digest, const struct monitor *monitor,
		  const struct metric_set *metrics, unsigned int parts);

/* Adds the monitor's latest interval. */
void digest_add(struct digest *digest);

/* Call this once, after the last interval. There must have been at least one. */
void digest_end(struct digest *digest);

/* This also accepts a zeroed digest. */
void digest_clear(struct digest *digest);

bool digest_is_demo(const struct digest *digest);

/*
 * The recorder marks the intervals that thinning must keep, because only it has the findings and
 * metric values. Thinning then needs only the file, whichever version or configuration wrote it.
 */
#pragma once

#include "backend/model/findings.h"

/* These are the bits of snapshot_notes.marks. Recordings hold them, so they must not change. */
enum {
	MARK_CHANGE = 1,    /* A finding began or ended, or a metric was lost or came back. */
	MARK_FIRST = 2,	    /* It is the first time in this file for that rule or metric. */
	FIRST_PEAK_BIT = 2, /* Each bit from here stands for one metric's highest value so far. */
	PEAK_BITS = 64 - FIRST_PEAK_BIT,
};

/* A zeroed marker is ready to use. */
struct marker {
	size_t findings;      /* how many were raised in the last interval */
	uint64_t unavailable; /* one bit per metric */

	/* Zero this when a new file starts. Each mask has one bit per rule or metric. */
	struct marker_file {
		uint64_t raised;
		uint64_t lost;
		uint64_t has_peak;
		double peaks[PEAK_BITS];
	} file;
};

/* Returns the marks of the model's latest interval, from the metrics' system-wide values. */
uint64_t marker_update(struct marker *marker, struct model *model, const struct findings *findings,
		       const struct metric_set *metrics);

/*
 * The recorder marks the intervals that thinning must keep, while it has the model to tell it.
 * Thinning then needs only the file, whichever version or configuration wrote it.
 */
#pragma once

#include "backend/model/findings.h"

/* These are the bits of snapshot_notes.marks. Recordings hold them, so they must not change. */
enum {
	MARK_CHANGE = 1,    /* A finding began or ended, or a metric was lost or came back. */
	FIRST_PEAK_BIT = 1, /* Each bit from here stands for one metric's highest value so far. */
	PEAK_BITS = 64 - FIRST_PEAK_BIT,
};

/* A zeroed marker is ready to use. */
struct marker {
	size_t findings;      /* how many were raised in the last interval */
	uint64_t unavailable; /* one bit per metric */
	uint64_t has_peak;    /* one bit per metric; zero it when a new file starts */
	double peaks[PEAK_BITS];
};

/* Returns the marks of the model's latest interval, from the metrics' system-wide values. */
uint64_t marker_update(struct marker *marker, struct model *model, const struct findings *findings,
		       const struct metric_set *metrics);

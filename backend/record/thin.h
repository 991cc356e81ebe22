/*
 * Thinning drops snapshots. Readings are cumulative, so this joins intervals and loses no count.
 * It keeps the snapshot nearest to each whole step of the wall clock, the intervals that marks.h
 * describes, and both sides of any break in the counts.
 */
#pragma once

#include "backend/base/error.h"
#include "backend/record/stream.h"

/*
 * Writes a thinned copy of a recording and syncs it. It refuses a damaged one. `sequence` is the
 * copy's number in its folder, or 0. Returns 0 or -errno.
 */
int thin(const struct stream *from, struct stream *to, uint64_t sequence, int64_t step_ns,
	 struct error *err);

/* Finds a moment in a file or ring by halving it. There is no index to lose, or to hold. */
#pragma once

#include "backend/record/frames.h"

enum axis { BY_NUMBER, BY_MONOTONIC_NS };

static inline int64_t timestamp_on_axis(struct timestamp timestamp, enum axis axis)
{
	return axis == BY_NUMBER ? timestamp.number : timestamp.monotonic_ns;
}

struct segment {
	int64_t offset; /* of its mark */
	struct segment_key key;
};

/* These move `cursor`, and are false if the tape holds nothing of that recording. */

/* The last segment to start at or before `value`, or else the first of all. */
bool segment_find(struct cursor *cursor, uint64_t recording, enum axis axis, int64_t value,
		  struct segment *found);

/* The last whole snapshot. */
bool segment_last_timestamp(struct cursor *cursor, uint64_t recording, struct timestamp *last);

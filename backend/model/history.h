/* The history keeps recent values for graphs. It leaves out CPUs and cores, to save memory. */
#pragma once

#include "backend/model/model.h"

enum { HISTORY_LENGTH = 256 }; /* intervals */

struct history;

struct history *history_new(void);
void history_free(struct history *history);

/*
 * Stores the model's latest interval, after a gap if some time before it was not measured. Intel's
 * metrics are numerous, so only those in `requested` are stored.
 */
void history_add(struct history *history, struct model *model, const struct metric_set *requested);

/* Stores a gap of this length, as an interval that has no values. */
void history_add_gap(struct history *history, double seconds);

/* Returns how many intervals are stored, up to HISTORY_LENGTH. */
size_t history_count(const struct history *history);

/*
 * Fills `points` with the last `count` intervals, the newest last and NAN where there was no
 * value. Returns the seconds that they span.
 */
double history_series(const struct history *history, const struct metric *metric,
		      const struct place *place, float *points, size_t count);

/* Fills `seconds` with the lengths of the same intervals. */
void history_lengths(const struct history *history, float *seconds, size_t count);

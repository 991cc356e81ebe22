/* The recent values of what is counted, for graphs. CPUs and cores are left out. */
#pragma once

#include "backend/model/model.h"

enum { HISTORY_LENGTH = 256 }; /* intervals */

struct history;

struct history *history_new(void);
void history_free(struct history *history);

/*
 * Keeps the model's latest interval. Time that was not watched leaves a gap before it. Intel's
 * metrics are many, so only those in `asked` are kept.
 */
void history_add(struct history *history, struct model *model, const struct metric_set *asked);

/*
 * Fills `points` with the last `count` intervals, the newest last and NAN where there was no
 * value. Returns the seconds that they span.
 */
double history_series(const struct history *history, const struct metric *metric,
		      const struct place *place, float *points, size_t count);

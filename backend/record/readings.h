/*
 * Codes a snapshot's words as the errors of a guess. Counts grow about as fast as they last did,
 * and groups of one kind run for about as long as each other, so the errors are small or nothing.
 */
#pragma once

#include "backend/plan/plan.h"
#include "backend/record/wire.h"

/* What the writer and the reader both know of the snapshots so far. Starts zeroed. */
struct readings {
	struct plan *plan;
	uint64_t *words;   /* of the last snapshot */
	uint64_t *changes; /* of each word, into that snapshot */
	uint8_t *widths;   /* of each word's last error, in bits */
	uint64_t *drifts;  /* by event: how much longer its latest group was enabled than before */
};

/* Forgets every snapshot, to go on with those of `plan`. */
void readings_restart(struct readings *readings, struct plan *plan);
void readings_clear(struct readings *readings);

/* Appends a byte for each word, which packs well, and then bits, which do not. */
void readings_put(struct readings *readings, const uint64_t *words, struct text *out);

/* Leaves the next snapshot in `readings->words`. If `wire` is then bad, restart before more. */
void readings_get(struct readings *readings, struct wire *wire);

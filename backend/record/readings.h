/*
 * Stores each word of a snapshot as its difference from a prediction. Counts grow at about their
 * previous rate, and similar groups run for about equally long, so the errors are small or zero.
 */
#pragma once

#include "backend/plan/plan.h"
#include "backend/record/wire.h"

/* The writer and the reader each keep this state, and predict from it. It starts as all zeros. */
struct readings {
	struct plan *plan;
	uint64_t *words;   /* the words of the last snapshot */
	uint64_t *changes; /* how much each word rose in the last snapshot */
	uint8_t *widths;   /* the number of bits in each word's last error */
	uint64_t *drifts;  /* per event, the change in its latest group's enabled time */
};

/* Resets the predictions, and prepares for snapshots of `plan`. */
void readings_restart(struct readings *readings, struct plan *plan);
void readings_clear(struct readings *readings);

/* Appends one width byte per word, which compresses well, and then the errors' bits. */
void readings_put(struct readings *readings, const uint64_t *words, struct text *out);

/* Decodes a snapshot into `readings->words`. If `wire` turns bad, call readings_restart(). */
void readings_get(struct readings *readings, struct wire *wire);

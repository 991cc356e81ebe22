/*
 * The record of what was wanted. Built-in metrics go by name, so that later fixes to their formulas
 * apply. Any other comes with its definition and its events' encodings, so that a replay needs
 * neither the user's files nor Intel's.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/record/wire.h"

/* False if that is past the format's limits. */
bool metrics_record_put(struct text *out, const struct metric_set *metrics);

bool metrics_record_is_valid(struct wire wire);

/* Adds to `catalog` and `metrics` from a sound record. */
void metrics_record_get(struct wire wire, struct catalog *catalog, struct metric_set *metrics,
			struct warnings *warnings);

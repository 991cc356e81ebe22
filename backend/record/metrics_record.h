/*
 * The record of what was wanted. Built-in metrics go by name, so that later fixes to their formulas
 * apply. Any other comes with its definition and its events' encodings, so that a replay needs
 * neither the user's files nor Intel's.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/record/wire.h"

/* False if that is past the format's limits. */
bool wanted_put(struct text *out, const struct want *want);

bool wanted_is_sound(struct wire wire);

/* Adds to `catalog` and `want` from a sound record. */
void wanted_get(struct wire wire, struct catalog *catalog, struct want *want,
		struct problems *problems);

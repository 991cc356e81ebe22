/*
 * Encodes the record that lists the requested metrics. Built-in metrics are stored by name, so that
 * later fixes to their formulas apply. Others are stored with their definitions and their events'
 * encodings, so that a replay needs neither the user's files nor Intel's.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/record/wire.h"

/* Appends the record's fields. Returns false if they exceed the format's limits. */
bool metrics_record_put(struct text *out, const struct metric_set *metrics);

bool metrics_record_is_valid(struct wire wire);

/* Adds the recorded definitions to `catalog` and the metrics to `metrics`. It must be valid. */
void metrics_record_get(struct wire wire, struct catalog *catalog, struct metric_set *metrics,
			struct warnings *warnings);

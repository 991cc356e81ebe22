/* This lists the metrics and events that a metric depends on, once each, in order of first use. */
#pragma once

#include "backend/metrics/catalog.h"

/* The event is input number `index` in the formula of `metric`. */
struct use {
	const struct event *event;
	const struct metric *metric;
	size_t index;
};

struct uses {
	const struct metric **metrics;
	size_t metric_count;
	struct use *events;
	size_t event_count;
};

/* Adds `metric` and everything that it depends on. `uses` must be zeroed before the first call. */
void uses_add(struct uses *uses, const struct metric *metric);
void uses_clear(struct uses *uses);

/* Returns the use of an event with the same encoding, or NULL. */
struct use *uses_find(const struct uses *uses, const struct event *event);

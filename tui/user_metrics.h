/* The user chooses metrics to count on every view with -e, -m, the picker or a named set. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/cost.h"

struct ui;

/* A change of choice is pending until the kernel has opened the events of the added metrics. */
struct pending_change {
	struct metric_set before; /* the choice to restore on failure */
	struct metric_set added;
	char error[sizeof(struct error)]; /* why the last change was undone, or "" */
};

void pending_change_clear(struct pending_change *pending);

/* Replaces the user's choice. The old choice is restored later if an event fails to open. */
void user_metrics_apply(struct ui *ui, const struct metric_set *chosen);

/* Checks the pending change against the latest snapshot. Returns true if it undid the change. */
bool user_metrics_check(struct ui *ui);

/* Returns the metric for the rate of one event in perf's syntax, or NULL if `spec` is invalid. */
const struct metric *user_metrics_event(struct ui *ui, const char *spec, struct error *err);

/* Returns how `family` would multiplex `chosen`, with or without the current view's metrics. */
struct cost user_metrics_cost(struct ui *ui, const struct metric_set *chosen, bool with_view,
			      const struct pmu_family *family);

/* Returns the PMU family that counts an event, or NULL if the count is read from a file. */
const struct pmu_family *user_metrics_family(const struct ui *ui, const struct event *event);

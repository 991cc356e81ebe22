/* What the user has chosen to count on every screen, by -e, -m, the picker or a named set. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/cost.h"

struct ui;

/* A change that the kernel has yet to accept. Starts zeroed. */
struct pending_change {
	struct metric_set before; /* the choice to go back to */
	struct metric_set added;
	char refusal[sizeof(struct error)]; /* why the last change was undone, or "" */
};

void pending_change_clear(struct pending_change *pending);

/* Counts these in place of what was chosen. If the kernel refuses one, the old choice returns. */
void user_metrics_apply(struct ui *ui, const struct metric_set *chosen);

/* Looks for that in the snapshot just taken. True if the old choice has returned. */
bool user_metrics_check(struct ui *ui);

/* Why the last change was undone, or "". */
const char *user_metrics_error(const struct ui *ui);

/* The metric that is the rate of the event; NULL for a mistake. */
const struct metric *user_metrics_event(struct ui *ui, const char *spec, struct error *err);

/* Puts every known event into the catalogue. False, with no wait, while Intel's are being read. */
bool user_metrics_load_all(struct ui *ui);

/* Whether the figures come from a recording, so that nothing more can be counted. */
bool ui_is_replay(const struct ui *ui);

/* Of counting `chosen`, with or without what the view on show counts for itself. */
struct cost user_metrics_cost(struct ui *ui, const struct metric_set *chosen, bool with_view,
			      const struct pmu_family *family);

/* The PMUs that count an event, as user_metrics_cost() takes them; NULL if a file holds its count.
 */
const struct pmu_family *user_metrics_family(const struct ui *ui, const struct event *event);

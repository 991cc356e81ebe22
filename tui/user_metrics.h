/* What the user has chosen to count on every screen, by -e, -m, the picker or a named set. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/cost.h"

struct ui;

/* A change that the kernel has yet to accept. Starts zeroed. */
struct trial {
	struct want before; /* the choice to go back to */
	struct want added;
	char refusal[sizeof(struct error)]; /* why the last change was undone, or "" */
};

void trial_clear(struct trial *trial);

/* Counts these in place of what was chosen. If the kernel refuses one, the old choice returns. */
void choice_apply(struct ui *ui, const struct want *chosen);

/* Looks for that in the snapshot just taken. True if the old choice has returned. */
bool choice_check(struct ui *ui);

/* Why the last change was undone, or "". */
const char *choice_refusal(const struct ui *ui);

/* The metric that is the rate of the event; NULL for a mistake. */
const struct metric *choice_event(struct ui *ui, const char *spec, struct error *err);

/* Puts every known event into the catalogue. False, with no wait, while Intel's are being read. */
bool choice_load_all(struct ui *ui);

/* Whether the figures come from a recording, so that nothing more can be counted. */
bool choice_is_recorded(const struct ui *ui);

/* Of counting `chosen`, with or without what the view on show counts for itself. */
struct cost choice_cost(struct ui *ui, const struct want *chosen, bool with_view,
			const struct pmu_family *family);

/* The PMUs that count an event, as choice_cost() takes them; NULL if a file holds its count. */
const struct pmu_family *choice_family(const struct ui *ui, const struct event *event);

/* The event picker's state, which picker.c changes and picker_draw.c shows. */
#pragma once

#include "tui/overlays/picker_items.h"
#include "tui/ui.h"

struct picker {
	struct picker_items offers;
	bool complete; /* Intel's files are among them */
	char query[256];
	enum category category;
	int cursor;
	int top;
	int page;
	struct metric_set draft;     /* what is to be chosen after Enter */
	const struct metric *newest; /* of those added, or NULL */
	bool leaves_view;	     /* Enter goes to the Events screen, to show it */

	const struct pmu_family *family; /* of the selection, which the costs are for; or NULL */
	struct cost now;
	struct cost after;
	struct text detail; /* of the selection */
};

static inline const struct picker_item *picker_selection(const struct picker *picker)
{
	return picker->offers.shown_count > 0 ? picker->offers.shown[picker->cursor] : NULL;
}

/* NULL for an event that has never been chosen. */
const struct metric *picker_item_metric(const struct view_context *context,
					const struct picker_item *offer);

/* How many metrics Enter would add or remove. */
int picker_changes(const struct picker *picker, const struct view_context *context);

void picker_draw(void *state, const struct view_context *context, struct canvas canvas);

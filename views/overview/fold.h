/* A folded list has a row for each link or channel that stands out, and one row for the rest. */
#pragma once

#include "views/overview/section.h"

struct folded_list {
	enum place_kind kind;
	const char *plural; /* what to call the places, or NULL if the section's title does */
	struct meter rate;  /* the places are compared by this, with its `plus` added */
	const char *share;  /* the metric that gives the rate as a share of the limit */
	bool bar_is_share;  /* the bar shows `share` instead of `rate` */
};

/* Returns the rows that the list needs when it is folded. */
int fold_rows(const struct panel *panel, const struct folded_list *fold);

/* Draws the list on `canvas`. A socket that is alone unfolds as many places as fit. */
void draw_fold(const struct panel *panel, struct canvas canvas, const struct folded_list *fold);

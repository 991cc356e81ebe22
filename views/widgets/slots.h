/* Top-down's first level puts each pipeline slot in one of four categories. */
#pragma once

#include "views/draw/meter.h"

enum { SLOT_KINDS = 4 };

struct slot_kind {
	const char *metric;
	const char *label;
	const char *symbol;
	enum role role;
	uint32_t glyph;
};

/* The order is retiring, front end, bad speculation, back end. */
extern const struct slot_kind slot_kinds[SLOT_KINDS];

/* Draws the four shares stacked in one bar, in the order of `slot_kinds`. */
void draw_slot_shares(struct canvas canvas, const struct value shares[SLOT_KINDS]);

/* The four fates of an issue slot, as every screen draws them. */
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

/* Retiring, front end, bad speculation, back end. */
extern const struct slot_kind slot_kinds[SLOT_KINDS];

/* One bar of all four, in that order. */
void draw_slot_shares(struct canvas canvas, const struct value shares[SLOT_KINDS]);

/* Defines the symbol and colour of each top-down category, and draws them as one bar. */
#include "views/widgets/slots.h"

const struct slot_kind slot_kinds[SLOT_KINDS] = {
	{ "tma.retiring", "retire", "■", ROLE_RETIRING, U'■' },
	{ "tma.frontend", "front", "≡", ROLE_FRONTEND, U'≡' },
	{ "tma.bad_speculation", "spec", "×", ROLE_SPECULATION, U'×' },
	{ "tma.backend", "back", "□", ROLE_BACKEND, U'□' },
};

void draw_slot_shares(struct canvas canvas, const struct value shares[SLOT_KINDS])
{
	struct meter_part parts[SLOT_KINDS];

	for (int i = 0; i < SLOT_KINDS; i++)
		parts[i] =
			(struct meter_part){ shares[i], slot_kinds[i].role, slot_kinds[i].glyph };
	draw_meter(canvas, parts, SLOT_KINDS, 1);
}

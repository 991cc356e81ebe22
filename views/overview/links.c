/* This section of the Overview shows what a socket sends over its links to the other sockets. */
#include "views/overview/fold.h"

static const struct folded_list links = {
	.kind = PLACE_UPI,
	.rate = { .metric = "upi.tx" },
	.share = "upi.util",
	.bar_is_share = true,
};

static struct demand links_measure(const struct panel *panel)
{
	int folded = fold_rows(panel, &links);
	int all = count_listed(panel, links.rate.metric, links.kind);

	return (struct demand){ { int_min(all, 1), folded, panel->alone ? all : folded } };
}

static void links_draw(const struct panel *panel)
{
	line_add(panel->note, ROLE_LABEL, "link use, sending");
	draw_fold(panel, panel->canvas, &links);
}

const struct section links_section = {
	.title = "Links",
	.view = "links",
	.metric = "upi.tx",
	.squeezes = true,
	.measure = links_measure,
	.draw = links_draw,
};

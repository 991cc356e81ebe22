/* This section of the Overview shows the requests to each slice of the LLC. */
#include "views/overview/cells.h"
#include "views/overview/section.h"

static const struct meter requests = { .metric = "cha.requests" };

static struct demand cache_measure(const struct panel *panel)
{
	int count = count_listed(panel, requests.metric, PLACE_CHA);
	int cells = cell_rows(count, panel->canvas.width);

	return (struct demand){ { 1 + int_min(cells, 2), 1 + cells,
				  1 + tile_rows(count, panel->canvas.width) } };
}

static void cache_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct distribution dist =
		distribution_of(context, requests.metric, panel->socket, PLACE_CHA);
	struct canvas canvas = panel->canvas;
	struct canvas totals = canvas_take_bottom(&canvas, 1);
	struct line outlier = { 0 };
	struct line line = { 0 };

	dist.top = panel->slice_top;
	if (draw_cells(canvas, context, &dist, true)) {
		line_printf(panel->note, ROLE_LABEL, "in %s/s",
			    form_prefix(form_for_scale(dist.top, "1/s")));
		line_separate(panel->note);
	}
	line_add(panel->note, ROLE_LABEL, "scale ");
	line_scale(panel->note, dist.top, "1/s");
	line_separate(panel->note);
	line_printf(panel->note, ROLE_LABEL, "%d slices", dist.count);
	if (dist.hottest && dist.most >= dist.outlying)
		line_printf(&outlier, ROLE_ALERT, " ▲%s", place_short_name(dist.hottest));
	canvas_line(canvas_take_right(&totals, outlier.width), 0, 0, &outlier);
	line_metric(&line, context, requests.metric, panel->socket, FORM_FULL);
	line_item(&line, context, "latency ", "cha.miss_latency", panel->socket, FORM_FULL);
	if (totals.width >= line.width + 19)
		line_item(&line, context, "misses ", "cha.misses", panel->socket, FORM_FULL);
	canvas_line(totals, 0, 0, &line);
}

const struct section cache_section = {
	.title = "CHA requests",
	.view = "cha",
	.metric = "cha.requests",
	.graph = &requests,
	.measure = cache_measure,
	.draw = cache_draw,
};

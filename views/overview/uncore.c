/* These sections of the Overview show the LLC, memory and the links between sockets. */
#include <math.h>

#include "views/overview/section.h"
#include "views/widgets/memory_kinds.h"

enum { NAME_WIDTH = 5 };

static const struct meter dram = METER_DRAM;

static int count_listed(const struct panel *panel, const char *metric, enum place_kind kind)
{
	int count = 0;

	FOR_EACH_PLACE(place, places_in(panel->context->machine, panel->socket, kind))
		count += view_shows_place(panel->context, metric, place);
	return count;
}

static void line_name(struct line *line, const struct place *place)
{
	line_add(line, ROLE_LABEL, place_short_name(place));
	line_pad(line, NAME_WIDTH);
}

/* Returns the height of a heatmap: ten tiles per row, or more if their values still fit. */
static int tile_rows(const struct panel *panel, int count)
{
	struct heat_grid grid = heat_fit(count, panel->canvas.width, int_groups(count, 20));

	return heat_has_values(&grid) && count > 60 ? grid.rows : int_groups(count, 10);
}

static struct demand cache_measure(const struct panel *panel)
{
	int count = count_listed(panel, "cha.requests", PLACE_CHA);
	int strip = strip_height(count, panel->canvas.width);
	int tiles = tile_rows(panel, count);

	if (panel->alone)
		return (struct demand){ strip + 1, tiles + 1, tiles + 2, 1 };
	return (struct demand){ strip + 1, strip + 2, int_max(strip + 3, tiles + 1),
				panel->context->height >= TALL_SCREEN };
}

static void cache_draw(const struct panel *panel)
{
	static const struct meter requests = { .metric = "cha.requests" };
	const struct view_context *context = panel->context;
	struct distribution dist =
		distribution_of(context, requests.metric, panel->socket, PLACE_CHA);
	struct canvas canvas = panel->canvas;
	int rows = tile_rows(panel, dist.count);
	struct heat_grid grid =
		heat_fit(dist.count, canvas.width, int_min(canvas.height - 1, rows + 1));
	struct line line = { 0 };

	dist.top = panel->slice_top;
	line_add(panel->note, ROLE_LABEL, "scale ");
	line_scale(panel->note, dist.top, "1/s");
	if (panel->alone || (canvas.height > rows && grid.pitch_x > 2))
		draw_tiles(canvas_take_top(&canvas, grid.height), context, &dist, &grid, NULL);
	else
		draw_strip(canvas_take_top(&canvas, canvas.height - 1), context, &dist);
	line_metric(&line, context, requests.metric, panel->socket, FORM_FULL);
	line_item(&line, context, "latency ", "cha.miss_latency", panel->socket, FORM_FULL);
	if (canvas.width >= line.width + 19)
		line_item(&line, context, "misses ", "cha.misses", panel->socket, FORM_FULL);
	canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
	if (canvas.height > 1)
		draw_meter_graph(canvas, context, &requests, panel->socket,
				 meter_shared_top(context, &requests, view_sockets(context)));
}

const struct section cache_section = {
	.title = "CHA requests",
	.view = "cha",
	.metric = "cha.requests",
	.measure = cache_measure,
	.draw = cache_draw,
};

/* Returns the rows for a bar per channel, plus a graph unless the socket fills the screen. */
static int channel_rows(const struct panel *panel)
{
	return count_listed(panel, dram.metric, PLACE_IMC) + (panel->alone ? 0 : GRAPH_HEIGHT + 2);
}

static struct demand dram_measure(const struct panel *panel)
{
	int least = 2 + memory_kind_rows(panel->context);
	int full = least + channel_rows(panel);

	return (struct demand){ least, panel->alone ? full : least + GRAPH_HEIGHT, full, 2 };
}

static void draw_channels(struct canvas *canvas, const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct place_range channels = places_in(context->machine, panel->socket, PLACE_IMC);
	double top = 0;

	FOR_EACH_PLACE(channel, channels)
		if (value_ok(view_value(context, dram.metric, channel)))
			top = fmax(top, meter_top(context, &dram, channel));
	FOR_EACH_PLACE(channel, channels) {
		struct line label = { 0 };
		struct line values = { 0 };

		if (!view_shows_place(context, dram.metric, channel))
			continue;
		line_name(&label, channel);
		line_metric_in(&values, 5, context, dram.metric, channel, FORM_GB);
		line_metric_in(&values, 6, context, dram.plus, channel, FORM_GB);
		draw_meter_bar(take_meter_row(canvas, &label, &values), context, &dram, channel,
			       top);
	}
}

static void dram_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	bool has_peak = value_ok(view_value(context, dram.ceiling, panel->socket));
	double top = has_peak ? meter_top(context, &dram, panel->socket)
			      : meter_shared_top(context, &dram, view_sockets(context));
	struct canvas canvas = panel->canvas;
	struct line value = { 0 };
	struct line legend = { 0 };
	struct line remote = { 0 };
	struct canvas row;

	line_add(panel->note, ROLE_LABEL, memory_kind_rows(context) > 0 ? "DDR " : "");
	line_add(panel->note, ROLE_LABEL, has_peak ? "peak " : "scale ");
	line_printf(panel->note, ROLE_LABEL, "%.4g GB/s", top / 1e9);
	if (has_peak)
		line_metric_in(&value, 4, context, "mem.util", panel->socket, FORM_PERCENT);
	draw_meter_bar(take_meter_row(&canvas, &(struct line){ 0 }, &value), context, &dram,
		       panel->socket, top);
	row = canvas_take_top(&canvas, 1);
	line_add(&legend, ROLE_READ, "■ read");
	line_metric_in(&legend, 6, context, dram.metric, panel->socket, FORM_GB);
	line_add(&legend, ROLE_WRITE, "  □ write");
	line_metric_in(&legend, 6, context, dram.plus, panel->socket, FORM_GB);
	canvas_line(row, 0, 0, &legend);
	line_item(&remote, context, row.width < 40 ? "rem " : "remote ", "numa.remote",
		  panel->socket, FORM_PERCENT);
	if (legend.width + remote.width < row.width)
		canvas_line_right(row, 0, &remote);
	draw_memory_kinds(&canvas, context, panel->socket, top);
	if (canvas.height >= channel_rows(panel))
		draw_channels(&canvas, panel);
	if (canvas.height > 1)
		draw_meter_graph(canvas, context, &dram, panel->socket, top);
}

const struct section dram_section = {
	.title = "Memory",
	.view = "memory",
	.metric = "mem.read",
	.globs = "mem.peak," MEMORY_KIND_METRICS,
	.right = true,
	.measure = dram_measure,
	.draw = dram_draw,
};

static struct demand nodes_measure(const struct panel *panel)
{
	int count = count_listed(panel, "numa.memory.used", PLACE_NODE);

	return (struct demand){ int_min(count, 1), count, count, 1 };
}

static void nodes_draw(const struct panel *panel)
{
	static const struct meter used = { .metric = "numa.memory.used",
					   .ceiling = "numa.memory.total" };
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;

	line_add(panel->note, ROLE_LABEL, "used, with cache");
	FOR_EACH_PLACE(node, places_in(context->machine, panel->socket, PLACE_NODE)) {
		struct line label = { 0 };
		struct line values = { 0 };

		line_name(&label, node);
		line_metric_in(&values, 7, context, used.metric, node, FORM_FULL);
		line_add(&values, ROLE_LABEL, " of");
		line_metric_in(&values, 8, context, used.ceiling, node, FORM_FULL);
		draw_meter_bar(take_meter_row(&canvas, &label, &values), context, &used, node,
			       meter_top(context, &used, node));
	}
	if (canvas.height > 1)
		draw_meter_graph(canvas, context, &used, panel->socket,
				 meter_top(context, &used, panel->socket));
}

const struct section nodes_section = {
	.title = "Memory",
	.view = "memory",
	.metric = "numa.memory.used",
	.unless = "mem.read",
	.globs = "numa.memory.*",
	.right = true,
	.measure = nodes_measure,
	.draw = nodes_draw,
};

static struct demand links_measure(const struct panel *panel)
{
	int count = count_listed(panel, "upi.tx", PLACE_UPI);

	return (struct demand){ int_min(count, 1), count, count, 0 };
}

static void draw_link(struct canvas *canvas, const struct panel *panel, const struct place *place)
{
	static const struct meter use = { .metric = "upi.util" };
	struct line label = { 0 };
	struct line values = { 0 };

	if (place == panel->socket)
		line_add(&label, ROLE_LABEL, "all  ");
	else
		line_name(&label, place);
	line_metric_in(&values, 4, panel->context, use.metric, place, FORM_PERCENT);
	line_metric_in(&values, 11, panel->context, "upi.tx", place, FORM_FULL);
	draw_meter_bar(take_meter_row(canvas, &label, &values), panel->context, &use, place, 1);
}

static void links_draw(const struct panel *panel)
{
	struct canvas canvas = panel->canvas;

	line_add(panel->note, ROLE_LABEL, "transmit, of link");
	if (canvas.height < links_measure(panel).plain) {
		draw_link(&canvas, panel, panel->socket);
		return;
	}
	FOR_EACH_PLACE(link, places_in(panel->context->machine, panel->socket, PLACE_UPI))
		if (view_shows_place(panel->context, "upi.tx", link))
			draw_link(&canvas, panel, link);
}

const struct section links_section = {
	.title = "Links",
	.view = "links",
	.metric = "upi.tx",
	.measure = links_measure,
	.draw = links_draw,
};

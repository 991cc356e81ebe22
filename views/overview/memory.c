/* These sections of the Overview show memory bandwidth, or else how full each NUMA node is. */
#include "views/overview/fold.h"
#include "views/widgets/memory_kinds.h"

enum { NAME_WIDTH = 5, RATE_WIDTH = 9 };

static const struct folded_list channels = {
	.kind = PLACE_IMC,
	.plural = "channels",
	.rate = METER_DRAM,
	.share = "mem.util",
};

static const struct folded_list clusters = {
	.kind = PLACE_NODE,
	.plural = "nodes",
	.rate = METER_DRAM,
	.share = "mem.util",
};

/* Under sub-NUMA clustering, the nodes say more than the channels, unless one has a finding. */
static const struct folded_list *parts_of(const struct panel *panel)
{
	const struct view_context *context = panel->context;

	if (panel->alone || !places_have_nodes(context->machine, PLACE_IMC))
		return &channels;
	FOR_EACH_PLACE(channel, places_in(context->machine, panel->socket, PLACE_IMC))
		if (findings_about(context->findings, NULL, channel))
			return &channels;
	return &clusters;
}

/* The bar, the legend and any other kinds of memory come before the channels or nodes. */
static int least_rows(const struct panel *panel)
{
	return 2 + memory_kind_rows(panel->context);
}

static struct demand dram_measure(const struct panel *panel)
{
	int least = least_rows(panel);
	int folded = fold_rows(panel, parts_of(panel));
	int all = count_listed(panel, channels.rate.metric, channels.kind);

	return (struct demand){ { least, least + folded, least + (panel->alone ? all : folded) } };
}

/* Where the nodes have no rows, one that is saturated takes the socket's bar. */
static const struct place *place_of_bar(const struct panel *panel)
{
	const struct view_context *context = panel->context;

	if (panel->canvas.height > least_rows(panel))
		return panel->socket;
	FOR_EACH_PLACE(node, places_in(context->machine, panel->socket, PLACE_NODE))
		if (findings_about(context->findings, "mem.util", node))
			return node;
	return panel->socket;
}

static void dram_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	const struct meter *dram = &channels.rate;
	bool has_peak = value_ok(view_value(context, dram->ceiling, panel->socket));
	double top = has_peak ? meter_top(context, dram, panel->socket)
			      : meter_shared_top(context, dram, view_sockets(context));
	const struct place *shown = place_of_bar(panel);
	struct canvas canvas = panel->canvas;
	struct line label = { 0 };
	struct line values = { 0 };
	struct line legend = { 0 };

	line_add(panel->note, ROLE_LABEL, memory_kind_rows(context) > 0 ? "DDR " : "DRAM ");
	line_add(panel->note, ROLE_LABEL, has_peak ? "peak " : "scale ");
	line_printf(panel->note, ROLE_LABEL, "%.4g GB/s", top / 1e9);
	if (has_peak)
		line_metric_in(&values, 5, context, "mem.util", shown, FORM_PERCENT);
	if (view_has(context, "numa.remote")) {
		line_separate(&values);
		line_add(&values, ROLE_LABEL, "remote ");
		line_metric_in(&values, 5, context, "numa.remote", panel->socket, FORM_PERCENT);
	}
	if (shown != panel->socket)
		line_add(&label, ROLE_ALERT, place_short_name(shown));
	draw_meter_bar(take_meter_row(&canvas, &label, &values), context, dram, shown,
		       shown == panel->socket ? top : meter_top(context, dram, shown));
	line_add(&legend, ROLE_READ, "■ read ");
	line_metric_in(&legend, RATE_WIDTH, context, dram->metric, panel->socket, FORM_FULL);
	/* A change from the baseline has a sign, which takes the spare cell. */
	line_add(&legend, ROLE_WRITE, context->baseline ? " □ write " : "  □ write ");
	line_metric_in(&legend, RATE_WIDTH, context, dram->plus, panel->socket, FORM_FULL);
	canvas_line(canvas_take_top(&canvas, 1), 0, 0, &legend);
	draw_memory_kinds(&canvas, context, panel->socket, top);
	draw_fold(panel, canvas, parts_of(panel));
}

const struct section dram_section = {
	.title = "Memory",
	.view = "memory",
	.metric = "mem.read",
	.globs = "mem.peak," MEMORY_KIND_METRICS,
	.right = true,
	.graph = &channels.rate,
	.measure = dram_measure,
	.draw = dram_draw,
};

static const struct meter used = { .metric = "numa.memory.used", .ceiling = "numa.memory.total" };

static struct demand nodes_measure(const struct panel *panel)
{
	int count = count_listed(panel, used.metric, PLACE_NODE);

	return (struct demand){ { int_min(count, 1), count, count } };
}

static void nodes_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;

	line_add(panel->note, ROLE_LABEL, "used, with cache");
	FOR_EACH_PLACE(node, places_in(context->machine, panel->socket, PLACE_NODE)) {
		struct line label = { 0 };
		struct line values = { 0 };

		line_add(&label, ROLE_LABEL, place_short_name(node));
		line_pad(&label, NAME_WIDTH);
		line_metric_in(&values, 7, context, used.metric, node, FORM_FULL);
		line_add(&values, ROLE_LABEL, " /");
		line_metric_in(&values, 8, context, used.ceiling, node, FORM_FULL);
		draw_meter_bar(take_meter_row(&canvas, &label, &values), context, &used, node,
			       meter_top(context, &used, node));
	}
}

const struct section nodes_section = {
	.title = "Memory",
	.view = "memory",
	.metric = "numa.memory.used",
	.unless = "mem.read",
	.globs = "numa.memory.*",
	.right = true,
	.graph = &used,
	.measure = nodes_measure,
	.draw = nodes_draw,
};

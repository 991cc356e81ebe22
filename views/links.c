/* The Links screen shows socket links and remote reads, above the NUMA nodes. */
#include "views/widgets/place_table.h"

enum { GRAPH_FRAME_HEIGHT = 5 };

static const struct column link_columns[] = {
	{ "link", 11, .left = true },
	{ "load", 4, .stretch = 1 },
	{ "used", 5, .metric = "upi.util", .form = FORM_PERCENT },
	{ "transmit", 9, .metric = "upi.tx" },
	{ "receive", 9, .metric = "upi.rx" },
	{ "remote", 7, .metric = "numa.remote", .form = FORM_PERCENT },
	{ "local miss", 11, .rank = 1, .metric = "cha.miss_latency.local" },
	{ "remote miss", 12, .rank = 1, .metric = "cha.miss_latency.remote" },
};

static const struct column node_columns[] = {
	{ "node", 11, .left = true },
	{ "", 12, .stretch = 1, .rank = 2 },
	{ "busy", 5, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "memory used", 11, .metric = "numa.memory.used" },
	{ "total", 8, .metric = "numa.memory.total" },
	{ "uncore", 9, .rank = 1, .metric = "uncore.freq" },
};

static const struct meter link_meters[] = { { .metric = "upi.tx" }, { .metric = "upi.rx" }, { 0 } };
static const struct meter node_meters[] = { { .metric = "cpu.busy" }, { 0 } };

static const struct meter socket_meters[] = {
	{ .metric = "upi.tx" },
	{ .metric = "numa.remote" },
	{ .metric = "cha.miss_latency.remote", .title = "Remote miss latency" },
	{ .metric = "cpu.busy" },
	{ 0 },
};

/* The arrow keys move through the links, or through the nodes on a machine without links. */
struct links {
	struct place_table links;
	struct place_table nodes;
	bool has_links;
	bool opened;
};

static struct place_table *main_list(struct links *links)
{
	return links->has_links ? &links->links : &links->nodes;
}

static bool links_refresh(void *state, const struct view_context *context)
{
	struct links *links = state;
	const struct place *selected;

	links->has_links = view_has(context, "upi.tx") || view_has(context, "numa.remote");
	links->nodes.passive = links->has_links;
	place_table_begin(&links->links, context, link_columns, ARRAY_SIZE(link_columns));
	place_table_begin(&links->nodes, context, node_columns, ARRAY_SIZE(node_columns));
	FOR_EACH_PLACE(socket, view_sockets(context)) {
		struct place_range nodes = places_in(context->machine, socket, PLACE_NODE);

		place_table_add(&links->links, context, socket, 0);
		FOR_EACH_PLACE(link, places_in(context->machine, socket, PLACE_UPI))
			if (view_shows_place(context, "upi.tx", link))
				place_table_add(&links->links, context, link, 1);
		place_table_add(&links->nodes, context, socket, 0);
		/* Without sub-NUMA clustering, a socket's one node would only repeat it. */
		FOR_EACH_PLACE(node, nodes)
			if (nodes.count > 1)
				place_table_add(&links->nodes, context, node, 1);
	}
	FOR_EACH_PLACE(node, places_in(context->machine, context->whole, PLACE_NODE))
		if (!node->socket)
			place_table_add(&links->nodes, context, node, 0);
	table_end(&links->links.table);
	selected = table_item(&links->links.table);
	if (links->has_links && selected)
		table_select(&links->nodes.table, selected->socket->name);
	table_end(&links->nodes.table);
	/* The node table has no keys of its own, so it scrolls to the selected link's socket. */
	if (links->has_links)
		links->nodes.table.top = links->nodes.table.cursor;
	return false;
}

static void links_add_metrics(void *state, const struct view_context *context,
			      struct metric_set *metrics)
{
	const struct links *links = state;

	place_table_add_metrics(&links->links, context, KINDS_FREE, metrics);
	place_table_add_metrics(&links->nodes, context, KINDS_FREE & ~KIND(PLACE_CHA), metrics);
}

static void draw_lists(struct canvas *canvas, struct links *links,
		       const struct view_context *context)
{
	int node_rows = links->nodes.table.count + PLACE_TABLE_TRIM;
	int link_rows = links->has_links ? links->links.table.count + PLACE_TABLE_TRIM : 0;
	const char *about = "one socket's transmit is another's receive";
	struct line title = { 0 };

	if (link_rows > 0 && link_rows + node_rows > canvas->height)
		node_rows =
			int_min(node_rows, int_max(canvas->height - link_rows, canvas->height / 3));
	if (view_value(context, "upi.tx", context->whole).state == VALUE_UNAVAILABLE)
		about = model_reason(context->model, view_metric(context, "upi.tx"),
				     context->whole);
	line_add(&title, ROLE_TITLE, "Links");
	line_separate(&title);
	line_add(&title, ROLE_LABEL, about);
	if (links->has_links)
		draw_place_table(
			canvas_take_top(canvas, int_min(link_rows, canvas->height - node_rows)),
			&links->links, context, &title,
			&(struct meter){ .metric = "upi.util", .title = "Link use" }, 1);
	else
		canvas_line(canvas_take_top(canvas, 1), 1, 0, &title);
	title.width = 0;
	line_add(&title, ROLE_TITLE, "NUMA nodes");
	draw_place_table(canvas_take_top(canvas, node_rows), &links->nodes, context, &title,
			 node_meters, 1);
}

static void links_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct links *links = state;
	const struct place *selected = table_item(&main_list(links)->table);

	if (!links->opened || !selected)
		draw_lists(&canvas, links, context);
	if (!selected || canvas.height < GRAPH_FRAME_HEIGHT)
		return;
	if (selected->kind == PLACE_NODE)
		draw_meter_panels(canvas, context, node_meters, selected);
	else
		draw_meter_panels(canvas, context,
				  selected->kind == PLACE_UPI ? link_meters : socket_meters,
				  selected);
}

static struct focus links_focus(void *state, const struct view_context *context)
{
	struct links *links = state;

	(void)context;
	return place_table_focus(main_list(links), links->has_links ? "upi.tx" : "cpu.busy");
}

static void links_show(void *state, const struct view_context *context, struct focus focus)
{
	struct links *links = state;

	(void)context;
	links->opened = false;
	if (focus.place)
		table_select(&main_list(links)->table, focus.place->name);
}

static bool links_act(void *state, const struct view_context *context, struct input input)
{
	struct links *links = state;
	struct table *table = &main_list(links)->table;

	(void)context;
	if (table_opens(table, input))
		links->opened = true;
	else if (input.action == ACTION_BACK && links->opened)
		links->opened = false;
	else
		return table_act(table, input);
	return true;
}

static void links_clear(void *state)
{
	struct links *links = state;

	table_clear(&links->links.table);
	table_clear(&links->nodes.table);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_SORT, "Sort" },
	{ ACTION_OPEN, "Open" },
	{ 0 },
};

const struct view_ops links_view = {
	.name = "links",
	.title = "Links",
	.number = 8,
	.state_size = sizeof(struct links),
	.hints = hints,
	.refresh = links_refresh,
	.add_metrics = links_add_metrics,
	.draw = links_draw,
	.act = links_act,
	.focus = links_focus,
	.show = links_show,
	.clear = links_clear,
};

/* This file arranges the Overview's panels above its processes, and handles its keys. */
#include "views/draw/frame.h"
#include "views/findings.h"
#include "views/overview/busiest.h"
#include "views/overview/layout.h"
#include "views/overview/sockets.h"

enum { PANEL_WIDTH = 39 };

/* The list of processes is selected like a section that follows the others. */
enum { PROCESS_LIST = SECTIONS, SELECTABLE };

struct overview {
	struct socket_table sockets;
	struct process_table busiest;
	struct scale slice_scale;
	unsigned int available; /* a bit for each section that this machine has */
	unsigned int drawn;	/* a bit for each section that fitted on the screen */
	int section;		/* the index of the selected section */
	bool has_moved;		/* the user has selected something */
	bool in_rows;		/* the sockets are table rows instead of panels */
};

static bool is_superseded(const struct section *section, const struct view_context *context)
{
	return section->unless && view_has_for(context, section->unless, section->kinds);
}

/* Until the user selects something, the selection follows the finding on the status line. */
static const struct finding *followed_finding(const struct overview *overview,
					      const struct view_context *context)
{
	int leader = overview->has_moved ? -1 : leading_finding(context);
	const struct finding *finding =
		leader < 0 ? NULL : findings_at(context->findings, (size_t)leader);

	return finding && *finding->metric && finding->place->socket ? finding : NULL;
}

static bool overview_refresh(void *state, const struct view_context *context)
{
	struct overview *overview = state;
	const struct finding *finding = followed_finding(overview, context);
	unsigned int available = overview->available;

	if (finding)
		table_select(&overview->sockets.table, finding->place->socket->name);
	socket_table_refresh(&overview->sockets, context, overview->in_rows);
	busiest_refresh(&overview->busiest, context);
	scale_follow_places(&overview->slice_scale, context, "cha.requests",
			    context->machine->kinds[PLACE_CHA],
			    slice_floor(context, "cha.requests"));
	overview->available = 1;
	for (int i = 0; i < SECTIONS; i++)
		if (view_has_for(context, sections[i]->metric, sections[i]->kinds) &&
		    !is_superseded(sections[i], context))
			overview->available |= 1U << i;
	return overview->available != available;
}

/* A fallback section's metrics are requested even if they failed to open, so that it shows why. */
static void overview_add_metrics(void *state, const struct view_context *context,
				 struct metric_set *metrics)
{
	(void)state;
	/* These come from sysfs and take no counter. Only their findings show them here. */
	view_add_metrics(context, metrics, "device.drops,errors.pcie",
			 KIND(PLACE_PORT) | KIND(PLACE_DEVICE));
	for (int i = 0; i < SECTIONS; i++) {
		const char *unless = sections[i]->unless;

		if (!is_superseded(sections[i], context))
			view_add_metrics(context, metrics, sections[i]->globs,
					 KINDS_FREE | (unless ? KIND(PLACE_DEVICE) : 0));
	}
}

static void overview_request_scan(void *state, const struct view_context *context,
				  struct scan_request *request)
{
	(void)state, (void)context;
	request->busiest = request->sparing = true;
}

/* Adds a title, after the key of the view that it opens unless `view_name` is NULL. */
static void line_title(struct line *title, const char *text, const char *view_name, bool selected)
{
	unsigned int style = selected	 ? ROLE_TITLE | STYLE_SELECTED
			     : view_name ? ROLE_TEXT
					 : ROLE_TITLE;
	struct error ignored;
	int view = view_name ? view_find(view_name, &ignored) : -1;

	line_add(title, style, selected ? "[" : "");
	if (view >= 0)
		line_printf(title, selected ? style : ROLE_KEY, "%d ", views[view]->number);
	line_printf(title, style, selected ? "%s]" : "%s", text);
}

/* A section's click code is negative, because table rows use 0 and up. */
static void make_clickable(struct canvas area, const struct place *socket, int section)
{
	canvas_hit(area, ACTION_SELECT, -1 - ((int)socket->index * SELECTABLE + section));
}

static void draw_sections(struct canvas frame, struct overview *overview, struct panel panel,
			  const struct panel_layout *layout)
{
	const struct view_context *context = panel.context;
	bool current = panel.socket == table_item(&overview->sockets.table);
	struct canvas rest = canvas_part(frame, 2, 0, frame.width - FRAME_WIDTH, frame.height);

	draw_frame(frame, NULL, NULL);
	for (int i = 0; i < SECTIONS; i++) {
		const struct section *section = sections[i];
		int y = rest.y - frame.y;
		bool squeezed = layout->rows[i] == 1;
		struct line title = { 0 };
		struct line note = { 0 };
		struct canvas graph;

		if (layout->rows[i] == 0)
			continue;
		panel.canvas = canvas_take_top(&rest, layout->rows[i]);
		panel.note = &note;
		graph = canvas_take_top(&rest, layout->graph[i]);
		line_title(&title, section->title ? section->title : panel.socket->name,
			   section->title ? section->view : NULL,
			   current && i == overview->section);
		if (squeezed)
			canvas_line(canvas_take_left(&panel.canvas, title.width + 1), 0, 0, &title);
		else
			canvas_take_top(&panel.canvas, 1);
		section->draw(&panel);
		if (!squeezed)
			(y == 0 ? frame_titles : draw_rule)(frame, y, &title, &note);
		if (graph.height > 1)
			draw_meter_graph(
				graph, context, section->graph, panel.socket,
				meter_shared_top(context, section->graph, view_sockets(context)));
		if (graph.height > 1 && section->graph_label)
			canvas_text(graph, 0, 0, ROLE_LABEL, section->graph_label);
		make_clickable(canvas_part(frame, 0, y, frame.width, rest.y - frame.y - y),
			       panel.socket, i);
		overview->drawn |= 1U << i;
	}
}

/*
 * Draws the sockets side by side with one layout, so that an imbalance between them shows, or one
 * socket in two halves. Returns the rows that it used, without the frames' bottom edge.
 */
static int draw_panels(struct canvas canvas, struct overview *overview,
		       const struct view_context *context, struct place_range sockets)
{
	struct panel panel = { .context = context,
			       .slice_top = overview->slice_scale.top,
			       .alone = sockets.count == 1 };
	struct panel_layout layouts[2];
	unsigned int right = 0;
	int count;

	for (int i = 0; i < SECTIONS; i++)
		if (panel.alone && sections[i]->right && canvas.width >= 2 * PANEL_WIDTH)
			right |= overview->available & 1U << i;
	count = right ? 2 : (int)sockets.count;
	panel.canvas.width = canvas.width / count - FRAME_WIDTH;
	layouts[0] = layout_share(panel, sockets, overview->available & ~right, canvas.height - 1);
	layouts[1] = right ? layout_share(panel, sockets, right, canvas.height - 1) : layouts[0];
	canvas_take_bottom(&canvas, int_min(layouts[0].unused, layouts[1].unused));
	for (int i = 0; i < count; i++) {
		panel.socket = sockets.first + (right ? 0 : i);
		draw_sections(canvas_take_left(&canvas, canvas.width / (count - i)), overview,
			      panel, &layouts[i > 0]);
	}
	return canvas.height - 1;
}

static void overview_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct overview *overview = state;
	struct place_range sockets = view_sockets(context);
	const struct place *selected = table_item(&overview->sockets.table);
	int count = (int)sockets.count;
	/* The list's top edge is drawn over the bottom edge of whatever is above it. */
	int above = int_max(canvas.height - busiest_height(context, canvas.height) + 1, 1);
	struct line title = { 0 };

	overview->drawn = 1 | 1U << PROCESS_LIST;
	overview->in_rows = count > 1 && canvas.width / count < PANEL_WIDTH;
	if (!selected)
		return;
	if (overview->in_rows) {
		int rows = int_min(count + SOCKET_TABLE_TRIM, above);

		draw_socket_table(canvas_part(canvas, 0, 0, canvas.width, rows), &overview->sockets,
				  context, overview->slice_scale.top);
		above -= rows;
		canvas_take_top(&canvas, rows - (above == 0));
	}
	if (count == 1 || overview->in_rows)
		sockets = (struct place_range){ selected, 1 };
	if (above > 0)
		canvas_take_top(&canvas, draw_panels(canvas_part(canvas, 0, 0, canvas.width, above),
						     overview, context, sockets));
	line_title(&title, "Processes", "procs", overview->section == PROCESS_LIST);
	draw_busiest(canvas, context, &overview->busiest, &title);
	make_clickable(canvas, selected, PROCESS_LIST);
}

static struct focus selection(const struct overview *overview, const struct view_context *context)
{
	if (overview->section == PROCESS_LIST)
		return (struct focus){ "cpu.busy", context->whole };
	return (struct focus){ sections[overview->section]->metric,
			       table_item(&overview->sockets.table) };
}

static struct focus overview_focus(void *state, const struct view_context *context)
{
	const struct overview *overview = state;
	const struct finding *finding = followed_finding(overview, context);

	if (finding)
		return (struct focus){ finding->metric, finding->source };
	return selection(overview, context);
}

static void overview_show(void *state, const struct view_context *context, struct focus focus)
{
	struct overview *overview = state;

	(void)context;
	if (!focus.place || !focus.place->socket)
		return;
	table_select(&overview->sockets.table, focus.place->socket->name);
	overview->has_moved = true;
}

static void open_selection(struct overview *overview, const struct view_context *context)
{
	struct focus focus = selection(overview, context);

	if (view_sockets(context).count > 1 && overview->section == 0)
		context->controller->narrow(context, focus.place);
	else if (overview->section == PROCESS_LIST)
		context->controller->go_to(context, "procs", focus);
	else
		context->controller->go_to(context, sections[overview->section]->view, focus);
}

static bool overview_act(void *state, const struct view_context *context, struct input input)
{
	struct overview *overview = state;
	struct table *table = &overview->sockets.table;

	if (input.action == ACTION_SELECT && input.argument < 0) {
		int code = -1 - input.argument;
		const struct place *socket = &context->machine->places[code / SELECTABLE];

		if (socket == table_item(table) && code % SELECTABLE == overview->section)
			open_selection(overview, context);
		overview->section = code % SELECTABLE;
		table_select(table, socket->name);
	} else if (table_opens(table, input)) {
		open_selection(overview, context);
	} else if (input.action == ACTION_LEFT || input.action == ACTION_RIGHT) {
		table_move(table, input.action == ACTION_LEFT ? -1 : 1);
		if (context->whole->kind == PLACE_SOCKET)
			context->controller->narrow(context, table_item(table));
	} else if (!overview->in_rows &&
		   (input.action == ACTION_UP || input.action == ACTION_DOWN)) {
		int step = input.action == ACTION_UP ? -1 : 1;
		int next = overview->section + step;

		while (next >= 0 && next < SELECTABLE && !(overview->drawn >> next & 1))
			next += step;
		if (next >= 0 && next < SELECTABLE)
			overview->section = next;
	} else if (!table_act(table, input)) {
		return false;
	}
	overview->has_moved = true;
	return true;
}

static void overview_clear(void *state)
{
	struct overview *overview = state;

	table_clear(&overview->sockets.table);
	process_table_clear(&overview->busiest);
}

const struct view_ops overview_view = {
	.name = "overview",
	.title = "Overview",
	.number = 1,
	.state_size = sizeof(struct overview),
	.globs = DEFAULT_METRICS,
	.hints = (const struct hint[]){ { ACTION_OPEN, "Open" }, { ACTION_BACK, "Back" }, { 0 } },
	.refresh = overview_refresh,
	.add_metrics = overview_add_metrics,
	.request_scan = overview_request_scan,
	.draw = overview_draw,
	.act = overview_act,
	.focus = overview_focus,
	.show = overview_show,
	.clear = overview_clear,
};

/* The first screen: a column for each socket, or a row where columns would be too narrow. */
#include "views/draw/frame.h"
#include "views/overview/section.h"
#include "views/widgets/columns.h"

enum { PANEL_WIDTH = 39, PANEL_HEIGHT = 9 };

static const struct section *const sections[] = {
	&processor_section, &cache_section,	 &dram_section,	 &nodes_section,
	&stacks_section,    &own_counts_section, &links_section, &kernel_section,
};

enum { SECTIONS = ARRAY_SIZE(sections) };

enum { COLUMN_NAME, COLUMN_BUSY_METER, COLUMN_DRAM_METER = 6 };

static const struct column socket_columns[] = {
	[COLUMN_NAME] = { "", 8, .left = true },
	[COLUMN_BUSY_METER] = { "", 8, .stretch = 1, .rank = 1 },
	{ "busy", 5, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "IPC", 5, .metric = "cpu.ipc" },
	{ "CHA req.", 9, .rank = 2, .metric = "cha.requests" },
	{ "latency", 8, .rank = 4, .metric = "cha.miss_latency" },
	[COLUMN_DRAM_METER] = { "DRAM GB/s", 10, .stretch = 1, .rank = 1 },
	{ "read", 6, .metric = "mem.read", .form = FORM_GB },
	{ "write", 6, .metric = "mem.write", .form = FORM_GB },
	{ "remote", 7, .rank = 3, .metric = "numa.remote", .form = FORM_PERCENT },
	{ "DMA rd", 7, .rank = 3, .metric = "pcie.in.read", .form = FORM_GB },
	{ "DMA wr", 7, .rank = 3, .metric = "pcie.in.write", .form = FORM_GB },
	{ "links", 6, .rank = 2, .metric = "upi.util", .form = FORM_PERCENT },
	{ "power", 7, .rank = 5, .metric = "power.package" },
};

struct overview {
	struct table sockets;
	struct columns columns;
	struct scale slice_scale;
	unsigned int had;   /* a bit for each section that the machine has */
	unsigned int drawn; /* and for each that found room */
	int section;	    /* selected */
	bool in_rows;
};

/* The rows that each section gets; 0 for one that is left out. */
struct layout {
	struct demand demands[SECTIONS];
	int rows[SECTIONS];
	int spare;
};

struct canvas take_meter_row(struct canvas *canvas, const struct line *label,
			     const struct line *figures)
{
	struct canvas row = canvas_take_top(canvas, 1);

	canvas_line_right(canvas_take_right(&row, figures->width + (figures->width > 0)), 0,
			  figures);
	canvas_line(canvas_take_left(&row, label->width + (label->width > 0)), 0, 0, label);
	return row;
}

static bool is_displaced(const struct section *section, const struct view_context *context)
{
	return section->unless && view_has_for(context, section->unless, section->kinds);
}

static bool overview_refresh(void *state, const struct view_context *context)
{
	struct overview *overview = state;
	struct table *table = &overview->sockets;
	unsigned int had = overview->had;

	overview->columns =
		(struct columns){ .items = socket_columns, .count = ARRAY_SIZE(socket_columns) };
	table->sortable = overview->in_rows ? columns_sortable(&overview->columns, context) : 0;
	if (context->whole->kind == PLACE_SOCKET)
		table_select(table, context->whole->name);
	table_begin(table, context->query);
	FOR_EACH_PLACE(socket, context->machine->kinds[PLACE_SOCKET])
		table_add(table, columns_row(&overview->columns, table, context, socket, 0),
			  socket->name);
	table_end(table);
	scale_follow_slices(&overview->slice_scale, context, "cha.requests");
	overview->had = 1;
	for (int i = 0; i < SECTIONS; i++)
		if (view_has_for(context, sections[i]->metric, sections[i]->kinds) &&
		    !is_displaced(sections[i], context))
			overview->had |= 1U << i;
	return overview->had != had;
}

/* A stand-in is wanted even where it is refused, or it would seem to be only off. */
static void overview_want(void *state, const struct view_context *context,
			  struct metric_set *metrics)
{
	(void)state;
	for (int i = 0; i < SECTIONS; i++) {
		const char *unless = sections[i]->unless;

		if (!is_displaced(sections[i], context))
			view_add_metrics(context, metrics, sections[i]->wants,
					 KINDS_FREE | (unless ? KIND(PLACE_DEVICE) : 0));
	}
}

static void layout_measure(struct layout *layout, struct panel panel, struct place_range sockets,
			   unsigned int chosen)
{
	FOR_EACH_PLACE(socket, sockets) {
		panel.socket = socket;
		for (int i = 0; i < SECTIONS; i++) {
			struct demand *most = &layout->demands[i];
			struct demand own;

			if (!(chosen >> i & 1))
				continue;
			own = sections[i]->measure(&panel);
			*most = (struct demand){ int_max(most->least, own.least),
						 int_max(most->plain, own.plain),
						 int_max(most->full, own.full), own.stretch };
		}
	}
}

/* Gives a section more rows, if there are enough for it to have `rows`. */
static void layout_raise(struct layout *layout, int index, int rows)
{
	int cost = rows - layout->rows[index] + (layout->rows[index] == 0);

	if (rows <= layout->rows[index] || cost > layout->spare)
		return;
	layout->spare -= cost;
	layout->rows[index] = rows;
}

static void layout_share(struct layout *layout)
{
	const struct demand *demands = layout->demands;

	for (int i = 0; i < SECTIONS; i++)
		layout_raise(layout, i, demands[i].least);
	/* Lists come before graphs. */
	for (int stretchy = 0; stretchy <= 1; stretchy++)
		for (int i = 0; i < SECTIONS; i++)
			if (layout->rows[i] && (demands[i].stretch > 0) == stretchy)
				layout_raise(layout, i, demands[i].plain);
	for (int i = SECTIONS - 1; i >= 0; i--)
		if (layout->rows[i])
			layout_raise(layout, i, demands[i].full);
	for (int before = 0; layout->spare != before;) {
		before = layout->spare;
		for (int i = SECTIONS - 1; i >= 0; i--)
			if (layout->rows[i])
				layout_raise(layout, i,
					     layout->rows[i] +
						     int_min(demands[i].stretch, layout->spare));
	}
}

static void line_section(struct line *line, const struct section *section,
			 const struct place *socket, bool selected)
{
	struct error ignored;
	int view = section->title ? view_find(section->view, &ignored) : -1;
	unsigned int style = selected	      ? ROLE_TITLE | STYLE_SELECTED
			     : section->title ? ROLE_TEXT
					      : ROLE_TITLE;

	line_add(line, style, selected ? "[" : "");
	if (view >= 0)
		line_printf(line, selected ? style : ROLE_KEY, "%d ", views[view]->number);
	line_add(line, style, section->title ? section->title : socket->name);
	line_add(line, style, selected ? "]" : "");
}

static void draw_sections(struct canvas frame, struct overview *overview, struct panel panel,
			  const struct layout *layout)
{
	struct canvas inside = draw_frame(frame, NULL, NULL);
	bool current = panel.socket == table_item(&overview->sockets);
	int y = 0;

	for (int i = 0; i < SECTIONS; i++) {
		struct line title = { 0 };
		struct line note = { 0 };

		if (layout->rows[i] == 0)
			continue;
		panel.canvas = canvas_part(inside, 0, y, inside.width, layout->rows[i]);
		panel.note = &note;
		sections[i]->draw(&panel);
		line_section(&title, sections[i], panel.socket, current && i == overview->section);
		(y == 0 ? frame_titles : draw_rule)(frame, y, &title, &note);
		canvas_hit(canvas_part(frame, 0, y, frame.width, layout->rows[i] + 1),
			   ACTION_SELECT, -1 - ((int)panel.socket->index * SECTIONS + i));
		overview->drawn |= 1U << i;
		y += layout->rows[i] + 1;
	}
}

/* Side by side, and alike in height so that imbalance shows across the page. */
static void draw_panels(struct canvas canvas, struct overview *overview, struct panel panel,
			struct place_range sockets, unsigned int chosen)
{
	struct layout layout = { .spare = canvas.height - 1 };
	int left = (int)sockets.count;

	panel.canvas.width = canvas.width / left - FRAME_WIDTH;
	panel.slice_top = overview->slice_scale.top;
	layout_measure(&layout, panel, sockets, chosen);
	layout_share(&layout);
	FOR_EACH_PLACE(socket, sockets) {
		panel.socket = socket;
		draw_sections(canvas_take_left(&canvas, canvas.width / left--), overview, panel,
			      &layout);
	}
}

static void draw_alone(struct canvas canvas, struct overview *overview,
		       const struct view_context *context)
{
	struct place_range socket = { table_item(&overview->sockets), 1 };
	struct panel panel = { .context = context, .alone = true };
	unsigned int right = 0;

	for (int i = 0; i < SECTIONS; i++)
		if (sections[i]->right && canvas.width >= 2 * PANEL_WIDTH)
			right |= overview->had & 1U << i;
	if (right)
		draw_panels(canvas_take_right(&canvas, canvas.width / 2), overview, panel, socket,
			    right);
	draw_panels(canvas, overview, panel, socket, overview->had & ~right);
}

static void draw_rows(struct canvas canvas, struct overview *overview,
		      const struct view_context *context)
{
	static const struct gauge busy = { .metric = "cpu.busy" };
	static const struct gauge dram = GAUGE_DRAM;
	struct table *table = &overview->sockets;
	struct columns *columns = &overview->columns;
	double top = gauge_shared_top(context, &dram, view_sockets(context));
	struct line title = { 0 };

	line_printf(&title, ROLE_TITLE, "%d sockets", table->count);
	canvas = draw_frame(canvas, &title, NULL);
	columns->hidden = view_has(context, dram.metric) ? 0 : 1U << COLUMN_DRAM_METER;
	columns_fit(columns, context, canvas.width);
	draw_column_titles(canvas_take_top(&canvas, 1), columns, table);
	for (int end = table_scroll(table, canvas.height), i = table->top; i < end; i++) {
		const struct place *socket = table_row(table, i)->item;
		struct canvas row = canvas_take_top(&canvas, 1);

		canvas_text(columns_cell(columns, row, COLUMN_NAME), 0, 0, ROLE_TEXT, socket->name);
		draw_gauge_meter(columns_cell(columns, row, COLUMN_BUSY_METER), context, &busy,
				 socket, 1);
		draw_gauge_meter(columns_cell(columns, row, COLUMN_DRAM_METER), context, &dram,
				 socket, top);
		draw_column_figures(row, columns, context, socket);
		table_finish_row(table, i, row);
	}
}

static void overview_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct overview *overview = state;
	struct place_range sockets = view_sockets(context);
	int count = (int)sockets.count;

	overview->drawn = 1;
	overview->in_rows = count > 1 && canvas.width / count < PANEL_WIDTH;
	if (overview->sockets.count == 0)
		return;
	if (overview->in_rows) {
		bool roomy = canvas.height >= count + 3 + PANEL_HEIGHT;

		draw_rows(canvas_take_top(&canvas, roomy ? count + 3 : canvas.height), overview,
			  context);
	}
	if (count > 1 && !overview->in_rows)
		draw_panels(canvas, overview, (struct panel){ .context = context }, sockets,
			    overview->had);
	else if (canvas.height > 0)
		draw_alone(canvas, overview, context);
}

static struct focus overview_focus(void *state, const struct view_context *context)
{
	const struct overview *overview = state;

	(void)context;
	return (struct focus){ sections[overview->section]->metric,
			       table_item(&overview->sockets) };
}

static void overview_show(void *state, const struct view_context *context, struct focus focus)
{
	struct overview *overview = state;

	(void)context;
	if (focus.place && focus.place->socket)
		table_select(&overview->sockets, focus.place->socket->name);
}

static void open_selection(struct overview *overview, const struct view_context *context)
{
	struct focus focus = overview_focus(overview, context);

	if (view_sockets(context).count > 1 && overview->section == 0)
		context->controller->narrow(context, focus.place);
	else
		context->controller->go_to(context, sections[overview->section]->view, focus);
}

/* Panels number their clicks below zero, as the table's rows take the rest. */
static void click_section(struct overview *overview, const struct view_context *context, int number)
{
	const struct place *socket = &context->machine->places[number / SECTIONS];

	if (socket == table_item(&overview->sockets) && number % SECTIONS == overview->section)
		open_selection(overview, context);
	overview->section = number % SECTIONS;
	table_select(&overview->sockets, socket->name);
}

static void step_section(struct overview *overview, int step)
{
	for (int i = overview->section + step; i >= 0 && i < SECTIONS; i += step) {
		if (overview->drawn >> i & 1) {
			overview->section = i;
			return;
		}
	}
}

static bool overview_act(void *state, const struct view_context *context, struct input input)
{
	struct overview *overview = state;
	struct table *table = &overview->sockets;

	if (input.action == ACTION_SELECT && input.argument < 0) {
		click_section(overview, context, -1 - input.argument);
	} else if (table_opens(table, input)) {
		open_selection(overview, context);
	} else if (input.action == ACTION_LEFT || input.action == ACTION_RIGHT) {
		table_move(table, input.action == ACTION_LEFT ? -1 : 1);
		if (context->whole->kind == PLACE_SOCKET)
			context->controller->narrow(context, table_item(table));
	} else if (!overview->in_rows &&
		   (input.action == ACTION_UP || input.action == ACTION_DOWN)) {
		step_section(overview, input.action == ACTION_UP ? -1 : 1);
	} else {
		return table_act(table, input);
	}
	return true;
}

static void overview_clear(void *state)
{
	table_clear(&((struct overview *)state)->sockets);
}

const struct view_ops overview_view = {
	.name = "overview",
	.title = "Overview",
	.number = 1,
	.state_size = sizeof(struct overview),
	.globs = DEFAULT_METRICS,
	.hints = (const struct hint[]){ { ACTION_OPEN, "Open" }, { ACTION_BACK, "Back" }, { 0 } },
	.refresh = overview_refresh,
	.add_metrics = overview_want,
	.draw = overview_draw,
	.act = overview_act,
	.focus = overview_focus,
	.show = overview_show,
	.clear = overview_clear,
};

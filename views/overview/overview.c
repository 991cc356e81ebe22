/* The Overview gives each socket a panel, or a table row if the panels would be too narrow. */
#include "views/draw/frame.h"
#include "views/overview/section.h"
#include "views/widgets/columns.h"

enum { PANEL_WIDTH = 39, PANEL_HEIGHT = 9 };

static const struct section *const sections[] = {
	&processor_section, &cache_section,	    &dram_section,  &nodes_section,
	&stacks_section,    &driver_counts_section, &links_section, &kernel_section,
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
	unsigned int available; /* a bit for each section that this machine has */
	unsigned int drawn;	/* a bit for each section that fitted on the screen */
	int section;		/* the index of the selected section */
	bool in_rows;		/* the sockets are table rows instead of panels */
};

struct panel_layout {
	int rows[SECTIONS]; /* the height of each section; 0 if it is left out */
	int unused;	    /* rows not yet given to any section */
};

struct canvas take_meter_row(struct canvas *canvas, const struct line *label,
			     const struct line *values)
{
	struct canvas row = canvas_take_top(canvas, 1);

	canvas_line_right(canvas_take_right(&row, values->width + (values->width > 0)), 0, values);
	canvas_line(canvas_take_left(&row, label->width + (label->width > 0)), 0, 0, label);
	return row;
}

static bool is_superseded(const struct section *section, const struct view_context *context)
{
	return section->unless && view_has_for(context, section->unless, section->kinds);
}

static bool overview_refresh(void *state, const struct view_context *context)
{
	struct overview *overview = state;
	struct table *table = &overview->sockets;
	unsigned int available = overview->available;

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
	for (int i = 0; i < SECTIONS; i++) {
		const char *unless = sections[i]->unless;

		if (!is_superseded(sections[i], context))
			view_add_metrics(context, metrics, sections[i]->globs,
					 KINDS_FREE | (unless ? KIND(PLACE_DEVICE) : 0));
	}
}

/* Grows a section to `rows` if that many are free. A new section also needs a row for its title. */
static void layout_raise(struct panel_layout *layout, int index, int rows)
{
	int cost = rows - layout->rows[index] + (layout->rows[index] == 0);

	if (rows <= layout->rows[index] || cost > layout->unused)
		return;
	layout->unused -= cost;
	layout->rows[index] = rows;
}

/* Shares the rows among the `chosen` sections, by the largest demand of any socket. */
static void layout_share(struct panel_layout *layout, struct panel panel,
			 struct place_range sockets, unsigned int chosen)
{
	struct demand demands[SECTIONS] = { 0 };

	FOR_EACH_PLACE(socket, sockets) {
		panel.socket = socket;
		for (int i = 0; i < SECTIONS; i++) {
			struct demand own =
				chosen >> i & 1 ? sections[i]->measure(&panel) : demands[i];

			demands[i] =
				(struct demand){ int_max(demands[i].least, own.least),
						 int_max(demands[i].plain, own.plain),
						 int_max(demands[i].full, own.full), own.stretch };
		}
	}
	for (int i = 0; i < SECTIONS; i++)
		layout_raise(layout, i, demands[i].least);
	/* Lists, which do not stretch, get their normal height before graphs do. */
	for (int stretchy = 0; stretchy <= 1; stretchy++)
		for (int i = 0; i < SECTIONS; i++)
			if (layout->rows[i] && (demands[i].stretch > 0) == stretchy)
				layout_raise(layout, i, demands[i].plain);
	for (int i = SECTIONS - 1; i >= 0; i--)
		if (layout->rows[i])
			layout_raise(layout, i, demands[i].full);
	for (int before = 0; layout->unused != before;) {
		before = layout->unused;
		for (int i = SECTIONS - 1; i >= 0; i--)
			if (layout->rows[i])
				layout_raise(layout, i,
					     layout->rows[i] +
						     int_min(demands[i].stretch, layout->unused));
	}
}

static void draw_sections(struct canvas frame, struct overview *overview, struct panel panel,
			  const struct panel_layout *layout)
{
	struct canvas inside = draw_frame(frame, NULL, NULL);
	bool current = panel.socket == table_item(&overview->sockets);
	int y = 0;

	for (int i = 0; i < SECTIONS; i++) {
		const struct section *section = sections[i];
		bool selected = current && i == overview->section;
		unsigned int style = selected	      ? ROLE_TITLE | STYLE_SELECTED
				     : section->title ? ROLE_TEXT
						      : ROLE_TITLE;
		struct error ignored;
		int view = section->title ? view_find(section->view, &ignored) : -1;
		struct line title = { 0 };
		struct line note = { 0 };

		if (layout->rows[i] == 0)
			continue;
		panel.canvas = canvas_part(inside, 0, y, inside.width, layout->rows[i]);
		panel.note = &note;
		sections[i]->draw(&panel);
		line_add(&title, style, selected ? "[" : "");
		if (view >= 0)
			line_printf(&title, selected ? style : ROLE_KEY, "%d ",
				    views[view]->number);
		line_printf(&title, style, selected ? "%s]" : "%s",
			    section->title ? section->title : panel.socket->name);
		(y == 0 ? frame_titles : draw_rule)(frame, y, &title, &note);
		canvas_hit(canvas_part(frame, 0, y, frame.width, layout->rows[i] + 1),
			   ACTION_SELECT, -1 - ((int)panel.socket->index * SECTIONS + i));
		overview->drawn |= 1U << i;
		y += layout->rows[i] + 1;
	}
}

/* Draws the panels side by side with one layout, so that an imbalance between sockets shows. */
static void draw_panels(struct canvas canvas, struct overview *overview, struct panel panel,
			struct place_range sockets, unsigned int chosen)
{
	struct panel_layout layout = { .unused = canvas.height - 1 };
	int left = (int)sockets.count;

	panel.canvas.width = canvas.width / left - FRAME_WIDTH;
	panel.slice_top = overview->slice_scale.top;
	layout_share(&layout, panel, sockets, chosen);
	FOR_EACH_PLACE(socket, sockets) {
		panel.socket = socket;
		draw_sections(canvas_take_left(&canvas, canvas.width / left--), overview, panel,
			      &layout);
	}
}

static void draw_one_socket(struct canvas canvas, struct overview *overview,
			    const struct view_context *context)
{
	struct place_range socket = { table_item(&overview->sockets), 1 };
	struct panel panel = { .context = context, .alone = true };
	unsigned int right = 0;

	for (int i = 0; i < SECTIONS; i++)
		if (sections[i]->right && canvas.width >= 2 * PANEL_WIDTH)
			right |= overview->available & 1U << i;
	if (right)
		draw_panels(canvas_take_right(&canvas, canvas.width / 2), overview, panel, socket,
			    right);
	draw_panels(canvas, overview, panel, socket, overview->available & ~right);
}

static void draw_rows(struct canvas canvas, struct overview *overview,
		      const struct view_context *context)
{
	static const struct meter busy = { .metric = "cpu.busy" };
	static const struct meter dram = METER_DRAM;
	struct table *table = &overview->sockets;
	struct columns *columns = &overview->columns;
	double top = meter_shared_top(context, &dram, view_sockets(context));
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
		draw_meter_bar(columns_cell(columns, row, COLUMN_BUSY_METER), context, &busy,
			       socket, 1);
		draw_meter_bar(columns_cell(columns, row, COLUMN_DRAM_METER), context, &dram,
			       socket, top);
		draw_column_values(row, columns, context, socket);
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
			    overview->available);
	else if (canvas.height > 0)
		draw_one_socket(canvas, overview, context);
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

static bool overview_act(void *state, const struct view_context *context, struct input input)
{
	struct overview *overview = state;
	struct table *table = &overview->sockets;

	if (input.action == ACTION_SELECT && input.argument < 0) {
		/* A section's click code is negative, because table rows use 0 and up. */
		int code = -1 - input.argument;
		const struct place *socket = &context->machine->places[code / SECTIONS];

		if (socket == table_item(table) && code % SECTIONS == overview->section)
			open_selection(overview, context);
		overview->section = code % SECTIONS;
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

		while (next >= 0 && next < SECTIONS && !(overview->drawn >> next & 1))
			next += step;
		if (next >= 0 && next < SECTIONS)
			overview->section = next;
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
	.add_metrics = overview_add_metrics,
	.draw = overview_draw,
	.act = overview_act,
	.focus = overview_focus,
	.show = overview_show,
	.clear = overview_clear,
};

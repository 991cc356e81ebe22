/* Memory: each channel against its peak; or, where channels cannot be counted, each NUMA node. */
#include <math.h>

#include "views/draw/frame.h"
#include "views/widgets/columns.h"
#include "views/widgets/gauge.h"

enum { GRAPH_FRAME_HEIGHT = 4, COLUMN_NAME = 0, COLUMN_METER = 1 };

/* What the screen lists. The last column is the history. */
struct subject {
	enum place_kind kind;
	const struct column *columns;
	int column_count;
	const struct gauge *gauges; /* the first is the meter's */
};

static const struct column channel_columns[] = {
	{ "", 7, .left = true },
	{ "", 20, .stretch = 2, .most = 100 },
	{ "read", 6, .metric = "mem.read", .form = FORM_GB },
	{ "write", 6, .metric = "mem.write", .form = FORM_GB },
	{ "of peak", 8, .rank = 1, .metric = "mem.util", .form = FORM_PERCENT },
	{ "page hit", 9, .rank = 2, .metric = "mem.page_hit", .form = FORM_PERCENT },
	{ "queue", 9, .rank = 2, .metric = "mem.latency" },
	{ "history", 34, .stretch = 1, .rank = 3 },
};

static const struct column node_columns[] = {
	{ "", 7, .left = true },
	{ "", 20, .stretch = 2 },
	{ "used", 9, .metric = "numa.memory.used" },
	{ "total", 9, .metric = "numa.memory.total" },
	{ "history", 34, .stretch = 1, .rank = 1 },
};

static const struct subject channels = {
	.kind = PLACE_IMC,
	.columns = channel_columns,
	.column_count = ARRAY_SIZE(channel_columns),
	.gauges =
		(const struct gauge[]){ GAUGE_DRAM,
					{ .metric = "mem.page_hit" },
					{ .metric = "mem.latency", .title = "Read-queue latency" },
					{ 0 } },
};

static const struct subject nodes = {
	.kind = PLACE_NODE,
	.columns = node_columns,
	.column_count = ARRAY_SIZE(node_columns),
	.gauges = (const struct gauge[]){ { .metric = "numa.memory.used",
					    .ceiling = "numa.memory.total",
					    .title = "Used, with cache" },
					  { 0 } },
};

struct memory {
	const struct subject *subject;
	struct table table;
	struct columns columns;
	bool opened;
};

static void add_place(struct memory *memory, const struct view_context *context,
		      const struct place *place, int depth)
{
	if (view_lists(context, memory->subject->gauges->metric, place))
		table_add(&memory->table,
			  columns_row(&memory->columns, &memory->table, context, place, depth),
			  place->name);
}

static bool memory_refresh(void *state, const struct view_context *context)
{
	struct memory *memory = state;
	const struct subject *before = memory->subject;
	const struct subject *subject = view_has(context, "mem.read") ? &channels : &nodes;

	memory->subject = subject;
	memory->columns =
		(struct columns){ .items = subject->columns, .count = subject->column_count };
	memory->table.sortable = columns_sortable(&memory->columns, context);
	table_begin(&memory->table, context->query);
	FOR_EACH_PLACE(socket, view_sockets(context)) {
		add_place(memory, context, socket, 0);
		FOR_EACH_PLACE(place, places_in(context->machine, socket, subject->kind))
			add_place(memory, context, place, 1);
	}
	/* Memory with no CPU, such as CXL's, is in no socket. */
	FOR_EACH_PLACE(place, places_in(context->machine, context->whole, subject->kind))
		if (!place->socket)
			add_place(memory, context, place, 0);
	table_end(&memory->table);
	return subject != before;
}

static void memory_want(void *state, const struct view_context *context, struct metric_set *metrics)
{
	const struct subject *subject = ((struct memory *)state)->subject;

	for (int i = 0; i < subject->column_count; i++)
		view_add_metrics(context, metrics, subject->columns[i].metric, KINDS_FREE);
	view_add_metrics(context, metrics, subject->gauges->ceiling, KINDS_FREE);
}

static void line_dimms(struct line *line, const struct view_context *context,
		       const struct place *socket)
{
	const struct machine *machine = context->machine;
	int count = 0;

	FOR_EACH_PLACE(channel, places_in(machine, socket, PLACE_IMC))
		count += view_value(context, "mem.read", channel).state != VALUE_ABSENT;
	line_separate(line);
	if (machine->dimm_mts)
		line_printf(line, ROLE_LABEL, "%d × %s-%d", count, machine->dimm_type,
			    machine->dimm_mts);
	else
		line_printf(line, ROLE_LABEL, "%d channels", count);
}

/* A socket, or a node outside the sockets, is a rule across the frame, with its totals. */
static void draw_socket(struct canvas rule, const struct memory *memory,
			const struct view_context *context, int index)
{
	const struct row *row = table_row(&memory->table, index);
	const struct gauge *gauge = memory->subject->gauges;
	const struct place *socket = row->item;
	bool selected = index == memory->table.cursor;
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_LABEL, row->folded ? "▸ " : "");
	line_printf(&title, ROLE_TITLE | (selected ? STYLE_SELECTED : 0), selected ? "[%s]" : "%s",
		    socket->name);
	if (!socket->socket)
		line_add(&title, ROLE_LABEL, " in no single socket");
	line_figure(&note, context, gauge->metric, socket, gauge->plus ? FORM_GB : FORM_FULL);
	if (gauge->plus) {
		line_dimms(&title, context, socket);
		line_add(&note, ROLE_LABEL, context->baseline ? ", " : " + ");
		line_figure(&note, context, gauge->plus, socket, FORM_GB);
	}
	if (value_ok(view_value(context, gauge->ceiling, socket))) {
		line_add(&note, ROLE_LABEL, " of ");
		line_printf(&note, ROLE_LABEL, "%.1f", gauge_top(context, gauge, socket) / 1e9);
	}
	line_add(&note, ROLE_LABEL, gauge->plus ? " GB/s" : " GB");
	line_item(&note, context, "", "mem.util", socket, FORM_PERCENT);
	draw_rule(rule, 0, &title, &note);
	canvas_hit(rule, ACTION_SELECT, index);
}

static void draw_member(struct canvas row, const struct memory *memory,
			const struct view_context *context, int index, double scale)
{
	const struct columns *columns = &memory->columns;
	const struct gauge *gauge = memory->subject->gauges;
	const struct place *place = table_row(&memory->table, index)->item;
	double ceiling = value_number(view_value(context, gauge->ceiling, place));
	double top = ceiling > 0 ? ceiling : scale;
	bool empty = view_value(context, gauge->metric, place).cause == CAUSE_EMPTY;

	canvas_text(columns_cell(columns, row, COLUMN_NAME), 1, 0, empty ? ROLE_TRACK : ROLE_TEXT,
		    place_short_name(place));
	if (empty) {
		canvas_text(columns_cell(columns, row, COLUMN_METER), 0, 0, ROLE_TRACK, "empty");
	} else {
		draw_gauge_meter(columns_cell(columns, row, COLUMN_METER), context, gauge, place,
				 top);
		draw_column_figures(row, columns, context, place);
		draw_gauge_history(columns_cell(columns, row, columns->count - 1), context, gauge,
				   place, top);
	}
	table_finish_row(&memory->table, index, row);
}

/* The scale of the members that have no ceiling; 0 if all have one. */
static double shared_scale(const struct memory *memory, const struct view_context *context)
{
	const struct gauge *gauge = memory->subject->gauges;
	double scale = 0;

	FOR_EACH_PLACE(place, context->machine->kinds[memory->subject->kind])
		if (value_ok(view_value(context, gauge->metric, place)) &&
		    !value_ok(view_value(context, gauge->ceiling, place)))
			scale = fmax(scale, gauge_top(context, gauge, place));
	return scale;
}

static void draw_heading(struct canvas row, const struct memory *memory,
			 const struct view_context *context, double scale)
{
	struct line legend = { 0 };

	draw_column_titles(row, &memory->columns, &memory->table);
	if (memory->subject == &channels) {
		line_add(&legend, ROLE_READ, "■ read");
		line_add(&legend, ROLE_WRITE, "  □ write");
		line_add(&legend, ROLE_LABEL, scale > 0 ? ", to " : ", GB/s");
	}
	if (scale > 0)
		line_scale(&legend, scale, view_unit(context, memory->subject->gauges->metric));
	canvas_line(columns_cell(&memory->columns, row, COLUMN_METER), 0, 0, &legend);
}

/* The heading lies above the frame, whose top is the first socket's rule. */
static void draw_list(struct canvas canvas, struct memory *memory,
		      const struct view_context *context)
{
	struct table *table = &memory->table;
	double scale = shared_scale(memory, context);
	struct canvas heading = canvas_take_top(&canvas, 1);
	int end = table_scroll(table, canvas.height - 1);
	struct line note = { 0 };

	columns_fit(&memory->columns, context, canvas.width - 3);
	draw_heading(canvas_part(heading, 1, 0, canvas.width - 3, 1), memory, context, scale);
	draw_frame(canvas, NULL, NULL);
	for (int i = table->top; i < end; i++) {
		struct canvas row = canvas_row(canvas, i - table->top);
		const struct place *place = table_row(table, i)->item;
		bool first = i == table->top;
		/* A node that is in no socket gets a rule of its own. */
		bool rule = place->kind == PLACE_SOCKET || !place->socket;

		if (rule) {
			draw_socket(row, memory, context, i);
		} else {
			canvas_fill(row, ROLE_TEXT, ' ');
			draw_member(canvas_part(row, 1, 0, row.width - 2, 1), memory, context, i,
				    scale);
		}
		canvas_put(row, 0, 0, ROLE_FRAME, !rule ? U'│' : first ? U'╭' : U'├');
		canvas_put(row, row.width - 1, 0, ROLE_FRAME, !rule ? U'│' : first ? U'╮' : U'┤');
	}
	line_scroll_position(&note, table->top, table->page, table->count);
	line_coverage(&note, context, "mem.read mem.page_hit mem.latency", context->whole);
	frame_titles(canvas, canvas.height - 1, NULL, &note);
}

static void memory_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct memory *memory = state;
	const struct place *selected = table_item(&memory->table);
	const struct gauge *gauges = memory->subject->gauges;
	int rows = memory->table.count + 2;

	if (!selected || canvas.height - rows < GRAPH_FRAME_HEIGHT)
		rows = canvas.height;
	if (!selected || !memory->opened)
		draw_list(canvas_take_top(&canvas, rows), memory, context);
	if (!selected || canvas.height == 0)
		return;
	if (memory->opened || canvas.height >= 4 * GRAPH_FRAME_HEIGHT)
		draw_gauge_panels(canvas, context, gauges, selected);
	else
		draw_gauge_panels(canvas, context, (const struct gauge[]){ *gauges, { 0 } },
				  selected);
}

static struct focus memory_focus(void *state, const struct view_context *context)
{
	const struct memory *memory = state;
	const char *sorted = columns_metric(&memory->columns, &memory->table);

	(void)context;
	return (struct focus){ sorted ? sorted : memory->subject->gauges->metric,
			       table_item(&memory->table) };
}

static void memory_show(void *state, const struct view_context *context, struct focus focus)
{
	struct memory *memory = state;

	(void)context;
	memory->opened = false;
	if (focus.place)
		table_select(&memory->table, focus.place->name);
}

static bool memory_act(void *state, const struct view_context *context, struct input input)
{
	struct memory *memory = state;

	(void)context;
	if (table_opens(&memory->table, input))
		memory->opened = true;
	else if (input.action == ACTION_BACK && memory->opened)
		memory->opened = false;
	else
		return table_act(&memory->table, input);
	return true;
}

static void memory_clear(void *state)
{
	table_clear(&((struct memory *)state)->table);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_FILTER, "Filter" },
	{ ACTION_SORT, "Sort" },
	{ ACTION_OPEN, "Open" },
	{ 0 },
};

const struct view_ops memory_view = {
	.name = "memory",
	.title = "Memory",
	.number = 3,
	.state_size = sizeof(struct memory),
	.hints = hints,
	.refresh = memory_refresh,
	.add_metrics = memory_want,
	.draw = memory_draw,
	.act = memory_act,
	.focus = memory_focus,
	.show = memory_show,
	.clear = memory_clear,
};

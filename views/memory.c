/*
 * The Memory screen shows each channel against its peak, or NUMA nodes if there is no IMC PMU.
 * Below them are the other kinds of memory and the DIMMs' errors, if the machine has any.
 */
#include <math.h>

#include "backend/machine/clusters.h"
#include "views/draw/frame.h"
#include "views/widgets/columns.h"
#include "views/widgets/dimm_errors.h"
#include "views/widgets/memory_kinds.h"

enum { GRAPH_FRAME_HEIGHT = 4, SOCKET_NAME_WIDTH = 9, COLUMN_NAME = 0, COLUMN_METER = 1 };

/* Describes one of the two lists: channels or nodes. The last column must be the history. */
struct memory_list {
	enum place_kind kind;
	const struct column *columns;
	int column_count;
	const struct meter *meters; /* a graph for each; the first is also the rows' bar */
};

static const struct column channel_columns[] = {
	{ "channel", 7, .left = true },
	{ "", 20, .stretch = 2, .most = 100 },
	{ "read", 5, .metric = "mem.read", .form = FORM_GB },
	{ "write", 6, .metric = "mem.write", .form = FORM_GB },
	{ "% peak", 8, .rank = 1, .metric = "mem.util", .form = FORM_PERCENT },
	{ "page hit", 9, .rank = 2, .metric = "mem.page_hit", .form = FORM_PERCENT },
	{ "queue", 9, .rank = 2, .metric = "mem.latency" },
	{ "throttled", 10, .rank = 3, .metric = "mem.throttled", .form = FORM_PERCENT },
	{ "history", 34, .stretch = 1, .rank = 3 },
};

static const struct column node_columns[] = {
	{ "node", 7, .left = true },
	{ "", 20, .stretch = 2 },
	{ "used", 9, .metric = "numa.memory.used" },
	{ "total", 9, .metric = "numa.memory.total" },
	{ "history", 34, .stretch = 1, .rank = 1 },
};

static const struct memory_list channels = {
	.kind = PLACE_IMC,
	.columns = channel_columns,
	.column_count = ARRAY_SIZE(channel_columns),
	.meters =
		(const struct meter[]){ METER_DRAM,
					{ .metric = "mem.page_hit" },
					{ .metric = "mem.latency", .title = "Read-queue latency" },
					{ 0 } },
};

static const struct memory_list nodes = {
	.kind = PLACE_NODE,
	.columns = node_columns,
	.column_count = ARRAY_SIZE(node_columns),
	.meters = (const struct meter[]){ { .metric = "numa.memory.used",
					    .ceiling = "numa.memory.total",
					    .title = "Used, with cache" },
					  { 0 } },
};

struct memory {
	const struct memory_list *list;
	struct table table;
	struct columns columns;
	bool opened;
};

static void add_place(struct memory *memory, const struct view_context *context,
		      const struct place *place, int depth)
{
	if (view_shows_place(context, memory->list->meters->metric, place))
		table_add(&memory->table,
			  columns_row(&memory->columns, &memory->table, context, place, depth),
			  place->name);
}

/* Under sub-NUMA clustering, each node has a row of its own above its channels. */
static void add_socket(struct memory *memory, const struct view_context *context,
		       const struct place *socket)
{
	struct place_range parts = places_in(context->machine, socket, memory->list->kind);

	add_place(memory, context, socket, 0);
	FOR_EACH_PLACE(part, parts)
		if (!part->node)
			add_place(memory, context, part, 1);
	if (!places_have_nodes(context->machine, memory->list->kind))
		return;
	FOR_EACH_PLACE(node, places_in(context->machine, socket, PLACE_NODE)) {
		if (context->machine->nodes[node->item].cpuless)
			continue;
		add_place(memory, context, node, 1);
		FOR_EACH_PLACE(part, parts)
			if (part->node == node)
				add_place(memory, context, part, 2);
	}
}

static bool memory_refresh(void *state, const struct view_context *context)
{
	struct memory *memory = state;
	const struct memory_list *before = memory->list;
	const struct memory_list *list = view_has(context, "mem.read") ? &channels : &nodes;

	memory->list = list;
	memory->columns = (struct columns){ .items = list->columns, .count = list->column_count };
	memory->table.sortable = columns_sortable(&memory->columns, context);
	table_begin(&memory->table, context->query);
	FOR_EACH_PLACE(socket, view_sockets(context))
		add_socket(memory, context, socket);
	/* A node that is equally near to several sockets belongs to none. */
	FOR_EACH_PLACE(place, places_in(context->machine, context->whole, list->kind))
		if (!place->socket)
			add_place(memory, context, place, 0);
	table_end(&memory->table);
	return list != before;
}

static void memory_add_metrics(void *state, const struct view_context *context,
			       struct metric_set *metrics)
{
	const struct memory_list *list = ((struct memory *)state)->list;

	for (int i = 0; i < list->column_count; i++)
		view_add_metrics(context, metrics, list->columns[i].metric, KINDS_FREE);
	view_add_metrics(context, metrics, list->meters->ceiling, KINDS_FREE);
	view_add_metrics(context, metrics, MEMORY_KIND_METRICS "," DIMM_ERROR_METRICS, KINDS_FREE);
}

/* Draws a socket, or a node outside the sockets, as a rule across the frame with its totals. */
static void draw_socket(struct canvas rule, const struct memory *memory,
			const struct view_context *context, int index)
{
	const struct row *row = table_row(&memory->table, index);
	const struct meter *meter = memory->list->meters;
	const struct place *socket = row->item;
	const struct machine *machine = context->machine;
	bool selected = index == memory->table.cursor;
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_LABEL, row->folded ? "▸ " : "");
	line_printf(&title, ROLE_TITLE | (selected ? STYLE_SELECTED : 0), selected ? "[%s]" : "%s",
		    socket->name);
	if (!socket->socket)
		line_add(&title, ROLE_LABEL, " in no single socket");
	line_metric(&note, context, meter->metric, socket,
		    meter->plus ? FORM_GB | FORM_UNMARKED : FORM_FULL);
	if (meter->plus) {
		int count = 0;

		FOR_EACH_PLACE(channel, places_in(machine, socket, PLACE_IMC))
			count += view_value(context, meter->metric, channel).state != VALUE_ABSENT;
		line_separate(&title);
		line_printf(&title, ROLE_LABEL, "%d ", count);
		if (machine->dimm_mts)
			line_printf(&title, ROLE_LABEL, "× %s-%d", machine->dimm_type,
				    machine->dimm_mts);
		else
			line_add(&title, ROLE_LABEL, "channels");
		line_add(&note, ROLE_LABEL, context->baseline ? ", " : " + ");
		line_metric(&note, context, meter->plus, socket, FORM_GB | FORM_UNMARKED);
	}
	if (value_ok(view_value(context, meter->ceiling, socket)))
		line_printf(&note, ROLE_LABEL, " of %.1f", meter_top(context, meter, socket) / 1e9);
	line_add(&note, ROLE_LABEL, meter->plus ? " GB/s" : " GB");
	line_item(&note, context, "", "mem.util", socket, FORM_PERCENT | FORM_UNMARKED);
	draw_rule(rule, 0, &title, &note);
	canvas_hit(rule, ACTION_SELECT, index);
}

static void draw_place(struct canvas row, const struct memory *memory,
		       const struct view_context *context, int index, double scale)
{
	const struct columns *columns = &memory->columns;
	const struct meter *meter = memory->list->meters;
	const struct place *place = table_row(&memory->table, index)->item;
	double ceiling = view_number(context, meter->ceiling, place);
	double top = ceiling > 0 ? ceiling : scale;
	struct value value = view_value(context, meter->metric, place);
	bool empty = value.cause == CAUSE_EMPTY;
	bool has_channels = place->kind != memory->list->kind;
	int x = columns->x[COLUMN_METER];

	canvas_text(columns_cell(columns, row, COLUMN_NAME), place->node ? 2 : 1, 0,
		    empty	   ? ROLE_TRACK
		    : has_channels ? ROLE_TITLE
				   : ROLE_TEXT,
		    place_short_name(place));
	if (empty) {
		canvas_text(row, x, 0, ROLE_TRACK, "empty: no traffic has been seen");
	} else if (value.state == VALUE_UNAVAILABLE) {
		/* A row with no bar would look like an idle channel, so it gives the reason. */
		canvas_printf(
			row, x, 0, ROLE_ALERT, "n/a: %s",
			model_reason(context->model, view_metric(context, meter->metric), place));
	} else {
		draw_meter_bar(columns_cell(columns, row, COLUMN_METER), context, meter, place,
			       top);
		draw_column_values(row, columns, context, place);
		draw_meter_history(columns_cell(columns, row, columns->count - 1), context, meter,
				   place, top);
	}
	table_finish_row(&memory->table, index, row);
}

/* Returns the scale shared by the rows whose peak is unknown, or 0 if there are no such rows. */
static double shared_scale(const struct memory *memory, const struct view_context *context)
{
	const struct meter *meter = memory->list->meters;
	double scale = 0;

	FOR_EACH_PLACE(place, context->machine->kinds[memory->list->kind])
		if (value_ok(view_value(context, meter->metric, place)) &&
		    !value_ok(view_value(context, meter->ceiling, place)))
			scale = fmax(scale, meter_top(context, meter, place));
	return scale;
}

static void draw_footer(struct canvas frame, const struct memory *memory,
			const struct view_context *context)
{
	struct line hint = { 0 };

	if (memory->list == &channels && clusters_need_calibration(context->machine)) {
		line_add(&hint, ROLE_LABEL, "for nodes, run uncoretop calibrate");
		frame_titles(frame, frame.height - 1, &hint, NULL);
		canvas_take_left(&frame, hint.width + 3);
	}
	draw_table_footer(frame, &memory->table, context, "mem.read mem.page_hit mem.latency");
}

/* The column titles go above the frame, because the first socket's rule is the frame's top. */
static void draw_list(struct canvas canvas, struct memory *memory,
		      const struct view_context *context)
{
	struct table *table = &memory->table;
	double scale = shared_scale(memory, context);
	struct canvas heading = canvas_part(canvas_take_top(&canvas, 1), 1, 0, canvas.width - 3, 1);
	int end = table_scroll(table, canvas.height - 1);
	struct line legend = { 0 };

	columns_fit(&memory->columns, context, canvas.width - 3);
	draw_column_titles(heading, &memory->columns, table);
	if (memory->list == &channels) {
		line_add(&legend, ROLE_READ, "■ read");
		line_add(&legend, ROLE_WRITE, "  □ write");
		line_add(&legend, ROLE_LABEL, scale > 0 ? ", to " : ", GB/s");
	}
	if (scale > 0)
		line_scale(&legend, scale, view_unit(context, memory->list->meters->metric));
	canvas_line(columns_cell(&memory->columns, heading, COLUMN_METER), 0, 0, &legend);
	draw_frame(canvas, NULL, NULL);
	for (int i = table->top; i < end; i++) {
		struct canvas row = canvas_row(canvas, i - table->top);
		const struct place *place = table_row(table, i)->item;
		bool first = i == table->top;
		bool rule = place->kind == PLACE_SOCKET || !place->socket;

		if (rule) {
			draw_socket(row, memory, context, i);
		} else {
			canvas_fill(row, ROLE_TEXT, ' ');
			draw_place(canvas_part(row, 1, 0, row.width - 2, 1), memory, context, i,
				   scale);
		}
		canvas_put(row, 0, 0, ROLE_FRAME, !rule ? U'│' : first ? U'╭' : U'├');
		canvas_put(row, row.width - 1, 0, ROLE_FRAME, !rule ? U'│' : first ? U'╮' : U'┤');
	}
	draw_footer(canvas, memory, context);
}

static int other_memory_rows(const struct view_context *context)
{
	int rows = memory_kind_rows(context) * (int)view_sockets(context).count;

	return rows ? rows + 2 : 0;
}

static void draw_other_memory(struct canvas canvas, const struct view_context *context)
{
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TITLE, "Memory other than DDR");
	line_add(&note, ROLE_LABEL, "read and write, GB/s");
	canvas = draw_frame(canvas, &title, &note);
	FOR_EACH_PLACE(socket, view_sockets(context)) {
		struct canvas rows = canvas_take_top(&canvas, memory_kind_rows(context));

		canvas_text(canvas_take_left(&rows, SOCKET_NAME_WIDTH), 0, 0, ROLE_TEXT,
			    socket->name);
		draw_memory_kinds(&rows, context, socket, 0);
	}
}

/* Draws the list, and the panels below it. Those get up to a third of the height each. */
static void draw_lists(struct canvas *canvas, struct memory *memory,
		       const struct view_context *context)
{
	int other_rows = int_min(other_memory_rows(context), canvas->height / 3);
	int error_rows = int_min(dimm_error_rows(context), canvas->height / 3);
	int room = canvas->height - other_rows - error_rows;
	int rows = memory->table.count + 2;

	if (memory->table.count == 0 || room - rows < GRAPH_FRAME_HEIGHT)
		rows = room;
	draw_list(canvas_take_top(canvas, rows), memory, context);
	if (other_rows > 0)
		draw_other_memory(canvas_take_top(canvas, other_rows), context);
	if (error_rows > 0)
		draw_dimm_errors(canvas_take_top(canvas, error_rows), context);
}

static void memory_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct memory *memory = state;
	const struct place *selected = table_item(&memory->table);
	const struct meter *meters = memory->list->meters;

	if (!selected || !memory->opened)
		draw_lists(&canvas, memory, context);
	if (!selected || canvas.height == 0)
		return;
	if (memory->opened || canvas.height >= 4 * GRAPH_FRAME_HEIGHT)
		draw_meter_panels(canvas, context, meters, selected);
	else
		draw_meter_panels(canvas, context, (const struct meter[]){ *meters, { 0 } },
				  selected);
}

static struct focus memory_focus(void *state, const struct view_context *context)
{
	const struct memory *memory = state;
	const char *sorted = columns_metric(&memory->columns, &memory->table);

	(void)context;
	return (struct focus){ sorted ? sorted : memory->list->meters->metric,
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
	.add_metrics = memory_add_metrics,
	.draw = memory_draw,
	.act = memory_act,
	.focus = memory_focus,
	.show = memory_show,
	.clear = memory_clear,
};

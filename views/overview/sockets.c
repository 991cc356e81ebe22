#include "views/overview/sockets.h"

#include "views/draw/frame.h"
#include "views/overview/cells.h"

enum { NAME, CPUS, SLICES = 4, DRAM = 7, FINDING = 16 };

static const struct column socket_columns[] = {
	[NAME] = { "socket", 9, .left = true },
	[CPUS] = { "CPUs", 9, .stretch = 1, .most = 32, .rank = 1 },
	{ "busy", 4, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "IPC", 5, .metric = "cpu.ipc" },
	[SLICES] = { "CHAs", 9, .stretch = 1, .most = 32, .rank = 1 },
	{ "requests", 9, .rank = 4, .metric = "cha.requests" },
	{ "latency", 8, .rank = 6, .metric = "cha.miss_latency" },
	[DRAM] = { "DRAM", 8, .stretch = 1, .most = 32, .rank = 1 },
	{ "% peak", 6, .metric = "mem.util", .form = FORM_PERCENT },
	{ "DRAM read", 9, .rank = 3, .metric = "mem.read" },
	{ "DRAM write", 10, .rank = 4, .metric = "mem.write" },
	{ "remote", 7, .rank = 5, .metric = "numa.remote", .form = FORM_PERCENT },
	{ "DMA read", 9, .rank = 7, .metric = "pcie.in.read" },
	{ "DMA write", 10, .rank = 7, .metric = "pcie.in.write" },
	{ "links", 6, .rank = 2, .metric = "upi.util", .form = FORM_PERCENT },
	{ "power", 7, .rank = 8, .metric = "power.package" },
	[FINDING] = { "finding", 24, .stretch = 1, .rank = 9 },
};

void socket_table_refresh(struct socket_table *sockets, const struct view_context *context,
			  bool sortable)
{
	struct table *table = &sockets->table;

	sockets->columns =
		(struct columns){ .items = socket_columns, .count = ARRAY_SIZE(socket_columns) };
	table->sortable = sortable ? columns_sortable(&sockets->columns, context) : 0;
	if (context->whole->kind == PLACE_SOCKET)
		table_select(table, context->whole->name);
	table_begin(table, context->query);
	FOR_EACH_PLACE(socket, context->machine->kinds[PLACE_SOCKET])
		table_add(table, columns_row(&sockets->columns, table, context, socket, 0),
			  socket->name);
	table_end(table);
}

/* Returns the most important finding at the socket or anywhere inside it, or NULL. */
static const struct finding *finding_in(const struct view_context *context,
					const struct place *socket)
{
	for (size_t i = 0; i < findings_count(context->findings); i++)
		if (findings_at(context->findings, i)->place->socket == socket)
			return findings_at(context->findings, i);
	return NULL;
}

static void draw_heat(struct canvas cell, const struct view_context *context, const char *metric,
		      const struct place *socket, enum place_kind kind, double top)
{
	struct distribution dist = distribution_of(context, metric, socket, kind);

	dist.top = top;
	draw_cells(cell, context, &dist, false);
}

void draw_socket_table(struct canvas canvas, struct socket_table *sockets,
		       const struct view_context *context, double slice_top)
{
	static const struct meter dram = METER_DRAM;
	struct table *table = &sockets->table;
	struct columns *columns = &sockets->columns;
	double top = meter_shared_top(context, &dram, view_sockets(context));
	struct line title = { 0 };

	line_printf(&title, ROLE_TITLE, "%d sockets", table->count);
	canvas = draw_frame(canvas, &title, NULL);
	columns->hidden = (view_has(context, dram.metric) ? 0 : 1U << DRAM) |
			  (view_has(context, "cha.requests") ? 0 : 1U << SLICES);
	columns_fit(columns, context, canvas.width);
	draw_column_titles(canvas_take_top(&canvas, 1), columns, table);
	for (int end = table_scroll(table, canvas.height), i = table->top; i < end; i++) {
		const struct place *socket = table_row(table, i)->item;
		const struct finding *finding = finding_in(context, socket);
		struct canvas row = canvas_take_top(&canvas, 1);

		canvas_printf(columns_cell(columns, row, NAME), 0, 0,
			      finding ? ROLE_ALERT : ROLE_TEXT, "%s%s", socket->name,
			      finding ? " ▲" : "");
		canvas_text(columns_cell(columns, row, FINDING), 0, 0, ROLE_ALERT,
			    finding ? finding->rule->title : "");
		draw_meter_bar(columns_cell(columns, row, DRAM), context, &dram, socket, top);
		draw_column_values(row, columns, context, socket);
		table_finish_row(table, i, row);
		/* The cells come last, because a selection in reverse video would invert them. */
		draw_heat(columns_cell(columns, row, CPUS), context, "cpu.busy", socket, PLACE_CPU,
			  1);
		draw_heat(columns_cell(columns, row, SLICES), context, "cha.requests", socket,
			  PLACE_CHA, slice_top);
	}
}

/* The IO screen shows the tree of PCIe stacks, root ports and devices, with their traffic. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "views/draw/frame.h"
#include "views/io/detail.h"
#include "views/io/device.h"
#include "views/widgets/devices.h"
#include "views/widgets/place_table.h"

enum io_detail { DETAIL_IF_ROOM, DETAIL_BELOW, DETAIL_ALONE };
enum {
	HEADLINE_HEIGHT = 1,
	LIST_FRAME_HEIGHT = 3,
	LEAST_LIST_HEIGHT = 5,
	DRIVER_DETAIL_HEIGHT = 10
};
enum { ROOMY_NAME = 40 };

/* The columns from COLUMN_LINE to COLUMN_ERRORS come from drivers, and the others from DMA. */
enum {
	COLUMN_NAME,
	COLUMN_SOCKET,
	COLUMN_ADDRESS,
	COLUMN_LINK,
	COLUMN_METER,
	COLUMN_CAPACITY,
	COLUMN_READ,
	COLUMN_WRITE,
	COLUMN_LINE,
	COLUMN_DROPS,
	COLUMN_ERRORS,
};

#define SHARED_COLUMNS                                                                             \
	[COLUMN_NAME] = { "device", 26, .stretch = 2, .most = 48 },                                \
	[COLUMN_SOCKET] = { "socket", 6, .rank = 6 },                                              \
	[COLUMN_ADDRESS] = { "address", 12, .rank = 9 }, [COLUMN_LINK] = { "PCIe", 9, .rank = 3 }, \
	[COLUMN_LINE] = { "line use", 9, .rank = 2, .metric = "device.util",                       \
			  .form = FORM_PERCENT },                                                  \
	[COLUMN_DROPS] = { "drops", 9, .rank = 7, .metric = "device.drops" },                      \
	[COLUMN_ERRORS] = { "errors", 9, .rank = 8, .metric = "errors.pcie" }

static const struct column iio_columns[] = {
	SHARED_COLUMNS,
	[COLUMN_METER] = { "link use", 9, .stretch = 1, .rank = 1 },
	[COLUMN_CAPACITY] = { "used", 5, .rank = 5, .metric = "pcie.util", .form = FORM_PERCENT },
	[COLUMN_READ] = { "to device", 10, .metric = "pcie.in.read" },
	[COLUMN_WRITE] = { "to memory", 10, .metric = "pcie.in.write" },
	[COLUMN_ERRORS + 1] = { "IOTLB hit", 9, .rank = 4, .metric = "iommu.iotlb_hit" },
	{ "MMIO read", 10, .rank = 11, .metric = "pcie.out.read" },
	{ "MMIO write", 10, .rank = 10, .metric = "pcie.out.write" },
};

static const struct column driver_columns[] = {
	SHARED_COLUMNS,
	[COLUMN_METER] = { "traffic", 8, .stretch = 1, .rank = 1 },
	[COLUMN_CAPACITY] = { "scale", 9, .rank = 1 },
	[COLUMN_READ] = { "to device", 10, .metric = "device.read" },
	[COLUMN_WRITE] = { "to memory", 10, .metric = "device.write" },
};

/* A Xeon without IIO boxes still counts each socket's total DMA at the LLC. */
static const struct column socket_columns[] = {
	{ "", 11, .left = true },
	{ "", 10, .stretch = 1, .rank = 1 },
	{ "to device", 10, .metric = "pcie.in.read" },
	{ "to memory", 10, .metric = "pcie.in.write" },
	{ "DDIO read miss", 15, .metric = "ddio.read_miss" },
	{ "write miss", 11, .metric = "ddio.write_miss" },
};

struct io {
	struct place_table sockets; /* has rows only where DMA is counted per socket */
	struct table table;
	struct columns columns;
	bool has_iio; /* the IIO boxes count DMA per stack and port */
	int unused;   /* how many stacks are not listed */
	enum io_detail detail;
	bool detail_shown;
	bool panel_shown;
	bool has_moved; /* the user has chosen a row, so the selection no longer follows findings */
};

/* Returns the only device in a stack or behind a port, not counting virtual functions, or NULL. */
static const struct place *lone_device(const struct view_context *context,
				       const struct place *place)
{
	const struct place *lone = NULL;

	FOR_EACH_PLACE(device, devices_in(context, place)) {
		if (device_at(context, device)->physical)
			continue;
		if (lone)
			return NULL;
		lone = device;
	}
	return lone;
}

/*
 * Returns the place whose DMA a row shows, or NULL if there is none. The IIO counts stacks and
 * ports, so a device has counts only if it is alone behind its root port.
 */
static const struct place *counted_at(const struct io *io, const struct view_context *context,
				      const struct place *place)
{
	const struct place *port = place->parent;

	if (!io->has_iio || place->kind != PLACE_DEVICE)
		return place;
	if (port->kind != PLACE_PORT || lone_device(context, port) != place)
		return NULL;
	return lone_device(context, port->parent) == place ? port->parent : port;
}

/* Returns the place whose value a row shows in a column, or NULL if the cell is blank. */
static const struct place *column_place(const struct io *io, const struct view_context *context,
					const struct place *place, int column)
{
	const char *metric = io->columns.items[column].metric;

	if (column == COLUMN_ERRORS && place->parent->kind == PLACE_PORT &&
	    lone_device(context, place->parent) == place)
		place = place->parent;
	else if (column < COLUMN_LINE || column > COLUMN_ERRORS)
		place = counted_at(io, context, place);
	if (!place || !metric || (column > COLUMN_ERRORS && place->kind != PLACE_STACK))
		return NULL;
	return view_value(context, metric, place).state == VALUE_ABSENT ? NULL : place;
}

static bool is_function_of(const struct device *device, const struct device *physical)
{
	return device->physical && strcmp(device->physical, physical->address) == 0;
}

/* A device's row also stands for the port and the stack in which it is alone. */
static bool has_finding(const struct view_context *context, const struct place *place)
{
	for (const struct place *at = place; !findings_about(context->findings, NULL, at);) {
		at = at->parent;
		if (at->kind < PLACE_STACK || lone_device(context, at) != place)
			return false;
	}
	return true;
}

static void add_row(struct io *io, const struct view_context *context, const struct place *place,
		    int depth)
{
	char text[256];
	const struct place *sorted = column_place(io, context, place, io->table.sort);
	struct row row = { .key = place->name, .item = place, .order = NAN, .depth = depth };

	if (place->kind == PLACE_DEVICE) {
		const struct device *device = device_at(context, place);

		snprintf(text, sizeof(text), "%s %s %s %s %s %s", device->address, device->label,
			 device->vendor, device->model, device->driver, place->parent->name);
		row.folded = true;
	} else {
		snprintf(text, sizeof(text), "%s", place->name);
	}
	if (sorted || io->table.sort == COLUMN_NAME)
		row.order = columns_row(&io->columns, &io->table, context, sorted ? sorted : place,
					depth)
				    .order;
	table_add(&io->table, row, text);
}

/* Virtual functions are listed below their physical function, whose row starts folded. */
static void add_devices(struct io *io, const struct view_context *context,
			const struct place *parent, int depth)
{
	struct place_range devices = devices_in(context, parent);

	FOR_EACH_PLACE(device, devices) {
		if (device->parent != parent || device_at(context, device)->physical)
			continue;
		add_row(io, context, device, depth);
		FOR_EACH_PLACE(other, devices)
			if (is_function_of(device_at(context, other), device_at(context, device)))
				add_row(io, context, other, depth + 1);
	}
}

/* A stack or port has no row of its own if one device is alone in it. */
static void add_stack(struct io *io, const struct view_context *context, const struct place *stack)
{
	const struct place *lone = lone_device(context, stack);
	int depth = !lone || !counted_at(io, context, lone);

	if (depth > 0)
		add_row(io, context, stack, 0);
	FOR_EACH_PLACE(port, places_in(context->machine, stack, PLACE_PORT)) {
		bool is_shared = !lone_device(context, port);

		if (is_shared)
			add_row(io, context, port, depth);
		add_devices(io, context, port, depth + is_shared);
	}
	add_devices(io, context, stack, depth);
}

/* Until the user moves, the first row with a finding is selected, so that the headline is its. */
static void follow_findings(struct io *io, const struct view_context *context)
{
	for (int i = 0; i < io->table.count; i++) {
		if (has_finding(context, table_row(&io->table, i)->item)) {
			table_move(&io->table, i - io->table.cursor);
			return;
		}
	}
}

static int detail_height(const struct io *io)
{
	return io->has_iio ? STACK_DETAIL_HEIGHT : DRIVER_DETAIL_HEIGHT;
}

static int sockets_height(const struct io *io)
{
	return io->sockets.table.count ? io->sockets.table.count + PLACE_TABLE_TRIM : 0;
}

static bool io_refresh(void *state, const struct view_context *context)
{
	struct io *io = state;
	bool had_iio = io->has_iio;
	bool was_shown = io->detail_shown;
	bool had_panel = io->panel_shown;
	int room;

	io->has_iio = dma_metrics_of(context).from_iio;
	io->columns = (struct columns){
		.items = io->has_iio ? iio_columns : driver_columns,
		.count = io->has_iio ? ARRAY_SIZE(iio_columns) : ARRAY_SIZE(driver_columns),
	};
	if (io->has_iio != had_iio)
		io->table.sort = COLUMN_NAME;
	io->table.sortable = columns_sortable(&io->columns, context);
	io->unused = 0;
	table_begin(&io->table, context->query);
	FOR_EACH_PLACE(stack, places_in(context->machine, context->whole, PLACE_STACK)) {
		if (stack_is_used(context, stack))
			add_stack(io, context, stack);
		else
			io->unused++;
	}
	table_end(&io->table);
	if (!io->has_moved && !*context->query->search)
		follow_findings(io, context);
	io->sockets.passive = true;
	place_table_begin(&io->sockets, context, socket_columns, ARRAY_SIZE(socket_columns));
	if (!io->has_iio && view_has(context, "ddio.read_miss"))
		FOR_EACH_PLACE(socket, view_sockets(context))
			place_table_add(&io->sockets, context, socket, 0);
	table_end(&io->sockets.table);
	/* The device's panel comes before the stack's detail, unless the user opens that. */
	room = context->height - HEADLINE_HEIGHT - sockets_height(io) - DEVICE_PANEL_HEIGHT;
	io->detail_shown = io->detail != DETAIL_IF_ROOM ||
			   room >= io->table.count + LIST_FRAME_HEIGHT + detail_height(io);
	room -= io->detail_shown ? detail_height(io) : 0;
	io->panel_shown = room >= (io->detail == DETAIL_ALONE ? 0 : LEAST_LIST_HEIGHT);
	return io->has_iio != had_iio || io->detail_shown != was_shown ||
	       io->panel_shown != had_panel;
}

static void io_add_metrics(void *state, const struct view_context *context,
			   struct metric_set *metrics)
{
	const struct io *io = state;

	device_add_metrics(context, metrics, io->panel_shown);
	if (!io->has_iio) {
		view_add_metrics(context, metrics, "device.read,device.write",
				 KINDS_FREE | KIND(PLACE_DEVICE));
		place_table_add_metrics(&io->sockets, context, KINDS_COARSE, metrics);
		return;
	}
	view_add_metrics(context, metrics, "pcie.in.*,pcie.peer.*,pcie.util,pcie.capacity",
			 KINDS_FREE | KIND(PLACE_PORT));
	view_add_metrics(context, metrics, "pcie.out.*,iommu.iotlb_hit", KINDS_FREE);
	if (io->detail_shown)
		view_add_metrics(context, metrics, STACK_DETAIL_METRICS,
				 KINDS_FREE | KIND(PLACE_DEVICE));
}

/* A bar is drawn against the link. Drivers' counts have a scale instead, which is written. */
static void draw_traffic_bar(struct canvas row, const struct io *io,
			     const struct view_context *context, const struct place *place)
{
	struct meter meter = link_use_meter(context, place);
	double top = meter_top(context, &meter, place);
	struct line scale = { 0 };

	if (io->has_iio && !(view_number(context, meter.ceiling, place) > 0))
		return;
	draw_meter_bar(columns_cell(&io->columns, row, COLUMN_METER), context, &meter, place, top);
	if (io->has_iio)
		return;
	line_scale(&scale, top, "B/s");
	canvas_line_right(columns_cell(&io->columns, row, COLUMN_CAPACITY), 0, &scale);
}

static void line_name(struct line *name, const struct view_context *context, const struct row *row,
		      int width)
{
	const struct place *place = row->item;
	const struct device *device =
		place->kind == PLACE_DEVICE ? device_at(context, place) : NULL;
	int functions = 0;

	if (!device) {
		bool is_open = row->branch && !row->folded;

		line_printf(name, ROLE_TITLE, "%s ",
			    place->kind == PLACE_PORT ? pci_short_name(place)
						      : place_short_name(place));
		if (!is_open)
			line_contents(name, context, place, false);
		else
			line_add(name, ROLE_LABEL,
				 place->kind == PLACE_PORT ? "root port" : "stack");
		return;
	}
	line_device(name, device, width >= ROOMY_NAME);
	/* Without an interface or a disk, only the address tells two cards of one model apart. */
	if (!*device->label)
		line_printf(name, ROLE_LABEL, " %s", pci_short_name(place));
	if (!row->branch)
		return;
	FOR_EACH_PLACE(other, devices_in(context, place->parent))
		functions += is_function_of(device_at(context, other), device);
	line_printf(name, ROLE_LABEL, " +%d VFs", functions);
}

static void draw_row(struct canvas canvas, const struct io *io, const struct view_context *context,
		     int index)
{
	const struct columns *columns = &io->columns;
	const struct row *row = table_row(&io->table, index);
	const struct place *place = row->item;
	const struct place *counted = column_place(io, context, place, COLUMN_READ);
	struct canvas cell = columns_cell(columns, canvas, COLUMN_NAME);
	struct line name = { 0 };
	struct line link = { 0 };

	line_tree(&name, &io->table, row);
	line_add(&name, ROLE_ALERT, has_finding(context, place) ? "▲ " : "");
	line_name(&name, context, row, cell.width);
	canvas_line(cell, 0, 0, &name);
	if (place->socket)
		canvas_printf(columns_cell(columns, canvas, COLUMN_SOCKET), 0, 0, ROLE_LABEL, "%6d",
			      place->socket->number);
	canvas_text_right(columns_cell(columns, canvas, COLUMN_ADDRESS), 0, ROLE_LABEL,
			  place->kind == PLACE_STACK ? "" : place_short_name(place));
	if (place->kind != PLACE_STACK || row->folded)
		line_link(&link, context, place);
	canvas_line_right(columns_cell(columns, canvas, COLUMN_LINK), 0, &link);
	if (counted)
		draw_traffic_bar(canvas, io, context, counted);
	for (int i = 0; i < columns->count; i++) {
		const struct place *shown = column_place(io, context, place, i);

		if (shown)
			draw_column_value(canvas, columns, i, context, shown);
	}
	table_finish_row(&io->table, index, canvas);
}

static void draw_list(struct canvas frame, struct io *io, const struct view_context *context)
{
	struct table *table = &io->table;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_TITLE, io->has_iio ? "PCIe devices" : "PCI devices");
	line_add(&note, ROLE_LABEL, io->has_iio ? "DMA" : "the devices' own byte counts");
	if (io->unused > 0) {
		line_separate(&note);
		line_printf(&note, ROLE_LABEL, "%d empty stack%s not listed", io->unused,
			    io->unused > 1 ? "s" : "");
	}
	draw_frame(frame, &title, &note);
	inside = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	columns_fit(&io->columns, context, inside.width - 1);
	draw_column_titles(canvas_take_top(&inside, 1), &io->columns, table);
	if (table->count == 0)
		canvas_text(inside, 1, 0, ROLE_LABEL,
			    *context->query->filter ? "Nothing matches."
						    : "There is no PCI device.");
	for (int end = table_scroll(table, inside.height), i = table->top; i < end; i++)
		draw_row(canvas_take_top(&inside, 1), io, context, i);
	frame = draw_table_footer(frame, table, context,
				  io->has_iio ? "pcie.in.read pcie.in.write" : NULL);
	note.width = 0;
	if (line_accelerators(&note, context))
		frame_titles(frame, frame.height - 1, NULL, &note);
}

static void io_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct io *io = state;
	const struct place *selected = table_item(&io->table);
	int below;

	if (selected)
		draw_device_headline(canvas_take_top(&canvas, HEADLINE_HEIGHT), context, selected,
				     counted_at(io, context, selected));
	if (sockets_height(io) > 0 && io->detail != DETAIL_ALONE) {
		struct line title = { 0 };

		line_add(&title, ROLE_TITLE, "DMA");
		line_separate(&title);
		line_add(&title, ROLE_LABEL, "counted for whole sockets only");
		draw_place_table(
			canvas_take_top(&canvas, int_min(sockets_height(io), canvas.height / 2)),
			&io->sockets, context, &title,
			&(struct meter){ .metric = "ddio.read_miss" }, 1);
	}
	if (!selected) {
		draw_list(canvas, io, context);
		return;
	}
	below = (io->panel_shown ? DEVICE_PANEL_HEIGHT : 0) +
		(io->detail_shown ? detail_height(io) : 0);
	if (io->detail != DETAIL_ALONE) {
		int height = canvas.height - below;

		if (io->detail_shown)
			height = int_clamp(height, LEAST_LIST_HEIGHT,
					   io->table.count + LIST_FRAME_HEIGHT);
		draw_list(canvas_take_top(&canvas, height), io, context);
	}
	if (io->panel_shown)
		draw_device_panel(canvas_take_top(&canvas, DEVICE_PANEL_HEIGHT), context, selected);
	if (io->detail_shown)
		draw_stack_detail(canvas, context, selected);
}

static struct focus io_focus(void *state, const struct view_context *context)
{
	const struct io *io = state;
	const struct place *place = table_item(&io->table);
	const char *sorted = columns_metric(&io->columns, &io->table);

	if (!place)
		return (struct focus){ 0 };
	for (const struct place *at = place; !sorted && at->kind >= PLACE_STACK; at = at->parent) {
		const struct finding *finding = findings_about(context->findings, NULL, at);

		if (finding && *finding->metric)
			return (struct focus){ finding->metric, finding->source };
	}
	if (sorted && column_place(io, context, place, io->table.sort))
		return (struct focus){ sorted, column_place(io, context, place, io->table.sort) };
	place = counted_at(io, context, place) ? counted_at(io, context, place) : place->parent;
	return (struct focus){ sorted ? sorted : dma_meter(context, place).metric, place };
}

static void io_show(void *state, const struct view_context *context, struct focus focus)
{
	struct io *io = state;
	const struct place *place = focus.place;
	bool in_detail = focus.metric && (after_prefix(focus.metric, "iommu.") ||
					  after_prefix(focus.metric, "ddio.") ||
					  after_prefix(focus.metric, "pcie.remote"));
	const struct place *lone;

	io->detail = in_detail ? DETAIL_BELOW : DETAIL_IF_ROOM;
	io->has_moved = place && place->kind != PLACE_SYSTEM;
	for (int i = io->table.count - 1; place && i >= 0; i--) {
		const struct row *row = table_row(&io->table, i);
		const struct place *listed = row->item;

		if (listed->socket == place && row->depth == 0)
			table_select(&io->table, listed->name);
	}
	if (!place || place->kind < PLACE_STACK)
		return;
	lone = lone_device(context, place);
	table_select(&io->table, (lone ? lone : place)->name);
}

static bool io_act(void *state, const struct view_context *context, struct input input)
{
	struct io *io = state;

	(void)context;
	io->has_moved = true;
	if (table_opens(&io->table, input))
		io->detail = io->detail_shown ? DETAIL_ALONE : DETAIL_BELOW;
	else if (input.action == ACTION_BACK && io->detail != DETAIL_IF_ROOM)
		io->detail = DETAIL_IF_ROOM;
	else if (input.action == ACTION_TREE)
		io->table.flat = !io->table.flat;
	else
		return table_act(&io->table, input);
	return true;
}

static void io_clear(void *state)
{
	struct io *io = state;

	table_clear(&io->table);
	table_clear(&io->sockets.table);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" }, { ACTION_FILTER, "Filter" }, { ACTION_TREE, "Tree" },
	{ ACTION_SORT, "Sort" },     { ACTION_OPEN, "Open" },	  { 0 },
};

const struct view_ops io_view = {
	.name = "io",
	.title = "IO",
	.number = 4,
	.state_size = sizeof(struct io),
	.hints = hints,
	.refresh = io_refresh,
	.add_metrics = io_add_metrics,
	.draw = io_draw,
	.act = io_act,
	.focus = io_focus,
	.show = io_show,
	.clear = io_clear,
};

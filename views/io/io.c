/* The IO screen shows the tree of PCIe stacks, root ports and devices, with their traffic. */
#include <math.h>
#include <stdio.h>

#include "views/draw/frame.h"
#include "views/io/detail.h"
#include "views/widgets/devices.h"
#include "views/widgets/place_table.h"

enum io_detail { DETAIL_IF_ROOM, DETAIL_BELOW, DETAIL_ALONE };
enum { LIST_FRAME_HEIGHT = 3, LEAST_LIST_HEIGHT = 5, DRIVER_DETAIL_HEIGHT = 10 };
enum { COLUMN_NAME, COLUMN_LINK, COLUMN_METER, COLUMN_CAPACITY, COLUMN_READ, COLUMN_WRITE };

static const struct column iio_columns[] = {
	[COLUMN_NAME] = { "stack, device", 35, .stretch = 2, .most = 56 },
	[COLUMN_LINK] = { "link", 9, .rank = 2 },
	[COLUMN_METER] = { "use", 10, .stretch = 1, .rank = 1 },
	[COLUMN_CAPACITY] = { "of", 5, .rank = 4, .metric = "pcie.capacity", .form = FORM_GB },
	[COLUMN_READ] = { "to device", 9, .metric = "pcie.in.read", .form = FORM_GB_FINE },
	[COLUMN_WRITE] = { "to memory", 9, .metric = "pcie.in.write", .form = FORM_GB_FINE },
	{ "IOTLB hit", 10, .rank = 3, .metric = "iommu.iotlb_hit" },
	{ "MMIO read", 11, .rank = 6, .metric = "pcie.out.read" },
	{ "MMIO write", 11, .rank = 5, .metric = "pcie.out.write" },
};

static const struct column driver_columns[] = {
	[COLUMN_NAME] = { "bus, device", 36, .stretch = 3, .most = 72 },
	[COLUMN_LINK] = { "link", 10, .rank = 2 },
	[COLUMN_METER] = { "traffic", 10, .stretch = 1, .rank = 1 },
	[COLUMN_CAPACITY] = { "of", 9, .rank = 1 },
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
};

/*
 * Returns the place whose counts a row shows, or NULL if there is none. The IIO counts ports, so
 * a device has counts only if it is alone behind its root port.
 */
static const struct place *counted_at(const struct io *io, const struct view_context *context,
				      const struct place *place)
{
	if (!io->has_iio || place->kind != PLACE_DEVICE)
		return place;
	if (place->parent->kind == PLACE_PORT && devices_in(context, place->parent).count == 1)
		return place->parent;
	return NULL;
}

static void add_row(struct io *io, const struct view_context *context, const struct place *place,
		    int depth)
{
	char text[256];
	const struct place *counted;
	struct row row = { .key = place->name, .item = place, .order = NAN, .depth = depth };

	if (place->kind == PLACE_DEVICE) {
		const struct device *device = device_at(context, place);

		snprintf(text, sizeof(text), "%s %s %s %s %s", device->address, device->label,
			 device->vendor, device->model, device->driver);
	} else {
		snprintf(text, sizeof(text), "%s", place->name);
	}
	counted = counted_at(io, context, place);
	if (counted)
		row.order = columns_row(&io->columns, &io->table, context, counted, depth).order;
	table_add(&io->table, row, text);
}

static void add_stack(struct io *io, const struct view_context *context, const struct place *stack)
{
	add_row(io, context, stack, 0);
	FOR_EACH_PLACE(port, places_in(context->machine, stack, PLACE_PORT)) {
		struct place_range devices = devices_in(context, port);

		if (devices.count != 1)
			add_row(io, context, port, 1);
		FOR_EACH_PLACE(device, devices)
			add_row(io, context, device, 1 + (devices.count != 1));
	}
	FOR_EACH_PLACE(device, devices_in(context, stack))
		if (device->parent == stack)
			add_row(io, context, device, 1);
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

	io->has_iio = dma_metrics_of(context).from_iio;
	io->columns = (struct columns){
		.items = io->has_iio ? iio_columns : driver_columns,
		.count = io->has_iio ? ARRAY_SIZE(iio_columns) : ARRAY_SIZE(driver_columns),
	};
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
	io->sockets.passive = true;
	place_table_begin(&io->sockets, context, socket_columns, ARRAY_SIZE(socket_columns));
	if (!io->has_iio && view_has(context, "ddio.read_miss"))
		FOR_EACH_PLACE(socket, view_sockets(context))
			place_table_add(&io->sockets, context, socket, 0);
	table_end(&io->sockets.table);
	io->detail_shown = io->detail != DETAIL_IF_ROOM ||
			   context->height - sockets_height(io) >=
				   io->table.count + LIST_FRAME_HEIGHT + detail_height(io);
	return io->has_iio != had_iio || io->detail_shown != was_shown;
}

static void io_add_metrics(void *state, const struct view_context *context,
			   struct metric_set *metrics)
{
	const struct io *io = state;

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

/* A port's row ends after the DMA columns; the later ones are shown only for stacks. */
static void draw_traffic(struct canvas row, const struct io *io, const struct view_context *context,
			 const struct place *place)
{
	struct columns columns = io->columns;
	struct meter meter = link_use_meter(context, place);
	bool has_link = view_number(context, meter.ceiling, place) > 0;
	double top = meter_top(context, &meter, place);
	struct line scale = { 0 };

	if (io->has_iio && !has_link)
		top = fmax(top, 1e9);
	if (place->kind != PLACE_STACK)
		columns.count = COLUMN_WRITE + 1;
	draw_meter_bar(columns_cell(&columns, row, COLUMN_METER), context, &meter, place, top);
	if (!has_link || !io->has_iio) {
		if (io->has_iio)
			line_printf(&scale, ROLE_LABEL, "%g", top / 1e9);
		else
			line_scale(&scale, top, "B/s");
		canvas_line_right(columns_cell(&columns, row, COLUMN_CAPACITY), 0, &scale);
		columns.width[COLUMN_CAPACITY] = 0;
	}
	draw_column_values(row, &columns, context, place);
}

static void draw_row(struct canvas canvas, const struct io *io, const struct view_context *context,
		     int index)
{
	const struct row *row = table_row(&io->table, index);
	const struct place *place = row->item;
	const struct place *counted = counted_at(io, context, place);
	struct canvas cell = columns_cell(&io->columns, canvas, COLUMN_NAME);
	struct line name = { 0 };
	struct line link = { 0 };

	line_tree(&name, &io->table, row);
	if (place->kind == PLACE_STACK)
		line_printf(&name, ROLE_TITLE, "%s ", place->name);
	else
		line_printf(&name, ROLE_LABEL, "%s ", pci_short_name(place));
	if (place->kind == PLACE_DEVICE)
		line_device(&name, device_at(context, place), cell.width >= 48);
	else if (row->folded || !row->branch)
		line_contents(&name, context, place, false);
	else if (place->kind == PLACE_PORT)
		line_add(&name, ROLE_LABEL, "root port");
	canvas_line(cell, 0, 0, &name);
	if (place->kind != PLACE_STACK || row->folded)
		line_link(&link, context, place);
	canvas_line_right(columns_cell(&io->columns, canvas, COLUMN_LINK), 0, &link);
	if (counted &&
	    view_value(context, dma_metrics_of(context).read, counted).state != VALUE_ABSENT)
		draw_traffic(canvas, io, context, counted);
	table_finish_row(&io->table, index, canvas);
}

static void draw_list(struct canvas frame, struct io *io, const struct view_context *context)
{
	struct table *table = &io->table;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_TITLE, io->has_iio ? "PCIe stacks" : "PCI devices");
	line_add(&note, ROLE_LABEL, io->has_iio ? "DMA in GB/s" : "the devices' own byte counts");
	if (io->unused > 0) {
		line_separate(&note);
		line_printf(&note, ROLE_LABEL, "%d empty, not listed", io->unused);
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
	draw_table_footer(frame, table, context, io->has_iio ? "pcie.in.read pcie.in.write" : NULL);
}

static void io_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct io *io = state;
	const struct place *selected = table_item(&io->table);
	int height;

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
	height = int_clamp(canvas.height - detail_height(io), LEAST_LIST_HEIGHT,
			   io->table.count + LIST_FRAME_HEIGHT);
	if (!selected || !io->detail_shown) {
		draw_list(canvas, io, context);
		return;
	}
	if (io->detail != DETAIL_ALONE)
		draw_list(canvas_take_top(&canvas, height), io, context);
	draw_stack_detail(canvas, context, selected);
}

static struct focus io_focus(void *state, const struct view_context *context)
{
	const struct io *io = state;
	const struct place *place = table_item(&io->table);
	const char *sorted = columns_metric(&io->columns, &io->table);

	if (!place)
		return (struct focus){ 0 };
	place = counted_at(io, context, place) ? counted_at(io, context, place) : place->parent;
	return (struct focus){ sorted ? sorted : dma_meter(context, place).metric, place };
}

static void io_show(void *state, const struct view_context *context, struct focus focus)
{
	struct io *io = state;
	const struct place *place = focus.place;
	bool in_detail = focus.metric && (after_prefix(focus.metric, "iommu.") ||
					  after_prefix(focus.metric, "ddio."));

	io->detail = in_detail ? DETAIL_BELOW : DETAIL_IF_ROOM;
	if (place && place->kind == PLACE_PORT && devices_in(context, place).count == 1)
		place = devices_in(context, place).first;
	for (int i = io->table.count - 1; place && i >= 0; i--) {
		const struct place *listed = table_row(&io->table, i)->item;

		if (listed->parent == place && place->kind == PLACE_SOCKET)
			table_select(&io->table, listed->name);
	}
	if (place && place->kind >= PLACE_STACK)
		table_select(&io->table, place->name);
}

static bool io_act(void *state, const struct view_context *context, struct input input)
{
	struct io *io = state;

	(void)context;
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

/* These sections of the Overview show each stack's DMA, or else the drivers' byte counts. */
#include <math.h>

#include "views/overview/section.h"
#include "views/widgets/devices.h"

enum { LEAST_STACKS = 2, NAME_WIDTH = 40, RATE_WIDTH = 10 };

static struct place_range stacks_of(const struct panel *panel)
{
	return places_in(panel->context->machine, panel->socket, PLACE_STACK);
}

static bool is_listed_device(const struct panel *panel, const struct place *device)
{
	return panel->alone && device->parent->kind == PLACE_PORT;
}

static struct demand stacks_measure(const struct panel *panel)
{
	int footer = view_has(panel->context, "iommu.iotlb_hit");
	int stacks = 0;
	int devices = 0;

	FOR_EACH_PLACE(stack, stacks_of(panel))
		stacks += stack_is_used(panel->context, stack);
	FOR_EACH_PLACE(device, devices_in(panel->context, panel->socket))
		devices += is_listed_device(panel, device);
	return (struct demand){ int_min(stacks, LEAST_STACKS) + footer, stacks + footer,
				stacks + devices + footer, 0 };
}

/* Returns how many of the socket's listed stacks are busier than this one. */
static int rank_of(const struct panel *panel, const struct place *stack)
{
	double rate = dma_rate(panel->context, stack);
	int rank = 0;

	FOR_EACH_PLACE(other, stacks_of(panel)) {
		double others = dma_rate(panel->context, other);

		if (others > rate || (others == rate && other < stack))
			rank += stack_is_used(panel->context, other);
	}
	return rank;
}

static void draw_stack(struct canvas *canvas, const struct panel *panel, const struct place *stack)
{
	const struct view_context *context = panel->context;
	struct meter meter = dma_meter(context, stack);
	double top = meter_top(context, &meter, stack);
	bool marked = findings_about(context->findings, NULL, stack) != NULL;
	struct canvas row = canvas_take_top(canvas, 1);
	struct line name = { 0 };
	struct line values = { 0 };

	line_printf(&name, ROLE_LABEL, "%s ", pci_short_name(stack));
	FOR_EACH_PLACE(port, places_in(context->machine, stack, PLACE_PORT))
		marked |= findings_about(context->findings, NULL, port) != NULL;
	line_add(&name, ROLE_ALERT, marked ? "▲" : "");
	line_contents(&name, context, stack, false);
	canvas_line(canvas_take_left(&row, int_min(row.width * 9 / 20, NAME_WIDTH)), 0, 0, &name);
	canvas_take_left(&row, 1);
	line_metric_in(&values, 5, context, meter.metric, stack, FORM_GB);
	if (view_number(context, meter.ceiling, stack) > 0)
		line_printf(&values, ROLE_LABEL, top < 99.95e9 ? "/%4.1f" : "/%4.0f", top / 1e9);
	else
		top = meter_shared_top(context, &meter, stacks_of(panel));
	line_pad(&values, 10);
	draw_meter_bar(take_meter_row(&row, &(struct line){ 0 }, &values), context, &meter, stack,
		       top);
}

static void draw_lowest_hit(struct canvas row, const struct panel *panel)
{
	const struct view_context *context = panel->context;
	const struct place *lowest = panel->socket;
	enum iommu_mode mode = stack_iommu_mode(context, panel->socket);
	struct line line = { 0 };
	double least = INFINITY;

	FOR_EACH_PLACE(stack, stacks_of(panel)) {
		double hit = view_number(context, "iommu.iotlb_hit", stack);

		if (hit < least && stack_is_used(context, stack)) {
			least = hit;
			lowest = stack;
		}
	}
	line_item(&line, context, "IOTLB hit ", "iommu.iotlb_hit", lowest, FORM_FULL);
	if (lowest != panel->socket)
		line_printf(&line, ROLE_LABEL, " on %s, the lowest", pci_short_name(lowest));
	else if (mode <= IOMMU_PASS_THROUGH)
		line_add(&line, ROLE_LABEL, mode == IOMMU_NONE ? ": no IOMMU" : ": pass-through");
	canvas_line(row, 0, 0, &line);
}

static void stacks_draw(const struct panel *panel)
{
	struct demand demand = stacks_measure(panel);
	struct canvas canvas = panel->canvas;
	bool whole = canvas.height >= demand.plain;
	int rows;

	line_add(panel->note, ROLE_LABEL, whole ? "DMA, GB/s of link" : "busiest, GB/s of link");
	if (view_has(panel->context, "iommu.iotlb_hit"))
		draw_lowest_hit(canvas_take_bottom(&canvas, 1), panel);
	rows = canvas.height;
	FOR_EACH_PLACE(stack, stacks_of(panel)) {
		if (!stack_is_used(panel->context, stack) ||
		    (!whole && rank_of(panel, stack) >= rows))
			continue;
		draw_stack(&canvas, panel, stack);
		FOR_EACH_PLACE(device, devices_in(panel->context, stack)) {
			struct line name = { 0 };
			struct line link = { 0 };
			struct canvas row;

			if (panel->canvas.height < demand.full || !is_listed_device(panel, device))
				continue;
			row = canvas_take_top(&canvas, 1);
			line_link(&link, panel->context, device);
			canvas_line_right(canvas_take_right(&row, link.width + 1), 0, &link);
			line_printf(&name, ROLE_LABEL, "   %s ", pci_short_name(device));
			line_device(&name, device_at(panel->context, device), true);
			canvas_line(row, 0, 0, &name);
		}
	}
}

const struct section stacks_section = {
	.title = "IO",
	.view = "io",
	.metric = "pcie.in.write",
	.kinds = KIND(PLACE_STACK),
	.globs = "pcie.capacity",
	.right = true,
	.measure = stacks_measure,
	.draw = stacks_draw,
};

static const struct meter driver_counts = { .metric = "device.read", .plus = "device.write" };

static bool keeps_counts(const struct panel *panel, const struct place *device)
{
	return view_value(panel->context, driver_counts.metric, device).state > VALUE_UNAVAILABLE &&
	       *device_at(panel->context, device)->label;
}

static struct demand driver_counts_measure(const struct panel *panel)
{
	int count = 0;

	FOR_EACH_PLACE(device, devices_in(panel->context, panel->socket))
		count += keeps_counts(panel, device);
	return (struct demand){ 1 + int_min(count, LEAST_STACKS), 1 + count, 1 + count, 2 };
}

static void driver_counts_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;
	struct line line = { 0 };

	line_add(panel->note, ROLE_LABEL, "devices' own counts");
	line_add(&line, ROLE_READ, "■ to device");
	line_add(&line, ROLE_WRITE, " □ to memory");
	canvas_line_right(canvas_take_top(&canvas, 1), 0, &line);
	FOR_EACH_PLACE(device, devices_in(context, panel->socket)) {
		struct canvas row;

		if (!keeps_counts(panel, device))
			continue;
		row = canvas_take_top(&canvas, 1);
		line.width = 0;
		line_metric_in(&line, RATE_WIDTH, context, driver_counts.metric, device, FORM_FULL);
		line_metric_in(&line, RATE_WIDTH + 2, context, driver_counts.plus, device,
			       FORM_FULL);
		canvas_line(canvas_take_right(&row, line.width), 0, 0, &line);
		line.width = 0;
		line_device(&line, device_at(context, device), false);
		canvas_line(row, 0, 0, &line);
	}
	if (canvas.height > 1)
		draw_meter_graph(canvas, context, &driver_counts, panel->socket,
				 meter_shared_top(context, &driver_counts, view_sockets(context)));
}

const struct section driver_counts_section = {
	.title = "IO",
	.view = "io",
	.metric = "device.write",
	.unless = "pcie.in.write",
	.kinds = KIND(PLACE_STACK),
	.globs = "device.read,device.write",
	.right = true,
	.measure = driver_counts_measure,
	.draw = driver_counts_draw,
};

/* These sections of the Overview show each stack's DMA, or else the drivers' byte counts. */
#include <math.h>

#include "views/overview/section.h"
#include "views/widgets/devices.h"

enum { LEAST_STACKS = 2, NAME_WIDTH = 40, SHARE_ROW_WIDTH = 44, RATE_WIDTH = 10 };

static struct place_range stacks_of(const struct panel *panel)
{
	return places_in(panel->context->machine, panel->socket, PLACE_STACK);
}

/* A device that is alone on its stack needs no row of its own, as the stack's row names it. */
static bool is_listed_device(const struct panel *panel, const struct place *device)
{
	int behind_ports = 0;

	if (!panel->alone || device->parent->kind != PLACE_PORT)
		return false;
	FOR_EACH_PLACE(other, devices_in(panel->context, device->parent->parent))
		behind_ports += other->parent->kind == PLACE_PORT;
	return behind_ports > 1;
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
	return (struct demand){ { int_clamp(stacks, footer, LEAST_STACKS), stacks + footer,
				  stacks + devices + footer } };
}

static bool is_marked(const struct view_context *context, const struct place *stack)
{
	bool marked = findings_about(context->findings, NULL, stack) != NULL;

	FOR_EACH_PLACE(port, places_in(context->machine, stack, PLACE_PORT))
		marked |= findings_about(context->findings, NULL, port) != NULL;
	FOR_EACH_PLACE(device, devices_in(context, stack))
		marked |= findings_about(context->findings, NULL, device) != NULL;
	return marked;
}

/* A stack with a finding matters more than any other, and then the busier one does. */
static double importance(const struct view_context *context, const struct place *stack)
{
	double rate = fmax(view_number(context, link_use_meter(context, stack).metric, stack), 0);

	return is_marked(context, stack) ? rate : -1 / (1 + rate);
}

/* Returns how many of the socket's listed stacks matter more than this one. */
static int rank_of(const struct panel *panel, const struct place *stack)
{
	double own = importance(panel->context, stack);
	int rank = 0;

	FOR_EACH_PLACE(other, stacks_of(panel)) {
		double others = importance(panel->context, other);

		if (others > own || (others == own && other < stack))
			rank += stack_is_used(panel->context, other);
	}
	return rank;
}

/* Names a stack by its main device, or by its bus if it has none. */
static void line_stack(struct line *line, const struct view_context *context,
		       const struct place *stack)
{
	if (devices_in(context, stack).count == 0)
		line_printf(line, ROLE_TEXT, "%s ", place_short_name(stack));
	line_contents(line, context, stack, false);
}

static void draw_stack(struct canvas *canvas, const struct panel *panel, const struct place *stack)
{
	const struct view_context *context = panel->context;
	struct meter meter = link_use_meter(context, stack);
	bool has_link = view_number(context, meter.ceiling, stack) > 0;
	double top = has_link ? meter_top(context, &meter, stack)
			      : meter_shared_top(context, &meter, stacks_of(panel));
	struct canvas row = canvas_take_top(canvas, 1);
	struct line name = { 0 };
	struct line values = { 0 };

	line_add(&name, ROLE_ALERT, is_marked(context, stack) ? "▲" : "");
	line_stack(&name, context, stack);
	canvas_line(canvas_take_left(&row, int_min(row.width * 2 / 5, NAME_WIDTH)), 0, 0, &name);
	canvas_take_left(&row, 1);
	if (canvas->width >= SHARE_ROW_WIDTH) {
		double share = view_number(context, meter.metric, stack) / top;

		if (has_link && share <= 1 && !context->baseline)
			line_printf(&values, ROLE_NUMBER, "%4.0f%%", 100 * share);
		line_pad(&values, 5);
	}
	line_metric_in(&values, RATE_WIDTH, context, meter.metric, stack,
		       FORM_FULL | FORM_UNMARKED);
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
		/* A stack with a finding comes first, because a nearly idle one may hit less often.
		 */
		double hit = view_number(context, "iommu.iotlb_hit", stack) -
			     (findings_about(context->findings, "iommu", stack) != NULL);

		if (hit < least && stack_is_used(context, stack)) {
			least = hit;
			lowest = stack;
		}
	}
	line_item(&line, context,
		  lowest == panel->socket || least < 0 ? "IOTLB hit " : "lowest IOTLB hit ",
		  "iommu.iotlb_hit", lowest, FORM_FULL);
	if (lowest != panel->socket) {
		line_add(&line, ROLE_LABEL, " on ");
		line_stack(&line, context, lowest);
	} else if (mode <= IOMMU_PASS_THROUGH) {
		line_add(&line, ROLE_LABEL, mode == IOMMU_NONE ? ": no IOMMU" : ": pass-through");
	}
	canvas_line(row, 0, 0, &line);
}

static void stacks_draw(const struct panel *panel)
{
	struct demand demand = stacks_measure(panel);
	struct canvas canvas = panel->canvas;
	bool whole = canvas.height >= demand.rows[LEVEL_PLAIN];
	int spare = canvas.height - demand.rows[LEVEL_PLAIN];
	int rows = canvas.height;

	line_add(panel->note, ROLE_LABEL,
		 value_estimated(view_value(panel->context, "pcie.in.write", panel->socket)) ? "~"
											     : "");
	line_add(panel->note, ROLE_LABEL,
		 canvas.width >= SHARE_ROW_WIDTH ? "memory DMA, % of link"
						 : "DMA, bar is link use");
	if (whole && view_has(panel->context, "iommu.iotlb_hit"))
		draw_lowest_hit(canvas_take_bottom(&canvas, 1), panel);
	FOR_EACH_PLACE(stack, stacks_of(panel)) {
		if (!stack_is_used(panel->context, stack) ||
		    (!whole && rank_of(panel, stack) >= rows))
			continue;
		draw_stack(&canvas, panel, stack);
		FOR_EACH_PLACE(device, devices_in(panel->context, stack)) {
			struct line name = { 0 };
			struct line link = { 0 };
			struct canvas row;

			if (!is_listed_device(panel, device) || spare-- <= 0)
				continue;
			row = canvas_take_top(&canvas, 1);
			line_link(&link, panel->context, device);
			canvas_line_right(canvas_take_right(&row, link.width + 1), 0, &link);
			line_pad(&name, 2);
			line_device(&name, device_at(panel->context, device), true);
			line_printf(&name, ROLE_LABEL, " at %s", pci_short_name(device));
			canvas_line(row, 0, 0, &name);
		}
	}
}

const struct section stacks_section = {
	.title = "IO",
	.view = "io",
	.metric = "pcie.in.write",
	.kinds = KIND(PLACE_STACK),
	/* Peer-to-peer traffic is left to the IO screen, because counting it would multiplex. */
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
	return (struct demand){ { 1 + int_min(count, LEAST_STACKS), 1 + count, 1 + count } };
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
}

const struct section driver_counts_section = {
	.title = "IO",
	.view = "io",
	.metric = "device.write",
	.unless = "pcie.in.write",
	.kinds = KIND(PLACE_STACK),
	.globs = "device.read,device.write",
	.right = true,
	.graph = &driver_counts,
	.measure = driver_counts_measure,
	.draw = driver_counts_draw,
};

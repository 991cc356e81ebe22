/* These sections of the Overview show CPU load, top-down, and the kernel's software events. */
#include "views/overview/section.h"
#include "views/widgets/slots.h"

enum { LABEL_WIDTH = 6, CPU_METER_WIDTH = 17, BAR_LABEL_WIDTH = 16 };

static const struct meter busy = { .metric = "cpu.busy" };

static const struct meter kernel_meters[] = {
	{ .metric = "os.context_switches" },
	{ .metric = "os.migrations" },
	{ .metric = "os.page_faults" },
};

/* A -p or -G target may run on any socket, so every socket's panel then shows the system total. */
static const struct place *counted_in(const struct panel *panel)
{
	const struct machine *machine = panel->context->machine;

	return machine->target_count > 0 ? machine->places : panel->socket;
}

static struct place_range cpus_of(const struct panel *panel)
{
	return places_in(panel->context->machine, panel->socket, PLACE_CPU);
}

static int meters_across(const struct panel *panel)
{
	return int_max((panel->canvas.width + 1) / (CPU_METER_WIDTH + 1), 1);
}

static struct demand processor_measure(const struct panel *panel)
{
	int cpus = (int)cpus_of(panel).count;
	int strip = strip_height(cpus, panel->canvas.width - LABEL_WIDTH);
	int meters = int_groups(cpus, meters_across(panel));
	int least = view_has(panel->context, slot_kinds[0].metric) ? 3 : 1;

	if (view_has(panel->context, "cha.requests"))
		return (struct demand){ least, least + panel->alone * (least - 1),
					2 * least - 1 + strip,
					panel->context->height >= TALL_SCREEN };
	return (struct demand){ least, least + (meters <= 2 ? meters : strip), least + meters, 2 };
}

/* `room` runs from 3 for the widest legend to 0, where an estimate's ~ replaces the space. */
static void line_slot_legend(struct line *line, const struct panel *panel, int room)
{
	for (size_t i = 0; i < SLOT_KINDS; i++) {
		line_add(line, ROLE_TEXT, i == 0 ? "" : room > 2 ? "  " : " ");
		line_add(line, slot_kinds[i].role, slot_kinds[i].symbol);
		line_printf(line, ROLE_LABEL, "%s%.*s%s", room > 2 ? " " : "",
			    room > 1 || i > 0 ? 6 : 3, slot_kinds[i].label, room > 0 ? " " : "");
		line_metric(line, panel->context, slot_kinds[i].metric, counted_in(panel),
			    FORM_POINTS);
		if (findings_about(panel->context->findings, slot_kinds[i].metric,
				   counted_in(panel)))
			line_add(line, ROLE_ALERT, "▲");
	}
}

static void draw_slots_stacked(struct canvas *canvas, const struct panel *panel)
{
	struct canvas row = canvas_take_top(canvas, 1);
	struct value shares[SLOT_KINDS];
	struct line legend = { 0 };

	for (size_t i = 0; i < SLOT_KINDS; i++)
		shares[i] = view_value(panel->context, slot_kinds[i].metric, counted_in(panel));
	canvas_text(canvas_take_left(&row, LABEL_WIDTH), 0, 0, ROLE_LABEL, "slots");
	draw_slot_shares(row, shares);
	for (int room = 3; room >= 0 && (room == 3 || legend.width > canvas->width); room--) {
		legend.width = 0;
		line_slot_legend(&legend, panel, room);
	}
	canvas_line(canvas_take_top(canvas, 1), 0, 0, &legend);
}

static void draw_slots_apart(struct canvas *canvas, const struct panel *panel)
{
	for (size_t i = 0; i < SLOT_KINDS; i++) {
		const char *metric = slot_kinds[i].metric;
		struct line label = { 0 };
		struct line values = { 0 };

		line_add(&label, ROLE_LABEL, view_title(panel->context, metric));
		line_pad(&label, BAR_LABEL_WIDTH - 1);
		line_metric_in(&values, 4, panel->context, metric, counted_in(panel), FORM_PERCENT);
		line_add(&values, ROLE_ALERT,
			 findings_about(panel->context->findings, metric, panel->socket) ? " ▲"
											 : "  ");
		draw_bar(take_meter_row(canvas, &label, &values), slot_kinds[i].role,
			 view_value(panel->context, metric, counted_in(panel)), 1);
	}
}

/* Draws a bar per CPU, as htop does, in as few columns as the height allows. */
static void draw_cpu_meters(struct canvas *canvas, const struct panel *panel)
{
	struct place_range cpus = cpus_of(panel);
	int count = (int)cpus.count;
	int columns = int_clamp(int_groups(count, int_max(canvas->height / 2, 1)), 1,
				meters_across(panel));
	int rows = int_groups(count, columns);
	int pitch = (canvas->width + 1) / columns;
	struct canvas grid = canvas_take_top(canvas, rows);

	for (int i = 0; i < count; i++) {
		struct canvas cell = canvas_part(grid, i / rows * pitch, i % rows, pitch - 1, 1);
		struct line label = { 0 };
		struct line value = { 0 };

		line_printf(&label, ROLE_LABEL, "%4d ", cpus.first[i].number);
		line_metric_in(&value, 4, panel->context, busy.metric, &cpus.first[i],
			       FORM_PERCENT);
		draw_meter_bar(take_meter_row(&cell, &label, &value), panel->context, &busy,
			       &cpus.first[i], 1);
	}
}

static void processor_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;
	int cpus = (int)cpus_of(panel).count;
	int bands = strip_height(cpus, canvas.width - LABEL_WIDTH);
	struct line label = { 0 };
	struct line values = { 0 };

	line_add(&label, ROLE_LABEL, "busy ");
	line_metric_in(&values, 4, context, busy.metric, panel->socket, FORM_PERCENT);
	if (view_has(context, "cpu.ipc")) {
		line_targets(panel->note, context, "IPC, slots: ");
		line_add(&values, ROLE_LABEL, "  IPC");
		line_metric_in(&values, 6, context, "cpu.ipc", counted_in(panel), FORM_FULL);
	}
	draw_meter_bar(take_meter_row(&canvas, &label, &values), context, &busy, panel->socket, 1);
	line_item(panel->note, context, "", "cpu.freq", counted_in(panel), FORM_FULL);
	line_item(panel->note, context, "", "power.package", panel->socket, FORM_FULL);
	line_separate(panel->note);
	line_printf(panel->note, ROLE_LABEL, "%d CPUs", cpus);
	if (view_has(context, slot_kinds[0].metric)) {
		/* On a machine with no uncore PMU, the CPUs matter more than a bar per category. */
		if (canvas.height - (view_has(context, "cha.requests") ? 0 : bands) >= SLOT_KINDS)
			draw_slots_apart(&canvas, panel);
		else
			draw_slots_stacked(&canvas, panel);
	}
	if (canvas.height >= int_groups(cpus, meters_across(panel))) {
		draw_cpu_meters(&canvas, panel);
	} else if (canvas.height >= bands) {
		struct distribution dist =
			distribution_of(context, busy.metric, panel->socket, PLACE_CPU);
		struct canvas strip = canvas_take_top(&canvas, bands);

		dist.top = 1;
		canvas_text(canvas_take_left(&strip, LABEL_WIDTH), 0, 0, ROLE_LABEL, "CPUs");
		draw_strip(strip, context, &dist);
	}
	if (canvas.height > 1)
		draw_meter_graph(canvas, context, &busy, panel->socket, 1);
}

const struct section processor_section = {
	.view = "topdown",
	.metric = "cpu.busy",
	.measure = processor_measure,
	.draw = processor_draw,
};

static struct demand kernel_measure(const struct panel *panel)
{
	const int count = ARRAY_SIZE(kernel_meters);

	(void)panel;
	return (struct demand){ count, count, count, 1 };
}

static void kernel_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;
	int height = canvas.height / (int)ARRAY_SIZE(kernel_meters);

	line_targets(panel->note, context, "only ");
	line_separate(panel->note);
	line_add(panel->note, ROLE_LABEL, "software events");
	for (size_t i = 0; i < ARRAY_SIZE(kernel_meters); i++) {
		const struct meter *meter = &kernel_meters[i];
		struct canvas part = canvas_take_top(&canvas, int_max(height, 1));
		double top = counted_in(panel) == panel->socket
				     ? meter_shared_top(context, meter, view_sockets(context))
				     : meter_top(context, meter, counted_in(panel));
		struct line label = { 0 };

		line_add(&label, ROLE_LABEL, view_title(context, meter->metric));
		line_metric_in(&label, BAR_LABEL_WIDTH + 10 - label.width, context, meter->metric,
			       counted_in(panel), FORM_FULL);
		canvas_line(part, 0, 0, &label);
		if (height >= GRAPH_HEIGHT)
			draw_meter_graph(canvas_take_bottom(&part, height - 1), context, meter,
					 counted_in(panel), top);
		else
			draw_meter_history(canvas_take_right(&part, part.width - label.width - 1),
					   context, meter, counted_in(panel), top);
	}
}

const struct section kernel_section = {
	.title = "Kernel",
	.view = "procs",
	.metric = "os.context_switches",
	.unless = "cha.requests",
	.globs = "os.context_switches,os.migrations,os.page_faults",
	.measure = kernel_measure,
	.draw = kernel_draw,
};

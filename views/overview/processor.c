/* The Overview's sections on the CPUs: load, top-down, and what the kernel counts. */
#include "views/overview/section.h"
#include "views/widgets/slots.h"

enum { LABEL_WIDTH = 6, CPU_METER_WIDTH = 17, BAR_LABEL_WIDTH = 16 };

static const struct gauge busy = { .metric = "cpu.busy" };

static const struct gauge kernel_gauges[] = {
	{ .metric = "os.context_switches" },
	{ .metric = "os.migrations" },
	{ .metric = "os.page_faults" },
};

/* What -p or -G follows may run on any socket, so each socket's panel shows all of it. */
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

static void draw_busy(struct canvas *canvas, const struct panel *panel)
{
	struct line label = { 0 };
	struct line figures = { 0 };

	line_add(&label, ROLE_LABEL, "busy ");
	line_figure_in(&figures, 4, panel->context, busy.metric, panel->socket, FORM_PERCENT);
	if (view_has(panel->context, "cpu.ipc")) {
		line_add(&figures, ROLE_LABEL, "  IPC");
		line_figure_in(&figures, 6, panel->context, "cpu.ipc", counted_in(panel),
			       FORM_FULL);
	}
	draw_gauge_meter(take_meter_row(canvas, &label, &figures), panel->context, &busy,
			 panel->socket, 1);
}

/* With `room` from 3 down to 0, at which an estimate's ~ has to do for a space. */
static void line_slot_legend(struct line *line, const struct panel *panel, int room)
{
	for (size_t i = 0; i < SLOT_KINDS; i++) {
		line_add(line, ROLE_TEXT, i == 0 ? "" : room > 2 ? "  " : " ");
		line_add(line, slot_kinds[i].role, slot_kinds[i].symbol);
		line_printf(line, ROLE_LABEL, "%s%.*s%s", room > 2 ? " " : "",
			    room > 1 || i > 0 ? 6 : 3, slot_kinds[i].label, room > 0 ? " " : "");
		line_figure(line, panel->context, slot_kinds[i].metric, counted_in(panel),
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
		struct line figures = { 0 };

		line_add(&label, ROLE_LABEL, view_title(panel->context, metric));
		line_pad(&label, BAR_LABEL_WIDTH - 1);
		line_figure_in(&figures, 4, panel->context, metric, counted_in(panel),
			       FORM_PERCENT);
		line_add(&figures, ROLE_ALERT,
			 findings_about(panel->context->findings, metric, panel->socket) ? " ▲"
											 : "  ");
		draw_bar(take_meter_row(canvas, &label, &figures), slot_kinds[i].role,
			 view_value(panel->context, metric, counted_in(panel)), 1);
	}
}

/* A meter for each CPU, as in htop, in as few columns as the height allows. */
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
		struct line figure = { 0 };

		line_printf(&label, ROLE_LABEL, "%4d ", cpus.first[i].number);
		line_figure_in(&figure, 4, panel->context, busy.metric, &cpus.first[i],
			       FORM_PERCENT);
		draw_gauge_meter(take_meter_row(&cell, &label, &figure), panel->context, &busy,
				 &cpus.first[i], 1);
	}
}

static void draw_cpu_strip(struct canvas *canvas, const struct panel *panel)
{
	struct distribution spread =
		distribution_of(panel->context, busy.metric, panel->socket, PLACE_CPU);
	int bands = strip_height(spread.count, canvas->width - LABEL_WIDTH);
	struct canvas strip;

	if (canvas->height < bands)
		return;
	spread.top = 1;
	strip = canvas_take_top(canvas, bands);
	canvas_text(canvas_take_left(&strip, LABEL_WIDTH), 0, 0, ROLE_LABEL, "CPUs");
	draw_strip(strip, panel->context, &spread);
}

static void processor_draw(const struct panel *panel)
{
	struct canvas canvas = panel->canvas;

	if (view_has(panel->context, "cpu.ipc"))
		line_targets(panel->note, panel->context, "IPC, slots: ");
	line_item(panel->note, panel->context, "", "cpu.freq", counted_in(panel), FORM_FULL);
	line_item(panel->note, panel->context, "", "power.package", panel->socket, FORM_FULL);
	line_separate(panel->note);
	line_printf(panel->note, ROLE_LABEL, "%zu CPUs", cpus_of(panel).count);
	draw_busy(&canvas, panel);
	if (view_has(panel->context, slot_kinds[0].metric)) {
		/* With no uncore to show, the CPUs come before a bar for each share. */
		int kept = view_has(panel->context, "cha.requests")
				   ? 0
				   : strip_height((int)cpus_of(panel).count,
						  canvas.width - LABEL_WIDTH);

		if (canvas.height - kept >= SLOT_KINDS)
			draw_slots_apart(&canvas, panel);
		else
			draw_slots_stacked(&canvas, panel);
	}
	if (canvas.height >= int_groups((int)cpus_of(panel).count, meters_across(panel)))
		draw_cpu_meters(&canvas, panel);
	else
		draw_cpu_strip(&canvas, panel);
	if (canvas.height > 1)
		draw_gauge_graph(canvas, panel->context, &busy, panel->socket, 1);
}

const struct section processor_section = {
	.view = "topdown",
	.metric = "cpu.busy",
	.measure = processor_measure,
	.draw = processor_draw,
};

static struct demand kernel_measure(const struct panel *panel)
{
	const int count = ARRAY_SIZE(kernel_gauges);

	(void)panel;
	return (struct demand){ count, count, count, 1 };
}

static void kernel_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;
	int height = canvas.height / (int)ARRAY_SIZE(kernel_gauges);

	line_targets(panel->note, context, "only ");
	line_separate(panel->note);
	line_add(panel->note, ROLE_LABEL, "software events");
	for (size_t i = 0; i < ARRAY_SIZE(kernel_gauges); i++) {
		const struct gauge *gauge = &kernel_gauges[i];
		struct canvas part = canvas_take_top(&canvas, int_max(height, 1));
		double top = counted_in(panel) == panel->socket
				     ? gauge_shared_top(context, gauge, view_sockets(context))
				     : gauge_top(context, gauge, counted_in(panel));
		struct line label = { 0 };

		line_add(&label, ROLE_LABEL, view_title(context, gauge->metric));
		line_figure_in(&label, BAR_LABEL_WIDTH + 10 - label.width, context, gauge->metric,
			       counted_in(panel), FORM_FULL);
		canvas_line(part, 0, 0, &label);
		if (height >= GRAPH_HEIGHT)
			draw_gauge_graph(canvas_take_bottom(&part, height - 1), context, gauge,
					 counted_in(panel), top);
		else
			draw_gauge_history(canvas_take_right(&part, part.width - label.width - 1),
					   context, gauge, counted_in(panel), top);
	}
}

const struct section kernel_section = {
	.title = "Kernel",
	.view = "procs",
	.metric = "os.context_switches",
	.unless = "cha.requests",
	.wants = "os.context_switches,os.migrations,os.page_faults",
	.measure = kernel_measure,
	.draw = kernel_draw,
};

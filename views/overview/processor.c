/* These sections of the Overview show CPU load, top-down, and the kernel's software events. */
#include "backend/base/format.h"
#include "views/overview/cells.h"
#include "views/overview/section.h"
#include "views/widgets/slots.h"

enum { LABEL_WIDTH = 6, BAR_LABEL_WIDTH = 16, LEGEND_WIDTH = 12 };

#define NOTABLE_THROTTLING 0.05

static const struct meter busy = { .metric = "cpu.busy" };

/* These are the shares of CPU time that do not run the workload. */
static const struct meter time_kinds[] = {
	{ .metric = "cpu.system" },
	{ .metric = "cpu.softirq" },
	{ .metric = "cpu.steal" },
};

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

static int cpu_count(const struct panel *panel)
{
	return (int)places_in(panel->context->machine, panel->socket, PLACE_CPU).count;
}

static struct demand processor_measure(const struct panel *panel)
{
	int width = panel->canvas.width - LABEL_WIDTH;
	int cells = cell_rows(cpu_count(panel), width);
	int slots = view_has(panel->context, slot_kinds[0].metric);
	/* With no uncore PMU, there is room to give each CPU its value. */
	int full = view_has(panel->context, "cha.requests") ? cells
							    : tile_rows(cpu_count(panel), width);

	return (struct demand){ { 2 + slots, 1 + int_min(cells, 2) + 2 * slots,
				  1 + full + SLOT_KINDS * slots } };
}

/* Returns the rows for top-down: a stacked bar, that and its legend, or a bar per category. */
static int slot_rows(const struct panel *panel)
{
	struct demand demand = processor_measure(panel);

	if (!view_has(panel->context, slot_kinds[0].metric))
		return 0;
	if (panel->canvas.height >= demand.rows[LEVEL_FULL])
		return SLOT_KINDS;
	return panel->canvas.height >= demand.rows[LEVEL_PLAIN] ? 2 : 1;
}

static void line_slot(struct line *line, const struct panel *panel, const struct slot_kind *kind,
		      enum form form)
{
	bool marked = findings_about(panel->context->findings, kind->metric, counted_in(panel));

	line_add(line, ROLE_TEXT, line->width > 0 ? " " : "");
	line_add(line, kind->role, kind->symbol);
	line_printf(line, ROLE_LABEL, " %s ", kind->label);
	line_metric(line, panel->context, kind->metric, counted_in(panel), form);
	line_add(line, ROLE_ALERT, marked ? "▲" : "");
}

/* The largest kind of stall is named beside the bar, and the other categories below it. */
static void draw_slots_stacked(struct canvas canvas, const struct panel *panel)
{
	struct value shares[SLOT_KINDS];
	size_t worst = SLOT_KINDS - 1;
	struct line label = { 0 };
	struct line beside = { 0 };
	struct line below = { 0 };

	for (size_t i = 0; i < SLOT_KINDS; i++)
		shares[i] = view_value(panel->context, slot_kinds[i].metric, counted_in(panel));
	for (size_t i = 1; i < SLOT_KINDS; i++)
		if (value_number(shares[i]) > value_number(shares[worst]))
			worst = i;
	line_slot(&beside, panel, &slot_kinds[worst], FORM_PERCENT);
	for (size_t i = 0; i < SLOT_KINDS && canvas.height > 1; i++)
		if (i != worst)
			line_slot(&below, panel, &slot_kinds[i], FORM_PERCENT | FORM_UNMARKED);
	line_add(&label, ROLE_LABEL, "slots");
	line_pad(&beside, LEGEND_WIDTH);
	draw_slot_shares(take_meter_row(&canvas, &label, &beside), shares);
	canvas_line(canvas, int_clamp(canvas.width - below.width, 0, LABEL_WIDTH), 0, &below);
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

/* Names what slows the socket's clock most, if anything does for long enough to matter. */
static void line_throttling(const struct panel *panel)
{
	static const char *const causes[][2] = { { "throttle.power", "power-throttled " },
						 { "throttle.thermal", "heat-throttled " },
						 { "throttle.prochot", "PROCHOT " } };
	const char *const *worst = NULL;
	double most = NOTABLE_THROTTLING;

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		double share = view_number(panel->context, causes[i][0], panel->socket);

		if (share > most) {
			most = share;
			worst = causes[i];
		}
	}
	if (!worst)
		return;
	line_separate(panel->note);
	line_add(panel->note,
		 findings_about(panel->context->findings, worst[0], panel->socket) ? ROLE_ALERT
										   : ROLE_LABEL,
		 worst[1]);
	line_metric(panel->note, panel->context, worst[0], panel->socket, FORM_PERCENT);
}

static void processor_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;
	struct canvas slots = canvas_take_bottom(&canvas, slot_rows(panel));
	struct distribution cpus = distribution_of(context, busy.metric, panel->socket, PLACE_CPU);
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
	line_throttling(panel);
	line_item(panel->note, context, "", "cpu.freq", counted_in(panel), FORM_FULL);
	line_item(panel->note, context, "", "power.package", panel->socket, FORM_FULL);
	line_separate(panel->note);
	line_printf(panel->note, ROLE_LABEL, "%d CPU%s", cpu_count(panel),
		    plural((uint64_t)cpu_count(panel)));
	cpus.top = 1;
	canvas_text(canvas_take_left(&canvas, LABEL_WIDTH), 0, 0, ROLE_LABEL, "CPUs");
	draw_cells(canvas, context, &cpus, true);
	if (slots.height == SLOT_KINDS)
		draw_slots_apart(&slots, panel);
	else if (slots.height > 0)
		draw_slots_stacked(slots, panel);
}

const struct section processor_section = {
	.view = "topdown",
	.metric = "cpu.busy",
	.graph = &busy,
	.graph_label = "busy",
	.measure = processor_measure,
	.draw = processor_draw,
};

static struct demand kernel_measure(const struct panel *panel)
{
	const int count = ARRAY_SIZE(kernel_meters);
	int all = count +
		  (view_has(panel->context, time_kinds[0].metric) ? ARRAY_SIZE(time_kinds) : 0);

	return (struct demand){ { count, all, all } };
}

static void line_titled(struct line *line, const struct view_context *context, const char *metric,
			const struct place *place)
{
	line_add(line, ROLE_LABEL, view_title(context, metric));
	line_metric_in(line, BAR_LABEL_WIDTH + 10 - line->width, context, metric, place, FORM_FULL);
}

static void kernel_draw(const struct panel *panel)
{
	const struct view_context *context = panel->context;
	struct canvas canvas = panel->canvas;

	line_targets(panel->note, context, "only ");
	line_separate(panel->note);
	line_add(panel->note, ROLE_LABEL, "software events");
	for (size_t i = 0; i < ARRAY_SIZE(kernel_meters); i++) {
		const struct meter *meter = &kernel_meters[i];
		struct canvas part = canvas_take_top(&canvas, 1);
		double top = counted_in(panel) == panel->socket
				     ? meter_shared_top(context, meter, view_sockets(context))
				     : meter_top(context, meter, counted_in(panel));
		struct line label = { 0 };

		line_titled(&label, context, meter->metric, counted_in(panel));
		canvas_line(part, 0, 0, &label);
		draw_meter_history(canvas_take_right(&part, part.width - label.width - 1), context,
				   meter, counted_in(panel), top);
	}
	for (size_t i = 0; i < ARRAY_SIZE(time_kinds) && canvas.height > 0; i++) {
		struct line label = { 0 };

		line_titled(&label, context, time_kinds[i].metric, panel->socket);
		draw_meter_bar(take_meter_row(&canvas, &label, &(struct line){ 0 }), context,
			       &time_kinds[i], panel->socket, 1);
	}
}

const struct section kernel_section = {
	.title = "Kernel",
	.view = "events",
	.metric = "os.context_switches",
	.unless = "cha.requests",
	.globs =
		"os.context_switches,os.migrations,os.page_faults,cpu.system,cpu.softirq,cpu.steal",
	.measure = kernel_measure,
	.draw = kernel_draw,
};

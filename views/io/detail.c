/* Draws one PCIe stack in detail: its traffic, and each stage of its IOMMU's translation. */
#include "views/io/detail.h"

#include <string.h>

#include "views/draw/frame.h"
#include "views/draw/meter.h"
#include "views/widgets/devices.h"

enum { PCIE_LABEL_WIDTH = 10, FUNNEL_LABEL_WIDTH = 18, FIELD_WIDTH = 11, SHARE_WIDTH = 20 };
enum {
	LEAST_PCIE_WIDTH = 33,
	ROOMY_PCIE = 44,
	ROOMY_FUNNEL = 55,
	WIDE_FUNNEL = 70,
	HITS_WIDTH = 15
};
enum { GRAPH_FRAME_HEIGHT = 5 };

/* A row with no metric is a heading. A row with no ceiling is counted only per socket. */
static const struct {
	const char *label;
	struct meter meter;
} pcie_rows[] = {
	{ "to device", { "pcie.in.read", .ceiling = "pcie.capacity", .role = ROLE_READ } },
	{ "to memory", { "pcie.in.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE } },
	{ "peer read", { "pcie.peer.read", .ceiling = "pcie.capacity", .role = ROLE_READ } },
	{ "peer write", { "pcie.peer.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE } },
	{ "MMIO read", { "pcie.out.read", .ceiling = "pcie.capacity", .role = ROLE_READ } },
	{ "MMIO write", { "pcie.out.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE } },
	{ "Socket's DMA", { 0 } },
	{ "L3 rd miss", { "ddio.read_miss", .role = ROLE_READ } },
	{ "L3 wr miss", { "ddio.write_miss", .role = ROLE_WRITE } },
	{ "remote", { .metric = "pcie.remote" } },
	{ "read wait", { "pcie.read_latency", .role = ROLE_READ } },
	{ "write wait", { "pcie.write_latency", .role = ROLE_WRITE } },
};

/* Page-walk cache levels are named by what an entry spans, as Intel's names vary by generation. */
static const struct funnel_stage {
	const char *label;
	const char *metric;
	const char *above; /* the metric that this stage is shown as a share of */
	const char *above_name;
	const char *hits; /* the hit metric, for a page-walk cache level */
} funnel[] = {
	{ "lookups", "iommu.lookups", NULL, NULL, NULL },
	{ "├ hit, 4K page", "iommu.iotlb_hits.4k", "iommu.lookups", "lookups", NULL },
	{ "├ hit, 2M page", "iommu.iotlb_hits.2m", "iommu.lookups", "lookups", NULL },
	{ "├ hit, 1G page", "iommu.iotlb_hits.1g", "iommu.lookups", "lookups", NULL },
	{ "└ IOTLB miss", "iommu.iotlb_misses", "iommu.lookups", "lookups", NULL },
	{ "  └ walk: 2M miss", "iommu.pwc.2m.misses", "iommu.iotlb_misses", "misses",
	  "iommu.pwc.2m.hits" },
	{ "    └ 1G miss", "iommu.pwc.1g.misses", "iommu.pwc.2m.misses", "2M misses",
	  "iommu.pwc.1g.hits" },
	{ "      └ 512G miss", "iommu.pwc.512g.misses", "iommu.pwc.1g.misses", "1G misses",
	  "iommu.pwc.512g.hits" },
	{ "memory reads", "iommu.mem_reads", NULL, NULL, NULL },
};

static const char *const mode_names[] = {
	[IOMMU_NONE] = "not in use",
	[IOMMU_PASS_THROUGH] = "pass-through",
	[IOMMU_LAZY] = "DMA, lazy",
	[IOMMU_STRICT] = "DMA, strict",
	[IOMMU_UNMANAGED] = "VFIO or a guest",
};

static const char *const mapping_names[] = {
	[MAPPING_NONE] = "bus and box not matched",	 [MAPPING_KERNEL] = "mapped by the kernel",
	[MAPPING_REGISTERS] = "mapped by PCI registers", [MAPPING_CONFIG] = "mapped by the config",
	[MAPPING_PAIRED] = "paired by its counts",
};

static const struct meter iio_graphs[] = {
	{ "pcie.in.read", .ceiling = "pcie.capacity", .role = ROLE_READ },
	{ "pcie.in.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE },
	{ .metric = "iommu.iotlb_misses" },
	{ .metric = "iommu.iotlb_hit" },
	{ 0 },
};

static const struct meter driver_graphs[] = {
	{ "device.read", .role = ROLE_READ },
	{ "device.write", .role = ROLE_WRITE },
	{ 0 },
};

/* The queue shares the heading's row, because a terminal of 24 lines has none to spare. */
static void draw_heading(struct canvas row, const struct view_context *context, const char *label,
			 const struct place *socket)
{
	struct line queue = { 0 };

	canvas_text(row, 0, 0, ROLE_LABEL, label);
	if (!view_has(context, "pcie.write_queue"))
		return;
	line_metric(&queue, context, "pcie.write_queue", socket, FORM_FULL);
	line_add(&queue, ROLE_LABEL,
		 row.width >= ROOMY_PCIE ? " written lines in flight" : " in flight");
	canvas_line(row, row.width - queue.width, 0, &queue);
}

static void draw_pcie(struct canvas frame, const struct view_context *context,
		      const struct place *stack)
{
	const struct stack *info = &context->machine->stacks[stack->item];
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_TITLE, place_short_name(stack));
	if (view_number(context, "pcie.capacity", stack) > 0)
		line_item(&note, context, "link ", "pcie.capacity", stack, FORM_FULL);
	inside = draw_frame(frame, &title, &note);
	for (size_t i = 0; i < ARRAY_SIZE(pcie_rows); i++) {
		const struct meter *meter = &pcie_rows[i].meter;
		const struct place *place =
			meter->ceiling || !stack->socket ? stack : stack->socket;
		struct canvas row;

		if (meter->metric && !view_has(context, meter->metric))
			continue;
		row = canvas_take_top(&inside, 1);
		if (!meter->metric) {
			draw_heading(row, context, pcie_rows[i].label, place);
			continue;
		}
		canvas_text(row, 0, 0, ROLE_TEXT, pcie_rows[i].label);
		canvas_take_left(&row, PCIE_LABEL_WIDTH + 1);
		draw_metric(canvas_take_right(&row, FIELD_WIDTH), context, meter->metric, place,
			    FORM_FULL | FORM_UNMARKED);
		/* A latency has no ceiling to draw a bar against. */
		if (strcmp(view_unit(context, meter->metric), "ns") != 0)
			draw_meter_bar(row, context, meter, place,
				       meter_top(context, meter, place));
	}
	note.width = 0;
	if (info->box >= 0)
		line_printf(&note, ROLE_LABEL, "iio%d, ", info->box);
	line_add(&note, ROLE_LABEL, mapping_names[info->box >= 0 ? info->mapping : MAPPING_NONE]);
	frame_titles(frame, frame.height - 1, &note, NULL);
}

/* A cache level's hits go beside its misses, and replace the bar if both do not fit. */
static void draw_stage(struct canvas row, const struct view_context *context, size_t index,
		       const struct place *stack)
{
	const struct funnel_stage *stage = &funnel[index];
	bool roomy = row.width >= ROOMY_FUNNEL;
	bool wide = row.width >= WIDE_FUNNEL;
	struct value value = view_value(context, stage->metric, stack);
	struct canvas cell;
	double above;

	canvas_text(canvas_take_left(&row, FUNNEL_LABEL_WIDTH), 0, 0, ROLE_TEXT, stage->label);
	draw_metric(canvas_take_left(&row, FIELD_WIDTH - 1), context, stage->metric, stack,
		    FORM_FULL | FORM_UNMARKED);
	if (index == 0 && !roomy)
		canvas_text_right(row, 0, ROLE_LABEL, "of its parent");
	cell = canvas_take_left(&row, wide || stage->hits ? HITS_WIDTH : 0);
	if (stage->hits) {
		struct line hits = { 0 };

		line_add(&hits, ROLE_LABEL, "(");
		line_metric(&hits, context, stage->hits, stack, FORM_FULL | FORM_UNMARKED);
		line_add(&hits, ROLE_LABEL, " hit)");
		canvas_line(cell, cell.width - hits.width, 0, &hits);
	}
	if (!stage->above || (stage->hits && !wide))
		return;
	canvas_take_left(&row, 1);
	cell = canvas_take_right(&row, roomy ? SHARE_WIDTH - 2 : 5);
	above = view_number(context, stage->above, stack);
	draw_bar(row, ROLE_METER, value, above);
	if (value_ok(value) && above > 0)
		canvas_printf(cell, 1, 0, ROLE_LABEL, "%3.0f%%%s%s", 100 * value.number / above,
			      roomy ? " of " : "", roomy ? stage->above_name : "");
}

static void draw_ratio(struct canvas row, const struct view_context *context, const char *label,
		       const char *metric, const struct place *stack)
{
	canvas_text(row, 0, 0, ROLE_TEXT, label);
	draw_metric(canvas_part(row, FUNNEL_LABEL_WIDTH, 0, FIELD_WIDTH - 1, 1), context, metric,
		    stack, FORM_FULL | FORM_UNMARKED);
}

static void draw_iommu(struct canvas frame, const struct view_context *context,
		       const struct place *stack, const struct place *chosen)
{
	const struct metric *walks = view_metric(context, "iommu.pwc.2m.misses");
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_ALERT, findings_about(context->findings, "iommu", stack) ? "▲ " : "");
	line_add(&title, ROLE_TITLE, "IOMMU");
	if (devices_in(context, stack).count > 0)
		line_add(&note, ROLE_NUMBER, mode_names[stack_iommu_mode(context, stack)]);
	inside = draw_frame(frame, &title, &note);
	for (size_t i = 0; i < ARRAY_SIZE(funnel); i++)
		if (view_has(context, funnel[i].metric))
			draw_stage(canvas_take_top(&inside, 1), context, i, stack);
	draw_ratio(canvas_take_top(&inside, 1), context, "reads per miss", "iommu.reads_per_miss",
		   stack);
	draw_ratio(canvas_take_top(&inside, 1), context, "misses per 4 KiB",
		   "iommu.misses_per_page", stack);
	/* An IOMMU with a PMU of its own can count each device separately. */
	if (chosen->kind == PLACE_DEVICE &&
	    value_ok(view_value(context, "iommu.device.lookups", chosen))) {
		draw_ratio(inside, context, "device's lookups", "iommu.device.lookups", chosen);
		canvas_take_left(&inside, FUNNEL_LABEL_WIDTH + FIELD_WIDTH);
		canvas_text(canvas_take_left(&inside, 4), 0, 0, ROLE_LABEL, "hit");
		draw_metric(canvas_take_left(&inside, FIELD_WIDTH), context,
			    "iommu.device.iotlb_hit", chosen, FORM_FULL);
	} else if (walks && view_value(context, walks->name, stack).state == VALUE_UNAVAILABLE) {
		canvas_printf(inside, 0, 0, ROLE_LABEL, "n/a: %s",
			      model_reason(context->model, walks, stack));
	} else if (view_has(context, "iommu.invalidations")) {
		draw_ratio(inside, context, "invalidations", "iommu.invalidations", stack);
	}
	note.width = 0;
	/* This note stands for the PCIe panel beside it too, whose numbers are also unmarked. */
	line_coverage(&note, context,
		      "iommu.lookups iommu.iotlb_misses iommu.mem_reads pcie.in.read pcie.out.read",
		      stack);
	frame_titles(frame, frame.height - 1, NULL, &note);
}

void draw_stack_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *place)
{
	const struct place *stack = place;
	struct canvas panels;

	if (!dma_metrics_of(context).from_iio) {
		draw_meter_panels(canvas, context, driver_graphs, place);
		return;
	}
	while (stack->kind != PLACE_STACK)
		stack = stack->parent;
	panels = canvas_take_top(&canvas, canvas.height >= STACK_DETAIL_HEIGHT + GRAPH_FRAME_HEIGHT
						  ? STACK_DETAIL_HEIGHT
						  : canvas.height);
	draw_pcie(canvas_take_left(&panels, int_max(panels.width * 3 / 8, LEAST_PCIE_WIDTH)),
		  context, stack);
	draw_iommu(panels, context, stack, place);
	if (canvas.height > 0)
		draw_meter_panels(canvas, context, iio_graphs, stack);
}

#include "views/io/detail.h"

#include "views/draw/frame.h"
#include "views/draw/meter.h"
#include "views/widgets/devices.h"

enum { PCIE_LABEL_WIDTH = 10, FUNNEL_LABEL_WIDTH = 18, FIELD_WIDTH = 11, SHARE_WIDTH = 20 };
enum {
	GRAPH_FRAME_HEIGHT = 5,
	ROOMY_FUNNEL = 55,
	WIDE_FUNNEL = 70,
	HITS_WIDTH = 15,
	LEAST_PCIE_WIDTH = 33
};

/* With no metric, a heading. */
static const struct {
	const char *label;
	struct gauge gauge;
} pcie_rows[] = {
	{ "DMA", { 0 } },
	{ "to device", { "pcie.in.read", .ceiling = "pcie.capacity", .role = ROLE_READ } },
	{ "to memory", { "pcie.in.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE } },
	{ "MMIO: the CPU", { 0 } },
	{ "reads", { "pcie.out.read", .ceiling = "pcie.capacity", .role = ROLE_READ } },
	{ "writes", { "pcie.out.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE } },
	{ "DDIO misses, whole socket", { 0 } },
	{ "reads", { "ddio.read_miss", .role = ROLE_READ } },
	{ "writes", { "ddio.write_miss", .role = ROLE_WRITE } },
};

/* Walk-cache levels go by the span that an entry covers, as Intel's names differ by generation. */
static const struct {
	const char *label;
	const char *metric;
	const char *above; /* the stage that its bar is a share of */
	const char *above_name;
	const char *hits; /* of a walk-cache level */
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

static const struct gauge counted_graphs[] = {
	{ "pcie.in.read", .ceiling = "pcie.capacity", .role = ROLE_READ },
	{ "pcie.in.write", .ceiling = "pcie.capacity", .role = ROLE_WRITE },
	{ .metric = "iommu.iotlb_misses" },
	{ .metric = "iommu.iotlb_hit" },
	{ 0 },
};

static const struct gauge own_graphs[] = {
	{ "device.read", .role = ROLE_READ },
	{ "device.write", .role = ROLE_WRITE },
	{ 0 },
};

static void draw_pcie_row(struct canvas row, const struct view_context *context, size_t index,
			  const struct place *stack)
{
	const struct gauge *gauge = &pcie_rows[index].gauge;
	const struct place *place = gauge->ceiling || !stack->socket ? stack : stack->socket;

	if (!gauge->metric) {
		canvas_text(row, 0, 0, ROLE_LABEL, pcie_rows[index].label);
		return;
	}
	canvas_text(canvas_take_left(&row, PCIE_LABEL_WIDTH), 0, 0, ROLE_TEXT,
		    pcie_rows[index].label);
	draw_figure(canvas_take_right(&row, FIELD_WIDTH), context, gauge->metric, place, FORM_FULL);
	draw_gauge_meter(row, context, gauge, place, gauge_top(context, gauge, place));
}

static void draw_pcie(struct canvas frame, const struct view_context *context,
		      const struct place *stack, const struct place *port)
{
	const struct stack *facts = &context->machine->stacks[stack->item];
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_TITLE, place_short_name(stack));
	if (value_number(view_value(context, "pcie.capacity", stack)) > 0)
		line_item(&note, context, "of ", "pcie.capacity", stack, FORM_FULL);
	inside = draw_frame(frame, &title, &note);
	for (size_t i = 0; i < ARRAY_SIZE(pcie_rows); i++)
		draw_pcie_row(canvas_take_top(&inside, 1), context, i, stack);
	canvas_take_top(&inside, 1);
	if (port)
		canvas_printf(inside, 0, 0, ROLE_LABEL, "root port %s", place_short_name(port));
	if (facts->box >= 0)
		canvas_printf(inside, 0, 1, ROLE_LABEL, "iio%d, %s", facts->box,
			      mapping_names[facts->mapping]);
	else
		canvas_text(inside, 0, 1, ROLE_LABEL, mapping_names[MAPPING_NONE]);
}

static void draw_hits(struct canvas cell, const struct view_context *context, const char *metric,
		      const struct place *stack)
{
	if (!metric)
		return;
	canvas_text(cell, 1, 0, ROLE_LABEL, "hit");
	draw_figure(canvas_take_right(&cell, FIELD_WIDTH - 1), context, metric, stack, FORM_FULL);
}

/* A level's hits stand beside its misses, or, with no room for both, in place of a bar. */
static void draw_stage(struct canvas row, const struct view_context *context, size_t index,
		       const struct place *stack)
{
	bool roomy = row.width >= ROOMY_FUNNEL;
	bool wide = row.width >= WIDE_FUNNEL;
	struct value value = view_value(context, funnel[index].metric, stack);
	struct canvas share;
	double above;

	canvas_text(canvas_take_left(&row, FUNNEL_LABEL_WIDTH), 0, 0, ROLE_TEXT,
		    funnel[index].label);
	draw_figure(canvas_take_left(&row, FIELD_WIDTH - 1), context, funnel[index].metric, stack,
		    FORM_FULL);
	if (index == 0 && !roomy)
		canvas_text_right(row, 0, ROLE_LABEL, "of its parent");
	if (wide || funnel[index].hits)
		draw_hits(canvas_take_left(&row, HITS_WIDTH), context, funnel[index].hits, stack);
	if (!funnel[index].above || (funnel[index].hits && !wide))
		return;
	canvas_take_left(&row, 1);
	share = canvas_take_right(&row, roomy ? SHARE_WIDTH - 2 : 5);
	above = value_number(view_value(context, funnel[index].above, stack));
	draw_bar(row, ROLE_METER, value, above);
	if (value_ok(value) && above > 0)
		canvas_printf(share, 1, 0, ROLE_LABEL, "%3.0f%%%s%s", 100 * value.number / above,
			      roomy ? " of " : "", roomy ? funnel[index].above_name : "");
}

static void draw_ratio(struct canvas row, const struct view_context *context, const char *label,
		       const char *metric, const struct place *stack)
{
	canvas_text(row, 0, 0, ROLE_TEXT, label);
	draw_figure(canvas_part(row, FUNNEL_LABEL_WIDTH, 0, FIELD_WIDTH - 1, 1), context, metric,
		    stack, FORM_FULL);
}

/* Where the IOMMU has a PMU of its own, that tells its devices apart. */
static bool draw_device_lookups(struct canvas row, const struct view_context *context,
				const struct place *place)
{
	if (place->kind != PLACE_DEVICE ||
	    !value_ok(view_value(context, "iommu.device.lookups", place)))
		return false;
	draw_ratio(row, context, "device's lookups", "iommu.device.lookups", place);
	canvas_take_left(&row, FUNNEL_LABEL_WIDTH + FIELD_WIDTH);
	canvas_text(canvas_take_left(&row, 4), 0, 0, ROLE_LABEL, "hit");
	draw_figure(canvas_take_left(&row, FIELD_WIDTH), context, "iommu.device.iotlb_hit", place,
		    FORM_FULL);
	return true;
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
	draw_ratio(canvas_take_top(&inside, 1), context, "reads a miss", "iommu.reads_per_miss",
		   stack);
	draw_ratio(canvas_take_top(&inside, 1), context, "misses per 4 KiB",
		   "iommu.misses_per_page", stack);
	if (!draw_device_lookups(canvas_part(inside, 0, 0, inside.width, 1), context, chosen) &&
	    walks && view_value(context, walks->name, stack).state == VALUE_UNAVAILABLE)
		canvas_printf(inside, 0, 0, ROLE_LABEL, "n/a: %s",
			      model_reason(context->model, walks, stack));
	note.width = 0;
	line_coverage(&note, context, "iommu.lookups iommu.iotlb_misses iommu.mem_reads", stack);
	frame_titles(frame, frame.height - 1, NULL, &note);
}

void draw_stack_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *place)
{
	const struct place *stack = place;
	const struct place *port = NULL;
	struct canvas panels;

	if (!traffic_source(context).counted) {
		draw_gauge_panels(canvas, context, own_graphs, place);
		return;
	}
	for (; stack->kind != PLACE_STACK; stack = stack->parent)
		port = stack->kind == PLACE_PORT ? stack : port;
	panels = canvas_take_top(&canvas, canvas.height >= STACK_DETAIL_HEIGHT + GRAPH_FRAME_HEIGHT
						  ? STACK_DETAIL_HEIGHT
						  : canvas.height);
	draw_pcie(canvas_take_left(&panels, int_max(panels.width * 3 / 8, LEAST_PCIE_WIDTH)),
		  context, stack, port);
	draw_iommu(panels, context, stack, place);
	if (canvas.height > 0)
		draw_gauge_panels(canvas, context, counted_graphs, stack);
}

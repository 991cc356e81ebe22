#include "views/widgets/memory_kinds.h"

#include <math.h>

enum { NAME_WIDTH = 6 };

enum memory_kind { MEMORY_HBM, MEMORY_PMEM, MEMORY_CXL, MEMORY_UNKNOWN, MEMORY_KINDS };

static const struct meter meters[MEMORY_KINDS] = {
	[MEMORY_HBM] = { .metric = "hbm.read", .plus = "hbm.write", .title = "HBM" },
	[MEMORY_PMEM] = { .metric = "pmem.read", .plus = "pmem.write", .title = "PMem" },
	[MEMORY_CXL] = { .metric = "cxl.read", .plus = "cxl.write", .title = "CXL" },
	[MEMORY_UNKNOWN] = { .title = "Other" },
};

static bool is_present(const struct machine *machine, enum memory_kind kind)
{
	const bool known[] = { machine->has_hbm, machine->has_pmem, machine->has_cxl };

	if (kind != MEMORY_UNKNOWN)
		return known[kind];
	return machine->non_ddr_memory && !machine->has_hbm && !machine->has_pmem &&
	       !machine->has_cxl;
}

int memory_kind_rows(const struct view_context *context)
{
	int rows = context->machine->has_memory_cache;

	for (enum memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
		rows += is_present(context->machine, kind);
	return rows;
}

static void draw_kind(struct canvas row, const struct view_context *context,
		      const struct meter *meter, const struct place *socket, double top)
{
	struct line values = { 0 };

	canvas_text(canvas_take_left(&row, NAME_WIDTH), 0, 0, ROLE_LABEL, meter->title);
	if (!meter->metric || !view_has(context, meter->metric)) {
		canvas_text(row, 0, 0, ROLE_ALERT, "is present, but not counted");
		return;
	}
	line_add(&values, ROLE_READ, " ■");
	line_metric_in(&values, 6, context, meter->metric, socket, FORM_GB);
	line_add(&values, ROLE_WRITE, " □");
	line_metric_in(&values, 6, context, meter->plus, socket, FORM_GB);
	line_add(&values, ROLE_LABEL, " GB/s");
	canvas_line_right(canvas_take_right(&row, values.width), 0, &values);
	draw_meter_bar(row, context, meter, socket,
		       fmax(top, meter_shared_top(context, meter, view_sockets(context))));
}

void draw_memory_kinds(struct canvas *canvas, const struct view_context *context,
		       const struct place *socket, double top)
{
	struct line hits = { 0 };

	for (enum memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
		if (is_present(context->machine, kind))
			draw_kind(canvas_take_top(canvas, 1), context, &meters[kind], socket, top);
	if (!context->machine->has_memory_cache)
		return;
	line_add(&hits, ROLE_LABEL, "near-memory hits ");
	if (view_has(context, "mem.near_hit"))
		line_metric(&hits, context, "mem.near_hit", socket, FORM_PERCENT);
	else
		line_add(&hits, ROLE_LABEL, "are not counted");
	canvas_line(canvas_take_top(canvas, 1), 0, 0, &hits);
}

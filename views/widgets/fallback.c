/* Draws the screen that replaces a view whose main metric cannot be counted. */
#include "views/widgets/fallback.h"

#include <stdio.h>

#include "views/draw/frame.h"
#include "views/widgets/meter.h"

static const struct meter kernel_meters[] = {
	{ .metric = "cpu.busy" },
	{ .metric = "os.context_switches" },
	{ .metric = "os.page_faults" },
	{ .metric = "os.migrations" },
	{ 0 },
};

void add_fallback_metrics(const struct view_context *context, const char *metric,
			  struct metric_set *metrics)
{
	for (const struct meter *meter = kernel_meters; !view_has(context, metric) && meter->metric;
	     meter++)
		view_add_metrics(context, metrics, meter->metric, KINDS_COARSE);
}

bool draw_fallback(struct canvas canvas, const struct view_context *context, const char *title,
		   const char *metric)
{
	const struct metric *known = view_metric(context, metric);
	struct line line = { 0 };
	struct canvas frame;
	char text[600];

	if (view_has(context, metric))
		return false;
	line_add(&line, ROLE_TITLE, title);
	snprintf(
		text, sizeof(text),
		"Not counted here: %s.\n%s shows this screen in the demo. Below is what the kernel counts.",
		known ? model_reason(context->model, known, context->whole) : "no such metric",
		key_label(keys_first(ACTION_DEMO, 0)).text);
	frame = canvas_take_top(&canvas, wrapped_height(canvas.width - FRAME_WIDTH, text) + 2);
	draw_wrapped(draw_frame(frame, &line, NULL), ROLE_TEXT, text);
	draw_meter_panels(canvas, context, kernel_meters, context->whole);
	return true;
}

#include "views/cha/detail.h"

#include "views/draw/frame.h"
#include "views/widgets/columns.h"
#include "views/widgets/distribution.h"

enum { LEAST_GRAPH_HEIGHT = 5 };
enum { COLUMN_NAME, COLUMN_NOW, COLUMN_MEDIAN, COLUMN_METER, COLUMN_SCALE, COLUMN_HISTORY };

static const struct column detail_columns[] = {
	[COLUMN_NAME] = { "", 16, .stretch = 1, .most = 32 },
	[COLUMN_NOW] = { "now", .width = 10 },
	[COLUMN_MEDIAN] = { "median", .width = 10 },
	[COLUMN_METER] = { "", 8, .stretch = 1, .rank = 1 },
	[COLUMN_SCALE] = { "scale", 8, .rank = 1, .left = true },
	[COLUMN_HISTORY] = { "history", 10, .stretch = 2, .rank = 2 },
};

const char *slice_metric_name(const char *metric)
{
	const char *rest = after_prefix(metric, "cha.");

	return rest ? rest : metric;
}

static void draw_detail_row(struct canvas row, const struct columns *columns,
			    const struct view_context *context, const struct gauge *gauge,
			    const struct place *slice)
{
	struct distribution spread =
		distribution_of(context, gauge->metric, slice->socket, PLACE_CHA);
	const char *unit = view_unit(context, gauge->metric);
	double top = gauge_top(context, gauge, slice);
	struct line median = { 0 };
	struct line scale = { 0 };

	canvas_text(columns_cell(columns, row, COLUMN_NAME), 0, 0, ROLE_TEXT,
		    slice_metric_name(gauge->metric));
	draw_figure(columns_cell(columns, row, COLUMN_NOW), context, gauge->metric, slice,
		    FORM_FULL);
	line_value(&median, spread.median, unit, FORM_FULL);
	canvas_line_right(columns_cell(columns, row, COLUMN_MEDIAN), 0, &median);
	if (!view_has(context, gauge->metric))
		return;
	draw_gauge_meter(columns_cell(columns, row, COLUMN_METER), context, gauge, slice, top);
	line_scale(&scale, top, unit);
	canvas_line(columns_cell(columns, row, COLUMN_SCALE), 0, 0, &scale);
	draw_gauge_history(columns_cell(columns, row, COLUMN_HISTORY), context, gauge, slice, top);
}

void draw_slice_detail(struct canvas canvas, const struct view_context *context,
		       const struct place *slice, const struct gauge *choices, int chosen)
{
	struct columns columns = { .items = detail_columns, .count = ARRAY_SIZE(detail_columns) };
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas frame;
	int count = 0;

	while (choices[count].metric)
		count++;
	line_add(&title, ROLE_TITLE, slice->name);
	line_coverage(&note, context, "cha.lookups cha.misses cha.miss_latency", slice);
	frame = draw_frame(canvas_take_top(&canvas, count + 3), &title, &note);
	columns_fit(&columns, context, frame.width);
	draw_column_titles(canvas_take_top(&frame, 1), &columns, &(struct table){ 0 });
	for (int i = 0; i < count; i++) {
		struct canvas row = canvas_row(frame, i);

		draw_detail_row(row, &columns, context, &choices[i], slice);
		canvas_put(row, 0, 0, ROLE_KEY, i == chosen ? '>' : ' ');
		canvas_hit(row, ACTION_CHOICE, i);
	}
	if (canvas.height >= LEAST_GRAPH_HEIGHT)
		draw_gauge_panels(canvas, context, choices, slice);
}

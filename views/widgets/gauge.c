#include "views/widgets/gauge.h"

#include <math.h>
#include <string.h>

#include "views/draw/frame.h"
#include "views/draw/meter.h"

enum { AXIS_WIDTH = 9, PANEL_HEIGHT = 5, PANEL_WIDTH = 38, MOST_PANELS = 32 };

struct series {
	float points[HISTORY_LENGTH];
	float more[HISTORY_LENGTH];
	struct graph graph;
	double seconds;
};

double scale_floor(const char *unit)
{
	static const struct {
		const char *unit;
		double floor;
	} floors[] = { { "B/s", 1e6 }, { "1/s", 1e3 }, { "ns", 50 } };

	for (size_t i = 0; i < ARRAY_SIZE(floors); i++)
		if (strcmp(unit, floors[i].unit) == 0)
			return floors[i].floor;
	return 1;
}

static void series_load(struct series *series, const struct view_context *context,
			const struct gauge *gauge, const struct place *place, int count)
{
	const struct metric *metric = view_metric(context, gauge->metric);
	const struct metric *plus = gauge->plus ? view_metric(context, gauge->plus) : NULL;

	series->seconds = 0;
	series->graph = (struct graph){
		.points = series->points,
		.more = plus ? series->more : NULL,
		.count = metric ? int_min(count, HISTORY_LENGTH) : 0,
		.style = plus	       ? ROLE_READ
			 : gauge->role ? gauge->role
				       : ROLE_GRAPH,
		.more_style = ROLE_WRITE,
	};
	if (series->graph.count == 0)
		return;
	series->seconds = history_series(context->history, metric, place, series->points,
					 series->graph.count);
	if (plus)
		history_series(context->history, plus, place, series->more, series->graph.count);
}

double gauge_top(const struct view_context *context, const struct gauge *gauge,
		 const struct place *place)
{
	const char *unit = view_unit(context, gauge->metric);
	double ceiling =
		gauge->ceiling ? value_number(view_value(context, gauge->ceiling, place)) : 0;
	double now = value_number(view_value(context, gauge->metric, place));
	struct series series;

	if (strcmp(unit, "share") == 0)
		return 1;
	if (ceiling > 0)
		return ceiling;
	series_load(&series, context, gauge, place, HISTORY_LENGTH);
	return scale_above(fmax(fmax(graph_peak(&series.graph), now), scale_floor(unit)));
}

double gauge_shared_top(const struct view_context *context, const struct gauge *gauge,
			struct place_range places)
{
	double top = 0;

	FOR_EACH_PLACE(place, places)
		top = fmax(top, gauge_top(context, gauge, place));
	return top;
}

void draw_gauge_meter(struct canvas canvas, const struct view_context *context,
		      const struct gauge *gauge, const struct place *place, double top)
{
	enum role role = gauge->plus ? ROLE_READ : gauge->role ? gauge->role : ROLE_METER;
	struct meter_part parts[2] = {
		{ view_value(context, gauge->metric, place), role,
		  role == ROLE_WRITE ? U'□' : U'■' },
	};

	if (gauge->plus)
		parts[1] = (struct meter_part){ view_value(context, gauge->plus, place), ROLE_WRITE,
						U'□' };
	draw_meter(canvas, parts, gauge->plus ? 2 : 1, top);
}

double draw_gauge_history(struct canvas canvas, const struct view_context *context,
			  const struct gauge *gauge, const struct place *place, double top)
{
	struct series series;

	series_load(&series, context, gauge, place, canvas_visible(canvas) ? canvas.width : 0);
	series.graph.top = top;
	/* A colour that suits a thin bar glares over a large area. */
	if (canvas.height > 1 && series.graph.style != ROLE_GRAPH) {
		series.graph.style |= STYLE_DIM;
		series.graph.more_style |= STYLE_DIM;
	}
	draw_graph(canvas, &series.graph);
	return series.seconds;
}

double draw_gauge_graph(struct canvas canvas, const struct view_context *context,
			const struct gauge *gauge, const struct place *place, double top)
{
	struct canvas labels = canvas_take_left(&canvas, AXIS_WIDTH);
	struct canvas axis = canvas_take_left(&canvas, 1);
	struct line line = { 0 };

	canvas_fill(axis, ROLE_FRAME, U'│');
	canvas_put(axis, 0, 0, ROLE_FRAME, U'┤');
	canvas_put(axis, 0, axis.height - 1, ROLE_FRAME, U'┤');
	canvas_text_right(labels, labels.height - 1, ROLE_LABEL, "0");
	line_scale(&line, top, view_unit(context, gauge->metric));
	canvas_line_right(labels, 0, &line);
	return draw_gauge_history(canvas, context, gauge, place, top);
}

void line_span(struct line *line, double seconds)
{
	if (seconds < 1)
		return;
	line_separate(line);
	if (seconds < 600)
		line_printf(line, ROLE_LABEL, "last %.0f s", seconds);
	else
		line_printf(line, ROLE_LABEL, "last %.0f min", seconds / 60);
}

static void draw_panel(struct canvas canvas, const struct view_context *context,
		       const struct gauge *gauge, const struct place *place, bool named)
{
	double seconds = draw_gauge_graph(draw_frame(canvas, NULL, NULL), context, gauge, place,
					  gauge_top(context, gauge, place));
	struct line title = { 0 };
	struct line note = { 0 };
	struct line foot = { 0 };

	line_add(&title, ROLE_TITLE,
		 !named				  ? ""
		 : canvas.width < 2 * PANEL_WIDTH ? place_short_name(place)
						  : place->name);
	line_separate(&title);
	line_add(&title, ROLE_TEXT,
		 gauge->title ? gauge->title : view_title(context, gauge->metric));
	line_figure(&note, context, gauge->metric, place, FORM_FULL);
	if (gauge->plus) {
		line_add(&note, ROLE_LABEL, context->baseline ? ", " : " + ");
		line_figure(&note, context, gauge->plus, place, FORM_FULL);
	}
	frame_titles(canvas, 0, &title, &note);
	line_span(&foot, seconds);
	frame_titles(canvas, canvas.height - 1, NULL, &foot);
}

void draw_gauge_panels(struct canvas canvas, const struct view_context *context,
		       const struct gauge *gauges, const struct place *place)
{
	const struct gauge *had[MOST_PANELS];
	int most_rows = int_max(canvas.height / PANEL_HEIGHT, 1);
	int most_columns = int_max(canvas.width / PANEL_WIDTH, 1);
	int count = 0;
	int columns;

	for (; gauges->metric && count < int_min(most_rows * most_columns, MOST_PANELS); gauges++)
		if (view_has(context, gauges->metric))
			had[count++] = gauges;
	columns = int_max(int_groups(count, most_rows), 1 + (count > 2 && most_columns > 2));
	for (int i = 0; i < count;) {
		int rows_left = int_groups(count - i, columns);
		struct canvas row = canvas_take_top(&canvas, canvas.height / rows_left);

		for (int left = (count - i) / rows_left; left > 0 && i < count; left--, i++)
			draw_panel(canvas_take_left(&row, row.width / left), context, had[i], place,
				   i == 0);
	}
}

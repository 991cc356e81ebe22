/* Draws a meter as a bar, a sparkline, a graph with an axis, or a framed panel. */
#include "views/widgets/meter.h"

#include <math.h>
#include <string.h>

#include "views/draw/frame.h"
#include "views/draw/meter.h"

enum { AXIS_WIDTH = 9, PANEL_HEIGHT = 5, PANEL_WIDTH = 38, MOST_PANELS = 32 };

struct graph_points {
	float points[HISTORY_LENGTH];
	float more[HISTORY_LENGTH];
	struct graph graph;
	double seconds;
};

double scale_floor(const char *unit)
{
	if (strcmp(unit, "B/s") == 0)
		return 1e6;
	if (strcmp(unit, "1/s") == 0)
		return 1e3;
	return strcmp(unit, "ns") == 0 ? 50 : 1;
}

static void load_points(struct graph_points *history, const struct view_context *context,
			const struct meter *meter, const struct place *place, int count)
{
	const struct metric *metric = view_metric(context, meter->metric);
	const struct metric *plus = meter->plus ? view_metric(context, meter->plus) : NULL;

	history->seconds = 0;
	history->graph = (struct graph){
		.points = history->points,
		.more = plus ? history->more : NULL,
		.count = metric ? int_min(count, HISTORY_LENGTH) : 0,
		.style = plus	       ? ROLE_READ
			 : meter->role ? meter->role
				       : ROLE_GRAPH,
		.more_style = ROLE_WRITE,
	};
	if (history->graph.count == 0)
		return;
	history->seconds = history_series(context->history, metric, place, history->points,
					  history->graph.count);
	if (plus)
		history_series(context->history, plus, place, history->more, history->graph.count);
}

double meter_top(const struct view_context *context, const struct meter *meter,
		 const struct place *place)
{
	const char *unit = view_unit(context, meter->metric);
	double ceiling = meter->ceiling ? view_number(context, meter->ceiling, place) : 0;
	double now = view_number(context, meter->metric, place);
	struct graph_points history;

	if (strcmp(unit, "share") == 0)
		return 1;
	if (ceiling > 0)
		return ceiling;
	load_points(&history, context, meter, place, HISTORY_LENGTH);
	return scale_above(fmax(fmax(graph_peak(&history.graph), now), scale_floor(unit)));
}

double meter_shared_top(const struct view_context *context, const struct meter *meter,
			struct place_range places)
{
	double top = 0;

	FOR_EACH_PLACE(place, places)
		top = fmax(top, meter_top(context, meter, place));
	return top;
}

void draw_meter_bar(struct canvas canvas, const struct view_context *context,
		    const struct meter *meter, const struct place *place, double top)
{
	enum role role = meter->plus ? ROLE_READ : meter->role ? meter->role : ROLE_METER;
	struct meter_part parts[2] = {
		{ view_value(context, meter->metric, place), role,
		  role == ROLE_WRITE ? U'□' : U'■' },
	};

	if (meter->plus)
		parts[1] = (struct meter_part){ view_value(context, meter->plus, place), ROLE_WRITE,
						U'□' };
	draw_meter(canvas, parts, meter->plus ? 2 : 1, top);
}

double draw_meter_history(struct canvas canvas, const struct view_context *context,
			  const struct meter *meter, const struct place *place, double top)
{
	struct graph_points history;

	load_points(&history, context, meter, place, canvas_visible(canvas) ? canvas.width : 0);
	history.graph.top = top;
	/* A colour that suits a thin bar is too bright over a large area. */
	if (canvas.height > 1 && history.graph.style != ROLE_GRAPH) {
		history.graph.style |= STYLE_DIM;
		history.graph.more_style |= STYLE_DIM;
	}
	draw_graph(canvas, &history.graph);
	return history.seconds;
}

double draw_meter_graph(struct canvas canvas, const struct view_context *context,
			const struct meter *meter, const struct place *place, double top)
{
	struct canvas labels = canvas_take_left(&canvas, AXIS_WIDTH);
	struct canvas axis = canvas_take_left(&canvas, 1);
	struct line line = { 0 };

	canvas_fill(axis, ROLE_FRAME, U'│');
	canvas_put(axis, 0, 0, ROLE_FRAME, U'┤');
	canvas_put(axis, 0, axis.height - 1, ROLE_FRAME, U'┤');
	canvas_text_right(labels, labels.height - 1, ROLE_LABEL, "0");
	line_scale(&line, top, view_unit(context, meter->metric));
	canvas_line_right(labels, 0, &line);
	return draw_meter_history(canvas, context, meter, place, top);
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
		       const struct meter *meter, const struct place *place, bool named)
{
	double seconds = draw_meter_graph(draw_frame(canvas, NULL, NULL), context, meter, place,
					  meter_top(context, meter, place));
	struct line title = { 0 };
	struct line note = { 0 };
	struct line foot = { 0 };

	line_add(&title, ROLE_TITLE,
		 !named				  ? ""
		 : canvas.width < 2 * PANEL_WIDTH ? place_short_name(place)
						  : place->name);
	line_separate(&title);
	line_add(&title, ROLE_TEXT,
		 meter->title ? meter->title : view_title(context, meter->metric));
	line_metric(&note, context, meter->metric, place, FORM_FULL);
	if (meter->plus) {
		line_add(&note, ROLE_LABEL, context->baseline ? ", " : " + ");
		line_metric(&note, context, meter->plus, place, FORM_FULL);
	}
	frame_titles(canvas, 0, &title, &note);
	line_span(&foot, seconds);
	frame_titles(canvas, canvas.height - 1, NULL, &foot);
}

void draw_meter_panels(struct canvas canvas, const struct view_context *context,
		       const struct meter *meters, const struct place *place)
{
	const struct meter *available[MOST_PANELS];
	int most_rows = int_max(canvas.height / PANEL_HEIGHT, 1);
	int most_columns = int_max(canvas.width / PANEL_WIDTH, 1);
	int count = 0;
	int columns;

	for (; meters->metric && count < int_min(most_rows * most_columns, MOST_PANELS); meters++)
		if (view_has(context, meters->metric))
			available[count++] = meters;
	columns = int_max(int_groups(count, most_rows), 1 + (count > 2 && most_columns > 2));
	for (int i = 0; i < count;) {
		int rows_left = int_groups(count - i, columns);
		struct canvas row = canvas_take_top(&canvas, canvas.height / rows_left);

		for (int left = (count - i) / rows_left; left > 0 && i < count; left--, i++)
			draw_panel(canvas_take_left(&row, row.width / left), context, available[i],
				   place, i == 0);
	}
}

/* Draws a meter as a bar, a sparkline, a graph with an axis, or a framed panel. */
#include "views/widgets/meter.h"

#include <math.h>
#include <string.h>

#include "backend/base/format.h"
#include "views/draw/frame.h"
#include "views/draw/meter.h"

/* From this share of a hardware limit, a bar is drawn heavier. */
#define HIGH_SHARE 0.7

enum { AXIS_WIDTH = 10, PANEL_HEIGHT = 5, PANEL_WIDTH = 38, MOST_PANELS = 32 };

struct graph_points {
	float points[HISTORY_LENGTH];
	float writes[HISTORY_LENGTH];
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
		.writes = plus ? history->writes : NULL,
		.count = metric ? int_min(count, (int)history_count(context->history)) : 0,
		.style = meter->role ? meter->role : ROLE_GRAPH,
	};
	if (history->graph.count == 0)
		return;
	history->seconds = history_series(context->history, metric, place, history->points,
					  history->graph.count);
	if (plus)
		history_series(context->history, plus, place, history->writes,
			       history->graph.count);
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
	bool has_limit = strcmp(view_unit(context, meter->metric), "share") == 0 ||
			 (meter->ceiling && view_number(context, meter->ceiling, place) > 0);
	struct meter_part parts[2] = {
		{ view_value(context, meter->metric, place), role,
		  role == ROLE_WRITE ? U'□' : U'■' },
		{ meter->plus ? view_value(context, meter->plus, place) : value_of(0), ROLE_WRITE,
		  U'□' },
	};

	/* Top-down's bars are parts of a whole, so a long one is not near any limit. */
	if (has_limit && role < ROLE_RETIRING &&
	    parts[0].value.number + parts[1].value.number >= HIGH_SHARE * top) {
		parts[0].style = role == ROLE_METER ? ROLE_HIGH : role;
		for (size_t i = 0; i < ARRAY_SIZE(parts) && !canvas.surface->ascii; i++)
			if (canvas.surface->colored || parts[i].style != ROLE_WRITE)
				parts[i].glyph = U'▆';
	}
	draw_meter(canvas, parts, meter->plus ? 2 : 1, top);
}

static void draw_history(struct canvas canvas, const struct view_context *context,
			 const struct meter *meter, const struct place *place, double top,
			 struct graph_points *history)
{
	int count = context->zoomed ? HISTORY_LENGTH : canvas.width;
	int missing = 0;

	load_points(history, context, meter, place, canvas_visible(canvas) ? count : 0);
	/* A graph starts where its metric began to be counted. Sparklines stay aligned in time. */
	while (canvas.height > 1 && missing < history->graph.count &&
	       isnan(history->points[missing]))
		missing++;
	if (missing > 0)
		load_points(history, context, meter, place, history->graph.count - missing);
	history->graph.top = top;
	/* A colour that suits a thin bar is too bright over a large area. */
	if (canvas.height > 1 && history->graph.style != ROLE_GRAPH)
		history->graph.style |= STYLE_DIM;
	draw_graph(canvas, &history->graph);
}

void draw_meter_history(struct canvas canvas, const struct view_context *context,
			const struct meter *meter, const struct place *place, double top)
{
	struct graph_points history;

	draw_history(canvas, context, meter, place, top, &history);
}

static void line_age(struct line *line, double seconds)
{
	if (seconds < 600)
		line_printf(line, ROLE_LABEL, "%.*f s ago", seconds < 1, seconds);
	else if (seconds < 100 * 60)
		line_printf(line, ROLE_LABEL, "%.0f min ago", seconds / 60);
	else if (seconds < 100 * 3600)
		line_printf(line, ROLE_LABEL, "%.*f h ago", seconds < 10 * 3600, seconds / 3600);
	else
		line_printf(line, ROLE_LABEL, "%.0f d ago", seconds / (24 * 3600));
}

/* Draws the graph's age under the labels, and along the axis as much of the rest as fits. */
static void draw_time_axis(struct canvas row, const char *unit, const struct graph_points *history)
{
	struct canvas labels = canvas_take_left(&row, AXIS_WIDTH + 1);
	const char *end = " now ";
	double mean = graph_mean(&history->graph);
	struct line age = { 0 };
	struct line peak = { 0 };
	struct line both = { 0 };
	const struct line *note;
	char text[FORMAT_SIZE];

	canvas_fill(row, ROLE_FRAME, U'─');
	canvas_put(labels, AXIS_WIDTH, 0, ROLE_FRAME, U'└');
	if (isnan(mean))
		return;
	line_add(&age, ROLE_LABEL, " ");
	line_age(&age, history->seconds);
	canvas_line(labels, AXIS_WIDTH - age.width, 0, &age);
	line_printf(&peak, ROLE_LABEL, " peak %s ",
		    format_quantity(text, graph_peak(&history->graph), unit));
	line_printf(&both, ROLE_LABEL, " mean %s ·", format_quantity(text, mean, unit));
	line_join(&both, &peak);
	note = both.width <= row.width ? &both : &peak;
	if (note->width + text_width(end) < row.width)
		canvas_text_right(canvas_take_right(&row, text_width(end)), 0, ROLE_LABEL, end);
	if (note->width <= row.width)
		canvas_line(row, (row.width - note->width) / 2, 0, note);
}

void draw_meter_graph(struct canvas canvas, const struct view_context *context,
		      const struct meter *meter, const struct place *place, double top)
{
	const char *unit = view_unit(context, meter->metric);
	struct canvas time_axis = canvas_take_bottom(&canvas, canvas.height > 1);
	struct canvas labels = canvas_take_left(&canvas, AXIS_WIDTH);
	struct canvas axis = canvas_take_left(&canvas, 1);
	struct graph_points history;
	float lengths[HISTORY_LENGTH];
	struct line line = { 0 };

	canvas_fill(axis, ROLE_FRAME, U'│');
	canvas_put(axis, 0, 0, ROLE_FRAME, U'┤');
	line_scale(&line, top, unit);
	canvas_line_right(labels, 0, &line);
	draw_history(canvas, context, meter, place, top, &history);
	/* The first interval after a change is short, and must not count as a whole one. */
	history_lengths(context->history, lengths, (size_t)history.graph.count);
	history.graph.seconds = lengths;
	draw_time_axis(time_axis, unit, &history);
}

void draw_framed_graph(struct canvas canvas, const struct view_context *context,
		       const struct meter *meter, const struct place *place, double top)
{
	struct canvas inside = draw_frame(canvas, NULL, NULL);

	draw_meter_graph(
		canvas_part(canvas, inside.x - canvas.x, 1, inside.width, inside.height + 1),
		context, meter, place, top);
}

static void draw_panel(struct canvas canvas, const struct view_context *context,
		       const struct meter *meter, const struct place *place, bool named)
{
	struct line title = { 0 };
	struct line note = { 0 };

	draw_framed_graph(canvas, context, meter, place, meter_top(context, meter, place));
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

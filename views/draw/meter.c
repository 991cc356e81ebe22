/* This file draws bars and graphs, and chooses their scales. */
#include "views/draw/meter.h"

#include <math.h>

#include "backend/base/format.h"

enum { EIGHTHS = 8, SCALE_HOLD_INTERVALS = 10 };

void draw_meter(struct canvas canvas, const struct meter_part *parts, size_t count, double ceiling)
{
	double cells = 0;
	int x = 0;

	for (size_t i = 0; i < count; i++)
		if (parts[i].value.state <= VALUE_OFF)
			return;
	canvas = canvas_row(canvas, 0);
	canvas_fill(canvas, ROLE_TRACK, U'·');
	for (const struct meter_part *part = parts; part < parts + count; part++) {
		bool halves = count == 1;
		int start = x;

		if (!value_ok(part->value) || !(part->value.number > 0) || !(ceiling > 0))
			continue;
		cells = fmin(cells + part->value.number / ceiling * canvas.width, canvas.width);
		while (x + (halves ? 0.75 : 0.5) <= cells)
			canvas_put(canvas, x++, 0, part->style, part->glyph);
		if (x == start || (halves && cells - x >= 0.25))
			canvas_put(canvas, x++, 0, part->style, U'▪');
	}
}

void draw_bar(struct canvas canvas, unsigned int style, struct value value, double ceiling)
{
	draw_meter(canvas, &(struct meter_part){ value, style, U'■' }, 1, ceiling);
}

/* Returns the eighths of a cell that a share of the canvas's height comes to. */
static int eighths_of(struct canvas canvas, double share)
{
	return (int)lround(fmin(share, 1) * canvas.height * EIGHTHS);
}

void draw_column(struct canvas canvas, int x, unsigned int style, double share)
{
	int eighths = share > 0 ? int_max(eighths_of(canvas, share), 1) : 0;

	if (share <= 0)
		canvas_put(canvas, x, canvas.height - 1, ROLE_TRACK, U'·');
	for (int y = canvas.height - 1; eighths > 0; y--, eighths -= EIGHTHS)
		canvas_put(canvas, x, y, style, U'▁' + int_min(eighths, EIGHTHS) - 1);
}

/*
 * Draws writes on top of reads. A cell can have two colours, so the one in which they meet is split
 * exactly. If the column also ends in that cell it would need three, and takes a neutral colour.
 * Without colour, the cells that are mostly writes are shaded.
 */
static void draw_stacked_column(struct canvas canvas, int x, double read_share, double total_share)
{
	int reads = eighths_of(canvas, read_share);
	int total = int_max(eighths_of(canvas, total_share), 1);

	for (int y = canvas.height - 1; total > 0; y--, reads -= EIGHTHS, total -= EIGHTHS) {
		int filled = int_min(total, EIGHTHS);
		struct cell cell = { U'▁' + filled - 1, ROLE_GRAPH };

		if (!canvas.surface->colored)
			cell.glyph = 2 * reads < filled && 2 * filled > EIGHTHS ? U'▒' : cell.glyph;
		else if (reads >= filled)
			cell.style = ROLE_READ_AREA;
		else if (reads <= 0)
			cell.style = ROLE_WRITE_AREA;
		else if (filled == EIGHTHS)
			cell = (struct cell){ U'▁' + reads - 1, ROLE_READ_ON_WRITE };
		canvas_put(canvas, x, y, cell.style, cell.glyph);
	}
}

static double graph_at(const struct graph *graph, int i)
{
	return graph->points[i] + (graph->writes ? graph->writes[i] : 0);
}

double graph_mean(const struct graph *graph)
{
	double sum = 0;
	double seconds = 0;

	for (int i = 0; i < graph->count; i++) {
		double length = graph->seconds ? graph->seconds[i] : 1;

		if (!isnan(graph_at(graph, i))) {
			sum += graph_at(graph, i) * length;
			seconds += length;
		}
	}
	return seconds > 0 ? sum / seconds : NAN;
}

void draw_graph(struct canvas canvas, const struct graph *graph)
{
	for (int x = 0; graph->count > 0 && x < canvas.width; x++) {
		int first = x * graph->count / canvas.width;
		struct graph column = {
			.points = graph->points + first,
			.writes = graph->writes ? graph->writes + first : NULL,
			.count = int_max((x + 1) * graph->count / canvas.width - first, 1),
		};
		double share = graph_mean(&column) / graph->top;

		column.writes = NULL;
		if (graph->writes && share > 0)
			draw_stacked_column(canvas, x, graph_mean(&column) / graph->top, share);
		else
			draw_column(canvas, x, graph->style, share);
	}
}

double graph_peak(const struct graph *graph)
{
	double peak = 0;

	for (int i = 0; i < graph->count; i++)
		peak = fmax(peak, graph_at(graph, i));
	return peak;
}

double scale_above(double number)
{
	static const double steps[] = { 1, 2, 5 };
	double decade;

	if (!(number > 0) || isinf(number))
		return 1;
	decade = decade_of(number);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (number <= steps[i] * decade)
			return steps[i] * decade;
	return 10 * decade;
}

void scale_follow(struct scale *scale, double peak, uint64_t interval)
{
	double needed = scale_above(peak);

	if (needed >= scale->top || interval - scale->needed_at >= SCALE_HOLD_INTERVALS)
		*scale = (struct scale){ .top = needed, .needed_at = interval };
}

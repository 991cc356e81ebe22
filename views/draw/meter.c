/* This file draws bars and graphs, and chooses their scales. */
#include "views/draw/meter.h"

#include <math.h>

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

/* Draws one column. Cells centred above the fraction `split` of its height use styles[1]. */
static void draw_stack(struct canvas canvas, int x, double share, double split,
		       const unsigned int styles[2])
{
	int eighths;

	if (isnan(share))
		return;
	if (share <= 0) {
		canvas_put(canvas, x, canvas.height - 1, ROLE_TRACK, U'·');
		return;
	}
	eighths = int_max((int)lround(fmin(share, 1) * canvas.height * EIGHTHS), 1);
	for (int row = 0; row * EIGHTHS < eighths; row++) {
		int filled = int_min(eighths - row * EIGHTHS, EIGHTHS);
		double middle = (row * EIGHTHS + filled / 2.0) / eighths;

		canvas_put(canvas, x, canvas.height - 1 - row, styles[middle > split],
			   U'▁' + filled - 1);
	}
}

void draw_column(struct canvas canvas, int x, unsigned int style, double share)
{
	draw_stack(canvas, x, share, 1, (const unsigned int[]){ style, style });
}

static double graph_at(const struct graph *graph, int i)
{
	return graph->points[i] + (graph->more ? graph->more[i] : 0);
}

void draw_graph(struct canvas canvas, const struct graph *graph)
{
	const unsigned int styles[] = { graph->style, graph->more_style };

	for (int i = int_max(graph->count - canvas.width, 0); i < graph->count; i++) {
		double total = graph_at(graph, i);

		draw_stack(canvas, canvas.width - graph->count + i, total / graph->top,
			   graph->more && total > 0 ? graph->points[i] / total : 1, styles);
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
	decade = pow(10, floor(log10(number)));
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

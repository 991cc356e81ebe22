#include "views/widgets/distribution.h"

#include <math.h>
#include <string.h>

#include "backend/base/sort.h"
#include "views/widgets/gauge.h"

enum { MEDIAN_LIMIT = 1024, WIDEST_PITCH = 4, MARK_WIDTH = 8 };

/* The hash alone makes slices differ by up to 30%. */
#define OUTLIER_RATIO 2.0

/* An idle slice sees a few hundred thousand requests a second. */
#define SLICE_RATE_FLOOR 5e6

static double slice_floor(const struct view_context *context, const char *metric)
{
	const char *unit = view_unit(context, metric);

	return strcmp(unit, "1/s") == 0 ? SLICE_RATE_FLOOR : scale_floor(unit);
}

struct distribution distribution_of(const struct view_context *context, const char *metric,
				    const struct place *whole, enum place_kind kind)
{
	struct distribution spread = {
		.metric = metric,
		.places = places_in(context->machine, whole, kind),
		.median = view_value(context, metric, whole),
		.outlying = INFINITY,
	};
	double numbers[MEDIAN_LIMIT];
	size_t count = 0;

	FOR_EACH_PLACE(place, spread.places) {
		struct value value = view_value(context, metric, place);

		spread.count += view_lists(context, metric, place);
		if (!value_ok(value) || count == MEDIAN_LIMIT)
			continue;
		numbers[count++] = value.number;
		if (!spread.hottest || value.number > spread.most) {
			spread.hottest = place;
			spread.most = value.number;
			spread.median = value;
		}
	}
	if (count == 0)
		return spread;
	sort_numbers(numbers, count);
	spread.median.number = (numbers[count / 2] + numbers[(count - 1) / 2]) / 2;
	if (kind == PLACE_CHA)
		spread.outlying = fmax(OUTLIER_RATIO * spread.median.number,
				       slice_floor(context, metric) / 5);
	return spread;
}

void scale_follow_slices(struct scale *scale, const struct view_context *context,
			 const char *metric)
{
	double peak = slice_floor(context, metric);

	if (context->hold_scale && scale->top > 0)
		return;
	FOR_EACH_PLACE(slice, context->machine->kinds[PLACE_CHA])
		peak = fmax(peak, value_number(view_value(context, metric, slice)));
	scale_follow(scale, peak, model_interval(context->model)->number);
}

int strip_height(int count, int width)
{
	return int_groups(count, int_max(width, 1));
}

/* Names the outlier below its column; with none, the first and last places. */
static void draw_strip_axis(struct canvas row, const struct distribution *spread, int last,
			    int hot_x)
{
	struct line line = { 0 };
	bool at_end = hot_x + MARK_WIDTH > row.width;

	if (hot_x < 0) {
		canvas_printf(row, 0, 0, ROLE_LABEL, "%d", spread->places.first->number);
		line_printf(&line, ROLE_LABEL, "%d", last);
		canvas_line_right(row, 0, &line);
		return;
	}
	line_printf(&line, ROLE_ALERT, at_end ? "%s ▲" : "▲ %s", place_short_name(spread->hottest));
	canvas_line(row, at_end ? hot_x + 1 - line.width : hot_x, 0, &line);
}

void draw_strip(struct canvas canvas, const struct view_context *context,
		const struct distribution *spread)
{
	int bands = int_max(strip_height(spread->count, canvas.width), 1);
	int columns = int_max(int_groups(spread->count, bands), 1);
	int pitch = int_clamp((canvas.width + 1) / columns, 1, WIDEST_PITCH);
	bool has_axis = canvas.height > bands && spread->count > 0 && isfinite(spread->outlying);
	struct canvas axis = canvas_take_bottom(&canvas, has_axis);
	int height = int_max(canvas.height / bands, 1);
	/* A full column stops short of its band's top, or the bands would fuse. */
	double top = spread->top * (1 + (bands > 1) / (8.0 * height - 1));
	int hot_x = -1;
	int last = 0;
	int i = 0;

	FOR_EACH_PLACE(place, spread->places) {
		double number = value_number(view_value(context, spread->metric, place));
		struct canvas bar = canvas_part(canvas, i % columns * pitch, i / columns * height,
						int_max(pitch - 1, 1), height);

		if (!view_lists(context, spread->metric, place))
			continue;
		for (int x = 0; x < bar.width; x++)
			draw_column(bar, x, number >= spread->outlying ? ROLE_ALERT : ROLE_GRAPH,
				    number / top);
		if (place == spread->hottest && number >= spread->outlying)
			hot_x = i % columns * pitch;
		last = place->number;
		i++;
	}
	if (has_axis)
		draw_strip_axis(canvas_part(axis, 0, 0, columns * pitch - (pitch > 1), 1), spread,
				last, hot_x);
}

void draw_tile(struct canvas canvas, const struct view_context *context,
	       const struct distribution *spread, const struct place *place,
	       const struct place *selected)
{
	enum form form = form_for_scale(spread->top, view_unit(context, spread->metric));
	double number = value_number(view_value(context, spread->metric, place));
	const char *name = place_short_name(place);
	struct line figure;

	/* Where "core12" does not fit, "12" may. */
	if ((int)strlen(name) > canvas.width)
		name += strcspn(name, "0123456789");
	figure.width = 0;
	if (heat_tile_has_figure(canvas))
		line_figure(&figure, context, spread->metric, place, form);
	draw_heat_tile(canvas, &(struct heat_tile){ .share = number / spread->top,
						    .marked = number >= spread->outlying,
						    .selected = place == selected,
						    .lit = place == context->lit,
						    .name = name,
						    .figure = &figure });
	if (selected)
		canvas_hit(canvas, ACTION_TILE, (int)place->index);
}

void draw_tiles(struct canvas canvas, const struct view_context *context,
		const struct distribution *spread, const struct heat_grid *grid,
		const struct place *selected)
{
	int i = 0;

	if (!canvas_visible(canvas))
		return;
	draw_heat_ruler(canvas, grid);
	FOR_EACH_PLACE(place, spread->places) {
		if (!view_lists(context, spread->metric, place))
			continue;
		draw_heat_label(canvas, grid, i, place->number);
		draw_tile(heat_place(canvas, grid, i++), context, spread, place, selected);
	}
}

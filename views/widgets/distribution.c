/* Finds a metric's median and outliers across places, and draws them as columns or tiles. */
#include "views/widgets/distribution.h"

#include <math.h>
#include <string.h>

#include "backend/base/sort.h"

enum { MEDIAN_LIMIT = 1024, WIDEST_PITCH = 4, MARK_WIDTH = 8 };

/* The address hash alone makes slices differ by up to 30%, so an outlier must be well above. */
#define OUTLIER_RATIO 2.0

/* An idle slice sees a few hundred thousand requests per second, which should look like little. */
#define SLICE_RATE_FLOOR 5e6

double slice_floor(const struct view_context *context, const char *metric)
{
	const char *unit = view_unit(context, metric);

	return strcmp(unit, "1/s") == 0 ? SLICE_RATE_FLOOR : scale_floor(unit);
}

struct distribution distribution_of(const struct view_context *context, const char *metric,
				    const struct place *whole, enum place_kind kind)
{
	struct distribution dist = {
		.metric = metric,
		.places = places_in(context->machine, whole, kind),
		.median = view_value(context, metric, whole),
		.outlying = INFINITY,
	};
	double numbers[MEDIAN_LIMIT];
	size_t count = 0;

	FOR_EACH_PLACE(place, dist.places) {
		struct value value = view_value(context, metric, place);

		dist.count += view_shows_place(context, metric, place);
		if (!value_ok(value) || count == MEDIAN_LIMIT)
			continue;
		numbers[count++] = value.number;
		if (!dist.hottest || value.number > dist.most) {
			dist.hottest = place;
			dist.most = value.number;
			dist.median = value;
		}
	}
	if (count == 0)
		return dist;
	sort_numbers(numbers, count);
	dist.median.number = (numbers[count / 2] + numbers[(count - 1) / 2]) / 2;
	if (kind == PLACE_CHA)
		dist.outlying =
			fmax(OUTLIER_RATIO * dist.median.number, slice_floor(context, metric) / 5);
	return dist;
}

void scale_follow_places(struct scale *scale, const struct view_context *context,
			 const char *metric, struct place_range places, double floor)
{
	double peak = floor;

	if (context->hold_scale && scale->top > 0)
		return;
	FOR_EACH_PLACE(place, places)
		peak = fmax(peak, view_number(context, metric, place));
	scale_follow(scale, peak, model_interval(context->model)->number);
}

int strip_height(int count, int width)
{
	return int_groups(count, int_max(width, 1));
}

void draw_strip(struct canvas canvas, const struct view_context *context,
		const struct distribution *dist)
{
	int bands = int_max(strip_height(dist->count, canvas.width), 1);
	int columns = int_max(int_groups(dist->count, bands), 1);
	int pitch = int_clamp((canvas.width + 1) / columns, 1, WIDEST_PITCH);
	bool has_axis = canvas.height > bands && dist->count > 0 && isfinite(dist->outlying);
	struct canvas axis = canvas_take_bottom(&canvas, has_axis);
	int height = int_max(canvas.height / bands, 1);
	/* A full column stops short of its band's top, or the bands would fuse. */
	double top = dist->top * (1 + (bands > 1) / (8.0 * height - 1));
	struct line label = { 0 };
	int hot_x = -1;
	int last = 0;
	int i = 0;

	FOR_EACH_PLACE(place, dist->places) {
		double number = view_number(context, dist->metric, place);
		struct canvas bar = canvas_part(canvas, i % columns * pitch, i / columns * height,
						int_max(pitch - 1, 1), height);

		if (!view_shows_place(context, dist->metric, place))
			continue;
		for (int x = 0; x < bar.width; x++)
			draw_column(bar, x, number >= dist->outlying ? ROLE_ALERT : ROLE_GRAPH,
				    number / top);
		if (place == dist->hottest && number >= dist->outlying)
			hot_x = i % columns * pitch;
		last = place->number;
		i++;
	}
	if (!has_axis)
		return;
	/* The axis names the outlier, or else numbers the first and last columns. */
	axis = canvas_part(axis, 0, 0, columns * pitch - (pitch > 1), 1);
	if (hot_x < 0) {
		canvas_printf(axis, 0, 0, ROLE_LABEL, "%d", dist->places.first->number);
		line_printf(&label, ROLE_LABEL, "%d", last);
		canvas_line_right(axis, 0, &label);
	} else if (hot_x + MARK_WIDTH > axis.width) {
		line_printf(&label, ROLE_ALERT, "%s ▲", place_short_name(dist->hottest));
		canvas_line(axis, hot_x + 1 - label.width, 0, &label);
	} else {
		canvas_printf(axis, hot_x, 0, ROLE_ALERT, "▲ %s", place_short_name(dist->hottest));
	}
}

void draw_tile(struct canvas canvas, const struct view_context *context,
	       const struct distribution *dist, const struct place *place,
	       const struct place *selected)
{
	enum form form = form_for_scale(dist->top, view_unit(context, dist->metric));
	double number = view_number(context, dist->metric, place);
	const char *name = place_short_name(place);
	struct line value;

	/* Where "core12" does not fit, "12" may. */
	if ((int)strlen(name) > canvas.width)
		name += strcspn(name, "0123456789");
	value.width = 0;
	if (heat_tile_has_value(canvas))
		line_metric(&value, context, dist->metric, place, form | FORM_UNMARKED);
	draw_heat_tile(canvas, &(struct heat_tile){ .share = number / dist->top,
						    .marked = number >= dist->outlying,
						    .selected = place == selected,
						    .lit = place == context->lit,
						    .name = name,
						    .value = &value });
	if (selected)
		canvas_hit(canvas, ACTION_TILE, (int)place->index);
}

void draw_tiles(struct canvas canvas, const struct view_context *context,
		const struct distribution *dist, const struct heat_grid *grid,
		const struct place *selected)
{
	int i = 0;

	if (!canvas_visible(canvas))
		return;
	draw_heat_ruler(canvas, grid);
	FOR_EACH_PLACE(place, dist->places) {
		if (!view_shows_place(context, dist->metric, place))
			continue;
		draw_heat_label(canvas, grid, i, place->number);
		draw_tile(heat_place(canvas, grid, i++), context, dist, place, selected);
	}
}

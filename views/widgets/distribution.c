/* Finds a metric's median and outliers across places, and draws them as tiles. */
#include "views/widgets/distribution.h"

#include <math.h>
#include <string.h>

#include "backend/base/sort.h"

enum { MEDIAN_LIMIT = 1024 };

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
	/* The brightest colours are kept for a hot slice, so that even ones look calm. */
	if (places.count > 0 && places.first->kind == PLACE_CHA &&
	    strchr(view_unit(context, metric), '/'))
		FOR_EACH_PLACE(socket, view_sockets(context))
			peak = fmax(peak,
				    OUTLIER_RATIO * value_number(distribution_of(context, metric,
										 socket, PLACE_CHA)
									 .median));
	scale_follow(scale, peak, model_interval(context->model)->number);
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

#include "views/overview/cells.h"

#include <math.h>
#include <string.h>

/* A pitch is the distance from one cell to the next. */
enum { VALUE_PITCH = 5, NAME_PITCH = 14 };
enum { LABEL_WIDTH = 12, MOST_TILE_ROWS = 5 };

int cell_rows(int count, int width)
{
	return int_groups(count, int_max(width, 1));
}

int tile_rows(int count, int width)
{
	return int_clamp(cell_rows(count, (width + 1) / VALUE_PITCH), cell_rows(count, width),
			 MOST_TILE_ROWS);
}

/* A group is the neighbouring places that share one cell. */
struct group {
	const struct place *first;
	double number; /* NAN if none of them has a value */
};

/* Where the places have outliers, a group shows its highest value. Otherwise it shows its mean. */
static bool keeps_highest(const struct distribution *dist)
{
	return dist->places.first->kind == PLACE_CHA;
}

/* Groups the next `size` places that exist, and moves `next` past them. */
static struct group take_group(const struct view_context *context, const struct distribution *dist,
			       const struct place **next, int size)
{
	struct group group = { .number = NAN };
	double sum = 0;
	int counted = 0;

	for (; size > 0 && *next < dist->places.first + dist->places.count; ++*next) {
		double number = view_number(context, dist->metric, *next);

		if (!view_shows_place(context, dist->metric, *next))
			continue;
		size--;
		if (!group.first)
			group.first = *next;
		if (isnan(number))
			continue;
		sum += number;
		group.number = keeps_highest(dist) ? fmax(group.number, number) : sum / ++counted;
	}
	return group;
}

static void draw_cell(struct canvas cell, const struct view_context *context,
		      const struct distribution *dist, struct group group, bool has_value)
{
	const char *unit = view_unit(context, dist->metric);
	enum form form =
		strcmp(unit, "share") == 0 ? FORM_PERCENT : form_for_scale(dist->top, unit);
	struct line value;
	struct heat_tile tile = { .share = group.number / dist->top,
				  .marked = group.number >= dist->outlying,
				  .value = &value };

	value.width = 0;
	if (!has_value) {
		draw_heat_chip(cell, &tile);
		return;
	}
	if (cell.width + 1 >= NAME_PITCH)
		line_printf(&value, ROLE_LABEL, "%s ", place_short_name(group.first));
	line_metric(&value, context, dist->metric, group.first, form | FORM_UNMARKED);
	draw_heat_tile(cell, &tile);
}

bool draw_cells(struct canvas canvas, const struct view_context *context,
		const struct distribution *dist, bool labelled)
{
	bool merges = dist->count > canvas.width * canvas.height;
	struct canvas label = canvas_take_right(&canvas, merges && labelled ? LABEL_WIDTH : 0);
	const struct place *next = dist->places.first;
	int each, cells, columns, pitch;
	bool has_values;

	if (!next || dist->count == 0 || canvas.width <= 0 || canvas.height <= 0)
		return false;
	each = int_groups(dist->count, canvas.width * canvas.height);
	cells = int_groups(dist->count, each);
	columns = int_groups(cells, canvas.height);
	pitch = (canvas.width + 1) / columns;
	has_values = each == 1 && pitch >= VALUE_PITCH;
	if (label.width > 0)
		canvas_printf(label, 1, 0, ROLE_LABEL, "%d per cell", each);
	for (int i = 0; i < cells; i++)
		draw_cell(canvas_part(canvas, i % columns * pitch, i / columns,
				      int_max(pitch - 1, 1), 1),
			  context, dist, take_group(context, dist, &next, each), has_values);
	return has_values;
}

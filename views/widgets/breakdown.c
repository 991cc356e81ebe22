#include "views/widgets/breakdown.h"

#include <math.h>
#include <stdio.h>

#include "views/draw/frame.h"
#include "views/widgets/distribution.h"
#include "views/widgets/gauge.h"

enum { BAR_WIDTH = 37, WIDEST_NAME = 28, FIELD_WIDTH = 11, MOST_CPU_BARS = 8, SPARE_HEIGHT = 5 };

static const enum place_kind finest_first[] = {
	PLACE_TARGET, PLACE_CHA,  PLACE_IMC,  PLACE_UPI,    PLACE_STACK,  PLACE_BOX,
	PLACE_CPU,    PLACE_CORE, PLACE_NODE, PLACE_DEVICE, PLACE_SOCKET,
};

/* Boxes of every other family share one kind of place. */
static bool is_member(const struct breakdown *breakdown, const struct view_context *context,
		      const struct place *place)
{
	struct value value = model_value(context->model, breakdown->metric, place);

	return value.state != VALUE_ABSENT || value.cause == CAUSE_EMPTY;
}

static void find_places(struct breakdown *breakdown, const struct view_context *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(finest_first) && breakdown->count == 0; i++) {
		enum place_kind kind = finest_first[i];

		if (!(breakdown->metric->kinds & KIND(kind)))
			continue;
		breakdown->kind = kind;
		breakdown->places = kind == PLACE_TARGET
					    ? context->machine->kinds[kind]
					    : places_in(context->machine, context->whole, kind);
		FOR_EACH_PLACE(place, breakdown->places)
			breakdown->count += is_member(breakdown, context, place);
	}
}

void breakdown_refresh(struct breakdown *breakdown, const struct view_context *context,
		       const struct metric *metric)
{
	const struct place *selected = machine_place(context->machine, breakdown->selected_name);
	double peak;

	if (metric != breakdown->metric)
		breakdown->scale = (struct scale){ 0 };
	breakdown->metric = metric;
	breakdown->count = 0;
	breakdown->selected = NULL;
	if (metric && !metric->unavailable)
		find_places(breakdown, context);
	if (!metric || breakdown->count == 0)
		return;
	peak = scale_floor(metric->unit);
	FOR_EACH_PLACE(place, breakdown->places) {
		peak = fmax(peak, value_number(model_value(context->model, metric, place)));
		if (place == selected && is_member(breakdown, context, place))
			breakdown->selected = place;
	}
	if (!context->hold_scale || breakdown->scale.top == 0)
		scale_follow(&breakdown->scale, peak, model_interval(context->model)->number);
}

static void draw_map(struct canvas frame, const struct breakdown *breakdown,
		     const struct view_context *context, const struct place *socket,
		     const struct heat_grid *grid)
{
	const char *metric = breakdown->metric->name;
	const struct place *selected = breakdown->selected;
	struct distribution spread = distribution_of(context, metric, socket, breakdown->kind);
	const struct place *named =
		selected && selected->socket == socket ? selected : spread.hottest;
	struct line title = { 0 };
	struct line note = { 0 };

	spread.top = breakdown->scale.top;
	line_add(&title, ROLE_TITLE, socket->name);
	line_separate(&title);
	line_figure(&title, context, metric, socket, FORM_FULL);
	if (named) {
		line_printf(&note, ROLE_LABEL, "%s%s ",
			    named == selected ? "" : "most: ", place_short_name(named));
		line_figure(&note, context, metric, named, FORM_FULL);
	}
	draw_tiles(draw_frame(frame, &title, &note), context, &spread, grid,
		   selected ? selected : socket);
}

/* Whole sockets scroll if they do not all fit. */
static void draw_maps(struct canvas *canvas, struct breakdown *breakdown,
		      const struct view_context *context)
{
	struct place_range sockets = view_sockets(context);
	int count = int_max((int)sockets.count, 1);
	int room = canvas->height > 4 * SPARE_HEIGHT ? canvas->height * 3 / 4 : canvas->height;
	struct heat_grid grid = heat_fit(int_groups((int)breakdown->places.count, count),
					 canvas->width - FRAME_WIDTH, room / count - 2);
	struct canvas frame = { 0 };
	struct line legend = { 0 };
	struct line position = { 0 };
	int page;

	/* Neighbours on a map of CPUs are siblings, whose numbers lie far apart. */
	if (breakdown->kind != PLACE_CHA) {
		grid.height -= grid.ruler;
		grid.ruler = false;
	}
	page = int_clamp(canvas->height / (grid.height + 2), 1, count);
	breakdown->top = scroll_to(
		breakdown->top,
		breakdown->selected ? (int)(breakdown->selected->socket - sockets.first) : 0, page,
		count);
	for (int i = breakdown->top; i < int_min(breakdown->top + page, (int)sockets.count); i++) {
		frame = canvas_take_top(canvas, grid.height + 2);
		draw_map(frame, breakdown, context, &sockets.first[i], &grid);
	}
	line_printf(&legend, ROLE_LABEL, "each %s: 0 ", place_kind_name(breakdown->kind));
	line_heat_ramp(&legend, canvas->surface);
	line_add(&legend, ROLE_LABEL, " ");
	line_scale(&legend, breakdown->scale.top, breakdown->metric->unit);
	line_scroll_position(&position, breakdown->top, page, count);
	frame_titles(frame, frame.height - 1, &legend, &position);
}

static void draw_place_bar(struct canvas cell, const struct breakdown *breakdown,
			   const struct view_context *context, const struct place *place,
			   int name_width)
{
	const struct gauge gauge = { .metric = breakdown->metric->name };
	struct canvas rest = cell;

	canvas_text(canvas_take_left(&rest, name_width + 2), 1, 0, ROLE_TEXT, place->name);
	draw_figure(canvas_take_right(&rest, FIELD_WIDTH), context, gauge.metric, place, FORM_FULL);
	draw_gauge_meter(rest, context, &gauge, place, breakdown->scale.top);
	mark_row(cell, place == breakdown->selected);
	canvas_hit(cell, ACTION_TILE, (int)place->index);
}

/* Down one column and then the next, in as few columns as leave room for a graph. */
static void draw_bars(struct canvas *canvas, struct breakdown *breakdown,
		      const struct view_context *context)
{
	int columns = int_clamp(
		int_groups(breakdown->count, int_max(canvas->height - 2 - SPARE_HEIGHT, 1)), 1,
		(canvas->width - 2) / BAR_WIDTH);
	int rows = int_groups(breakdown->count, columns);
	struct canvas frame = canvas_take_top(canvas, rows + 2);
	struct canvas inside = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	int width = inside.width / columns;
	struct line title = { 0 };
	struct line note = { 0 };
	int name_width = 0;
	int i = 0;

	FOR_EACH_PLACE(place, breakdown->places) {
		if (!is_member(breakdown, context, place))
			continue;
		name_width = int_clamp(text_width(place->name), name_width, WIDEST_NAME);
		if (place == breakdown->selected || i == 0)
			breakdown->top = scroll_to(0, i % rows, int_max(inside.height, 1), rows);
		i++;
	}
	line_printf(&title, ROLE_TITLE, "Each %s", place_kind_name(breakdown->kind));
	line_add(&note, ROLE_LABEL, "0 to ");
	line_scale(&note, breakdown->scale.top, breakdown->metric->unit);
	draw_frame(frame, &title, &note);
	note.width = 0;
	line_scroll_position(&note, breakdown->top, inside.height, rows);
	frame_titles(frame, frame.height - 1, NULL, &note);
	i = 0;
	FOR_EACH_PLACE(place, breakdown->places) {
		if (!is_member(breakdown, context, place))
			continue;
		draw_place_bar(canvas_part(inside, i / rows * width, i % rows - breakdown->top,
					   width - 1, 1),
			       breakdown, context, place, name_width);
		i++;
	}
}

void draw_breakdown(struct canvas *canvas, struct breakdown *breakdown,
		    const struct view_context *context)
{
	bool of_cpus = breakdown->kind == PLACE_CPU || breakdown->kind == PLACE_CORE;

	if (breakdown->count == 0 || canvas->height < 3)
		return;
	if (breakdown->kind == PLACE_CHA || (of_cpus && breakdown->count > MOST_CPU_BARS))
		draw_maps(canvas, breakdown, context);
	else
		draw_bars(canvas, breakdown, context);
}

/* Past either end, nothing is selected. */
static const struct place *neighbour(const struct breakdown *breakdown,
				     const struct view_context *context, int step)
{
	int count = breakdown->count > 0 ? (int)breakdown->places.count : 0;
	int at = breakdown->selected ? (int)(breakdown->selected - breakdown->places.first)
		 : step > 0	     ? -1
				     : count;

	for (at += step; at >= 0 && at < count; at += step)
		if (is_member(breakdown, context, &breakdown->places.first[at]))
			return &breakdown->places.first[at];
	return NULL;
}

bool breakdown_act(struct breakdown *breakdown, const struct view_context *context,
		   struct input input)
{
	const struct place *place;

	if (input.action == ACTION_TILE)
		place = &context->machine->places[input.argument];
	else if (input.action == ACTION_LEFT || input.action == ACTION_RIGHT)
		place = neighbour(breakdown, context, input.action == ACTION_LEFT ? -1 : 1);
	else
		return false;
	snprintf(breakdown->selected_name, sizeof(breakdown->selected_name), "%s",
		 place ? place->name : "");
	return true;
}

/* Shows one metric at each of its finest places, as heatmaps or as bars. */
#include "views/widgets/breakdown.h"

#include <stdio.h>

#include "views/draw/frame.h"
#include "views/widgets/devices.h"
#include "views/widgets/distribution.h"

enum { BAR_WIDTH = 37, WIDEST_NAME = 28, FIELD_WIDTH = 11, MOST_CPU_BARS = 8, GRAPH_ROOM = 5 };

static const enum place_kind finest_first[] = {
	PLACE_TARGET, PLACE_CHA,  PLACE_IMC,  PLACE_UPI,    PLACE_STACK,  PLACE_BOX,
	PLACE_CPU,    PLACE_CORE, PLACE_NODE, PLACE_DEVICE, PLACE_SOCKET,
};

/* PLACE_BOX holds the boxes of many PMU families, and a metric applies to only some of them. */
static bool is_member(const struct breakdown *breakdown, const struct view_context *context,
		      const struct place *place)
{
	struct value value = model_value(context->model, breakdown->metric, place);

	return value.state != VALUE_ABSENT || value.cause == CAUSE_EMPTY;
}

void breakdown_refresh(struct breakdown *breakdown, const struct view_context *context,
		       const struct metric *metric)
{
	const struct place *selected = machine_place(context->machine, breakdown->selected_name);

	if (metric != breakdown->metric)
		breakdown->scale = (struct scale){ 0 };
	breakdown->metric = metric;
	breakdown->count = 0;
	breakdown->selected = NULL;
	if (!metric || metric->unavailable)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(finest_first) && breakdown->count == 0; i++) {
		enum place_kind kind = finest_first[i];

		if (!(metric->kinds & KIND(kind)))
			continue;
		breakdown->kind = kind;
		breakdown->places = kind == PLACE_TARGET
					    ? context->machine->kinds[kind]
					    : places_in(context->machine, context->whole, kind);
		FOR_EACH_PLACE(place, breakdown->places) {
			if (!is_member(breakdown, context, place))
				continue;
			breakdown->count++;
			if (place == selected)
				breakdown->selected = place;
		}
	}
	if (breakdown->count > 0)
		scale_follow_places(&breakdown->scale, context, metric->name, breakdown->places,
				    scale_floor(metric->unit));
}

static void draw_map(struct canvas frame, const struct breakdown *breakdown,
		     const struct view_context *context, const struct place *socket,
		     const struct heat_grid *grid)
{
	const char *metric = breakdown->metric->name;
	const struct place *selected = breakdown->selected;
	struct distribution dist = distribution_of(context, metric, socket, breakdown->kind);
	const struct place *named =
		selected && selected->socket == socket ? selected : dist.hottest;
	struct line title = { 0 };
	struct line note = { 0 };

	dist.top = breakdown->scale.top;
	line_add(&title, ROLE_TITLE, socket->name);
	line_separate(&title);
	line_metric(&title, context, metric, socket, FORM_FULL);
	if (named) {
		line_printf(&note, ROLE_LABEL, "%s%s ",
			    named == selected ? "" : "most: ", place_short_name(named));
		line_metric(&note, context, metric, named, FORM_FULL);
	}
	draw_tiles(draw_frame(frame, &title, &note), context, &dist, grid,
		   selected ? selected : socket);
}

/* Draws a heatmap per socket, and scrolls by whole sockets if they do not all fit. */
static void draw_maps(struct canvas *canvas, struct breakdown *breakdown,
		      const struct view_context *context)
{
	struct place_range sockets = view_sockets(context);
	int count = int_max((int)sockets.count, 1);
	int room = canvas->height > 4 * GRAPH_ROOM ? canvas->height * 3 / 4 : canvas->height;
	struct heat_grid grid = heat_fit(int_groups((int)breakdown->places.count, count),
					 canvas->width - FRAME_WIDTH, room / count - 2);
	struct canvas frame = { 0 };
	struct line legend = { 0 };
	struct line position = { 0 };
	int page;

	/* A ruler would mislead on CPUs: neighbouring tiles are siblings with distant numbers. */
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

/* Names a place, and the main device of a PCIe stack. */
static struct line name_of(const struct view_context *context, const struct place *place)
{
	struct line name = { 0 };

	line_add(&name, ROLE_TEXT, place->name);
	if (place->kind == PLACE_DEVICE ||
	    (place->kind == PLACE_STACK && devices_in(context, place).count > 0)) {
		line_add(&name, ROLE_TEXT, " ");
		line_contents(&name, context, place, false);
	}
	return name;
}

/* The bars run down one column and then the next, in as few columns as leave room for a graph. */
static void draw_bars(struct canvas *canvas, struct breakdown *breakdown,
		      const struct view_context *context)
{
	const struct meter meter = { .metric = breakdown->metric->name };
	int columns =
		int_clamp(int_groups(breakdown->count, int_max(canvas->height - 2 - GRAPH_ROOM, 1)),
			  1, (canvas->width - 2) / BAR_WIDTH);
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
		name_width = int_clamp(name_of(context, place).width, name_width,
				       int_max(WIDEST_NAME, width / 2));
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
		struct canvas cell = canvas_part(inside, i / rows * width,
						 i % rows - breakdown->top, width - 1, 1);
		struct canvas bar = cell;
		struct line name;

		if (!is_member(breakdown, context, place))
			continue;
		name = name_of(context, place);
		canvas_line(canvas_take_left(&bar, name_width + 1), 1, 0, &name);
		canvas_take_left(&bar, 1);
		draw_metric(canvas_take_right(&bar, FIELD_WIDTH), context, meter.metric, place,
			    FORM_FULL);
		draw_meter_bar(bar, context, &meter, place, breakdown->scale.top);
		mark_row(cell, place == breakdown->selected);
		canvas_hit(cell, ACTION_TILE, (int)place->index);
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

bool breakdown_act(struct breakdown *breakdown, const struct view_context *context,
		   struct input input)
{
	int step = input.action == ACTION_LEFT ? -1 : 1;
	int count = breakdown->count > 0 ? (int)breakdown->places.count : 0;
	int at = step > 0 ? -1 : count;
	const struct place *place = NULL;

	if (input.action == ACTION_TILE)
		place = &context->machine->places[input.argument];
	else if (input.action != ACTION_LEFT && input.action != ACTION_RIGHT)
		return false;
	if (breakdown->selected)
		at = (int)(breakdown->selected - breakdown->places.first);
	/* Moving past either end clears the selection. */
	for (at += step; !place && at >= 0 && at < count; at += step)
		if (is_member(breakdown, context, &breakdown->places.first[at]))
			place = &breakdown->places.first[at];
	snprintf(breakdown->selected_name, sizeof(breakdown->selected_name), "%s",
		 place ? place->name : "");
	return true;
}

/* The CHA screen shows a heatmap of each socket's LLC slices, or one slice in detail. */
#include <math.h>
#include <string.h>

#include "views/draw/frame.h"
#include "views/widgets/choices.h"
#include "views/widgets/columns.h"
#include "views/widgets/die.h"
#include "views/widgets/distribution.h"
#include "views/widgets/fallback.h"
#include "views/widgets/meter.h"

/* Below the heatmaps, one row holds the legend and one the selected slice. */
enum { FOOT_HEIGHT = 2 };

enum { CHOICE_LIMIT = 32, MAP_WIDTH = 90, GRAPH_FRAME_HEIGHT = 5 };

#define MAIN_METRIC "cha.requests"

static const char *const built_in[] = { MAIN_METRIC, "cha.lookups", "cha.misses",
					"cha.miss_latency", "cha.sf_evictions" };

enum { COLUMN_NAME, COLUMN_NOW, COLUMN_MEDIAN, COLUMN_METER, COLUMN_SCALE, COLUMN_HISTORY };

static const struct column detail_columns[] = {
	[COLUMN_NAME] = { "metric", 16, .stretch = 1, .most = 32 },
	[COLUMN_NOW] = { "now", .width = 10 },
	[COLUMN_MEDIAN] = { "median", .width = 10 },
	[COLUMN_METER] = { "level", 8, .stretch = 1, .rank = 1 },
	[COLUMN_SCALE] = { "scale", 8, .rank = 1, .left = true },
	[COLUMN_HISTORY] = { "history", 10, .stretch = 2, .rank = 2 },
};

struct cha {
	struct table slices;
	struct meter choices[CHOICE_LIMIT + 1];
	const char *labels[CHOICE_LIMIT];
	int choice_count;
	int choice;
	struct scale scale;
	int columns; /* tiles per row, as last drawn */
	int top;     /* the first visible row of sockets */
	bool moved;  /* the user has moved the selection, so it no longer follows the outlier */
	bool opened; /* one slice's detail is shown instead of the heatmaps */
	bool as_die; /* tiles are placed as on the die */
};

static const char *shown_metric(const struct cha *cha)
{
	return cha->choices[cha->choice].metric;
}

static void add_choice(struct cha *cha, const char *metric)
{
	const char *short_name = after_prefix(metric, "cha.");

	for (int i = 0; i < cha->choice_count; i++)
		if (strcmp(cha->choices[i].metric, metric) == 0)
			return;
	if (cha->choice_count == CHOICE_LIMIT)
		return;
	cha->labels[cha->choice_count] = short_name ? short_name : metric;
	cha->choices[cha->choice_count++] = (struct meter){ .metric = metric };
}

static void select_hottest(struct cha *cha, const struct view_context *context, bool if_outlying)
{
	double most = 0;

	FOR_EACH_PLACE(socket, view_sockets(context)) {
		struct distribution dist =
			distribution_of(context, shown_metric(cha), socket, PLACE_CHA);

		if (dist.most > most && (!if_outlying || dist.most >= dist.outlying)) {
			most = dist.most;
			table_select(&cha->slices, dist.hottest->name);
		}
	}
}

static bool cha_refresh(void *state, const struct view_context *context)
{
	struct cha *cha = state;

	cha->choice_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
		add_choice(cha, built_in[i]);
	for (size_t i = 0; i < context->extra->count; i++)
		if (context->extra->items[i].metric->kinds & KIND(PLACE_CHA))
			add_choice(cha, context->extra->items[i].metric->name);
	cha->choices[cha->choice_count] = (struct meter){ 0 };
	cha->choice = int_min(cha->choice, cha->choice_count - 1);
	cha->as_die = cha->as_die && die_is_known(context->machine, view_sockets(context));
	if (!cha->moved)
		select_hottest(cha, context, true);
	table_begin(&cha->slices, context->query);
	FOR_EACH_PLACE(slice, places_in(context->machine, context->whole, PLACE_CHA))
		if (view_shows_place(context, shown_metric(cha), slice))
			table_add(&cha->slices, (struct row){ .key = slice->name, .item = slice },
				  slice->name);
	table_end(&cha->slices);
	scale_follow_places(&cha->scale, context, shown_metric(cha),
			    context->machine->kinds[PLACE_CHA],
			    slice_floor(context, shown_metric(cha)));
	return false;
}

/* A heatmap counts only its own metric, to avoid multiplexing. The detail needs all of them. */
static void cha_add_metrics(void *state, const struct view_context *context,
			    struct metric_set *metrics)
{
	const struct cha *cha = state;

	for (int i = 0; i < (int)ARRAY_SIZE(built_in); i++)
		if (cha->opened || i == cha->choice)
			view_add_metrics(context, metrics, built_in[i], KINDS_FREE);
	add_fallback_metrics(context, MAIN_METRIC, metrics);
}

static struct heat_grid fit_map(const struct cha *cha, const struct view_context *context,
				int slices, int width, int height)
{
	return cha->as_die ? die_fit(context->machine, width, height)
			   : heat_fit(slices, width, height);
}

static void draw_map(struct canvas frame, const struct cha *cha, const struct view_context *context,
		     const struct place *socket, int grid_height)
{
	struct distribution dist = distribution_of(context, shown_metric(cha), socket, PLACE_CHA);
	struct heat_grid grid =
		fit_map(cha, context, dist.count, frame.width - FRAME_WIDTH, grid_height);
	struct line title = { 0 };
	struct line note = { 0 };

	dist.top = cha->scale.top;
	line_add(&title, ROLE_TITLE, socket->name);
	line_separate(&title);
	line_printf(&title, ROLE_LABEL, "%d slices%s", dist.count,
		    cha->as_die ? " on the die" : "");
	line_metric(&note, context, dist.metric, socket, FORM_FULL);
	if (dist.hottest && dist.median.number > 0) {
		line_separate(&note);
		line_add(&note, ROLE_ALERT, dist.most >= dist.outlying ? "▲ " : "");
		line_printf(&note, ROLE_LABEL, "max %.1f× median", dist.most / dist.median.number);
		line_separate(&note);
		line_add(&note, ROLE_LABEL, "median ");
		line_value(&note, dist.median, view_unit(context, dist.metric), FORM_FULL);
	}
	(cha->as_die ? draw_die : draw_tiles)(draw_frame(frame, &title, &note), context, &dist,
					      &grid, table_item(&cha->slices));
}

/* Draws the heatmaps at the top of `canvas`, and removes their rows. Whole sockets scroll. */
static void draw_maps(struct canvas *canvas, struct cha *cha, const struct view_context *context,
		      struct line *position)
{
	const struct place *selected = table_item(&cha->slices);
	struct place_range sockets = view_sockets(context);
	int count = (int)sockets.count;
	int across = int_clamp(canvas->width / MAP_WIDTH, 1, count);
	int rows = int_groups(count, across);
	int slices = int_groups(cha->slices.count, count);
	int width = canvas->width / across - FRAME_WIDTH;
	struct heat_grid grid =
		fit_map(cha, context, slices, width, canvas->height * 3 / 4 / rows - 2);
	int page;

	/* The graph keeps a quarter of the screen only if the tiles still have room for values. */
	if (!heat_has_values(&grid))
		grid = fit_map(cha, context, slices, width,
			       (canvas->height - FOOT_HEIGHT) / rows - 2);
	page = int_clamp((canvas->height - FOOT_HEIGHT) / (grid.height + 2), 1, rows);
	cha->columns = grid.columns;
	cha->top =
		scroll_to(cha->top, (int)(selected->socket - sockets.first) / across, page, rows);
	line_scroll_position(position, cha->top * across, page * across, count);
	for (int row = cha->top; row < cha->top + page; row++) {
		struct canvas band = canvas_take_top(canvas, grid.height + 2);

		for (int i = row * across; i < int_min((row + 1) * across, count); i++)
			draw_map(canvas_take_left(&band, band.width / (across - i % across)), cha,
				 context, &sockets.first[i], grid.height);
	}
}

static void draw_legend(struct canvas row, const struct cha *cha,
			const struct view_context *context, struct line *note)
{
	struct line line = { 0 };

	line_add(&line, ROLE_LABEL, "  0 ");
	line_heat_ramp(&line, row.surface);
	line_add(&line, ROLE_LABEL, " ");
	line_scale(&line, cha->scale.top, view_unit(context, shown_metric(cha)));
	line_add(&line, ROLE_ALERT, "   ▲");
	line_add(&line, ROLE_LABEL, " 2× the median or more");
	line_coverage(note, context, shown_metric(cha), context->whole);
	canvas_line(row, 0, 0, &line);
	if (line.width + note->width + 2 < row.width)
		canvas_line(row, row.width - note->width - 1, 0, note);
}

static void draw_selected(struct canvas canvas, const struct cha *cha,
			  const struct view_context *context)
{
	const struct place *slice = table_item(&cha->slices);
	const struct meter *meter = &cha->choices[cha->choice];
	double top = fmax(cha->scale.top, meter_top(context, meter, slice));
	struct line title = { 0 };

	line_add(&title, ROLE_TITLE, slice->name);
	line_separate(&title);
	line_printf(&title, ROLE_LABEL, "%s ", view_title(context, meter->metric));
	line_metric(&title, context, meter->metric, slice, FORM_FULL);
	if (canvas.height < GRAPH_FRAME_HEIGHT - 1) {
		canvas_line(canvas_take_left(&canvas, int_max(title.width + 4, canvas.width / 2)),
			    2, 0, &title);
		draw_meter_history(canvas_take_left(&canvas, canvas.width - 2), context, meter,
				   slice, top);
		return;
	}
	draw_framed_graph(canvas, context, meter, slice, top);
	frame_titles(canvas, 0, &title, NULL);
}

/* Draws each metric of the selected slice beside its socket's median, with graphs below. */
static void draw_slice_detail(struct canvas canvas, const struct cha *cha,
			      const struct view_context *context)
{
	struct columns columns = { .items = detail_columns, .count = ARRAY_SIZE(detail_columns) };
	const struct place *slice = table_item(&cha->slices);
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas frame;

	line_add(&title, ROLE_TITLE, slice->name);
	line_coverage(&note, context, "cha.lookups cha.misses cha.miss_latency", slice);
	frame = draw_frame(canvas_take_top(&canvas, cha->choice_count + 3), &title, &note);
	columns_fit(&columns, context, frame.width);
	draw_column_titles(canvas_take_top(&frame, 1), &columns, &(struct table){ 0 });
	for (int i = 0; i < cha->choice_count; i++) {
		const struct meter *meter = &cha->choices[i];
		const char *unit = view_unit(context, meter->metric);
		double top = meter_top(context, meter, slice);
		struct canvas row = canvas_row(frame, i);
		struct line median = { 0 };
		struct line scale = { 0 };

		canvas_put(row, 0, 0, ROLE_KEY, i == cha->choice ? '>' : ' ');
		canvas_hit(row, ACTION_CHOICE, i);
		canvas_text(columns_cell(&columns, row, COLUMN_NAME), 0, 0, ROLE_TEXT,
			    cha->labels[i]);
		draw_metric(columns_cell(&columns, row, COLUMN_NOW), context, meter->metric, slice,
			    FORM_FULL);
		line_value(&median,
			   distribution_of(context, meter->metric, slice->socket, PLACE_CHA).median,
			   unit, FORM_FULL);
		canvas_line_right(columns_cell(&columns, row, COLUMN_MEDIAN), 0, &median);
		if (!view_has(context, meter->metric))
			continue;
		draw_meter_bar(columns_cell(&columns, row, COLUMN_METER), context, meter, slice,
			       top);
		line_scale(&scale, top, unit);
		canvas_line(columns_cell(&columns, row, COLUMN_SCALE), 0, 0, &scale);
		draw_meter_history(columns_cell(&columns, row, COLUMN_HISTORY), context, meter,
				   slice, top);
	}
	if (canvas.height >= GRAPH_FRAME_HEIGHT)
		draw_meter_panels(canvas, context, cha->choices, slice);
}

static void cha_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct cha *cha = state;
	struct line position = { 0 };

	if (draw_fallback(canvas, context, "Last-level cache slices", MAIN_METRIC) ||
	    cha->slices.count == 0)
		return;
	if (cha->opened) {
		draw_slice_detail(canvas, cha, context);
		return;
	}
	draw_choices(canvas_take_top(&canvas, 1), cha->labels, cha->choice_count, cha->choice);
	draw_maps(&canvas, cha, context, &position);
	draw_legend(canvas_take_top(&canvas, 1), cha, context, &position);
	draw_selected(canvas, cha, context);
}

static struct focus cha_focus(void *state, const struct view_context *context)
{
	(void)context;
	return (struct focus){ shown_metric(state), table_item(&((struct cha *)state)->slices) };
}

static void cha_show(void *state, const struct view_context *context, struct focus focus)
{
	struct cha *cha = state;
	struct place_range slices = { 0 };

	for (int i = 0; focus.metric && i < cha->choice_count; i++) {
		if (strcmp(cha->choices[i].metric, focus.metric) == 0) {
			cha->choice = i;
			cha->scale = (struct scale){ 0 };
		}
	}
	if (focus.place)
		slices = places_in(context->machine, focus.place, PLACE_CHA);
	if (slices.count > 0)
		table_select(&cha->slices, slices.first->name);
	cha->moved = slices.count == 1;
	cha->opened = false;
}

static bool move_selection(struct cha *cha, const struct view_context *context, struct input input)
{
	struct table *slices = &cha->slices;
	int columns = cha->opened || cha->as_die ? 1 : int_max(cha->columns, 1);
	int step = input.action == ACTION_LEFT ? -1 : 1;
	const struct place *clicked;

	switch (input.action) {
	case ACTION_TILE:
		clicked = &context->machine->places[input.argument];
		cha->opened = clicked == table_item(slices);
		table_select(slices, clicked->name);
		return true;
	case ACTION_LEFT:
	case ACTION_RIGHT:
		if (cha->as_die && !cha->opened && table_item(slices))
			table_select(slices,
				     die_beside(context->machine, table_item(slices), step)->name);
		else
			table_move(slices, step);
		return true;
	case ACTION_UP:
	case ACTION_DOWN:
		table_move(slices, input.action == ACTION_UP ? -columns : columns);
		return true;
	case ACTION_SORT:
		select_hottest(cha, context, false);
		return true;
	case ACTION_OPEN:
		cha->opened = true;
		return true;
	default:
		slices->page = slices->count / int_max((int)view_sockets(context).count, 1);
		return table_act(slices, input);
	}
}

static bool cha_act(void *state, const struct view_context *context, struct input input)
{
	struct cha *cha = state;

	if (choices_act(&cha->choice, cha->choice_count, input)) {
		cha->scale = (struct scale){ 0 };
	} else if (input.action == ACTION_BACK && cha->opened) {
		cha->opened = false;
	} else if (input.action == ACTION_DIE) {
		cha->opened = false;
		cha->as_die = !cha->as_die;
		if (!die_is_known(context->machine, view_sockets(context)))
			context->controller->message(
				context,
				"Tiles stay in slice order: the die's layout is unknown, or needs root to read.");
	} else if (move_selection(cha, context, input)) {
		cha->moved = true;
	} else {
		return false;
	}
	return true;
}

static void cha_clear(void *state)
{
	table_clear(&((struct cha *)state)->slices);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_SORT, "Hottest" },
	{ ACTION_PREVIOUS_METRIC, "Prev" },
	{ ACTION_NEXT_METRIC, "Next" },
	{ ACTION_PROBE, "Probe" },
	{ ACTION_OPEN, "Open" },
	{ ACTION_DIE, "Die" },
	{ 0 },
};

const struct view_ops cha_view = {
	.name = "cha",
	.title = "CHA",
	.number = 2,
	.state_size = sizeof(struct cha),
	.hints = hints,
	.subject = MAIN_METRIC,
	.refresh = cha_refresh,
	.add_metrics = cha_add_metrics,
	.draw = cha_draw,
	.act = cha_act,
	.focus = cha_focus,
	.show = cha_show,
	.clear = cha_clear,
};

/* The Events screen lists the events and metrics that the user chose, and breaks one down. */
#include "views/draw/frame.h"
#include "views/widgets/breakdown.h"
#include "views/widgets/columns.h"
#include "views/widgets/meter.h"

/* These are shown until the user chooses something. Every kernel counts them, even with no PMU. */
static const char *const default_events[] = { "context-switches", "cpu-migrations", "page-faults",
					      "major-faults" };

enum { LIST_FRAME_HEIGHT = 3, LEAST_ROWS = 3, LEAST_GRAPH_HEIGHT = 4 };
enum { COLUMN_NAME, COLUMN_NOW, COLUMN_SCALE, COLUMN_HISTORY };

static const struct column list_columns[] = {
	[COLUMN_NAME] = { "event or metric", 24, .stretch = 3, .most = 48 },
	[COLUMN_NOW] = { "now", .width = 11 },
	[COLUMN_SCALE] = { "scale", 9, .rank = 2 },
	[COLUMN_HISTORY] = { "history", 10, .stretch = 2, .rank = 1 },
};

struct events_view {
	struct table table;
	struct metric_set default_events;
	bool any_chosen;
	struct breakdown breakdown;
};

/* Returns the place of the metric's total. Under -p or -G, core events count only in the target. */
static const struct place *total_place(const struct view_context *context,
				       const struct metric *metric)
{
	struct place_range tasks = context->machine->kinds[PLACE_TARGET];

	return tasks.count > 0 && metric->kinds & KIND(PLACE_TARGET) ? tasks.first : context->whole;
}

static bool add_rows(struct table *table, const struct metric_set *metrics)
{
	bool any = false;

	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric *metric = metrics->items[i].metric;

		if (!metric_is_listed(metric))
			continue;
		table_add(table, (struct row){ .key = metric->name, .item = metric }, metric->name);
		any = true;
	}
	return any;
}

static bool events_refresh(void *state, const struct view_context *context)
{
	struct events_view *view = state;
	bool before = view->any_chosen;
	bool first = view->default_events.count == 0;

	for (size_t i = 0; first && i < ARRAY_SIZE(default_events); i++) {
		const struct metric *metric =
			context->controller->event_metric(context, default_events[i]);

		if (metric)
			metric_set_add(&view->default_events, metric, KINDS_FREE);
	}
	table_begin(&view->table, context->query);
	view->any_chosen = add_rows(&view->table, context->extra);
	if (!view->any_chosen)
		add_rows(&view->table, &view->default_events);
	table_end(&view->table);
	breakdown_refresh(&view->breakdown, context, table_item(&view->table));
	return view->any_chosen != before;
}

static void events_add_metrics(void *state, const struct view_context *context,
			       struct metric_set *metrics)
{
	const struct events_view *view = state;

	(void)context;
	for (size_t i = 0; !view->any_chosen && i < view->default_events.count; i++)
		metric_set_add(metrics, view->default_events.items[i].metric, KINDS_FREE);
}

static void draw_row(struct canvas row, const struct columns *columns,
		     const struct view_context *context, const struct metric *metric)
{
	const struct place *whole = total_place(context, metric);
	const struct meter meter = { .metric = metric->name };
	double top = meter_top(context, &meter, whole);
	struct line scale = { 0 };

	canvas_text(columns_cell(columns, row, COLUMN_NAME), 0, 0, ROLE_TEXT, metric->name);
	draw_metric(columns_cell(columns, row, COLUMN_NOW), context, metric->name, whole,
		    FORM_FULL);
	if (metric->unavailable)
		return;
	line_scale(&scale, top, metric->unit);
	canvas_line_right(columns_cell(columns, row, COLUMN_SCALE), 0, &scale);
	draw_meter_history(columns_cell(columns, row, COLUMN_HISTORY), context, &meter, whole, top);
}

static void draw_list(struct canvas frame, struct events_view *view,
		      const struct view_context *context)
{
	struct columns columns = { .items = list_columns, .count = ARRAY_SIZE(list_columns) };
	struct canvas inside = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	struct table *table = &view->table;
	const struct metric *selected = table_item(table);
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TITLE, view->any_chosen ? "Chosen" : "The kernel's own events");
	line_printf(&title, ROLE_LABEL, " · %s",
		    (selected ? total_place(context, selected) : context->whole)->name);
	line_add(&note, ROLE_KEY, key_label(keys_first(ACTION_PICK, 0)).text);
	line_add(&note, ROLE_LABEL, view->any_chosen ? " chooses more" : " chooses any other");
	draw_frame(frame, &title, &note);
	columns_fit(&columns, context, inside.width - 1);
	draw_column_titles(canvas_take_top(&inside, 1), &columns, table);
	for (int end = table_scroll(table, inside.height), i = table->top; i < end; i++) {
		struct canvas row = canvas_take_top(&inside, 1);

		draw_row(row, &columns, context, table_row(table, i)->item);
		table_finish_row(table, i, row);
	}
	draw_table_footer(frame, table, context, selected ? selected->name : NULL);
}

static struct focus events_focus(void *state, const struct view_context *context)
{
	const struct events_view *view = state;
	const struct metric *metric = table_item(&view->table);

	if (!metric)
		return (struct focus){ 0 };
	return (struct focus){ metric->name, view->breakdown.selected
						     ? view->breakdown.selected
						     : total_place(context, metric) };
}

/* Shows in full why an event could not be opened; the status line has room for only the start. */
static void draw_open_error(struct canvas *canvas, const char *open_error)
{
	int height = wrapped_height(canvas->width - FRAME_WIDTH, open_error) + 2;
	struct line title = { 0 };

	if (!*open_error)
		return;
	line_add(&title, ROLE_ALERT, "▲ ");
	line_add(&title, ROLE_TITLE, "Refused");
	draw_wrapped(draw_frame(canvas_take_bottom(canvas, height), &title, NULL), ROLE_TEXT,
		     open_error);
}

static void events_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct events_view *view = state;
	struct focus focus = events_focus(view, context);
	int rows;

	draw_open_error(&canvas, context->open_error);
	rows = int_min(view->table.count, int_max(canvas.height / 3 - 1, LEAST_ROWS));
	draw_list(canvas_take_top(&canvas, rows + LIST_FRAME_HEIGHT), view, context);
	if (!focus.metric)
		return;
	draw_breakdown(&canvas, &view->breakdown, context);
	/* No history is kept per CPU or core, so the graph shows the socket. */
	if (focus.place->kind == PLACE_CPU || focus.place->kind == PLACE_CORE)
		focus.place = focus.place->socket;
	if (canvas.height >= LEAST_GRAPH_HEIGHT)
		draw_meter_panels(canvas, context,
				  (const struct meter[]){ { .metric = focus.metric }, { 0 } },
				  focus.place);
}

static bool events_act(void *state, const struct view_context *context, struct input input)
{
	struct events_view *view = state;
	struct metric_set rest = { 0 };

	if (input.action == ACTION_REMOVE) {
		metric_set_copy(&rest, context->extra);
		metric_set_remove(&rest, table_item(&view->table));
		context->controller->choose_metrics(context, &rest);
		metric_set_clear(&rest);
	} else if (input.action == ACTION_NEXT_METRIC || input.action == ACTION_PREVIOUS_METRIC) {
		table_move(&view->table, input.action == ACTION_NEXT_METRIC ? 1 : -1);
	} else {
		return breakdown_act(&view->breakdown, context, input) ||
		       table_act(&view->table, input);
	}
	return true;
}

static void events_show(void *state, const struct view_context *context, struct focus focus)
{
	(void)context;
	if (focus.metric)
		table_select(&((struct events_view *)state)->table, focus.metric);
}

static void events_clear(void *state)
{
	struct events_view *view = state;

	table_clear(&view->table);
	metric_set_clear(&view->default_events);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_FILTER, "Filter" },
	{ ACTION_REMOVE, "Remove" },
	{ 0 },
};

const struct view_ops events_view = {
	.name = "events",
	.title = "Events",
	.number = 9,
	.state_size = sizeof(struct events_view),
	.hints = hints,
	.refresh = events_refresh,
	.add_metrics = events_add_metrics,
	.draw = events_draw,
	.act = events_act,
	.focus = events_focus,
	.show = events_show,
	.clear = events_clear,
};

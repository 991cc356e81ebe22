/* This file draws the picker: the search line, the list, an item's description and its cost. */
#include <math.h>

#include "backend/base/format.h"
#include "backend/plan/constraints.h"
#include "tui/overlays/picker.h"
#include "views/draw/frame.h"
#include "views/draw/meter.h"
#include "views/widgets/columns.h"

/* These are the heights of the lower sections, and the least frame heights that show them. */
enum { COST_HEIGHT = 3, DETAIL_HEIGHT = 4, HEIGHT_FOR_COST = 10, HEIGHT_FOR_DETAIL = 16 };
enum { COST_WORDS_WIDTH = 30, COST_METER_WIDTH = 30, SHARE_WIDTH = 32, LEAST_QUERY_WIDTH = 16 };
enum { COLUMN_MARK, COLUMN_NAME, COLUMN_COUNTERS, COLUMN_MEANING };

static const struct column list_columns[] = {
	[COLUMN_MARK] = { "", .width = 3 },
	[COLUMN_NAME] = { "event or metric", 30, .stretch = 3, .most = 48 },
	[COLUMN_COUNTERS] = { "counters", 8, .rank = 2, .left = true },
	[COLUMN_MEANING] = { "meaning", 16, .stretch = 1, .rank = 1 },
};

/* Draws the current category, or all of them, and returns the width. */
static int draw_categories(struct canvas row, const struct picker_items *list, bool all)
{
	int x = 0;

	for (enum category category = 0; category < CATEGORIES; category++) {
		bool current = category == list->category;
		struct line line = { 0 };

		if (!current && !(all && list->countable[category]))
			continue;
		line_printf(&line, current ? ROLE_ACTIVE : ROLE_LABEL, current ? "[%s]" : " %s ",
			    category_name(category));
		canvas_hit(canvas_part(row, x, 0, line.width, 1), ACTION_COLUMN, category);
		x = canvas_line(row, x, 0, &line);
	}
	return x;
}

static void draw_query(struct canvas row, const struct picker *picker)
{
	struct canvas nowhere = canvas_part(row, 0, 0, 0, 0);
	struct line line = { 0 };
	bool all;

	line_add(&line, ROLE_KEY, "/ ");
	line_add(&line, ROLE_NUMBER, picker->query);
	line_add(&line, ROLE_TEXT | STYLE_REVERSE, " ");
	all = draw_categories(nowhere, &picker->list, true) +
		      int_max(line.width, LEAST_QUERY_WIDTH) <
	      row.width;
	draw_categories(canvas_take_right(&row, draw_categories(nowhere, &picker->list, all)),
			&picker->list, all);
	line_add(&line, ROLE_LABEL, *picker->query ? "" : " words,to,find");
	canvas_line(row, int_min(row.width - line.width, 0), 0, &line);
}

static void line_counters(struct line *line, const struct view_context *context,
			  const struct event *event)
{
	const struct pmu_family *family = user_metrics_family(ui_of(context), event);
	const struct pmu_limits *limits =
		family ? platform_pmu_limits(model_platform(context->model), family) : NULL;
	uint32_t mask = limits ? counters_for_event(limits, &event->encoding) : 0;

	if (!limits || limits->counters == 0)
		line_add(line, ROLE_LABEL, "free");
	else if (mask == 0)
		line_add(line, ROLE_LABEL, "fixed");
	else if (__builtin_popcount(mask) == limits->counters)
		line_add(line, ROLE_LABEL, "any");
	else if (__builtin_popcount(mask) == 1)
		line_printf(line, ROLE_TEXT, "%d only", __builtin_ctz(mask));
	else
		line_printf(line, ROLE_TEXT, "%d of %d", __builtin_popcount(mask),
			    limits->counters);
}

static const char *mark_of(const struct picker *picker, const struct view_context *context,
			   const struct picker_item *item)
{
	const struct metric *metric = picker_item_metric(context, item);
	bool chosen = metric_set_has(context->extra, metric);

	if (metric_set_has(&picker->draft, metric))
		return chosen ? "[x]" : "[+]";
	return chosen ? "[-]" : item->unavailable ? "n/a" : "[ ]";
}

static void draw_item(struct canvas row, const struct columns *columns, const struct picker *picker,
		      const struct view_context *context, int index)
{
	const struct picker_item *item = picker->list.shown[index];
	const char *mark = mark_of(picker, context, item);
	struct line counters = { 0 };

	canvas_text(columns_cell(columns, row, COLUMN_MARK), 0, 0,
		    mark[1] == ' ' || item->unavailable ? ROLE_LABEL : ROLE_KEY, mark);
	canvas_text(columns_cell(columns, row, COLUMN_NAME), 0, 0,
		    item->unavailable ? ROLE_LABEL : ROLE_NUMBER, item->name);
	if (item->event && !item->unavailable)
		line_counters(&counters, context, item->event);
	canvas_line(columns_cell(columns, row, COLUMN_COUNTERS), 0, 0, &counters);
	canvas_text(columns_cell(columns, row, COLUMN_MEANING), 0, 0,
		    item->unavailable ? ROLE_LABEL : ROLE_TEXT,
		    item->unavailable ? item->unavailable : item->meaning);
	mark_row(row, index == picker->cursor);
	canvas_hit(row, ACTION_SELECT, index);
}

static void draw_list(struct canvas canvas, struct picker *picker,
		      const struct view_context *context)
{
	struct columns columns = { .items = list_columns, .count = ARRAY_SIZE(list_columns) };
	int count = picker->list.shown_count;

	if (count == 0) {
		const char *advice = events_advice(catalog_events(model_catalog(context->model)));

		canvas_text(canvas, 1, 0, ROLE_LABEL,
			    "Nothing matches. Separate words with commas.");
		draw_wrapped(canvas_part(canvas, 1, 2, canvas.width - 2, canvas.height - 2),
			     ROLE_TEXT, advice);
		return;
	}
	columns_fit(&columns, context, canvas.width - 1);
	if (canvas.height > 2)
		draw_column_titles(canvas_take_top(&canvas, 1), &columns, &(struct table){ 0 });
	picker->page = int_max(canvas.height, 1);
	picker->top = scroll_to(picker->top, picker->cursor, picker->page, count);
	for (int i = picker->top; i < int_min(picker->top + picker->page, count); i++)
		draw_item(canvas_take_top(&canvas, 1), &columns, picker, context, i);
}

static void draw_cost_row(struct canvas row, const char *label, struct cost cost)
{
	struct canvas words = canvas_take_left(&row, COST_WORDS_WIDTH);
	struct canvas meter =
		canvas_take_left(&row, int_clamp(row.width - SHARE_WIDTH, 0, COST_METER_WIDTH));

	canvas_text(words, 0, 0, ROLE_LABEL, label);
	if (cost.events == 0) {
		canvas_text(words, 7, 0, ROLE_TEXT, "no events");
		return;
	}
	canvas_printf(words, 7, 0, ROLE_TEXT, "%d event%s, %d mux slot%s", cost.events,
		      plural(cost.events), cost.mux_slots, plural(cost.mux_slots));
	draw_bar(meter, ROLE_METER, value_of(cost.share), 1);
	canvas_printf(row, 2, 0, ROLE_TEXT, "each counted %s%.0f%% of the time",
		      cost.share < 0.999 ? "≥" : "", floor(100 * cost.share + 1e-6));
}

/* Removes `height` rows from the bottom of `inside`, rules them off, and returns that area. */
static struct canvas take_part(struct canvas frame, struct canvas *inside, int height,
			       const struct line *title, const struct line *note)
{
	struct canvas part = canvas_take_bottom(inside, height);

	draw_rule(frame, part.y - frame.y, title, note);
	return canvas_part(part, 1, 1, part.width - 2, height - 1);
}

static void draw_cost(struct canvas frame, struct canvas *inside, const struct picker *picker)
{
	const char *name = picker->family ? picker->family->name : "";
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas part;

	line_add(&title, ROLE_TITLE, "Cost");
	if (picker->family && picker->now.counters > 0)
		line_printf(&title, ROLE_LABEL, " · %d counters in each %s", picker->now.counters,
			    name);
	else if (picker->family)
		line_printf(&title, ROLE_LABEL, " · %s never runs out of counters", name);
	line_add(&note, ROLE_LABEL, picker->leaves_view ? "after: on the Events screen" : "");
	part = take_part(frame, inside, COST_HEIGHT, &title, &note);
	if (!picker->family) {
		canvas_text(part, 0, 0, ROLE_LABEL, "No counter is opened for this.");
		return;
	}
	draw_cost_row(canvas_row(part, 0), "now", picker->now);
	draw_cost_row(canvas_row(part, 1), "after", picker->after);
}

static void draw_detail(struct canvas frame, struct canvas *inside, const struct picker *picker)
{
	const struct picker_item *item = picker_selection(picker);
	struct line title = { 0 };
	struct canvas part;

	line_add(&title, ROLE_TITLE, item ? item->name : "");
	part = take_part(frame, inside,
			 int_clamp(frame.height / 5, DETAIL_HEIGHT, 2 * DETAIL_HEIGHT), &title,
			 NULL);
	draw_wrapped(part, ROLE_TEXT, item ? picker->detail.bytes : "");
}

static void draw_edges(struct canvas frame, const struct picker *picker,
		       const struct view_context *context)
{
	const struct picker_items *list = &picker->list;
	int changes = picker_changes(picker, context);
	struct line title = { 0 };
	struct line note = { 0 };
	struct line pending = { 0 };
	struct line legend = { 0 };

	line_add(&title, ROLE_TITLE, "Choose events");
	line_printf(&note, ROLE_LABEL, "%d of %d match", list->shown_count,
		    list->totals[list->category]);
	if (list->category != picker->category)
		line_printf(&note, ROLE_TEXT, " · none in %s", category_name(picker->category));
	line_add(&note, ROLE_TEXT, picker->complete ? "" : " · reading more events");
	draw_frame(frame, &title, &note);
	if (changes > 0)
		line_printf(&pending, ROLE_KEY, "%d change%s waiting", changes, plural(changes));
	line_add(&legend, ROLE_LABEL, "[x] on · [+] to add · [-] to remove");
	frame_titles(frame, frame.height - 1, &pending, &legend);
}

void picker_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct picker *picker = state;
	struct canvas inside = canvas_part(canvas, 1, 1, canvas.width - 2, canvas.height - 2);

	draw_edges(canvas, picker, context);
	draw_query(canvas_part(canvas_take_top(&inside, 1), 1, 0, inside.width - 2, 1), picker);
	if (canvas.height >= HEIGHT_FOR_COST) {
		draw_rule(canvas, 2, NULL, NULL);
		canvas_take_top(&inside, 1);
		draw_cost(canvas, &inside, picker);
	}
	if (canvas.height >= HEIGHT_FOR_DETAIL)
		draw_detail(canvas, &inside, picker);
	draw_list(inside, picker, context);
}

/* The Top-down screen shows Intel's top-down tree, as deep as the catalogue defines it. */
#include <math.h>
#include <string.h>

#include "views/draw/frame.h"
#include "views/widgets/columns.h"
#include "views/widgets/fallback.h"
#include "views/widgets/meter.h"
#include "views/widgets/slots.h"

#define FIRST_NODE "tma.frontend"

enum { NAME_WIDTH = 22, FIELD_WIDTH = 8, LEAST_METER = 5, DEPTH_LIMIT = 16 };
enum { LIST_FRAME_HEIGHT = 3, LEAST_DETAIL_HEIGHT = 4, AXIS_HEIGHT = 3 };

/* On a screen of at least this height, the second level starts unfolded. */
enum { TALL_SCREEN = 26 };

/* The screen unfolds the path to the bottleneck by itself, down to this depth. */
enum { AUTO_UNFOLD_DEPTH = 2 };

/* Enter on one of these nodes opens the screen that says more about it. */
static const struct {
	const char *node;
	const char *view;
	const char *hint;
} related_views[] = {
	{ "tma.backend.memory.dram", "memory", "Enter: open Memory" },
	{ "tma.backend.memory.l3", "cha", "Enter: open CHA" },
};

struct topdown {
	struct table table;
	const struct metric *bottleneck; /* the deepest node so far on the path to the bottleneck */
	int bottleneck_depth;
	bool settled; /* automatic unfolding has finished, or the user has pressed a key */
};

static bool is_child(const struct metric *metric, const struct metric *parent)
{
	return metric->parent == parent && metric_is_listed(metric) &&
	       (parent || after_prefix(metric->name, "tma."));
}

static void add_children(struct topdown *topdown, const struct view_context *context,
			 const struct metric *parent, int depth)
{
	const struct catalog *catalog = model_catalog(context->model);
	size_t count = depth < DEPTH_LIMIT ? catalog_count(catalog) : 0;

	for (size_t id = 0; id < count; id++) {
		const struct metric *node = catalog_at(catalog, id);

		if (!is_child(node, parent))
			continue;
		table_add(&topdown->table,
			  (struct row){ .key = node->name,
					.item = node,
					.depth = depth,
					.folded = depth > 0 || context->height < TALL_SCREEN },
			  view_title(context, node->name));
		add_children(topdown, context, node, depth + 1);
	}
}

/* Returns the sockets, or the -p or -G targets, which are then all that the core PMU counts. */
static struct place_range counted_places(const struct view_context *context)
{
	struct place_range tasks = context->machine->kinds[PLACE_TARGET];

	return tasks.count > 0 ? tasks : view_sockets(context);
}

/* Returns the node's highest share over its threshold: 0 if none is, NAN if not known yet. */
static double share_over_threshold(const struct view_context *context, const struct metric *node)
{
	double most = 0;

	if (view_value(context, node->name, context->whole).state == VALUE_OFF)
		return NAN;
	FOR_EACH_PLACE(socket, counted_places(context)) {
		struct value value = view_value(context, node->name, socket);

		if (value.state == VALUE_PENDING)
			return NAN;
		if (view_over_threshold(context, node->name, socket))
			most = fmax(most, value_number(value));
	}
	return most;
}

/* Follows the largest node over its threshold down from the top, as far as values are known. */
static const struct metric *bottleneck_at(const struct table *table,
					  const struct view_context *context,
					  const struct place *place)
{
	const struct metric *worst = NULL;
	const struct metric *parent;

	do {
		double most = 0;

		parent = worst;
		for (int i = 0; i < table->count; i++) {
			const struct metric *node = table_row(table, i)->item;
			double share = node->parent == parent
					       ? view_number(context, node->name, place)
					       : 0;

			if (share > most && view_over_threshold(context, node->name, place)) {
				most = share;
				worst = node;
			}
		}
	} while (worst != parent);
	return worst;
}

/* Unfolds one level per interval, because a node's children are counted only once it is open. */
static void unfold_bottleneck(struct topdown *topdown, const struct view_context *context)
{
	const struct catalog *catalog = model_catalog(context->model);
	const struct metric *worst = NULL;
	double most = 0;

	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *node = catalog_at(catalog, id);
		double share = is_child(node, topdown->bottleneck)
				       ? share_over_threshold(context, node)
				       : 0;

		if (isnan(share))
			return;
		if (share > most) {
			most = share;
			worst = node;
		}
	}
	topdown->settled = !worst || topdown->bottleneck_depth++ == AUTO_UNFOLD_DEPTH;
	topdown->bottleneck = worst;
	if (worst)
		table_select(&topdown->table, worst->name);
	if (!topdown->settled)
		table_fold(&topdown->table, worst->name, false);
}

static bool topdown_refresh(void *state, const struct view_context *context)
{
	struct topdown *topdown = state;
	int before = topdown->table.count;

	if (!topdown->settled)
		unfold_bottleneck(topdown, context);
	table_begin(&topdown->table, context->query);
	add_children(topdown, context, NULL, 0);
	table_end(&topdown->table);
	return topdown->table.count != before;
}

static void topdown_add_metrics(void *state, const struct view_context *context,
				struct metric_set *metrics)
{
	const struct table *table = &((struct topdown *)state)->table;

	for (int i = 0; i < table->count; i++) {
		const struct metric *node = table_row(table, i)->item;

		metric_set_add(metrics, node, KINDS_COARSE);
		if (node->threshold)
			metric_set_add(metrics, node->threshold, KINDS_COARSE);
	}
	add_fallback_metrics(context, FIRST_NODE, metrics);
}

/* Returns the places that get a column: each socket if they all fit, or else the system. */
static struct place_range places_across(const struct view_context *context, int width)
{
	struct place_range sockets = counted_places(context);

	if (sockets.count == 0 || (int)sockets.count * FIELD_WIDTH > width)
		return (struct place_range){ context->whole, 1 };
	return sockets;
}

static enum role role_of(const struct metric *node)
{
	for (int depth = 0; node->parent && depth < DEPTH_LIMIT; depth++)
		node = node->parent;
	for (size_t i = 0; i < SLOT_KINDS; i++)
		if (strcmp(node->name, slot_kinds[i].metric) == 0)
			return slot_kinds[i].role;
	return ROLE_RETIRING;
}

static void draw_place_title(struct canvas cell, const struct view_context *context,
			     const struct place *place)
{
	struct line line = { 0 };

	line_add(&line, ROLE_TITLE, place->name);
	if (cell.width > 20 && place->kind != PLACE_TARGET)
		line_item(&line, context, "busy ", "cpu.busy", place, FORM_PERCENT);
	if (line.width >= cell.width && place->kind == PLACE_SOCKET) {
		line.width = 0;
		line_printf(&line, ROLE_TITLE, "  s%d", place->number);
	}
	canvas_line(cell, 0, 0, &line);
}

/* The name column widens for Intel's deeper nodes, which have long names and large indents. */
static int name_width(const struct table *table, const struct view_context *context, int width)
{
	int widest = int_max(NAME_WIDTH, width / 5);

	for (int i = 0; i < table->count; i++) {
		const struct row *row = table_row(table, i);

		widest = int_max(widest,
				 2 * row->depth + text_width(view_title(context, row->key)) + 4);
	}
	return int_min(widest, int_max(NAME_WIDTH, width / 2));
}

/* Even a healthy machine has a largest stall, so it is red only if it raised a finding. */
static enum role bottleneck_role(const struct view_context *context, const struct place *place)
{
	return findings_about(context->findings, "tma", place) ? ROLE_ALERT : ROLE_NUMBER;
}

/* Draws a row of the tree, or the column titles if `index` is -1. */
static void draw_row(struct canvas canvas, const struct table *table,
		     const struct view_context *context, int index)
{
	const struct row *row = table_row(table, index);
	struct canvas rest = canvas;
	struct canvas name = canvas_take_left(&rest, name_width(table, context, canvas.width));
	struct place_range places = places_across(context, rest.width);
	int pitch = rest.width / (int)places.count;
	const struct metric *node = row ? row->item : NULL;
	struct line line = { 0 };

	FOR_EACH_PLACE(place, places) {
		struct canvas cell = canvas_take_left(&rest, pitch);
		struct line value = { 0 };

		if (!node) {
			draw_place_title(cell, context, place);
			continue;
		}
		line_metric_in(&value, FIELD_WIDTH - 3, context, node->name, place,
			       FORM_PERCENT | FORM_UNMARKED);
		if (view_over_threshold(context, node->name, place)) {
			bool is_worst = node == bottleneck_at(table, context, place);

			line_add(&value, is_worst ? bottleneck_role(context, place) : ROLE_LABEL,
				 is_worst ? " ▲" : " △");
		}
		canvas_line(canvas_take_right(&cell, FIELD_WIDTH), 0, 0, &value);
		if (cell.width >= LEAST_METER)
			draw_meter_bar(cell, context,
				       &(struct meter){ node->name, .role = role_of(node) }, place,
				       1);
	}
	if (!row) {
		canvas_text(name, 1, 0, ROLE_LABEL, "share of issue slots");
		return;
	}
	line_tree(&line, table, row);
	line_add(&line, row->depth ? ROLE_TEXT : ROLE_NUMBER | STYLE_BOLD,
		 view_title(context, row->key));
	canvas_line(name, 1, 0, &line);
	table_finish_row(table, index, canvas);
}

static void draw_tree(struct canvas frame, struct table *table, const struct view_context *context)
{
	struct canvas inside = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	struct line title = { 0 };
	struct line note = { 0 };
	const char *least_covered = NULL;
	double least = INFINITY;
	bool deep = false;

	line_add(&title, ROLE_TITLE, "Top-down");
	line_targets(&title, context, " of only ");
	line_add(&note, ROLE_NUMBER, "▲");
	line_add(&note, ROLE_LABEL, " bottleneck · △ over Intel's threshold");
	draw_frame(frame, &title, &note);
	draw_row(canvas_take_top(&inside, 1), table, context, -1);
	for (int end = table_scroll(table, inside.height), i = table->top; i < end; i++) {
		struct value value = view_value(context, table_row(table, i)->key, context->whole);

		draw_row(canvas_take_top(&inside, 1), table, context, i);
		if (value_ok(value) && value.coverage < least) {
			least = value.coverage;
			least_covered = table_row(table, i)->key;
		}
		deep |= table_row(table, i)->depth > 1;
	}
	title.width = 0;
	note.width = 0;
	line_add(&title, ROLE_LABEL, deep ? "from level 3: mostly shares of cycles" : "");
	line_scroll_position(&note, table->top, table->page, table->count);
	if (least_covered)
		line_coverage(&note, context, least_covered, context->whole);
	frame_titles(frame, frame.height - 1, &title, &note);
}

/* Returns the node's index in the table of related views, or -1. */
static int find_related_view(const struct metric *node)
{
	for (int i = 0; node && i < (int)ARRAY_SIZE(related_views); i++)
		if (strcmp(related_views[i].node, node->name) == 0)
			return i;
	return -1;
}

static void draw_histories(struct canvas canvas, const struct view_context *context,
			   const struct metric *node)
{
	const struct meter meter = { node->name, .role = role_of(node) };
	struct place_range places = places_across(context, canvas.width / 4);
	int left = (int)places.count;

	FOR_EACH_PLACE(place, places) {
		struct canvas part = canvas_take_left(&canvas, canvas.width / left--);

		if (part.height >= AXIS_HEIGHT) {
			draw_meter_graph(part, context, &meter, place, 1);
			canvas_text(part, 1, part.height / 2, ROLE_LABEL, place->name);
		} else {
			canvas_text(canvas_take_left(&part, 9), 1, part.height - 1, ROLE_LABEL,
				    place->name);
			draw_meter_history(part, context, &meter, place, 1);
		}
	}
}

static void draw_detail(struct canvas frame, const struct view_context *context,
			const struct metric *node)
{
	int related = find_related_view(node);
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	if (node->parent)
		line_printf(&title, ROLE_LABEL, "%s › ", view_title(context, node->parent->name));
	line_add(&title, ROLE_TITLE, view_title(context, node->name));
	line_add(&note, ROLE_LABEL, node->name);
	inside = draw_frame(frame, &title, &note);
	canvas_take_top(&inside, draw_wrapped(inside, ROLE_TEXT, node->meaning));
	if (inside.height >= wrapped_height(inside.width, node->about) + AXIS_HEIGHT)
		canvas_take_top(&inside, draw_wrapped(inside, ROLE_LABEL, node->about));
	draw_histories(inside, context, node);
	note.width = 0;
	line_add(&note, ROLE_KEY, related >= 0 ? related_views[related].hint : "");
	frame_titles(frame, frame.height - 1, NULL, &note);
}

static void topdown_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct table *table = &((struct topdown *)state)->table;
	int height = table->count + LIST_FRAME_HEIGHT;

	if (draw_fallback(canvas, context, "Top-down", FIRST_NODE))
		return;
	if (canvas.height >= TALL_SCREEN)
		height = int_min(height, canvas.height - LEAST_DETAIL_HEIGHT - 1);
	if (table->count == 0 || canvas.height - height < LEAST_DETAIL_HEIGHT)
		height = canvas.height;
	draw_tree(canvas_take_top(&canvas, height), table, context);
	if (canvas.height > 0)
		draw_detail(canvas, context, table_item(table));
}

static struct focus topdown_focus(void *state, const struct view_context *context)
{
	const struct metric *node = table_item(&((struct topdown *)state)->table);

	return (struct focus){ node ? node->name : NULL, context->whole };
}

static void topdown_show(void *state, const struct view_context *context, struct focus focus)
{
	struct topdown *topdown = state;
	const struct metric *node = focus.metric ? view_metric(context, focus.metric) : NULL;

	if (!node || !is_child(node, node->parent))
		return;
	table_select(&topdown->table, node->name);
	topdown->settled = true;
}

static bool topdown_act(void *state, const struct view_context *context, struct input input)
{
	struct topdown *topdown = state;
	struct table *table = &topdown->table;
	int related = find_related_view(table_item(table));

	if (table_opens(table, input) && related >= 0) {
		context->controller->go_to(context, related_views[related].view,
					   (struct focus){ .place = context->whole });
		return true;
	}
	if (table_opens(table, input))
		input.action = ACTION_FOLD;
	if (!table_act(table, input))
		return false;
	topdown->settled = true;
	return true;
}

static void topdown_clear(void *state)
{
	table_clear(&((struct topdown *)state)->table);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_FILTER, "Filter" },
	{ ACTION_FOLD, "Fold" },
	{ 0 },
};

const struct view_ops topdown_view = {
	.name = "topdown",
	.title = "Top-down",
	.number = 5,
	.state_size = sizeof(struct topdown),
	.hints = hints,
	.subject = FIRST_NODE,
	.refresh = topdown_refresh,
	.add_metrics = topdown_add_metrics,
	.draw = topdown_draw,
	.act = topdown_act,
	.focus = topdown_focus,
	.show = topdown_show,
	.clear = topdown_clear,
};

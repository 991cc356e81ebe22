/* This overlay lists the findings, and then the other rules and whether each is being checked. */
#include "views/findings.h"

#include <stdio.h>
#include <strings.h>

#include "views/draw/frame.h"
#include "views/widgets/columns.h"

enum { CURSOR_WIDTH = 2, ID_WIDTH = 24, AGE_WIDTH = 8, DETAIL_HEIGHT = 3, DETAIL_SIZE = 600 };

/* The first rows' items are findings, and the remaining rows' items are rules. */
struct findings_list {
	struct table table;
	int unwatched;
};

static const struct finding *finding_in(const struct view_context *context, int row)
{
	return (size_t)row < findings_count(context->findings) ? findings_at(context->findings, row)
							       : NULL;
}

int leading_finding(const struct view_context *context)
{
	const struct finding *finding;
	int leader = -1;

	for (int i = 0; (finding = finding_in(context, i)); i++) {
		const struct place *socket = finding->place->socket;

		if (socket && context->whole->socket && socket != context->whole)
			continue;
		if (strcasecmp(finding->rule->view, context->view_name) == 0)
			return i;
		leader = leader < 0 ? i : leader;
	}
	return leader;
}

static void go_to(const struct view_context *context, const struct rule *rule, const char *metric,
		  const struct place *place)
{
	context->controller->close_overlay(context);
	context->controller->go_to(context, rule->view,
				   (struct focus){ *metric ? metric : NULL, place });
}

void go_to_finding(const struct view_context *context, int position)
{
	const struct finding *finding = finding_in(context, position);

	if (finding)
		go_to(context, finding->rule, finding->metric, finding->place);
}

/* Adds the rules in state `watch` that have raised no finding, and returns their number. */
static int add_rules(struct table *table, const struct view_context *context, enum watch watch)
{
	const struct metric *lacking;
	int added = 0;

	for (size_t i = 0; i < findings_rule_count(context->findings); i++) {
		const struct rule *rule = findings_rule_at(context->findings, i);
		bool raised = false;

		for (int row = 0; finding_in(context, row); row++)
			raised |= finding_in(context, row)->rule == rule;
		if (raised || findings_watch(rule, context->model, &lacking) != watch)
			continue;
		table_add(table, (struct row){ .key = rule->id, .item = rule }, rule->id);
		added++;
	}
	return added;
}

static bool list_refresh(void *state, const struct view_context *context)
{
	static const struct query everything;
	const struct finding *leader = finding_in(context, leading_finding(context));
	struct findings_list *list = state;

	if (leader && !*list->table.selected)
		table_select(&list->table, leader->key);
	table_begin(&list->table, &everything);
	for (size_t i = 0; i < findings_count(context->findings); i++) {
		const struct finding *finding = findings_at(context->findings, i);

		table_add(&list->table, (struct row){ .key = finding->key, .item = finding },
			  finding->text);
	}
	list->unwatched = add_rules(&list->table, context, WATCH_UNCOUNTED);
	list->unwatched += add_rules(&list->table, context, WATCH_IMPOSSIBLE);
	add_rules(&list->table, context, WATCHED);
	table_end(&list->table);
	return false;
}

static void draw_finding(struct canvas row, const struct finding *finding)
{
	double seconds = finding->seconds;
	struct line line = { 0 };

	if (seconds < 120)
		line_printf(&line, ROLE_LABEL, "%.0f s", seconds);
	else
		line_printf(&line, ROLE_LABEL, seconds < 7200 ? "%.0f min" : "%.0f h",
			    seconds / (seconds < 7200 ? 60 : 3600));
	canvas_line_right(canvas_take_right(&row, AGE_WIDTH), 0, &line);
	line.width = 0;
	line_add(&line, ROLE_ALERT, "▲ ");
	line_printf(&line, ROLE_NUMBER, "%.*s", finding->evidence_length, finding->text);
	canvas_line(row, CURSOR_WIDTH, 0, &line);
}

static const char *name_of(const struct metric *lacking)
{
	return metric_is_listed(lacking) ? lacking->name : "more events";
}

static void draw_unmet_rule(struct canvas row, const struct view_context *context,
			    const struct rule *rule)
{
	const struct metric *lacking;
	enum watch watch = findings_watch(rule, context->model, &lacking);
	struct line line = { 0 };

	line_printf(&line, ROLE_TEXT, "  %s ", rule->id);
	line_pad(&line, ID_WIDTH);
	if (watch == WATCHED)
		line_add(&line, ROLE_LABEL, "clear");
	else if (watch == WATCH_UNCOUNTED)
		line_printf(&line, ROLE_TEXT, "not watched: needs %s", name_of(lacking));
	else
		line_add(&line, ROLE_TEXT, "not watched: n/a");
	canvas_line(row, CURSOR_WIDTH, 0, &line);
}

static void draw_detail(struct canvas frame, struct canvas inside, const struct findings_list *list,
			const struct view_context *context)
{
	const struct finding *finding = finding_in(context, list->table.cursor);
	const struct rule *rule = finding ? finding->rule : table_item(&list->table);
	const struct metric *lacking;
	enum watch watch = findings_watch(rule, context->model, &lacking);
	char text[DETAIL_SIZE] = "This rule is checked every interval, and is not met.";
	struct line title = { 0 };
	struct line id = { 0 };

	if (!finding && watch == WATCH_UNCOUNTED)
		snprintf(text, sizeof(text), "It needs %s, which this screen does not count.%s",
			 name_of(lacking), *rule->view ? " Enter opens the screen that does." : "");
	else if (!finding && watch != WATCHED)
		snprintf(text, sizeof(text), "It cannot be checked on this machine: %s.",
			 metric_is_listed(lacking) || lacking->unavailable
				 ? model_reason(context->model, lacking, context->machine->places)
				 : "its metrics have no value where it applies");
	line_add(&title, ROLE_TITLE, rule->title);
	line_add(&id, ROLE_LABEL, rule->id);
	draw_rule(frame, inside.y - frame.y, &title, &id);
	canvas_take_top(&inside, 1);
	draw_wrapped(inside, ROLE_TEXT, finding ? finding->text : text);
}

static void list_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct findings_list *list = state;
	struct table *table = &list->table;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;
	struct canvas rows;
	int end;

	line_add(&title, ROLE_TITLE, "Findings");
	line_printf(&note, ROLE_LABEL, "%zu raised", findings_count(context->findings));
	line_separate(&note);
	line_printf(&note, ROLE_LABEL, "%d not watched", list->unwatched);
	inside = draw_frame(canvas, &title, &note);
	rows = canvas_take_top(&inside,
			       int_clamp(inside.height - DETAIL_HEIGHT - 1, 1, table->count));
	end = table_scroll(table, rows.height);
	for (int i = table->top; i < end; i++) {
		struct canvas row = canvas_row(rows, i - table->top);

		if (finding_in(context, i))
			draw_finding(row, finding_in(context, i));
		else
			draw_unmet_rule(row, context, table_row(table, i)->item);
		table_finish_row(table, i, row);
	}
	if (inside.height > 1)
		draw_detail(canvas, inside, list, context);
	draw_table_footer(canvas, table, context, NULL);
}

static bool list_act(void *state, const struct view_context *context, struct input input)
{
	struct table *table = &((struct findings_list *)state)->table;
	const struct rule *rule = table_item(table);

	/* Opening a row closes the overlay too, which frees `state`. */
	if (input.key == 'q')
		context->controller->close_overlay(context);
	else if (!table_opens(table, input))
		return table_act(table, input);
	else if (finding_in(context, table->cursor))
		go_to_finding(context, table->cursor);
	else
		go_to(context, rule, rule->metric, NULL);
	return true;
}

static void list_clear(void *state)
{
	table_clear(&((struct findings_list *)state)->table);
}

const struct view_ops findings_overlay = {
	.name = "findings",
	.title = "Findings",
	.opened_by = ACTION_FINDINGS,
	.state_size = sizeof(struct findings_list),
	.hints = (const struct hint[]){ { ACTION_OPEN, "Go there" },
					{ ACTION_BACK, "Close" },
					{ 0 } },
	.refresh = list_refresh,
	.draw = list_draw,
	.act = list_act,
	.clear = list_clear,
};

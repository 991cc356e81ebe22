/* This overlay explains the selected value, and steps through the others on the screen. */
#include <stdlib.h>
#include <string.h>

#include "backend/explain/explain.h"
#include "views/draw/frame.h"
#include "views/widgets/values.h"

enum { INDENT = 2, WIDEST_TEXT = 120 };

struct explainer {
	bool opened;
	struct drawn_values values; /* the values that the view drew */
	size_t current;
	int step; /* the distance from the selected number, in a view that explains its own */
	struct explanation explanation;
	int top;
	int page;
	int rows;
};

static bool explainer_refresh(void *state, const struct view_context *context)
{
	struct explainer *explainer = state;
	struct drawn_values *values = &explainer->values;
	const struct drawn_value *value;
	const struct place *place;

	explanation_clear(&explainer->explanation);
	if (context->controller->explain(context, explainer->step, &explainer->explanation))
		return false;
	/* On opening, it starts at the selected metric, or else at the selected place. */
	if (!explainer->opened) {
		struct focus focus = context->controller->selection(context);
		const struct metric *metric =
			focus.metric ? view_metric(context, focus.metric) : NULL;

		if (metric)
			drawn_values_add(values, metric,
					 focus.place ? focus.place : context->whole);
		context->controller->list_drawn(context, values);
		for (size_t i = values->count; !metric && focus.place && i-- > 0;)
			if (strcmp(values->items[i].place, focus.place->name) == 0)
				explainer->current = i;
	}
	explainer->opened = true;
	if (explainer->values.count == 0)
		return false;
	value = &explainer->values.items[explainer->current];
	place = machine_place(context->machine, value->place);
	explainer->explanation =
		explain(context->model, value->metric, place ? place : context->whole);
	return false;
}

/* A command starts at the screen's edge, so that copying its rows copies nothing else. */
static int draw_command(struct canvas canvas, int y, const char *command)
{
	char *folded = perf_command_fold(command, canvas.width);

	for (char *rest = folded, *line; (line = strsep(&rest, "\n"));)
		canvas_text(canvas, 0, y++, ROLE_NUMBER, line);
	free(folded);
	return y;
}

/* An indented line keeps its indent as it wraps. Both functions return the row after the text. */
static int draw_prose(struct canvas canvas, int y, const char *text)
{
	int width = int_min(canvas.width - 1, WIDEST_TEXT);
	char *copy = xstrdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		int blanks = (int)strspn(line, " ");
		int x = 1 + INDENT + blanks;
		struct canvas part = canvas_part(canvas, x, y, width - x, canvas.height);

		y += int_max(draw_wrapped(part, blanks ? ROLE_LABEL : ROLE_TEXT, line + blanks), 1);
	}
	free(copy);
	return y;
}

/* Draws the explanation and returns its height. */
static int draw_passages(struct canvas canvas, const struct explanation *explanation)
{
	int y = 0;

	for (size_t i = 0; i < explanation->count; i++) {
		const struct passage *passage = &explanation->passages[i];

		canvas_text(canvas, 1, y++, ROLE_TITLE, passage->heading);
		y = passage->verbatim ? draw_command(canvas, y, passage->text)
				      : draw_prose(canvas, y, passage->text);
	}
	return y;
}

/* The overlay has rules above and below but no sides, which would be copied with the command. */
static void explainer_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct explainer *explainer = state;
	const struct explanation *explanation = &explainer->explanation;
	struct canvas inside = canvas_part(canvas, 0, 1, canvas.width, canvas.height - 2);
	struct line title = { 0 };
	struct line note = { 0 };

	(void)context;
	canvas_fill(canvas_row(canvas, 0), ROLE_FRAME, U'─');
	canvas_fill(canvas_row(canvas, canvas.height - 1), ROLE_FRAME, U'─');
	if (explanation->count == 0) {
		canvas_text(inside, 1, 0, ROLE_LABEL, "This screen has no number to explain.");
		return;
	}
	line_add(&title, ROLE_TITLE, explanation->title);
	line_add(&note, ROLE_TEXT, explanation->subject);
	frame_titles(canvas, 0, &title, &note);
	explainer->page = inside.height;
	explainer->rows = draw_passages(canvas_part(inside, 0, 0, inside.width, 0), explanation);
	explainer->top = int_clamp(explainer->top, 0, explainer->rows - explainer->page);
	draw_passages(canvas_part(inside, 0, -explainer->top, inside.width, explainer->rows),
		      explanation);
	title.width = 0;
	note.width = 0;
	if (explainer->values.count > 0)
		line_printf(&title, ROLE_LABEL, "to copy: uncoretop explain %s %s",
			    explanation->title, explanation->subject);
	line_scroll_position(&note, explainer->top, explainer->page, explainer->rows);
	if (title.width + note.width + 10 > canvas.width)
		title.width = 0;
	frame_titles(canvas, canvas.height - 1, &title, &note);
}

/* Returns the index of the metric's value at `place`, or else of its first value anywhere. */
static size_t find_value(const struct drawn_values *values, const struct metric *metric,
			 const char *place)
{
	size_t first = values->count;

	for (size_t i = 0; i < values->count; i++) {
		if (values->items[i].metric != metric)
			continue;
		if (strcmp(values->items[i].place, place) == 0)
			return i;
		first = first < i ? first : i;
	}
	return first;
}

/* Moves to the next metric, or with `same_metric` to its next place, in the order of drawing. */
static void step_value(struct explainer *explainer, int step, bool same_metric)
{
	const struct drawn_values *values = &explainer->values;
	const struct drawn_value *from, *to;
	size_t at;

	explainer->top = 0;
	if (values->count == 0) {
		explainer->step += step;
		return;
	}
	from = &values->items[explainer->current];
	at = same_metric ? explainer->current : find_value(values, from->metric, "");
	do {
		at = (at + values->count + step) % values->count;
		to = &values->items[at];
	} while ((same_metric && to->metric != from->metric) ||
		 find_value(values, to->metric, same_metric ? to->place : "") != at);
	explainer->current = same_metric ? at : find_value(values, to->metric, from->place);
}

static bool explainer_act(void *state, const struct view_context *context, struct input input)
{
	struct explainer *explainer = state;
	int step = scroll_step(input.action, explainer->page, explainer->rows);
	enum action action = input.action;
	bool any = explainer->values.count > 0;

	if (input.key == 'q' || action == ACTION_OPEN)
		context->controller->close_overlay(context);
	else if (action == ACTION_NEXT_METRIC || action == ACTION_PREVIOUS_METRIC)
		step_value(explainer, action == ACTION_NEXT_METRIC ? 1 : -1, false);
	else if (any && (action == ACTION_RIGHT || action == ACTION_LEFT))
		step_value(explainer, action == ACTION_RIGHT ? 1 : -1, true);
	else if (step)
		explainer->top = int_clamp(explainer->top + step, 0, explainer->rows);
	else
		return false;
	return true;
}

static void explainer_clear(void *state)
{
	struct explainer *explainer = state;

	drawn_values_clear(&explainer->values);
	explanation_clear(&explainer->explanation);
}

static const struct hint hints[] = {
	{ ACTION_BACK, "Close" },	    { ACTION_DOWN, "Scroll" },
	{ ACTION_PREVIOUS_METRIC, "Prev" }, { ACTION_NEXT_METRIC, "Next number" },
	{ ACTION_RIGHT, "Next place" },	    { 0 },
};

const struct view_ops explanation_overlay = {
	.name = "explanation",
	.title = "Explanation",
	.opened_by = ACTION_EXPLAIN,
	.state_size = sizeof(struct explainer),
	.hints = hints,
	.refresh = explainer_refresh,
	.draw = explainer_draw,
	.act = explainer_act,
	.clear = explainer_clear,
};

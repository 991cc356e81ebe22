/* Explains the selected number, and from there any other that the screen shows. */
#include <stdlib.h>
#include <string.h>

#include "backend/explain/explain.h"
#include "views/draw/frame.h"
#include "views/widgets/figure.h"

enum { INDENT = 2, WIDEST_TEXT = 120 };

struct explainer {
	bool opened;
	struct figures figures; /* that were on screen */
	size_t current;
	struct explanation explanation;
	int top;
	int page;
	int rows;
};

/* The selection leads, or else the first figure at the selected place. */
static void find_figures(struct explainer *explainer, const struct view_context *context)
{
	struct focus focus = context->controller->selection(context);
	struct figures *figures = &explainer->figures;
	const struct metric *metric = focus.metric ? view_metric(context, focus.metric) : NULL;

	if (metric)
		figures_add(figures, metric, focus.place ? focus.place : context->whole);
	context->controller->list_drawn(context, figures);
	for (size_t i = figures->count; !metric && focus.place && i-- > 0;)
		if (strcmp(figures->items[i].place, focus.place->name) == 0)
			explainer->current = i;
}

static bool explainer_refresh(void *state, const struct view_context *context)
{
	struct explainer *explainer = state;
	const struct figure *figure;
	const struct place *place;

	if (!explainer->opened)
		find_figures(explainer, context);
	explainer->opened = true;
	if (explainer->figures.count == 0)
		return false;
	figure = &explainer->figures.items[explainer->current];
	place = machine_place(context->machine, figure->place);
	explanation_clear(&explainer->explanation);
	explainer->explanation =
		explain(context->model, figure->metric, place ? place : context->whole);
	return false;
}

/* A line that starts with blanks keeps them as it wraps. Gives the row after the last. */
static int draw_lines(struct canvas canvas, int y, const struct passage *passage)
{
	char *copy = xstrdup(passage->text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		int blanks = (int)strspn(line, " ");
		int x = INDENT + blanks;
		enum role role = passage->verbatim ? ROLE_NUMBER : blanks ? ROLE_LABEL : ROLE_TEXT;

		y += int_max(
			draw_wrapped(canvas_part(canvas, x, y, canvas.width - x, canvas.height),
				     role, line + blanks),
			1);
	}
	free(copy);
	return y;
}

static int draw_passages(struct canvas canvas, const struct explanation *explanation)
{
	int y = 0;

	for (size_t i = 0; i < explanation->count; i++) {
		canvas_text(canvas, 0, y, ROLE_TITLE, explanation->passages[i].heading);
		y = draw_lines(canvas, y + 1, &explanation->passages[i]);
	}
	return y;
}

static void explainer_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct explainer *explainer = state;
	struct canvas inside = draw_frame(canvas, NULL, NULL);
	int width = int_min(inside.width, WIDEST_TEXT);
	const struct figure *figure;
	struct line title = { 0 };
	struct line note = { 0 };

	(void)context;
	if (explainer->figures.count == 0) {
		canvas_text(inside, 0, 0, ROLE_LABEL, "This screen has no number to explain.");
		return;
	}
	figure = &explainer->figures.items[explainer->current];
	line_add(&title, ROLE_TITLE, figure->metric->name);
	line_add(&note, ROLE_TEXT, figure->place);
	frame_titles(canvas, 0, &title, &note);
	explainer->page = inside.height;
	explainer->rows =
		draw_passages(canvas_part(inside, 0, 0, width, 0), &explainer->explanation);
	explainer->top = int_clamp(explainer->top, 0, explainer->rows - explainer->page);
	draw_passages(canvas_part(inside, 0, -explainer->top, width, explainer->rows),
		      &explainer->explanation);
	title.width = 0;
	note.width = 0;
	line_printf(&title, ROLE_LABEL, "to copy: uncoretop explain %s %s", figure->metric->name,
		    figure->place);
	line_scroll_position(&note, explainer->top, explainer->page, explainer->rows);
	if (title.width + note.width + 10 > canvas.width)
		title.width = 0;
	frame_titles(canvas, canvas.height - 1, &title, &note);
}

/* The metric at that place if the screen has it there, or else where it first has it. */
static size_t find_figure(const struct figures *figures, const struct metric *metric,
			  const char *place)
{
	size_t first = figures->count;

	for (size_t i = 0; i < figures->count; i++) {
		if (figures->items[i].metric != metric)
			continue;
		if (strcmp(figures->items[i].place, place) == 0)
			return i;
		first = first < i ? first : i;
	}
	return first;
}

/* Metrics come in the order in which the screen first has each, and so do one metric's places. */
static void step_figure(struct explainer *explainer, int step, bool same_metric)
{
	const struct figures *figures = &explainer->figures;
	const struct figure *from = &figures->items[explainer->current];
	size_t at = same_metric ? explainer->current : find_figure(figures, from->metric, "");
	const struct figure *to;

	do {
		at = (at + figures->count + step) % figures->count;
		to = &figures->items[at];
	} while ((same_metric && to->metric != from->metric) ||
		 find_figure(figures, to->metric, same_metric ? to->place : "") != at);
	explainer->current = same_metric ? at : find_figure(figures, to->metric, from->place);
	explainer->top = 0;
}

static bool explainer_act(void *state, const struct view_context *context, struct input input)
{
	struct explainer *explainer = state;
	int step = scroll_step(input.action, explainer->page, explainer->rows);
	enum action action = input.action;
	bool any = explainer->figures.count > 0;

	if (input.key == 'q' || action == ACTION_OPEN)
		context->controller->close_overlay(context);
	else if (any && (action == ACTION_NEXT_METRIC || action == ACTION_PREVIOUS_METRIC))
		step_figure(explainer, action == ACTION_NEXT_METRIC ? 1 : -1, false);
	else if (any && (action == ACTION_RIGHT || action == ACTION_LEFT))
		step_figure(explainer, action == ACTION_RIGHT ? 1 : -1, true);
	else if (step)
		explainer->top = int_clamp(explainer->top + step, 0, explainer->rows);
	else
		return false;
	return true;
}

static void explainer_clear(void *state)
{
	struct explainer *explainer = state;

	figures_clear(&explainer->figures);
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

/* This file draws the two rows at the bottom of the screen: the status line and the key bar. */
#include <stdio.h>
#include <string.h>

#include "views/chrome/chrome.h"
#include "views/draw/event_sets.h"
#include "views/draw/frame.h"
#include "views/findings.h"
#include "views/widgets/values.h"

/* A phrase is left out, instead of being shortened, if it has fewer cells than this. */
enum { LEAST_PHRASE = 28 };

static void line_prompt(struct line *line, const struct chrome *chrome)
{
	if (chrome->prompt == ACTION_GO_TO_TIME)
		line_add(line, ROLE_KEY, "Go to HH:MM[:SS]: ");
	else
		line_add(line, ROLE_KEY, chrome->prompt == ACTION_SEARCH ? "Search: " : "Filter: ");
	line_add(line, ROLE_NUMBER, chrome->typed);
	line_add(line, ROLE_TEXT | STYLE_REVERSE, " ");
}

/* If a warning is too long, its path loses its directories so that the cause stays visible. */
static void line_warning(struct line *line, const struct chrome *chrome, int width)
{
	const char *text = chrome->warnings->texts[chrome->warnings_dismissed];

	line_printf(line, ROLE_ALERT, "▲ %zu of %zu", chrome->warnings_dismissed + 1,
		    chrome->warnings->count);
	line_add(line, ROLE_LABEL, " (Esc) ");
	if (*text == '/' && line->width + text_width(text) >= width)
		text = (const char *)memrchr(text, '/', strcspn(text, ": ")) + 1;
	line_add(line, ROLE_TEXT, text);
}

/* Explains why the selected metric has no value, unless the note on missing counters covers it. */
static void line_why_no_value(struct line *line, const struct chrome *chrome)
{
	const struct view_context *context = chrome->context;
	struct focus focus = chrome->selection;
	const struct metric *metric = focus.metric ? view_metric(context, focus.metric) : NULL;
	int set = event_set_disabling(chrome->sets_off, metric);
	struct value value;

	if (!metric || !focus.place || (chrome->missing && !view_has(context, focus.metric)))
		return;
	value = view_value(context, focus.metric, focus.place);
	if (value.state == VALUE_OFF && set >= 0)
		line_printf(line, ROLE_LABEL, "Counting of %s is off; %s turns it on.",
			    event_sets[set].name,
			    key_label(keys_first(ACTION_TOGGLE_SET, set)).text);
	else if (value.state <= VALUE_UNAVAILABLE)
		line_printf(line, ROLE_LABEL, "No %s at %s: %s", metric->name, focus.place->name,
			    model_reason(context->model, metric, focus.place));
}

/* A click on the count at the end of the keys lists all findings. */
static void draw_finding_keys(struct canvas area, const struct line *keys, int count_width)
{
	canvas_line(area, 0, 0, keys);
	canvas_hit(canvas_part(area, keys->width - count_width, 0, count_width, 1), ACTION_FINDINGS,
		   0);
}

/* Adds a finding's process and advice after its fact, as far as `room` allows. */
static void line_after_fact(struct line *line, const struct view_context *context,
			    const struct finding *finding, int room)
{
	const char *advice = finding->text + finding->evidence_length;
	struct line culprit = { 0 };

	line_culprit(&culprit, context, finding);
	if (culprit.width && line->width + int_min(culprit.width + 2, LEAST_PHRASE) <= room) {
		line_add(line, ROLE_LABEL, "; ");
		line_join(line, &culprit);
	}
	if (line->width + text_width(advice) <= room)
		line_add(line, ROLE_LABEL, advice);
	else if (line->width + LEAST_PHRASE <= room)
		line_printf(line, ROLE_LABEL, "%.*s …",
			    wrapped_length(advice, room - line->width - 2), advice);
}

/*
 * Draws a finding, on which a click goes to its view. If its fact and keys need more than `row`,
 * they continue on the key bar, and that space is removed from `key_bar`.
 */
static void draw_finding(struct canvas row, struct canvas *key_bar,
			 const struct view_context *context, int position)
{
	const struct findings *findings = context->findings;
	const struct finding *finding = findings_at(findings, position);
	bool wide = row.width >= WIDE_SCREEN;
	char fact[sizeof(finding->text)];
	struct line line = { 0 };
	struct line keys = { 0 };
	struct line count = { 0 };
	struct canvas area;
	int length, room;

	line_printf(&keys, ROLE_KEY, "  %s %s", key_label(keys_first(ACTION_FINDINGS, 0)).text,
		    key_label(keys_first(ACTION_OPEN, 0)).text);
	line_add(&keys, ROLE_LABEL, wide ? " Go there" : " Go");
	if (findings_count(findings) > 1)
		line_printf(&count, ROLE_LABEL, wide ? " · %d of %zu" : " · %d/%zu", position + 1,
			    findings_count(findings));
	line_join(&keys, &count);

	canvas_hit(row, ACTION_GO_TO_FINDING, position);
	row = canvas_part(row, 1, 0, row.width - 2, 1);
	room = row.width - keys.width;
	snprintf(fact, sizeof(fact), "%.*s", finding->evidence_length, finding->text);
	line_add(&line, ROLE_ALERT, "▲ ");
	length = wrapped_length(fact, row.width - line.width);
	line_printf(&line, ROLE_NUMBER, "%.*s", length, fact);
	if (!fact[length]) {
		draw_finding_keys(line.width <= room ? canvas_take_right(&row, keys.width)
						     : canvas_take_left(key_bar, keys.width + 1),
				  &keys, count.width);
		line_after_fact(&line, context, finding, row.width);
		canvas_line(row, 0, 0, &line);
		return;
	}
	canvas_line(row, 0, 0, &line);
	line.width = 0;
	line_printf(&line, ROLE_NUMBER, "   %s", fact + length + (fact[length] == ' '));
	area = canvas_take_left(key_bar, int_min(line.width, key_bar->width));
	canvas_line(area, 0, 0, &line);
	canvas_hit(area, ACTION_GO_TO_FINDING, position);
	if (keys.width <= key_bar->width)
		draw_finding_keys(canvas_take_left(key_bar, keys.width + 1), &keys, count.width);
}

/* The status line shows one thing at a time; the tests below are in order of priority. */
void draw_status(const struct chrome *chrome, struct canvas row, struct canvas *key_bar)
{
	static const char advice[] = ". 'uncoretop doctor' says more.";
	const struct view_context *context = chrome->context;
	int finding = chrome->overlay ? -1 : leading_finding(context);
	struct line line = { 0 };

	if (chrome->prompt) {
		line_prompt(&line, chrome);
	} else if (*chrome->message) {
		line_add(&line, ROLE_NUMBER, chrome->message);
	} else if (chrome->warnings_dismissed < chrome->warnings->count) {
		line_warning(&line, chrome, row.width);
	} else if (*context->query->filter) {
		line_add(&line, ROLE_KEY, "Filter: ");
		line_add(&line, ROLE_NUMBER, context->query->filter);
		line_add(&line, ROLE_LABEL, "   Esc shows all");
	} else {
		line_why_no_value(&line, chrome);
	}
	/* The note on missing counters outranks findings until the user dismisses it with Esc. */
	if (line.width == 0 && finding >= 0 && (!chrome->missing || chrome->missing_dismissed)) {
		draw_finding(row, key_bar, context, finding);
		return;
	}
	if (line.width == 0 && chrome->missing) {
		line_add(&line, ROLE_NUMBER, chrome->missing);
		if (line.width + text_width(advice) < row.width)
			line_add(&line, ROLE_LABEL, advice);
	}
	canvas_line(row, 1, 0, &line);
}

/* Draws a key and its label at one end of `row` and removes that space, if they fit. */
static void draw_hint(struct canvas *row, enum action action, const char *label, bool at_right)
{
	struct line line = { 0 };
	struct canvas area;

	line_printf(&line, ROLE_KEY, " %s", key_label(keys_first(action, 0)).text);
	line_printf(&line, ROLE_LABEL, " %s ", label);
	if (line.width > row->width)
		return;
	area = at_right ? canvas_take_right(row, line.width) : canvas_take_left(row, line.width);
	canvas_line(area, 0, 0, &line);
	canvas_hit(area, action, 0);
}

/* Only what is running now can be sampled. */
static bool can_blame(const struct chrome *chrome)
{
	return !chrome->context->past && !chrome->recorded;
}

static void draw_hints(struct canvas *row, const struct chrome *chrome, const struct hint *hints)
{
	for (; hints && hints->action; hints++)
		if (hints->action != ACTION_BLAME || can_blame(chrome))
			draw_hint(row, hints->action, hints->label, false);
}

static void draw_rewind_hints(struct canvas *row, const struct timeline *timeline)
{
	draw_hint(row, ACTION_PAUSE, timeline->playing ? "Pause" : "Play", false);
	if (timeline_has_present(timeline))
		draw_hint(row, ACTION_LATEST, "Live", false);
	draw_hint(row, ACTION_STEP_BACK, "Back", false);
	draw_hint(row, ACTION_STEP, "Next", false);
	draw_hint(row, ACTION_JUMP_BACK, "-1m", false);
	draw_hint(row, ACTION_JUMP, "+1m", false);
	if (timeline->playing)
		draw_hint(row, ACTION_SLOWER, "Faster", false);
	else if (timeline->store)
		draw_hint(row, ACTION_SAVE, "Save", false);
	else
		draw_hint(row, ACTION_BASELINE, "Baseline", false);
}

void draw_key_bar(const struct chrome *chrome, struct canvas row)
{
	static const struct hint typing[] = { { ACTION_OPEN, "Done" },
					      { ACTION_BACK, "Cancel" },
					      { 0 } };
	bool past = chrome->context->past;

	if (chrome->prompt == ACTION_SEARCH)
		draw_hint(&row, ACTION_SEARCH, "Next", false);
	if (chrome->prompt || chrome->overlay) {
		draw_hints(&row, chrome, chrome->prompt ? typing : chrome->hints);
		return;
	}
	draw_hint(&row, ACTION_QUIT, "Quit", true);
	if (!past)
		draw_hint(&row, ACTION_PICK, "Events", true);
	draw_hint(&row, ACTION_HELP, "Help", false);
	if (can_blame(chrome))
		draw_hint(&row, ACTION_BLAME, "Blame", true);
	if (past)
		draw_rewind_hints(&row, chrome->timeline);
	draw_hints(&row, chrome, chrome->hints);
	if (chrome->suggest_demo)
		draw_hint(&row, ACTION_DEMO, "Demo", false);
	draw_hint(&row, ACTION_EXPLAIN, "Explain", false);
	draw_hint(&row, ACTION_SETUP, "Setup", false);
	for (const struct binding *binding = bindings; !past && binding->action; binding++)
		if (binding->label && !(chrome->suggest_demo && binding->action == ACTION_DEMO))
			draw_hint(&row, binding->action, binding->label, false);
}

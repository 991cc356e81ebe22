/* The two rows at the bottom. */
#include <string.h>

#include "tui/chrome.h"
#include "tui/rewind.h"
#include "views/draw/event_sets.h"
#include "views/findings.h"
#include "views/widgets/values.h"

/* Each fills `line` and gives true if it has something to say. */
typedef bool status_source(struct ui *ui, const struct view_context *context, struct line *line);

static bool tell_prompt(struct ui *ui, const struct view_context *context, struct line *line)
{
	bool searching = ui->prompt == ACTION_SEARCH;

	(void)context;
	if (!ui->prompt)
		return false;
	if (ui->prompt == ACTION_GO_TO_TIME) {
		line_add(line, ROLE_KEY, "Go to HH:MM[:SS]: ");
		line_add(line, ROLE_NUMBER, ui->time_of_day);
	} else {
		line_add(line, ROLE_KEY, searching ? "Search: " : "Filter: ");
		line_add(line, ROLE_NUMBER, searching ? ui->query.search : ui->query.filter);
	}
	line_add(line, ROLE_TEXT | STYLE_REVERSE, " ");
	return true;
}

static bool tell_message(struct ui *ui, const struct view_context *context, struct line *line)
{
	(void)context;
	line_add(line, ROLE_NUMBER, ui->message);
	return *ui->message;
}

/* For want of room a file loses its folders, so that the line and the cause still show. */
static bool tell_problem(struct ui *ui, const struct view_context *context, struct line *line)
{
	const char *text;

	(void)context;
	if (ui->warnings_read == ui->warnings.count)
		return false;
	line_printf(line, ROLE_ALERT, "▲ %zu of %zu", ui->warnings_read + 1, ui->warnings.count);
	line_add(line, ROLE_LABEL, " (Esc) ");
	text = ui->warnings.texts[ui->warnings_read];
	if (*text == '/' && line->width + text_width(text) >= ui->surface.width)
		text = (const char *)memrchr(text, '/', strcspn(text, ": ")) + 1;
	line_add(line, ROLE_TEXT, text);
	return true;
}

static bool tell_filter(struct ui *ui, const struct view_context *context, struct line *line)
{
	(void)context;
	if (!*ui->query.filter)
		return false;
	line_add(line, ROLE_KEY, "Filter: ");
	line_add(line, ROLE_NUMBER, ui->query.filter);
	line_add(line, ROLE_LABEL, "   Esc shows all");
	return true;
}

/* Why the selected figure has no value. What the whole machine lacks is tell_missing()'s. */
static bool tell_reason(struct ui *ui, const struct view_context *context, struct line *line)
{
	struct focus focus = ui_focus(ui);
	const struct metric *metric = focus.metric ? view_metric(context, focus.metric) : NULL;
	int set = set_stopping(ui->sets_off, metric);
	struct value value;

	if (!metric || !focus.place || (ui->session.missing && !view_has(context, focus.metric)))
		return false;
	value = view_value(context, focus.metric, focus.place);
	if (value.state == VALUE_OFF && set >= 0)
		line_printf(line, ROLE_LABEL, "Counting of %s is off; %s turns it on.",
			    event_sets[set].name,
			    key_label(keys_first(ACTION_TOGGLE_SET, set)).text);
	else if (value.state <= VALUE_UNAVAILABLE)
		line_printf(line, ROLE_LABEL, "No %s at %s: %s", metric->name, focus.place->name,
			    model_reason(context->model, metric, focus.place));
	return line->width > 0;
}

/* Which of how many findings is shown, if there are several. */
static void line_finding_count(struct line *line, const struct ui *ui,
			       const struct view_context *context)
{
	size_t count = findings_count(context->findings);

	if (count > 1)
		line_printf(line, ROLE_LABEL,
			    ui->surface.width < WORDY_WIDTH ? " · %d/%zu" : " · %d of %zu",
			    leading_finding(context) + 1, count);
}

static void line_way_there(struct line *line, const struct ui *ui,
			   const struct view_context *context)
{
	line_printf(line, ROLE_KEY, "  %s", key_label(keys_first(ACTION_FINDINGS, 0)).text);
	line_printf(line, ROLE_KEY, " %s", key_label(keys_first(ACTION_OPEN, 0)).text);
	line_add(line, ROLE_LABEL, ui->surface.width < WORDY_WIDTH ? " Go" : " Go there");
	line_finding_count(line, ui, context);
}

/* With its advice if there is room. */
static bool tell_finding(struct ui *ui, const struct view_context *context, struct line *line)
{
	int position = leading_finding(context);
	const struct finding *finding;
	struct line way = { 0 };
	int room;

	if (position < 0 || ui->overlay.ops)
		return false;
	finding = findings_at(context->findings, position);
	line_way_there(&way, ui, context);
	room = int_max(ui->surface.width - way.width - 2, 1);
	line_add(line, ROLE_ALERT, "▲ ");
	line_printf(line, ROLE_NUMBER, "%.*s", finding->evidence_length, finding->text);
	if (line->width + text_width(finding->text + finding->evidence_length) <= room)
		line_add(line, ROLE_LABEL, finding->text + finding->evidence_length);
	if (line->width > room) {
		line->width = room - 1;
		line_add(line, ROLE_NUMBER, "…");
	}
	line_pad(line, room);
	line_join(line, &way);
	return true;
}

static bool tell_missing(struct ui *ui, const struct view_context *context, struct line *line)
{
	static const char advice[] = ". 'uncoretop doctor' says more.";

	(void)context;
	if (!ui->session.missing)
		return false;
	line_add(line, ROLE_NUMBER, ui->session.missing);
	if (line->width + text_width(advice) < ui->surface.width)
		line_add(line, ROLE_LABEL, advice);
	return true;
}

/* A finding must not hide why most figures are absent, until the user has pressed Esc on that. */
static bool tell_unread_missing(struct ui *ui, const struct view_context *context,
				struct line *line)
{
	return !ui->missing_read && tell_missing(ui, context, line);
}

/* The first that has something to say gets the line. */
static status_source *const status_sources[] = {
	tell_prompt, tell_message,	  tell_problem, tell_filter,
	tell_reason, tell_unread_missing, tell_finding, tell_missing,
};

/* A click on a finding goes there, and one on their number lists them. */
static void hit_finding(const struct ui *ui, const struct view_context *context, struct canvas row)
{
	struct line count = { 0 };

	canvas_hit(row, ACTION_GO_TO_FINDING, leading_finding(context));
	line_finding_count(&count, ui, context);
	canvas_hit(canvas_take_right(&row, count.width), ACTION_FINDINGS, 0);
}

void draw_status(struct ui *ui, const struct view_context *context, struct canvas row)
{
	struct line line = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(status_sources); i++) {
		if (!status_sources[i](ui, context, &line))
			continue;
		if (status_sources[i] == tell_finding)
			hit_finding(ui, context, row);
		break;
	}
	canvas_line(row, 1, 0, &line);
}

static void line_hint(struct line *line, struct hint hint)
{
	line_printf(line, ROLE_KEY, " %s", key_label(keys_first(hint.action, 0)).text);
	line_printf(line, ROLE_LABEL, " %s ", hint.label);
}

/* Draws it if it fits, and takes its room from `row`. */
static void draw_hint(struct canvas *row, struct hint hint)
{
	struct line line = { 0 };
	struct canvas place;

	line_hint(&line, hint);
	if (line.width > row->width)
		return;
	place = canvas_take_left(row, line.width);
	canvas_line(place, 0, 0, &line);
	canvas_hit(place, hint.action, 0);
}

static void draw_last_hint(struct canvas *row, struct hint hint)
{
	struct line line = { 0 };
	struct canvas last;

	line_hint(&line, hint);
	last = canvas_take_right(row, line.width);
	draw_hint(&last, hint);
}

static void draw_hints(struct canvas *row, const struct hint *hints)
{
	for (; hints && hints->action; hints++)
		draw_hint(row, *hints);
}

void draw_key_bar(struct ui *ui, struct canvas row)
{
	static const struct hint typing[] = { { ACTION_OPEN, "Done" },
					      { ACTION_BACK, "Cancel" },
					      { 0 } };
	static const struct hint everywhere[] = { { ACTION_EXPLAIN, "Explain" },
						  { ACTION_SETUP, "Setup" },
						  { 0 } };
	/* Where counters are missing, the way to the demo and back must not be crowded out. */
	bool demo_first = ui->session.missing || ui->other.missing;

	if (ui->prompt == ACTION_SEARCH)
		draw_hint(&row, (struct hint){ ACTION_SEARCH, "Next" });
	if (ui->prompt || ui->overlay.ops) {
		draw_hints(&row, ui->prompt ? typing : ui_hints(ui));
		return;
	}
	draw_last_hint(&row, (struct hint){ ACTION_QUIT, "Quit" });
	if (!rewind_hints(ui))
		draw_last_hint(&row, (struct hint){ ACTION_PICK, "Events" });
	draw_hint(&row, (struct hint){ ACTION_HELP, "Help" });
	draw_hints(&row, rewind_hints(ui));
	draw_hints(&row, ui_hints(ui));
	if (demo_first)
		draw_hint(&row, (struct hint){ ACTION_DEMO, "Demo" });
	draw_hints(&row, everywhere);
	for (const struct binding *binding = bindings; binding->action; binding++)
		if (binding->label && !rewind_hints(ui) &&
		    !(demo_first && binding->action == ACTION_DEMO))
			draw_hint(&row, (struct hint){ binding->action, binding->label });
}

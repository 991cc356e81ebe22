/* The setup overlay (F2) edits the settings and the named event sets. */
#include <stdlib.h>

#include "backend/config/config.h"
#include "tui/named_sets.h"
#include "tui/ui.h"
#include "views/draw/frame.h"

enum { TITLE_WIDTH = 20, VALUE_WIDTH = 21 };

/* The selectable rows are the settings, these two commands, and then the named sets. */
enum { ROW_SAVE = SETTINGS, ROW_NEW_SET, ROW_FIRST_SET };

/* Two headings and a blank line take this many rows. */
enum { HEADING_ROWS = 3 };

struct setup_state {
	int cursor;
	int count;
	int top;
	bool typing;
	struct setting_value typed;
	bool removing; /* true after the first of the two presses that remove a set */
	char *path;
};

static bool setup_refresh(void *state, const struct view_context *context)
{
	struct setup_state *setup = state;

	if (!setup->path)
		setup->path = config_path(CONFIG_FILE);
	for (setup->count = ROW_FIRST_SET;
	     named_set_at(ui_of(context), setup->count - ROW_FIRST_SET);)
		setup->count++;
	setup->cursor = int_clamp(setup->cursor, 0, setup->count - 1);
	return false;
}

static int count_unsaved(const struct ui *ui)
{
	int count = 0;

	for (enum setting setting = 0; setting < SETTINGS; setting++)
		count += setting_is_unsaved(ui, setting);
	return count;
}

static void line_setting(struct line *line, const struct ui *ui, enum setting setting)
{
	struct setting_value value = setting_get(ui, setting);

	line_add(line, *value.text ? ROLE_NUMBER : ROLE_LABEL,
		 *value.text ? value.text : "not set");
	line_add(line, ROLE_KEY, setting_is_unsaved(ui, setting) ? " *" : "");
	line_pad(line, int_max(VALUE_WIDTH, line->width + 2));
	line_add(line, ROLE_LABEL, setting_help(setting));
}

static void draw_row(struct canvas row, const struct setup_state *setup, const struct ui *ui,
		     int index)
{
	struct canvas rest = row;
	struct line line = { 0 };
	const char *title, *events, *metrics;

	if (index < SETTINGS) {
		title = setting_title(index);
		line_setting(&line, ui, index);
	} else if (index == ROW_SAVE) {
		title = "Save the options";
		line_add(&line, ROLE_LABEL,
			 count_unsaved(ui) ? "writes those marked *" : "nothing has changed");
	} else if (index == ROW_NEW_SET) {
		title = "Save as a set";
		line_add(&line, ROLE_LABEL, "names the events and metrics that are chosen now");
	} else {
		title = named_set_at(ui, index - ROW_FIRST_SET);
		events = named_set_list(ui, title, "events");
		metrics = named_set_list(ui, title, "metrics");
		line_printf(&line, ROLE_LABEL, "%s%s%s", events, *events && *metrics ? ", " : "",
			    metrics);
	}
	canvas_text(canvas_take_left(&rest, TITLE_WIDTH), 2, 0,
		    index == ROW_SAVE || index == ROW_NEW_SET ? ROLE_KEY : ROLE_TEXT, title);
	if (setup->typing && index == setup->cursor) {
		line.width = 0;
		line_add(&line, ROLE_LABEL, index == ROW_NEW_SET ? "name: " : "");
		line_add(&line, ROLE_NUMBER, setup->typed.text);
		line_add(&line, ROLE_TEXT | STYLE_REVERSE, " ");
		canvas_line(rest, int_min(rest.width - line.width, 1), 0, &line);
		canvas_put(row, 0, 0, ROLE_KEY, '>');
		return;
	}
	canvas_line(rest, 1, 0, &line);
	mark_row(row, index == setup->cursor);
	canvas_hit(row, ACTION_SELECT, index);
}

static int y_of(int index)
{
	return index + (index < ROW_NEW_SET ? 1 : HEADING_ROWS);
}

/* Draws the warnings in full, because the status line may have truncated them. */
static void draw_warnings(struct canvas canvas, const struct warnings *warnings)
{
	if (warnings->count > 0)
		canvas_text(canvas_take_top(&canvas, 1), 1, 0, ROLE_TITLE, "Warnings");
	canvas_take_left(&canvas, 2);
	for (size_t i = 0; i < warnings->count && canvas.height > 0; i++) {
		struct canvas text = canvas;

		canvas_put(canvas_take_left(&text, 2), 0, 0, ROLE_ALERT, U'▲');
		canvas_take_top(&canvas, draw_wrapped(text, ROLE_TEXT, warnings->texts[i]));
	}
}

static void setup_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct setup_state *setup = state;
	struct canvas inside = canvas_part(canvas, 1, 1, canvas.width - 3, canvas.height - 2);
	int height = setup->count + HEADING_ROWS;
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TITLE, "Setup");
	line_add(&note, ROLE_LABEL, setup->path);
	draw_frame(canvas, &title, &note);
	setup->top = scroll_to(setup->cursor ? setup->top : 0, y_of(setup->cursor),
			       int_max(inside.height, 1), height);
	note.width = 0;
	line_scroll_position(&note, setup->top, inside.height, height);
	frame_titles(canvas, canvas.height - 1, NULL, &note);
	draw_warnings(canvas_part(inside, 0, height + 1, inside.width,
				  int_max(inside.height - height - 1, 0)),
		      &ui_of(context)->warnings);
	inside = canvas_part(inside, 0, -setup->top, inside.width, height);
	canvas_text(inside, 1, 0, ROLE_TITLE, "Options");
	canvas_text(inside, 1, y_of(ROW_NEW_SET) - 1, ROLE_TITLE, "Event sets");
	for (int i = 0; i < setup->count; i++)
		if (canvas_visible(canvas_row(inside, y_of(i))))
			draw_row(canvas_row(inside, y_of(i)), setup, ui_of(context), i);
}

static void show_saved(const struct setup_state *setup, struct ui *ui, int status,
		       const struct error *err)
{
	if (status < 0)
		ui_message(ui, "Not saved: %s", err->text);
	else
		ui_message(ui, "Saved in %s", setup->path);
}

static void save(const struct setup_state *setup, struct ui *ui)
{
	struct error err;

	if (count_unsaved(ui) == 0)
		ui_message(ui, "No option has been changed.");
	else
		show_saved(setup, ui, settings_save(ui, &err), &err);
}

/* Handles a key while a value is being typed. An invalid value stays, so that it can be fixed. */
static bool typing_act(struct setup_state *setup, struct ui *ui, struct input input)
{
	struct error err;
	int status;

	if (key_edit(input.key, setup->typed.text, sizeof(setup->typed.text)))
		return true;
	setup->typing = false;
	if (input.action != ACTION_OPEN)
		return input.action == ACTION_BACK;
	if (setup->cursor == ROW_NEW_SET) {
		status = named_set_save(ui, setup->typed.text, &err);
		show_saved(setup, ui, status, &err);
	} else {
		status = setting_change(ui, setup->cursor, setup->typed.text, &err);
		ui_message(ui, "%s", status < 0 ? err.text : "");
	}
	setup->typing = status < 0;
	return true;
}

static void open_row(struct setup_state *setup, struct ui *ui)
{
	int row = setup->cursor;

	if (row < SETTINGS && setting_has_choices(row)) {
		setting_step(ui, row, 1);
	} else if (row == ROW_SAVE) {
		save(setup, ui);
	} else if (row >= ROW_FIRST_SET) {
		named_set_choose(ui, named_set_at(ui, row - ROW_FIRST_SET));
		ui_go(ui, "events", (struct focus){ 0 });
	} else {
		setup->typing = true;
		setup->typed = row == SETTING_EVENTS_DIR ? setting_get(ui, row)
							 : (struct setting_value){ 0 };
	}
}

static void remove_set(struct setup_state *setup, struct ui *ui, bool confirmed)
{
	char *name = xstrdup(named_set_at(ui, setup->cursor - ROW_FIRST_SET));
	struct error err;

	setup->removing = !confirmed;
	if (confirmed)
		show_saved(setup, ui, named_set_remove(ui, name, &err), &err);
	else
		ui_message(ui, "Press it again to remove the set '%s' from the config.", name);
	free(name);
}

static bool setup_act(void *state, const struct view_context *context, struct input input)
{
	struct setup_state *setup = state;
	int step = scroll_step(input.action, setup->count, setup->count);
	bool has_choices = setup->cursor < SETTINGS && setting_has_choices(setup->cursor);
	bool removing = setup->removing;
	enum action action = input.action;

	setup->removing = false;
	if (setup->typing && typing_act(setup, ui_of(context), input))
		return true;
	if (input.key == 'q')
		ui_set_overlay(ui_of(context), NULL);
	else if (action == ACTION_OPEN || action == ACTION_FOLD ||
		 (action == ACTION_SELECT && input.argument == setup->cursor))
		open_row(setup, ui_of(context));
	else if (action == ACTION_SELECT)
		setup->cursor = input.argument;
	else if ((action == ACTION_LEFT || action == ACTION_RIGHT) && has_choices)
		setting_step(ui_of(context), setup->cursor, action == ACTION_LEFT ? -1 : 1);
	else if (action == ACTION_SAVE)
		save(setup, ui_of(context));
	else if (action == ACTION_REMOVE && setup->cursor >= ROW_FIRST_SET)
		remove_set(setup, ui_of(context), removing);
	else if (step)
		setup->cursor += step;
	else
		return false;
	return true;
}

static void setup_clear(void *state)
{
	free(((struct setup_state *)state)->path);
}

static const struct hint hints[] = {
	{ ACTION_BACK, "Close" },
	{ ACTION_OPEN, "Change, or count the set" },
	{ ACTION_SAVE, "Save" },
	{ ACTION_REMOVE, "Remove set" },
	{ 0 },
};

const struct view_ops setup_overlay = {
	.name = "setup",
	.title = "Setup",
	.opened_by = ACTION_SETUP,
	.state_size = sizeof(struct setup_state),
	.hints = hints,
	.refresh = setup_refresh,
	.draw = setup_draw,
	.act = setup_act,
	.clear = setup_clear,
};

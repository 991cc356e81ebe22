/* This file lays out the screen, and draws the header and the tabs at its top. */
#include "views/chrome/chrome.h"

#include <stdio.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "views/draw/event_sets.h"

/* A screen with fewer rows than this shows only the header and the view. */
enum { FULL_CHROME_HEIGHT = 8 };

enum { TARGET_WIDTH = 20 };

/* Shortens "Intel(R) Xeon(R) Platinum 8380 CPU @ 2.30GHz" to "Xeon Platinum 8380". */
static void line_cpu_name(struct line *line, const char *model_name)
{
	char word[64];

	while (next_word(&model_name, word, sizeof(word)) && *word != '@') {
		word[strcspn(word, "(")] = '\0';
		if (*word && !has_word("Intel CPU Processor", word))
			line_printf(line, ROLE_TEXT, " %s", word);
	}
}

/* Adds the program's name and, as `detail` rises to 3, the host, its CPUs and their generation. */
static void line_machine(struct line *line, const struct view_context *context, int detail)
{
	const struct machine *machine = context->machine;
	const struct platform *platform = model_platform(context->model);

	line_add(line, ROLE_TITLE, " uncoretop");
	if (detail > 0)
		line_printf(line, ROLE_NUMBER, "  %s", machine->host_name);
	if (detail > 1) {
		line_separate(line);
		line_printf(line, ROLE_TEXT, "%zu ×", machine->kinds[PLACE_SOCKET].count);
		line_cpu_name(line, machine->model_name);
	}
	if (detail > 2 && strcmp(platform->id, "generic") != 0) {
		line_separate(line);
		line_add(line, ROLE_TEXT, platform->name);
	}
}

/* Adds a highlighted word, such as DEMO, if `shown` is true. */
static void line_badge(struct line *line, bool shown, const char *text)
{
	if (!shown)
		return;
	line_printf(line, ROLE_BADGE, " %s ", text);
	line_add(line, ROLE_TEXT, " ");
}

/* Names the first target of -p or -G, and counts the others. A long path keeps its end. */
static void line_targets(struct line *line, const struct machine *machine)
{
	const char *name = machine->target_count > 0 ? machine->targets[0] : "";
	size_t cut = strlen(name) > TARGET_WIDTH ? strlen(name) - TARGET_WIDTH : 0;

	if (!*name)
		return;
	line_printf(line, ROLE_BADGE, " NARROWED to %s%s ", cut ? "…" : "", name + cut);
	if (machine->target_count > 1)
		line_printf(line, ROLE_BADGE, "+%zu ", machine->target_count - 1);
	line_add(line, ROLE_TEXT, " ");
}

/* Draws the keys that switch event sets on and off, and returns their width. */
static int draw_sets(unsigned int sets_off, struct canvas row)
{
	int x = 0;

	for (int set = 0; set < SETS; set++) {
		bool off = sets_off >> set & 1;
		struct line line = { 0 };

		line_add(&line, off ? ROLE_TRACK : ROLE_KEY,
			 key_label(keys_first(ACTION_TOGGLE_SET, set)).text);
		line_printf(&line, off ? ROLE_TRACK : ROLE_LABEL, " %s%s  ", event_sets[set].name,
			    off ? " off" : "");
		canvas_hit(canvas_part(row, x, 0, line.width, 1), ACTION_TOGGLE_SET, set);
		x = canvas_line(row, x, 0, &line);
	}
	return x;
}

static void line_badges(struct line *line, const struct chrome *chrome)
{
	const struct view_context *context = chrome->context;
	const struct timeline *timeline = chrome->timeline;
	const struct plan *plan = model_plan(context->model);
	bool at_end = chrome->ended;
	char text[48], clock[FORMAT_SIZE];
	int isolated = 0;

	line_badge(line, context->machine->origin == ORIGIN_SIMULATED, "DEMO");
	line_targets(line, context->machine);
	if (plan)
		FOR_EACH_ID(cpu, &plan->skipped_cpus)
			isolated++;
	snprintf(text, sizeof(text), "without %d isolated CPU%s", isolated, plural(isolated));
	line_badge(line, isolated > 0, text);
	if (context->past)
		at_end = !timeline_has_present(timeline) &&
			 timeline->player->timestamp.number >= timeline->extent.last.number;
	line_badge(line, chrome->recorded, at_end ? "END" : "REPLAY");
	line_badge(line, context->past && !timeline->playing && !at_end, "PAUSED");
	line_badge(line, timeline->playing && timeline_has_present(timeline), "PAST");
	if (context->baseline) {
		format_clock(clock, timeline->baseline->timestamp.realtime_ns, false);
		snprintf(text, sizeof(text), "Δ %s", clock);
		line_badge(line, true, text);
	}
	line_badge(line, context->whole->kind == PLACE_SOCKET, context->whole->name);
}

/* `sets_off` names the event sets that need a badge because the tab row could not list them. */
static void draw_header(const struct chrome *chrome, struct canvas row, unsigned int sets_off)
{
	const struct view_context *context = chrome->context;
	const struct interval *interval = model_interval(context->model);
	bool in_help = chrome->overlay && chrome->overlay->opened_by == ACTION_HELP;
	struct line badges = { 0 }, time = { 0 }, self = { 0 }, machine = { 0 };
	int off_count = __builtin_popcount(sets_off);
	char text[FORMAT_SIZE];

	line_badges(&badges, chrome);
	if (off_count == 1)
		snprintf(text, sizeof(text), "%s off", event_sets[__builtin_ctz(sets_off)].name);
	else
		snprintf(text, sizeof(text), "%d sets off", off_count);
	line_badge(&badges, off_count > 0, text);

	if (chrome->recorded || context->past)
		line_printf(&time, ROLE_LABEL, "over %.3g s", interval->seconds);
	else
		line_printf(&time, ROLE_LABEL, "%s%g s", row.width < WIDE_SCREEN ? "" : "every ",
			    (double)chrome->interval_ns / NS_PER_S);
	line_separate(&time);
	line_printf(&time, ROLE_TEXT, "%s ",
		    interval->number > 0 ? format_clock(text, interval->end_realtime_ns, false)
					 : "--:--:--");
	if (row.width >= badges.width + time.width)
		canvas_line(canvas_take_right(&row, time.width), 0, 0, &time);
	canvas_line(canvas_take_right(&row, badges.width), 0, 0, &badges);

	/* Our own overhead shows if it fits beside the machine's name, or instead of it in the
	 * help. */
	line_machine(&machine, context, in_help ? 0 : 3);
	line_printf(&self, ROLE_LABEL, "self: %.1f%% CPU, %s", 100 * chrome->self_cpu_share,
		    format_quantity(text, chrome->self_bytes, "B"));
	if (chrome->self_interrupts > 0)
		line_printf(&self, ROLE_LABEL, ", %.0f IPI/s", chrome->self_interrupts);
	line_add(&self, ROLE_LABEL, "  ");
	if (chrome->self_bytes > 0 && machine.width + 2 + self.width <= row.width)
		canvas_line(canvas_take_right(&row, self.width), 0, 0, &self);
	for (int detail = 3; detail >= 0 && (detail == 3 || machine.width >= row.width); detail--) {
		machine.width = 0;
		line_machine(&machine, context, detail);
	}
	canvas_line(row, 0, 0, &machine);
}

/* Returns the width drawn. `room` is 2 for spaced tabs, 1 for tight ones and 0 for only numbers. */
static int draw_tabs(const struct view_ops *current, struct canvas row, int room)
{
	int x = room > 1;

	for (int i = 0; views[i]; i++) {
		bool spaced = room > 1 || i == 0 || views[i - 1] == current;
		struct line line = { 0 };

		if (views[i] == current) {
			line_printf(&line, ROLE_ACTIVE, "[%d %s]", current->number, current->title);
		} else {
			line_printf(&line, ROLE_KEY, "%s%d ", spaced ? " " : "", views[i]->number);
			if (room > 0)
				line_printf(&line, ROLE_LABEL, "%s ", views[i]->title);
		}
		canvas_hit(canvas_part(row, x, 0, line.width, 1), ACTION_VIEW, views[i]->number);
		x = canvas_line(row, x, 0, &line) + (room > 1);
	}
	return x;
}

/* Returns true if the event sets fitted beside the tabs. */
static bool draw_tab_row(const struct chrome *chrome, struct canvas row)
{
	struct canvas nowhere = canvas_part(row, 0, 0, 0, 0);
	int sets = draw_sets(chrome->sets_off, nowhere) - 1;
	int room = 2;

	while (room > 0 && draw_tabs(chrome->view, nowhere, room) > row.width + 1)
		room--;
	if (draw_tabs(chrome->view, canvas_part(row, 0, 0, row.width + 1, 1), room) + sets + 2 >
	    row.width)
		return false;
	draw_sets(chrome->sets_off, canvas_part(row, row.width - sets, 0, sets + 1, 1));
	return true;
}

int chrome_body_height(int screen_height, bool with_timeline)
{
	return screen_height - (screen_height < FULL_CHROME_HEIGHT ? 1 : 4 + with_timeline);
}

struct canvas draw_chrome(const struct chrome *chrome, struct canvas canvas)
{
	bool full = canvas.height >= FULL_CHROME_HEIGHT;
	struct canvas header = canvas_take_top(&canvas, 1);
	bool sets_listed = full && draw_tab_row(chrome, canvas_take_top(&canvas, 1));

	draw_header(chrome, header, sets_listed ? 0 : chrome->sets_off);
	if (full) {
		struct canvas key_bar = canvas_take_bottom(&canvas, 1);

		draw_status(chrome, canvas_take_bottom(&canvas, 1), &key_bar);
		draw_key_bar(chrome, key_bar);
		if (chrome->context->past)
			draw_timeline(chrome->timeline, canvas_take_bottom(&canvas, 1));
	}
	return canvas;
}

#include "tui/chrome.h"

#include <stdio.h>
#include <string.h>

#include "backend/base/format.h"
#include "tui/rewind.h"
#include "views/draw/event_sets.h"

/* Below this there is room only for the header and the view. */
enum { FULL_CHROME_HEIGHT = 8 };

/* "Intel(R) Xeon(R) Platinum 8380 CPU @ 2.30GHz" is "Xeon Platinum 8380". */
static void line_cpu_name(struct line *line, const char *model_name)
{
	char word[64];

	while (next_word(&model_name, word, sizeof(word)) && *word != '@') {
		word[strcspn(word, "(")] = '\0';
		if (*word && !has_word("Intel CPU Processor", word))
			line_printf(line, ROLE_TEXT, " %s", word);
	}
}

/* With `detail` from 3 down to 0. */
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

void line_badge(struct line *line, bool shown, const char *text)
{
	if (!shown)
		return;
	line_printf(line, ROLE_BADGE, " %s ", text);
	line_add(line, ROLE_TEXT, " ");
}

static void line_time(struct line *line, const struct ui *ui, const struct view_context *context)
{
	const struct interval *interval = model_interval(context->model);
	char clock[FORMAT_SIZE] = "--:--:--";

	if (interval->number > 0)
		format_clock(clock, interval->end_realtime_ns, false);
	if (ui->session.monitor->source->recorded || ui->session.timeline->player)
		line_printf(line, ROLE_LABEL, "over %.3g s", interval->seconds);
	else
		line_printf(line, ROLE_LABEL, "%s%g s",
			    ui->surface.width < WORDY_WIDTH ? "" : "every ",
			    (double)ui->interval_ns / NS_PER_S);
	line_separate(line);
	line_printf(line, ROLE_TEXT, "%s ", clock);
}

/* Gives the width. */
static int draw_sets(const struct ui *ui, struct canvas row)
{
	int x = 0;

	for (int set = 0; set < SETS; set++) {
		bool off = ui->sets_off >> set & 1;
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

/* Where there is no room to list the sets, only those that are off are news. */
static void line_sets_off(struct line *line, unsigned int sets_off)
{
	int count = __builtin_popcount(sets_off);
	char text[32];

	if (count == 1)
		snprintf(text, sizeof(text), "%s off", event_sets[__builtin_ctz(sets_off)].name);
	else
		snprintf(text, sizeof(text), "%d sets off", count);
	line_badge(line, count > 0, text);
}

/* Where the machine's name leaves room, or in its place while the help is open. */
static void draw_footprint(const struct ui *ui, const struct view_context *context,
			   struct canvas *row)
{
	bool helping = ui->overlay.ops && ui->overlay.ops->opened_by == ACTION_HELP;
	struct line machine = { 0 };
	struct line line = { 0 };
	char memory[FORMAT_SIZE];

	if (ui->footprint.resident_bytes == 0)
		return;
	line_machine(&machine, context, helping ? 0 : 3);
	line_printf(&line, ROLE_LABEL, "self: %.1f%% CPU, %s  ", 100 * ui->footprint.cpu_share,
		    format_quantity(memory, ui->footprint.resident_bytes, "B"));
	if (machine.width + 2 + line.width <= row->width)
		canvas_line(canvas_take_right(row, line.width), 0, 0, &line);
}

/* Every screen's core figures lack them. */
static void line_skipped_cpus(struct line *line, const struct plan *plan)
{
	char text[48];
	int count = 0;

	if (!plan)
		return;
	FOR_EACH_ID(cpu, &plan->skipped_cpus)
		count++;
	snprintf(text, sizeof(text), "without %d isolated CPU%s", count, plural(count));
	line_badge(line, count > 0, text);
}

static void draw_header(const struct ui *ui, const struct view_context *context, struct canvas row,
			bool with_sets)
{
	struct line badges = { 0 };
	struct line line = { 0 };

	line_badge(&badges, context->machine->origin == ORIGIN_SIMULATED, "DEMO");
	line_badge(&badges, context->machine->target_count > 0, "NARROWED");
	line_skipped_cpus(&badges, model_plan(context->model));
	line_rewind_badges(&badges, ui);
	line_badge(&badges, context->whole->kind == PLACE_SOCKET, context->whole->name);
	line_sets_off(&badges, with_sets ? ui->sets_off : 0);
	line_time(&line, ui, context);
	if (row.width >= badges.width + line.width)
		canvas_line(canvas_take_right(&row, line.width), 0, 0, &line);
	canvas_line(canvas_take_right(&row, badges.width), 0, 0, &badges);
	draw_footprint(ui, context, &row);
	for (int detail = 3; detail >= 0 && (detail == 3 || line.width >= row.width); detail--) {
		line.width = 0;
		line_machine(&line, context, detail);
	}
	canvas_line(row, 0, 0, &line);
}

/* With `room` from 2 down to 0, at which only the current tab has its title. Gives the width. */
static int draw_tabs(const struct ui *ui, struct canvas row, int room)
{
	int x = room > 1;

	for (const struct pane *pane = ui->panes; pane->ops; pane++) {
		bool current = pane == ui->pane;
		struct line line = { 0 };

		if (current) {
			line_printf(&line, ROLE_ACTIVE, "[%d %s]", pane->ops->number,
				    pane->ops->title);
		} else {
			line_printf(&line, ROLE_KEY, "%s%d ",
				    room > 1 || pane == ui->panes || pane[-1].ops == ui->pane->ops
					    ? " "
					    : "",
				    pane->ops->number);
			if (room > 0)
				line_printf(&line, ROLE_LABEL, "%s ", pane->ops->title);
		}
		canvas_hit(canvas_part(row, x, 0, line.width, 1), ACTION_VIEW, pane->ops->number);
		x = canvas_line(row, x, 0, &line) + (room > 1);
	}
	return x;
}

/* True if the sets found room beside the tabs. */
static bool draw_tab_row(const struct ui *ui, struct canvas row)
{
	struct canvas nowhere = canvas_part(row, 0, 0, 0, 0);
	int sets = draw_sets(ui, nowhere) - 1;
	int room = 2;

	while (room > 0 && draw_tabs(ui, nowhere, room) > row.width + 1)
		room--;
	if (draw_tabs(ui, canvas_part(row, 0, 0, row.width + 1, 1), room) + sets + 2 > row.width)
		return false;
	draw_sets(ui, canvas_part(row, row.width - sets, 0, sets + 1, 1));
	return true;
}

int chrome_body_height(const struct ui *ui)
{
	int height = ui->surface.height;

	return height - (height < FULL_CHROME_HEIGHT ? 1 : ui->session.timeline->player ? 5 : 4);
}

struct canvas draw_chrome(struct ui *ui, const struct view_context *context, struct canvas canvas)
{
	bool full = canvas.height >= FULL_CHROME_HEIGHT;
	struct canvas header = canvas_take_top(&canvas, 1);

	draw_header(ui, context, header, !full || !draw_tab_row(ui, canvas_take_top(&canvas, 1)));
	if (full) {
		draw_key_bar(ui, canvas_take_bottom(&canvas, 1));
		draw_status(ui, context, canvas_take_bottom(&canvas, 1));
		draw_timeline(ui, &canvas);
	}
	return canvas;
}

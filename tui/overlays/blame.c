#include "tui/overlays/blame.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/report/blame.h"
#include "views/blame/lists.h"
#include "views/draw/frame.h"
#include "views/widgets/choices.h"

enum { ROWS = 60 };

/* The last choice is there only if the user came from a top-down node. */
enum { WHAT_CYCLES, WHAT_MISSES, WHAT_REMOTE, WHAT_CONTENTION, WHAT_FAULTS, WHAT_NODE, WHATS };

/* The first of these that starts the selected metric's name chooses the event. */
static const struct {
	const char *prefix;
	int what;
} by_metric[] = {
	{ "tma.", WHAT_NODE },
	{ "cha.miss", WHAT_MISSES },
	{ "cha.sf_", WHAT_MISSES },
	{ "cha.", WHAT_CONTENTION },
	{ "mem.", WHAT_MISSES },
	{ "numa.", WHAT_REMOTE },
	{ "upi.", WHAT_REMOTE },
	{ "core.hitm", WHAT_CONTENTION },
	{ "core.mem.remote", WHAT_REMOTE },
	{ "os.page_faults", WHAT_FAULTS },
};

struct blame_screen {
	const char *choices[WHATS];
	int choice, choice_count;
	char node[96];
	char slice[48];
	struct selected_process process;
	char place[48]; /* the name of the place whose CPUs are sampled, or "" */
	bool widened;	/* true to sample everywhere, whatever `process` and `place` are */

	struct blame *blame; /* NULL if sampling could not start */
	struct error err;
	const struct blame_result *result;
	struct blame_list lists[2];
	int list_count, active;
	bool shows_command;
	struct query query; /* the search and filter of the view below, which closing restores */
	struct ui *ui;
};

static const struct view_ops blame_overlay;

static void narrow_scope(struct scope *scope, const struct machine *machine,
			 const struct place *place)
{
	if (place->kind == PLACE_SOCKET) {
		scope->sockets = (struct idset){ 0 };
		idset_add(&scope->sockets, place->number);
		return;
	}
	scope->cpus = (struct idset){ 0 };
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		if (cpu == place || cpu->parent == place)
			idset_add(&scope->cpus, cpu->number);
}

static void stop(struct blame_screen *screen)
{
	for (size_t i = 0; i < ARRAY_SIZE(screen->lists); i++)
		blame_list_clear(&screen->lists[i]);
	blame_free(screen->blame);
	screen->blame = NULL;
	screen->result = NULL;
	screen->active = screen->list_count = 0;
}

static void restart(struct blame_screen *screen, struct monitor *monitor)
{
	const struct machine *machine = monitor->machine;
	const struct place *place = machine_place(machine, screen->place);
	const char **targets = xcalloc(machine->target_count + 2, sizeof(*targets));
	struct blame_request request = { .what = screen->choices[screen->choice],
					 .scope = monitor->scope,
					 .callers = true,
					 .live = true,
					 .rows = ROWS };

	stop(screen);
	if (*screen->process.target && !screen->widened)
		targets[0] = screen->process.target;
	else
		for (size_t i = 0; i < machine->target_count; i++)
			targets[i] = machine->targets[i];
	request.targets = targets[0] ? targets : NULL;
	if (place && !screen->widened)
		narrow_scope(&request.scope, machine, place);
	screen->blame = blame_start(monitor, &request, &screen->err);
	free(targets);
}

static int choose_event(struct focus focus)
{
	enum place_kind kind = focus.place ? focus.place->kind : PLACE_SYSTEM;

	if (kind == PLACE_CHA)
		return WHAT_CONTENTION;
	for (size_t i = 0; focus.metric && i < ARRAY_SIZE(by_metric); i++)
		if (after_prefix(focus.metric, by_metric[i].prefix))
			return by_metric[i].what;
	return WHAT_CYCLES;
}

void blame_screen_toggle(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	const struct pane *front = ui_front(ui);
	struct focus focus =
		front->ops->focus ? front->ops->focus(front->state, &context) : ui_focus(ui);
	const struct place *place = focus.place ? focus.place : context.whole;
	struct blame_screen wanted = {
		.choices = { "cycles", "misses", "remote", "contention", "faults" },
		.choice = choose_event(focus),
	};
	struct blame_screen *screen;

	if (ui->overlay.ops == &blame_overlay) {
		ui_set_overlay(ui, NULL);
		return;
	}
	if (context.past || ui_is_replay(ui)) {
		ui_message(ui, "Blame samples what is running now, so it needs the live screen.");
		return;
	}
	if (front->ops->process)
		front->ops->process(front->state, &wanted.process);
	wanted.choice_count = wanted.choice == WHAT_NODE ? WHATS : WHATS - 1;
	snprintf(wanted.node, sizeof(wanted.node), "%s", focus.metric ? focus.metric : "");
	snprintf(wanted.slice, sizeof(wanted.slice), "%s",
		 place->kind == PLACE_CHA ? place->name : "");
	/* A core of any socket can load a slice or a link, so those do not narrow the CPUs. */
	if (place->kind != PLACE_CORE && place->kind != PLACE_CPU)
		place = place->kind == PLACE_CHA || place->kind == PLACE_UPI ? NULL : place->socket;
	if (place && !*wanted.process.target)
		snprintf(wanted.place, sizeof(wanted.place), "%s", place->name);

	ui_set_overlay(ui, &blame_overlay);
	screen = ui->overlay.state;
	*screen = wanted;
	screen->choices[WHAT_NODE] = screen->node;
	screen->ui = ui;
	screen->query = ui->query;
	ui->query = (struct query){ 0 };
	restart(screen, ui->session.monitor);
}

int blame_screen_fd(const struct ui *ui)
{
	const struct blame_screen *screen = ui->overlay.state;

	if (ui->overlay.ops != &blame_overlay || !screen->blame || ui->session.timeline->player)
		return -1;
	return blame_fd(screen->blame);
}

static bool blame_screen_refresh(void *state, const struct view_context *context)
{
	struct blame_screen *screen = state;
	bool contention = screen->choice == WHAT_CONTENTION;

	if (!screen->blame)
		return false;
	if (!context->past || !screen->result)
		screen->result = blame_result(screen->blame);
	screen->list_count = screen->result->has_addresses ? 2 : 1;
	screen->lists[0].kind = contention ? LIST_LINES : LIST_FUNCTIONS;
	screen->lists[1].kind = contention ? LIST_FUNCTIONS : LIST_DATA;
	for (int i = 0; i < screen->list_count; i++) {
		screen->lists[i].result = screen->result;
		screen->lists[i].slice = screen->slice;
		blame_list_refresh(&screen->lists[i], context->query);
	}
	return false;
}

static void line_subject(struct line *line, const struct blame_screen *screen)
{
	line_add(line, ROLE_LABEL, "Blame ");
	if (*screen->slice && screen->choice == WHAT_CONTENTION)
		line_add(line, ROLE_NUMBER, screen->slice);
	else if (!screen->widened && *screen->process.target)
		line_add(line, ROLE_NUMBER, screen->process.name);
	else
		line_add(line, ROLE_NUMBER,
			 !screen->widened && *screen->place ? screen->place : "all CPUs");
	line_add(line, ROLE_LABEL, " for");
}

static void line_totals(struct line *line, const struct blame_result *result)
{
	line_printf(line, ROLE_LABEL, "%ju sample%s in %.0f s", (uintmax_t)result->samples,
		    result->samples == 1 ? "" : "s", result->seconds);
	if (result->lost) {
		line_separate(line);
		line_printf(line, ROLE_ALERT, "▲ %ju lost", (uintmax_t)result->lost);
	}
	if (result->unlisted >= 0.005) {
		line_separate(line);
		line_printf(line, ROLE_LABEL, "%.0f%% unlisted", 100 * result->unlisted);
	}
	line_separate(line);
	line_add(line, ROLE_LABEL, result->event ? result->event : "");
}

/* Takes as many rows from the bottom of `canvas` as the wrapped text needs. */
static void draw_footnote(struct canvas *canvas, unsigned int style, const char *text)
{
	int width = canvas->width - 2;
	struct canvas rows = canvas_take_bottom(canvas, wrapped_height(width, text));

	draw_wrapped(canvas_part(rows, 1, 0, width, rows.height), style, text);
}

static void draw_processes(struct canvas row, const struct blame_result *result)
{
	struct text text = { 0 };

	blame_add_processes(&text, result, (size_t)int_max(row.width - 2, 0));
	canvas_text(row, 1, 0, ROLE_TEXT, text.bytes);
	text_clear(&text);
}

static void blame_screen_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct blame_screen *screen = state;
	const struct blame_result *result = screen->result;
	struct canvas top = canvas_take_top(&canvas, 1);
	struct line line = { 0 };

	line_subject(&line, screen);
	canvas_line(canvas_take_left(&top, int_min(line.width + 1, top.width / 2)), 1, 0, &line);
	draw_choices(top, screen->choices, screen->choice_count, screen->choice);
	if (!result) {
		draw_wrapped(draw_frame(canvas, NULL, NULL), ROLE_TEXT, screen->err.text);
		return;
	}
	draw_processes(canvas_take_top(&canvas, 1), result);
	if (screen->shows_command)
		draw_footnote(&canvas, ROLE_NUMBER, result->perf_command);
	if (result->note && *result->note) {
		char *note = xasprintf("Note: %s.", result->note);

		draw_footnote(&canvas, ROLE_LABEL, note);
		free(note);
	}
	if (screen->list_count > 1) {
		/* The second list gets a third of the rows, and any that the first does not need.
		 */
		int spare = canvas.height - blame_list_height(&screen->lists[0]);
		int height = int_min(blame_list_height(&screen->lists[1]),
				     int_max(spare, canvas.height / 3 + 1));

		draw_blame_list(canvas_take_bottom(&canvas, height), &screen->lists[1], context,
				NULL, screen->active == 1);
	}
	line.width = 0;
	line_totals(&line, result);
	draw_blame_list(canvas, &screen->lists[0], context, &line, screen->active == 0);
}

static bool blame_screen_act(void *state, const struct view_context *context, struct input input)
{
	struct blame_screen *screen = state;
	struct blame_list *list = &screen->lists[screen->active];
	struct ui *ui = ui_of(context);

	if (input.action == ACTION_BACK && *ui->query.filter) {
		*ui->query.filter = '\0';
	} else if (input.key == 'q') {
		ui_set_overlay(ui, NULL);
	} else if (choices_act(&screen->choice, screen->choice_count, input) ||
		   input.action == ACTION_REMOVE) {
		restart(screen, ui->session.monitor);
	} else if (input.action == ACTION_NARROW) {
		screen->widened = !screen->widened;
		restart(screen, ui->session.monitor);
	} else if (input.action == ACTION_EXPLAIN) {
		screen->shows_command = !screen->shows_command;
	} else if (!screen->result || input.action == ACTION_COLUMN) {
		return false;
	} else if (input.action == ACTION_TREE) {
		screen->active = (screen->active + 1) % screen->list_count;
	} else {
		if (table_opens(&list->table, input)) {
			const struct row *row = table_row(&list->table, list->table.cursor);

			if (list->kind == LIST_FUNCTIONS && row->depth == 0 && !row->branch)
				ui_message(
					ui,
					"No caller is known. Finding callers needs frame pointers.");
			input = (struct input){ .action = ACTION_FOLD };
		}
		if (!table_act(&list->table, input))
			return false;
		list->moved = true;
	}
	return true;
}

static void blame_screen_clear(void *state)
{
	struct blame_screen *screen = state;

	stop(screen);
	screen->ui->query = screen->query;
}

static const struct hint hints[] = {
	{ ACTION_BACK, "Back" },	 { ACTION_OPEN, "Callers" },
	{ ACTION_NEXT_METRIC, "Event" }, { ACTION_EXPLAIN, "perf" },
	{ ACTION_TREE, "Other list" },	 { ACTION_NARROW, "Widen" },
	{ ACTION_REMOVE, "Reset" },	 { ACTION_FILTER, "Filter" },
	{ ACTION_SEARCH, "Search" },	 { 0 },
};

static const struct view_ops blame_overlay = {
	.name = "blame",
	.title = "Blame",
	.opened_by = ACTION_BLAME,
	.state_size = sizeof(struct blame_screen),
	.hints = hints,
	.refresh = blame_screen_refresh,
	.draw = blame_screen_draw,
	.act = blame_screen_act,
	.clear = blame_screen_clear,
};

/* The Procs screen lists processes, threads or cgroups, and opens one to show its members. */
#include <stdio.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/procs/busiest.h"
#include "views/draw/frame.h"
#include "views/procs/list.h"
#include "views/widgets/choices.h"

/* The choices, frame and titles take LIST_MARGIN rows. The detail needs DETAILED_HEIGHT in all. */
enum { LIST_MARGIN = 4, DETAILED_HEIGHT = 14 };

/* A cgroup opens to its processes, and a process to its threads. */
enum { LEVEL_LIMIT = SCAN_KINDS };

/* Rows deeper than this are not indented further. */
enum { DEPTH_LIMIT = 24 };

/* These are the values of the items in the menu of users. */
enum { ALL_USERS, ONE_USER };

static const char *const kind_names[SCAN_KINDS] = { "processes", "threads", "cgroups" };

/* One step of the path that the user has opened, which Esc retraces. */
struct procs_level {
	struct scan_filter subject;
	char title[96];	   /* a suffix for the title, such as " of nginx", or "" */
	char selected[20]; /* the key of the row that was opened */
};

/* These inputs decide the table's rows and their order; it is rebuilt only when they change. */
struct table_inputs {
	uint64_t processes;
	struct query query;
	int socket;
	int sort;
	int reverse;
	int tree;
};

struct procs_screen {
	struct proc_list list;
	struct procs_level levels[LEVEL_LIMIT];
	int depth;
	struct menu menu;
	char user[64]; /* the user that was chosen in the menu, or "" for all */
	struct table_inputs built;
	struct process_table recorded; /* the rows of a recording's table that this level lists */
	bool moved; /* the user has moved the selection, so it no longer stays on the top row */
};

static int detail_height(int height)
{
	return height >= DETAILED_HEIGHT ? PROC_DETAIL_HEIGHT : 0;
}

/* Returns the user whose tasks alone are listed, or "". A cgroup has no user. */
static const char *listed_user(const struct procs_screen *screen)
{
	return screen->levels[screen->depth].subject.kind == SCAN_CGROUPS ? "" : screen->user;
}

static void add_rows(struct proc_list *list, const struct view_context *context, const char *user)
{
	const struct process_table *processes = list->processes;
	const struct place *socket = context->whole->socket;
	int listed_above[DEPTH_LIMIT + 2] = { 0 }; /* the number of listed ancestors, by depth */

	for (size_t i = 0; i < processes->count; i++) {
		const struct process_row *row = &processes->rows[i];
		int depth = list->tree ? int_min(row->depth, DEPTH_LIMIT) : 0;
		bool wanted = !*user || strcmp(process_table_text(processes, row->user), user) == 0;

		listed_above[depth + 1] = listed_above[depth] + wanted;
		if (!wanted || (row->total && !list->tree))
			continue;
		/* A tree keeps the rows of other sockets, or children would get wrong parents. */
		if (socket && !(row->sockets >> (socket->number & 63) & 1) &&
		    !(list->tree && i + 1 < processes->count && row[1].depth > row->depth))
			continue;
		table_add(&list->table,
			  (struct row){ .key = row->key,
					.item = row,
					.depth = listed_above[depth],
					.order = proc_list_order(list, row),
					.word = proc_list_word(list, row) },
			  process_table_text(processes, row->words));
	}
}

/* There may be many thousands of rows, so a key that only moves the cursor rebuilds nothing. */
static bool procs_refresh(void *state, const struct view_context *context)
{
	struct procs_screen *screen = state;
	struct proc_list *list = &screen->list;
	const struct process_table *processes = context->processes;
	const struct scan_filter *subject = &screen->levels[screen->depth].subject;
	bool scanned = processes && processes->number > 0 &&
		       (processes->busiest || scan_filter_equal(&processes->subject, subject));
	struct table_inputs inputs = {
		scanned ? processes->number : 0,
		*context->query,
		context->whole->number,
		list->table.sort,
		list->table.reverse,
		list->tree,
	};

	if (memcmp(&inputs, &screen->built, sizeof(inputs)) == 0)
		return false;
	screen->built = inputs;
	if (scanned && processes->busiest) {
		busiest_select(&screen->recorded, processes, subject);
		processes = &screen->recorded;
	}
	list->processes = scanned ? processes : NULL;
	table_begin(&list->table, context->query);
	if (scanned) {
		proc_list_choose_columns(list, context);
		add_rows(list, context, listed_user(screen));
	}
	table_end(&list->table);
	if (!screen->moved)
		table_move(&list->table, -list->table.count);
	return true;
}

static void procs_request_scan(void *state, const struct view_context *context,
			       struct scan_request *request)
{
	struct procs_screen *screen = state;
	struct table *table = &screen->list.table;
	int height = context->height - LIST_MARGIN - detail_height(context->height);
	int end = table_scroll(table, int_max(height, 1));

	request->subject = screen->levels[screen->depth].subject;
	request->load_sources = screen->list.columns.width[COLUMN_REMOTE] > 0 ||
				screen->list.columns.width[COLUMN_HITM] > 0;
	for (int i = table->top; i < end && request->visible_count < SCAN_VISIBLE_LIMIT; i++)
		request->visible[request->visible_count++] =
			((const struct process_row *)table_row(table, i)->item)->id;
}

static void procs_draw(void *state, const struct view_context *context, struct canvas frame)
{
	struct procs_screen *screen = state;
	const struct procs_level *level = &screen->levels[screen->depth];
	const struct process_table *processes = screen->list.processes;
	const struct table *table = &screen->list.table;
	int detail = detail_height(context->height);
	struct line title = { 0 };
	struct line note = { 0 };
	char clock[FORMAT_SIZE];

	draw_choices(canvas_take_top(&frame, 1), kind_names, SCAN_KINDS, level->subject.kind);
	if (screen->menu.opened_by)
		draw_menu(canvas_take_left(&frame, MENU_WIDTH), &screen->menu);
	line_printf(&title, ROLE_TITLE, "%s%s%s",
		    context->machine->origin == ORIGIN_SIMULATED ? "simulated " : "",
		    kind_names[level->subject.kind], level->title);
	if (*listed_user(screen))
		line_printf(&title, ROLE_ACTIVE, " · user %s", screen->user);
	if (processes && context->past && processes->monotonic_ns) {
		line_printf(&note, ROLE_NUMBER, "not recorded: as they were at %s",
			    format_clock(clock, processes->realtime_ns, false));
	} else if (processes) {
		line_add(&note, ROLE_LABEL, processes->busiest ? "the busiest of " : "");
		line_printf(&note, ROLE_LABEL, "%zu processes", processes->process_count);
		line_separate(&note);
		line_printf(&note, ROLE_LABEL, "%zu threads", processes->thread_count);
	}
	draw_frame(frame, &title, &note);
	if (!processes) {
		canvas_text(frame, 2, 1, ROLE_LABEL,
			    context->past ? "Processes were not recorded in this interval." : "…");
		return;
	}
	if (processes->busiest && level->subject.kind == SCAN_THREADS) {
		canvas_text(frame, 2, 1, ROLE_LABEL, "Threads are not recorded.");
		return;
	}
	draw_proc_list(canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2 - detail),
		       &screen->list, context);
	/* A click beside the menu closes it. */
	if (screen->menu.opened_by)
		canvas_hit(frame, ACTION_BACK, 0);
	draw_proc_detail(canvas_part(frame, 0, frame.height - 1 - detail, frame.width, detail),
			 &screen->list, context);
	title.width = note.width = 0;
	if (!processes->busiest)
		line_printf(&title, ROLE_LABEL, "counters use %zu of %zu file descriptors%s",
			    processes->descriptors, processes->descriptor_budget,
			    processes->user_only ? " · user mode only" : "");
	line_scroll_position(&note, table->top, table->page, table->count);
	frame_titles(frame, frame.height - 1, &title, &note);
}

static struct procs_level *enter(struct procs_screen *screen, int depth, enum scan_kind kind)
{
	screen->depth = depth;
	screen->levels[depth] = (struct procs_level){ .subject.kind = kind };
	screen->moved = false;
	screen->built.processes = UINT64_MAX;
	return &screen->levels[depth];
}

static void open_row(struct procs_screen *screen)
{
	const struct process_row *row = table_item(&screen->list.table);
	struct procs_level *level = &screen->levels[screen->depth];
	enum scan_kind kind = level->subject.kind;

	if (kind == SCAN_THREADS)
		return;
	snprintf(level->selected, sizeof(level->selected), "%s", row->key);
	level = enter(screen, screen->depth + 1,
		      kind == SCAN_CGROUPS ? SCAN_PROCESSES : SCAN_THREADS);
	level->subject.within = row->id;
	snprintf(level->title, sizeof(level->title), " of %s",
		 process_table_text(screen->list.processes, row->name));
}

static bool list_act(struct procs_screen *screen, struct input input)
{
	struct table *table = &screen->list.table;
	bool moves = input.action == ACTION_SELECT || scroll_step(input.action, 1, 1);
	int sort = table->sort;
	bool reverse = table->reverse;

	if (!screen->list.processes || !table_act(table, input))
		return false;
	screen->moved = table->sort == sort && table->reverse == reverse;
	if (!moves)
		screen->built.processes = UINT64_MAX;
	return true;
}

static void sort_by(struct procs_screen *screen, const struct view_context *context, int column)
{
	if (screen->list.columns.hidden >> column & 1) {
		context->controller->message(context, "This list does not have that column.");
		return;
	}
	screen->list.table.sort = column;
	screen->list.table.reverse = false;
	screen->moved = false;
	screen->built.processes = UINT64_MAX;
}

static void choose_user(struct procs_screen *screen, const char *user)
{
	snprintf(screen->user, sizeof(screen->user), "%s", user);
	screen->moved = false;
	screen->built.processes = UINT64_MAX;
}

static void open_user_menu(struct procs_screen *screen, const struct view_context *context)
{
	const struct process_table *processes = screen->list.processes;

	if (processes->subject.kind == SCAN_CGROUPS) {
		context->controller->message(context, "A cgroup has no user.");
		return;
	}
	menu_add(&screen->menu, "All users", ALL_USERS);
	for (size_t i = 0; i < processes->count; i++)
		menu_add(&screen->menu, process_table_text(processes, processes->rows[i].user),
			 ONE_USER);
	menu_open(&screen->menu, ACTION_USER, "Show the user", screen->user);
}

/* Any key that the menu has no use for closes it, and then has its usual meaning. */
static bool menu_act(struct procs_screen *screen, const struct view_context *context,
		     struct input input)
{
	struct menu *menu = &screen->menu;
	bool chosen = input.action == ACTION_OPEN || input.action == ACTION_SELECT;
	bool cancelled =
		input.action == ACTION_BACK || input.action == menu->opened_by || input.key == 'q';
	const struct menu_item *item;

	if (scroll_step(input.action, 1, 1))
		return table_act(&menu->table, input);
	if (input.action == ACTION_SELECT)
		table_act(&menu->table, input);
	item = table_item(&menu->table);
	if (chosen && menu->opened_by == ACTION_SORT)
		sort_by(screen, context, item->value);
	else if (chosen)
		choose_user(screen, item->value == ALL_USERS ? "" : item->label);
	menu_close(menu);
	return chosen || cancelled;
}

/* Handles the keys that htop has too. Returns false for any other. */
static bool htop_act(struct procs_screen *screen, const struct view_context *context,
		     enum action action)
{
	bool threads = screen->levels[screen->depth].subject.kind == SCAN_THREADS;

	if (action == ACTION_TREE)
		screen->list.tree = !screen->list.tree;
	else if (action == ACTION_THREADS)
		enter(screen, 0, threads ? SCAN_PROCESSES : SCAN_THREADS);
	else if (action == ACTION_SORT_BY_CPU)
		sort_by(screen, context, COLUMN_CPU);
	else if (action == ACTION_SORT_BY_MEMORY)
		sort_by(screen, context, COLUMN_RESIDENT);
	else if (action == ACTION_SORT_BY_TIME)
		sort_by(screen, context, COLUMN_TIME);
	else if (action == ACTION_SORT && screen->list.processes)
		proc_list_open_sort_menu(&screen->list, &screen->menu);
	else if (action == ACTION_USER && screen->list.processes)
		open_user_menu(screen, context);
	else
		return false;
	return true;
}

static bool procs_act(void *state, const struct view_context *context, struct input input)
{
	struct procs_screen *screen = state;
	int kind = screen->levels[screen->depth].subject.kind;

	if (screen->menu.opened_by && menu_act(screen, context, input))
		return true;
	if (choices_act(&kind, SCAN_KINDS, input)) {
		enter(screen, 0, kind);
	} else if (table_opens(&screen->list.table, input)) {
		open_row(screen);
	} else if (input.action == ACTION_BACK && screen->depth > 0 && !*context->query->filter) {
		table_select(&screen->list.table, screen->levels[--screen->depth].selected);
		screen->moved = true;
		screen->built.processes = UINT64_MAX;
	} else if (input.action == ACTION_BACK && *listed_user(screen) &&
		   !*context->query->filter) {
		choose_user(screen, "");
	} else {
		return htop_act(screen, context, input.action) || list_act(screen, input);
	}
	return true;
}

static struct focus procs_focus(void *state, const struct view_context *context)
{
	const struct proc_list *list = &((struct procs_screen *)state)->list;
	const struct process_row *row = table_item(&list->table);
	const struct place *place = context->whole;

	FOR_EACH_PLACE(socket, context->machine->kinds[PLACE_SOCKET])
		if (row && row->sockets == UINT64_C(1) << (socket->number & 63))
			place = socket;
	return (struct focus){ proc_list_metric(list), place };
}

static void procs_process(void *state, struct selected_process *selected)
{
	const struct proc_list *list = &((struct procs_screen *)state)->list;
	const struct process_row *row = table_item(&list->table);
	const char *name;

	if (!row)
		return;
	name = process_table_text(list->processes, row->name);
	if (row->pid) {
		snprintf(selected->target, sizeof(selected->target), "pid%d", row->process_id);
		snprintf(selected->name, sizeof(selected->name), "%s %d",
			 row->pid == row->process_id ? name : "pid", row->process_id);
	} else {
		snprintf(selected->target, sizeof(selected->target), "cgroup%s",
			 process_table_text(list->processes, row->cgroup));
		snprintf(selected->name, sizeof(selected->name), "%s", name);
	}
}

static bool procs_explain(void *state, const struct view_context *context, int step,
			  struct explanation *explanation)
{
	return proc_list_explain(&((struct procs_screen *)state)->list, context, step, explanation);
}

/* Coming from a core or a CPU, the screen lists the threads that last ran there. */
static void procs_show(void *state, const struct view_context *context, struct focus focus)
{
	const struct place *place = focus.place;
	struct procs_level *level;

	if (!place || (place->kind != PLACE_CORE && place->kind != PLACE_CPU))
		return;
	level = enter(state, 0, SCAN_THREADS);
	FOR_EACH_PLACE(cpu, context->machine->kinds[PLACE_CPU])
		if (cpu == place || cpu->parent == place)
			idset_add(&level->subject.cpus, cpu->number);
	snprintf(level->title, sizeof(level->title), " last on %s", place->name);
}

static void procs_clear(void *state)
{
	struct procs_screen *screen = state;

	table_clear(&screen->list.table);
	menu_close(&screen->menu);
	process_table_clear(&screen->recorded);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_FILTER, "Filter" },
	{ ACTION_TREE, "Tree" },
	{ ACTION_SORT, "Sort" },
	{ ACTION_PREVIOUS_METRIC, "Prev" },
	{ ACTION_NEXT_METRIC, "Next" },
	{ ACTION_OPEN, "Open" },
	{ ACTION_FOLLOW, "Follow" },
	{ 0 },
};

const struct view_ops procs_view = {
	.name = "procs",
	.title = "Procs",
	.number = 7,
	.state_size = sizeof(struct procs_screen),
	.hints = hints,
	.refresh = procs_refresh,
	.request_scan = procs_request_scan,
	.draw = procs_draw,
	.act = procs_act,
	.focus = procs_focus,
	.process = procs_process,
	.explain = procs_explain,
	.show = procs_show,
	.clear = procs_clear,
};

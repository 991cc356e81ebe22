/* Draws the columns of the Procs screen, and the detail of the selected row. */
#include "views/procs/list.h"

#include <math.h>
#include <string.h>

#include "backend/base/format.h"
#include "views/draw/frame.h"
#include "views/widgets/slots.h"

enum { NO_FIELD = -1 };

/* Other columns are dropped until the names have this fraction of the width. */
enum { NAME_FRACTION = 4 };

static const struct column columns[COLUMNS] = {
	{ .title = "" },
	[COLUMN_PID] = { "pid", .width = 7 },
	[COLUMN_USER] = { "user", 8, .rank = 4, .left = true },
	[COLUMN_MEMBERS] = { "tasks", 6, .rank = 8 },
	[COLUMN_CPU] = { "CPU%", 5, .form = FORM_POINTS },
	[COLUMN_TIME] = { "CPU time", 9, .rank = 6 },
	[COLUMN_SOCKET] = { "skt", 4, .rank = 2 },
	[COLUMN_RESIDENT] = { "memory", 7, .rank = 4 },
	[COLUMN_NODE] = { "on node", 8, .rank = 2 },
	[COLUMN_IPC] = { "IPC", 5, .rank = 1 },
	[COLUMN_MPKI] = { "MPKI", 5, .rank = 3, .form = FORM_UNITS },
	[COLUMN_READS] = { "GB/s", 5, .rank = 1, .form = FORM_GB },
	[COLUMN_REMOTE] = { "rem%", 5, .rank = 5, .form = FORM_POINTS },
	[COLUMN_HITM] = { "HITM M/s", 9, .rank = 5, .form = FORM_M_FINE },
	[COLUMN_SLOTS] = { "top-down", 10, .rank = 3, .left = true },
	[COLUMN_RETIRING] = { "■ret", 5, .rank = 7, .form = FORM_POINTS },
	[COLUMN_FRONTEND] = { "≡fe", 4, .rank = 7, .form = FORM_POINTS },
	[COLUMN_SPECULATION] = { "×spec", 6, .rank = 7, .form = FORM_POINTS },
	[COLUMN_BACKEND] = { "□be", 4, .rank = 7, .form = FORM_POINTS },
	[COLUMN_SWITCHES] = { "switch/s", 9, .rank = 6, .form = FORM_UNITS },
	[COLUMN_MIGRATIONS] = { "migr/s", 7, .rank = 9, .form = FORM_UNITS },
	[COLUMN_FAULTS] = { "fault/s", 8, .rank = 6, .form = FORM_UNITS },
	[COLUMN_CONTAINER] = { "container", 12, .rank = 5, .left = true },
	[COLUMN_NAME] = { "name", 18, .stretch = 1 },
};

/* Maps each numeric column to its field. The top-down bar sorts by its back-end share. */
static const struct {
	int column;
	enum process_field field;
} contents[] = {
	{ COLUMN_CPU, FIELD_CPU },
	{ COLUMN_RESIDENT, FIELD_RESIDENT },
	{ COLUMN_IPC, FIELD_IPC },
	{ COLUMN_MPKI, FIELD_MPKI },
	{ COLUMN_READS, FIELD_READS },
	{ COLUMN_REMOTE, FIELD_REMOTE },
	{ COLUMN_HITM, FIELD_HITM },
	{ COLUMN_SLOTS, FIELD_BACKEND },
	{ COLUMN_RETIRING, FIELD_RETIRING },
	{ COLUMN_FRONTEND, FIELD_FRONTEND },
	{ COLUMN_SPECULATION, FIELD_SPECULATION },
	{ COLUMN_BACKEND, FIELD_BACKEND },
	{ COLUMN_SWITCHES, FIELD_SWITCHES },
	{ COLUMN_MIGRATIONS, FIELD_MIGRATIONS },
	{ COLUMN_FAULTS, FIELD_FAULTS },
};

static int field_in(int column)
{
	for (size_t i = 0; i < ARRAY_SIZE(contents); i++)
		if (contents[i].column == column)
			return (int)contents[i].field;
	return NO_FIELD;
}

void proc_list_choose_columns(struct proc_list *list, const struct view_context *context)
{
	const struct process_table *processes = list->processes;
	enum scan_kind kind = processes->subject.kind;
	unsigned int hidden = 1;
	bool has_containers = false;

	for (size_t i = 0; i < processes->count && !has_containers; i++)
		has_containers = *process_table_text(processes, processes->rows[i].container);
	for (size_t i = 0; i < ARRAY_SIZE(contents); i++)
		hidden |= (processes->lacking >> contents[i].field & 1) << contents[i].column;
	hidden |= (kind == SCAN_CGROUPS) << COLUMN_PID;
	hidden |= (kind == SCAN_CGROUPS) << COLUMN_USER;
	hidden |= (kind == SCAN_CGROUPS || processes->busiest) << COLUMN_TIME;
	hidden |= (kind == SCAN_THREADS) << COLUMN_MEMBERS;
	hidden |= (kind == SCAN_CGROUPS || !has_containers) << COLUMN_CONTAINER;
	hidden |= (context->machine->kinds[PLACE_SOCKET].count < 2) << COLUMN_SOCKET;
	hidden |= (context->machine->node_count < 2 || processes->busiest) << COLUMN_NODE;
	hidden |= (context->machine->node_count < 2) << COLUMN_REMOTE;
	list->columns.items = columns;
	list->columns.count = COLUMNS;
	list->columns.hidden = hidden;
	list->table.sortable = ~hidden & ((1U << COLUMNS) - 1);
	if (!(list->table.sortable >> list->table.sort & 1))
		list->table.sort = COLUMN_CPU;
}

const char *proc_list_word(const struct proc_list *list, const struct process_row *row)
{
	switch (list->table.sort) {
	case COLUMN_USER:
		return process_table_text(list->processes, row->user);
	case COLUMN_CONTAINER:
		return process_table_text(list->processes, row->container);
	case COLUMN_NAME:
		return process_table_text(list->processes, row->name);
	default:
		return NULL;
	}
}

double proc_list_order(const struct proc_list *list, const struct process_row *row)
{
	const struct placement *placement = &row->placement;
	const char *word = proc_list_word(list, row);

	if (word)
		return *word ? 0 : NAN;
	switch (list->table.sort) {
	case COLUMN_PID:
		return -row->pid;
	case COLUMN_MEMBERS:
		return row->members;
	case COLUMN_TIME:
		return row->cpu_seconds;
	case COLUMN_SOCKET:
		return -(double)row->sockets;
	case COLUMN_NODE: /* Processes whose memory is most scattered over nodes come first. */
		return placement->state == VALUE_OK ? -placement->shares[0] : NAN;
	default:
		return value_number(row->values[field_in(list->table.sort)]);
	}
}

const char *proc_list_metric(const struct proc_list *list)
{
	int field = field_in(list->table.sort);

	return field == NO_FIELD ? NULL : process_field_metric(field);
}

enum process_field proc_list_field(const struct proc_list *list, int step)
{
	enum process_field fields[ARRAY_SIZE(contents)] = { FIELD_CPU };
	int count = 1, sorted = 0;

	/* CPU% comes first and is never hidden. The top-down bar only repeats later columns. */
	for (size_t i = 1; i < ARRAY_SIZE(contents); i++) {
		if (contents[i].column == COLUMN_SLOTS ||
		    list->columns.hidden >> contents[i].column & 1)
			continue;
		if ((int)contents[i].field == field_in(list->table.sort))
			sorted = count;
		fields[count++] = contents[i].field;
	}
	return fields[(sorted + step % count + count) % count];
}

/* The menu has room to spell out the titles that the list abbreviates. */
static const char *menu_label(int column)
{
	static const char *const labels[COLUMNS] = {
		[COLUMN_SOCKET] = "socket",	    [COLUMN_READS] = "memory GB/s",
		[COLUMN_REMOTE] = "remote loads",   [COLUMN_RETIRING] = "retiring",
		[COLUMN_FRONTEND] = "front end",    [COLUMN_SPECULATION] = "bad speculation",
		[COLUMN_BACKEND] = "back end",	    [COLUMN_SWITCHES] = "switches",
		[COLUMN_MIGRATIONS] = "migrations", [COLUMN_FAULTS] = "page faults",
	};

	return labels[column] ? labels[column] : columns[column].title;
}

void proc_list_open_sort_menu(const struct proc_list *list, struct menu *menu)
{
	for (int i = 0; i < COLUMNS; i++)
		if (list->table.sortable >> i & 1)
			menu_add(menu, menu_label(i), i);
	menu_open(menu, ACTION_SORT, "Sort by", menu_label(list->table.sort));
}

static void line_sockets(struct line *line, uint64_t sockets)
{
	if (__builtin_popcountll(sockets) > 2) {
		line_printf(line, ROLE_TEXT, "×%d", __builtin_popcountll(sockets));
		return;
	}
	for (; sockets; sockets &= sockets - 1)
		line_printf(line, ROLE_TEXT, "%s%d", line->width ? "+" : "",
			    __builtin_ctzll(sockets));
}

/* Returns true if the row is running, and half of its memory is on sockets where it does not run.
 */
static bool runs_away_from_memory(const struct process_row *row, const struct machine *machine)
{
	const struct placement *placement = &row->placement;
	double away = 0;

	if (placement->state != VALUE_OK || !(value_number(row->values[FIELD_CPU]) > 0))
		return false;
	FOR_EACH_PLACE(node, machine->kinds[PLACE_NODE])
		for (int i = 0; i < PLACEMENT_NODES; i++)
			if (placement->nodes[i] == node->number && node->socket &&
			    !(row->sockets >> (node->socket->number & 63) & 1))
				away += placement->shares[i];
	return away >= 0.5;
}

static void line_node(struct line *line, const struct process_row *row,
		      const struct machine *machine)
{
	const struct placement *placement = &row->placement;

	if (placement->state == VALUE_OK) {
		line_add(line, ROLE_ALERT, runs_away_from_memory(row, machine) ? "▲" : "");
		line_printf(line, ROLE_LABEL, "%d:", placement->nodes[0]);
		line_printf(line, ROLE_NUMBER, "%3.0f%%", 100 * placement->shares[0]);
	} else if (placement->state != VALUE_ABSENT && placement->state != VALUE_IDLE) {
		line_value(line, value_none(placement->state, CAUSE_NONE), "", FORM_FULL);
	}
}

/* Returns the command line, without its first word if that only repeats the process name. */
static const char *after_name(const char *command, const char *name)
{
	size_t length = strcspn(command, " ");

	if (strcmp(command, name) == 0)
		return "";
	if (!memmem(command, length, name, strlen(name)))
		return command;
	return command + length + (command[length] == ' ');
}

static void line_name(struct line *line, const struct proc_list *list, const struct row *listed)
{
	const struct process_table *processes = list->processes;
	const struct process_row *row = listed->item;
	const char *name = process_table_text(processes, row->name);
	const char *command = process_table_text(processes, row->command);
	bool contained = processes->subject.kind == SCAN_CGROUPS &&
			 strcmp(name, process_table_text(processes, row->container)) == 0;

	if (list->tree)
		line_tree(line, &list->table, listed);
	line_add(line, listed->found ? ROLE_ACTIVE : row->total ? ROLE_LABEL : ROLE_TEXT, name);
	line_add(line, ROLE_LABEL, contained ? " (container)" : "");
	if (row->pid || (!list->tree && command[1]))
		line_printf(line, ROLE_LABEL, " %s",
			    row->pid ? after_name(command, name) : command);
}

/* A sleeping or uncounted row shows its state in one column only; `state_shown` records that it
 * has. */
static void line_cell_value(struct line *line, const struct process_row *row, int column,
			    bool *state_shown)
{
	struct value value = row->values[field_in(column)];
	bool counted = field_in(column) >= FIRST_COUNTED_FIELD;

	if (counted &&
	    (row->total || (*state_shown && !value_ok(value) && value.cause == CAUSE_NONE)))
		return;
	*state_shown |= counted && !value_ok(value);
	line_value(line, value, column == COLUMN_RESIDENT ? "B" : "",
		   columns[column].form | FORM_UNMARKED);
}

static void line_cell(struct line *line, const struct proc_list *list, const struct row *listed,
		      int column, bool *state_shown, const struct machine *machine)
{
	const struct process_row *row = listed->item;
	char text[FORMAT_SIZE];

	if (column == COLUMN_PID || column == COLUMN_MEMBERS)
		line_printf(line, ROLE_LABEL, "%d", column == COLUMN_PID ? row->pid : row->members);
	else if (column == COLUMN_TIME)
		line_add(line, ROLE_NUMBER, format_duration(text, row->cpu_seconds));
	else if (column == COLUMN_SOCKET)
		line_sockets(line, row->sockets);
	else if (column == COLUMN_NODE)
		line_node(line, row, machine);
	else if (column == COLUMN_USER)
		line_add(line, ROLE_TEXT, process_table_text(list->processes, row->user));
	else if (column == COLUMN_CONTAINER)
		line_add(line, ROLE_TEXT, process_table_text(list->processes, row->container));
	else if (column == COLUMN_NAME)
		line_name(line, list, listed);
	else
		line_cell_value(line, row, column, state_shown);
}

static void draw_row(struct canvas canvas, const struct proc_list *list, const struct row *listed,
		     const struct machine *machine)
{
	const struct process_row *row = listed->item;
	bool state_shown = false;

	for (int i = 0; i < COLUMNS; i++) {
		struct canvas cell = columns_cell(&list->columns, canvas, i);
		struct line line = { 0 };

		if (cell.width == 0)
			continue;
		if (field_in(i) != NO_FIELD && value_estimated(row->values[field_in(i)]))
			mark_column_estimated(&list->columns, i);
		if (i == COLUMN_SLOTS && value_ok(row->values[FIELD_BACKEND]))
			draw_slot_shares(cell, &row->values[FIELD_RETIRING]);
		else
			line_cell(&line, list, listed, i, &state_shown, machine);
		if (columns[i].left || columns[i].stretch)
			canvas_line(cell, 0, 0, &line);
		else
			canvas_line_right(cell, 0, &line);
	}
}

void draw_proc_list(struct canvas canvas, struct proc_list *list,
		    const struct view_context *context)
{
	struct table *table = &list->table;
	struct column ranked[COLUMNS];

	/* The sort column gets rank 0, so that a narrow screen never drops it. */
	memcpy(ranked, columns, sizeof(columns));
	ranked[table->sort].rank = 0;
	ranked[COLUMN_NAME].width =
		int_max(columns[COLUMN_NAME].width, canvas.width / NAME_FRACTION - 1);
	list->columns.items = ranked;
	columns_fit(&list->columns, context, canvas.width - 1);
	list->columns.items = columns;
	draw_column_titles(canvas_take_top(&canvas, 1), &list->columns, table);
	for (int end = table_scroll(table, canvas.height), i = table->top; i < end; i++) {
		struct canvas row = canvas_take_top(&canvas, 1);

		draw_row(row, list, table_row(table, i), context->machine);
		table_finish_row(table, i, row);
	}
}

static void line_memory(struct line *line, const struct process_row *row)
{
	const struct placement *placement = &row->placement;

	line_value(line, row->values[FIELD_RESIDENT], "B", FORM_FULL);
	line_add(line, ROLE_LABEL, " resident");
	for (int i = 0; placement->state == VALUE_OK && i < PLACEMENT_NODES; i++)
		if (placement->shares[i] >= 0.005)
			line_printf(line, ROLE_TEXT, "%s %.0f%% on node%d", i ? "," : ":",
				    100 * placement->shares[i], placement->nodes[i]);
	line_add(line, ROLE_LABEL, placement->state == VALUE_OFF ? " (Enter finds its nodes)" : "");
	line_separate(line);
	line_value(line, row->values[FIELD_FAULTS], "", FORM_UNITS);
	line_add(line, ROLE_LABEL, " faults/s");
	if (!value_ok(row->values[FIELD_SWITCHES]))
		return;
	line_separate(line);
	line_value(line, row->values[FIELD_SWITCHES], "", FORM_UNITS);
	line_add(line, ROLE_LABEL, " switches/s");
}

/* Adds the row's top-down shares, or the reason why it has none. */
static void line_counted(struct line *line, const struct process_table *processes,
			 const struct process_row *row)
{
	struct value ipc = row->values[FIELD_IPC];
	struct value any = ipc.cause == CAUSE_UNDEFINED ? row->values[FIELD_SWITCHES] : ipc;

	for (int i = 0; value_ok(row->values[FIELD_BACKEND]) && i < SLOT_KINDS; i++) {
		line_add(line, slot_kinds[i].role, slot_kinds[i].symbol);
		line_printf(line, ROLE_LABEL, " %s ", slot_kinds[i].label);
		line_value(line, row->values[FIELD_RETIRING + i], "", FORM_PERCENT | FORM_UNMARKED);
		line_add(line, ROLE_LABEL, "  ");
	}
	if (row->total)
		line_add(line, ROLE_LABEL,
			 "This row sums the cgroups below it, which hold the counters.");
	else if (row->ipc_only && value_ok(ipc))
		line_add(line, ROLE_LABEL,
			 "It switches so often that counting more than IPC would slow it down.");
	else if (value_estimated(any))
		line_printf(line, ROLE_LABEL, "~ counted %.0f%% of its time",
			    fmin(100 * any.coverage, 99));
	else if (any.cause == CAUSE_REFUSED)
		line_printf(line, ROLE_LABEL, "n/a: %s", processes->open_error);
	else if (ipc.cause == CAUSE_UNDEFINED)
		line_add(line, ROLE_LABEL,
			 "This machine has no core PMU, so no IPC, misses or top-down.");
	else if (row->values[FIELD_BACKEND].cause == CAUSE_UNDEFINED)
		line_add(line, ROLE_LABEL, "This machine cannot give top-down for one thread.");
}

void draw_proc_detail(struct canvas frame, const struct proc_list *list,
		      const struct view_context *context)
{
	struct canvas inside =
		canvas_part(frame, 2, 1, frame.width - FRAME_WIDTH, frame.height - 1);
	const struct process_row *row = table_item(&list->table);
	const struct process_table *processes = list->processes;
	struct line title = { 0 };
	struct line line = { 0 };

	canvas_text(
		inside, 0, 2, ROLE_LABEL,
		view_has(context, process_field_metric(FIELD_READS))
			? "Uncore traffic cannot be split by process; GB/s is the cores' own estimate."
			: "Uncore traffic cannot be split by process.");
	if (!row) {
		draw_rule(frame, 0, NULL, NULL);
		return;
	}
	line_add(&title, ROLE_TITLE, process_table_text(processes, row->name));
	if (row->cpu >= 0)
		line_printf(&title, ROLE_LABEL, " · user %s · last on cpu%d",
			    process_table_text(processes, row->user), row->cpu);
	line_separate(&title);
	line_add(&title, ROLE_LABEL, process_table_text(processes, row->cgroup));
	draw_rule(frame, 0, &title, NULL);
	if (runs_away_from_memory(row, context->machine))
		line_add(&line, ROLE_ALERT, "▲ runs far from its memory · ");
	line_memory(&line, row);
	canvas_line(inside, 0, 0, &line);
	line.width = 0;
	line_counted(&line, processes, row);
	canvas_line(inside, 0, 1, &line);
}

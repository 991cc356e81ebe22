#include "views/overview/busiest.h"

#include <math.h>

#include "backend/base/format.h"
#include "backend/procs/busiest.h"
#include "views/draw/frame.h"
#include "views/draw/meter.h"
#include "views/widgets/columns.h"

enum { NAME, PID, USER, BAR, CPU, RESIDENT, THREADS, FAULTS, CONTAINER, COMMAND };

static const struct column process_columns[] = {
	[NAME] = { "", 16, .left = true },
	[PID] = { "pid", 7 },
	[USER] = { "user", 8, .left = true, .rank = 2 },
	[BAR] = { "", 6, .stretch = 1, .most = 24, .rank = 1 },
	[CPU] = { "CPU", 6 },
	[RESIDENT] = { "memory", 8, .rank = 1 },
	[THREADS] = { "threads", 7, .rank = 4 },
	[FAULTS] = { "faults", 9, .rank = 6 },
	[CONTAINER] = { "container", 12, .left = true, .rank = 5 },
	[COMMAND] = { "command", 18, .stretch = 4, .rank = 3 },
};

int busiest_height(const struct view_context *context, int height)
{
	/* With no uncore PMU, the panels have less to show and the list gets more. */
	int rows = view_has(context, "cha.requests") ? (height - 1) / 6 : height / 4;

	return 2 + int_clamp(rows, 1, BUSIEST_ROWS);
}

void busiest_refresh(struct process_table *busiest, const struct view_context *context)
{
	static const struct scan_filter every_process = { 0 };
	const struct process_table *latest = context->processes;

	if (!latest || !(latest->busiest || scan_filter_equal(&latest->subject, &every_process))) {
		busiest_begin(busiest, &(struct process_table){ 0 });
		return;
	}
	busiest_select(busiest, latest, &every_process);
	busiest_trim(busiest, BUSIEST_ROWS);
	busiest->monotonic_ns = latest->monotonic_ns;
	busiest->pending = latest->pending;
}

static void draw_titles(struct canvas edge, const struct columns *columns)
{
	for (int i = 0; i < columns->count; i++) {
		const struct column *column = &columns->items[i];
		int indent = column->left || column->stretch
				     ? 0
				     : columns->width[i] - text_width(column->title);

		if (columns->width[i] && *column->title)
			canvas_printf(edge, columns->x[i] + indent - 1, 0, ROLE_LABEL, " %s ",
				      column->title);
	}
}

static void draw_field(struct canvas cell, struct value value, const char *unit, enum form form)
{
	struct line line = { 0 };

	line_value(&line, value, unit, form);
	canvas_line_right(cell, 0, &line);
}

/* The bars share a scale of whole CPUs, which is `top`. */
static void draw_process(struct canvas row, const struct columns *columns,
			 const struct process_table *table, const struct process_row *process,
			 double top)
{
	struct canvas cells[ARRAY_SIZE(process_columns)];

	for (int i = 0; i < (int)ARRAY_SIZE(cells); i++)
		cells[i] = columns_cell(columns, row, i);
	canvas_text(cells[NAME], 0, 0, ROLE_NUMBER | STYLE_BOLD,
		    process_table_text(table, process->name));
	canvas_printf(cells[PID], 0, 0, ROLE_LABEL, "%*d", cells[PID].width, process->pid);
	canvas_text(cells[USER], 0, 0, ROLE_TEXT, process_table_text(table, process->user));
	draw_bar(cells[BAR], ROLE_METER, process->values[FIELD_CPU], top);
	draw_field(cells[CPU], process->values[FIELD_CPU], "share", FORM_PERCENT);
	draw_field(cells[RESIDENT], process->values[FIELD_RESIDENT], "B", FORM_FULL);
	canvas_printf(cells[THREADS], 0, 0, ROLE_NUMBER, "%*d", cells[THREADS].width,
		      process->members);
	draw_field(cells[FAULTS], process->values[FIELD_FAULTS], "1/s", FORM_FULL);
	canvas_text(cells[CONTAINER], 0, 0, ROLE_TEXT,
		    process_table_text(table, process->container));
	canvas_text(cells[COMMAND], 0, 0, ROLE_LABEL, process_table_text(table, process->command));
}

static const char *why_empty(const struct view_context *context,
			     const struct process_table *busiest)
{
	if (busiest->number > 0 && !busiest->pending)
		return "No process used any CPU time.";
	return context->past ? "Processes were not recorded in this interval." : "…";
}

void draw_busiest(struct canvas frame, const struct view_context *context,
		  const struct process_table *busiest, const struct line *title)
{
	struct columns columns = { .items = process_columns, .count = ARRAY_SIZE(process_columns) };
	struct canvas list = canvas_part(frame, 1, 1, frame.width - 3, frame.height - 2);
	struct line note = { 0 };
	char clock[FORMAT_SIZE];
	double top;

	draw_frame(frame, NULL, NULL);
	draw_rule(frame, 0, title, NULL);
	if (busiest->count == 0) {
		canvas_text(list, 1, 0, ROLE_LABEL, why_empty(context, busiest));
		return;
	}
	top = scale_above(fmax(busiest->rows[0].values[FIELD_CPU].number, 1));
	columns.hidden = 1U << CONTAINER;
	for (size_t i = 0; i < busiest->count; i++)
		if (*process_table_text(busiest, busiest->rows[i].container))
			columns.hidden = 0;
	columns_fit(&columns, context, list.width);
	draw_titles(canvas_part(frame, 1, 0, list.width, 1), &columns);
	for (int i = 0; i < int_min((int)busiest->count, list.height); i++)
		draw_process(canvas_row(list, i), &columns, busiest, &busiest->rows[i], top);
	/* A live scan is not kept in the history, so it may be later than the interval on show. */
	if (context->past && busiest->monotonic_ns)
		line_printf(&note, ROLE_NUMBER, "as they were at %s",
			    format_clock(clock, busiest->realtime_ns, false));
	line_separate(&note);
	line_printf(&note, ROLE_LABEL, "%zu processes in all · a full bar is %.0f CPU%s",
		    busiest->process_count, top, plural((uint64_t)top));
	frame_titles(frame, frame.height - 1, NULL, &note);
}

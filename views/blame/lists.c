#include "views/blame/lists.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/report/blame.h"
#include "views/draw/frame.h"
#include "views/draw/meter.h"

/* The three lists share these columns, and each gives titles to those that it uses. */
enum {
	CELL_SHARE,
	CELL_BAR,
	CELL_NAME,
	CELL_SHARING,
	CELL_SLICE,
	CELL_LATENCY,
	CELL_THREAD_NODE,
	CELL_DATA_NODE,
	CELL_SOURCE,
	CELL_PROCESS,
	CELL_OBJECT,
	CELLS
};

#define SHARE_AND_BAR \
	[CELL_SHARE] = { "share", 7 }, [CELL_BAR] = { "", 6, .stretch = 1, .most = 20, .rank = 5 }
#define PROCESS [CELL_PROCESS] = { "process", 15, .stretch = 2, .most = 23, .rank = 1 }
#define LATENCY [CELL_LATENCY] = { "latency", 8, .rank = 1 }
#define THREAD_NODE [CELL_THREAD_NODE] = { "runs on", 7, .rank = 3 }

static const struct {
	const char *title;
	struct column columns[CELLS];
} layouts[] = {
	[LIST_FUNCTIONS] = { "functions",
			     { SHARE_AND_BAR, PROCESS, LATENCY, THREAD_NODE,
			       [CELL_NAME] = { "function", 20, .stretch = 4, .most = 90 },
			       [CELL_SOURCE] = { "source", 16, .stretch = 1, .most = 28,
						 .rank = 2 },
			       [CELL_OBJECT] = { "object", 10, .stretch = 1, .most = 28,
						 .rank = 4 } } },
	[LIST_DATA] = { "data",
			{ SHARE_AND_BAR, PROCESS, LATENCY, THREAD_NODE,
			  [CELL_NAME] = { "variable or mapping", 20, .stretch = 4, .most = 90 },
			  [CELL_DATA_NODE] = { "data on", 7, .rank = 2 } } },
	[LIST_LINES] = { "contended cache lines",
			 { SHARE_AND_BAR,
			   [CELL_NAME] = { "line, and who uses it", 24, .stretch = 4, .most = 90 },
			   [CELL_SHARING] = { "sharing", 13, .left = true },
			   [CELL_SLICE] = { "slice", 14, .rank = 2, .left = true },
			   [CELL_PROCESS] = { "process/source", 14, .stretch = 1, .most = 28,
					      .rank = 1 } } },
};

/* Code without frame pointers yields many made-up callers, each with a tiny share of a function. */
#define LEAST_CALLER_SHARE 0.02

/* The list takes `key` over. */
static void add_row(struct blame_list *list, struct row row, char *key, const char *name,
		    const char *process)
{
	char text[400];

	snprintf(text, sizeof(text), "%s %s", name ? name : "", process ? process : "");
	*APPEND(list->keys, list->key_count) = key;
	row.key = key;
	table_add(&list->table, row, text);
}

void blame_list_refresh(struct blame_list *list, const struct query *query)
{
	const struct blame_result *result = list->result;
	struct table *table = &list->table;
	size_t count = 0;

	table_begin(table, query);
	for (size_t i = 0; i < list->key_count; i++)
		free(list->keys[i]);
	list->key_count = 0;
	if (result)
		count = list->kind == LIST_FUNCTIONS ? result->function_count
			: list->kind == LIST_DATA    ? result->data_count
						     : result->line_count;
	for (size_t i = 0; i < count; i++) {
		if (list->kind == LIST_FUNCTIONS) {
			const struct blame_function *function = &result->functions[i];

			add_row(list, (struct row){ .item = function, .folded = true },
				xasprintf("%d %.150s", function->pid, function->name),
				function->name, function->process);
			for (size_t j = 0; j < function->caller_count; j++)
				if (function->callers[j].share >=
				    LEAST_CALLER_SHARE * function->share)
					add_row(list,
						(struct row){ .item = &function->callers[j],
							      .depth = 1 },
						xasprintf("%zu %d %.150s", j, function->pid,
							  function->name),
						function->name, function->process);
		} else if (list->kind == LIST_DATA) {
			const struct blame_data *data = &result->data[i];

			add_row(list, (struct row){ .item = data },
				xasprintf("%d %.150s", data->pid, data->name), data->name,
				data->process);
		} else {
			const struct blame_line *line = &result->lines[i];

			add_row(list, (struct row){ .item = line },
				xasprintf("%d %" PRIx64, line->pid, line->address), line->name,
				line->process);
			for (size_t j = 0; j < line->access_count; j++)
				add_row(list,
					(struct row){ .item = &line->accesses[j], .depth = 1 },
					xasprintf("%zu %d %" PRIx64, j, line->pid, line->address),
					line->name, line->process);
		}
	}
	table_end(table);
	if (!list->moved)
		table_move(table, -table->count);
}

void blame_list_clear(struct blame_list *list)
{
	for (size_t i = 0; i < list->key_count; i++)
		free(list->keys[i]);
	free(list->keys);
	table_clear(&list->table);
	*list = (struct blame_list){ 0 };
}

int blame_list_height(const struct blame_list *list)
{
	return int_max(list->table.count, 1) + 3;
}

static void line_known(struct line *line, unsigned int style, const char *text)
{
	line_add(line, style, text ? text : "");
}

static void line_process(struct line *line, const char *name, int pid)
{
	line_known(line, ROLE_TEXT, name);
	if (pid > 0)
		line_printf(line, ROLE_LABEL, " %d", pid);
}

static void line_latency(struct line *line, double cycles)
{
	if (cycles > 0) {
		line_printf(line, ROLE_NUMBER, "%.0f", cycles);
		line_add(line, ROLE_LABEL, " cyc");
	}
}

static void line_node(struct line *line, int node, bool remote)
{
	if (node >= 0)
		line_printf(line, remote ? ROLE_ALERT : ROLE_TEXT, "%snode%d", remote ? "▲" : "",
			    node);
}

/* These four fill the cells of one row, and return its share. */
static double fill_function(struct line *cells, const struct row *row)
{
	const struct blame_function *function = row->item;

	line_add(&cells[CELL_NAME], ROLE_LABEL, row->depth ? "from " : "");
	line_known(&cells[CELL_NAME], row->found ? ROLE_ACTIVE : ROLE_TEXT, function->name);
	line_known(&cells[CELL_OBJECT], ROLE_LABEL,
		   function->object ? basename(function->object) : NULL);
	if (row->depth == 0) {
		line_latency(&cells[CELL_LATENCY], function->latency);
		line_node(&cells[CELL_THREAD_NODE], function->node, false);
		line_known(&cells[CELL_SOURCE], ROLE_LABEL, function->source);
		line_process(&cells[CELL_PROCESS], function->process, function->pid);
	}
	return function->share;
}

static double fill_data(struct line *cells, const struct row *row)
{
	const struct blame_data *data = row->item;

	line_known(&cells[CELL_NAME], row->found ? ROLE_ACTIVE : ROLE_TEXT, data->name);
	line_latency(&cells[CELL_LATENCY], data->latency);
	line_node(&cells[CELL_THREAD_NODE], data->thread_node, false);
	line_node(&cells[CELL_DATA_NODE], data->node,
		  data->thread_node >= 0 && data->thread_node != data->node);
	line_process(&cells[CELL_PROCESS], data->process, data->pid);
	return data->share;
}

static double fill_line(struct line *cells, const struct row *row, const char *slice)
{
	const struct blame_line *line = row->item;
	const char *sharing = blame_sharing_words(line->sharing);
	bool chosen = line->cha && strcmp(line->cha, slice) == 0;

	if (line->name)
		line_add(&cells[CELL_NAME], row->found ? ROLE_ACTIVE : ROLE_NUMBER, line->name);
	else
		line_printf(&cells[CELL_NAME], ROLE_NUMBER, "0x%" PRIx64, line->address);
	line_add(&cells[CELL_SHARING], sharing ? ROLE_NUMBER : ROLE_LABEL,
		 sharing ? sharing : "unknown");
	if (chosen)
		line_add(&cells[CELL_SLICE], ROLE_ALERT, "▲ this slice");
	else
		line_add(&cells[CELL_SLICE], ROLE_LABEL, line->cha ? line->cha : "unknown");
	line_process(&cells[CELL_PROCESS], line->process, line->pid);
	return line->share;
}

static double fill_access(struct line *cells, const struct row *row)
{
	const struct blame_access *access = row->item;

	line_printf(&cells[CELL_NAME], ROLE_LABEL, "+%-2d ", access->offset);
	line_add(&cells[CELL_NAME], access->write ? ROLE_WRITE : ROLE_READ,
		 access->write ? "write " : "read  ");
	line_known(&cells[CELL_NAME], ROLE_TEXT, access->function);
	if (access->tid >= 0)
		line_printf(&cells[CELL_SHARING], ROLE_LABEL, "tid %d", access->tid);
	else
		line_printf(&cells[CELL_SHARING], ROLE_LABEL, "%d threads", access->threads);
	line_known(&cells[CELL_PROCESS], ROLE_LABEL, access->source);
	return access->share;
}

static void draw_row(struct canvas canvas, const struct blame_list *list,
		     const struct columns *columns, const struct row *row)
{
	struct line cells[CELLS] = { 0 };
	double share;

	if (list->kind != LIST_DATA)
		line_tree(&cells[CELL_NAME], &list->table, row);
	if (list->kind == LIST_FUNCTIONS)
		share = fill_function(cells, row);
	else if (list->kind == LIST_DATA)
		share = fill_data(cells, row);
	else
		share = row->depth ? fill_access(cells, row) : fill_line(cells, row, list->slice);
	line_printf(&cells[CELL_SHARE], row->depth ? ROLE_LABEL : ROLE_NUMBER, "%.1f%%",
		    100 * share);
	for (int i = 0; i < CELLS; i++) {
		struct canvas cell = columns_cell(columns, canvas, i);

		if (i == CELL_BAR && row->depth == 0)
			draw_bar(cell, ROLE_METER, value_of(share), 1);
		else if (columns->items[i].left || columns->items[i].stretch)
			canvas_line(cell, 0, 0, &cells[i]);
		else
			canvas_line_right(cell, 0, &cells[i]);
	}
}

/* Returns a bit for each column that this list lacks, or that the event cannot fill. */
static unsigned int hidden_columns(const struct blame_list *list, const struct machine *machine)
{
	const struct blame_result *result = list->result;
	bool has_latency = false;
	unsigned int hidden = 0;

	for (int i = 0; i < CELLS; i++)
		hidden |= (unsigned int)!layouts[list->kind].columns[i].title << i;
	for (size_t i = 0; i < result->function_count; i++)
		has_latency |= result->functions[i].latency > 0;
	if (!has_latency)
		hidden |= 1U << CELL_LATENCY | 1U << CELL_DATA_NODE;
	if (machine->node_count < 2 || !result->has_addresses)
		hidden |= 1U << CELL_THREAD_NODE | 1U << CELL_DATA_NODE;
	return hidden;
}

void draw_blame_list(struct canvas frame, struct blame_list *list,
		     const struct view_context *context, const struct line *note, bool active)
{
	struct canvas inside = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	struct column items[CELLS];
	struct columns columns = { .items = items,
				   .count = CELLS,
				   .hidden = hidden_columns(list, context->machine) };
	struct table *table = &list->table;
	struct line title = { 0 };

	line_add(&title, active ? ROLE_TITLE : ROLE_LABEL, layouts[list->kind].title);
	draw_frame(frame, &title, note);
	if (!active)
		canvas_hit(frame, ACTION_TREE, 0);
	if (table->count == 0) {
		canvas_text(inside, 1, 0, ROLE_LABEL,
			    *context->query->filter ? "Nothing matches the filter."
						    : "There are no samples yet.");
		return;
	}
	for (int i = 0; i < CELLS; i++) {
		items[i] = layouts[list->kind].columns[i];
		items[i].title = items[i].title ? items[i].title : "";
	}
	columns_fit(&columns, context, inside.width - 1);
	draw_column_titles(canvas_take_top(&inside, 1), &columns, table);
	for (int end = table_scroll(table, inside.height), i = table->top; i < end; i++) {
		struct canvas row = canvas_take_top(&inside, 1);

		draw_row(row, list, &columns, table_row(table, i));
		if (active)
			table_finish_row(table, i, row);
	}
	draw_table_footer(frame, table, context, NULL);
}

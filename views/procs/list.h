/* What the files of the Procs screen share. */
#pragma once

#include "backend/procs/process_table.h"
#include "views/widgets/columns.h"

/* The table takes column 0 to mean "unsorted", so that one is never shown. */
enum {
	COLUMN_PID = 1,
	COLUMN_USER,
	COLUMN_MEMBERS,
	COLUMN_CPU,
	COLUMN_SOCKET,
	COLUMN_RESIDENT,
	COLUMN_NODE,
	COLUMN_IPC,
	COLUMN_MPKI,
	COLUMN_READS,
	COLUMN_SLOTS,
	COLUMN_RETIRING,
	COLUMN_FRONTEND,
	COLUMN_SPECULATION,
	COLUMN_BACKEND,
	COLUMN_SWITCHES,
	COLUMN_MIGRATIONS,
	COLUMN_FAULTS,
	COLUMN_CONTAINER,
	COLUMN_NAME,
	COLUMNS
};

struct proc_list {
	const struct process_table *processes; /* NULL until there is one of the subject */
	struct table table;
	struct columns columns;
	bool tree;
};

/* Chooses the columns that the census and the machine have. */
void proc_list_choose_columns(struct proc_list *list, const struct view_context *context);

/* What the row is sorted by: a number, and in a column of text that text too, or else NULL. */
double proc_list_order(const struct proc_list *list, const struct process_row *row);
const char *proc_list_word(const struct proc_list *list, const struct process_row *row);

/* The metric of the column that is sorted by, or NULL. */
const char *proc_list_metric(const struct proc_list *list);

/* The titles, and the rows below them. */
void draw_proc_list(struct canvas canvas, struct proc_list *list,
		    const struct view_context *context);

enum { PROC_DETAIL_HEIGHT = 4 };

/* A rule across the top of `frame`, and what is known of the selected row. */
void draw_proc_detail(struct canvas frame, const struct proc_list *list,
		      const struct view_context *context);

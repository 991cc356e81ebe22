/*
 * The Procs screen shows the process table, which is scanned from /proc and is not in the model.
 * procs.c chooses what to list and handles the keys, and list.c draws the columns and the detail.
 * menu.c has the menus of sort columns and users, and explain.c explains the selected row.
 */
#pragma once

#include "backend/procs/process_table.h"
#include "views/procs/menu.h"
#include "views/widgets/columns.h"

/* A table takes sort column 0 to mean "unsorted", so the columns start at 1. */
enum {
	COLUMN_PID = 1,
	COLUMN_USER,
	COLUMN_MEMBERS,
	COLUMN_CPU,
	COLUMN_TIME,
	COLUMN_SOCKET,
	COLUMN_RESIDENT,
	COLUMN_NODE,
	COLUMN_IPC,
	COLUMN_MPKI,
	COLUMN_READS,
	COLUMN_REMOTE,
	COLUMN_HITM,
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
	const struct process_table *processes; /* NULL until a scan with the current filter ends */
	struct table table;
	struct columns columns;
	bool tree;
};

/* Hides the columns that mean nothing for this kind of list or on this machine. */
void proc_list_choose_columns(struct proc_list *list, const struct view_context *context);

/* These return a row's sort keys: a number, and the text if the sort column is text, else NULL. */
double proc_list_order(const struct proc_list *list, const struct process_row *row);
const char *proc_list_word(const struct proc_list *list, const struct process_row *row);

/* Returns the metric of the sort column, or NULL if it has none. */
const char *proc_list_metric(const struct proc_list *list);

/* Returns the field `step` columns from the sort column, or from CPU% if that has no field. */
enum process_field proc_list_field(const struct proc_list *list, int step);

/* Explains that field of the selected row. Returns false if there is no row. */
bool proc_list_explain(const struct proc_list *list, const struct view_context *context, int step,
		       struct explanation *explanation);

/* Opens a menu of the columns that the list can be sorted by, even those that do not fit. */
void proc_list_open_sort_menu(const struct proc_list *list, struct menu *menu);

/* Draws the column titles and the visible rows. */
void draw_proc_list(struct canvas canvas, struct proc_list *list,
		    const struct view_context *context);

enum { PROC_DETAIL_HEIGHT = 4 };

/* Draws a rule across the top of `frame`, and the selected row's detail below it. */
void draw_proc_detail(struct canvas frame, const struct proc_list *list,
		      const struct view_context *context);

/* This file explains the numbers of the selected row, which the model does not hold. */
#include <stdio.h>

#include "backend/explain/explain.h"
#include "views/procs/list.h"

/* These fields come from the kernel's accounting instead of from counters. */
static const struct {
	const char *title;
	const char *unit;
	const char *meaning;
} accounted[FIRST_COUNTED_FIELD] = {
	[FIELD_CPU] = { "CPU%", "share",
			"CPU time in user and kernel mode, where 100% is one CPU, as in htop.\n"
			"It comes from utime and stime in /proc/PID/stat, or a cgroup's cpu.stat." },
	[FIELD_RESIDENT] = { "memory", "B",
			     "Resident memory, which is htop's RES. It comes from /proc/PID/stat.\n"
			     "A thread shows its process's, and a cgroup the sum over its processes." },
	[FIELD_FAULTS] = { "fault/s", "1/s",
			   "Page faults, minor and major. They come from /proc/PID/stat." },
};

bool proc_list_explain(const struct proc_list *list, const struct view_context *context, int step,
		       struct explanation *explanation)
{
	const struct process_row *row = table_item(&list->table);
	const struct process_table *processes = list->processes;
	struct task_value task = { 0 };
	const struct metric *metric = NULL;
	enum process_field field;
	const char *name;

	if (!row)
		return false;
	field = proc_list_field(list, step);
	name = process_table_text(processes, row->name);
	task.value = row->values[field];
	task.pid = row->pid;
	task.is_thread = processes->subject.kind == SCAN_THREADS;
	task.cgroup = process_table_text(processes, row->cgroup);
	if (row->pid)
		snprintf(task.name, sizeof(task.name), "%s (%s %d)", name,
			 task.is_thread ? "thread" : "pid", row->pid);
	else
		snprintf(task.name, sizeof(task.name), "cgroup %s", task.cgroup);
	if (field < FIRST_COUNTED_FIELD) {
		task.title = accounted[field].title;
		task.unit = accounted[field].unit;
		task.meaning = accounted[field].meaning;
	} else {
		metric = view_metric(context, process_field_metric(field));
		if (!metric)
			return false;
	}
	*explanation = explain_task(context->model, metric, &task);
	return true;
}

/*
 * This folder explains one value in plain text, which a screen or `uncoretop explain` lays out.
 * uses.c lists the metrics and events behind a metric, explain.c writes the passages, and
 * perf_command.c writes a perf command that measures the same thing.
 */
#pragma once

#include "backend/model/model.h"

struct passage {
	const char *heading; /* such as "Formula" */
	char *text;	     /* unwrapped lines split by '\n'; may hold untrusted names */
	bool verbatim;	     /* true for a command, which must not be word-wrapped */
};

struct explanation {
	char *title;   /* the name of the metric */
	char *subject; /* the place or the task that the value belongs to */
	struct passage *passages;
	size_t count;
};

/*
 * Describes the metric's meaning, its value at `place` in the last interval, its formula with the
 * counts filled in, each event's encoding and coverage, any cautions, and a perf command. Empty
 * passages are left out. To explain an event, pass its catalog_event_metric().
 */
struct explanation explain(struct model *model, const struct metric *metric,
			   const struct place *place);

/* This is a value of one process, thread or cgroup. The model does not hold such values. */
struct task_value {
	char name[160];
	struct value value;
	int pid; /* 0 for a cgroup */
	bool is_thread;
	const char *cgroup;

	/* These describe a value that no metric defines. */
	const char *title;
	const char *unit;
	const char *meaning;
};

/* Does the same for a task's value, without the counts. `metric` is NULL if none defines it. */
struct explanation explain_task(struct model *model, const struct metric *metric,
				const struct task_value *task);

void explanation_clear(struct explanation *explanation);

struct perf_command {
	char *line; /* a shell command, or NULL if perf cannot count the metric */
	const struct place
		*place; /* the requested place, or the system if perf cannot narrow to it */
	bool averaged;	/* whether it uses totals where uncoretop computes per core or per box */
};

/*
 * Returns `perf stat` piped into awk, which prints the value at `place`, or for `task` unless that
 * is NULL. The caller frees the line.
 */
struct perf_command perf_command_for(struct model *model, const struct metric *metric,
				     const struct place *place, const struct task_value *task);

/* Folds such a command to `width` columns, with breaks that a shell removes. The caller frees it.
 */
char *perf_command_fold(const char *command, int width);

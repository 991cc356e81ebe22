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

void explanation_clear(struct explanation *explanation);

struct perf_command {
	char *line; /* a shell command, or NULL if perf cannot count the metric */
	const struct place
		*place; /* the requested place, or the system if perf cannot narrow to it */
	bool averaged;	/* whether it uses totals where uncoretop computes per core or per box */
};

/* Returns `perf stat` piped into awk, which prints the value. The caller frees the line. */
struct perf_command perf_command_for(struct model *model, const struct metric *metric,
				     const struct place *place);

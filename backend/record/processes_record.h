/*
 * Encodes the table of the busiest processes and cgroups that may follow a snapshot's readings. A
 * row that was in the previous table refers to it, so that its strings are stored only once.
 */
#pragma once

#include "backend/procs/busiest.h"
#include "backend/record/wire.h"

/* Appends `table`. Without `command_lines`, a process's name stands for its command line. */
void processes_record_put(struct text *out, const struct process_table *table,
			  const struct process_table *previous, bool command_lines);

/* Decodes a table, but leaves its `number` and time at 0. A failed read sets `wire->bad`. */
void processes_record_get(struct wire *wire, struct process_table *table,
			  const struct process_table *previous);

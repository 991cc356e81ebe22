#include "backend/procs/process_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const metric_names[PROCESS_FIELDS] = {
	[FIELD_FAULTS] = "os.page_faults",
	[FIELD_SWITCHES] = "os.context_switches",
	[FIELD_MIGRATIONS] = "os.migrations",
	[FIELD_IPC] = "cpu.ipc",
	[FIELD_MPKI] = "l3.mpki",
	[FIELD_READS] = "core.mem.fetched",
	[FIELD_REMOTE] = "core.mem.remote",
	[FIELD_HITM] = "core.hitm",
	[FIELD_RETIRING] = "tma.retiring",
	[FIELD_FRONTEND] = "tma.frontend",
	[FIELD_SPECULATION] = "tma.bad_speculation",
	[FIELD_BACKEND] = "tma.backend",
};

const char *process_field_metric(enum process_field field)
{
	return metric_names[field];
}

bool scan_filter_equal(const struct scan_filter *a, const struct scan_filter *b)
{
	return a->kind == b->kind && a->within == b->within &&
	       memcmp(&a->cpus, &b->cpus, sizeof(a->cpus)) == 0;
}

struct process_row *process_table_add(struct process_table *processes, uint64_t id, int depth)
{
	struct process_row *row;

	if (processes->count == processes->capacity) {
		processes->capacity += processes->capacity / 2 + 64;
		processes->rows = xreallocarray(processes->rows, processes->capacity, sizeof(*row));
	}
	row = &processes->rows[processes->count++];
	*row = (struct process_row){ .id = id, .depth = depth, .cpu = -1 };
	snprintf(row->key, sizeof(row->key), "%" PRIx64, id);
	for (int i = FIRST_COUNTED_FIELD; i < PROCESS_FIELDS; i++)
		row->values[i] = value_none(VALUE_OFF, CAUSE_NONE);
	return row;
}

static uint32_t add_string(struct process_table *processes, const char *string)
{
	uint32_t offset = (uint32_t)processes->text.length;

	text_add_bytes(&processes->text, string, strlen(string) + 1);
	return offset;
}

void process_table_name(struct process_table *processes, struct process_row *row, const char *name,
			const char *command, const char *user, const char *cgroup,
			const char *container)
{
	row->name = add_string(processes, name);
	row->command = add_string(processes, command);
	row->user = add_string(processes, user);
	row->cgroup = add_string(processes, cgroup);
	row->container = add_string(processes, container);
	row->words = (uint32_t)processes->text.length;
	/* "%.0d" prints nothing for a cgroup's pid of 0. */
	text_printf(&processes->text, "%.0d %s %s %s %s%c", row->pid, user, name, command,
		    container, '\0');
}

void process_table_clear(struct process_table *processes)
{
	free(processes->rows);
	text_clear(&processes->text);
	*processes = (struct process_table){ 0 };
}

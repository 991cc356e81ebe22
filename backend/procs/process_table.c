#include "backend/procs/process_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const metric_names[FIGURES] = {
	[FIGURE_FAULTS] = "os.page_faults",
	[FIGURE_SWITCHES] = "os.context_switches",
	[FIGURE_MIGRATIONS] = "os.migrations",
	[FIGURE_IPC] = "cpu.ipc",
	[FIGURE_MPKI] = "l3.mpki",
	[FIGURE_READS] = "core.mem.fetched",
	[FIGURE_RETIRING] = "tma.retiring",
	[FIGURE_FRONTEND] = "tma.frontend",
	[FIGURE_SPECULATION] = "tma.bad_speculation",
	[FIGURE_BACKEND] = "tma.backend",
};

const char *census_metric(enum census_figure figure)
{
	return metric_names[figure];
}

bool census_subject_equal(const struct census_subject *a, const struct census_subject *b)
{
	return a->kind == b->kind && a->within == b->within &&
	       memcmp(&a->cpus, &b->cpus, sizeof(a->cpus)) == 0;
}

void census_restart(struct census *census)
{
	census->count = 0;
	census->text.length = 0;
}

struct census_row *census_add(struct census *census, uint64_t id, int depth)
{
	struct census_row *row;

	if (census->count == census->capacity) {
		census->capacity += census->capacity / 2 + 64;
		census->rows = xreallocarray(census->rows, census->capacity, sizeof(*row));
	}
	row = &census->rows[census->count++];
	*row = (struct census_row){ .id = id, .depth = depth, .cpu = -1 };
	snprintf(row->key, sizeof(row->key), "%" PRIx64, id);
	for (int i = FIRST_COUNTED_FIGURE; i < FIGURES; i++)
		row->figures[i] = value_none(VALUE_OFF, CAUSE_NONE);
	return row;
}

static uint32_t add_string(struct census *census, const char *string)
{
	uint32_t offset = (uint32_t)census->text.length;

	text_add_bytes(&census->text, string, strlen(string) + 1);
	return offset;
}

void census_name(struct census *census, struct census_row *row, const char *name,
		 const char *command, const char *user, const char *cgroup, const char *container)
{
	row->name = add_string(census, name);
	row->command = add_string(census, command);
	row->user = add_string(census, user);
	row->cgroup = add_string(census, cgroup);
	row->container = add_string(census, container);
	row->words = (uint32_t)census->text.length;
	/* With no digits at all for 0. */
	text_printf(&census->text, "%.0d %s %s %s %s%c", row->pid, user, name, command, container,
		    '\0');
}

void census_clear(struct census *census)
{
	free(census->rows);
	text_clear(&census->text);
	*census = (struct census){ 0 };
}

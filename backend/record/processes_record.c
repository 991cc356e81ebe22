#include "backend/record/processes_record.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>

enum { ROW_LIMIT = 256, STRING_LIMIT = 4096 };
enum { NAME, COMMAND, USER, CGROUP, CONTAINER, STRINGS };

/* A value is stored as 1 plus a whole number of these units, or as 0 if it is not known. */
static const double units[FIRST_COUNTED_FIELD] = {
	[FIELD_CPU] = 1e-4, [FIELD_RESIDENT] = 4096, [FIELD_FAULTS] = 0.1
};

static void get_strings(const struct process_table *table, const struct process_row *row,
			const char *strings[STRINGS])
{
	const uint32_t offsets[] = { row->name, row->command, row->user, row->cgroup,
				     row->container };

	for (int i = 0; i < STRINGS; i++)
		strings[i] = process_table_text(table, offsets[i]);
}

/* Returns 1 plus the index of the same row in `previous`, or 0. */
static size_t find_previous(const struct process_table *previous, const struct process_row *row,
			    const char *const strings[STRINGS])
{
	for (size_t at = 0; at < previous->count; at++) {
		const char *old[STRINGS];
		int same = 0;

		if (previous->rows[at].id != row->id || previous->rows[at].pid != row->pid)
			continue;
		get_strings(previous, &previous->rows[at], old);
		while (same < STRINGS && strcmp(old[same], strings[same]) == 0)
			same++;
		if (same == STRINGS)
			return at + 1;
	}
	return 0;
}

static void put_row(struct text *out, const struct process_table *table,
		    const struct process_row *row, const struct process_table *previous,
		    bool command_lines)
{
	const char *strings[STRINGS];
	size_t old;

	get_strings(table, row, strings);
	old = find_previous(previous, row, strings);
	wire_put(out, old);
	if (!old) {
		wire_put(out, row->id);
		wire_put(out, row->pid);
		if (row->pid && !command_lines)
			strings[COMMAND] = strings[NAME];
		for (int i = 0; i < STRINGS; i++) {
			text_add_bytes(out, strings[i], strnlen(strings[i], STRING_LIMIT));
			wire_put_string(out, "");
		}
	}
	wire_put(out, row->members > 0 ? row->members : 0);
	wire_put(out, row->cpu >= 0 ? row->cpu + 1U : 0);
	wire_put(out, row->sockets);
	for (int i = 0; i < FIRST_COUNTED_FIELD; i++) {
		double count = fmin(fmax(row->values[i].number / units[i], 0), 1e18);

		wire_put(out, value_ok(row->values[i]) ? 1 + (uint64_t)llround(count) : 0);
	}
}

void processes_record_put(struct text *out, const struct process_table *table,
			  const struct process_table *previous, bool command_lines)
{
	wire_put(out, table->process_count);
	wire_put(out, table->thread_count);
	wire_put(out, table->count);
	for (size_t i = 0; i < table->count; i++)
		put_row(out, table, &table->rows[i], previous, command_lines);
}

static void get_row(struct wire *wire, struct process_table *table,
		    const struct process_table *previous)
{
	size_t old = wire_get(wire, previous->count);
	uint64_t id = old ? previous->rows[old - 1].id : wire_get(wire, UINT64_MAX);
	struct process_row *row = process_table_add(table, id, 0);
	const char *strings[STRINGS];

	row->pid = old ? previous->rows[old - 1].pid : (int)wire_get(wire, INT_MAX);
	if (old)
		get_strings(previous, &previous->rows[old - 1], strings);
	for (int i = 0; !old && i < STRINGS; i++) {
		strings[i] = wire_get_string(wire);
		wire->bad |= strlen(strings[i]) > STRING_LIMIT;
	}
	process_table_name(table, row, strings[NAME], strings[COMMAND], strings[USER],
			   strings[CGROUP], strings[CONTAINER]);
	row->members = (int)wire_get(wire, INT_MAX);
	row->cpu = (int)(wire_get(wire, INT_MAX + 1U) - 1);
	row->sockets = wire_get(wire, UINT64_MAX);
	for (int i = 0; i < FIRST_COUNTED_FIELD; i++) {
		uint64_t count = wire_get(wire, UINT64_MAX);

		row->values[i] = count ? value_of((double)(count - 1) * units[i])
				       : value_none(VALUE_PENDING, CAUSE_NONE);
	}
}

void processes_record_get(struct wire *wire, struct process_table *table,
			  const struct process_table *previous)
{
	busiest_begin(table, &(struct process_table){ 0 });
	table->process_count = wire_get(wire, UINT32_MAX);
	table->thread_count = wire_get(wire, UINT32_MAX);
	for (size_t n = wire_get_count(wire, ROW_LIMIT); n > 0 && !wire->bad; n--)
		get_row(wire, table, previous);
}

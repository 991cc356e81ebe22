#include "backend/procs/busiest.h"

#include <string.h>

/* A sum that reaches this many rows keeps only its busiest, so that its size is bounded. */
enum { SUM_ROW_LIMIT = 512 };

void busiest_begin(struct process_table *table, const struct process_table *like)
{
	*table = (struct process_table){
		.number = like->number,
		.realtime_ns = like->realtime_ns,
		.busiest = true,
		.rows = table->rows,
		.capacity = table->capacity,
		.text = { .bytes = table->text.bytes, .capacity = table->text.capacity },
		.process_count = like->process_count,
		.thread_count = like->thread_count,
		.lacking = ~0U << FIRST_COUNTED_FIELD,
	};
}

static bool is_busier(const struct process_row *a, const struct process_row *b)
{
	if (a->values[FIELD_CPU].number != b->values[FIELD_CPU].number)
		return a->values[FIELD_CPU].number > b->values[FIELD_CPU].number;
	return a->values[FIELD_RESIDENT].number > b->values[FIELD_RESIDENT].number;
}

/* Returns the busiest process or cgroup from row `first` on, or NULL. */
static struct process_row *busiest_from(struct process_table *table, size_t first, bool cgroups)
{
	struct process_row *best = NULL;

	for (size_t i = first; i < table->count; i++) {
		struct process_row *row = &table->rows[i];

		if ((row->pid == 0) == cgroups && !row->total && value_ok(row->values[FIELD_CPU]) &&
		    (!best || is_busier(row, best)))
			best = row;
	}
	return best;
}

void busiest_trim(struct process_table *table, size_t limit)
{
	size_t kept = 0;

	for (int cgroups = 0; cgroups <= 1; cgroups++) {
		struct process_row *best;

		for (size_t n = 0; n < limit && (best = busiest_from(table, kept, cgroups)); n++) {
			struct process_row row = *best;

			*best = table->rows[kept];
			row.depth = 0;
			table->rows[kept++] = row;
		}
	}
	table->count = kept;
}

static struct process_row *copy_row(struct process_table *to, const struct process_table *from,
				    const struct process_row *row)
{
	struct process_row *copy = process_table_add(to, row->id, 0);

	*copy = *row;
	process_table_name(
		to, copy, process_table_text(from, row->name),
		process_table_text(from, row->command), process_table_text(from, row->user),
		process_table_text(from, row->cgroup), process_table_text(from, row->container));
	return copy;
}

static bool same_cgroup(const struct process_table *table, const struct process_row *row,
			const struct process_table *other_table, const struct process_row *other)
{
	return strcmp(process_table_text(table, row->cgroup),
		      process_table_text(other_table, other->cgroup)) == 0;
}

static bool is_chosen(const struct process_table *table, const struct process_row *row,
		      const struct scan_filter *filter)
{
	if (filter->kind != (row->pid ? SCAN_PROCESSES : SCAN_CGROUPS))
		return false;
	for (size_t i = 0; filter->within && i < table->count; i++)
		if (table->rows[i].id == filter->within)
			return same_cgroup(table, row, table, &table->rows[i]);
	return !filter->within;
}

void busiest_select(struct process_table *to, const struct process_table *from,
		    const struct scan_filter *filter)
{
	busiest_begin(to, from);
	if (filter)
		to->subject = *filter;
	for (size_t i = 0; i < from->count; i++)
		if (!filter || is_chosen(from, &from->rows[i], filter))
			copy_row(to, from, &from->rows[i]);
}

/* A row's id lasts only as long as the recorder runs, so rows are matched by what they name. */
static struct process_row *find_same(struct process_table *in, const struct process_table *table,
				     const struct process_row *row)
{
	for (size_t i = 0; i < in->count; i++)
		if (in->rows[i].pid == row->pid && same_cgroup(in, &in->rows[i], table, row) &&
		    strcmp(process_table_text(in, in->rows[i].name),
			   process_table_text(table, row->name)) == 0)
			return &in->rows[i];
	return NULL;
}

void busiest_add(struct busiest_sum *sum, const struct process_table *table, double seconds)
{
	struct process_table *rows = &sum->table;

	if (table->number == 0 || table->count == 0)
		return;
	if (rows->count >= SUM_ROW_LIMIT) {
		struct process_table fewer = { 0 };

		busiest_trim(rows, SUM_ROW_LIMIT / 4);
		busiest_select(&fewer, rows, NULL);
		process_table_clear(rows);
		*rows = fewer;
	}
	rows->number = table->number;
	rows->realtime_ns = table->realtime_ns;
	rows->process_count = table->process_count;
	rows->thread_count = table->thread_count;
	sum->seconds += seconds;
	for (size_t i = 0; i < table->count; i++) {
		const struct process_row *row = &table->rows[i];
		struct process_row *total = find_same(rows, table, row);

		if (!total) {
			total = copy_row(rows, table, row);
			total->values[FIELD_CPU].number = total->values[FIELD_FAULTS].number = 0;
		}
		total->members = row->members;
		total->cpu = row->cpu;
		total->sockets |= row->sockets;
		total->values[FIELD_RESIDENT] = row->values[FIELD_RESIDENT];
		total->values[FIELD_CPU].number += row->values[FIELD_CPU].number * seconds;
		total->values[FIELD_FAULTS].number += row->values[FIELD_FAULTS].number * seconds;
	}
}

void busiest_mean(struct busiest_sum *sum, struct process_table *mean)
{
	busiest_trim(&sum->table, sum->seconds > 0 ? BUSIEST_ROWS : 0);
	busiest_select(mean, &sum->table, NULL);
	for (size_t i = 0; i < mean->count; i++) {
		mean->rows[i].values[FIELD_CPU].number /= sum->seconds;
		mean->rows[i].values[FIELD_FAULTS].number /= sum->seconds;
	}
	busiest_begin(&sum->table, &(struct process_table){ 0 });
	sum->seconds = 0;
}

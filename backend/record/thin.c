#include "backend/record/thin.h"

#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/record/marks.h"
#include "backend/record/reader.h"
#include "backend/record/writer.h"

/* These bound the number of snapshots kept on each side of a MARK_CHANGE. */
enum { MOST_AROUND = 30, LEAST_AROUND = 5 };

/* This has one entry per snapshot. */
struct thin_choices {
	struct thin_choice {
		bool keep;
		uint8_t marks; /* without the peaks */
	} * items;
	size_t count;
};

/* Returns how many of these snapshots were not kept already. */
static size_t keep_range(struct thin_choices *choices, size_t at, size_t before, size_t after)
{
	size_t added = 0;

	for (size_t i = at - MIN(at, before); i <= at + after && i < choices->count; i++) {
		added += !choices->items[i].keep;
		choices->items[i].keep = true;
	}
	return added;
}

/*
 * A finding that comes and goes all day would keep every snapshot, and so push out the older
 * history. Each file therefore has an allowance, which goes to each rule's first finding first.
 */
static void keep_changes(struct thin_choices *choices, size_t changes, int64_t step_ns)
{
	size_t allowance = step_ns < 60 * NS_PER_S ? 360 : step_ns == 60 * NS_PER_S ? 100 : 36;
	size_t around = MAX(MIN(allowance / 2 / MAX(changes, 1), MOST_AROUND), LEAST_AROUND);
	size_t used = 0;

	for (int first = 1; first >= 0; first--)
		for (size_t i = 0; i < choices->count && used < allowance; i++)
			if (choices->items[i].marks ==
			    (first ? MARK_CHANGE | MARK_FIRST : MARK_CHANGE))
				used += keep_range(choices, i, around, around);
	/* A file's ends are kept for the changes in its neighbours. */
	keep_range(choices, 0, 0, LEAST_AROUND);
	keep_range(choices, choices->count - 1, LEAST_AROUND, 0);
}

/* The model rejects an interval with such a break, so it must not be joined to good ones. */
static bool has_break(const struct snapshot *before, const struct snapshot *after)
{
	const struct plan *plan = after->plan;

	if (!before->plan || before->plan != plan)
		return true;
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		const uint64_t *was = before->words + group->offset,
			       *is = after->words + group->offset;

		if (was[READING_COUNT] != is[READING_COUNT])
			return true;
		for (size_t i = 0; i < group->count; i++)
			if (is[READING_VALUES + i] < was[READING_VALUES + i] &&
			    !plan->events[plan->counters[group->first + i].event].encoding.is_gauge)
				return true;
	}
	return false;
}

/*
 * Keeps the end of interval `at` that is nearer to each whole step in it. --from and --to choose
 * the same ones, so a range of whole steps keeps its totals.
 */
static void keep_steps(struct thin_choices *choices, size_t at, int64_t start_ns, int64_t end_ns,
		       int64_t step_ns)
{
	int64_t first_ns = (start_ns / step_ns + 1) * step_ns, last_ns = end_ns / step_ns * step_ns;

	if (first_ns > end_ns)
		return;
	choices->items[at - 1].keep |= !is_nearer_to_later(first_ns, start_ns, end_ns);
	choices->items[at].keep |= is_nearer_to_later(last_ns, start_ns, end_ns);
}

static int select_snapshots(struct reader *reader, int64_t step_ns, struct thin_choices *choices,
			    struct error *err)
{
	struct snapshot before = { 0 }, after = { 0 };
	size_t peaks[PEAK_BITS] = { 0 };
	size_t changes = 0;
	int status;

	while ((status = reader_next(reader, &after, err)) > 0) {
		uint64_t marks = reader_notes(reader).marks;
		size_t at = choices->count;

		APPEND(choices->items, choices->count)->marks = marks & (MARK_CHANGE | MARK_FIRST);
		changes += (marks & MARK_CHANGE) != 0;
		if (has_break(&before, &after))
			keep_range(choices, at, 1, 0);
		else
			keep_steps(choices, at, before.realtime_ns, after.realtime_ns, step_ns);
		for (int i = 0; i < PEAK_BITS; i++)
			if (marks >> (FIRST_PEAK_BIT + i) & 1)
				peaks[i] = at;
		snapshot_copy(&before, &after);
	}
	keep_changes(choices, changes, step_ns);
	for (int i = 0; i < PEAK_BITS; i++)
		keep_range(choices, peaks[i], 1, 0);
	snapshot_clear(&before);
	snapshot_clear(&after);
	return status == SOURCE_END ? 0 : status;
}

static int copy_snapshots(struct reader *reader, const struct thin_choices *choices,
			  struct writer *writer, struct error *err)
{
	struct process_table mean = { 0 };
	struct snapshot snapshot = { 0 };
	struct busiest_sum sum = { 0 };
	int status = 0;

	for (size_t i = 0; status >= 0 && i < choices->count; i++) {
		int64_t before_ns = snapshot.monotonic_ns;
		struct snapshot_notes notes;

		status = reader_next(reader, &snapshot, err);
		if (status < 0)
			break;
		notes = reader_notes(reader);
		if (i > 0)
			busiest_add(&sum, reader_processes(reader),
				    (double)(snapshot.monotonic_ns - before_ns) / NS_PER_S);
		if (!choices->items[i].keep)
			continue;
		busiest_mean(&sum, &mean);
		notes.processes = mean.number ? &mean : NULL;
		status = writer_add_noted(writer, &snapshot, notes, err);
	}
	process_table_clear(&sum.table);
	process_table_clear(&mean);
	snapshot_clear(&snapshot);
	if (status == SOURCE_END)
		return error_set(err, -EIO, "%s changed while it was read",
				 reader_stream(reader)->name);
	return status < 0 ? status : writer_finish(writer, err);
}

int thin(const struct stream *from, struct stream *to, uint64_t sequence, int64_t step_ns,
	 struct error *err)
{
	struct reader *reader = reader_open_stream(from, err);
	struct thin_choices choices = { 0 };
	struct warnings faults = { 0 };
	int status = reader ? select_snapshots(reader, step_ns, &choices, err) : error_code(err);

	if (status == 0 && reader_faults(reader, &faults))
		status = error_set(err, -EBADMSG, "%s is damaged", from->name);
	if (status == 0) {
		struct writer *writer = writer_new_copy(to, reader_metrics_record(reader), step_ns);

		writer_set_sequence(writer, sequence);
		reader_seek(reader, BY_NUMBER, 0);
		status = copy_snapshots(reader, &choices, writer, err);
		writer_free(writer);
	}
	warnings_clear(&faults);
	free(choices.items);
	reader_close(reader);
	return status;
}

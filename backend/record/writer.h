/* Turns snapshots into a recording. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/plan.h"
#include "backend/record/format.h"
#include "backend/record/stream.h"

struct writer;

/* `stream` must outlive the writer. A replay reports `metrics` by default, which may be NULL. */
struct writer *writer_new(struct stream *stream, const struct metric_set *metrics);

/* Returns a writer with another recording's metrics record. `step_ns` is 0 unless it is thinned. */
struct writer *writer_new_copy(struct stream *stream, const struct text *metrics_record,
			       int64_t step_ns);
void writer_free(struct writer *writer);

/* Marks the recording as the file with this number in a recorder's folder. Call it first. */
void writer_set_sequence(struct writer *writer, uint64_t sequence);

/*
 * Writes the snapshot at once, in a single write, and returns 0 or -errno. A file is synced in the
 * background, at most once every 5 s.
 */
int writer_add(struct writer *writer, const struct snapshot *snapshot, struct error *err);

/* Works like writer_add(), and stores `notes` with the snapshot. */
int writer_add_noted(struct writer *writer, const struct snapshot *snapshot,
		     struct snapshot_notes notes, struct error *err);

/* Writes the end record, which shows that nothing was truncated, and syncs a file to disk. */
int writer_finish(struct writer *writer, struct error *err);

/* Returns the first and last snapshots added. The last one's number is -1 if there are none. */
struct extent writer_extent(const struct writer *writer);

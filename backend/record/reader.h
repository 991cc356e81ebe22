/*
 * Reads the snapshots of a recording. It checks every record, and after damage skips to the next
 * segment. Its memory does not grow with the length of the recording.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/procs/busiest.h"
#include "backend/record/frames.h"
#include "backend/sampler/source.h"

struct reader;

/*
 * These wait for the first snapshot, and return NULL if there is none. `path` is a file, a folder
 * that a recorder has written, or "-" for standard input.
 */
struct reader *reader_open(const char *path, struct error *err);
struct reader *reader_open_stream(const struct stream *stream, struct error *err);
void reader_close(struct reader *reader);

const struct stream *reader_stream(const struct reader *reader);

/* Returns the machine at the first snapshot. A folder has its newest file's machine and metrics. */
struct machine *reader_machine(const struct reader *reader);

/* Returns whether a file of `machine` can be part of this folder, and be read with its formulas. */
bool reader_accepts(const struct reader *reader, const struct machine *machine);

/* Returns the fields of the record that lists the metrics, as they are stored. */
const struct text *reader_metrics_record(const struct reader *reader);

/* Adds the recorded metrics to `metrics`, and any definitions that it lacks to `catalog`. */
void reader_recorded_metrics(const struct reader *reader, struct catalog *catalog,
			     struct metric_set *metrics, struct warnings *warnings);

/*
 * Fills `snapshot` and returns 1. Otherwise it returns 0 if a pipe has no data yet, SOURCE_END, or
 * -errno. If a file or ring grows, reading can continue after SOURCE_END.
 */
int reader_next(struct reader *reader, struct snapshot *snapshot, struct error *err);

/* Works like reader_next(), but waits for a pipe, and so never returns 0. */
int reader_wait_next(struct reader *reader, struct snapshot *snapshot, struct error *err);

/* Returns the timestamp of the last snapshot that was read or skipped. */
struct timestamp reader_timestamp(const struct reader *reader);

/*
 * Returns the busiest processes as of that snapshot, at an address that never changes. The table's
 * `number` is the monotonic time of the snapshot that carried it, or 0 if none did.
 */
const struct process_table *reader_processes(const struct reader *reader);

/* Returns the notes of that very snapshot. */
struct snapshot_notes reader_notes(const struct reader *reader);

/* Adds a warning for each fault found so far. Returns true for anything worse than truncation. */
bool reader_faults(const struct reader *reader, struct warnings *warnings);

/* Makes the next snapshot the first at or after `value`. The stream must not be a pipe. */
void reader_seek(struct reader *reader, enum axis axis, int64_t value);

/* Ends the stream at this snapshot, for all its readers. `reader` must come from reader_open(). */
void reader_stop_at(struct reader *reader, struct timestamp last);

/* Returns the first and last timestamps that the stream holds now. The reader does not move. */
struct extent reader_extent(const struct reader *reader);

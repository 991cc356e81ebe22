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

/* These wait for the first snapshot, and return NULL if there is none. "-" is standard input. */
struct reader *reader_open(const char *path, struct error *err);
struct reader *reader_open_stream(const struct stream *stream, struct error *err);
void reader_close(struct reader *reader);

const struct stream *reader_stream(const struct reader *reader);

/* Returns the machine as it was at the first snapshot. */
struct machine *reader_machine(const struct reader *reader);

/* Adds the recorded metrics to `metrics`, and any definitions that it lacks to `catalog`. */
void reader_recorded_metrics(const struct reader *reader, struct catalog *catalog,
			     struct metric_set *metrics, struct warnings *warnings);

/*
 * Fills `snapshot` and returns 1. Otherwise it returns 0 if a pipe has no data yet, SOURCE_END, or
 * -errno. If a file or ring grows, reading can continue after SOURCE_END.
 */
int reader_next(struct reader *reader, struct snapshot *snapshot, struct error *err);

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

struct extent {
	struct timestamp first;
	struct timestamp last;
};

/* Returns the first and last timestamps that a file or ring holds now. The reader does not move. */
struct extent reader_extent(const struct reader *reader);

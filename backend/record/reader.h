/*
 * Gives back the snapshots of a recording. It trusts nothing in it: what is damaged is left out, up
 * to the next segment. Its memory does not grow with the recording's length.
 */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/record/segments.h"
#include "backend/sampler/source.h"

struct reader;

/* These wait for the first snapshot, and fail if there is none. A path of "-" is standard input. */
struct reader *reader_open(const char *path, struct error *err);
struct reader *reader_open_stream(const struct stream *stream, struct error *err);
void reader_close(struct reader *reader);

const struct stream *reader_stream(const struct reader *reader);

/* As it was at the first snapshot. */
struct machine *reader_machine(const struct reader *reader);

/* Adds to `metrics` what was wanted when recording, and to `catalog` what it lacks for that. */
void reader_recorded_metrics(const struct reader *reader, struct catalog *catalog,
			     struct metric_set *metrics, struct warnings *warnings);

/*
 * Fills `snapshot` and gives 1; or 0 if a pipe has no more yet, SOURCE_END, or -errno. A file or
 * ring that has grown can be read on after SOURCE_END.
 */
int reader_next(struct reader *reader, struct snapshot *snapshot, struct error *err);

/* That of the snapshot last given, or passed over. */
struct timestamp reader_timestamp(const struct reader *reader);

/* Adds a sentence for each fault met so far. True if there was worse than a missing end. */
bool reader_faults(const struct reader *reader, struct warnings *warnings);

/* The rest is not for pipes. */

/* The next snapshot given will be the first at or after `value`. */
void reader_seek(struct reader *reader, enum axis axis, int64_t value);

struct extent {
	struct timestamp first;
	struct timestamp last;
};

/* What the tape now holds. The position stays as it is. */
struct extent reader_extent(const struct reader *reader);

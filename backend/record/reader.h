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
struct reader *reader_open_tape(const struct tape *tape, struct error *err);
void reader_close(struct reader *reader);

const struct tape *reader_tape(const struct reader *reader);

/* As it was at the first snapshot. */
struct machine *reader_machine(const struct reader *reader);

/* Adds to `want` what was wanted when recording, and to `catalog` what it lacks for that. */
void reader_want(const struct reader *reader, struct catalog *catalog, struct want *want,
		 struct problems *problems);

/*
 * Fills `snapshot` and gives 1; or 0 if a pipe has no more yet, FEED_END, or -errno. A file or
 * ring that has grown can be read on after FEED_END.
 */
int reader_next(struct reader *reader, struct snapshot *snapshot, struct error *err);

/* That of the snapshot last given, or passed over. */
struct moment reader_moment(const struct reader *reader);

/* Adds a sentence for each fault met so far. True if there was worse than a missing end. */
bool reader_faults(const struct reader *reader, struct problems *problems);

/* The rest is not for pipes. */

/* The next snapshot given will be the first at or after `value`. */
void reader_seek(struct reader *reader, enum axis axis, int64_t value);

struct extent {
	struct moment first;
	struct moment last;
};

/* What the tape now holds. The position stays as it is. */
struct extent reader_extent(const struct reader *reader);

/* Narrows a recording to the times that --from and --to give. */
#pragma once

#include "backend/model/findings.h"
#include "backend/record/reader.h"

/* Converts a wall-clock time to the monotonic time of a file or folder. This moves the reader. */
int64_t range_monotonic_ns(struct reader *reader, int64_t realtime_ns);

/*
 * Makes the reader deliver the snapshots from the one nearest `from` to the one nearest `to`.
 * Either may be NULL. Other readers of its stream also stop at `to`, but may go back before `from`.
 * The reader must come from reader_open(). Returns 0, ERROR_USAGE, or -ENODATA if the range has no
 * interval.
 *
 * A time is "2027-01-02T03:00", a date alone, "03:00" or "-6h". The last two count back from the
 * end of the recording, except that a time of day for `to` is the first one after `from`.
 */
int range_apply(struct reader *reader, const char *from, const char *to, struct error *err);

/*
 * Passes the intervals before the range to `model` and `findings`, so that a finding that was
 * already raised at its start is not lost. The reader must be at that start, and returns there.
 */
void range_warm_up(struct reader *reader, struct model *model, struct findings *findings);

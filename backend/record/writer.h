/* Turns snapshots into a recording. */
#pragma once

#include "backend/metrics/metric_set.h"
#include "backend/plan/plan.h"
#include "backend/record/format.h"
#include "backend/record/stream.h"

struct writer;

/* `stream` must outlast it. `metrics` is what a replay reports by default, and may be NULL. */
struct writer *writer_new(struct stream *stream, const struct metric_set *metrics);
void writer_free(struct writer *writer);

/*
 * Holds nothing back: once this returns 0, the snapshot is on the tape, in one write. A file is
 * synced in the background, every 5 s at most.
 */
int writer_add(struct writer *writer, const struct snapshot *snapshot, struct error *err);

/* Says that nothing was cut off, and waits until a file is on its disk. */
int writer_finish(struct writer *writer, struct error *err);

/* Of the last snapshot added; its number is -1 before the first. */
struct timestamp writer_last(const struct writer *writer);

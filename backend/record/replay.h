/* A replay is a snapshot source that reads a recording instead of the counters. */
#pragma once

#include "backend/record/reader.h"

/* Takes ownership of `reader`, even on failure. Snapshots are delivered without any delay. */
struct snapshot_source *replay_source(struct reader *reader, struct error *err);

/* Returns the reader of a replay, or NULL if `source` is not a replay. */
struct reader *replay_reader(const struct snapshot_source *source);

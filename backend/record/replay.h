/* A recording in place of the sampler. */
#pragma once

#include "backend/record/reader.h"

/* Takes over `reader`, even on failure. A file's snapshots come as fast as they are taken. */
struct snapshot_source *replay_source(struct reader *reader, struct error *err);

/* The reader behind such a feed; NULL for any other feed. */
struct reader *replay_reader(const struct snapshot_source *source);

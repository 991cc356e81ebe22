/* Copies snapshots, with their processes, from one recording to another. */
#pragma once

#include "backend/record/reader.h"
#include "backend/record/writer.h"

/* Writes all that the reader has left, and finishes the writer. Returns 0 or -errno. */
int copy_recording(struct reader *reader, struct writer *writer, struct error *err);

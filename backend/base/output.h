/*
 * Where a report or a recording goes. It is opened early, so that a bad path is refused before any
 * work, but changed late, so that a run that cannot start leaves the file system as it was.
 */
#pragma once

#include <stdbool.h>

#include "backend/base/error.h"

enum output_state {
	OUTPUT_READY,	/* a stream, or a file that output_begin() has prepared */
	OUTPUT_CREATED, /* a new file, which is removed if nothing is written */
	OUTPUT_OLD,	/* a file that still has its old contents */
};

/* For a descriptor that is already open, set `fd` and `name`, and zero the rest. */
struct output {
	int fd;
	const char *name;
	enum output_state state;
};

/* A file that exists needs `force`; a pipe or a device does not. `path` must outlast the output. */
int output_open(struct output *output, const char *path, bool force, struct error *err);

/* Discards the old contents. Call it before writing to `fd`; further calls do nothing. */
int output_begin(struct output *output, struct error *err);

/* Calls output_begin() and writes. Gives -EPIPE if the reader has gone, or else -EIO on failure. */
int output_write(struct output *output, const void *bytes, size_t size, struct error *err);

/* Standard output and standard error stay open. */
void output_close(struct output *output);

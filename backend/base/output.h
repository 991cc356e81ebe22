/*
 * An output is the destination of a report or a recording. It is opened early, so a bad path fails
 * before any work is done, but truncated late, so a run that cannot start destroys nothing.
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

/* Returns the descriptor that "-", "/dev/stdout" or "/dev/fd/N" names, or -1 for another path. */
int output_descriptor(const char *path);

/* Opens `path`, which must stay valid. Only a file that has contents needs `force`. */
int output_open(struct output *output, const char *path, bool force, struct error *err);

/* Discards the old contents. Call it before writing to `fd`; further calls do nothing. */
int output_begin(struct output *output, struct error *err);

/* Calls output_begin() and writes. Returns 0, -EPIPE if the reader has gone, or -EIO. */
int output_write(struct output *output, const void *bytes, size_t size, struct error *err);

/* Closes the output, unless it is standard output or standard error. */
void output_close(struct output *output);

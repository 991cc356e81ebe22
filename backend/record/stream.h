/*
 * A stream holds a recording's bytes: a file, a pipe, or a ring that keeps only the newest. A
 * reader also accepts a folder, and opens a stream for each of its files in turn.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "backend/record/format.h"

enum stream_kind { STREAM_FILE, STREAM_PIPE, STREAM_RING, STREAM_FOLDER };

struct stream {
	enum stream_kind kind;
	const char *name; /* for messages */
	int fd;		  /* -1 for a ring; the stream does not own it */
	char *ring;
	int64_t capacity;
	int64_t written;       /* total bytes ever written to the ring */
	struct folder *folder; /* the listing that all readers of a folder share */
	struct timestamp stop; /* the last snapshot that readers deliver, unless its number is 0 */
};

struct stream stream_of_descriptor(int fd, const char *name);

/* Returns a ring whose pages are allocated only as it fills. */
struct stream stream_new_ring(size_t capacity);
void stream_free_ring(struct stream *stream);

/* Appends the bytes. Returns 0 or -errno. */
int stream_write(struct stream *stream, const void *bytes, size_t size);

/*
 * Works like pread(2), but returns -errno. A pipe ignores `offset`, and returns -EAGAIN instead of
 * blocking. A ring returns -ESTALE for bytes that it has overwritten.
 */
ssize_t stream_read(const struct stream *stream, void *buffer, size_t size, int64_t offset);

/* These return the range of offsets that a file or ring holds now. */
int64_t stream_start(const struct stream *stream);
int64_t stream_end(const struct stream *stream);

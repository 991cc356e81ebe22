/* Where the bytes of a recording lie: a file, a pipe, or memory that keeps only the newest. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum stream_kind { STREAM_FILE, STREAM_PIPE, STREAM_RING };

struct stream {
	enum stream_kind kind;
	const char *name; /* for messages */
	int fd;		  /* of a file or pipe; whoever opened it closes it */
	char *ring;
	int64_t capacity;
	int64_t written; /* to the ring, ever */
};

struct stream stream_of_descriptor(int fd, const char *name);

/* A ring takes its memory only as it fills. */
struct stream stream_new_ring(size_t capacity);
void stream_free_ring(struct stream *stream);

/* Appends. Returns 0 or -errno. */
int stream_write(struct stream *stream, const void *bytes, size_t size);

/*
 * As pread(2), with -errno. A pipe ignores `offset`, and gives -EAGAIN rather than wait. A ring
 * gives -ESTALE for bytes that it has let go.
 */
ssize_t stream_read(const struct stream *stream, void *buffer, size_t size, int64_t offset);

/* The offsets between which a file or ring now holds bytes. */
int64_t stream_start(const struct stream *stream);
int64_t stream_end(const struct stream *stream);

/* Where the bytes of a recording lie: a file, a pipe, or memory that keeps only the newest. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum tape_kind { TAPE_FILE, TAPE_PIPE, TAPE_RING };

struct tape {
	enum tape_kind kind;
	const char *name; /* for messages */
	int fd;		  /* of a file or pipe; whoever opened it closes it */
	char *ring;
	int64_t capacity;
	int64_t written; /* to the ring, ever */
};

struct tape tape_of_descriptor(int fd, const char *name);

/* A ring takes its memory only as it fills. */
struct tape tape_new_ring(size_t capacity);
void tape_free_ring(struct tape *tape);

/* Appends. Returns 0 or -errno. */
int tape_write(struct tape *tape, const void *bytes, size_t size);

/*
 * As pread(2), with -errno. A pipe ignores `offset`, and gives -EAGAIN rather than wait. A ring
 * gives -ESTALE for bytes that it has let go.
 */
ssize_t tape_read(const struct tape *tape, void *buffer, size_t size, int64_t offset);

/* The offsets between which a file or ring now holds bytes. */
int64_t tape_start(const struct tape *tape);
int64_t tape_end(const struct tape *tape);

#include "backend/record/stream.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

struct tape tape_of_descriptor(int fd, const char *name)
{
	struct stat status;
	bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);

	return (struct tape){ .kind = regular ? TAPE_FILE : TAPE_PIPE, .name = name, .fd = fd };
}

struct tape tape_new_ring(size_t capacity)
{
	char *ring = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (ring == MAP_FAILED)
		abort();
	/* A huge page would cost 2 MB for the first byte. */
	madvise(ring, capacity, MADV_NOHUGEPAGE);
	return (struct tape){
		.kind = TAPE_RING,
		.name = "the history",
		.fd = -1,
		.ring = ring,
		.capacity = capacity,
	};
}

void tape_free_ring(struct tape *tape)
{
	munmap(tape->ring, tape->capacity);
}

int tape_write(struct tape *tape, const void *bytes, size_t size)
{
	if (tape->kind != TAPE_RING)
		return file_write(tape->fd, bytes, size);
	for (size_t done = 0; done < size;) {
		size_t at = tape->written % tape->capacity;
		size_t part = MIN(size - done, tape->capacity - at);

		memcpy(tape->ring + at, (const char *)bytes + done, part);
		tape->written += part;
		done += part;
	}
	return 0;
}

static ssize_t read_ring(const struct tape *tape, void *buffer, size_t size, int64_t offset)
{
	int64_t at = offset % tape->capacity;
	int64_t held = MIN(tape->written - offset, tape->capacity - at);

	if (offset < tape_start(tape))
		return -ESTALE;
	size = MIN(size, (size_t)MAX(held, 0));
	memcpy(buffer, tape->ring + at, size);
	return size;
}

ssize_t tape_read(const struct tape *tape, void *buffer, size_t size, int64_t offset)
{
	struct pollfd input = { .fd = tape->fd, .events = POLLIN };
	ssize_t got;

	if (tape->kind == TAPE_RING)
		return read_ring(tape, buffer, size, offset);
	/* O_NONBLOCK would change the pipe for all who share it. */
	if (tape->kind == TAPE_PIPE && poll(&input, 1, 0) <= 0)
		return -EAGAIN;
	got = TEMP_FAILURE_RETRY(tape->kind == TAPE_PIPE ? read(tape->fd, buffer, size)
							 : pread(tape->fd, buffer, size, offset));
	return got < 0 ? -errno : got;
}

int64_t tape_start(const struct tape *tape)
{
	return MAX(tape->written - tape->capacity, 0);
}

int64_t tape_end(const struct tape *tape)
{
	struct stat status;

	if (tape->kind == TAPE_RING)
		return tape->written;
	return fstat(tape->fd, &status) == 0 ? status.st_size : 0;
}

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

struct stream stream_of_descriptor(int fd, const char *name)
{
	struct stat status;
	bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);

	return (struct stream){ .kind = regular ? STREAM_FILE : STREAM_PIPE,
				.name = name,
				.fd = fd };
}

struct stream stream_new_ring(size_t capacity)
{
	char *ring = mmap(NULL, capacity, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (ring == MAP_FAILED)
		abort();
	/* A huge page would cost 2 MB for the first byte. */
	madvise(ring, capacity, MADV_NOHUGEPAGE);
	return (struct stream){
		.kind = STREAM_RING,
		.name = "the history",
		.fd = -1,
		.ring = ring,
		.capacity = capacity,
	};
}

void stream_free_ring(struct stream *stream)
{
	munmap(stream->ring, stream->capacity);
}

int stream_write(struct stream *stream, const void *bytes, size_t size)
{
	if (stream->kind != STREAM_RING)
		return file_write(stream->fd, bytes, size);
	for (size_t done = 0; done < size;) {
		size_t at = stream->written % stream->capacity;
		size_t part = MIN(size - done, stream->capacity - at);

		memcpy(stream->ring + at, (const char *)bytes + done, part);
		stream->written += part;
		done += part;
	}
	return 0;
}

ssize_t stream_read(const struct stream *stream, void *buffer, size_t size, int64_t offset)
{
	struct pollfd input = { .fd = stream->fd, .events = POLLIN };
	ssize_t got;

	if (stream->kind == STREAM_RING) {
		int64_t at = offset % stream->capacity;
		int64_t held = MIN(stream->written - offset, stream->capacity - at);

		if (offset < stream_start(stream))
			return -ESTALE;
		size = MIN(size, (size_t)MAX(held, 0));
		memcpy(buffer, stream->ring + at, size);
		return size;
	}
	/* Poll instead of setting O_NONBLOCK, which would affect every process that has the pipe.
	 */
	if (stream->kind == STREAM_PIPE && poll(&input, 1, 0) <= 0)
		return -EAGAIN;
	got = TEMP_FAILURE_RETRY(stream->kind == STREAM_PIPE
					 ? read(stream->fd, buffer, size)
					 : pread(stream->fd, buffer, size, offset));
	return got < 0 ? -errno : got;
}

int64_t stream_start(const struct stream *stream)
{
	return MAX(stream->written - stream->capacity, 0);
}

int64_t stream_end(const struct stream *stream)
{
	struct stat status;

	if (stream->kind == STREAM_RING)
		return stream->written;
	return fstat(stream->fd, &status) == 0 ? status.st_size : 0;
}

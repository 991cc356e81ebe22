#include "backend/record/replay.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

/*
 * The source's descriptor is an epoll set. It holds the input, if that is a pipe, and the eventfd
 * `ready`, which stays readable until the reader has used up its read-ahead buffer.
 */
struct replay {
	struct snapshot_source source;
	struct reader *reader;
	int ready;
	bool is_ready;
};

static void set_ready(struct replay *replay, bool ready)
{
	eventfd_t count;

	if (ready && !replay->is_ready)
		eventfd_write(replay->ready, 1);
	if (!ready && replay->is_ready)
		eventfd_read(replay->ready, &count);
	replay->is_ready = ready;
}

static int take(struct snapshot_source *source, struct snapshot *snapshot, struct error *err)
{
	struct replay *replay = (struct replay *)source;
	int status = reader_next(replay->reader, snapshot, err);

	set_ready(replay, status != 0);
	return status;
}

static void ignore_request(struct snapshot_source *source, struct request *request,
			   struct timing timing)
{
	(void)source;
	(void)timing;
	request_free(request);
}

static void free_replay(struct snapshot_source *source)
{
	struct replay *replay = (struct replay *)source;

	close(source->fd);
	close(replay->ready);
	reader_close(replay->reader);
	free(replay);
}

static const struct source_ops replay_ops = { .take = take,
					      .set_request = ignore_request,
					      .free = free_replay };

struct snapshot_source *replay_source(struct reader *reader, struct error *err)
{
	const struct stream *stream = reader_stream(reader);
	struct epoll_event input = { .events = EPOLLIN };
	struct replay *replay = xcalloc(1, sizeof(*replay));

	*replay = (struct replay){
		.source = { .ops = &replay_ops,
			    .fd = epoll_create1(EPOLL_CLOEXEC),
			    .recorded = true,
			    .processes = reader_processes(reader) },
		.reader = reader,
		.ready = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
	};
	set_ready(replay, true);
	if (epoll_ctl(replay->source.fd, EPOLL_CTL_ADD, replay->ready, &input) == 0 &&
	    (stream->kind != STREAM_PIPE ||
	     epoll_ctl(replay->source.fd, EPOLL_CTL_ADD, stream->fd, &input) == 0))
		return &replay->source;
	error_fill(err, -EIO, "cannot follow %s: %s", stream->name, strerror(errno));
	free_replay(&replay->source);
	return NULL;
}

struct reader *replay_reader(const struct snapshot_source *source)
{
	return source->ops == &replay_ops ? ((const struct replay *)source)->reader : NULL;
}

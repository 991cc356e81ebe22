#include "backend/record/store.h"

#include <errno.h>
#include <stdlib.h>

#include "backend/record/copy.h"

struct store {
	struct stream ring;
	struct writer *writer;
	struct error failure; /* After the writer's first error, nothing more is stored. */
};

struct store *store_new(size_t capacity)
{
	struct store *store = xcalloc(1, sizeof(*store));

	store->ring = stream_new_ring(capacity);
	store->writer = writer_new(&store->ring, NULL);
	return store;
}

void store_free(struct store *store)
{
	if (!store)
		return;
	writer_free(store->writer);
	stream_free_ring(&store->ring);
	free(store);
}

void store_add(struct store *store, const struct snapshot *snapshot)
{
	if (store->failure.code == 0)
		writer_add(store->writer, snapshot, &store->failure);
}

const struct stream *store_stream(const struct store *store, struct error *err)
{
	if (store->failure.code < 0)
		*err = store->failure;
	else if (writer_extent(store->writer).last.number < 1)
		error_fill(err, -EAGAIN, "there is no history yet");
	else
		return &store->ring;
	return NULL;
}

int store_save(const struct store *store, const struct metric_set *metrics, struct stream *stream,
	       struct error *err)
{
	struct reader *reader =
		store_stream(store, err) ? reader_open_stream(&store->ring, err) : NULL;
	struct writer *writer;
	int status;

	if (!reader)
		return error_code(err);
	writer = writer_new(stream, metrics);
	status = copy_recording(reader, writer, err);
	writer_free(writer);
	reader_close(reader);
	return status;
}

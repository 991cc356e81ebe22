/* A store keeps the latest snapshots for rewinding. It is a recording in a ring in memory. */
#pragma once

#include "backend/record/reader.h"

/* On a server with 128 CPUs, this capacity keeps the whole program within 64 MB. */
enum { STORE_CAPACITY = 48 << 20 };

struct store;

/* Returns a store whose memory grows as it fills, up to `capacity` bytes. */
struct store *store_new(size_t capacity);
void store_free(struct store *store);

void store_add(struct store *store, const struct snapshot *snapshot);

/* Returns the store's stream for reading, or NULL with an error if it holds no interval yet. */
const struct stream *store_stream(const struct store *store, struct error *err);

/* Writes the store's contents to `stream` as a complete recording. Returns 0 or -errno. */
int store_save(const struct store *store, const struct metric_set *metrics, struct stream *stream,
	       struct error *err);

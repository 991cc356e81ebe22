/* The latest snapshots of a feed, for rewinding: a recording in memory that forgets its start. */
#pragma once

#include "backend/record/reader.h"

/* On a server with 128 CPUs, that leaves the whole program within 64 MB. */
enum { STORE_CAPACITY = 48 << 20 };

struct store;

/* Its memory grows with what it holds, up to `capacity` bytes. */
struct store *store_new(size_t capacity);
void store_free(struct store *store);

void store_add(struct store *store, const struct snapshot *snapshot);

/* To read from, while the store lasts. NULL, with the cause, if it holds no interval. */
const struct stream *store_stream(const struct store *store, struct error *err);

/* Writes all that it holds to `stream`, as a whole recording. */
int store_save(const struct store *store, const struct metric_set *metrics, struct stream *stream,
	       struct error *err);

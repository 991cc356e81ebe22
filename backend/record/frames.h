/*
 * Stores each record as one Zstandard frame, which gives it a size and a checksum. Seeking is a
 * binary search for segment marks, so there is no index to lose or to keep in memory.
 */
#pragma once

#include <zstd.h>

#include "backend/record/format.h"
#include "backend/record/stream.h"
#include "backend/record/wire.h"

/* Every Zstandard frame that holds data starts with these bytes. */
#define FRAME_MAGIC "\x28\xb5\x2f\xfd"

/* Returns a compression context. The caller frees it with ZSTD_freeCCtx(). */
ZSTD_CCtx *frame_packer_new(void);

/* Appends a record's frame to `out`. The first `head` bytes are compressed as a separate block. */
void frame_pack(ZSTD_CCtx *packer, const struct text *record, size_t head, struct text *out);

/* A cursor is a read position in a stream. The caller sets `stream` and zeroes the other fields. */
struct cursor {
	const struct stream *stream;
	int64_t offset;	    /* where the next frame starts */
	struct text record; /* the last record read, uncompressed */
	struct text window; /* the read-ahead buffer */
	size_t used;	    /* number of bytes in `window` that come before `offset` */
	ZSTD_DCtx *unpacker;
};

enum frame_result {
	FRAME_RECORD,
	FRAME_MARK,
	FRAME_NONE, /* The stream has ended, or only part of a frame is left. */
	FRAME_BAD,
};

void cursor_clear(struct cursor *cursor);

/* Moves to a byte offset. The stream must not be a pipe. */
void cursor_move(struct cursor *cursor, int64_t offset);

/* Reads ahead until `*bytes` has `size` bytes or the stream ends. Returns their count or -errno. */
ssize_t cursor_peek(struct cursor *cursor, size_t size, const char **bytes);

/* Returns an enum frame_result or -errno. It advances only past a mark or a record within `limit`
 * bytes. */
int cursor_next(struct cursor *cursor, size_t limit);

/* Moves past the next mark that starts before `end`. Returns FRAME_MARK, FRAME_NONE or -errno. */
int cursor_find_mark(struct cursor *cursor, int64_t end);

enum axis { BY_NUMBER, BY_MONOTONIC_NS };

static inline int64_t timestamp_on_axis(struct timestamp timestamp, enum axis axis)
{
	return axis == BY_NUMBER ? timestamp.number : timestamp.monotonic_ns;
}

struct segment {
	int64_t offset; /* where its mark starts */
	struct segment_key key;
};

/*
 * Finds the last segment that starts at or before `value`, or else the first segment. This moves
 * `cursor`, and returns false if the stream has no segment of that recording.
 */
bool segment_find(struct cursor *cursor, uint64_t recording, enum axis axis, int64_t value,
		  struct segment *found);

/* Sets `*last` to the timestamp of the last complete snapshot, if any. This moves `cursor`. */
void segment_last_timestamp(struct cursor *cursor, uint64_t recording, struct timestamp *last);

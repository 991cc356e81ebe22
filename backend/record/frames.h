/* Records on a tape: each is one Zstandard frame, which gives it a size and a checksum. */
#pragma once

#include <zstd.h>

#include "backend/record/format.h"
#include "backend/record/stream.h"
#include "backend/record/wire.h"

/* Free it with ZSTD_freeCCtx(). */
ZSTD_CCtx *frame_packer_new(void);

/* Appends a record's frame to `out`. Its first `head` bytes are unlike the rest: packed apart. */
void frame_pack(ZSTD_CCtx *packer, const struct text *record, size_t head, struct text *out);

/* A position on a tape. Set `stream` and zero the rest. */
struct cursor {
	const struct stream *stream;
	int64_t offset;	    /* of the next frame */
	struct text record; /* the last one read, unpacked */
	struct text window; /* bytes read ahead, */
	size_t used;	    /* of which these lie before `offset` */
	ZSTD_DCtx *unpacker;
};

enum frame {
	FRAME_RECORD,
	FRAME_MARK,
	FRAME_NONE, /* the tape ends, or all that is left is part of a frame */
	FRAME_BAD,
};

void cursor_clear(struct cursor *cursor);

/* Not on a pipe. */
void cursor_move(struct cursor *cursor, int64_t offset);

/* Reads ahead until `*bytes` holds `size` or the tape ends. Gives how many it holds, or -errno. */
ssize_t cursor_peek(struct cursor *cursor, size_t size, const char **bytes);

/* Gives an enum frame or -errno, and moves only past a mark or a record of 1 to `limit` bytes. */
int cursor_next(struct cursor *cursor, size_t limit);

/* Moves past the next mark that starts before `end`: FRAME_MARK, FRAME_NONE or -errno. */
int cursor_find_mark(struct cursor *cursor, int64_t end);

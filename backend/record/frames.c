#include "backend/record/frames.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd_errors.h>

#include "backend/record/records.h"

enum {
	READ_SIZE = 32 << 10,
	PACK_SIZE = 4 << 10,
	HEADER_SIZE_LIMIT = 18,	 /* the largest frame header (RFC 8878, 3.1.1) */
	DESCRIPTOR_AT = 4,	 /* offset of the Frame_Header_Descriptor */
	HAS_CHECKSUM = 1 << 2,	 /* the descriptor's Content_Checksum_flag */
	MIN_BLOCK_SIZE = 128,	 /* A smaller block saves less than its own table costs. */
	PACKER_WINDOW_BITS = 14, /* This and the next keep the compressor within about 150 kB. */
	PACKER_HASH_BITS = 12,
};

ZSTD_CCtx *frame_packer_new(void)
{
	ZSTD_CCtx *packer = ZSTD_createCCtx();

	if (!packer)
		abort();
	ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_windowLog, PACKER_WINDOW_BITS);
	ZSTD_CCtx_setParameter(packer, ZSTD_c_hashLog, PACKER_HASH_BITS);
	return packer;
}

static void pack(ZSTD_CCtx *packer, const char *bytes, size_t size, ZSTD_EndDirective how,
		 struct text *out)
{
	ZSTD_inBuffer input = { .src = bytes, .size = size };

	for (size_t left = 1; left > 0;) {
		ZSTD_outBuffer output = { .dst = text_reserve(out, PACK_SIZE), .size = PACK_SIZE };

		left = ZSTD_compressStream2(packer, &output, &input, how);
		if (ZSTD_isError(left)) /* It fails only if memory runs out. */
			abort();
		out->length += output.pos;
	}
}

void frame_pack(ZSTD_CCtx *packer, const struct text *record, size_t head, struct text *out)
{
	ZSTD_CCtx_setPledgedSrcSize(packer, record->length);
	if (head < MIN_BLOCK_SIZE)
		head = 0;
	else
		pack(packer, record->bytes, head, ZSTD_e_flush, out);
	pack(packer, record->bytes + head, record->length - head, ZSTD_e_end, out);
}

void cursor_clear(struct cursor *cursor)
{
	text_clear(&cursor->record);
	text_clear(&cursor->window);
	ZSTD_freeDCtx(cursor->unpacker);
}

void cursor_move(struct cursor *cursor, int64_t offset)
{
	cursor->offset = offset;
	cursor->window.length = 0;
	cursor->used = 0;
}

static void advance(struct cursor *cursor, size_t size)
{
	cursor->offset += size;
	cursor->used += size;
}

ssize_t cursor_peek(struct cursor *cursor, size_t size, const char **bytes)
{
	struct text *window = &cursor->window;
	ssize_t got = 1;

	while (got > 0 && window->length - cursor->used < size) {
		if (cursor->used > 0) {
			window->length -= cursor->used;
			memmove(window->bytes, window->bytes + cursor->used, window->length);
			cursor->used = 0;
		}
		got = stream_read(cursor->stream, text_reserve(window, READ_SIZE), READ_SIZE,
				  cursor->offset + window->length);
		if (got > 0)
			window->length += got;
	}
	*bytes = window->bytes + cursor->used;
	return got < 0 ? got : (ssize_t)(window->length - cursor->used);
}

static int unpack(struct cursor *cursor, const char *frame, size_t frame_size, size_t limit)
{
	unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);

	if (size == 0 || size > limit || !(frame[DESCRIPTOR_AT] & HAS_CHECKSUM))
		return FRAME_BAD;
	if (!cursor->unpacker && !(cursor->unpacker = ZSTD_createDCtx()))
		abort();
	cursor->record.length = 0;
	if (ZSTD_decompressDCtx(cursor->unpacker, text_reserve(&cursor->record, size), size, frame,
				frame_size) != size)
		return FRAME_BAD;
	cursor->record.length = size;
	advance(cursor, frame_size);
	return FRAME_RECORD;
}

/* Returns whether `bytes` and `whole` are equal up to the shorter of their sizes. */
static bool begins(const char *bytes, size_t size, const char *whole, size_t whole_size)
{
	return memcmp(bytes, whole, size < whole_size ? size : whole_size) == 0;
}

/* Parses the `held` bytes that have been read ahead. Returns FRAME_NONE if it needs more. */
static int parse(struct cursor *cursor, const char *bytes, size_t held, size_t limit)
{
	size_t size;

	if (begins(bytes, held, MARK, MARK_SIZE)) {
		if (held < MARK_SIZE)
			return FRAME_NONE;
		advance(cursor, MARK_SIZE);
		return FRAME_MARK;
	}
	if (!begins(bytes, held, FRAME_MAGIC, DESCRIPTOR_AT))
		return FRAME_BAD;
	if (held <= DESCRIPTOR_AT)
		return FRAME_NONE;
	size = ZSTD_findFrameCompressedSize(bytes, held);
	if (!ZSTD_isError(size))
		return unpack(cursor, bytes, size, limit);
	if (ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong)
		return FRAME_BAD;
	if (held < HEADER_SIZE_LIMIT)
		return FRAME_NONE;
	size = ZSTD_getFrameContentSize(bytes, held);
	return size > limit || held > ZSTD_compressBound(size) ? FRAME_BAD : FRAME_NONE;
}

int cursor_next(struct cursor *cursor, size_t limit)
{
	for (size_t needed = 1;;) {
		const char *bytes;
		ssize_t held = cursor_peek(cursor, needed, &bytes);
		int frame;

		if (held < 0)
			return held == -ESTALE ? FRAME_BAD : (int)held;
		if ((size_t)held < needed)
			return FRAME_NONE;
		frame = parse(cursor, bytes, held, limit);
		if (frame != FRAME_NONE)
			return frame;
		needed = held + 1;
	}
}

int cursor_find_mark(struct cursor *cursor, int64_t end)
{
	if (cursor->offset < stream_start(cursor->stream))
		cursor_move(cursor, stream_start(cursor->stream));
	while (cursor->offset < end) {
		const char *bytes;
		ssize_t held = cursor_peek(cursor, MARK_SIZE, &bytes);
		const char *mark;

		if (held < MARK_SIZE)
			return held < 0 ? (int)held : FRAME_NONE;
		mark = memmem(bytes, held, MARK, MARK_SIZE);
		advance(cursor, mark ? mark - bytes : held - MARK_SIZE + 1);
		if (mark && cursor->offset < end) {
			advance(cursor, MARK_SIZE);
			return FRAME_MARK;
		}
	}
	return FRAME_NONE;
}

/* Finds the first segment whose mark starts at or after `start` and before `end`. */
static bool first_segment_in(struct cursor *cursor, uint64_t recording, int64_t start, int64_t end,
			     struct segment *found)
{
	cursor_move(cursor, start);
	while (cursor_find_mark(cursor, end) == FRAME_MARK) {
		int64_t offset = cursor->offset - MARK_SIZE;
		struct wire wire;

		if (cursor_next(cursor, KEY_SIZE_LIMIT) != FRAME_RECORD)
			continue;
		wire = wire_over(&cursor->record);
		if (record_get_type(&wire) != RECORD_KEY)
			continue;
		*found = (struct segment){ .offset = offset, .key = record_get_key(&wire) };
		if (!wire.bad && found->key.recording == recording)
			return true;
	}
	return false;
}

bool segment_find(struct cursor *cursor, uint64_t recording, enum axis axis, int64_t value,
		  struct segment *found)
{
	int64_t end = stream_end(cursor->stream);

	if (!first_segment_in(cursor, recording, stream_start(cursor->stream), end, found))
		return false;
	while (timestamp_on_axis(found->key.first, axis) < value &&
	       end - found->offset > MARK_SIZE) {
		int64_t middle = found->offset + (end - found->offset) / 2;
		struct segment later;

		if (first_segment_in(cursor, recording, middle, end, &later) &&
		    timestamp_on_axis(later.key.first, axis) <= value)
			*found = later;
		else
			end = middle;
	}
	return true;
}

void segment_last_timestamp(struct cursor *cursor, uint64_t recording, struct timestamp *last)
{
	struct segment segment;
	int64_t most = INT64_MAX;
	bool found = false;

	/* If the file was truncated, its last segment may have no snapshot. */
	while (!found && segment_find(cursor, recording, BY_NUMBER, most, &segment) &&
	       segment.key.first.number <= most) {
		cursor_move(cursor, segment.offset + MARK_SIZE);
		while (cursor_next(cursor, RECORD_SIZE_LIMIT) == FRAME_RECORD) {
			struct wire wire = wire_over(&cursor->record);

			if (record_get_type(&wire) == RECORD_SNAPSHOT) {
				*last = record_get_timestamp(&wire, segment.key.first);
				found = true;
			}
		}
		most = segment.key.first.number - 1;
	}
}

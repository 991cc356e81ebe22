#include "backend/record/segments.h"

#include "backend/record/records.h"

/* The first segment that starts from `start` on, but before `end`. */
static bool probe(struct cursor *cursor, uint64_t recording, int64_t start, int64_t end,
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

	if (!probe(cursor, recording, stream_start(cursor->stream), end, found))
		return false;
	while (timestamp_on_axis(found->key.first, axis) < value &&
	       end - found->offset > MARK_SIZE) {
		int64_t middle = found->offset + (end - found->offset) / 2;
		struct segment later;

		if (probe(cursor, recording, middle, end, &later) &&
		    timestamp_on_axis(later.key.first, axis) <= value)
			*found = later;
		else
			end = middle;
	}
	return true;
}

static bool skim(struct cursor *cursor, const struct segment *segment, struct timestamp *last)
{
	bool any = false;

	cursor_move(cursor, segment->offset + MARK_SIZE);
	while (cursor_next(cursor, RECORD_SIZE_LIMIT) == FRAME_RECORD) {
		struct wire wire = wire_over(&cursor->record);

		if (record_get_type(&wire) == RECORD_SNAPSHOT) {
			*last = record_get_timestamp(&wire, segment->key.first);
			any = true;
		}
	}
	return any;
}

bool segment_last_timestamp(struct cursor *cursor, uint64_t recording, struct timestamp *last)
{
	struct segment segment;

	/* A cut may have left the last segment without a snapshot. */
	for (int64_t most = INT64_MAX; segment_find(cursor, recording, BY_NUMBER, most, &segment) &&
				       segment.key.first.number <= most;
	     most = segment.key.first.number - 1)
		if (skim(cursor, &segment, last))
			return true;
	return false;
}

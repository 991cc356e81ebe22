#include "backend/record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/record/metrics_record.h"
#include "backend/record/processes_record.h"
#include "backend/record/readings.h"
#include "backend/record/records.h"

/* This says how much of a segment has been read. Each record depends on those before it. */
enum reader_stage { STAGE_LOST, STAGE_MARK, STAGE_KEY, STAGE_MACHINE, STAGE_PLAN, STAGE_ENDED };

struct reader {
	struct stream own; /* set if reader_open() opened the stream */
	struct cursor cursor;
	enum reader_stage stage;
	struct segment_key key;
	struct readings readings;
	struct timestamp timestamp; /* the time of the snapshot in `readings` */
	bool fresh;		    /* That snapshot has not been returned yet. */
	int64_t next_number;	    /* the number that the next snapshot must have, or -1 for any */
	enum axis axis;		    /* Snapshots before `goal` on this axis are skipped. */
	int64_t goal;

	struct snapshot_notes notes;
	struct process_table processes;
	struct process_table spare; /* The next table is decoded here, as it refers to the last. */

	struct machine *first_machine;
	struct text metrics_record;

	/* If a segment repeats these records, the reader keeps the same machine and plan. */
	struct machine *machine;
	struct text machine_record;
	struct plan *plan;
	struct text plan_record;

	int64_t damage_at; /* These are the offsets of the first fault of each kind, or -1. */
	int64_t truncated_at;
	int64_t trailing_at;
};

static void keep_record(struct reader *reader, struct text *copy)
{
	copy->length = 0;
	text_add_bytes(copy, reader->cursor.record.bytes, reader->cursor.record.length);
}

static bool repeats(const struct reader *reader, const struct text *copy)
{
	const struct text *record = &reader->cursor.record;

	return copy->length == record->length &&
	       memcmp(copy->bytes, record->bytes, copy->length) == 0;
}

static void note_damage(struct reader *reader, int64_t offset)
{
	if (reader->damage_at < 0 || offset < reader->damage_at)
		reader->damage_at = offset;
}

/* Each take_*() function decodes one type of record, and returns false if it is damaged. */
static bool take_key(struct reader *reader, struct wire *wire)
{
	struct segment_key key = record_get_key(wire);

	if (wire->bad || reader->stage != STAGE_MARK || key.first.number < reader->next_number)
		return false;
	if (reader->first_machine && key.recording != reader->key.recording)
		return false;
	if (reader->next_number >= 0 && key.first.number > reader->next_number)
		note_damage(reader, reader->cursor.offset);
	reader->key = key;
	reader->next_number = key.first.number;
	reader->stage = STAGE_KEY;
	return true;
}

static bool take_metrics(struct reader *reader, struct wire *wire)
{
	if (reader->first_machine)
		return true;
	reader->metrics_record.length = 0;
	if (!metrics_record_is_valid(*wire))
		return false;
	text_add_bytes(&reader->metrics_record, wire->at, wire->left);
	return true;
}

static bool take_machine(struct reader *reader, struct wire *wire)
{
	if (!repeats(reader, &reader->machine_record)) {
		struct machine *machine = record_get_machine(wire);

		if (!machine)
			return false;
		machine_unref(reader->machine);
		reader->machine = machine;
		keep_record(reader, &reader->machine_record);
		reader->plan_record.length = 0;
	}
	reader->stage = STAGE_MACHINE;
	return true;
}

static bool take_plan(struct reader *reader, struct wire *wire)
{
	if (!repeats(reader, &reader->plan_record)) {
		struct plan *plan = record_get_plan(wire, reader->machine);

		if (!plan)
			return false;
		plan_unref(reader->plan);
		reader->plan = plan;
		busiest_begin(&reader->processes, &(struct process_table){ 0 });
		keep_record(reader, &reader->plan_record);
	}
	readings_restart(&reader->readings, reader->plan);
	reader->stage = STAGE_PLAN;
	return true;
}

static void take_notes(struct reader *reader, struct wire *wire, struct timestamp timestamp)
{
	struct process_table table = reader->spare;

	reader->notes = (struct snapshot_notes){ .command_lines = true };
	if (wire->left == 0)
		return;
	reader->notes.marks = wire_get(wire, UINT64_MAX);
	if (!wire_get(wire, 1))
		return;
	processes_record_get(wire, &table, &reader->processes);
	table.number = (uint64_t)timestamp.monotonic_ns;
	table.realtime_ns = timestamp.realtime_ns;
	reader->spare = wire->bad ? table : reader->processes;
	if (wire->bad)
		return;
	reader->processes = table;
	reader->notes.processes = &reader->processes;
}

static bool take_snapshot(struct reader *reader, struct wire *wire)
{
	struct timestamp timestamp = record_get_timestamp(wire, reader->key.first);

	if (timestamp.number != reader->next_number ||
	    timestamp.monotonic_ns < reader->timestamp.monotonic_ns)
		return false;
	readings_get(&reader->readings, wire);
	take_notes(reader, wire, timestamp);
	if (wire->bad)
		return false;
	reader->timestamp = timestamp;
	reader->next_number++;
	reader->fresh = timestamp_on_axis(timestamp, reader->axis) >= reader->goal;
	return true;
}

/* Returns FRAME_RECORD, FRAME_BAD, or -EPROTO for a required record of an unknown type. */
static int take_record(struct reader *reader)
{
	struct wire wire = wire_over(&reader->cursor.record);
	int type = record_get_type(&wire);
	const char *bytes;
	bool ok;

	switch (type) {
	case RECORD_KEY:
		ok = take_key(reader, &wire);
		break;
	case RECORD_METRICS:
		ok = reader->stage >= STAGE_KEY && take_metrics(reader, &wire);
		break;
	case RECORD_MACHINE:
		ok = reader->stage >= STAGE_KEY && take_machine(reader, &wire);
		break;
	case RECORD_PLAN:
		ok = reader->stage >= STAGE_MACHINE && take_plan(reader, &wire);
		break;
	case RECORD_SNAPSHOT:
		ok = reader->stage >= STAGE_PLAN && take_snapshot(reader, &wire);
		break;
	case RECORD_END:
		if (reader->stage < STAGE_PLAN)
			return FRAME_BAD;
		if (cursor_peek(&reader->cursor, 1, &bytes) > 0)
			reader->trailing_at = reader->cursor.offset;
		reader->truncated_at = -1;
		reader->stage = STAGE_ENDED;
		return FRAME_RECORD;
	default:
		return type >= RECORD_OPTIONAL ? FRAME_RECORD : -EPROTO;
	}
	return ok ? FRAME_RECORD : FRAME_BAD;
}

/* A frame that runs past the end means truncation. If a segment follows, its size is damaged. */
static int check_truncation(struct reader *reader)
{
	int64_t offset = reader->cursor.offset;
	int frame = cursor_find_mark(&reader->cursor, INT64_MAX);

	if (frame == FRAME_MARK) {
		note_damage(reader, offset);
	} else if (frame == FRAME_NONE) {
		reader->truncated_at = offset;
		if (reader->cursor.stream->kind == STREAM_PIPE)
			reader->stage = STAGE_ENDED;
		else
			cursor_move(&reader->cursor, offset);
	}
	return frame;
}

/* Reads one frame. Returns a frame_result or -errno. */
static int step(struct reader *reader)
{
	int64_t offset = reader->cursor.offset;
	int frame;

	if (reader->stage == STAGE_ENDED)
		return FRAME_NONE;
	if (reader->stage == STAGE_LOST)
		frame = cursor_find_mark(&reader->cursor, INT64_MAX);
	else if ((frame = cursor_next(&reader->cursor, RECORD_SIZE_LIMIT)) == FRAME_NONE)
		frame = check_truncation(reader);
	if (frame == FRAME_RECORD)
		frame = take_record(reader);
	if (frame == FRAME_MARK)
		reader->stage = STAGE_MARK;
	if (frame == FRAME_BAD) {
		note_damage(reader, offset);
		reader->stage = STAGE_LOST;
	}
	return frame;
}

static int cannot_read(const struct stream *stream, int code, struct error *err)
{
	if (code == -EPROTO)
		return error_set(err, code,
				 "%s holds a kind of record that needs a newer uncoretop",
				 stream->name);
	return error_set(err, code, "cannot read %s: %s", stream->name, strerror(-code));
}

/* Reads until there is a snapshot to return. The result is the same as reader_next()'s. */
static int fetch(struct reader *reader, struct error *err)
{
	while (!reader->fresh) {
		int frame = step(reader);

		if (frame == FRAME_NONE)
			return SOURCE_END;
		if (frame == -EAGAIN)
			return 0;
		if (frame < 0)
			return cannot_read(reader->cursor.stream, frame, err);
	}
	return 1;
}

int reader_next(struct reader *reader, struct snapshot *snapshot, struct error *err)
{
	int status = fetch(reader, err);

	if (status <= 0)
		return status;
	reader->fresh = false;
	snapshot_copy(snapshot, &(struct snapshot){ .plan = reader->plan,
						    .monotonic_ns = reader->timestamp.monotonic_ns,
						    .realtime_ns = reader->timestamp.realtime_ns,
						    .words = reader->readings.words });
	return 1;
}

static void wait_for_input(const struct stream *stream)
{
	poll(&(struct pollfd){ .fd = stream->fd, .events = POLLIN }, 1, -1);
}

static int check_mark(struct reader *reader, struct error *err)
{
	const struct stream *stream = reader->cursor.stream;
	const char *mark;
	ssize_t held;

	while ((held = cursor_peek(&reader->cursor, MARK_SIZE, &mark)) == -EAGAIN)
		wait_for_input(stream);
	if (held < 0)
		return cannot_read(stream, (int)held, err);
	if (held == 0)
		return error_set(err, -EBADMSG, "%s is empty", stream->name);
	if (memcmp(mark, MARK, held < MARK_SIZE ? held : MARK_SIZE) == 0)
		return 0;
	if (held >= MARK_SIZE && memcmp(mark, MARK_MAGIC, MARK_MAGIC_SIZE) == 0)
		return error_set(err, -EPROTO,
				 "%s is in format version %d, and this uncoretop reads version %d: "
				 "use a newer uncoretop",
				 stream->name,
				 (uint8_t)mark[MARK_MAGIC_SIZE] | (uint8_t)mark[MARK_MAGIC_SIZE + 1]
									  << 8,
				 FORMAT_VERSION);
	if (memmem(mark, held, "uncoretop\r\n", strlen("uncoretop\r\n")))
		return error_set(err, -EBADMSG,
				 "%s was corrupted by a text-mode transfer, such as ssh -t",
				 stream->name);
	return error_set(err, -EBADMSG, "%s is not an uncoretop recording", stream->name);
}

static struct reader *start(struct reader *reader, const struct stream *stream, struct error *err)
{
	int status;

	reader->cursor.stream = stream;
	reader->stage = stream->kind == STREAM_RING ? STAGE_LOST : STAGE_MARK;
	reader->next_number = reader->damage_at = reader->truncated_at = reader->trailing_at = -1;
	status = stream->kind == STREAM_RING ? 0 : check_mark(reader, err);
	while (status == 0 && (status = fetch(reader, err)) == 0)
		wait_for_input(stream);
	if (status > 0) {
		reader->first_machine = machine_ref(reader->machine);
		return reader;
	}
	if (status == SOURCE_END && reader->damage_at >= 0)
		error_fill(err, -EBADMSG,
			   "%s is damaged at byte %" PRId64 ", and has no complete snapshot",
			   stream->name, reader->damage_at);
	else if (status == SOURCE_END)
		error_fill(err, -EBADMSG, "%s was cut off before its first snapshot", stream->name);
	reader_close(reader);
	return NULL;
}

struct reader *reader_open_stream(const struct stream *stream, struct error *err)
{
	return start(xcalloc(1, sizeof(struct reader)), stream, err);
}

struct reader *reader_open(const char *path, struct error *err)
{
	bool standard = strcmp(path, "-") == 0;
	int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
			  : file_open_input(path);
	struct reader *reader;

	if (fd < 0) {
		cannot_read(&(struct stream){ .name = path }, standard ? -errno : fd, err);
		return NULL;
	}
	reader = xcalloc(1, sizeof(*reader));
	reader->own = stream_of_descriptor(fd, xstrdup(standard ? "standard input" : path));
	return start(reader, &reader->own, err);
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	if (reader->own.name) {
		close(reader->own.fd);
		free((char *)reader->own.name);
	}
	cursor_clear(&reader->cursor);
	readings_clear(&reader->readings);
	process_table_clear(&reader->processes);
	process_table_clear(&reader->spare);
	plan_unref(reader->plan);
	machine_unref(reader->machine);
	machine_unref(reader->first_machine);
	text_clear(&reader->metrics_record);
	text_clear(&reader->machine_record);
	text_clear(&reader->plan_record);
	free(reader);
}

const struct stream *reader_stream(const struct reader *reader)
{
	return reader->cursor.stream;
}

struct machine *reader_machine(const struct reader *reader)
{
	return reader->first_machine;
}

void reader_recorded_metrics(const struct reader *reader, struct catalog *catalog,
			     struct metric_set *metrics, struct warnings *warnings)
{
	metrics_record_get(wire_over(&reader->metrics_record), catalog, metrics, warnings);
}

struct timestamp reader_timestamp(const struct reader *reader)
{
	return reader->timestamp;
}

const struct process_table *reader_processes(const struct reader *reader)
{
	return &reader->processes;
}

struct snapshot_notes reader_notes(const struct reader *reader)
{
	return reader->notes;
}

bool reader_faults(const struct reader *reader, struct warnings *warnings)
{
	const char *name = reader->cursor.stream->name;

	if (reader->damage_at >= 0)
		warnings_add(warnings,
			     "%s is damaged at byte %" PRId64 "; what cannot be read is left out",
			     name, reader->damage_at);
	if (reader->truncated_at >= 0)
		warnings_add(warnings,
			     "%s ends early, at byte %" PRId64
			     ": its tail was cut off, or is still being written",
			     name, reader->truncated_at);
	if (reader->trailing_at >= 0)
		warnings_add(warnings,
			     "the recording in %s ends at byte %" PRId64
			     "; what follows is left out",
			     name, reader->trailing_at);
	return reader->damage_at >= 0 || reader->trailing_at >= 0;
}

void reader_seek(struct reader *reader, enum axis axis, int64_t value)
{
	struct segment segment;
	bool found = segment_find(&reader->cursor, reader->key.recording, axis, value, &segment);

	cursor_move(&reader->cursor, found ? segment.offset : 0);
	reader->stage = STAGE_LOST;
	reader->timestamp = (struct timestamp){ 0 };
	busiest_begin(&reader->processes, &(struct process_table){ 0 });
	reader->fresh = false;
	reader->next_number = -1;
	reader->axis = axis;
	reader->goal = value;
}

struct extent reader_extent(const struct reader *reader)
{
	struct cursor cursor = { .stream = reader->cursor.stream };
	struct extent extent = { 0 };
	struct segment first;

	if (segment_find(&cursor, reader->key.recording, BY_NUMBER, 0, &first)) {
		extent.first = extent.last = first.key.first;
		segment_last_timestamp(&cursor, reader->key.recording, &extent.last);
	}
	cursor_clear(&cursor);
	return extent;
}

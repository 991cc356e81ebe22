#include "backend/record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/record/decoder.h"
#include "backend/record/metrics_record.h"

/* A frame that runs past the end means truncation. If a segment follows, its size is damaged. */
static int check_truncation(struct reader *reader)
{
	int64_t offset = reader->cursor.offset;
	int frame = cursor_find_mark(&reader->cursor, INT64_MAX);

	if (frame == FRAME_MARK) {
		decoder_note_damage(reader, offset);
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
		frame = decoder_take_record(reader);
	if (frame == FRAME_MARK)
		reader->stage = STAGE_MARK;
	if (frame == FRAME_BAD) {
		decoder_note_damage(reader, offset);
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

/* Moves to the start of one of a folder's files. It may have been deleted since the listing. */
static void open_file(struct reader *reader, size_t index)
{
	const struct stream *stream = reader->stream;
	char name[FILE_NAME_SIZE];

	if (reader->file.name && reader->file.fd >= 0)
		close(reader->file.fd);
	reader->file_index = index;
	reader->listed = stream->folder->files[index];
	reader->file_name.length = 0;
	text_printf(&reader->file_name, "%s%s%s", stream->name,
		    stream->name[strlen(stream->name) - 1] == '/' ? "" : "/",
		    folder_file_name(name, reader->listed.sequence));
	reader->file = (struct stream){
		.kind = STREAM_FILE,
		.name = reader->file_name.bytes,
		.fd = folder_open_file(stream->folder->fd, reader->listed.sequence),
	};
	if (reader->file.fd < 0 && reader->file.fd != -ENOENT)
		cannot_read(&reader->file, reader->file.fd, &reader->left_out);
	cursor_move(&reader->cursor, 0);
	reader->key.recording = reader->listed.recording;
	reader->next_number = -1;
	reader->stage = reader->file.fd < 0 ? STAGE_ENDED : STAGE_MARK;
}

/* Handles the end of a file. Returns false if there is nothing more to read. */
static bool continue_in_folder(struct reader *reader)
{
	struct folder *folder = reader->stream->folder;

	if (!folder)
		return false;
	if (reader->file_index + 1 < folder->count) {
		open_file(reader, reader->file_index + 1);
		return true;
	}
	/* If there is a newer file now, this one may have grown first, so it is read again. */
	folder_refresh(folder);
	return reader->file_index + 1 < folder->count;
}

/* Reads until there is a snapshot to return. The result is the same as reader_next()'s. */
static int fetch(struct reader *reader, struct error *err)
{
	while (!reader->fresh) {
		int frame = step(reader);

		if (frame < 0 && reader->stream->folder) {
			cannot_read(&reader->file, frame, &reader->left_out);
			reader->stage = STAGE_ENDED;
			continue;
		}
		if (frame == FRAME_NONE && !continue_in_folder(reader))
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
	if (reader->stream->stop.number > 0 &&
	    reader->timestamp.number > reader->stream->stop.number)
		return SOURCE_END;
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

int reader_wait_next(struct reader *reader, struct snapshot *snapshot, struct error *err)
{
	int status;

	while ((status = reader_next(reader, snapshot, err)) == 0)
		wait_for_input(reader->stream);
	return status;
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

/* Takes the machine and the metrics from the newest file that works, and goes to the oldest. */
static struct reader *start_folder(struct reader *reader, struct error *err)
{
	const struct folder *folder = reader->stream->folder;
	struct warnings faults = { 0 };

	reader->cursor.stream = &reader->file;
	for (size_t i = folder->count; i-- > folder->first;) {
		open_file(reader, i);
		if (fetch(reader, err) > 0) {
			reader->first_machine = machine_ref(reader->machine);
			reader_seek(reader, BY_NUMBER, 0);
			return reader;
		}
	}
	if (reader_faults(reader, &faults))
		error_fill(err, -EBADMSG, "%s", faults.texts[0]);
	else
		error_fill(err, -ENODATA,
			   "%s is a folder with no history from 'uncoretop record' in it",
			   reader->stream->name);
	warnings_clear(&faults);
	reader_close(reader);
	return NULL;
}

static struct reader *start(struct reader *reader, const struct stream *stream, struct error *err)
{
	int status;

	reader->stream = reader->cursor.stream = stream;
	reader->stage = stream->kind == STREAM_RING ? STAGE_LOST : STAGE_MARK;
	reader->next_number = reader->damage_at = reader->truncated_at = reader->trailing_at = -1;
	if (stream->folder)
		return start_folder(reader, err);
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
	struct stat status;

	if (fd < 0) {
		cannot_read(&(struct stream){ .name = path }, standard ? -errno : fd, err);
		return NULL;
	}
	reader = xcalloc(1, sizeof(*reader));
	reader->own = stream_of_descriptor(fd, xstrdup(standard ? "standard input" : path));
	if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
		reader->own.kind = STREAM_FOLDER;
		reader->own.folder = xmemdup(&(struct folder){ .fd = fd }, sizeof(struct folder));
		folder_refresh(reader->own.folder);
	}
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
	if (reader->own.folder)
		folder_clear(reader->own.folder);
	free(reader->own.folder);
	if (reader->file.name && reader->file.fd >= 0)
		close(reader->file.fd);
	text_clear(&reader->file_name);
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
	return reader->stream;
}

struct machine *reader_machine(const struct reader *reader)
{
	return reader->first_machine;
}

bool reader_accepts(const struct reader *reader, const struct machine *machine)
{
	const struct machine *own = reader->first_machine;

	return machine->origin == own->origin && machine->family == own->family &&
	       machine->model == own->model;
}

const struct text *reader_metrics_record(const struct reader *reader)
{
	return &reader->metrics_record;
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

/* A file that ends early is normal in a folder, where a kill or a reboot leaves one. */
static bool folder_faults(const struct reader *reader, struct warnings *warnings)
{
	const struct folder *folder = reader->stream->folder;
	char name[FILE_NAME_SIZE];

	if (reader->left_out.code)
		warnings_add(warnings, "%s", reader->left_out.text);
	for (size_t i = 0; i < folder->other_count; i++) {
		int error = folder->others[i].error;

		if (!error)
			continue;
		warnings_add(warnings, "%s in %s is left out: %s",
			     folder_file_name(name, folder->others[i].sequence),
			     reader->stream->name,
			     error == -EBADMSG	? "it is damaged, or not a recording"
			     : error == -EPROTO ? "it needs a newer uncoretop"
						: strerror(-error));
		return true;
	}
	return reader->left_out.code != 0;
}

bool reader_faults(const struct reader *reader, struct warnings *warnings)
{
	const char *name = reader->stream->name;

	if (reader->stream->folder)
		return folder_faults(reader, warnings);
	if (reader->damage_at >= 0)
		warnings_add(warnings, DAMAGE_MESSAGE, name, reader->damage_at);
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
	struct segment segment = { 0 };
	int64_t in_file = MIN(MAX(value, 0), TIMESTAMP_LIMIT);

	if (reader->stream->folder)
		open_file(reader, folder_find(reader->stream->folder, axis, value));
	in_file -= axis == BY_NUMBER ? reader->listed.number_shift : reader->listed.ns_shift;
	if (reader->file.fd >= 0) {
		if (!segment_find(&reader->cursor, reader->key.recording, axis, in_file, &segment))
			segment.offset = 0;
		cursor_move(&reader->cursor, segment.offset);
		reader->stage = STAGE_LOST;
	}
	reader->timestamp = (struct timestamp){ 0 };
	busiest_begin(&reader->processes, &(struct process_table){ 0 });
	reader->fresh = false;
	reader->next_number = -1;
	reader->axis = axis;
	reader->goal = value;
}

void reader_stop_at(struct reader *reader, struct timestamp last)
{
	reader->own.stop = last;
}

struct extent reader_extent(const struct reader *reader)
{
	struct cursor cursor = { .stream = reader->cursor.stream };
	struct extent extent = { 0 };
	struct folder *folder = reader->stream->folder;
	struct segment first;

	if (folder) {
		folder_refresh(folder);
		extent.first = folder->files[folder->first].extent.first;
		extent.last = folder->files[folder->count - 1].extent.last;
	} else if (segment_find(&cursor, reader->key.recording, BY_NUMBER, 0, &first)) {
		extent.first = extent.last = first.key.first;
		segment_last_timestamp(&cursor, reader->key.recording, &extent.last);
	}
	if (reader->stream->stop.number > 0)
		extent.last = reader->stream->stop;
	cursor_clear(&cursor);
	return extent;
}

#include "backend/record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/record/records.h"

#define NAME_PREFIX "history-"

/* If the wall clock went back between two runs, they are placed this far apart. */
#define LEAST_GAP_NS NS_PER_MS

enum { END_FRAME_LIMIT = 128 }; /* bytes */

const char *folder_file_name(char name[FILE_NAME_SIZE], uint64_t sequence)
{
	snprintf(name, FILE_NAME_SIZE, NAME_PREFIX "%08" PRIu64 ".ucr", sequence);
	return name;
}

/* Returns the number in a name that folder_file_name() could have made, or else 0. */
static uint64_t sequence_of(const char *name)
{
	const char *digits = after_prefix(name, NAME_PREFIX);
	uint64_t sequence = digits ? strtoull(digits, NULL, 10) : 0;
	char exact[FILE_NAME_SIZE];

	if (sequence > INT64_MAX || strcmp(name, folder_file_name(exact, sequence)) != 0)
		return 0;
	return sequence;
}

bool folder_reserves_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return sequence_of(slash ? slash + 1 : path) > 0;
}

int folder_open_file(int folder_fd, uint64_t sequence)
{
	char name[FILE_NAME_SIZE];
	int fd = openat(folder_fd, folder_file_name(name, sequence),
			O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	struct stat status;

	if (fd < 0)
		return -errno;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		return fd;
	close(fd);
	return -EBADMSG;
}

int folder_create_file(int folder_fd, const char *name)
{
	int fd = openat(folder_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd < 0 ? -errno : fd;
}

/* Reads the end record, which saves searching the file for its last snapshot. */
static bool read_end(struct cursor *cursor, struct folder_file *file)
{
	for (int64_t at = MAX(file->size - END_FRAME_LIMIT, 0); at < file->size; at++) {
		const char *bytes, *frame;
		struct wire wire;
		ssize_t held;

		cursor_move(cursor, at);
		held = cursor_peek(cursor, 1, &bytes);
		frame = held > 0 ? memmem(bytes, held, FRAME_MAGIC, strlen(FRAME_MAGIC)) : NULL;
		if (!frame)
			break;
		at += frame - bytes;
		cursor_move(cursor, at);
		if (cursor_next(cursor, KEY_SIZE_LIMIT) != FRAME_RECORD)
			continue;
		wire = wire_over(&cursor->record);
		if (record_get_type(&wire) != RECORD_END)
			continue;
		file->extent.last = record_get_timestamp(&wire, file->extent.first);
		file->step_ns = (int64_t)wire_get(&wire, INT64_MAX);
		return !wire.bad;
	}
	return false;
}

/* Returns the file number that follows the version in the rest of a key, or else 0. */
static uint64_t sequence_in_key(struct wire rest)
{
	wire_get_string(&rest);
	return wire_get(&rest, INT64_MAX);
}

/* Fills in all but the shifts. Returns false if the file holds no snapshot. */
static bool read_extent(struct cursor *cursor, struct folder_file *file)
{
	struct segment_key key;
	struct wire wire;
	const char *mark;
	ssize_t held;

	cursor_move(cursor, 0);
	held = cursor_peek(cursor, MARK_SIZE, &mark);
	if (held < 0)
		file->error = (int)held;
	else if (memcmp(mark, MARK, MIN(held, MARK_SIZE)) != 0)
		file->error = memcmp(mark, MARK, MIN(held, MARK_MAGIC_SIZE)) ? -EBADMSG : -EPROTO;
	/* A kill can leave a file that ends before its key, and so holds nothing. */
	file->ours = !file->error;
	if (file->error || cursor_next(cursor, 0) != FRAME_MARK)
		return false;
	switch (cursor_next(cursor, KEY_SIZE_LIMIT)) {
	case FRAME_RECORD:
		break;
	case FRAME_NONE:
		return false;
	default:
		file->ours = false;
		file->error = -EBADMSG;
		return false;
	}
	wire = wire_over(&cursor->record);
	wire.bad = record_get_type(&wire) != RECORD_KEY;
	key = record_get_key(&wire);
	file->ours = sequence_in_key(wire) == file->sequence;
	file->recording = key.recording;
	file->extent.first = key.first;
	if (wire.bad || read_end(cursor, file))
		return !wire.bad;
	file->extent.last.number = -1;
	segment_last_timestamp(cursor, key.recording, &file->extent.last);
	return file->extent.last.number >= key.first.number &&
	       file->extent.last.monotonic_ns >= key.first.monotonic_ns;
}

static bool describe(const struct folder *folder, struct cursor *cursor, struct folder_file *file)
{
	struct stream stream = { .kind = STREAM_FILE,
				 .fd = folder_open_file(folder->fd, file->sequence) };
	bool usable;

	if (stream.fd < 0) {
		file->error = stream.fd;
		return false;
	}
	cursor->stream = &stream;
	file->size = stream_end(&stream);
	usable = read_extent(cursor, file);
	cursor->stream = NULL;
	close(stream.fd);
	return usable;
}

/* Adds the shifts to the file's extent. Returns false if that exceeds the format's limit. */
static bool shift_extent(struct folder_file *file)
{
	struct extent *extent = &file->extent;

	if (extent->last.number > TIMESTAMP_LIMIT - MAX(file->number_shift, 0) ||
	    extent->last.monotonic_ns > TIMESTAMP_LIMIT - MAX(file->ns_shift, 0)) {
		file->error = -EBADMSG;
		return false;
	}
	extent->first.number += file->number_shift;
	extent->last.number += file->number_shift;
	extent->first.monotonic_ns += file->ns_shift;
	extent->last.monotonic_ns += file->ns_shift;
	return true;
}

/*
 * A file that continues a run starts by repeating the snapshot that ended the one before. After a
 * restart or a reboot, only the wall clock can tell how much time has passed.
 */
static void place_after(struct folder_file *file, const struct folder_file *before)
{
	struct timestamp first = file->extent.first, last = before->extent.last;
	bool continues = first.realtime_ns == last.realtime_ns &&
			 first.monotonic_ns == last.monotonic_ns - before->ns_shift;
	int64_t gap_ns = continues ? 0 : MAX(first.realtime_ns - last.realtime_ns, LEAST_GAP_NS);

	file->number_shift = last.number + !continues - first.number;
	file->ns_shift = last.monotonic_ns + gap_ns - first.monotonic_ns;
}

static int compare_sequences(const void *first, const void *second)
{
	uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;

	return (a > b) - (a < b);
}

static int list_sequences(int folder_fd, uint64_t **sequences, size_t *count)
{
	int fd = openat(folder_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *entries = fd < 0 ? NULL : fdopendir(fd);

	if (!entries)
		return -errno;
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (sequence_of(entry->d_name))
			*APPEND(*sequences, *count) = sequence_of(entry->d_name);
	closedir(entries);
	if (*count > 0)
		qsort(*sequences, *count, sizeof(**sequences), compare_sequences);
	return 0;
}

bool folder_holds(const char *path, const struct stat *file)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	uint64_t *sequences = NULL;
	char name[FILE_NAME_SIZE];
	struct stat listed;
	bool found = false;
	size_t count = 0;

	if (fd < 0)
		return false;
	list_sequences(fd, &sequences, &count);
	for (size_t i = 0; i < count && !found; i++)
		found = fstatat(fd, folder_file_name(name, sequences[i]), &listed, 0) == 0 &&
			listed.st_dev == file->st_dev && listed.st_ino == file->st_ino;
	free(sequences);
	close(fd);
	return found;
}

int folder_refresh(struct folder *folder)
{
	uint64_t known = folder->count ? folder->files[folder->count - 1].sequence : 0;
	struct cursor cursor = { 0 };
	uint64_t *sequences = NULL;
	size_t count = 0;
	int status = list_sequences(folder->fd, &sequences, &count);

	while (folder->other_count > 0 && folder->others[folder->other_count - 1].sequence > known)
		folder->other_count--;
	for (size_t i = 0; i < count; i++) {
		struct folder_file *last = folder->count ? &folder->files[folder->count - 1] : NULL;
		struct folder_file file = { .sequence = sequences[i] };
		bool usable = file.sequence >= known && describe(folder, &cursor, &file);

		if (last && file.sequence <= known) {
			/* The newest file may have grown. */
			file.number_shift = last->number_shift;
			file.ns_shift = last->ns_shift;
			if (usable && shift_extent(&file))
				*last = file;
			continue;
		}
		if (usable && last)
			place_after(&file, last);
		if (usable && shift_extent(&file))
			*APPEND(folder->files, folder->count) = file;
		else if (file.error != -ENOENT)
			*APPEND(folder->others, folder->other_count) = file;
	}
	while (count > 0 && folder->first + 1 < folder->count &&
	       folder->files[folder->first].sequence < sequences[0])
		folder->first++;
	cursor_clear(&cursor);
	free(sequences);
	return status;
}

void folder_clear(struct folder *folder)
{
	free(folder->files);
	free(folder->others);
}

size_t folder_find(const struct folder *folder, enum axis axis, int64_t value)
{
	size_t at = folder->first;

	while (at + 1 < folder->count &&
	       timestamp_on_axis(folder->files[at].extent.last, axis) < value)
		at++;
	return at;
}

/*
 * A folder of recordings, history-00000001.ucr and so on, reads as one recording. Each file numbers
 * its snapshots from 0 and has the monotonic clock of its own boot. This listing gives each file
 * the shifts that make the numbers consecutive and the time rise through the whole folder.
 */
#pragma once

#include <sys/stat.h>

#include "backend/base/error.h"
#include "backend/record/frames.h"

enum { FILE_NAME_SIZE = 40 };

struct folder_file {
	uint64_t sequence; /* the number in its name */
	int64_t size;
	bool ours; /* A recorder created it under this name, so it may thin or delete it. */
	int error; /* -errno if it is not a recording that this version can read */
	uint64_t recording;
	struct extent extent; /* with the shifts added */
	int64_t number_shift;
	int64_t ns_shift;
	int64_t step_ns; /* the interval to which it was thinned, or 0 */
};

/* Set `fd`, which the folder does not own, and zero the rest. Both lists are oldest first. */
struct folder {
	int fd;
	struct folder_file *files;
	size_t count;
	size_t first;		    /* The files before this one have since been deleted. */
	struct folder_file *others; /* those with such a name that hold no snapshot */
	size_t other_count;
};

/* Returns whether a folder would take a file with this path for a part of its history. */
bool folder_reserves_name(const char *path);

/* Lists what has been recorded since the last call. Earlier files keep their index and shifts. */
int folder_refresh(struct folder *folder);
void folder_clear(struct folder *folder);

/* Returns the first file that ends at or after `value`, or else the last. There must be one. */
size_t folder_find(const struct folder *folder, enum axis axis, int64_t value);

/* Returns whether `file` is part of the history in the folder at `path`, under any of its names. */
bool folder_holds(const char *path, const struct stat *file);

const char *folder_file_name(char name[FILE_NAME_SIZE], uint64_t sequence);

/* Opens a regular file of the folder for reading. Returns a descriptor or -errno. */
int folder_open_file(int folder_fd, uint64_t sequence);

/* Creates a file that only its owner can read. Returns a descriptor or -errno. */
int folder_create_file(int folder_fd, const char *name);

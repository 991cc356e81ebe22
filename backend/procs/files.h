/* Reads /proc and the cgroup files, either from this machine or as the demo simulates them. */
#pragma once

#include "backend/base/text.h"
#include "backend/kernel/kernel.h"

struct proc_files;

struct proc_files_ops {
	/* Replaces `text` with up to `limit` bytes of a file. Returns false if it is unreadable. */
	bool (*read)(struct proc_files *files, const char *path, size_t limit, struct text *text);
	/* Replaces `ids` with the numeric names in a directory, as an array of int. */
	void (*list)(struct proc_files *files, const char *path, struct text *ids);
	/* Returns the name of a process's user, or "?". The string lasts as long as `files`. */
	const char *(*owner)(struct proc_files *files, int pid);
	void (*free)(struct proc_files *files);
};

struct proc_files {
	const struct proc_files_ops *ops;
};

/* Returns the files below `root`, which is "" for this machine and must outlive the result. */
struct proc_files *proc_files_below(const char *root);

/* A reader reuses one buffer for every file. Initialize it by setting `files` alone. */
struct proc_reader {
	struct proc_files *files;
	struct text text;
};

/* Returns up to `limit` bytes of a file, valid until the next read, or NULL if it is unreadable. */
PRINTF_LIKE(3, 4)
char *proc_read(struct proc_reader *reader, size_t limit, const char *format, ...);

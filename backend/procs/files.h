/* The files that tell of processes: the host's, or those that the demo makes up. */
#pragma once

#include "backend/base/text.h"
#include "backend/kernel/kernel.h"

struct proc_files;

struct proc_files_ops {
	/* Replaces `text` with up to `limit` bytes of a file. False if it cannot be read. */
	bool (*read)(struct proc_files *files, const char *path, size_t limit, struct text *text);
	/* Replaces `ids` with the numbers among a folder's names, as an array of int. */
	void (*list)(struct proc_files *files, const char *path, struct text *ids);
	/* The name of the user that a process runs as, or "?". It lasts as long as `files`. */
	const char *(*owner)(struct proc_files *files, int pid);
	void (*free)(struct proc_files *files);
};

struct proc_files {
	const struct proc_files_ops *ops;
};

/* Those below `root`, which is "" for the host and must outlast them. */
struct proc_files *proc_files_below(const char *root);

/* Processes that account for what the simulated server's CPUs do. Both must outlast them. */
struct proc_files *proc_files_simulated(struct kernel *simulator, const struct machine *machine);

/* Set `files` and zero the rest. */
struct proc_reader {
	struct proc_files *files;
	struct text text;
};

/* The start of a file, until the next read; NULL if it cannot be read. */
PRINTF_LIKE(3, 4)
char *proc_read(struct proc_reader *reader, size_t limit, const char *format, ...);

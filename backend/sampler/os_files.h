/* Reads a plan's os_counters. Each file stays open, and is read once per snapshot. */
#pragma once

#include "backend/base/text.h"
#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"

/* Initialize this by setting `kernel` and zeroing the rest. */
struct os_files {
	struct kernel *kernel;
	struct os_source *sources;
	size_t count;
	struct text text;
};

/* Adds to `descriptors[i]` the number of files that event i of the plan would open. */
void os_files_count(const struct plan *plan, size_t *descriptors);

/* A file that cannot be opened sets its event's `open_error`. `plan` must outlive the files. */
void os_files_open(struct os_files *files, struct plan *plan);
void os_files_read(struct os_files *files, uint64_t *words);
void os_files_close(struct os_files *files);

/* Reads a plan's os_counters: each file once a sweep, through a descriptor kept open. */
#pragma once

#include "backend/base/text.h"
#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"

/* Starts zeroed but for `kernel`. */
struct os_files {
	struct kernel *kernel;
	struct os_source *sources;
	size_t count;
	struct text text;
};

/* Adds, for each event of the plan, the descriptors that its files would take. */
void os_files_count(const struct plan *plan, size_t *descriptors);

/* A file that cannot be opened gives its event a refusal. `plan` must outlast their use. */
void os_files_open(struct os_files *files, struct plan *plan);
void os_files_read(struct os_files *files, uint64_t *words);
void os_files_close(struct os_files *files);

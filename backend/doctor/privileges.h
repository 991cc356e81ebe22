/* What the kernel lets this process do, and why it refuses a counter. */
#pragma once

#include "backend/machine/sysfs.h"

struct privileges {
	int paranoid; /* kernel.perf_event_paranoid */
	bool is_root;
	bool sys_admin; /* this and `perfmon` are as the process's user namespace sees them */
	bool perfmon;
	bool user_namespace; /* other than the first, so that its capabilities count for nothing */
	bool seccomp;
};

struct privileges privileges_read(struct sysfs *fs);

/* The caller frees `reason`. */
struct denial {
	char *reason;
	const char *remedy; /* a shell command, or NULL */
};

/* Why perf_event_open(2) gave -errno `code` for a counter on a whole CPU. */
struct denial privileges_explain(const struct privileges *privileges, int code);

/* The command that gets what only root may read, or NULL if the process has that right. */
const char *privileges_root_remedy(const struct privileges *privileges);

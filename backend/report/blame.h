/* Writes the result of `uncoretop blame` as text, JSON or folded stacks. */
#pragma once

#include "backend/blame/blame.h"

struct blame_format {
	const char *name;
	size_t rows; /* how many rows it lists */
	bool stacks; /* whether it needs call stacks; it then has no room for notes */
	/* `blame` must have stopped. `source` is "live" or "demo". */
	void (*write)(struct text *out, struct blame *blame, const char *source);
};

/* Adds "By process: gzip (42) 49%, cc1 (7 processes) 48%", cut to `width` bytes. */
void blame_add_processes(struct text *out, const struct blame_result *result, size_t width);

/* Returns "false sharing", "true sharing", or NULL if it is not known. */
const char *blame_sharing_words(enum sharing sharing);

/* Returns the format with this name, in any letter case, or NULL with ERROR_USAGE. */
const struct blame_format *blame_format_named(const char *name, struct error *err);

/* These functions run another program without lending it any of this process's privileges. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

/*
 * Returns false if this process is root and another user could change or create `path`. A process
 * that is not root trusts whatever its user names.
 */
bool path_is_trusted(const char *path);

/* Returns the first trusted program of this name in $PATH, or NULL. The caller frees it. */
char *unprivileged_find(const char *name);

/*
 * Runs the program `argv[0]` with no capabilities, and as the user nobody if this process is root.
 * `settings` lists NAME=VALUE strings that override the environment, and ends with NULL. `output`
 * receives up to `limit` bytes of standard output. Returns 0 only if the program succeeded.
 */
int unprivileged_run(const char *const *argv, const char *const *settings, size_t limit,
		     struct text *output, struct error *err);

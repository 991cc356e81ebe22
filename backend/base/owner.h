/* These functions let root use files in a user's home with only that user's privileges. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

/*
 * Until owner_leave(), this thread accesses files as the first user other than root who owns a
 * component of `path`. It does nothing unless the process is root and there is such a user.
 */
void owner_enter(const char *path);
void owner_leave(void);

/* An editor changes `text`, and returns 0 or -errno. */
typedef int file_editor(void *context, struct text *text, struct error *err);

/*
 * Reads a file of up to `limit` bytes, edits it and replaces it by rename, all as its owner. The
 * file and its folders need not exist. The user's own symlink is followed, but another user's is an
 * error. On failure the file is unchanged.
 */
int owner_rewrite(const char *path, size_t limit, file_editor *edit, void *context,
		  struct error *err);

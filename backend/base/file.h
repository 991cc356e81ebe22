#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

/* `path` below $HOME. The caller frees it. */
NEVER_NULL char *file_in_home(const char *path);

/* Likewise uncoretop/`name` in the folder that an XDG `variable` names, or else in ~/`usual`. */
NEVER_NULL char *file_in_xdg(const char *variable, const char *usual, const char *name);

/* Opens with the user's rights, never the program's own. Returns a descriptor or -errno. */
int file_open_input(const char *path);

/* Replaces `text` with a whole file. Past `limit` bytes it returns -EFBIG. */
int file_load(const char *path, size_t limit, struct text *text, struct error *err);

/* Writes all of `bytes`, however the descriptor splits them. Returns 0 or -errno. */
int file_write(int fd, const void *bytes, size_t size);

/*
 * Opens, or creates, a file that the user named for output. `flags` are open(2)'s: the access mode,
 * and O_EXCL unless --force was given. Outside /dev it must be no symlink, and on the way root
 * follows a user's symlink only to that user's own folder. Under sudo a new file in a folder of the
 * user's is the user's. A regular file is locked while it is open, and a second writer gets -EBUSY
 * before O_TRUNC takes effect. Returns a descriptor or -errno.
 */
int file_open_output(const char *path, int flags, struct error *err);

/* Removes the file that file_open_output() opened as `fd`, if `path` still names it. */
void file_remove_output(const char *path, int fd);

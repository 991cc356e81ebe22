/* These functions read and write files with the user's privileges, never the executable's. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

/* Returns "$HOME/`path`". The caller frees it. */
NEVER_NULL char *file_in_home(const char *path);

/* Returns "$`variable`/uncoretop/`name`", with ~/`usual` if that is unset. The caller frees it. */
NEVER_NULL char *file_in_xdg(const char *variable, const char *usual, const char *name);

/* Opens a file for reading. Returns a descriptor or -errno. */
int file_open_input(const char *path);

/* Replaces `text` with a file's contents. Returns 0, -errno, or -EFBIG above `limit` bytes. */
int file_load(const char *path, size_t limit, struct text *text, struct error *err);

/* Writes all of `bytes`, and continues after short writes. Returns 0 or -errno. */
int file_write(int fd, const void *bytes, size_t size);

/*
 * Opens or creates an output file that the user named. `flags` are those of open(2): the access
 * mode, and O_EXCL unless --force was given. Outside /dev, the file must not be a symlink. A
 * regular file stays locked while it is open, so a second writer gets -EBUSY before O_TRUNC takes
 * effect. Returns a descriptor or -errno.
 */
int file_open_output(const char *path, int flags, struct error *err);

/* Opens an output folder for listing. A missing one is created, and only its owner may enter it. */
int file_open_output_folder(const char *path, struct error *err);

/* Removes the file that file_open_output() opened as `fd`, if `path` still names it. */
void file_remove_output(const char *path, int fd);

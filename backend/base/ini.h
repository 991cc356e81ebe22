/*
 * The format of platform files, themes and the config, read by inih. Sections and keys match in
 * any letter case. A line indented further than its key continues the value, after a space.
 */
#pragma once

#include "backend/base/error.h"

enum { INI_FILE_LIMIT = 1 << 20 }; /* bytes; one line may take all of them */

struct ini_entry {
	char *section; /* "metric mem.read", with single spaces */
	char *key;
	char *value;
	const char *file;
	int line;
	int last_line;	  /* to which it is continued */
	char *unquoted;	  /* see ini_plain() */
	int section_line; /* of the heading above it, or 0 */
	int lost_line;	  /* a bad line after it that may have been meant to continue it, or 0 */
};

/* The entries of any number of files, in the order read. Starts zeroed. */
struct ini {
	struct ini_entry *entries;
	size_t count;
	char **files;
	size_t file_count;
};

/* Adds the entries of `text`. Each bad line is skipped and noted as "FILE:LINE: cause". */
void ini_add_text(struct ini *ini, const char *file, const char *text, struct warnings *warnings);

/* Returns the entries of `text`, and skips bad lines without a warning. */
struct ini ini_from_text(const char *text);

/* Likewise from a file. Returns -errno if it cannot be read, is not text or is too large. */
int ini_add_file(struct ini *ini, const char *path, struct warnings *warnings, struct error *err);

/* Returns a copy that shares nothing with `ini`. */
struct ini ini_copy(const struct ini *ini);

void ini_clear(struct ini *ini);

/* The last entry so named, or its value: later files override earlier ones. NULL if none. */
const struct ini_entry *ini_find(const struct ini *ini, const char *section, const char *key);
const char *ini_get(const struct ini *ini, const char *section, const char *key);

/* The value without any quotes around the whole of it. Not for formulas, where they mark a name. */
const char *ini_plain(const struct ini_entry *entry);

/* Fails with ERROR_USAGE if the entry has a `lost_line`. Nothing may be computed from such a value.
 */
int ini_check_whole(const struct ini_entry *entry, struct error *err);

/* The bytes of a line before its end, or before a comment there: " ;" or " # ". */
size_t ini_uncommented(const char *line);

/* Notes "FILE:LINE: cause". */
PRINTF_LIKE(3, 4)
void ini_warn(const struct ini_entry *entry, struct warnings *warnings, const char *format, ...);

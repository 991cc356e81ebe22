/*
 * This file reads platform files, themes and the config, using inih. Sections and keys match in any
 * letter case. A line that is indented further than its key continues the value, after a space.
 */
#pragma once

#include "backend/base/error.h"

enum { INI_FILE_LIMIT = 1 << 20 }; /* bytes in a file; a line has no limit of its own */

struct ini_entry {
	char *section; /* "metric mem.read", with single spaces */
	char *key;
	char *value;
	const char *file;
	int line;
	int last_line;	  /* the last line of a continued value */
	char *unquoted;	  /* the value without its quotes, or NULL if it has none */
	int section_line; /* the line of the section heading, or 0 */
	int lost_line;	  /* a rejected line that may have been meant to continue it, or 0 */
};

/* This holds the entries of any number of files, in reading order. A zeroed struct is empty. */
struct ini {
	struct ini_entry *entries;
	size_t count;
	char **files;
	size_t file_count;
};

/* Adds the entries of `text`. Each bad line is skipped, with the warning "FILE:LINE: cause". */
void ini_add_text(struct ini *ini, const char *file, const char *text, struct warnings *warnings);

/* Returns the entries of `text`, and skips bad lines without a warning. */
struct ini ini_from_text(const char *text);

/* Adds the entries of a file. Returns -errno if it cannot be read, is not text or is too large. */
int ini_add_file(struct ini *ini, const char *path, struct warnings *warnings, struct error *err);

/* Returns a copy that shares nothing with `ini`. */
struct ini ini_copy(const struct ini *ini);
void ini_clear(struct ini *ini);

/* These return the last matching entry or its value, so later files override, or else NULL. */
const struct ini_entry *ini_find(const struct ini *ini, const char *section, const char *key);
const char *ini_get(const struct ini *ini, const char *section, const char *key);

/* Returns the value as an integer, or `otherwise` if the key is missing or is not a number. */
int ini_get_number(const struct ini *ini, const char *section, const char *key, int otherwise);

/* Returns the value without enclosing quotes. Do not use it on formulas, which quote names. */
const char *ini_plain(const struct ini_entry *entry);

/* Returns ERROR_USAGE if the entry has a `lost_line`, because its value may be incomplete. */
int ini_check_whole(const struct ini_entry *entry, struct error *err);

/* Returns the length of a line without its trailing comment, which starts with " ;" or " # ". */
size_t ini_uncommented(const char *line);

/* Adds a warning about the entry, in the form "FILE:LINE: cause". */
PRINTF_LIKE(3, 4)
void ini_warn(const struct ini_entry *entry, struct warnings *warnings, const char *format, ...);

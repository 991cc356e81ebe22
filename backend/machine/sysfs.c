#include "backend/machine/sysfs.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/base/file.h"

enum { FILE_LIMIT = 1 << 16 }; /* bytes */

/* Fills `path` with the root, and then the caller's `format` and the arguments after it. */
#define BUILD_PATH(path, fs, format)                                                  \
	do {                                                                          \
		size_t used = (size_t)snprintf(path, PATH_MAX, "%s", (fs)->root);     \
		va_list arguments;                                                    \
		va_start(arguments, format);                                          \
		if (used < PATH_MAX)                                                  \
			vsnprintf((path) + used, PATH_MAX - used, format, arguments); \
		va_end(arguments);                                                    \
	} while (0)

static const char *load(struct sysfs *fs, const char *path)
{
	struct text *text = &fs->text;
	struct error ignored;

	if (file_load(path, FILE_LIMIT, text, &ignored) < 0)
		return "";
	while (text->length > 0 && isspace((unsigned char)text->bytes[text->length - 1]))
		text->bytes[--text->length] = '\0';
	return text->bytes;
}

void sysfs_clear(struct sysfs *fs)
{
	text_clear(&fs->text);
}

char *sysfs_path(const struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];

	BUILD_PATH(path, fs, format);
	return xstrdup(path);
}

bool sysfs_exists(const struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];

	BUILD_PATH(path, fs, format);
	return access(path, F_OK) == 0;
}

const char *sysfs_text(struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];

	BUILD_PATH(path, fs, format);
	return load(fs, path);
}

const char *sysfs_link(struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];
	char *target;
	ssize_t length;

	BUILD_PATH(path, fs, format);
	fs->text.length = 0;
	target = text_reserve(&fs->text, PATH_MAX);
	length = readlink(path, target, PATH_MAX);
	target[length < 0 ? 0 : length] = '\0';
	return target;
}

int64_t sysfs_number(struct sysfs *fs, int64_t otherwise, const char *format, ...)
{
	char path[PATH_MAX];
	const char *text;
	char *end;
	int64_t number;

	BUILD_PATH(path, fs, format);
	text = load(fs, path);
	number = strtoll(text, &end, after_prefix(text, "0x") ? 16 : 10);
	return end == text ? otherwise : number;
}

struct idset sysfs_ids(struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];
	struct idset ids;

	BUILD_PATH(path, fs, format);
	return idset_parse(&ids, load(fs, path)) < 0 ? (struct idset){ 0 } : ids;
}

static int is_entry(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

struct listing sysfs_list(const struct sysfs *fs, const char *format, ...)
{
	char path[PATH_MAX];
	struct dirent **entries;
	int count;

	BUILD_PATH(path, fs, format);
	count = scandir(path, &entries, is_entry, versionsort);
	return count < 0 ? (struct listing){ 0 } : (struct listing){ entries, (size_t)count };
}

const char *listing_name(const struct listing *listing, size_t index)
{
	return listing->entries[index]->d_name;
}

void listing_clear(struct listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->entries[i]);
	free(listing->entries);
	*listing = (struct listing){ 0 };
}

int number_after(const char *name, const char *stem)
{
	const char *digits = after_prefix(name, stem);
	size_t count = digits ? strspn(digits, "0123456789") : 0;

	if (count == 0 || count > 9 || digits[count] != '\0')
		return -1;
	return (int)strtol(digits, NULL, 10);
}

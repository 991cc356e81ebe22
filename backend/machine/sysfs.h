/* These functions read /sys and /proc below a root: "" for the host, or a test's fixture tree. */
#pragma once

#include "backend/base/idset.h"
#include "backend/base/text.h"

/* Set `root` and zero the rest. Paths are printf formats, and start with "/sys" or "/proc". */
struct sysfs {
	const char *root;
	struct text text;
};

void sysfs_clear(struct sysfs *fs);

/* Returns the path with the root in front of it. The caller frees it. */
PRINTF_LIKE(2, 3) char *sysfs_path(const struct sysfs *fs, const char *format, ...);
PRINTF_LIKE(2, 3) bool sysfs_exists(const struct sysfs *fs, const char *format, ...);

/* These return a file's text or a link's target, or "". It is valid until `fs` reads again. */
PRINTF_LIKE(2, 3) const char *sysfs_text(struct sysfs *fs, const char *format, ...);
PRINTF_LIKE(2, 3) const char *sysfs_link(struct sysfs *fs, const char *format, ...);

/* Returns the decimal or 0x-prefixed integer that a file starts with, or else `otherwise`. */
PRINTF_LIKE(3, 4)
int64_t sysfs_number(struct sysfs *fs, int64_t otherwise, const char *format, ...);

/* Returns a file's list of CPUs or nodes. The set is empty if the file is missing or malformed. */
PRINTF_LIKE(2, 3) struct idset sysfs_ids(struct sysfs *fs, const char *format, ...);

/* A listing holds the names in a folder, in version order: cpu2 comes before cpu10. */
struct listing {
	struct dirent **entries;
	size_t count;
};

/* Lists a folder. The result is empty if the folder does not exist. */
PRINTF_LIKE(2, 3) struct listing sysfs_list(const struct sysfs *fs, const char *format, ...);
const char *listing_name(const struct listing *listing, size_t index);
void listing_clear(struct listing *listing);

/* Returns N if `name` is `stem` followed by the decimal number N, or else -1. */
int number_after(const char *name, const char *stem);

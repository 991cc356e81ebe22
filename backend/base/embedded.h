/* The tree's *.ini files are built into the program, so it needs no data files at run time. */
#pragma once

#include <stddef.h>
#include <strings.h>

struct embedded_file {
	const char *path; /* from the top of the tree, such as "themes/dark.ini" */
	const char *text;
};

/* The array is sorted by path, and ends with an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

/* Returns the file with this path, in any letter case, or NULL. */
static inline const struct embedded_file *embedded_find(const char *path)
{
	const struct embedded_file *file = embedded_files;

	while (file->path && strcasecmp(file->path, path) != 0)
		file++;
	return file->path ? file : NULL;
}

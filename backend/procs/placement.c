/* Works out which NUMA nodes hold the memory of a process or cgroup. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "backend/procs/process_table.h"

enum { NODE_LIMIT = 1024 }; /* the most that Linux can be built for */

/* The kernel escapes spaces and '=' in a mapped file's name, so no name can look like a count. */
static void add_line(double *amounts, const char *line, size_t length)
{
	static const char key[] = " kernelpagesize_kB=";
	const char *size = memmem(line, length, key, strlen(key));
	const char *end = line + length;
	/* In memory.numa_stat, the lines other than "anon" and "file" repeat those, and weigh 0. */
	double unit = size ? strtod(size + strlen(key), NULL)
			   : after_prefix(line, "anon ") || after_prefix(line, "file ");

	while ((line = memmem(line, (size_t)(end - line), " N", 2))) {
		char *after;
		unsigned long node = strtoul(line += 2, &after, 10);

		if (isdigit((unsigned char)*line) && *after == '=' && node < NODE_LIMIT)
			amounts[node] += unit * (double)strtoull(after + 1, NULL, 10);
	}
}

struct placement placement_parse(const char *text)
{
	struct placement placement = { .state = text ? VALUE_IDLE : VALUE_UNAVAILABLE };
	double amounts[NODE_LIMIT] = { 0 };
	double total = 0;

	while (text && *text) {
		size_t length = strcspn(text, "\n");

		add_line(amounts, text, length);
		text += length + (text[length] == '\n');
	}
	for (int node = 0; node < NODE_LIMIT; node++)
		total += amounts[node];
	for (int i = 0; i < PLACEMENT_NODES && total > 0; i++) {
		int fullest = 0;

		for (int node = 0; node < NODE_LIMIT; node++)
			if (amounts[node] > amounts[fullest])
				fullest = node;
		placement.state = VALUE_OK;
		placement.nodes[i] = (int16_t)fullest;
		placement.shares[i] = (float)(amounts[fullest] / total);
		amounts[fullest] = 0;
	}
	return placement;
}

/* A region is memory to generate traffic on. It is local to the caller, and uses huge pages. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "backend/base/error.h"

enum {
	LINE_BITS = 6,
	LINE_BYTES = 1 << LINE_BITS,
	PAGE_BITS = 21, /* These constants describe a 2 MiB huge page. */
	PAGE_BYTES = 1 << PAGE_BITS,
	PAGE_LINES = PAGE_BYTES / LINE_BYTES,
};

struct region {
	char *start; /* aligned to a huge page */
	void *mapping;
	size_t mapping_size;
	int pagemap_fd;
};

/* Fails if `node` has less than `size` free. Call region_close() even after a failure. */
int region_open(struct region *region, size_t size, int node, struct error *err);
void region_close(struct region *region);

/* Looks up the current physical address of the byte at `offset`. This needs CAP_SYS_ADMIN. */
int region_locate(const struct region *region, size_t offset, uint64_t *address, struct error *err);

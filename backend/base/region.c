#include "backend/base/region.h"

#include <errno.h>
#include <fcntl.h>
#include <numa.h>
#include <numaif.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGEMAP_PATH "/proc/self/pagemap"
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_FRAME ((UINT64_C(1) << 55) - 1)

int region_open(struct region *region, size_t size, int node, struct error *err)
{
	size_t whole = (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
	long long free_bytes = 0;
	void *mapping;

	*region = (struct region){ .pagemap_fd = open(PAGEMAP_PATH, O_RDONLY | O_CLOEXEC) };
	if (numa_available() >= 0 && numa_node_size64(node, &free_bytes) > 0 &&
	    whole > (size_t)free_bytes)
		return error_set(err, -ENOMEM, "node %d has only %lld MiB free, and %zu are needed",
				 node, free_bytes >> 20, whole >> 20);
	mapping = mmap(NULL, whole + PAGE_BYTES, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED)
		return error_set(err, -errno, "cannot allocate %zu MiB of memory: %s", whole >> 20,
				 strerror(errno));
	region->mapping = mapping;
	region->mapping_size = whole + PAGE_BYTES;
	region->start = (char *)mapping + -(uintptr_t)mapping % PAGE_BYTES;

	/* These calls may fail. Callers that depend on the layout check it with region_locate(). */
	mbind(region->start, whole, MPOL_LOCAL, NULL, 0, 0);
	madvise(region->start, whole, MADV_HUGEPAGE);
	/* Every page must be written, or it would map to the kernel's shared zero page. */
	memset(region->start, 1, whole);
	mlock(region->start, whole);
	return 0;
}

void region_close(struct region *region)
{
	if (region->mapping)
		munmap(region->mapping, region->mapping_size);
	if (region->pagemap_fd >= 0)
		close(region->pagemap_fd);
}

int region_locate(const struct region *region, size_t offset, uint64_t *address, struct error *err)
{
	uintptr_t frame_bytes = (uintptr_t)getpagesize();
	uintptr_t virtual = (uintptr_t)region->start + offset;
	uint64_t entry;

	if (pread(region->pagemap_fd, &entry, sizeof(entry),
		  (off_t)(virtual / frame_bytes * sizeof(entry))) != sizeof(entry))
		return error_set(err, -EACCES,
				 "cannot read physical addresses from " PAGEMAP_PATH
				 "; this needs root and a kernel with CONFIG_PROC_PAGE_MONITOR");
	if (!(entry & PAGEMAP_PRESENT))
		return error_set(err, -ESTALE,
				 "a page moved while it was measured: the kernel swapped it out or "
				 "is migrating it; run the command again");
	if (!(entry & PAGEMAP_FRAME))
		return error_set(err, -EACCES,
				 "no permission for physical addresses: " PAGEMAP_PATH
				 " hides them without CAP_SYS_ADMIN; run this as root");
	*address = (entry & PAGEMAP_FRAME) * frame_bytes + virtual % frame_bytes;
	return 0;
}

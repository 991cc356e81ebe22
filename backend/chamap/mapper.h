/* The mapper measures a probe's memory line by line, and skips lines that the map already has. */
#pragma once

#include "backend/chamap/finder.h"
#include "backend/chamap/map.h"

enum { PAGE_PROBE_LIMIT = 2000 };

#define HUGE_PAGE_ADVICE "/sys/kernel/mm/transparent_hugepage/enabled must not be \"never\""

struct found_line {
	uintptr_t virtual;
	uint64_t address;
	struct owner owner;
};

struct cha_mapper {
	struct finder *finder;
	struct cha_map *map; /* New lines are added to this. It is sorted before and after a run. */
	/* This is called with each batch of newly measured lines. If it fails, the run stops. */
	int (*found)(struct cha_mapper *mapper, const struct found_line *lines, size_t count,
		     struct error *err);
	size_t goal;   /* roughly how many lines the map will have at the end */
	size_t sorted; /* how many lines at the start of the map are in order; for internal use */
};

/*
 * Measures until the map has as many lines as the probe's memory, with one full page if possible.
 * A resumed run gets other pages from the kernel, so it completes the count, not the same region.
 */
int mapper_run(struct cha_mapper *mapper, struct error *err);

/* Maps only what solve_hash() needs: one full page, and chosen lines of further pages. */
int mapper_run_sparse(struct cha_mapper *mapper, struct error *err);

/* The solver derives the address hash from a map. */
#pragma once

#include "backend/chamap/pattern.h"

enum {
	FULL_PAGE_LINES =
		PAGE_LINES - PAGE_LINES / 50, /* The reference page needs this many lines. */
	FURTHER_PAGE_LINES = 8,		      /* Any other page needs this many. */
};

struct solution {
	struct cha_hash hash;
	size_t slice_count;
	size_t lines;	   /* lines of the map that lie in the hash's range */
	size_t wrong;	   /* how many of those lines the hash contradicts */
	size_t held_back;  /* lines left out of a second solution, to cross-validate it */
	size_t held_wrong; /* how many of those lines that solution got wrong */
	size_t open_pages; /* pages with too few lines to determine their shift */
};

/* Builds a pattern from a sorted map. Fails if the map is contradictory or has no full page. */
int solve_pattern(struct pattern *pattern, const struct cha_map *map, struct error *err);

/*
 * Solves a sorted map. The hash covers the largest aligned range around the full page in which the
 * map determines every line. It fails rather than guess.
 */
int solve_hash(struct solution *solution, const struct cha_map *map, struct error *err);

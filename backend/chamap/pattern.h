/*
 * A pattern is a hash that is only partly known.
 *
 * XORing a line's number with certain constants never changes its slice. These symmetries form a
 * vector space over GF(2). One full page, the reference, gives those inside a page. Every other
 * page is the reference with its lines XORed by some shift, which gives one more. A line that
 * symmetries can carry into the reference page has a known slice.
 */
#pragma once

#include "backend/chamap/map.h"

enum {
	SLICE_UNKNOWN = SLICE_LIMIT,
	WRONG_ONE_IN = 100, /* A map with more than 1 wrong line in this many is contradictory. */
	NEAR_LIMIT = 8,
};

struct pattern {
	uint64_t origin;	    /* the number of the reference page's first line */
	uint8_t slices[PAGE_LINES]; /* each reference line's slice, or SLICE_UNKNOWN */
	uint64_t symmetries[64];    /* a basis of the symmetries, indexed by highest set bit */
	uint64_t pivots;	    /* a mask of the entries of `symmetries` that are in use */
	uint16_t near[NEAR_LIMIT];  /* constants that change the fewest slices, best first */
	size_t near_count;
};

/* Starts from a page that is mapped in full, or nearly. Fails if no hash explains it. */
int pattern_start(struct pattern *pattern, struct line_run page, struct error *err);

/* Sets each reference line's slice by a majority vote of the `lines` that are equivalent to it. */
void pattern_vote(struct pattern *pattern, struct line_run lines);

/* Returns the smallest number that symmetries turn `number` into. This is linear over GF(2). */
uint64_t pattern_reduce(const struct pattern *pattern, uint64_t number);

/* Returns the reference line equivalent to an address, or at least PAGE_LINES if none is. */
uint64_t pattern_image(const struct pattern *pattern, uint64_t address);

/* Returns true if some line of the reference page is equivalent to this address. */
bool pattern_covers(const struct pattern *pattern, uint64_t address);

/* Returns the slice of an address, or SLICE_UNKNOWN. */
int pattern_slice(const struct pattern *pattern, uint64_t address);

/*
 * Learns that line i of the page at `address` has the slice of the reference's line i ^ shift.
 * A page that is already covered changes nothing.
 */
void pattern_add_page(struct pattern *pattern, uint64_t address, unsigned int shift);

/* Permutes the numbers below `count`, so that neighbours end up far apart. */
static inline size_t scatter(size_t index, size_t count)
{
	const uint64_t prime = 2654435761;

	return index * prime % count;
}

struct shift {
	uint16_t value;
	uint16_t misses; /* the number of measured lines that contradict it */
};

/* These are the candidates for a further page's shift. Each measured line narrows them down. */
struct shifts {
	const struct pattern *pattern;
	struct shift left[PAGE_LINES]; /* candidates; the two with the fewest misses are first */
	size_t count;
	size_t lines; /* how many lines have been tested */
};

/* Returns every possible shift, leaving out those that are equivalent. The caller frees it. */
NEVER_NULL struct shifts *shifts_new(const struct pattern *pattern);

/* Tests the shifts against lines of the page, and drops those that fall far behind the best. */
void shifts_narrow(struct shifts *shifts, struct line_run lines);

/* Returns how many more lines the best shift explains than the next best; 0 means a tie. */
unsigned int shifts_lead(const struct shifts *shifts);

/* Returns a line that is not `taken`, preferring one on which the best two shifts disagree. */
size_t shifts_choose_line(const struct shifts *shifts, const bool taken[PAGE_LINES]);

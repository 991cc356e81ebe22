#include "backend/chamap/solve.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
	HELD_BACK_ONE_IN = 17,
	MISFIT_ONE_IN = 8, /* A page with over 1 wrong line in this many has another hash. */
	CONVINCING_LEAD = 2,
	CLEAN_ONE_IN = 1000,
};

static int compare_fullness(const void *left, const void *right)
{
	const struct line_run *a = left;
	const struct line_run *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return a->lines < b->lines ? -1 : 1;
}

/* Returns the pages that have enough lines to use, fullest first. The caller frees the array. */
static struct line_run *list_pages(const struct cha_map *map, size_t *count)
{
	struct line_run *pages = NULL;

	*count = 0;
	for (struct line_run page = { 0 }; cha_map_next_page(map, &page);)
		if (page.count >= FURTHER_PAGE_LINES)
			*APPEND(pages, *count) = page;
	if (pages)
		qsort(pages, *count, sizeof(*pages), compare_fullness);
	return pages;
}

static size_t count_misses(const struct pattern *pattern, struct line_run run)
{
	size_t misses = 0;

	for (size_t i = 0; i < run.count; i++) {
		int slice = pattern_slice(pattern, line_address(run.lines[i]));

		misses += slice != SLICE_UNKNOWN && slice != (int)run.lines[i].slice;
	}
	return misses;
}

/* Returns the shift that explains most lines of a page, and sets its lead over the next best. */
static struct shift best_shift(const struct pattern *pattern, struct line_run page,
			       unsigned int *lead)
{
	struct shifts *shifts = shifts_new(pattern);
	struct shift best;

	shifts_narrow(shifts, page);
	best = shifts->left[0];
	*lead = shifts_lead(shifts);
	free(shifts);
	return best;
}

/* A hint is a page whose best shift leads by too little to be trusted alone. */
struct shift_hint {
	uint64_t page;
	unsigned int shift;
};

/* Returns true if the other hints, without this one, imply the same shift for its page. */
static bool is_confirmed(const struct pattern *pattern, const struct shift_hint *hints,
			 size_t count, const struct shift_hint *hint)
{
	struct pattern others = *pattern;

	for (const struct shift_hint *other = hints; other < hints + count; other++)
		if (other != hint)
			pattern_add_page(&others, other->page, other->shift);
	return pattern_image(&others, hint->page) == hint->shift;
}

/* Takes the first page as the reference, and adds each other page whose shift is certain. */
static int learn_pages(struct pattern *pattern, const struct line_run *pages, size_t count,
		       struct error *err)
{
	struct shift_hint *hints = NULL;
	size_t hint_count = 0;
	size_t correct;
	unsigned int needed;

	if (pattern_start(pattern, pages[0], err) < 0)
		return error_code(err);
	/* One line may decide between two shifts only if the reference is almost free of errors. */
	correct = pages[0].count - count_misses(pattern, pages[0]);
	needed = correct >= PAGE_LINES - PAGE_LINES / CLEAN_ONE_IN ? 1 : CONVINCING_LEAD;
	for (size_t i = 1; i < count; i++) {
		struct shift_hint hint = { .page = run_page(pages[i]) };
		unsigned int lead;

		if (pattern_covers(pattern, hint.page))
			continue;
		hint.shift = best_shift(pattern, pages[i], &lead).value;
		if (lead >= needed)
			pattern_add_page(pattern, hint.page, hint.shift);
		else if (lead > 0)
			*APPEND(hints, hint_count) = hint;
	}
	for (size_t i = 0; i < hint_count; i++)
		if (!pattern_covers(pattern, hints[i].page) &&
		    is_confirmed(pattern, hints, hint_count, &hints[i]))
			pattern_add_page(pattern, hints[i].page, hints[i].shift);
	free(hints);
	return 0;
}

static int check_page(const struct pattern *pattern, struct line_run page, struct error *err)
{
	size_t misses = count_misses(pattern, page);
	struct shift best;
	unsigned int lead;

	if (pattern_covers(pattern, run_page(page)) && misses < CONVINCING_LEAD)
		return 0;
	best = best_shift(pattern, page, &lead);
	if (best.misses > page.count / MISFIT_ONE_IN)
		return error_set(err, -EBADMSG,
				 "the map is contradictory: the page at 0x%" PRIx64 " is not a "
				 "reordering of the full page; is it from another machine?",
				 run_page(page));
	if (misses >= (size_t)best.misses + CONVINCING_LEAD)
		return error_set(err, -EBADMSG,
				 "the map is contradictory: the page at 0x%" PRIx64 " is not in "
				 "the order that the other pages imply",
				 run_page(page));
	return 0;
}

int solve_pattern(struct pattern *pattern, const struct cha_map *map, struct error *err)
{
	size_t count;
	struct line_run *pages = list_pages(map, &count);
	int status;

	if (count && pages[0].count >= FULL_PAGE_LINES)
		status = learn_pages(pattern, pages, count, err);
	else
		status = error_set(err, -ENODATA,
				   "the map is too small: a hash needs one full 2 MiB page of %d "
				   "lines, and its fullest has %s%zu",
				   PAGE_LINES, count ? "" : "under ",
				   count ? pages[0].count : FURTHER_PAGE_LINES);
	for (size_t i = 1; i < count && status == 0; i++)
		status = check_page(pattern, pages[i], err);
	if (status == 0)
		pattern_vote(pattern, (struct line_run){ map->lines, map->count });
	free(pages);
	return status;
}

static int make_hash(struct solution *solution, const struct pattern *pattern, struct error *err)
{
	struct cha_hash *hash = &solution->hash;
	/* The hash covers the low bits of a line number, up to the first one with no symmetry. */
	int bits = __builtin_ctzll(~(pattern->pivots | (PAGE_LINES - 1)));
	bool seen[SLICE_LIMIT] = { 0 };

	/* The base sequence must span every bit within a page that symmetries cannot clear. */
	hash->order = 63 - __builtin_clzll((~pattern->pivots & (PAGE_LINES - 1)) << 1 | 1);
	hash->first = pattern->origin >> bits << (bits + LINE_BITS);
	hash->last = hash->first + (UINT64_C(1) << (bits + LINE_BITS)) - 1;
	for (int bit = hash->order; bit < bits; bit++) {
		uint64_t shift = pattern_reduce(pattern, UINT64_C(1) << bit);

		for (int i = 0; i < hash->order; i++)
			hash->masks[i] |= (shift >> i & 1) << (bit + LINE_BITS);
	}
	for (uint64_t i = 0; i < 1U << hash->order; i++) {
		int slice = pattern_slice(pattern, hash->first + i * LINE_BYTES);

		if (slice == SLICE_UNKNOWN)
			return error_set(err, -ENODATA,
					 "the map is too small or contradictory to settle the line "
					 "at 0x%" PRIx64 "; measure one more full page",
					 hash->first + i * LINE_BYTES);
		hash->base[i] = (uint8_t)slice;
		solution->slice_count += !seen[slice];
		seen[slice] = true;
	}
	return 0;
}

/* Only lines in the upper half of a page are held back, as the base sequence may need the rest. */
static bool is_held_back(const struct cha_map *map, size_t index)
{
	return index % HELD_BACK_ONE_IN == 0 && map->lines[index].number & PAGE_LINES / 2;
}

/* Cross-validates: solves the covered pages again without some lines, and then predicts those. */
static int validate(struct solution *solution, struct pattern *pattern, const struct cha_map *map,
		    struct error *err)
{
	struct cha_map kept = { .lines = xcalloc(map->count, sizeof(*map->lines)) };
	struct line_run *pages;
	size_t count;
	int status;

	for (size_t i = 0; i < map->count; i++)
		if (!is_held_back(map, i) && pattern_covers(pattern, line_address(map->lines[i])))
			kept.lines[kept.count++] = map->lines[i];
	pages = list_pages(&kept, &count);
	status = learn_pages(pattern, pages, count, err);
	if (status == 0)
		pattern_vote(pattern, (struct line_run){ kept.lines, kept.count });
	for (size_t i = 0; i < map->count && status == 0; i++) {
		int slice = is_held_back(map, i)
				    ? pattern_slice(pattern, line_address(map->lines[i]))
				    : SLICE_UNKNOWN;

		solution->held_back += slice != SLICE_UNKNOWN;
		solution->held_wrong += slice != SLICE_UNKNOWN && slice != (int)map->lines[i].slice;
	}
	free(pages);
	cha_map_clear(&kept);
	return status;
}

int solve_hash(struct solution *solution, const struct cha_map *map, struct error *err)
{
	const struct cha_hash *hash = &solution->hash;
	struct pattern pattern;
	struct line_run run;

	*solution = (struct solution){ .hash.simulated = map->simulated };
	if (solve_pattern(&pattern, map, err) < 0 || make_hash(solution, &pattern, err) < 0)
		return error_code(err);
	for (struct line_run page = { 0 }; cha_map_next_page(map, &page);)
		solution->open_pages += !pattern_covers(&pattern, run_page(page));
	if (validate(solution, &pattern, map, err) < 0)
		return error_code(err);
	run = cha_map_within(map, hash->first, hash->last - hash->first + 1);
	solution->lines = run.count;
	for (size_t i = 0; i < run.count; i++)
		solution->wrong +=
			cha_hash_slice(hash, line_address(run.lines[i])) != (int)run.lines[i].slice;
	/* A held-back line is missed if either it or its image in the reference page is wrong. */
	if (solution->wrong > solution->lines / WRONG_ONE_IN ||
	    solution->held_wrong > 2 * solution->held_back / WRONG_ONE_IN)
		return error_set(err, -EBADMSG,
				 "the map is contradictory: the best hash misses %zu of its %zu "
				 "lines, and %zu of %zu held back; 1 in %d may be wrong",
				 solution->wrong, solution->lines, solution->held_wrong,
				 solution->held_back, WRONG_ONE_IN);
	return 0;
}

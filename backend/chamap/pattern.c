#include "backend/chamap/pattern.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
	SAMPLE_LINES = 256,
	/*
	 * Mismeasured lines add about the same distance to every true symmetry. In published
	 * hashes, the nearest constant that is not a symmetry changes 128 more lines of a page.
	 */
	SYMMETRY_SLACK = 24,
	NEAR_DISTANCE = PAGE_LINES / 16,
	FAR_BEHIND = 8, /* A shift with this many more misses than the best one is dropped. */
};

uint64_t pattern_reduce(const struct pattern *pattern, uint64_t number)
{
	while (number & pattern->pivots)
		number ^= pattern->symmetries[63 - __builtin_clzll(number & pattern->pivots)];
	return number;
}

static void add_symmetry(struct pattern *pattern, uint64_t constant)
{
	uint64_t reduced = pattern_reduce(pattern, constant);
	int bit;

	if (!reduced)
		return;
	bit = 63 - __builtin_clzll(reduced);
	pattern->symmetries[bit] = reduced;
	pattern->pivots |= UINT64_C(1) << bit;
}

uint64_t pattern_image(const struct pattern *pattern, uint64_t address)
{
	return pattern_reduce(pattern, (address >> LINE_BITS) ^ pattern->origin);
}

bool pattern_covers(const struct pattern *pattern, uint64_t address)
{
	return pattern_image(pattern, address) < PAGE_LINES;
}

int pattern_slice(const struct pattern *pattern, uint64_t address)
{
	uint64_t image = pattern_image(pattern, address);

	return image < PAGE_LINES ? pattern->slices[image] : SLICE_UNKNOWN;
}

void pattern_add_page(struct pattern *pattern, uint64_t address, unsigned int shift)
{
	if (!pattern_covers(pattern, address))
		add_symmetry(pattern, (address >> LINE_BITS) ^ pattern->origin ^ shift);
}

struct slice_votes {
	uint32_t votes[SLICE_LIMIT];
};

static uint32_t most_votes(const struct slice_votes *line_votes)
{
	uint32_t most = 0;

	for (int slice = 0; slice < SLICE_LIMIT; slice++)
		most = line_votes->votes[slice] > most ? line_votes->votes[slice] : most;
	return most;
}

static uint8_t sole_winner(const struct slice_votes *line_votes)
{
	uint32_t most = most_votes(line_votes);
	uint8_t winner = SLICE_UNKNOWN;

	for (int slice = 0; slice < SLICE_LIMIT; slice++) {
		if (line_votes->votes[slice] != most)
			continue;
		if (winner != SLICE_UNKNOWN)
			return SLICE_UNKNOWN;
		winner = (uint8_t)slice;
	}
	return winner;
}

/*
 * The longest base sequences fit in a page only twice, so one mismeasured line causes a tie. The
 * tie is broken by the lines that nearly always have the same slice as this one.
 */
static uint8_t break_tie(const struct pattern *pattern, const struct slice_votes *line_votes,
			 size_t line)
{
	uint32_t most = most_votes(line_votes);

	for (size_t i = 0; most && i < pattern->near_count; i++) {
		uint8_t slice = pattern->slices[pattern_reduce(pattern, line ^ pattern->near[i])];

		if (slice != SLICE_UNKNOWN && line_votes->votes[slice] == most)
			return slice;
	}
	return SLICE_UNKNOWN;
}

void pattern_vote(struct pattern *pattern, struct line_run lines)
{
	struct slice_votes *all_votes = xcalloc(PAGE_LINES, sizeof(*all_votes));

	for (size_t i = 0; i < lines.count; i++) {
		uint64_t image = pattern_image(pattern, line_address(lines.lines[i]));

		if (image < PAGE_LINES)
			all_votes[image].votes[lines.lines[i].slice]++;
	}
	for (size_t line = 0; line < PAGE_LINES; line++)
		if (!(line & pattern->pivots))
			pattern->slices[line] = sole_winner(&all_votes[line]);
	for (size_t line = 0; line < PAGE_LINES; line++) {
		if (line & pattern->pivots)
			pattern->slices[line] = pattern->slices[pattern_reduce(pattern, line)];
		else if (pattern->slices[line] == SLICE_UNKNOWN)
			pattern->slices[line] = break_tie(pattern, &all_votes[line], line);
	}
	free(all_votes);
}

/* Samples `count` lines of the page, and returns how many change slice when XORed by `constant`. */
static unsigned int distance(const uint8_t *slices, size_t constant, size_t count)
{
	unsigned int changed = 0;

	for (size_t i = 0; i < count; i++) {
		size_t line = scatter(i, PAGE_LINES);
		uint8_t a = slices[line];
		uint8_t b = slices[line ^ constant];

		changed += (a != b) & (a != SLICE_UNKNOWN) & (b != SLICE_UNKNOWN);
	}
	return changed;
}

struct xor_constant {
	uint16_t value;
	unsigned int distance;
};

static int compare_distances(const void *left, const void *right)
{
	const struct xor_constant *a = left;
	const struct xor_constant *b = right;

	return a->distance != b->distance ? (int)a->distance - (int)b->distance
					  : a->value - b->value;
}

static void add_near(struct pattern *pattern, uint16_t constant)
{
	uint16_t reduced = (uint16_t)pattern_reduce(pattern, constant);

	for (size_t i = 0; i < pattern->near_count; i++)
		if (pattern->near[i] == reduced)
			return;
	if (reduced && pattern->near_count < NEAR_LIMIT)
		pattern->near[pattern->near_count++] = reduced;
}

static void find_symmetries(struct pattern *pattern)
{
	struct xor_constant *constants = xcalloc(PAGE_LINES, sizeof(*constants));
	size_t count = 0;
	unsigned int least;

	/* A small sample rules out most constants before the whole page is compared. */
	for (size_t value = 1; value < PAGE_LINES; value++)
		if (distance(pattern->slices, value, SAMPLE_LINES) < SAMPLE_LINES / 8)
			constants[count++] = (struct xor_constant){
				.value = (uint16_t)value,
				.distance = distance(pattern->slices, value, PAGE_LINES),
			};
	qsort(constants, count, sizeof(*constants), compare_distances);
	least = constants[0].distance; /* This is twice the number of mismeasured lines. */
	if (least > 2 * PAGE_LINES / WRONG_ONE_IN)
		count = 0;
	for (size_t i = 0; i < count; i++) {
		if (constants[i].distance <= least + least / 16 + SYMMETRY_SLACK)
			add_symmetry(pattern, constants[i].value);
		else if (constants[i].distance <= least + NEAR_DISTANCE)
			add_near(pattern, constants[i].value);
	}
	free(constants);
}

int pattern_start(struct pattern *pattern, struct line_run page, struct error *err)
{
	*pattern = (struct pattern){ .origin = run_page(page) >> LINE_BITS };
	pattern_vote(pattern, page);
	find_symmetries(pattern);
	if (!(pattern->pivots >> HASH_MASKS))
		return error_set(err, -EBADMSG,
				 "the map is contradictory: the halves of the page at 0x%" PRIx64
				 " are not reorderings of each other, so over 1 line in %d is "
				 "wrong or the hash has another form",
				 run_page(page), WRONG_ONE_IN);
	pattern_vote(pattern, page);
	return 0;
}

struct shifts *shifts_new(const struct pattern *pattern)
{
	struct shifts *shifts = xcalloc(1, sizeof(*shifts));

	shifts->pattern = pattern;
	for (size_t value = 0; value < PAGE_LINES; value++)
		if (!(value & pattern->pivots))
			shifts->left[shifts->count++].value = (uint16_t)value;
	return shifts;
}

static int slice_under(const struct shifts *shifts, size_t rank, size_t line)
{
	return shifts->pattern->slices[(line ^ shifts->left[rank].value) % PAGE_LINES];
}

/* Swaps the best of the shifts from `rank` onward into that rank. */
static void promote(struct shifts *shifts, size_t rank)
{
	for (size_t i = rank + 1; i < shifts->count; i++) {
		struct shift shift = shifts->left[i];

		if (shift.misses < shifts->left[rank].misses) {
			shifts->left[i] = shifts->left[rank];
			shifts->left[rank] = shift;
		}
	}
}

void shifts_narrow(struct shifts *shifts, struct line_run lines)
{
	/* Errors come in bursts. Shuffling stops one burst from eliminating the true shift. */
	for (size_t n = 0; n < lines.count; n++) {
		struct mapped_line line = lines.lines[scatter(n, lines.count)];
		size_t kept = 1;

		for (size_t i = 0; i < shifts->count; i++) {
			int slice = slice_under(shifts, i, line.number);

			if (slice != SLICE_UNKNOWN && slice != (int)line.slice &&
			    shifts->left[i].misses < UINT16_MAX)
				shifts->left[i].misses++;
		}
		promote(shifts, 0);
		for (size_t i = 1; i < shifts->count; i++)
			if (shifts->left[i].misses < shifts->left[0].misses + FAR_BEHIND)
				shifts->left[kept++] = shifts->left[i];
		shifts->count = kept;
		shifts->lines++;
	}
	promote(shifts, 1);
}

unsigned int shifts_lead(const struct shifts *shifts)
{
	return shifts->count > 1 ? shifts->left[1].misses - shifts->left[0].misses : FAR_BEHIND;
}

size_t shifts_choose_line(const struct shifts *shifts, const bool taken[PAGE_LINES])
{
	size_t fallback = 0;

	for (size_t i = PAGE_LINES; i > 0; i--) {
		size_t line = scatter(shifts->lines * shifts->lines + i, PAGE_LINES);
		int best = slice_under(shifts, 0, line);
		int next = shifts->count > 1 ? slice_under(shifts, 1, line) : -1;

		if (taken[line])
			continue;
		if (best != next && best != SLICE_UNKNOWN && next != SLICE_UNKNOWN)
			return line;
		fallback = line;
	}
	return fallback;
}

#include "tests/support/test.h"

#include <errno.h>

#include "backend/chamap/solve.h"
#include "backend/sim/cha_probe.h"

#define REFERENCE UINT64_C(0x1234400000)

struct fixture {
	struct sim_socket socket;
	struct cha_map map;
	struct solution solution;
	struct error err;
};

static struct fixture *fixture_new(size_t slice_count, int order)
{
	struct fixture *f = xcalloc(1, sizeof(*f));

	sim_socket_init(&f->socket, slice_count, order, slice_count);
	return f;
}

static void fixture_free(struct fixture *f)
{
	cha_map_clear(&f->map);
	free(f);
}

/* Adds `count` lines at `page`, with the slices that the page at `like` has. */
static void add_like(struct fixture *f, uint64_t page, uint64_t like, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t offset = (i * 12347 + page / PAGE_BYTES) % PAGE_LINES * LINE_BYTES;

		cha_map_add(&f->map, page + offset, cha_hash_slice(&f->socket.hash, like + offset));
	}
}

static void add_page(struct fixture *f, uint64_t page, size_t count)
{
	add_like(f, page, page, count);
}

static void spoil(struct fixture *f, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct mapped_line *line = &f->map.lines[(i * i + 7919 * i) % f->map.count];

		line->slice = (line->slice + 3 + i % 5) % f->socket.slice_count;
	}
}

static int solve(struct fixture *f)
{
	cha_map_sort(&f->map);
	return solve_hash(&f->solution, &f->map, &f->err);
}

static void assert_solves_to_the_truth(struct fixture *f, uint64_t first, uint64_t last)
{
	unsigned short random[3] = { 1, 2, 3 };

	if (solve(f) < 0)
		fail_msg("%s", f->err.text);
	assert_int_equal(f->solution.hash.first, first);
	assert_int_equal(f->solution.hash.last, last);
	for (int i = 0; i < 100000; i++) {
		uint64_t address = first + (uint64_t)(erand48(random) * (double)(last - first));

		assert_int_equal(cha_hash_slice(&f->solution.hash, address),
				 cha_hash_slice(&f->socket.hash, address));
	}
}

static void solves_whole_hashes_despite_wrong_lines(void **state)
{
	static const int shapes[][2] = { { 16, 7 }, { 20, 8 }, { 40, 12 }, { 86, 14 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct fixture *f = fixture_new((size_t)shapes[i][0], shapes[i][1]);

		add_page(f, REFERENCE, PAGE_LINES);
		for (int bit = PAGE_BITS; bit < 38; bit++)
			add_page(f, REFERENCE ^ UINT64_C(3) << bit >> 22 << 21, 2000);
		spoil(f, 40);
		assert_solves_to_the_truth(f, 0, 0x3fffffffff);
		assert_true(f->solution.hash.order <= shapes[i][1]);
		assert_int_equal(f->solution.slice_count, shapes[i][0]);
		assert_int_equal(f->solution.wrong, 40);
		assert_true(f->solution.held_back > 1000);
		fixture_free(f);
	}
}

static void holds_only_where_the_map_reaches(void **state)
{
	struct fixture *f = fixture_new(28, 12);

	(void)state;
	add_page(f, REFERENCE, PAGE_LINES);
	assert_solves_to_the_truth(f, REFERENCE, REFERENCE + 0x1fffff);
	add_page(f, REFERENCE ^ 0x200000, 2000);
	add_page(f, REFERENCE ^ 0x400000, 4);	  /* too few lines to count */
	add_page(f, REFERENCE ^ 0x1000000, 2000); /* beyond the gap that this leaves */
	assert_solves_to_the_truth(f, REFERENCE, REFERENCE + 0x3fffff);
	assert_int_equal(f->solution.open_pages, 1);
	fixture_free(f);
}

/* Adds lines of a page on which its two likeliest shifts agree, and one on which they do not. */
static struct mapped_line *add_close_call(struct fixture *f, uint64_t page, uint64_t near)
{
	const struct cha_hash *hash = &f->socket.hash;
	uint64_t telling = 0;

	for (uint64_t address = page; address < page + PAGE_BYTES; address += LINE_BYTES)
		if (cha_hash_slice(hash, address) != cha_hash_slice(hash, address ^ near))
			telling = address;
		else if (address / LINE_BYTES % 7 == 0)
			cha_map_add(&f->map, address, cha_hash_slice(hash, address));
	cha_map_add(&f->map, telling, cha_hash_slice(hash, telling));
	return &f->map.lines[f->map.count - 1];
}

/* Makes a hash whose base sequence nearly repeats under `near`, and maps a full page of it. */
static struct fixture *close_call_new(uint64_t near, size_t wrong_lines)
{
	struct fixture *f = fixture_new(28, 10);
	unsigned short random[3] = { 1, 2, 3 };
	uint8_t *base = f->socket.hash.base;

	for (size_t i = 0; i < 1024; i++)
		base[i] = base[i ^ near / LINE_BYTES] = (uint8_t)(nrand48(random) % 28);
	for (size_t i = 0; i < 1024; i += 128)
		base[i] = (base[i] + 1) % 28;
	add_page(f, REFERENCE, PAGE_LINES);
	spoil(f, wrong_lines);
	return f;
}

static void one_line_decides_a_page_only_in_a_clean_map(void **state)
{
	const uint64_t near = LINE_BYTES;
	struct fixture *f = close_call_new(near, 0);
	struct mapped_line *telling;

	(void)state;
	add_close_call(f, REFERENCE ^ 0x200000, near);
	assert_solves_to_the_truth(f, REFERENCE, REFERENCE + 0x3fffff);
	fixture_free(f);

	f = close_call_new(near, 100);
	telling = add_close_call(f, REFERENCE ^ 0x200000, near);
	telling->slice = (uint8_t)cha_hash_slice(&f->socket.hash, line_address(*telling) ^ near);
	assert_solves_to_the_truth(f, REFERENCE, REFERENCE + 0x1fffff);
	assert_int_equal(f->solution.open_pages, 1);
	fixture_free(f);
}

static void uncertain_shifts_count_when_they_confirm_each_other(void **state)
{
	struct fixture *f = close_call_new(LINE_BYTES, 100);

	(void)state;
	for (uint64_t page = 1; page < 4; page++)
		add_close_call(f, REFERENCE ^ page * PAGE_BYTES, LINE_BYTES);
	assert_solves_to_the_truth(f, 0x1234000000, 0x12347fffff);
	fixture_free(f);
}

static void assert_refused(struct fixture *f, int code, const char *cause)
{
	assert_int_equal(solve(f), code);
	assert_contains(f->err.text, cause);
	cha_map_clear(&f->map);
}

static void refuses_small_maps(void **state)
{
	struct fixture *f = fixture_new(86, 14);

	(void)state;
	assert_refused(f, -ENODATA, "too small");
	add_page(f, REFERENCE, 30000);
	assert_refused(f, -ENODATA, "its fullest has 30000");

	/* Both images of one line are missing. */
	f->socket.hash.base[77] = SLICE_UNKNOWN;
	for (uint64_t address = REFERENCE; address < REFERENCE + PAGE_BYTES; address += LINE_BYTES)
		if (cha_hash_slice(&f->socket.hash, address) != SLICE_UNKNOWN)
			cha_map_add(&f->map, address, cha_hash_slice(&f->socket.hash, address));
	assert_refused(f, -ENODATA, "to settle the line");
	fixture_free(f);
}

static void refuses_contradictory_maps(void **state)
{
	struct fixture *f = fixture_new(28, 10);

	(void)state;
	add_page(f, REFERENCE, PAGE_LINES);
	spoil(f, 2000);
	assert_refused(f, -EBADMSG, "halves of the page at 0x1234400000");

	add_page(f, REFERENCE, PAGE_LINES);
	add_page(f, REFERENCE ^ 0x200000, 300);
	add_page(f, REFERENCE ^ 0x400000, 200);
	add_like(f, REFERENCE ^ 0x600000, 0, 100);
	assert_refused(f, -EBADMSG, "not in the order that the other pages imply");

	add_page(f, REFERENCE ^ 0x200000, PAGE_LINES);
	spoil(f, 1500);
	f->map.count--;
	add_page(f, REFERENCE, PAGE_LINES);
	assert_refused(f, -EBADMSG, "the best hash misses");

	add_page(f, REFERENCE, PAGE_LINES);
	sim_socket_init(&f->socket, 28, 10, 99);
	add_page(f, 0, 500);
	assert_refused(f, -EBADMSG, "another machine");
	fixture_free(f);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(solves_whole_hashes_despite_wrong_lines),
		cmocka_unit_test(holds_only_where_the_map_reaches),
		cmocka_unit_test(one_line_decides_a_page_only_in_a_clean_map),
		cmocka_unit_test(uncertain_shifts_count_when_they_confirm_each_other),
		cmocka_unit_test(refuses_small_maps),
		cmocka_unit_test(refuses_contradictory_maps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

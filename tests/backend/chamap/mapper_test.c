/* These tests run the finder and the mapper on simulated sockets. */
#include "tests/support/test.h"

#include <errno.h>

#include "backend/base/clock.h"
#include "backend/chamap/mapper.h"
#include "backend/chamap/solve.h"
#include "backend/sim/cha_probe.h"

struct bench {
	struct cha_mapper mapper;
	struct sim_socket socket;
	struct cha_probe *probe;
	struct finder finder;
	struct cha_map map;
	size_t handed;
	size_t stop_after; /* lines, or 0 */
	struct error err;
};

static int check_lines(struct cha_mapper *mapper, const struct found_line *lines, size_t count,
		       struct error *err)
{
	struct bench *b = (struct bench *)mapper;

	for (size_t i = 0; i < count; i++) {
		assert_int_equal(lines[i].owner.slice,
				 cha_hash_slice(&b->socket.hash, lines[i].address));
		assert_true(lines[i].owner.confidence >= 0.7 && lines[i].owner.confidence <= 1);
	}
	b->handed += count;
	return b->stop_after && b->handed >= b->stop_after ? error_set(err, -EINTR, "stopped") : 0;
}

static int set_up(void **state)
{
	struct bench *b = xcalloc(1, sizeof(*b));

	b->mapper =
		(struct cha_mapper){ .finder = &b->finder, .map = &b->map, .found = check_lines };
	b->map.simulated = true;
	sim_socket_init(&b->socket, 40, 12, 1);
	*state = b;
	return 0;
}

static int tear_down(void **state)
{
	struct bench *b = *state;

	b->probe->ops->free(b->probe);
	cha_map_clear(&b->map);
	free(b);
	return 0;
}

static int start(struct bench *b, size_t size)
{
	if (b->probe)
		b->probe->ops->free(b->probe);
	b->probe = sim_probe_new(&b->socket, size);
	return finder_start(&b->finder, b->probe, &b->err);
}

static int map_region(struct bench *b, size_t size)
{
	assert_int_equal(start(b, size), 0);
	return mapper_run(&b->mapper, &b->err);
}

static void maps_through_noise_in_a_quarter_of_the_reads(void **state)
{
	static const size_t slice_counts[] = { 6, 28, 86 };
	struct bench *b = *state;

	for (size_t i = 0; i < ARRAY_SIZE(slice_counts); i++) {
		b->map.count = 0;
		sim_socket_init(&b->socket, slice_counts[i], 10, i);
		assert_int_equal(map_region(b, PAGE_BYTES), 0);
		assert_int_equal(b->map.count, PAGE_LINES);
		assert_true(b->finder.totals.retries > 0);
		/* The reference method reads each counter twice for a line. */
		assert_true(b->finder.totals.reads < 2 * PAGE_LINES / 4);
	}
}

static void heavy_noise_costs_retries_but_no_wrong_line(void **state)
{
	struct bench *b = *state;

	b->socket.background = 2;
	b->socket.burst_rate = 2000;
	assert_int_equal(map_region(b, 1 << 20), 0);
	assert_true(b->map.count > 16000);
	assert_true(b->finder.totals.retries > b->finder.totals.rounds / 3);
}

static void learns_an_event_that_counts_each_load_twice(void **state)
{
	struct bench *b = *state;

	b->socket.gain = 2;
	assert_int_equal(map_region(b, 10000), 0);
	assert_near(b->finder.gain, 2, 0.1);
	assert_int_equal(b->map.count, 157);
}

static void busy_slices_are_not_taken_for_owners(void **state)
{
	struct bench *b = *state;

	b->socket.gain = 0;
	b->socket.background = 1;
	assert_int_equal(start(b, PAGE_BYTES), -ENODATA);
	assert_contains(b->err.text, "no slice answers:");
}

static void lasting_noise_is_reported(void **state)
{
	struct bench *b = *state;

	assert_int_equal(start(b, PAGE_BYTES), 0);
	b->socket.background = 1e4;
	assert_int_equal(mapper_run(&b->mapper, &b->err), -EAGAIN);
	assert_contains(b->err.text, "16 lines in a row");
	assert_int_equal(start(b, PAGE_BYTES), -EAGAIN);
	assert_contains(b->err.text, "drowns");
}

static void multiplexed_counters_are_refused(void **state)
{
	struct bench *b = *state;

	assert_int_equal(start(b, PAGE_BYTES), 0);
	b->socket.running = 0.99;
	assert_int_equal(mapper_run(&b->mapper, &b->err), -EBUSY);
	assert_contains(b->err.text, "multiplexed");
	assert_int_equal(b->handed, 0);
}

static void lines_of_a_page_that_moved_are_dropped(void **state)
{
	struct bench *b = *state;

	b->socket.moves_at_ns = 100 * NS_PER_MS;
	assert_int_equal(map_region(b, PAGE_BYTES), -ESTALE);
	assert_contains(b->err.text, "a page moved");
	assert_true(b->handed > 0);
}

static void resuming_measures_only_what_is_missing(void **state)
{
	struct bench *b = *state;

	b->stop_after = 20000;
	assert_int_equal(map_region(b, 3 << 20), -EINTR);
	b->stop_after = 0;
	assert_int_equal(map_region(b, 3 << 20), 0);
	assert_int_equal(b->handed, 49152);
	assert_int_equal(b->map.count, 49152);
}

static void resuming_on_other_pages_still_yields_a_full_one(void **state)
{
	struct bench *b = *state;
	struct solution solution;

	b->stop_after = 6400;
	assert_int_equal(map_region(b, PAGE_BYTES), -EINTR);
	b->stop_after = 0;
	b->socket.moves_at_ns = 1;
	assert_int_equal(map_region(b, PAGE_BYTES), 0);
	assert_int_equal(b->map.count, 6400 + PAGE_LINES);
	assert_int_equal(solve_hash(&solution, &b->map, &b->err), 0);
}

static void a_map_of_another_machine_is_not_resumed(void **state)
{
	struct bench *b = *state;

	assert_int_equal(map_region(b, 4096), 0);
	sim_socket_init(&b->socket, 40, 12, 2);
	assert_int_equal(map_region(b, 8192), -EEXIST);
	assert_int_equal(b->map.count, 64);
}

static void a_sparse_map_gives_the_whole_hash(void **state)
{
	struct bench *b = *state;
	struct solution solution;

	sim_socket_init(&b->socket, 86, 14, 5);
	assert_int_equal(start(b, 1 << 20), 0);
	assert_int_equal(mapper_run_sparse(&b->mapper, &b->err), -ENOMEM);

	b->stop_after = PAGE_LINES + 100;
	assert_int_equal(start(b, 1 << 30), 0);
	assert_int_equal(mapper_run_sparse(&b->mapper, &b->err), -EINTR);
	b->stop_after = 0;
	assert_int_equal(start(b, 1 << 30), 0);
	assert_int_equal(mapper_run_sparse(&b->mapper, &b->err), 0);
	assert_int_equal(b->handed, b->map.count);
	assert_true(b->map.count < PAGE_LINES + 2000);

	assert_int_equal(solve_hash(&solution, &b->map, &b->err), 0);
	for (uint64_t address = 0; address <= b->socket.hash.last; address += 2750159)
		assert_int_equal(cha_hash_slice(&solution.hash, address),
				 cha_hash_slice(&b->socket.hash, address));
}

#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(maps_through_noise_in_a_quarter_of_the_reads),
		BENCH_TEST(heavy_noise_costs_retries_but_no_wrong_line),
		BENCH_TEST(learns_an_event_that_counts_each_load_twice),
		BENCH_TEST(busy_slices_are_not_taken_for_owners),
		BENCH_TEST(lasting_noise_is_reported),
		BENCH_TEST(multiplexed_counters_are_refused),
		BENCH_TEST(lines_of_a_page_that_moved_are_dropped),
		BENCH_TEST(resuming_measures_only_what_is_missing),
		BENCH_TEST(resuming_on_other_pages_still_yields_a_full_one),
		BENCH_TEST(a_map_of_another_machine_is_not_resumed),
		BENCH_TEST(a_sparse_map_gives_the_whole_hash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "backend/record/store.h"

#include <unistd.h>

#include "tests/support/recording.h"
#include "tests/support/test.h"

enum { CPUS = 8, CAPACITY = 100000 };

static void add(struct store *store, struct sample_run *run, int count)
{
	while (count-- > 0)
		store_add(store, sample_next(run));
}

/* Reads to the end, and returns the number of snapshots. */
static int64_t check_rest(struct reader *reader)
{
	struct sample_run run = { .cpus = CPUS };
	struct snapshot snapshot = { 0 };
	struct error err;
	int64_t count = 0;

	for (; reader_next(reader, &snapshot, &err) > 0; count++) {
		while (sample_next(&run)->monotonic_ns < snapshot.monotonic_ns)
			assert_int_equal(count, 0);
		assert_same_snapshot(&snapshot, &run.snapshot);
	}
	snapshot_clear(&snapshot);
	sample_clear(&run);
	return count;
}

static void a_reader_sees_what_is_added_later(void **state)
{
	struct store *store = store_new(CAPACITY);
	struct sample_run run = { .cpus = CPUS };
	struct reader *reader;
	struct error err;

	(void)state;
	assert_null(store_stream(store, &err));
	assert_contains(err.text, "no history yet");
	add(store, &run, 5);
	reader = reader_open_stream(store_stream(store, &err), &err);
	assert_int_equal(check_rest(reader), 5);
	add(store, &run, 300);
	assert_int_equal(check_rest(reader), 300);
	assert_int_equal(reader_timestamp(reader).number, 304);
	reader_close(reader);
	sample_clear(&run);
	store_free(store);
}

static void the_oldest_goes_and_the_rest_can_be_saved(void **state)
{
	struct store *store = store_new(CAPACITY);
	struct sample_run run = { .cpus = CPUS };
	struct stream file = stream_holding("", 0);
	struct warnings warnings = { 0 };
	struct reader *reader;
	struct error err;
	struct extent extent;
	int64_t held;

	(void)state;
	add(store, &run, 5);
	reader = reader_open_stream(store_stream(store, &err), &err);
	check_rest(reader);
	add(store, &run, 2995);
	extent = reader_extent(reader);
	held = extent.last.number - extent.first.number + 1;
	assert_int_equal(extent.last.number, 2999);
	assert_in_range(held, CAPACITY / 250, CAPACITY / 100);
	/* A reader that the ring has overtaken continues from the oldest snapshot. */
	assert_int_equal(check_rest(reader), held);
	reader_close(reader);

	assert_int_equal(store_save(store, NULL, &file, &err), 0);
	reader = reader_open_stream(&file, &err);
	assert_int_equal(check_rest(reader), held);
	assert_false(reader_faults(reader, &warnings));
	assert_int_equal(warnings.count, 0);
	reader_close(reader);
	close(file.fd);
	sample_clear(&run);
	store_free(store);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reader_sees_what_is_added_later),
		cmocka_unit_test(the_oldest_goes_and_the_rest_can_be_saved),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

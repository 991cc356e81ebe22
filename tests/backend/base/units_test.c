/* Tests the parsers of durations and sizes. */
#include "backend/base/units.h"

#include "backend/base/alloc.h"
#include "tests/support/test.h"

static void durations_take_a_unit_or_are_seconds(void **state)
{
	static const struct {
		const char *text;
		int64_t ms;
	} good[] = { { "2", 2000 },	    { ".5", 500 },	  { "500ms", 500 },
		     { "1S", 1000 },	    { "10 min", 600000 }, { "6h", 21600000 },
		     { "30d", 2592000000 }, { "1h30m", 5400000 }, { "20000us", 20 } };
	static const char *const bad[] = { "",	  "s",	  "-1",	 "1h30", "1x",	 "1,5",
					   "nan", "1e99", "1 2", "1s-",	 "1..2s" };
	int64_t ns;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(parse_duration(good[i].text, &ns));
		assert_int_equal(ns, good[i].ms * 1000000);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_duration(bad[i], &ns));
}

static void sizes_are_in_powers_of_1024(void **state)
{
	static const struct {
		const char *text;
		uint64_t bytes;
	} good[] = {
		{ "4096", 4096 }, { "64k", 65536 }, { "1G", 1073741824 }, { "1.5 MiB", 1572864 }
	};
	static const char *const bad[] = { "", "G", "-1G", "1G1", "1X", "1e30", "inf" };
	uint64_t bytes;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(parse_size(good[i].text, &bytes));
		assert_int_equal(bytes, good[i].bytes);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(parse_size(bad[i], &bytes));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(durations_take_a_unit_or_are_seconds),
		cmocka_unit_test(sizes_are_in_powers_of_1024),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

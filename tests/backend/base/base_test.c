#include <errno.h>
#include <stdio.h>

#include "backend/base/hashmap.h"
#include "backend/base/idset.h"
#include "backend/base/sort.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "tests/support/test.h"

static void lists_are_read_and_written_as_the_kernel_does(void **state)
{
	static const char *const same[][2] = {
		{ "0-3,8\n", "0-3,8" },
		{ "", "" },
		{ "5, 4 ,63-64", "4-5,63-64" },
		{ "8191", "8191" },
	};
	static const char *const wrong[] = { "3-1", "1,", "-1", "1-", "a", "1;2", "1 2" };
	struct idset set;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		char *text;

		assert_int_equal(idset_parse(&set, same[i][0]), 0);
		text = idset_format(&set);
		assert_string_equal(text, same[i][1]);
		free(text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(idset_parse(&set, wrong[i]), -EINVAL);
	assert_int_equal(idset_parse(&set, "0-99999999999999999999"), -ERANGE);
}

static void numbers_are_whole_strings(void **state)
{
	uint64_t integer;
	double number;
	bool truth;

	(void)state;
	assert_true(parse_u64("0X1f", &integer) && integer == 31);
	assert_true(parse_u64("010", &integer) && integer == 10);
	assert_false(parse_u64("-1", &integer) || parse_u64("1k", &integer) ||
		     parse_u64("18446744073709551616", &integer));
	assert_true(parse_double("2.5e-1", &number) && number == 0.25);
	assert_false(parse_double("", &number) || parse_double("nan", &number) ||
		     parse_double("0,5", &number));
	assert_true(parse_bool("Yes", &truth) && truth);
	assert_true(parse_bool("off", &truth) && !truth);
	assert_false(parse_bool("maybe", &truth));
}

static void text_grows_to_fit(void **state)
{
	struct text text = { 0 };

	(void)state;
	for (int i = 0; i < 1000; i++)
		text_printf(&text, "%*d", 1 + i % 100, i % 10);
	assert_int_equal(text.length, 10 * (100 * 101 / 2));
	assert_int_equal(strlen(text.bytes), text.length);
	text_clear(&text);
}

static void names_are_found_in_any_case(void **state)
{
	static char keys[500][16];
	struct hashmap names = { 0 };

	(void)state;
	assert_null(hashmap_get(&names, "any"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		snprintf(keys[i], sizeof(keys[i]), "Event_%zu", i);
		hashmap_put(&names, keys[i], keys[i]);
	}
	assert_ptr_equal(hashmap_get(&names, "EVENT_499"), keys[499]);
	assert_ptr_equal(hashmap_get(&names, "event_0"), keys[0]);
	assert_null(hashmap_get(&names, "event_500"));
	hashmap_clear(&names);
}

static void the_nearest_name_is_offered(void **state)
{
	struct suggestion suggestion = { .typed = "MEM.raed" };
	struct error err;

	(void)state;
	suggest_add_candidate(&suggestion, "mem.write");
	suggest_add_candidate(&suggestion, "mem.read");
	suggest_add_candidate(&suggestion, "cpu.busy");
	assert_int_equal(suggest_error(&suggestion, "metric", &err), ERROR_USAGE);
	assert_string_equal(err.text, "unknown metric 'MEM.raed'; did you mean 'mem.read'?");
}

static void numbers_are_sorted(void **state)
{
	double numbers[511];

	(void)state;
	for (size_t count = 0; count <= ARRAY_SIZE(numbers); count = 2 * count + 1) {
		/* As 1009 is prime, stepping by it visits every number below `count` once. */
		for (size_t i = 0; i < count; i++)
			numbers[i] = (double)(i * 1009 % count);
		sort_numbers(numbers, count);
		for (size_t i = 0; i < count; i++)
			assert_int_equal(numbers[i], i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_are_read_and_written_as_the_kernel_does),
		cmocka_unit_test(numbers_are_whole_strings),
		cmocka_unit_test(text_grows_to_fit),
		cmocka_unit_test(numbers_are_sorted),
		cmocka_unit_test(names_are_found_in_any_case),
		cmocka_unit_test(the_nearest_name_is_offered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

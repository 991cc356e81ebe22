#include "backend/base/ini_edit.h"

#include <errno.h>

#include "tests/support/test.h"

static void only_the_entry_changes(void **state)
{
	static const struct {
		const char *before;
		const char *value;
		const char *after;
	} cases[] = {
		{ "", "1", "[a]\nk = 1\n" },
		{ "# top\n[b]\nk = 0", "1", "# top\n[b]\nk = 0\n\n[a]\nk = 1\n" },
		{ "[A]\r\n  K=0 ; why\r\nbad\r\n", "1", "[A]\r\n  k = 1 ; why\r\nbad\r\n" },
		{ "[a]\n\tj = 0,\n\t\t2\n\n[b]\n", "1", "[a]\n\tj = 0,\n\t\t2\n\tk = 1\n\n[b]\n" },
		{ "[a]\nj = 0", "1,\n2", "[a]\nj = 0\nk = 1,\n    2\n" },
		{ "[a]\nk = 0,\n # why\n 2\nj = 3\nk = 4\n", "1", "[a]\n # why\nj = 3\nk = 1\n" },
		{ "\xef\xbb\xbf[a]\nk = 0\n", "1", "\xef\xbb\xbf[a]\nk = 1\n" },
		{ "[a]\nk = 0\nnew = 1\n", NULL, "[a]\nnew = 1\n" },
		{ "[b]\nk = 0\n[a]\nk = 0,\n 1\n", NULL, "[b]\nk = 0\n" },
		{ "[a] ; mine\nk = 0\n", NULL, "[a] ; mine\n" },
		{ "[b]\nk = 0", NULL, "[b]\nk = 0" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct text text = { 0 };
		struct error err;

		text_add(&text, cases[i].before);
		assert_int_equal(ini_edit(&text, "a", "k", cases[i].value, &err), 0);
		assert_string_equal(text.bytes, cases[i].after);
		text_clear(&text);
	}
}

static void what_would_not_read_back_is_refused(void **state)
{
	struct text text = { 0 };
	struct error err;

	(void)state;
	text_add(&text, "[a]\nk = 0\n");
	assert_int_equal(ini_edit(&text, "a", "k", "one ;two", &err), ERROR_USAGE);
	assert_string_equal(text.bytes, "[a]\nk = 0\n");
	text_add_bytes(&text, "\0more", 5);
	assert_int_equal(ini_edit(&text, "a", "k", "1", &err), -EILSEQ);
	text_clear(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_entry_changes),
		cmocka_unit_test(what_would_not_read_back_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

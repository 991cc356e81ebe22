#include "backend/base/ini.h"

#include <errno.h>

#include "tests/support/test.h"
#include "tests/support/tree.h"

static void typed_and_saved_forms_read_the_same(void **state)
{
	static const char *const forms[] = {
		"[metric a]\nunit = B\nformula = 1 +\n\t2\n",
		"\xef\xbb\xbf[Metric  A]\r\n\r\nUNIT=B\r\nFormula = 1 + 2",
		"# note\r[ metric a ]\r  unit : B\r  formula =\r    1 +\r; note\r    2\r",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct warnings warnings = { 0 };
		struct ini ini = { 0 };

		ini_add_text(&ini, "f", forms[i], &warnings);
		assert_int_equal(warnings.count, 0);
		assert_string_equal(ini_get(&ini, "metric a", "unit"), "B");
		assert_string_equal(ini_get(&ini, "metric a", "formula"), "1 + 2");
		ini_clear(&ini);
	}
}

static void each_bad_line_is_named_and_the_rest_is_read(void **state)
{
	const char *text = "[a]\nno value\nx = 1\n+ y >= 2\n\tmore\n[b\nz = 2\n[c]\nx = 3\n= 4";
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	(void)state;
	ini_add_text(&ini, "f", text, &warnings);
	assert_int_equal(warnings.count, 5);
	assert_contains(warnings.texts[0], "f:2: expected 'key = value'");
	assert_contains(warnings.texts[1], "f:4: expected");
	assert_contains(warnings.texts[2], "f:5: expected");
	assert_contains(warnings.texts[3], "f:6: a section is");
	assert_contains(warnings.texts[4], "f:10: expected");
	assert_int_equal(ini.count, 2);
	assert_string_equal(ini_get(&ini, "a", "x"), "1");
	assert_int_equal(ini_find(&ini, "c", "x")->line, 9);
	warnings_clear(&warnings);
	ini_clear(&ini);
}

static void a_line_may_be_as_long_as_its_file(void **state)
{
	static const int lengths[] = { 192, 193, 194, 195, 196, 197, INI_FILE_LIMIT / 2 - 20 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		char *text = xasprintf("[a]\nk = %0*d ; note\n  %0*d\nnext = 3\n", lengths[i], 1,
				       lengths[i], 2);
		char *value = xasprintf("%0*d %0*d", lengths[i], 1, lengths[i], 2);
		struct warnings warnings = { 0 };
		struct ini ini = { 0 };

		ini_add_text(&ini, "f", text, &warnings);
		assert_int_equal(warnings.count, 0);
		assert_string_equal(ini_get(&ini, "a", "k"), value);
		assert_int_equal(ini_find(&ini, "a", "next")->line, 4);
		ini_clear(&ini);
		free(value);
		free(text);
	}
}

static void files_that_are_not_small_text_are_refused(void **state)
{
	const struct tree *tree = *state;
	char *path = xasprintf("%s/f", tree->root);
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	struct error err;

	assert_int_equal(ini_add_file(&ini, path, &warnings, &err), -ENOENT);
	tree_bytes(tree, "/f", 0, "[\0a\0]\0", 6);
	assert_int_equal(ini_add_file(&ini, path, &warnings, &err), -EILSEQ);
	tree_bytes(tree, "/f", INI_FILE_LIMIT, "x", 1);
	assert_int_equal(ini_add_file(&ini, path, &warnings, &err), -EFBIG);
	free(path);
}

static void values_are_read_as_people_type_them(void **state)
{
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	(void)state;
	ini_add_text(&ini, "f",
		     "[a] # one\nk\xc2\xa0=\xc2\xa0red on #102030 # two\n"
		     "q = \"x, # three\n  y\" ; four\nf = \"a\" + \"b\"\n",
		     &warnings);
	assert_int_equal(warnings.count, 0);
	assert_string_equal(ini_get(&ini, "a", "k"), "red on #102030");
	assert_string_equal(ini_get(&ini, "a", "q"), "\"x, y\"");
	assert_string_equal(ini_plain(ini_find(&ini, "a", "q")), "x, y");
	assert_string_equal(ini_plain(ini_find(&ini, "a", "f")), "\"a\" + \"b\"");
	ini_clear(&ini);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(values_are_read_as_people_type_them),
		cmocka_unit_test(typed_and_saved_forms_read_the_same),
		cmocka_unit_test(each_bad_line_is_named_and_the_rest_is_read),
		cmocka_unit_test(a_line_may_be_as_long_as_its_file),
		tree_test(files_that_are_not_small_text_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

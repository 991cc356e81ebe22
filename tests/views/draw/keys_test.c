#include "views/draw/keys.h"

#include <locale.h>

#include "tests/support/test.h"

static void htop_keys_work(void **state)
{
	static const struct input habits[] = {
		{ ACTION_HELP, .key = 'h' },	      { ACTION_HELP, .key = PRESS_F(1) },
		{ ACTION_QUIT, .key = 'q' },	      { ACTION_QUIT, .key = PRESS_F(10) },
		{ ACTION_SEARCH, .key = '/' },	      { ACTION_FILTER, .key = '\\' },
		{ ACTION_SORT, .key = PRESS_F(6) },   { ACTION_REVERSE, .key = 'I' },
		{ ACTION_PAUSE, .key = 'Z' },	      { ACTION_VIEW, 4, '4' },
		{ ACTION_BACK, .key = PRESS_ESCAPE }, { ACTION_NONE, .key = U'é' },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(habits) / sizeof(*habits); i++) {
		struct input input = keys_translate(habits[i].key, "overview");

		assert_int_equal(input.action, habits[i].action);
		assert_int_equal(input.argument, habits[i].argument);
	}
}

static void no_binding_is_shadowed_and_function_keys_have_alternatives(void **state)
{
	(void)state;
	for (const struct binding *binding = bindings; binding->action; binding++) {
		assert_true(binding->keys[0] <= PRESS_F0 || binding->keys[1]);
		for (int i = 0; i < BINDING_KEYS && binding->keys[i]; i++)
			if (keys_translate(binding->keys[i], binding->view ? binding->view : "")
				    .action != binding->action)
				fail_msg("%s is bound twice", key_label(binding->keys[i]).text);
	}
}

static void keys_have_names(void **state)
{
	(void)state;
	assert_string_equal(key_label(PRESS_F(10)).text, "F10");
	assert_string_equal(key_label(12).text, "Ctrl-L");
	assert_string_equal(key_label('\n').text, "Enter");
	assert_string_equal(key_label('q').text, "q");
}

static void typing_goes_by_whole_characters_and_stays_in_bounds(void **state)
{
	char text[24] = "";

	(void)state;
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	assert_true(key_edit('a', text, sizeof(text)) && key_edit(U'漢', text, sizeof(text)));
	assert_string_equal(text, "a漢");
	assert_true(key_edit(PRESS_BACKSPACE, text, sizeof(text)));
	assert_false(key_edit(PRESS_ENTER, text, sizeof(text)));
	assert_string_equal(text, "a");
	for (int i = 0; i < 50; i++)
		key_edit(U'漢', text, sizeof(text));
	assert_true(strlen(text) < sizeof(text));
	key_edit(PRESS_CONTROL('U'), text, sizeof(text));
	assert_string_equal(text, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(htop_keys_work),
		cmocka_unit_test(no_binding_is_shadowed_and_function_keys_have_alternatives),
		cmocka_unit_test(keys_have_names),
		cmocka_unit_test(typing_goes_by_whole_characters_and_stays_in_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

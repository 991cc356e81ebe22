#include "views/draw/theme.h"

#include "tests/support/test.h"
#include "tests/support/tree.h"

static const struct theme *load(const struct tree *tree, const char *name, struct themes *themes,
				struct warnings *warnings)
{
	struct error err;
	int position;

	setenv("XDG_CONFIG_HOME", tree->root, 1);
	themes_load(themes, warnings);
	position = themes_find(themes, name, &err);
	assert_true(position >= 0);
	return &themes->items[position];
}

static void the_built_in_ones_load_cleanly(void **state)
{
	struct warnings warnings = { 0 };
	struct themes themes = { 0 };
	const struct theme *mono = load(*state, "MONO", &themes, &warnings);
	struct error err;

	assert_int_equal(warnings.count, 0);
	assert_string_equal(themes.items[0].name, "dark");
	assert_true(themes_find(&themes, "colorblind", &err) > 0);
	for (int palette = 0; palette < PALETTES; palette++) {
		for (int role = 0; role < ROLES; role++) {
			assert_int_equal(mono->looks[palette][role].foreground, COLOR_DEFAULT);
			assert_int_equal(mono->looks[palette][role].background, COLOR_DEFAULT);
		}
	}
	assert_true(themes_find(&themes, "ligth", &err) < 0);
	assert_contains(err.text, "did you mean 'light'");
	themes_clear(&themes);
}

static void a_users_theme_starts_from_the_default(void **state)
{
	struct warnings warnings = { 0 };
	struct themes themes = { 0 };
	const struct theme *theme;

	tree_text(*state, "[Full]\r\n\r\nREAD = #FF8700 ON Blue, bold # mine\r\n",
		  "/uncoretop/themes/my.ini");
	theme = load(*state, "my", &themes, &warnings);
	assert_int_equal(warnings.count, 0);
	assert_int_equal(theme->looks[PALETTE_FULL][ROLE_READ].foreground, COLOR_RGB + 0xff8700);
	assert_int_equal(theme->looks[PALETTE_FULL][ROLE_READ].background, 4);
	assert_int_equal(theme->looks[PALETTE_FULL][ROLE_READ].attributes, LOOK_BOLD);
	assert_int_equal(theme->looks[PALETTE_FULL][ROLE_WRITE].foreground,
			 themes.items[0].looks[PALETTE_FULL][ROLE_WRITE].foreground);
	themes_clear(&themes);
}

static void errors_name_their_line_and_the_rest_loads(void **state)
{
	static const char *const causes[] = {
		"dark.ini:2: unknown role 'raed'; did you mean 'read'?",
		"dark.ini:3: '#12345' is not of the form #rrggbb",
		"dark.ini:4: unknown colour or attribute 'blod'; did you mean 'bold'?",
		"dark.ini:5: no colour follows 'on'",
		"dark.ini:6: 'blue' is a second colour",
		"dark.ini:9: [basic] takes colours by name",
		"dark.ini:11: [none] takes no colour",
		"dark.ini:13: unknown section 'ful'; did you mean 'full'?",
	};
	struct warnings warnings = { 0 };
	struct themes themes = { 0 };
	const struct theme *theme;

	tree_text(*state,
		  "[full]\nraed = red\nread = #12345\nkey = blod\ntext = red on\nlabel = red blue\n"
		  "write = red\n[basic]\nread = #123456\n[none]\nread = red\n[ful]\nread = red\n",
		  "/uncoretop/themes/dark.ini");
	theme = load(*state, "dark", &themes, &warnings);
	assert_int_equal(warnings.count, ARRAY_SIZE(causes));
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		assert_contains(warnings.texts[i], causes[i]);
	assert_int_equal(theme->looks[PALETTE_FULL][ROLE_WRITE].foreground, 1);
	warnings_clear(&warnings);
	themes_clear(&themes);
}

static void colours_go_to_xterms_nearest(void **state)
{
	(void)state;
	assert_int_equal(color_quantise(0xff8700), 208);
	assert_int_equal(color_quantise(0x000000), 16);
	assert_int_equal(color_quantise(0x5fafff), 75);
	assert_int_equal(color_quantise(0x313131), 236);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_built_in_ones_load_cleanly),
		tree_test(a_users_theme_starts_from_the_default),
		tree_test(errors_name_their_line_and_the_rest_loads),
		tree_test(colours_go_to_xterms_nearest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

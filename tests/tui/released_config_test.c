/*
 * The files of version 0.1.0 must load, whole, in every later version. Its Setup screen wrote
 * `config`, and the other files are the examples in its manual. Never edit them.
 */
#include <unistd.h>

#include "tests/support/screen.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tui/named_sets.h"

static void use_released_files(const struct tree *tree)
{
	char *folder = get_current_dir_name();
	char *script = xasprintf("cp -r '%s/tests/configs/0.1.0/uncoretop' .", folder);

	free(shell_run(tree, script, 0));
	setenv("XDG_CONFIG_HOME", tree->root, 1);
	setenv("HOME", tree->root, 1);
	free(script);
	free(folder);
}

static void the_options_the_set_and_the_theme_load(void **state)
{
	const struct metric_set *set;
	const struct theme *mine;
	struct screen *screen;
	struct error err;
	struct ui *ui;
	int position;

	use_released_files(*state);
	screen = screen_on(simulated_new("icx:healthy"), NULL, 80, 24);
	ui = screen->ui;
	set = &ui->session.extra;
	assert_int_equal(ui->warnings.count, 0);
	assert_string_equal(ui->themes.items[ui->theme].name, "colorblind");
	assert_int_equal(ui->interval_ns, NS_PER_S / 2);
	assert_shows(screen, "CHA]");
	assert_true(ui->settings.ascii && !ui->settings.mouse);
	assert_string_equal(setting_get(ui, SETTING_EVENTS_DIR).text, "~/src/perfmon");
	assert_string_equal(setting_get(ui, SETTING_SET).text, "locks");
	named_set_choose(ui, "locks");
	assert_int_equal(ui->warnings.count, 0);
	assert_int_equal(set->count, 5);
	assert_true(set->items[0].group > 0 && set->items[0].group == set->items[1].group);
	assert_string_equal(set->items[3].metric->name, "power/energy-pkg/");
	assert_string_equal(set->items[4].metric->name, "mem.read");

	position = themes_find(&ui->themes, "mine", &err);
	assert_true(position >= 0);
	mine = &ui->themes.items[position];
	assert_int_equal(mine->looks[PALETTE_FULL][ROLE_READ].foreground, COLOR_RGB + 0x87d7ff);
	assert_int_equal(mine->looks[PALETTE_FULL][ROLE_ALERT].background, COLOR_RGB + 0xaf0000);
	assert_int_equal(mine->looks[PALETTE_BASIC][ROLE_READ].attributes, LOOK_BOLD);
	screen_free(screen);
}

static void the_metrics_events_terms_and_findings_load(void **state)
{
	char *output;

	use_released_files(*state);
	output = shell_run(*state,
			   "uncoretop --demo=icx:healthy -n 1 -d 0.05 -m my.write_share -f csv", 0);
	assert_contains(output, ",my.write_share,system,0.");
	assert_null(strstr(output, "uncoretop:"));
	free(output);
	assert_shell(*state, "uncoretop explain --demo=icx:healthy my.remote_writes", 0,
		     "uncore_cha/event=0x50,umask=0x8/");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_options_the_set_and_the_theme_load),
		tree_test(the_metrics_events_terms_and_findings_load),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

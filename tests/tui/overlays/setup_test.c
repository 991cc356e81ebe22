/* These tests check that the config is read at startup and written by the setup screen. */
#include "tests/support/screen.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

static struct screen *start(const struct tree *tree, const char *config,
			    const struct options *options)
{
	if (config)
		tree_bytes(tree, "/uncoretop/config", 0, config, strlen(config));
	setenv("XDG_CONFIG_HOME", tree->root, 1);
	return screen_on(simulated_new("icx:healthy"), options, 80, 24);
}

static void assert_config(const struct tree *tree, const char *expected)
{
	char *text = shell_run(tree, "cat uncoretop/*", 0);

	assert_string_equal(text, expected);
	free(text);
}

static void the_command_line_wins_and_is_not_saved(void **state)
{
	static const char config[] = "[Screen]\r\nTheme = Light\r\ninterval = 2 ; slow\r\n"
				     "view = memory\r\nmouse = off\r\nset = a\r\n"
				     "[set a]\r\nevents = cycles\r\n";
	const struct options options = { .theme = "mono",
					 .interval_ns = NS_PER_S / 2,
					 .view = "io",
					 .events = (char[]){ "page-faults" } };
	struct screen *screen = start(*state, config, NULL);

	assert_shows(screen, "[3 Memory]");
	assert_shows(screen, " 2 s ");
	assert_string_equal(screen->ui->themes.items[screen->ui->theme].name, "light");
	assert_false(screen->ui->settings.mouse);
	assert_string_equal(screen->ui->session.extra.items->metric->name, "cycles");
	screen_free(screen);

	screen = start(*state, NULL, &options);
	assert_shows(screen, "[4 IO]");
	assert_shows(screen, " 0.5 s ");
	assert_int_equal(screen->ui->session.extra.count, 1);
	assert_string_equal(screen->ui->session.extra.items->metric->name, "page-faults");
	screen_keys(screen, "F2 W");
	assert_contains(screen_row(screen, "Theme"), "mono");
	assert_shows(screen, "No option has been changed");
	assert_config(*state, config);
	screen_free(screen);
}

static void saving_keeps_all_that_was_not_changed(void **state)
{
	struct screen *screen = start(*state, "[screen]\ntheme = dark\n", NULL);

	screen_keys(screen, "S Right Left Left Down Enter 0 Enter");
	assert_shows(screen, "interval takes seconds");
	screen_keys(screen, ".25 Enter Down Down Down Space Down Down Enter /x Enter");
	assert_true(screen->ui->settings.ascii);
	assert_int_equal(screen->ui->interval_ns, NS_PER_S / 4);
	assert_config(*state, "[screen]\ntheme = dark\n");
	tree_text(*state,
		  "# mine\n[screen]\ntheme = dark ; so far\nlater = 1\n???\n[future]\na = b",
		  "/uncoretop/config");
	screen_keys(screen, "Down Enter");
	assert_shows(screen, "Saved in");
	assert_config(*state,
		      "# mine\n[screen]\ntheme = mono ; so far\nlater = 1\ninterval = 0.25\n"
		      "ascii = yes\n???\n[future]\na = b\n\n[events]\ndir = /x\n");
	assert_shell(*state, "chmod 444 uncoretop/config", 0, "");
	screen_keys(screen, "C W");
	assert_shows(screen, "Not saved");
	screen_free(screen);
}

static void a_set_is_saved_counted_and_removed(void **state)
{
	const struct options options = {
		.events = (char[]){ "{cycles,instructions}:u,cha/event=0x35,umask=1,name=tor/" },
		.metrics = (char[]){ "l2.hit" },
	};
	struct screen *screen = start(*state, NULL, &options);
	const struct metric_set *chosen;

	screen_keys(screen, "F2 End Enter a] Enter");
	assert_shows(screen, "one word");
	screen_keys(screen, "Backspace Enter Up Up Up Enter W");
	assert_config(*state, "[set a]\nevents = {cycles:u,\n    instructions:u},\n"
			      "    cha/event=0x35,umask=1,name=tor/\nmetrics = l2.hit\n\n"
			      "[screen]\nset = a\n");
	screen_free(screen);

	screen = start(*state, NULL, &(struct options){ .view = "events" });
	chosen = &screen->ui->session.extra;
	assert_int_equal(chosen->count, 4);
	assert_true(chosen->items[0].group > 0 && chosen->items[0].group == chosen->items[1].group);
	assert_string_equal(chosen->items[2].metric->name, "tor");
	screen_keys(screen, "X X X X F2 End Up Enter b Enter");
	assert_shows(screen, "nothing is chosen");
	screen_keys(screen, "Esc End Enter");
	assert_shows(screen, "l2.hit");
	screen_keys(screen, "F2 End X");
	assert_shell(*state, "cat uncoretop/config", 0, "[set a]");
	screen_keys(screen, "X");
	assert_config(*state, "\n");
	screen_free(screen);
}

static void each_mistake_is_named_and_the_rest_loads(void **state)
{
	static const char *const mistakes[] = {
		"config:1: 'stray' is in no [section]",
		"config:3: unknown key 'thme'; did you mean 'theme'?",
		"config:4: interval takes seconds, from 0.01 to 3600, or a time such as 500ms, not '0,5'",
		"config:5: expected yes or no, not 'maybe'",
		"config:8: unknown section 'metirc a'; did you mean 'metric a'?",
		"config:11: [set] needs a name",
		"config:14: unknown event 'cycels'",
		"config:15: unknown metric 'mem.raed'",
		"metrics:1: [screen] belongs in the file 'config'",
		"metrics:4: unknown key 'units'",
	};
	struct text all = { 0 };
	struct screen *screen;

	tree_text(*state, "[screen]\nview = io\n[metric mine]\nunits = W\nformula = 1\n",
		  "/uncoretop/metrics");
	screen = start(
		*state,
		"stray = 1\n[screen]\nthme = mono\ninterval = 0,5\nmouse = maybe\n"
		"view = events\nset = s\n[metirc a]\nformula = 1\nunit = W\n[set]\nevents = x\n"
		"[set s]\nevents = cycels, cycles\nmetrics = mem.raed mine\n",
		NULL);
	for (size_t i = 0; i < screen->ui->warnings.count; i++)
		text_printf(&all, "%s\n", screen->ui->warnings.texts[i]);
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		assert_contains(all.bytes, mistakes[i]);
	assert_int_equal(screen->ui->warnings.count, ARRAY_SIZE(mistakes));
	assert_shows(screen, mistakes[0]);
	assert_shows(screen, ">cycles");
	assert_shows(screen, " mine");
	screen_keys(screen, "F2");
	assert_shows(screen, "Warnings");
	text_clear(&all);
	screen_free(screen);
}

static void the_screen_is_as_expected(void **state)
{
	struct screen *screen;

	(void)state;
	setenv("XDG_CONFIG_HOME", "/nonexistent", 1);
	screen = screen_new("icx:healthy", 80, 24);
	screen_keys(screen, "F2");
	screen_click(screen, "Mouse");
	screen_click(screen, "Mouse");
	screen_expect(screen, "icx-80x24-setup");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_command_line_wins_and_is_not_saved),
		tree_test(saving_keeps_all_that_was_not_changed),
		tree_test(a_set_is_saved_counted_and_removed),
		tree_test(each_mistake_is_named_and_the_rest_loads),
		cmocka_unit_test(the_screen_is_as_expected),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

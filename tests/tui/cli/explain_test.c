#include "tests/support/shell.h"
#include "tests/support/test.h"

static void a_metric_is_counted_and_laid_out(void **state)
{
	char *output =
		shell_run(*state, "uncoretop explain cha.miss_latency socket1 --demo=icx", 0);

	assert_contains(output, "cha.miss_latency: miss latency\n\nMeaning\n  Time to serve");
	assert_contains(output, " ns at socket1, over ");
	assert_contains(output, "(simulated)");
	assert_contains(output, "\nWith perf\n  # This is approximate");
	assert_contains(output, "\n  LC_ALL=C perf stat ");
	for (char *rest = output, *line; strcmp(line = strsep(&rest, "\n"), "With perf") != 0;)
		assert_true(strlen(line) <= 100);
	free(output);
}

static void an_event_shows_the_filter_that_it_was_given(void **state)
{
	assert_shell(*state, "uncoretop explain cha/event=0x34,umask=0x11/ --demo=skx -d 0.05", 0,
		     "uncore_cha/event=0x34,umask=0x11,filter_state=0xff/");
}

static void intels_metrics_go_by_their_own_names(void **state)
{
	tree_text(*state, "GenuineIntel-6-6A,V1,/m.json,metrics", "/mapfile.csv");
	tree_text(*state, "{\"Metrics\":[{\"MetricName\":\"Answer\",\"Formula\":\"6 * 7\"}]}",
		  "/m.json");
	assert_shell(*state, "uncoretop explain Answer --demo=icx --events-dir . -d 0.01", 0,
		     "intel.answer = 42");
	tree_text(*state, "[metric half]\nformula = intel.answer / 2", "/uncoretop/config");
	assert_shell(
		*state,
		"export XDG_CONFIG_HOME=$PWD; uncoretop explain half --demo=icx --events-dir .", 0,
		"= 42 / 2 = 21");
}

static void mistakes_name_the_nearest(void **state)
{
	assert_shell(*state, "uncoretop explain mem.reed", 2, "did you mean 'mem.read'?");
	assert_shell(*state, "uncoretop explain mem.read sistem", 2, "did you mean 'system'?");
	assert_shell(*state, "uncoretop explain cha/umaks=1/ --demo", 2, "did you mean 'umask'?");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_metric_is_counted_and_laid_out),
		tree_test(an_event_shows_the_filter_that_it_was_given),
		tree_test(intels_metrics_go_by_their_own_names),
		tree_test(mistakes_name_the_nearest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

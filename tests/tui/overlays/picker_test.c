/* These tests drive the picker, the Events screen and explanations on the simulated server. */
#include <stdio.h>

#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"
#include "views/widgets/values.h"

static struct screen *screen_with(const struct options *options)
{
	return screen_on(simulated_new("icx:healthy"), options, 80, 24);
}

static size_t descriptors(const struct screen *screen)
{
	return sim_usage(screen->simulated->kernel).descriptors;
}

/* Types the text as it is; screen_keys() would split it at its commas. */
static void type(struct screen *screen, const char *text)
{
	while (*text)
		ui_key(screen->ui, *text++);
}

static void a_cha_event_becomes_the_heatmap(void **state)
{
	struct screen *screen = screen_with(NULL);

	(void)state;
	screen_keys(screen, "2 F9");
	type(screen, "tor,miss_drd");
	screen_keys(screen, "Space Down Space");
	screen_expect(screen, "icx-80x24-picker");
	screen_keys(screen, "Esc");
	assert_int_equal(screen->ui->session.extra.count, 0);
	screen_keys(screen, "e tor_inserts.ia_miss_drd_remote Enter");
	assert_shows(screen, "1 change waiting");
	screen_keys(screen, "Enter");
	screen_wait(screen, 2);
	assert_shows(screen, "[2 CHA]");
	assert_shows(screen, "[UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE]");
	screen_keys(screen, "9 Right");
	screen_wait(screen, 2);
	screen_expect(screen, "icx-80x24-events-cha");
	screen_free(screen);
}

static void each_pmu_family_has_its_own_breakdown(void **state)
{
	struct screen *screen = screen_with(NULL);

	(void)state;
	screen_keys(screen, "3 e cas_count.rd Space Enter");
	screen_wait(screen, 3);
	screen_expect(screen, "icx-80x24-events-imc");
	screen_click(screen, "socket1/imc3");
	assert_string_equal(ui_focus(screen->ui).place->name, "socket1/imc3");
	screen_keys(screen, "e cycles:u");
	assert_shows(screen, "As typed");
	screen_keys(screen, "Space Enter Left");
	screen_resize(screen, 120, 36);
	screen_wait(screen, 3);
	screen_expect(screen, "icx-120x36-events-core");
	screen_keys(screen, "X");
	assert_hides(screen, "cycles:u");
	screen_keys(screen, "e Space");
	assert_contains(screen_row(screen, "UNC_M_CAS_COUNT.RD"), "[-]");
	screen_keys(screen, "Enter");
	assert_shows(screen, "The kernel's own events");
	screen_free(screen);
}

static void categories_narrow_the_search(void **state)
{
	struct screen *screen = screen_with(NULL);

	(void)state;
	screen_keys(screen, "3 e");
	assert_shows(screen, "[IMC]");
	assert_hides(screen, "UNC_CHA");
	screen_keys(screen, "Shift-Tab");
	assert_shows(screen, "UNC_CHA");
	screen_keys(screen, "numa.remote");
	assert_shows(screen, "none in CHA");
	screen_click(screen, "Metrics");
	screen_click(screen, "[ ]");
	assert_shows(screen, "[+] numa.remote");
	screen_keys(screen, "Ctrl-U qqq");
	assert_shows(screen, "Nothing matches");
	screen_keys(screen, "/x=1/ Space");
	assert_shows(screen, "Unavailable: no qqq PMU");
	screen_keys(screen, "Ctrl-U cycles:qq Space");
	assert_contains(screen->ui->message, "qq");
	assert_shows(screen, "1 change waiting");
	screen_free(screen);
}

/* Only counter 0 of a CHA counts occupancy, so three such events get a third of the time each. */
static void the_predicted_coverage_matches_the_measured_one(void **state)
{
	struct screen *screen = screen_with(NULL);

	(void)state;
	screen_keys(screen, "3 e");
	for (int umask = 1; umask <= 3; umask++) {
		char spec[64];

		snprintf(spec, sizeof(spec), "\025cha/event=0x36,umask=%d/ ", umask);
		type(screen, spec);
	}
	screen_keys(screen, "Ctrl-U tor_occupancy");
	assert_contains(screen_row(screen, "UNC_CHA_TOR_OCCUPANCY"), "0 only");
	assert_contains(screen_row(screen, "│ after"), "4 events, 3 mux slots");
	assert_contains(screen_row(screen, "│ after"), "33% of the time");
	screen_keys(screen, "Enter");
	screen_wait(screen, 3);
	assert_shows(screen, "~ counted 33% of the time");
	screen_free(screen);
}

static void an_open_error_restores_the_old_choice(void **state)
{
	struct screen *screen = screen_with(&(struct options){ .events = (char[]){ "cycles:k" } });
	size_t before;

	(void)state;
	screen_keys(screen, "9");
	screen_wait(screen, 1);
	before = descriptors(screen);
	sim_set_descriptor_limit(screen->simulated->kernel, before + 10);
	screen_keys(screen,
		    "e Space cycles:u Space Ctrl-U branches:u Space Ctrl-U branches:k Space Enter");
	screen_wait(screen, 2);
	assert_shows(screen, "Nothing changed, as branches:k was refused");
	assert_shows(screen, "ulimit");
	assert_contains(screen_row(screen, "cycles:k"), "/s");
	assert_hides(screen, "cycles:u");
	assert_int_equal(descriptors(screen), before);
	screen_free(screen);
}

static void x_explains_every_number_on_screen(void **state)
{
	struct screen *screen = screen_with(NULL);

	(void)state;
	screen_keys(screen, "3 Down");
	screen_wait(screen, 2);
	screen_keys(screen, "x");
	screen_expect(screen, "icx-80x24-explanation");
	screen_keys(screen, "F8");
	assert_contains(screen_row(screen, "─ mem.write ─"), "socket0/imc0");
	screen_keys(screen, "F7 Right");
	assert_contains(screen_row(screen, "─ mem.read ─"), "socket0");
	assert_hides(screen, "socket0/imc0");
	screen_keys(screen, "End q");
	for (const struct view_ops *const *view = views; *view; view++) {
		ui_key(screen->ui, '0' + (*view)->number);
		screen_wait(screen, 1);
		screen_keys(screen, "x");
		assert_shows(screen, "Meaning");
	}
	screen_free(screen);
}

static void write_intel_files(const struct tree *tree)
{
	tree_text(tree,
		  "Family-model,Version,Filename,EventType\n"
		  "GenuineIntel-6-6A,V1,/core.json,core\nGenuineIntel-6-6A,V1,/m.json,metrics\n",
		  "/mapfile.csv");
	tree_text(
		tree,
		"{\"Events\":[{\"EventName\":\"DEEP.X\",\"EventCode\":\"0x77\",\"UMask\":\"1\"}]}",
		"/core.json");
	tree_text(tree,
		  "{\"Metrics\":[{\"MetricName\":\"Depths\",\"LegacyName\":\"m\","
		  "\"ParentCategory\":\"DRAM_Bound\",\"UnitOfMeasure\":\"percent\","
		  "\"Events\":[{\"Name\":\"DEEP.X\",\"Alias\":\"a\"}],\"Formula\":\"40 + 0 * a\","
		  "\"Threshold\":{\"Formula\":\"a > 5\","
		  "\"ThresholdMetrics\":[{\"Alias\":\"a\",\"Value\":\"m\"}]}}]}",
		  "/m.json");
}

static void intels_files_arrive_later_and_count_only_when_unfolded(void **state)
{
	const struct tree *tree = *state;
	const struct metric *deep;
	struct screen *screen;

	write_intel_files(tree);
	screen = screen_with(&(struct options){ .events_dir = tree->root, .view = "topdown" });
	screen_keys(screen, "e deep.x");
	assert_shows(screen, "reading more events");
	ui_take_external_events(screen->ui);
	assert_shows(screen, "[ ] DEEP.X");
	deep = catalog_metric(screen->ui->session.monitor->catalog, "intel.depths");
	screen_keys(screen, "Esc / DRAM Enter");
	assert_false(metric_set_has(&screen->ui->session.monitor->metrics, deep));
	screen_keys(screen, "Space Down");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, "└ Depths"), "40% △");
	screen_keys(screen, "Up Space");
	assert_false(metric_set_has(&screen->ui->session.monitor->metrics, deep));
	screen_free(screen);
}

static void intels_metrics_have_graphs_in_the_past(void **state)
{
	const struct tree *tree = *state;
	struct view_context past;
	struct screen *screen;
	float points[3];

	write_intel_files(tree);
	screen = screen_with(&(struct options){ .events_dir = tree->root });
	ui_take_external_events(screen->ui);
	screen_keys(screen, "e intel.depths Space Enter");
	screen_wait(screen, 6);
	screen_keys(screen, "p");
	past = ui_context(screen->ui);
	assert_true(past.past);
	history_series(past.history, view_metric(&past, "intel.depths"), past.whole, points,
		       ARRAY_SIZE(points));
	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		assert_near(points[i], 0.4, 0.001);
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cha_event_becomes_the_heatmap),
		cmocka_unit_test(each_pmu_family_has_its_own_breakdown),
		cmocka_unit_test(categories_narrow_the_search),
		cmocka_unit_test(the_predicted_coverage_matches_the_measured_one),
		cmocka_unit_test(an_open_error_restores_the_old_choice),
		cmocka_unit_test(x_explains_every_number_on_screen),
		tree_test(intels_metrics_have_graphs_in_the_past),
		tree_test(intels_files_arrive_later_and_count_only_when_unfolded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/record/archive.h"
#include "backend/record/replay.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"
#include "tui/cli/launch.h"

enum { WIDTH = 100, HEIGHT = 30, BODY_ROWS = 20 };

#define START_NS (1000 * NS_PER_S)

/* Runs every seek and playback step that is due by `now_ns`. */
static void tick(struct ui *ui, int64_t now_ns)
{
	while (timeline_due_ns(ui->session.timeline) <= now_ns)
		ui_tick(ui, now_ns);
}

static void press(struct ui *ui, const char *keys)
{
	for (; *keys; keys++)
		ui_key(ui, *keys);
	tick(ui, START_NS);
}

static int64_t shown_ns(struct ui *ui)
{
	return model_interval(ui_context(ui).model)->end_monotonic_ns;
}

static double seconds_before(struct ui *ui, int64_t ns)
{
	return (double)(ns - shown_ns(ui)) / NS_PER_S;
}

static double shown(struct ui *ui, const char *metric, const char *place)
{
	struct view_context context = ui_context(ui);

	return model_value(context.model, catalog_metric(model_catalog(context.model), metric),
			   machine_place(context.machine, place))
		.number;
}

/* Returns the top rows of the view, which stay in place when the timeline appears. */
static char *top_rows(struct screen *screen)
{
	screen_text(screen);
	return xstrdup(surface_text(&screen->ui->surface, 2, BODY_ROWS, &screen->text));
}

static void a_past_interval_looks_as_it_did(void **state)
{
	struct screen *screen = screen_new("icx:mem-saturated", WIDTH, HEIGHT - 1);
	char *then, *again;

	(void)state;
	screen_wait(screen, 20);
	then = top_rows(screen);
	screen_wait(screen, 62);
	screen_resize(screen, WIDTH, HEIGHT);
	press(screen->ui, "T,TTt");
	again = top_rows(screen);
	assert_string_equal(again, then);
	assert_shows(screen, "PAUSED");
	assert_contains(screen_row(screen, "●"), "-1m02s of 1m21s");
	assert_shows(screen, "of its DRAM peak");

	screen_wait(screen, 10);
	assert_contains(screen_row(screen, "●"), "-1m12s of 1m31s");
	press(screen->ui, "L");
	assert_hides(screen, "PAUSED");
	assert_hides(screen, "●");
	free(then);
	free(again);
	screen_free(screen);
}

static void a_pause_ends_in_the_present_and_a_rewind_plays_up_to_it(void **state)
{
	struct screen *screen = screen_new("icx", WIDTH, HEIGHT);
	struct ui *ui = screen->ui;
	int64_t paused_ns;

	(void)state;
	press(ui, "T");
	assert_shows(screen, "Cannot rewind: there is no history yet.");
	screen_wait(screen, 20);
	paused_ns = shown_ns(ui);
	press(ui, "p");
	screen_wait(screen, 5);
	assert_int_equal(shown_ns(ui), paused_ns);
	press(ui, "p");
	assert_near(seconds_before(ui, paused_ns), -5, 0.1);

	press(ui, "TTTTTTTTTT++-p");
	assert_shows(screen, "PAST");
	assert_shows(screen, "2×");
	tick(ui, START_NS + 2100 * NS_PER_MS);
	assert_near(seconds_before(ui, paused_ns), 1, 0.1);
	tick(ui, START_NS + 9 * NS_PER_S);
	assert_hides(screen, "PAST");
	assert_int_equal(timeline_due_ns(ui->session.timeline), INT64_MAX);
	assert_int_equal(ui->interval_ns, NS_PER_S);
	screen_free(screen);
}

static void what_was_not_counted_is_off(void **state)
{
	struct screen *screen = screen_new("icx", WIDTH, HEIGHT);

	(void)state;
	screen_keys(screen, "w");
	screen_wait(screen, 3);
	screen_keys(screen, "w");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, "socket0"), " W");
	press(screen->ui, "T");
	assert_contains(screen_row(screen, "socket0"), " W");
	press(screen->ui, "T");
	assert_null(strstr(screen_row(screen, "socket0"), " W"));
	assert_contains(screen_row(screen, "socket0"), "off");
	press(screen->ui, "t");
	assert_contains(screen_row(screen, "socket0"), " W");
	screen_free(screen);
}

static void keys_and_clicks_seek_to_marked_findings(void **state)
{
	struct screen *screen = screen_new("icx:cha-hot-slice", WIDTH, HEIGHT);
	struct ui *ui = screen->ui;
	int64_t raised_ns;
	const char *row;

	(void)state;
	while (findings_count(ui_context(ui).findings) == 0)
		screen_wait(screen, 1);
	raised_ns = shown_ns(ui);
	screen_wait(screen, 30);
	press(ui, "^");
	assert_hides(screen, "median slice");
	assert_contains(screen_row(screen, "●"), "▲");
	press(ui, "(");
	assert_shows(screen, "No finding was raised before this.");
	press(ui, ")");
	assert_int_equal(shown_ns(ui), raised_ns);
	press(ui, "}}{");
	assert_near(seconds_before(ui, raised_ns), -3, 0.1);
	ui_draw(ui);
	ui_click(ui, 50, HEIGHT - 3);
	tick(ui, START_NS);
	row = screen_row(screen, "●");
	assert_near(text_width(row) - text_width(strstr(row, "●")), 50, 1);
	screen_free(screen);
}

static void the_log_leads_back_to_a_finding_that_has_ended(void **state)
{
	struct screen *screen = screen_new("icx:tour", WIDTH, HEIGHT);
	struct ui *ui = screen->ui;
	const struct finding_log *log = ui_context(ui).log;
	const struct episode *episode = NULL;
	char start[FORMAT_SIZE];

	(void)state;
	for (int i = 0; i < 100 && !episode; i++) {
		screen_wait(screen, 1);
		for (size_t at = 0; at < log->count; at++)
			if (!log->episodes[at].raised)
				episode = &log->episodes[at];
	}
	assert_non_null(episode);
	press(ui, "f");
	assert_shows(screen, format_clock(start, episode->end_realtime_ns, false));
	table_select(ui->overlay.state, episode->key);
	ui_refresh(ui);
	assert_shows(screen, "Enter goes to its worst moment");
	press(ui, "\n");
	assert_null(ui->overlay.ops);
	assert_string_equal(ui->pane->ops->name, episode->rule->view);
	assert_true(ui_context(ui).past);
	assert_near(shown(ui, "mem.util", episode->place), episode->severity, 1e-9);
	screen_free(screen);
}

static void goes_to_a_time_of_day_across_midnight(void **state)
{
	struct simulated *simulated = simulated_new("snb");
	struct kernel *kernel = simulated->kernel;
	struct screen *screen;

	(void)state;
	setenv("TZ", "UTC", 1);
	tzset();
	sim_step_wall_clock(kernel, (20000 * 86400 - 30) * NS_PER_S + 300 * NS_PER_MS -
					    kernel->ops->now_ns(kernel, CLOCK_REALTIME));
	screen = screen_on(simulated, NULL, WIDTH, HEIGHT);
	screen_wait(screen, 100);
	press(screen->ui, "@23:59:45");
	assert_shows(screen, "Go to HH:MM[:SS]: 23:59:45");
	press(screen->ui, "\n");
	assert_contains(screen_row(screen, "PAUSED"), "23:59:45");
	press(screen->ui, "@0:01\n");
	assert_contains(screen_row(screen, "PAUSED"), "00:01:00");
	press(screen->ui, "@23:59\x1b@noon\n");
	assert_shows(screen, "'noon' is not a time");
	assert_contains(screen_row(screen, "PAUSED"), "00:01:00");
	press(screen->ui, "@22:00\n");
	assert_shows(screen, "22:00 is not on the timeline");
	assert_contains(screen_row(screen, "PAUSED"), "23:59:30");
	screen_free(screen);
}

static void a_baseline_turns_values_into_changes(void **state)
{
	struct screen *screen = screen_new("icx", WIDTH, HEIGHT);
	struct ui *ui = screen->ui;
	char change[32];
	double before;

	(void)state;
	press(ui, "b");
	assert_shows(screen, "No baseline");
	press(ui, "B");
	assert_shows(screen, "b marks one");
	screen_wait(screen, 5);
	before = shown(ui, "mem.read", "socket0");
	press(ui, "b");
	assert_contains(screen_row(screen, "read"), " +0 ");
	screen_wait(screen, 40);
	snprintf(change, sizeof(change), " %+.1f",
		 (shown(ui, "mem.read", "socket0") - before) / 1e9);
	assert_true(fabs(shown(ui, "mem.read", "socket0") - before) > 1e9);
	assert_contains(screen_row(screen, "read"), change);
	assert_shows(screen, " Δ ");
	screen_resize(screen, 160, HEIGHT);
	screen_keys(screen, "4 Enter");
	assert_contains(screen_row(screen, "─ pci0000:30"), " 31.5 ");
	press(ui, "1B");
	assert_null(strstr(screen_row(screen, "read"), change));
	assert_hides(screen, "Δ");
	screen_free(screen);
}

static struct ui *replay(const char *path, const struct options *options)
{
	struct warnings warnings = { 0 };
	struct error err;
	struct reader *reader = reader_open(path, &err);
	struct monitor *monitor = launch_source(options, replay_source(reader, &err),
						reader_machine(reader), &warnings);
	struct screen_options screen_options = launch_screen_options(options);
	struct ui *ui =
		ui_new(&screen_options, monitor, &(struct metric_set){ 0 }, &warnings, &err);

	surface_resize(&ui->surface, WIDTH, HEIGHT);
	warnings_clear(&warnings);
	return ui;
}

static void saved_history_replays(void **state)
{
	struct screen *live = screen_new("icx:mem-saturated", WIDTH, HEIGHT);
	struct screen played = { 0 };
	char *home = get_current_dir_name();
	int64_t end_ns;
	glob_t files;

	assert_int_equal(chdir(((struct tree *)*state)->root), 0);
	press(live->ui, "W");
	assert_shows(live, "Not saved: there is no history yet.");
	screen_wait(live, 90);
	end_ns = shown_ns(live->ui);
	press(live->ui, "WW");
	assert_shows(live, "Saved ");
	assert_int_equal(glob("uncoretop-*.ucr", 0, NULL, &files), 0);
	assert_int_equal(files.gl_pathc, 2);

	played.ui = replay(files.gl_pathv[0], &live->options);
	assert_null(played.ui->session.timeline->store);
	tick(played.ui, START_NS);
	assert_shows(&played, "REPLAY");
	assert_contains(screen_row(&played, "●"), "▲");
	press(played.ui, ".");
	tick(played.ui, START_NS + 2500 * NS_PER_MS);
	assert_near(seconds_before(played.ui, end_ns), 89 - 62, 0.1);
	press(played.ui, "$W");
	assert_shows(&played, "END");
	assert_shows(&played, "uncoretop replay --from TIME --to TIME -o part.ucr");
	assert_true(shown(played.ui, "mem.read", "system") ==
		    shown(live->ui, "mem.read", "system"));
	for (int width = 1; width < WIDTH; width += 3) {
		surface_resize(&played.ui->surface, width, HEIGHT);
		assert_shows(&played, "●");
	}
	ui_free(played.ui);

	assert_int_equal(truncate(files.gl_pathv[0], 100000), 0);
	played.ui = replay(files.gl_pathv[0], &live->options);
	assert_shows(&played, "ends early");
	ui_free(played.ui);

	assert_int_equal(chdir(home), 0);
	free(home);
	globfree(&files);
	text_clear(&played.text);
	screen_free(live);
}

/* This machine's snapshots are so large that a seek reads only a few of them. */
static void graphs_fill_in_once_seeking_stops(void **state)
{
	struct screen *screen = screen_new("spr-1024", WIDTH, HEIGHT);
	struct view_context context;
	float points[100];

	(void)state;
	screen_wait(screen, 110);
	press(screen->ui, "T");
	for (int filled = 0; filled < 2; filled++) {
		context = ui_context(screen->ui);
		history_series(context.history,
			       catalog_metric(model_catalog(context.model), "mem.read"),
			       context.whole, points, ARRAY_SIZE(points));
		assert_true(points[99] > 0);
		assert_int_equal(points[0] > 0, filled);
		tick(screen->ui, START_NS + NS_PER_S);
	}
	screen_free(screen);
}

static void rewinds_into_the_services_history(void **state)
{
	const char *folder = ((struct tree *)*state)->root;
	struct simulated *simulated = simulated_new("snb");
	struct warnings warnings = { 0 };
	struct error err;
	struct archive *archive =
		archive_open(folder, DEFAULT_RETENTION, simulated->machine, NULL, &err);
	struct screen *screen;
	int64_t now_ns;

	simulated_set_metrics(simulated, "mem.read", KINDS_COARSE, 1);
	for (int i = 0; i < 200; i++) {
		simulated_step(simulated);
		archive_add(archive, &simulated->snapshot, NULL, NULL, (struct snapshot_notes){ 0 },
			    &warnings, &err);
	}
	archive_close(archive, &err);
	screen = screen_on(simulated, NULL, WIDTH, HEIGHT);
	screen->ui->history_folder = folder;
	screen_wait(screen, 10);
	now_ns = shown_ns(screen->ui);
	press(screen->ui, ",");
	assert_shows(screen, "the service's history");
	assert_near(seconds_before(screen->ui, now_ns), 60, 1);
	press(screen->ui, ",");
	assert_near(seconds_before(screen->ui, now_ns), 120, 1);
	assert_true(shown(screen->ui, "mem.read", "system") > 0);
	screen_wait(screen, 5);
	press(screen->ui, "L");
	assert_false(ui_context(screen->ui).past);
	assert_near(seconds_before(screen->ui, now_ns), -5, 1);
	press(screen->ui, "^");
	assert_null(screen->ui->session.service);
	press(screen->ui, "T");
	assert_non_null(screen->ui->session.service);
	screen_free(screen);
}

static void zooming_out_shows_the_exact_mean_of_a_long_time(void **state)
{
	struct screen *screen = screen_new("snb", 120, 40);
	struct view_context context;
	float points[HISTORY_LENGTH];
	double sum = 0, truth = 0, seconds;
	size_t count;

	(void)state;
	screen_wait(screen, 41);
	for (int i = 0; i < 600; i++) {
		screen_wait(screen, 1);
		truth += sim_truth(screen->simulated->kernel, "mem.read", "system") / 600;
	}
	press(screen->ui, "z");
	for (int i = 0; i < 20; i++)
		tick(screen->ui, START_NS);
	context = ui_context(screen->ui);
	count = history_count(context.history);
	seconds = history_series(context.history,
				 catalog_metric(model_catalog(context.model), "mem.read"),
				 context.whole, points, count);
	for (size_t i = 0; i < count; i++)
		sum += points[i];
	assert_near(seconds, 600, 1);
	assert_near(sum / (double)count, truth, 0.002 * truth);
	screen_keys(screen, "z");
	assert_shows(screen, "the whole history");
	screen_keys(screen, "z");
	assert_false(ui_context(screen->ui).zoomed);
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(zooming_out_shows_the_exact_mean_of_a_long_time),
		cmocka_unit_test(a_past_interval_looks_as_it_did),
		cmocka_unit_test(a_pause_ends_in_the_present_and_a_rewind_plays_up_to_it),
		cmocka_unit_test(what_was_not_counted_is_off),
		cmocka_unit_test(keys_and_clicks_seek_to_marked_findings),
		cmocka_unit_test(the_log_leads_back_to_a_finding_that_has_ended),
		cmocka_unit_test(a_baseline_turns_values_into_changes),
		cmocka_unit_test(goes_to_a_time_of_day_across_midnight),
		tree_test(saved_history_replays),
		tree_test(rewinds_into_the_services_history),
		cmocka_unit_test(graphs_fill_in_once_seeking_stops),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* These tests check the Procs screen, and the other screens under -p. */
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/proc_tree.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "views/procs/list.h"

static struct screen *visit(const char *spec, int width, int height, const char *keys)
{
	struct screen *screen =
		screen_on(simulated_new(spec), &(struct options){ .demo = spec }, width, height);

	screen_keys(screen, "7");
	screen_wait(screen, 2);
	screen_keys(screen, keys);
	screen_wait(screen, 3);
	return screen;
}

static void screens_are_as_expected(void **state)
{
	static const char *const cases[][3] = {
		{ "icx:healthy", "", "icx-80x24-procs" },
		{ "skx:healthy", "F5", "skx-80x24-procs-tree" },
		{ "spr:healthy", "F7 F5", "spr-160x24-cgroups" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct screen *screen = visit(cases[i][0], i < 2 ? 80 : 160, 24, cases[i][1]);

		screen_expect(screen, cases[i][2]);
		screen_free(screen);
	}
}

static void demo_processes_add_up_to_the_machine(void **state)
{
	struct screen *screen = visit("icx:healthy", 100, 30, "");
	const struct process_table *processes = ui_context(screen->ui).processes;
	double cpus = 160 * sim_truth(screen->simulated->kernel, "cpu.busy", "system");
	double sum = 0;

	(void)state;
	for (size_t i = 0; i < processes->count; i++)
		sum += processes->rows[i].values[FIELD_CPU].number;
	assert_near(sum, cpus, 0.01 * cpus);
	assert_shows(screen, "simulated processes");
	assert_shows(screen, "Uncore traffic cannot be split by process");
	screen_free(screen);
}

static void lists_are_searched_filtered_sorted_and_opened(void **state)
{
	struct screen *screen = visit("icx:healthy", 160, 30, "/ ENVOY Enter");

	(void)state;
	assert_contains(screen_row(screen, "│>"), "edge-proxy");
	screen_keys(screen, "F4 search.jar Enter");
	assert_hides(screen, "envoy");
	screen_keys(screen, "Esc");
	screen_click(screen, "name");
	assert_contains(screen_row(screen, "│>"), "bash");
	screen_keys(screen, "I");
	assert_contains(screen_row(screen, "│>"), "zstd");
	screen_keys(screen, "I F6 Home Enter");
	assert_contains(screen_row(screen, "│>"), "systemd");
	screen_keys(screen, "P F7 / cache Enter Enter");
	assert_shows(screen, "processes of cache");
	screen_keys(screen, "Enter");
	assert_shows(screen, "threads of memcached");
	screen_keys(screen, "Esc Esc");
	assert_contains(screen_row(screen, "│>"), "cache (container)");
	screen_keys(screen, "s");
	assert_shows(screen, "mysql.service");
	assert_hides(screen, "backup.service");
	screen_free(screen);
}

static void htops_keys_sort_and_choose_what_is_listed(void **state)
{
	struct screen *screen = visit("icx:healthy", 80, 24, "M");

	(void)state;
	assert_shows(screen, "↓memory");
	assert_contains(screen_row(screen, "│>"), "96.0 GB");
	screen_keys(screen, "T");
	assert_shows(screen, "↓CPU time");
	assert_contains(screen_row(screen, "│>"), "mysqld");
	screen_keys(screen, "I P");
	assert_shows(screen, "↓CPU%");
	screen_keys(screen, "t");
	assert_shows(screen, "▾ systemd");
	screen_keys(screen, "u");
	screen_click(screen, "research");
	assert_shows(screen, "user research");
	assert_shows(screen, "python3");
	assert_hides(screen, "mysqld");
	screen_keys(screen, "Esc t H");
	screen_wait(screen, 2);
	assert_shows(screen, "[threads]");
	screen_keys(screen, "H");
	screen_wait(screen, 2);
	assert_shows(screen, "[processes]");
	assert_false(ui_context(screen->ui).past);
	assert_int_equal(screen->ui->sets_off, 0);
	screen_free(screen);
}

static void the_sort_menu_offers_columns_that_do_not_fit(void **state)
{
	struct screen *screen = visit("icx:healthy", 80, 24, "F6");

	(void)state;
	assert_shows(screen, "Sort by");
	assert_shows(screen, "> CPU%");
	screen_keys(screen, "Down Esc");
	assert_hides(screen, "Sort by");
	assert_shows(screen, "↓CPU%");
	screen_keys(screen, "F6 Up Enter");
	assert_shows(screen, "↓tasks");
	screen_free(screen);
}

static void keys_say_when_they_do_nothing_or_stop_counting(void **state)
{
	struct screen *screen = visit("icx:healthy", 80, 24, "K");

	(void)state;
	assert_shows(screen, "K does nothing on this screen. F1 lists the keys.");
	screen_keys(screen, "U");
	assert_shows(screen, "Counting of IOMMU is now off on every screen; U turns it on again.");
	screen_keys(screen, "R");
	assert_true(ui_context(screen->ui).past);
	screen_free(screen);
}

static void the_explanation_is_of_the_selected_process(void **state)
{
	struct screen *screen = visit("icx:healthy", 120, 50, "/ envoy Enter");
	const struct process_table *processes = ui_context(screen->ui).processes;
	const struct process_row *row = processes->rows;
	char text[80];

	(void)state;
	while (strcmp(process_table_text(processes, row->name), "envoy") != 0)
		row++;
	screen_keys(screen, "x");
	snprintf(text, sizeof(text), "%.1f%% for envoy (pid %d)",
		 100 * row->values[FIELD_CPU].number, row->pid);
	assert_shows(screen, text);
	screen_keys(screen, "F8 F8");
	snprintf(text, sizeof(text), "%.4g for envoy", row->values[FIELD_IPC].number);
	assert_shows(screen, text);
	snprintf(text, sizeof(text), "perf stat -p %d ", row->pid);
	assert_shows(screen, text);
	assert_hides(screen, "at system");
	screen_free(screen);
}

static void a_core_opens_to_its_threads(void **state)
{
	struct screen *screen = visit("icx:healthy", 100, 30, "6 / socket1/core0 Enter Enter");

	(void)state;
	assert_shows(screen, "threads last on socket1/core0");
	assert_int_equal(ui_context(screen->ui).processes->count, 2);
	assert_contains(screen_row(screen, "│>"), "java");
	screen_keys(screen, "Esc");
	assert_shows(screen, "[6 Cores]");
	screen_free(screen);
}

static void nothing_is_scanned_while_hidden_or_paused(void **state)
{
	static const char *const keys[] = { "2", "F1", "p" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct screen *screen = visit("icx:healthy", 100, 30, "");
		uint64_t number = ui_context(screen->ui).processes->number;

		screen_keys(screen, keys[i]);
		screen_wait(screen, 3);
		assert_int_equal(ui_context(screen->ui).processes->number, number);
		if (*keys[i] == 'p')
			assert_shows(screen, "not recorded: as they were at");
		screen_free(screen);
	}
}

/* Draws the view alone, on the test's own process table. */
static const char *draw_census(struct screen *screen, const struct process_table *processes)
{
	struct view_context context = ui_context(screen->ui);
	struct surface *surface = &screen->ui->surface;
	const struct pane *pane = screen->ui->pane;

	context.processes = processes;
	pane->ops->refresh(pane->state, &context);
	pane->ops->draw(pane->state, &context, surface_begin(surface));
	return surface_text(surface, 0, surface->height, &screen->text);
}

static void names_get_room_and_estimates_are_marked_once(void **state)
{
	struct screen *screen = visit("icx:healthy", 200, 30, "");
	struct process_table estimated = *ui_context(screen->ui).processes;
	const char *text;

	(void)state;
	assert_shows(screen, "python3 train.py --epochs 40");
	for (size_t i = 0; i < estimated.count; i++)
		estimated.rows[i].values[FIELD_MPKI].coverage = 0.5;
	estimated.number++;
	text = draw_census(screen, &estimated);
	assert_contains(text, "~MPKI");
	assert_null(strchr(strchr(strstr(text, "~MPKI"), '\n'), '~'));
	screen_free(screen);
}

static void odd_names_leave_the_screen_intact(void **state)
{
	static const char *const names[] = {
		"\033[2J\033]0;x\a",	"\"q\" '%s%n'",
		"\xff\xc0\x80\xc2\x9b", "数据库数据库数据库数据库数据库数据库",
		"two\nlines\t\r",
	};
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	struct screen *screen = screen_new("icx:healthy", 80, 24);
	const struct surface *surface = &screen->ui->surface;
	const char *text;

	for (int i = 0; i < (int)ARRAY_SIZE(names); i++)
		tree_task(*state,
			  (struct fake_task){ i + 1, .name = names[i], .cgroup = "0::/\033[31m" });
	scanning_step(scan);
	screen_keys(screen, "7");
	text = draw_census(screen, &scan->processes);
	assert_contains(text, "\"q\" '%s%n'");
	assert_contains(text, "数据库");
	for (const struct cell *cell = surface->cells; cell < surface->cells + 80 * 24; cell++)
		assert_true(cell->glyph == 0 || (cell->glyph >= ' ' && cell->glyph < 0x7f) ||
			    cell->glyph >= 0xa0);
	for (int y = 2; y < 9; y++)
		assert_int_equal(surface->cells[80 * y + 79].glyph, U'│');
	screen_free(screen);
	scanning_free(scan);
}

static void names_sort_by_all_their_letters(void **state)
{
	static const char *const names[] = { "systemd-udevd", "Systemd-logind", "systemd-journal" };
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	struct screen *screen = screen_new("icx:healthy", 100, 24);
	const struct pane *pane;
	const char *text;

	for (int i = 0; i < (int)ARRAY_SIZE(names); i++)
		tree_task(*state, (struct fake_task){ i + 1, .name = names[i] });
	scanning_step(scan);
	screen_keys(screen, "7");
	draw_census(screen, &scan->processes);
	pane = screen->ui->pane;
	pane->ops->act(pane->state, NULL,
		       (struct input){ .action = ACTION_COLUMN, .argument = COLUMN_NAME });
	text = draw_census(screen, &scan->processes);
	assert_true(strstr(text, names[2]) < strstr(text, names[1]));
	assert_true(strstr(text, names[1]) < strstr(text, names[0]));
	screen_free(screen);
	scanning_free(scan);
}

static void processes_have_their_user(void **state)
{
	struct scanning *scan = scanning_new(*state, "icx:healthy", 0);
	struct screen *screen = visit("icx:healthy", 120, 24, "F4 research Enter");
	const struct passwd *user = getpwuid(geteuid());

	assert_contains(screen_row(screen, "train.py"), " research ");
	assert_hides(screen, "mysqld");
	tree_task(*state, (struct fake_task){ 1, .name = "init" });
	scanning_step(scan);
	if (user)
		assert_string_equal(
			process_table_text(&scan->processes, scanning_row(scan, "init")->user),
			user->pw_name);
	screen_free(screen);
	scanning_free(scan);
}

static void target_processes_narrow_the_core_metrics(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct kernel *kernel = simulated->kernel;
	struct screen *screen;
	struct error err;
	char text[64];

	(void)state;
	collector_free(simulated->collector);
	machine_unref(simulated->machine);
	simulated->machine = kernel->ops->describe(kernel, &err);
	*APPEND(simulated->machine->targets, simulated->machine->target_count) =
		xasprintf("pid%d", getpid());
	machine_index_places(simulated->machine);
	simulated->collector = collector_new(kernel, simulated->platform, simulated->machine, NULL);
	screen = screen_on(simulated, &(struct options){ .metrics = (char[]){ "core.mem.read" } },
			   100, 30);
	screen_wait(screen, 3);
	assert_shows(screen, "NARROWED");
	snprintf(text, sizeof(text), "IPC, slots: pid%d", getpid());
	assert_shows(screen, text);
	assert_null(strstr(screen_row(screen, "busy"), "n/a"));
	assert_null(strstr(screen_row(screen, "retire"), "n/a"));
	assert_false(value_ok(simulated_value(simulated, "core.mem.read", "system")));
	screen_keys(screen, "5");
	screen_wait(screen, 2);
	snprintf(text, sizeof(text), "Top-down of only pid%d", getpid());
	assert_shows(screen, text);
	assert_null(strstr(screen_row(screen, "Retiring"), "n/a"));
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(screens_are_as_expected),
		cmocka_unit_test(demo_processes_add_up_to_the_machine),
		cmocka_unit_test(lists_are_searched_filtered_sorted_and_opened),
		cmocka_unit_test(htops_keys_sort_and_choose_what_is_listed),
		cmocka_unit_test(the_sort_menu_offers_columns_that_do_not_fit),
		cmocka_unit_test(keys_say_when_they_do_nothing_or_stop_counting),
		cmocka_unit_test(the_explanation_is_of_the_selected_process),
		cmocka_unit_test(names_get_room_and_estimates_are_marked_once),
		cmocka_unit_test(a_core_opens_to_its_threads),
		cmocka_unit_test(nothing_is_scanned_while_hidden_or_paused),
		tree_test(odd_names_leave_the_screen_intact),
		tree_test(names_sort_by_all_their_letters),
		tree_test(processes_have_their_user),
		cmocka_unit_test(target_processes_narrow_the_core_metrics),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

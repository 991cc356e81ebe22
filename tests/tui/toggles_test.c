/* These tests toggle random events in the picker, and check that nothing leaks. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/pty.h"
#include "tests/support/screen.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { TOGGLES = 1000, PATIENCE_MS = 30000 };

/* Groups of earlier plans stay open, within half of what the limit leaves for counters. */
enum { KEPT_OPEN = (128 - 48) / 2 };

static size_t count_descriptors(pid_t pid)
{
	size_t count = 0;
	char path[32];
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	folder = opendir(path);
	assert_non_null(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

static void skip_unless_counting(const struct tree *tree)
{
	char *output = shell_run(tree, "uncoretop -n1 -d0.01 -f csv -e cpu-clock || true", 0);
	bool counts = strstr(output, ",cpu-clock,system,");

	free(output);
	if (!counts)
		skip();
}

/* After the first interval, only a toggle opens or closes a descriptor. */
static void toggling_leaks_no_descriptors_on_the_host(void **state)
{
	static const char *const names[] = { "cpu-clock", "task-clock", "minor-faults",
					     "major-faults", "alignment-faults" };
	unsigned int seed = 4;
	unsigned int on = 0;
	struct pty *pty;
	size_t before;

	skip_unless_counting(*state);
	pty = pty_start("ulimit -n 128; exec \"$UNCORETOP\" -v events -d 3600 -m cpu.busy");
	pty_expect_shown(pty, "Chosen");
	pty_send(pty, "x");
	pty_expect_shown(pty, ", over ");
	pty_send(pty, "x");
	before = count_descriptors(pty->pid) + KEPT_OPEN;
	for (int i = 0; i < TOGGLES || on; i++) {
		int which = i < TOGGLES ? rand_r(&seed) / 7 % (int)ARRAY_SIZE(names)
					: __builtin_ctz(on);

		on ^= 1U << which;
		pty_send(pty, "e");
		pty_send(pty, names[which]);
		pty_send(pty, " ");
		pty_expect_shown(pty, "waiting");
		pty_send(pty, "\r");
		pty_expect_shown(pty, "Quit");
	}
	for (int ms = 0; ms < PATIENCE_MS && count_descriptors(pty->pid) > before; ms++)
		usleep(1000);
	assert_true(count_descriptors(pty->pid) <= before);
	pty_send(pty, "q");
	assert_int_equal(pty_finish(pty), 0);
	pty_free(pty);
}

static void toggling_leaks_no_counters_on_the_simulator(void **state)
{
	struct screen *screen = screen_new("snb:healthy", 80, 24);
	unsigned int seed = 5;
	size_t before;

	(void)state;
	screen_keys(screen, "9");
	screen_wait(screen, 1);
	before = sim_usage(screen->simulated->kernel).descriptors;
	for (int i = 0; i < TOGGLES; i++) {
		ui_key(screen->ui, 'e');
		for (int moves = rand_r(&seed) / 7 % 24; moves > 0; moves--)
			ui_key(screen->ui, rand_r(&seed) / 7 % 4 ? PRESS_DOWN : PRESS_TAB);
		screen_keys(screen, screen->ui->session.extra.count > 8 ? "Esc X" : "Space Enter");
		if (i % 10 == 0)
			screen_wait(screen, 1);
	}
	assert_true(sim_usage(screen->simulated->kernel).opens > 5 * before);
	/* This limit leaves no room to keep the groups of earlier plans. */
	sim_set_descriptor_limit(screen->simulated->kernel, before + 1);
	while (screen->ui->session.extra.count > 0)
		screen_keys(screen, "X");
	screen_wait(screen, 1);
	assert_int_equal(sim_usage(screen->simulated->kernel).descriptors, before);
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(toggling_leaks_no_descriptors_on_the_host),
		cmocka_unit_test(toggling_leaks_no_counters_on_the_simulator),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

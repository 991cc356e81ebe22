/* These tests run the real program on a pseudo-terminal. */
#include <signal.h>

#include "backend/machine/sysfs.h"
#include "tests/support/pty.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define DEMO "exec \"$UNCORETOP\" --demo=icx:healthy -d 0.2"

static struct pty *start(const char *command)
{
	struct pty *pty = pty_start(command);

	pty_expect(pty, "Quit");
	return pty;
}

static void finish(struct pty *pty, int status)
{
	assert_int_equal(pty_finish(pty), status);
	assert_true(pty_is_restored(pty));
	pty_free(pty);
}

static void keys_mouse_and_resize_reach_the_screens(void **state)
{
	struct pty *pty = start(DEMO);

	(void)state;
	assert_false(pty_is_restored(pty));
	pty_expect_shown(pty, "GHz");
	pty_send(pty, "\033OP");
	pty_expect_shown(pty, "previous screen");
	pty_send(pty, "\t");
	pty_expect_shown(pty, "40 slices");
	pty_send(pty, "\033[<0;25;2M\033[<0;25;2m");
	pty_expect_shown(pty, "page hit");
	pty_resize(pty, 1, 1);
	pty_send(pty, "\033[<65;1;1M");
	pty_resize(pty, 200, 50);
	pty_expect_shown(pty, "Read-queue latency");
	pty_send(pty, "\033[21~");
	finish(pty, 0);
}

/* If curses wrote once per cursor move, a frame of 24 rows would take at least 24 writes. */
static void a_frame_takes_few_writes(void **state)
{
	struct pty *pty = start("exec \"$UNCORETOP\" --demo -d 60");
	struct sysfs fs = { .root = "" };
	const char *field = strstr(sysfs_text(&fs, "/proc/%d/io", pty->pid), "syscw:");
	long writes = field ? strtol(field + strlen("syscw:"), NULL, 10) : 0;

	(void)state;
	sysfs_clear(&fs);
	pty_send(pty, "q");
	finish(pty, 0);
	if (!field)
		skip();
	assert_in_range(writes, 1, 23);
}

static void every_signal_leaves_the_terminal_as_it_was(void **state)
{
	static const struct {
		int signal;
		int status;
	} ends[] = {
		{ SIGINT, 0 },
		{ SIGTERM, 0 },
		{ SIGHUP, 0 },
		{ SIGQUIT, 128 + SIGQUIT },
		{ SIGABRT, 128 + SIGABRT },
		{ SIGSEGV, 128 + SIGSEGV },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		struct pty *pty =
			start("export ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0;" DEMO);

		/* ThreadSanitizer can lose a signal that comes during a thread's first poll. */
		pty_expect_shown(pty, "GHz");
		kill(pty->pid, ends[i].signal);
		finish(pty, ends[i].status);
	}
}

static void it_exits_when_the_terminal_hangs_up(void **state)
{
	struct pty *pty = start("trap '' HUP;" DEMO);

	(void)state;
	pty_hang_up(pty);
	assert_int_equal(pty_finish(pty), 0);
	pty_free(pty);
}

static void keys_come_from_the_terminal_when_input_does_not(void **state)
{
	struct pty *pty = start(DEMO " </dev/null");

	(void)state;
	pty_send(pty, "q");
	finish(pty, 0);
}

static void it_runs_on_this_machine_and_visits_the_demo(void **state)
{
	struct pty *pty = start("exec \"$UNCORETOP\" -d 0.2");

	(void)state;
	pty_expect_shown(pty, "%");
	assert_null(strstr(pty->output.bytes, "DEMO"));
	pty_send(pty, "23451D");
	pty_expect_shown(pty, "DEMO");
	pty_expect_shown(pty, "GHz");
	pty_send(pty, "Dq");
	finish(pty, 0);
}

static void it_uses_only_what_the_terminal_has(void **state)
{
	static const struct {
		const char *command;
		const char *has;
		const char *lacks;
	} cases[] = {
		{ DEMO " -n 1", "\033[38;5;", "+-" },
		{ DEMO " -n 1 --ascii", "+-", "\xe2" },
		{ "export LC_ALL=C;" DEMO " -n 1", "+-", "\xe2" },
		{ "export TERM=xterm;" DEMO " -n 1", "\033[36m", "\033[38;5;" },
		{ "export TERM=vt100;" DEMO " -n 1", "DEMO", "\033[36m" },
		{ "export NO_COLOR=1;" DEMO " -n 1", "DEMO", "\033[38;5;" },
		{ DEMO " -n 1 --no-color", "DEMO", "\033[38;5;" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pty *pty = pty_start(cases[i].command);

		assert_int_equal(pty_finish(pty), 0);
		assert_contains(pty->output.bytes, cases[i].has);
		assert_null(strstr(pty->output.bytes, cases[i].lacks));
		pty_free(pty);
	}
}

static void a_count_leaves_the_last_frame_to_read(void **state)
{
	struct pty *pty = pty_start(DEMO " -n 1");
	const char *restored;

	(void)state;
	assert_int_equal(pty_finish(pty), 0);
	restored = strstr(pty->output.bytes, "\033[?1049l");
	assert_non_null(restored);
	assert_contains(restored, "GB/s");
	pty_free(pty);
}

/* Metric and event names hold both 'i' and 'I'. The locale's numbers have a decimal comma. */
static void a_turkish_locale_changes_no_figure(void **state)
{
	char *folder =
		shell_run(*state, "localedef -i tr_TR -f UTF-8 ./tr_TR.UTF-8 && pwd || :", 0);
	const char *row;
	struct pty *pty;
	char *command;

	if (*folder != '/') {
		free(folder);
		skip();
		return;
	}
	folder[strcspn(folder, "\n")] = '\0';
	/* glibc's newlocale() leaks its copy of LOCPATH, which would fail a sanitized run. */
	command =
		xasprintf("export LOCPATH='%s' LC_ALL=tr_TR.UTF-8 LSAN_OPTIONS=detect_leaks=0;" DEMO
			  " -n 3 -v io",
			  folder);
	pty = pty_start(command);
	assert_int_equal(pty_finish(pty), 0);
	row = strstr(strstr(pty->output.bytes, "\033[?1049l"), "eth0");
	assert_non_null(row);
	*strchrnul(row, '\n') = '\0';
	assert_contains(row, ".");
	assert_null(strstr(row, "0.00"));
	pty_free(pty);
	free(command);
	free(folder);
}

static void a_usage_error_never_touches_the_terminal(void **state)
{
	static const struct {
		const char *command;
		const char *cause;
		int status;
	} cases[] = {
		{ DEMO " --theme drak", "did you mean 'dark'?", 2 },
		{ DEMO " --view memroy", "did you mean 'memory'?", 2 },
		{ "export TERM=no-such-type;" DEMO, "terminal of type 'no-such-type'", 1 },
		{ "export TERM=dumb;" DEMO, "terminal of type 'dumb'", 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pty *pty = pty_start(cases[i].command);

		assert_int_equal(pty_finish(pty), cases[i].status);
		assert_contains(pty->output.bytes, cases[i].cause);
		assert_null(strchr(pty->output.bytes, '\033'));
		pty_free(pty);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_mouse_and_resize_reach_the_screens),
		cmocka_unit_test(a_frame_takes_few_writes),
		cmocka_unit_test(every_signal_leaves_the_terminal_as_it_was),
		cmocka_unit_test(it_exits_when_the_terminal_hangs_up),
		cmocka_unit_test(keys_come_from_the_terminal_when_input_does_not),
		cmocka_unit_test(it_runs_on_this_machine_and_visits_the_demo),
		cmocka_unit_test(it_uses_only_what_the_terminal_has),
		cmocka_unit_test(a_count_leaves_the_last_frame_to_read),
		tree_test(a_turkish_locale_changes_no_figure),
		cmocka_unit_test(a_usage_error_never_touches_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The demo's programs are in backend/sim/culprits.c, and its processes in processes.c. */
#include "tui/overlays/blame.h"

#include <poll.h>
#include <stdio.h>

#include "tests/support/pty.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

/* The demo's samples arrive in real time, so this takes results until one has `part`. */
static void await_text(struct screen *screen, const char *part)
{
	for (int tries = 0; tries < 60 && !strstr(screen_text(screen), part); tries++) {
		poll(&(struct pollfd){ .fd = blame_screen_fd(screen->ui), .events = POLLIN }, 1,
		     1000);
		ui_refresh(screen->ui);
	}
	assert_shows(screen, part);
}

static struct screen *after(const char *spec, int width, const char *keys)
{
	struct screen *screen =
		screen_on(simulated_new(spec), &(struct options){ .demo = spec }, width, 24);

	screen_wait(screen, 8);
	screen_keys(screen, keys);
	return screen;
}

static void two_keys_lead_from_a_hot_slice_to_its_writers(void **state)
{
	struct screen *screen = after("spr:cha-hot-slice", 80, "f y");

	(void)state;
	await_text(screen, "write count_hit");
	await_text(screen, "write count_miss");
	assert_contains(screen_row(screen, "cache_stats+0x40"), "false");
	assert_contains(screen_row(screen, "cache_stats+0x40"), "this slice");
	screen_keys(screen, "x");
	assert_shows(screen, "perf c2c record");
	screen_keys(screen, "Esc");
	assert_int_equal(blame_screen_fd(screen->ui), -1);
	screen_free(screen);
}

static void the_selection_chooses_the_event_and_the_place(void **state)
{
	static const char *const cases[][2] = {
		{ "y", "Blame socket0 for  cycles  [misses]" },
		{ "Right Left y", "Blame socket0 for [cycles]" },
		{ "2 y", "[contention]" },
		{ "3 y", "Blame socket0 for  cycles  [misses]" },
		{ "5 y", "[tma." },
		{ "6 Down Down y", "Blame socket0/core0 for [cycles]" },
		{ "6 Down Down y s", "Blame all CPUs for [cycles]" },
		{ "8 y", "[remote]" },
		{ "p y", "needs the live screen" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct screen *screen = after("spr", 120, cases[i][0]);

		assert_shows(screen, cases[i][1]);
		screen_free(screen);
	}
}

static void a_process_gives_its_own_functions_and_their_callers(void **state)
{
	struct screen *screen = after("spr", 120, "7");

	(void)state;
	screen_wait(screen, 2);
	screen_keys(screen, "F4 zstd Enter y");
	await_text(screen, "find_match");
	assert_hides(screen, "scan_rows");
	assert_hides(screen, "compress_block");
	screen_keys(screen, "Enter");
	assert_shows(screen, "from compress_block");
	screen_keys(screen, "Esc");
	assert_shows(screen, "Filter: zstd");
	screen_free(screen);
}

static void a_finding_names_its_process_only_while_that_is_known(void **state)
{
	struct screen *screen = after("spr:cha-hot-slice", 160, "f");

	(void)state;
	screen_wait(screen, 3);
	assert_contains(screen_row(screen, "of the contended loads"), "memcached (pid ");
	screen_keys(screen, "Esc");
	screen_wait(screen, 4);
	assert_hides(screen, "memcached");
	screen_free(screen);
}

static void procs_marks_a_process_that_runs_far_from_its_memory(void **state)
{
	struct screen *screen = after("spr:numa-remote", 200, "7");

	(void)state;
	screen_wait(screen, 3);
	assert_shows(screen, "HITM M/s");
	assert_contains(screen_row(screen, "java"), "▲");
	assert_null(strstr(screen_row(screen, "envoy"), "▲"));
	screen_free(screen);
}

/* The program itself is the one real process that is sure to be there. */
static void following_a_real_process_narrows_every_screen(void **state)
{
	struct pty *pty = pty_start("exec \"$UNCORETOP\" -v procs -d 0.1");
	char text[32];

	(void)state;
	snprintf(text, sizeof(text), "\\%d \n", (int)pty->pid);
	pty_expect_shown(pty, "processes");
	pty_send(pty, text);
	pty_expect_shown(pty, "last on cpu");
	pty_send(pty, "F");
	snprintf(text, sizeof(text), "NARROWED to pid%d", (int)pty->pid);
	pty_expect_shown(pty, text);
	pty_send(pty, "y");
	pty_expect_shown(pty, "functions");
	pty_send(pty, "FFDDq");
	assert_int_equal(pty_finish(pty), 0);
	pty_free(pty);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_keys_lead_from_a_hot_slice_to_its_writers),
		cmocka_unit_test(the_selection_chooses_the_event_and_the_place),
		cmocka_unit_test(a_process_gives_its_own_functions_and_their_callers),
		cmocka_unit_test(a_finding_names_its_process_only_while_that_is_known),
		cmocka_unit_test(procs_marks_a_process_that_runs_far_from_its_memory),
		cmocka_unit_test(following_a_real_process_narrows_every_screen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

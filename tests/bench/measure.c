/* This program runs a shell command once, and prints its costs as lines of "NAME NUMBER". */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/sort.h"
#include "tests/support/pty.h"
#include "tests/support/test.h"
#include "tui/footprint.h"

enum { WIDTH = 160, HEIGHT = 50, SETTLE_MS = 300, QUIET_MS = 15, PRESSES = 10 };

static double ms_of(clockid_t clock)
{
	return (double)clock_ns(clock) / NS_PER_MS;
}

static double now_ms(void)
{
	return ms_of(CLOCK_MONOTONIC);
}

static double timeval_ms(struct timeval time)
{
	return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

static int measure_command(const char *command)
{
	double start_ms = now_ms();
	struct rusage usage;
	pid_t pid = fork();
	int status;

	if (pid == 0) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	if (wait4(pid, &status, 0, &usage) < 0 || status != 0)
		return EXIT_FAILURE;
	printf("wall %.3f\ncpu %.3f\nmemory %.3f\n", now_ms() - start_ms,
	       timeval_ms(usage.ru_utime) + timeval_ms(usage.ru_stime),
	       (double)usage.ru_maxrss * 1024 / 1e6);
	return EXIT_SUCCESS;
}

static void drain(struct pty *pty, double for_ms)
{
	double end_ms = now_ms() + for_ms;

	while (now_ms() < end_ms)
		pty_take(pty, (int)(end_ms - now_ms()) + 1);
}

/* Prints the CPU time in ms and the output in kB, per second, while no key is pressed. */
static void measure_idle(struct pty *pty, double seconds)
{
	size_t length = pty->output.length;
	clockid_t cpu;
	double start_ms;

	assert_int_equal(clock_getcpuclockid(pty->pid, &cpu), 0);
	start_ms = ms_of(cpu);
	drain(pty, seconds * 1e3);
	printf("cpu %.3f\noutput %.3f\nmemory_later %.3f\n", (ms_of(cpu) - start_ms) / seconds,
	       (double)(pty->output.length - length) / 1e3 / seconds,
	       resident_bytes_of(pty->pid) / 1e6);
}

/* Returns the ms from sending a key to the last byte of the repaint, or 0 if nothing is drawn. */
static double press(struct pty *pty, const char *key)
{
	double start_ms = now_ms();
	double end_ms = start_ms;

	pty_send(pty, key);
	for (int wait_ms = 10 * QUIET_MS; pty_take(pty, wait_ms); wait_ms = QUIET_MS)
		end_ms = now_ms();
	return end_ms - start_ms;
}

/*
 * Alternates a key with the key that undoes it, and prints the larger of their median times. If the
 * second key is empty, the first is pressed once and not timed.
 */
static void measure_keys(struct pty *pty, const char *name, char *const keys[2])
{
	double times_ms[2][PRESSES];

	if (!*keys[1]) {
		press(pty, keys[0]);
		return;
	}
	for (int i = 0; i < 2 * PRESSES; i++)
		times_ms[i % 2][i / 2] = press(pty, keys[i % 2]);
	sort_numbers(times_ms[0], PRESSES);
	sort_numbers(times_ms[1], PRESSES);
	printf("%s %.3f\n", name, fmax(times_ms[0][PRESSES / 2], times_ms[1][PRESSES / 2]));
}

/* Measures a full-screen program. `words` holds FRAME NUMBERS SECONDS [NAME KEY UNDO]... */
static int measure_screen(const char *command, char *const *words, int count)
{
	double start_ms = now_ms();
	struct pty *pty = pty_start(command);
	const char *first_keys = getenv("FIRST_KEYS");

	pty_resize(pty, WIDTH, HEIGHT);
	pty_expect(pty, words[0]);
	printf("frame %.3f\n", now_ms() - start_ms);
	pty->seen = 0;
	if (first_keys)
		pty_send(pty, first_keys);
	pty_expect(pty, words[1]);
	printf("numbers %.3f\n", now_ms() - start_ms);
	drain(pty, SETTLE_MS);
	printf("memory %.3f\n", resident_bytes_of(pty->pid) / 1e6);
	measure_idle(pty, strtod(words[2], NULL));
	for (int i = 3; i + 2 < count; i += 3)
		measure_keys(pty, words[i], words + i + 1);
	pty_free(pty);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	if (argc == 2)
		return measure_command(argv[1]);
	if (argc >= 5)
		return measure_screen(argv[1], argv + 2, argc - 2);
	fprintf(stderr,
		"usage: %s COMMAND [FRAME NUMBERS SECONDS [NAME KEY UNDO]...]\n"
		"With more arguments, COMMAND runs on a terminal. FRAME is text in its first frame, and\n"
		"NUMBERS is text in its first values. It idles for SECONDS, and then keys are timed.\n"
		"$FIRST_KEYS is typed at the first frame.\n",
		argv[0]);
	return EXIT_FAILURE;
}

#include "tests/support/pty.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/file.h"
#include "tests/support/test.h"

enum { PATIENCE_S = 30, GLANCE_MS = 20, CHUNK = 65536 };

static void become_program(const struct pty *pty, const char *command)
{
	setsid();
	ioctl(pty->slave, TIOCSCTTY, 0);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(pty->slave, fd);
	/* A shell leaves some signals ignored in its background jobs. */
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	setenv("TERM", "xterm-256color", 1);
	setenv("LC_ALL", "C.UTF-8", 1);
	unsetenv("LINES");
	unsetenv("COLUMNS");
	execl("/bin/sh", "sh", "-c", command, NULL);
	_exit(127);
}

struct pty *pty_start(const char *command)
{
	struct pty *pty = xcalloc(1, sizeof(*pty));

	text_add(&pty->output, "");
	pty->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (pty->master < 0) {
		text_clear(&pty->output);
		free(pty);
		skip();
		return NULL;
	}
	assert_int_equal(unlockpt(pty->master), 0);
	pty->slave = open(ptsname(pty->master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	assert_int_equal(tcgetattr(pty->slave, &pty->modes), 0);
	pty_resize(pty, 80, 24);
	pty->pid = fork();
	assert_true(pty->pid >= 0);
	if (pty->pid == 0)
		become_program(pty, command);
	return pty;
}

void pty_free(struct pty *pty)
{
	if (pty->pid > 0) {
		kill(pty->pid, SIGKILL);
		waitpid(pty->pid, NULL, 0);
	}
	pty_hang_up(pty);
	close(pty->slave);
	text_clear(&pty->output);
	free(pty);
}

bool pty_take(struct pty *pty, int timeout_ms)
{
	struct pollfd watch = { .fd = pty->master, .events = POLLIN };
	char bytes[CHUNK];
	ssize_t size =
		poll(&watch, 1, timeout_ms) > 0 ? read(pty->master, bytes, sizeof(bytes)) : 0;

	if (size > 0)
		text_add_bytes(&pty->output, bytes, size);
	return size > 0;
}

static void check_patience(const struct pty *pty, int64_t start_ns, const char *awaited)
{
	size_t tail = pty->output.length > 600 ? pty->output.length - 600 : 0;

	if (clock_ns(CLOCK_MONOTONIC) - start_ns > PATIENCE_S * NS_PER_S) {
		kill(pty->pid, SIGKILL);
		fail_msg("waited in vain for %s after: %s", awaited, pty->output.bytes + tail);
	}
}

void pty_send(struct pty *pty, const char *bytes)
{
	assert_int_equal(file_write(pty->master, bytes, strlen(bytes)), 0);
}

void pty_resize(struct pty *pty, int width, int height)
{
	struct winsize size = { .ws_col = width, .ws_row = height };

	assert_int_equal(ioctl(pty->master, TIOCSWINSZ, &size), 0);
}

static const char *find_after(const struct pty *pty, size_t offset, const char *bytes)
{
	return memmem(pty->output.bytes + offset, pty->output.length - offset, bytes,
		      strlen(bytes));
}

static void await(struct pty *pty, const char *bytes, const char *nudge)
{
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	const char *found;

	while (!(found = find_after(pty, pty->seen, bytes))) {
		check_patience(pty, start_ns, bytes);
		if (!pty_take(pty, GLANCE_MS) && pty->output.length > 0)
			pty_send(pty, nudge);
	}
	pty->seen = found - pty->output.bytes + strlen(bytes);
}

void pty_expect(struct pty *pty, const char *bytes)
{
	await(pty, bytes, "");
}

void pty_expect_shown(struct pty *pty, const char *text)
{
	await(pty, text, "\f");
}

void pty_hang_up(struct pty *pty)
{
	if (pty->master >= 0)
		close(pty->master);
	pty->master = -1;
}

int pty_finish(struct pty *pty)
{
	int64_t start_ns = clock_ns(CLOCK_MONOTONIC);
	int status;

	while (waitpid(pty->pid, &status, WNOHANG) == 0) {
		check_patience(pty, start_ns, "the end");
		pty_take(pty, GLANCE_MS);
	}
	pty->pid = 0;
	while (pty_take(pty, GLANCE_MS))
		;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool is_undone(const struct pty *pty, const char *done, const char *undone)
{
	size_t last = 0;

	for (const char *found; (found = find_after(pty, last, done));)
		last = found - pty->output.bytes + 1;
	return last == 0 || find_after(pty, last, undone);
}

bool pty_is_restored(const struct pty *pty)
{
	struct termios modes;

	return tcgetattr(pty->slave, &modes) == 0 && modes.c_lflag == pty->modes.c_lflag &&
	       modes.c_iflag == pty->modes.c_iflag && modes.c_oflag == pty->modes.c_oflag &&
	       is_undone(pty, "\033[?1049h", "\033[?1049l") &&
	       is_undone(pty, "\033[?25l", "\033[?25h") && is_undone(pty, "1000h", "1000l");
}

/* Forks, starts and supervises the process of `-- COMMAND`. */
#include "tui/cli/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/caps.h"
#include "backend/base/clock.h"
#include "backend/base/thread.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };
enum { GRACE_MS = 2000 };

static _Noreturn void exec_command(char **words, int gate)
{
	char go;
	int cause;

	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(EXIT_CANNOT_RUN);
	/* exec would drop our file capabilities too, but only after using them to open the file. */
	if (caps_keep(CAPS_NONE))
		execvp(words[0], words);
	cause = errno;
	send(gate, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int cannot_run(const struct child *child, int cause, struct error *err)
{
	return error_set(err, -ECHILD, "cannot run %s: %s", child->name, strerror(cause));
}

static sigset_t forwarded_signals(void)
{
	static const int numbers[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&set, numbers[i]);
	return set;
}

int child_prepare(struct child *child, char **words, struct error *err)
{
	sigset_t forwarded = forwarded_signals();
	int ends[2];

	*child = (struct child){ .gate = -1, .signals = -1, .stop_fd = -1, .end_ns = INT64_MAX };
	if (!words)
		return 0;
	child->name = words[0];
	/* These are opened now, because the counters may later use up every descriptor. */
	child->signals = signalfd(-1, &forwarded, SFD_CLOEXEC);
	child->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (child->signals < 0 || child->stop_fd < 0 ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return cannot_run(child, errno, err);
	child->gate = ends[0];
	child->pid = fork();
	if (child->pid == 0) {
		close(ends[0]);
		exec_command(words, ends[1]);
	}
	close(ends[1]);
	if (child->pid < 0) {
		child->pid = 0;
		return cannot_run(child, errno, err);
	}
	/* If SIGCHLD were ignored, the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	return 0;
}

static void reap(struct child *child, int flags)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(child->pid, &status, flags)) != child->pid)
		return;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNALLED + WTERMSIG(status);
	child->pid = 0;
}

/*
 * Returns true if the child already has this signal, or sent it. A terminal signals its whole
 * foreground process group, except that it sends SIGHUP only to the session leader.
 */
static bool reached_child(const struct child *child, const struct signalfd_siginfo *signal)
{
	if (signal->ssi_code != SI_KERNEL)
		return signal->ssi_pid == (uint32_t)child->pid;
	if (signal->ssi_signo == SIGALRM || getpgid(child->pid) != getpgrp())
		return false;
	return signal->ssi_signo != SIGHUP || getsid(0) != getpid();
}

static void *supervise(void *context)
{
	struct child *child = context;
	sigset_t forwarded = forwarded_signals();
	struct pollfd fds[] = { { child->stop_fd, POLLIN, 0 }, { child->signals, POLLIN, 0 } };

	while (child->pid) {
		struct signalfd_siginfo signal;

		if (read(child->signals, &signal, sizeof(signal)) <= 0)
			continue;
		if (signal.ssi_signo == SIGCHLD)
			reap(child, WNOHANG);
		else if (!reached_child(child, &signal))
			kill(child->pid, (int)signal.ssi_signo);
	}
	child->end_ns = clock_ns(CLOCK_MONOTONIC);
	child->source->ops->cut(child->source);
	sem_post(&child->ended);

	/* A late signal may have been meant for the child, so the summary gets time to finish. */
	poll(fds, ARRAY_SIZE(fds), -1);
	if (poll(fds, 1, GRACE_MS) == 0)
		pthread_sigmask(SIG_UNBLOCK, &forwarded, NULL);
	return NULL;
}

int child_start(struct child *child, struct snapshot_source *source, struct error *err)
{
	sigset_t forwarded = forwarded_signals();
	int cause = ESRCH;
	bool runs;

	pthread_sigmask(SIG_BLOCK, &forwarded, NULL);
	/* A failed write must not end this process while the command runs. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	runs = send(child->gate, "", 1, MSG_NOSIGNAL) == 1 &&
	       TEMP_FAILURE_RETRY(read(child->gate, &cause, sizeof(cause))) == 0;
	close(child->gate);
	child->gate = -1;
	if (runs) {
		child->source = source;
		sem_init(&child->ended, 0, 0);
		cause = -thread_start(&child->supervisor, supervise, child);
		if (cause == 0)
			return 0;
		child->source = NULL;
		kill(child->pid, SIGKILL);
	}
	reap(child, 0);
	return cannot_run(child, cause, err);
}

void child_wait(struct child *child)
{
	if (child->source)
		TEMP_FAILURE_RETRY(sem_wait(&child->ended));
}

enum exit_status child_finish(struct child *child, enum exit_status own)
{
	enum exit_status status = child->status ? (enum exit_status)child->status : own;

	if (child->gate >= 0) {
		close(child->gate);
		if (child->pid)
			reap(child, 0);
	}
	if (child->source) {
		eventfd_write(child->stop_fd, 1);
		pthread_join(child->supervisor, NULL);
		sem_destroy(&child->ended);
	}
	if (child->signals >= 0)
		close(child->signals);
	if (child->stop_fd >= 0)
		close(child->stop_fd);
	return status;
}

#include "backend/base/unprivileged.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, SILENCE_LIMIT_MS = 30000, CHUNK = 65536, NOT_STARTED = 126 };

/* Checks `path` and every folder above it. It shortens `path` as it goes. */
static bool only_root_can_change(char *path)
{
	bool below_exists = false;
	struct stat found;

	for (char *slash = strchr(path, '\0'); slash; slash = strrchr(path, '/')) {
		*slash = '\0';
		if (lstat(*path ? path : "/", &found) < 0)
			continue;
		/* In a sticky folder such as /tmp, others can add names but not replace root's. */
		if (found.st_uid != 0 ||
		    (!S_ISLNK(found.st_mode) && found.st_mode & (S_IWGRP | S_IWOTH) &&
		     !(found.st_mode & S_ISVTX && below_exists)))
			return false;
		if (S_ISLNK(found.st_mode)) {
			char *target = realpath(path, NULL);
			bool safe = target && only_root_can_change(target);

			free(target);
			if (!safe)
				return false;
		}
		below_exists = true;
	}
	return true;
}

bool path_is_trusted(const char *path)
{
	char *copy = xstrdup(path);
	bool trusted = geteuid() != 0 || (*path == '/' && only_root_can_change(copy));

	free(copy);
	return trusted;
}

char *unprivileged_find(const char *name)
{
	const char *search = getenv("PATH");
	char *folders = xstrdup(search ? search : "/usr/local/bin:/usr/bin");
	char *path = NULL;

	for (char *rest = folders, *folder; !path && (folder = strsep(&rest, ":"));) {
		struct stat found;

		path = xasprintf("%s/%s", folder, name);
		if (*folder != '/' || stat(path, &found) < 0 || !S_ISREG(found.st_mode) ||
		    access(path, X_OK) < 0 || !path_is_trusted(path)) {
			free(path);
			path = NULL;
		}
	}
	free(folders);
	return path;
}

/* Returns the environment with `settings` applied. The caller frees only the array. */
static const char **environment_with(const char *const *settings)
{
	const char **all = NULL;
	size_t count = 0;

	for (char **old = environ; *old; old++) {
		const char *const *setting = settings;

		while (*setting && strncmp(*old, *setting, strcspn(*setting, "=") + 1) != 0)
			setting++;
		if (!*setting)
			*APPEND(all, count) = *old;
	}
	do
		*APPEND(all, count) = *settings;
	while (*settings++);
	return all;
}

/* This runs after fork() in a threaded process, so it makes only system calls. */
static _Noreturn void become(const char *const *argv, const char **environment, int output)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	sigset_t no_signals;

	/* In a session of its own, the program can neither read the terminal nor type into it. */
	if (null < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(null, STDERR_FILENO) < 0 || setsid() < 0 || chdir("/") < 0)
		_exit(NOT_STARTED);
	if (geteuid() == 0 && (setgroups(0, NULL) < 0 || setgid(NOBODY) < 0 || setuid(NOBODY) < 0))
		_exit(NOT_STARTED);
	if ((getegid() != getgid() && setgid(getgid()) < 0) ||
	    (geteuid() != getuid() && setuid(getuid()) < 0) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		_exit(NOT_STARTED);
	/* A systemd sandbox may forbid capset(2). Only ambient capabilities outlast execve(2). */
	if (syscall(SYS_capset, &header, none) < 0 &&
	    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) < 0)
		_exit(NOT_STARTED);
	sigemptyset(&no_signals);
	sigprocmask(SIG_SETMASK, &no_signals, NULL);
	execve(argv[0], (char *const *)argv, (char *const *)environment);
	_exit(NOT_STARTED);
}

static int read_output(int fd, size_t limit, struct text *output)
{
	for (output->length = 0; output->length <= limit;) {
		struct pollfd ready = { .fd = fd, .events = POLLIN };
		char *end = text_reserve(output, CHUNK);
		ssize_t got;

		if (TEMP_FAILURE_RETRY(poll(&ready, 1, SILENCE_LIMIT_MS)) <= 0)
			return -ETIMEDOUT;
		got = TEMP_FAILURE_RETRY(read(fd, end, CHUNK));
		if (got < 0)
			return -errno;
		end[got] = '\0';
		if (got == 0)
			return 0;
		output->length += (size_t)got;
	}
	return -EFBIG;
}

int unprivileged_run(const char *const *argv, const char *const *settings, size_t limit,
		     struct text *output, struct error *err)
{
	const char **environment;
	int ends[2], status, ending = 0;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, -errno, "cannot run %s: %m", argv[0]);
	environment = environment_with(settings);
	pid = fork();
	if (pid == 0)
		become(argv, environment, ends[1]);
	status = pid < 0 ? -errno : 0;
	free(environment);
	close(ends[1]);
	if (pid > 0) {
		status = read_output(ends[0], limit, output);
		if (status < 0)
			kill(-pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(pid, &ending, 0));
	}
	close(ends[0]);
	if (status < 0)
		return error_set(err, status, "cannot run %s: %s", argv[0], strerror(-status));
	if (WIFEXITED(ending) && WEXITSTATUS(ending) == NOT_STARTED)
		return error_set(err, -EACCES, "cannot run %s without privilege", argv[0]);
	return ending == 0 ? 0 : error_set(err, -EIO, "%s failed", argv[0]);
}

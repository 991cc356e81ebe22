#include "backend/kernel/target.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/text.h"

/* Headers older than Linux 5.3 lack this. Its number is the same on x86-64 and aarch64. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

bool target_is_cgroup(const char *target)
{
	return after_prefix(target, "cgroup/") != NULL;
}

int target_watch(const char *target)
{
	const char *digits = after_prefix(target, "pid");
	uint64_t pid;

	return digits && parse_u64(digits, &pid) ? (int)syscall(SYS_pidfd_open, (pid_t)pid, 0) : -1;
}

bool target_has_ended(int watch)
{
	return poll(&(struct pollfd){ .fd = watch, .events = POLLIN }, 1, 0) > 0;
}

int *target_threads(const char *target, size_t *count)
{
	const char *pid = after_prefix(target, "pid");
	char *path = xasprintf("/proc/%s/task", pid ? pid : "");
	DIR *dir = pid ? opendir(path) : NULL;
	int *threads = NULL;
	uint64_t thread;

	*count = 0;
	for (const struct dirent *entry; dir && (entry = readdir(dir));)
		if (parse_u64(entry->d_name, &thread))
			*APPEND(threads, *count) = (int)thread;
	if (dir)
		closedir(dir);
	free(path);
	return threads;
}

char *target_cgroup_path(const char *target)
{
	/* These are cgroup v1's own hierarchy, v2 mounted beside v1, and v2 alone. */
	static const char *const roots[] = { "/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified",
					     "/sys/fs/cgroup" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (access(roots[i], F_OK) == 0)
			return xasprintf("%s/%s", roots[i], after_prefix(target, "cgroup/"));
	return NULL;
}

int target_check(const char *target, struct error *err)
{
	size_t count;
	char *path;
	int status = 0;

	if (!target_is_cgroup(target)) {
		free(target_threads(target, &count));
		return count ? 0
			     : error_set(err, ERROR_USAGE, "no process %s",
					 after_prefix(target, "pid"));
	}
	path = target_cgroup_path(target);
	if (!path || access(path, F_OK) < 0)
		status = error_set(err, ERROR_USAGE, "no cgroup %s", path ? path : "file system");
	free(path);
	return status;
}

/* Opens and closes a software clock event. Returns -errno if the kernel refuses it. */
static int try_clock(struct kernel *kernel, int pid, int cpu, unsigned long flags, bool user_only)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = cpu < 0 ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
		.exclude_kernel = user_only,
	};
	int fd = kernel->ops->open(kernel, &attr, pid, cpu, -1, flags);

	if (fd >= 0)
		kernel->ops->close(kernel, fd);
	return fd;
}

/* If we may count ourselves but not the target, then perf_event_paranoid is not the cause. */
static int check_process(struct kernel *kernel, const char *target, struct error *err)
{
	int pid = target_process_id(target);
	struct stat status;
	char path[32];

	if (pid == 0 || try_clock(kernel, pid, -1, 0, true) != -EACCES ||
	    try_clock(kernel, 0, -1, 0, true) < 0)
		return 0;
	snprintf(path, sizeof(path), "/proc/%d", pid);
	if (stat(path, &status) == 0 && status.st_uid != getuid())
		return error_set(
			err, -EACCES,
			"process %d belongs to another user (uid %u); counting it needs sudo", pid,
			status.st_uid);
	return error_set(
		err, -EACCES,
		"process %d has more privileges than you, or forbids tracing; counting it needs sudo",
		pid);
}

int target_check_countable(struct kernel *kernel, const char *target, int cpu, struct error *err)
{
	char *path = target_is_cgroup(target) ? target_cgroup_path(target) : NULL;
	int cgroup = path ? kernel->ops->open_file(kernel, path) : -1;
	int status = 0;
	int fd = 0;

	if (!target_is_cgroup(target))
		return check_process(kernel, target, err);
	if (cgroup >= 0) {
		fd = try_clock(kernel, cgroup, cpu, PERF_FLAG_PID_CGROUP, false);
		kernel->ops->close(kernel, cgroup);
	}
	if (fd == -EBADF)
		status = error_set(err, ERROR_USAGE, "%s is not a cgroup", path);
	else if (fd == -ENOENT)
		status = error_set(
			err, ERROR_USAGE,
			"the cgroup %s has no perf_event controller: that is disabled, or "
			"mounted in another hierarchy (see /proc/cgroups)",
			path);
	free(path);
	return status;
}

/* Returns what follows `key` on a line of /proc/PID/`file`, or NULL. The caller frees it. */
static char *proc_field(const char *target, const char *file, const char *key)
{
	char *path = xasprintf("/proc/%s/%s", after_prefix(target, "pid"), file);
	struct text text = { 0 };
	struct error ignored;
	const char *at = file_load(path, 1 << 20, &text, &ignored) == 0 && text.bytes
				 ? strstr(text.bytes, key)
				 : NULL;
	char *value = at ? xstrndup(at + strlen(key), strcspn(at + strlen(key), "\n")) : NULL;

	text_clear(&text);
	free(path);
	return value;
}

int target_process_id(const char *target)
{
	char *digits =
		after_prefix(target, "pid") ? proc_field(target, "status", "\nTgid:\t") : NULL;
	uint64_t pid;
	bool known = digits && parse_u64(digits, &pid);

	free(digits);
	return known ? (int)pid : 0;
}

/* Returns the real path of the cgroup that a target is, or is in; or NULL. The caller frees it. */
static char *real_cgroup_path(const char *target)
{
	char *name, *path, *real;

	if (target_is_cgroup(target)) {
		name = xstrdup(target);
	} else {
		char *own = proc_field(target, "cgroup", "perf_event:");

		own = own ? own : proc_field(target, "cgroup", "0::");
		if (!own)
			return NULL;
		name = xasprintf("cgroup/%s", own);
		free(own);
	}
	path = target_cgroup_path(name);
	real = path ? realpath(path, NULL) : NULL;
	free(path);
	free(name);
	return real;
}

/*
 * A process does not contain the children that it already has, because only later ones inherit its
 * counters. A thread's id stands for its whole process.
 */
bool target_contains(const char *outer, const char *inner)
{
	char *whole, *part;
	bool contains;

	if (!target_is_cgroup(outer))
		return target_process_id(outer) == target_process_id(inner);
	whole = real_cgroup_path(outer);
	part = real_cgroup_path(inner);
	contains = whole && part && strncmp(part, whole, strlen(whole)) == 0 &&
		   (part[strlen(whole)] == '\0' || part[strlen(whole)] == '/');
	free(whole);
	free(part);
	return contains;
}

bool target_user_only(struct kernel *kernel)
{
	return try_clock(kernel, 0, -1, 0, false) == -EACCES &&
	       try_clock(kernel, 0, -1, 0, true) >= 0;
}

void target_exclude_kernel(struct perf_event_attr *attr, const struct pmu_family *family)
{
	bool software = attr->type == PERF_TYPE_SOFTWARE;
	bool in_kernel = software && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
				      attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
				      attr->config > PERF_COUNT_SW_PAGE_FAULTS_MAJ);

	if (!in_kernel && !attr->exclude_user && (software || strcmp(family->name, "cpu") == 0))
		attr->exclude_kernel = attr->exclude_hv = 1;
}

#include "backend/symbols/target_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 16 };

/*
 * Trades an O_PATH descriptor for a readable one. Opening a FIFO blocks, and opening a device can
 * change it, so the type is checked first. The size rules out /proc/kmsg and its like.
 */
static int reopen_regular(int handle)
{
	struct stat status;
	char path[32];
	int fd = -1;

	if (handle < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	if (fstat(handle, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(handle);
	return fd;
}

int target_open_link(const char *path)
{
	return reopen_regular(open(path, O_PATH | O_CLOEXEC));
}

/*
 * This is openat2()'s RESOLVE_IN_ROOT, which RHEL 8 and many container profiles lack. The kernel is
 * never given a symlink or "..". Each one rewrites the path, and the walk restarts from the root.
 */
int target_open(int root, const char *path)
{
	char current[PATH_MAX];
	char target[PATH_MAX];
	char next[PATH_MAX];
	int parent = 0; /* where the previous component starts */
	int rewrites = 0;
	int handle = fcntl(root, F_DUPFD_CLOEXEC, 0);

	snprintf(current, sizeof(current), "%s", path);
	for (int start = 0; handle >= 0;) {
		char name[PATH_MAX];
		ssize_t length = 0;
		int kept = parent;
		int end;

		start += (int)strspn(current + start, "/");
		end = start + (int)strcspn(current + start, "/");
		if (end == start)
			return reopen_regular(handle);
		snprintf(name, sizeof(name), "%.*s", end - start, current + start);
		if (strcmp(name, ".") == 0) {
			memmove(current + start, current + end, strlen(current + end) + 1);
			continue;
		}
		if (strcmp(name, "..") != 0) {
			length = readlinkat(handle, name, target, sizeof(target));
			kept = length > 0 && target[0] == '/' ? 0 : start;
		}
		if (length < 0) {
			int child = openat(handle, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

			close(handle);
			handle = child;
			parent = start;
			start = end;
			continue;
		}
		close(handle);
		if (++rewrites > LINK_LIMIT ||
		    snprintf(next, sizeof(next), "%.*s%.*s%s", kept, current, (int)length, target,
			     current + end) >= (int)sizeof(next))
			return -1;
		snprintf(current, sizeof(current), "%s", next);
		handle = fcntl(root, F_DUPFD_CLOEXEC, 0);
		start = parent = 0;
	}
	return -1;
}

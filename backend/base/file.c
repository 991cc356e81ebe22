#include "backend/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/caps.h"

enum { CHUNK = 4096 };

char *file_in_home(const char *path)
{
	const char *home = getenv("HOME");

	return xasprintf("%s/%s", home ? home : "", path);
}

char *file_in_xdg(const char *variable, const char *usual, const char *name)
{
	const char *folder = getenv(variable);
	const char *home = getenv("HOME");

	if (folder && *folder == '/')
		return xasprintf("%s/uncoretop/%s", folder, name);
	return xasprintf("%s/%s/uncoretop/%s", home ? home : "", usual, name);
}

/* Capabilities are suspended because some files in /proc and /sys check them when opened. */
static int open_as_user(int folder, const char *path, int flags)
{
	int fd = -1;
	int cause;

	if (caps_keep(CAPS_SUSPENDED))
		fd = openat(folder, path, flags | O_CLOEXEC | O_NOCTTY, 0666);
	cause = errno;
	caps_keep(CAPS_PERF_ONLY);
	return fd < 0 ? -cause : fd;
}

int file_open_input(const char *path)
{
	return open_as_user(AT_FDCWD, path, O_RDONLY);
}

static int read_all(int fd, size_t limit, struct text *text)
{
	for (text->length = 0; text->length <= limit;) {
		char *end = text_reserve(text, CHUNK);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, end, text->capacity - text->length - 1));

		if (got < 0)
			return -errno;
		end[got] = '\0';
		if (got == 0)
			return 0;
		text->length += (size_t)got;
	}
	return -EFBIG;
}

int file_load(const char *path, size_t limit, struct text *text, struct error *err)
{
	int fd = file_open_input(path);
	int status = fd < 0 ? fd : read_all(fd, limit, text);

	if (fd >= 0)
		close(fd);
	if (status == -EFBIG)
		return error_set(err, status, "%s is larger than the limit of %zu bytes", path,
				 limit);
	if (status < 0)
		return error_set(err, status, "cannot read %s: %s", path, strerror(-status));
	return 0;
}

int file_write(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (put < 0)
			return -errno;
		done += (size_t)put;
	}
	return 0;
}

/* Root follows a user's symlink only if it points to a folder that the same user owns. */
static int enter_folder(int parent, const char *name)
{
	int fd = open_as_user(parent, name, O_PATH | O_DIRECTORY | O_NOFOLLOW);
	struct stat link, target;

	if (fd != -ENOTDIR || fstatat(parent, name, &link, AT_SYMLINK_NOFOLLOW) < 0 ||
	    !S_ISLNK(link.st_mode))
		return fd;
	fd = open_as_user(parent, name, O_PATH | O_DIRECTORY);
	if (fd < 0 || geteuid() != 0 || link.st_uid == 0 ||
	    (fstat(fd, &target) == 0 && target.st_uid == link.st_uid))
		return fd;
	close(fd);
	return -ELOOP;
}

/* Opens the folder that holds `*path`, and leaves `*path` at the file's own name. */
static int open_folder(const char **path)
{
	int folder = enter_folder(AT_FDCWD, **path == '/' ? "/" : ".");

	for (const char *slash; folder >= 0 && (slash = strchr(*path, '/')); *path = slash + 1) {
		char *name = xstrndup(*path, (size_t)(slash - *path));
		int parent = folder;

		folder = enter_folder(parent, *name ? name : ".");
		close(parent);
		free(name);
	}
	return folder;
}

/* Under sudo, a file that is created in a folder of the invoking user is given to that user. */
static int open_or_create(int folder, const char *name, int flags)
{
	int fd = open_as_user(folder, name, flags | O_CREAT | O_EXCL);
	const char *user = getenv("SUDO_UID");
	struct stat status;
	uint64_t uid;

	if (fd >= 0 && user && parse_u64(user, &uid) && fstat(folder, &status) == 0 &&
	    status.st_uid == uid)
		(void)!fchown(fd, status.st_uid, status.st_gid);
	return fd == -EEXIST && !(flags & O_EXCL) ? open_as_user(folder, name, flags) : fd;
}

/* Returns `fd`, or closes it and returns -errno. A file system without locks is not an error. */
static int lock_and_truncate(int fd, bool truncate)
{
	struct stat status;
	int cause = 0;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return fd;
	if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		cause = EBUSY;
	else if (truncate && ftruncate(fd, 0) < 0)
		cause = errno;
	if (cause == 0)
		return fd;
	close(fd);
	return -cause;
}

int file_open_output(const char *path, int flags, struct error *err)
{
	bool is_device = strncmp(path, "/dev/", 5) == 0 && !after_prefix(path, "/dev/shm/");
	const char *name = path;
	int folder = open_folder(&name);
	int fd = folder;

	if (folder == -ELOOP)
		return error_set(err, -ELOOP, "%.*s is a user's symlink; name the folder itself",
				 (int)(name - path - 1), path);
	if (folder >= 0) {
		flags |= is_device ? 0 : O_NOFOLLOW;
		fd = *name ? open_or_create(folder, name, flags & ~O_TRUNC) : -EISDIR;
		fd = lock_and_truncate(fd, flags & O_TRUNC);
		close(folder);
	}
	if (fd >= 0)
		return fd;
	if (fd == -EEXIST)
		return error_set(err, fd, "%s exists; --force replaces it", path);
	if (fd == -EBUSY)
		return error_set(err, fd, "another process is writing %s; choose another file",
				 path);
	if (fd == -ELOOP)
		return error_set(err, fd, "%s is a symlink; name the file itself", path);
	return error_set(err, fd, "cannot write %s: %s", path, strerror(-fd));
}

int file_open_output_folder(const char *path, struct error *err)
{
	size_t length = strlen(path);
	char *trimmed;
	const char *name;
	int parent, folder, fd;

	while (length > 1 && path[length - 1] == '/')
		length--;
	name = trimmed = xstrndup(path, length);
	fd = folder = parent = open_folder(&name);
	name = *name ? name : ".";
	if (parent >= 0) {
		bool missing = mkdirat(parent, name, 0700) < 0 && errno != EEXIST;
		int cause = errno;

		fd = folder = enter_folder(parent, name);
		fd = fd == -ENOENT && missing ? -cause : fd;
		close(parent);
	}
	if (folder >= 0) {
		fd = open_as_user(folder, ".", O_RDONLY | O_DIRECTORY);
		close(folder);
	}
	free(trimmed);
	if (fd == -ELOOP)
		return error_set(err, fd,
				 "%s leads through a user's symlink; name the folder itself", path);
	return fd < 0 ? error_set(err, fd, "cannot write to %s: %s", path, strerror(-fd)) : fd;
}

void file_remove_output(const char *path, int fd)
{
	int folder = open_folder(&path);
	struct stat opened, named;

	if (folder < 0)
		return;
	if (fstat(fd, &opened) == 0 && fstatat(folder, path, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	    opened.st_dev == named.st_dev && opened.st_ino == named.st_ino)
		unlinkat(folder, path, 0);
	close(folder);
}

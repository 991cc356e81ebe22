#include "backend/base/owner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

/* Extends `part` by the next component of `path`. Returns false if there are no more. */
static bool next_part(const char *path, struct text *part)
{
	const char *rest = path + part->length;
	size_t slashes = strspn(rest, "/");

	text_add_bytes(part, rest, slashes + strcspn(rest + slashes, "/"));
	return *rest;
}

void owner_enter(const char *path)
{
	struct text part = { 0 };
	struct stat status;

	while (geteuid() == 0 && next_part(path, &part)) {
		if ((lstat(part.bytes, &status) == 0 && status.st_uid != 0) ||
		    (stat(part.bytes, &status) == 0 && status.st_uid != 0)) {
			setfsgid(status.st_gid);
			setfsuid(status.st_uid);
			break;
		}
	}
	text_clear(&part);
}

void owner_leave(void)
{
	setfsuid(geteuid());
	setfsgid(getegid());
}

/* Creates the missing folders of `path`, and rejects another user's symlink anywhere in it. */
static int prepare_path(const char *path, struct error *err)
{
	struct text part = { 0 };
	struct stat found;
	int status = 0;

	while (status == 0 && next_part(path, &part)) {
		bool is_folder = path[part.length];

		if (lstat(part.bytes, &found) < 0) {
			if (errno != ENOENT || (is_folder && mkdir(part.bytes, 0700) < 0))
				status = error_set(err, -errno, "cannot make %s: %m", part.bytes);
		} else if (S_ISLNK(found.st_mode) && found.st_uid != 0 &&
			   found.st_uid != geteuid()) {
			status = error_set(err, -ELOOP, "%s is another user's symlink", part.bytes);
		}
	}
	text_clear(&part);
	return status;
}

static int replace(const char *path, mode_t mode, const struct text *text, struct error *err)
{
	char *draft = xasprintf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);
	int status = fd < 0 ? -errno : file_write(fd, text->bytes, text->length);

	if (status == 0 && (fchmod(fd, mode) < 0 || fsync(fd) < 0 || rename(draft, path) < 0))
		status = -errno;
	if (fd >= 0 && status < 0)
		unlink(draft);
	if (fd >= 0)
		close(fd);
	free(draft);
	if (status < 0)
		return error_set(err, status, "cannot write %s: %s", path, strerror(-status));
	return 0;
}

/* Loads the file if it exists. Returns the mode for its replacement, or a negative error. */
static int load_old(const char *path, size_t limit, struct text *text, struct error *err)
{
	struct stat old;

	text_add(text, "");
	if (lstat(path, &old) < 0)
		return 0644;
	if (!S_ISREG(old.st_mode))
		return error_set(err, ERROR_USAGE, "%s is not a plain file", path);
	if (!(old.st_mode & S_IWUSR))
		return error_set(err, -EACCES, "%s is read-only", path);
	return file_load(path, limit, text, err) < 0 ? error_code(err) : (int)(old.st_mode & 0777);
}

int owner_rewrite(const char *path, size_t limit, file_editor *edit, void *context,
		  struct error *err)
{
	struct text text = { 0 };
	char *target;
	int mode, status;

	owner_enter(path);
	status = prepare_path(path, err);
	target = status < 0 ? NULL : realpath(path, NULL);
	mode = status < 0 ? status : load_old(target ? target : path, limit, &text, err);
	status = mode < 0 ? mode : edit(context, &text, err);
	if (status == 0 && text.length > limit)
		status =
			error_set(err, -EFBIG, "%s would pass the limit of %zu bytes", path, limit);
	if (status == 0)
		status = replace(target ? target : path, (mode_t)mode, &text, err);
	owner_leave();
	text_clear(&text);
	free(target);
	return status;
}

#include "backend/base/owner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

/* Makes `part` one name longer, on the way to all of `path`. False once it is that. */
static bool next_part(const char *path, struct text *part)
{
	const char *rest = path + part->length;
	size_t slashes = strspn(rest, "/");

	text_add_bytes(part, rest, slashes + strcspn(rest + slashes, "/"));
	return *rest;
}

static bool is_a_users(const char *path, struct stat *status)
{
	return (lstat(path, status) == 0 && status->st_uid != 0) ||
	       (stat(path, status) == 0 && status->st_uid != 0);
}

void owner_enter(const char *path)
{
	struct text part = { 0 };
	struct stat status;

	while (geteuid() == 0 && next_part(path, &part)) {
		if (is_a_users(part.bytes, &status)) {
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

static int prepare_part(const char *part, bool is_folder, struct error *err)
{
	struct stat status;

	if (lstat(part, &status) < 0) {
		if (errno == ENOENT && (!is_folder || mkdir(part, 0700) == 0))
			return 0;
		return error_set(err, -errno, "cannot make %s: %m", part);
	}
	if (S_ISLNK(status.st_mode) && status.st_uid != 0 && status.st_uid != geteuid())
		return error_set(err, -ELOOP, "%s is another user's symlink", part);
	return 0;
}

static int prepare_path(const char *path, struct error *err)
{
	struct text part = { 0 };
	int status = 0;

	while (status == 0 && next_part(path, &part))
		status = prepare_part(part.bytes, path[part.length], err);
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

/* Gives the mode that the new file is to have, or -errno. */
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

static int rewrite(const char *path, size_t limit, file_editor *edit, void *context,
		   struct error *err)
{
	char *target = realpath(path, NULL);
	struct text text = { 0 };
	int mode = load_old(target ? target : path, limit, &text, err);
	int status = mode < 0 ? mode : edit(context, &text, err);

	if (status == 0 && text.length > limit)
		status =
			error_set(err, -EFBIG, "%s would pass the limit of %zu bytes", path, limit);
	if (status == 0)
		status = replace(target ? target : path, (mode_t)mode, &text, err);
	text_clear(&text);
	free(target);
	return status;
}

int owner_rewrite(const char *path, size_t limit, file_editor *edit, void *context,
		  struct error *err)
{
	int status;

	owner_enter(path);
	status = prepare_path(path, err);
	if (status == 0)
		status = rewrite(path, limit, edit, context, err);
	owner_leave();
	return status;
}

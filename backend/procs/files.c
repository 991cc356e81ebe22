#include "backend/procs/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/machine/sysfs.h"

enum { CHUNK = 4096 };

struct user {
	uid_t id;
	char *name;
};

struct host_files {
	struct proc_files files;
	const char *root;
	struct user *users;
	size_t user_count;
};

static int open_below(struct proc_files *files, const char *path, int flags)
{
	char whole[PATH_MAX];

	snprintf(whole, sizeof(whole), "%s%s", ((struct host_files *)files)->root, path);
	return open(whole, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | flags);
}

/* Reads up to `limit` bytes. If that is one chunk, it skips the read() that would only find EOF. */
static bool read_file(struct proc_files *files, const char *path, size_t limit, struct text *text)
{
	int fd = open_below(files, path, 0);
	ssize_t got;

	if (fd < 0)
		return false;
	text->length = 0;
	do {
		got = read(fd, text_reserve(text, CHUNK), MIN(CHUNK, limit - text->length));
		text->length += (size_t)MAX(got, 0);
	} while (got > 0 && limit > CHUNK && text->length < limit);
	text->bytes[text->length] = '\0';
	close(fd);
	return got >= 0;
}

/* This uses getdents64(2) and a stack buffer, because opendir() would allocate. */
static void list_folder(struct proc_files *files, const char *path, struct text *ids)
{
	_Alignas(struct dirent64) char entries[8 * CHUNK];
	int fd = open_below(files, path, O_DIRECTORY);
	const struct dirent64 *entry;
	ssize_t size;

	ids->length = 0;
	if (fd < 0)
		return;
	while ((size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			int id;

			entry = (const struct dirent64 *)(entries + at);
			id = number_after(entry->d_name, "");
			if (id > 0)
				text_add_bytes(ids, &id, sizeof(id));
		}
	}
	close(fd);
}

/* Each user is looked up only once, because a lookup may go to a directory server. */
static const char *user_name(struct host_files *host, uid_t id)
{
	char strings[CHUNK];
	struct passwd entry;
	struct passwd *found;
	char *name;

	for (size_t i = 0; i < host->user_count; i++)
		if (host->users[i].id == id)
			return host->users[i].name;
	getpwuid_r(id, &entry, strings, sizeof(strings), &found);
	name = found ? xstrdup(found->pw_name) : xasprintf("%u", id);
	*APPEND(host->users, host->user_count) = (struct user){ id, name };
	return name;
}

/* /proc/PID belongs to the process's effective user, even when the files in it belong to root. */
static const char *find_owner(struct proc_files *files, int pid)
{
	struct host_files *host = (struct host_files *)files;
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/proc/%d", host->root, pid);
	return stat(path, &status) == 0 ? user_name(host, status.st_uid) : "?";
}

static void free_files(struct proc_files *files)
{
	struct host_files *host = (struct host_files *)files;

	for (size_t i = 0; i < host->user_count; i++)
		free(host->users[i].name);
	free(host->users);
	free(files);
}

struct proc_files *proc_files_below(const char *root)
{
	static const struct proc_files_ops ops = { read_file, list_folder, find_owner, free_files };
	struct host_files *host = xcalloc(1, sizeof(*host));

	*host = (struct host_files){ .files = { &ops }, .root = root };
	return &host->files;
}

char *proc_read(struct proc_reader *reader, size_t limit, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return reader->files->ops->read(reader->files, path, limit, &reader->text)
		       ? reader->text.bytes
		       : NULL;
}

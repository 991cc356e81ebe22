#include "backend/symbols/object.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/symbols/target_file.h"

#define DELETED " (deleted)"

/* Past this many descriptors, files are opened again by path from our own root. */
enum { HELD_FD_LIMIT = 512 };

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = left;
	const struct object *b = right;

	if (a->inode != b->inode)
		return a->inode < b->inode ? -1 : 1;
	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static struct object *intern(struct object_store *store, const struct object *key)
{
	struct object **found = tfind(key, &store->tree, compare_objects);
	struct object *object;

	if (found)
		return *found;
	object = xmemdup(key, sizeof(*key));
	object->name = xstrdup(key->name);
	object->fd = object->root = -1;
	if (!tsearch(object, &store->tree, compare_objects))
		abort();
	return object;
}

static void free_object(void *item)
{
	struct object *object = item;

	line_reader_close(object->lines);
	if (object->fd >= 0)
		close(object->fd);
	if (object->root >= 0)
		close(object->root);
	symbol_table_clear(&object->table);
	tdestroy(object->found, free);
	tdestroy(object->sources, free);
	free(object->defined);
	free(object->segments);
	free(object->name);
	free(object);
}

void object_store_init(struct object_store *store, const char *proc)
{
	*store = (struct object_store){
		.proc = proc ? xstrdup(proc) : NULL,
		.root = proc ? open("/", O_PATH | O_CLOEXEC) : -1,
	};
}

void object_store_clear(struct object_store *store)
{
	tdestroy(store->tree, free_object);
	if (store->root >= 0)
		close(store->root);
	free(store->with_lines);
	free(store->proc);
}

struct object *object_named(struct object_store *store, enum object_kind kind, const char *name)
{
	return intern(store,
		      &(struct object){ .kind = kind, .name = (char *)name, .located = true });
}

static bool is_unchanged(int fd, const struct stat *before)
{
	struct stat now;

	return fstat(fd, &now) == 0 && now.st_ino == before->st_ino &&
	       now.st_size == before->st_size && now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

struct object *object_mapped(struct object_store *store, const struct mapping_record *record)
{
	char name[PATH_MAX];
	struct object key = { .kind = OBJECT_ELF, .name = name };
	size_t length = strnlen(record->path, sizeof(name) - 1);
	struct object **defined;
	struct object *file;

	snprintf(name, sizeof(name), "%s", record->path);
	if (length > strlen(DELETED) && strcmp(name + length - strlen(DELETED), DELETED) == 0)
		name[length - strlen(DELETED)] = '\0';
	if (!name[0] || has_word("//anon /anon_hugepage /dev/zero", name))
		return object_named(store, OBJECT_ANONYMOUS, "[anon]");
	defined = tfind(&key, &store->tree, compare_objects);
	if (defined)
		return *defined;

	/* A 32-bit process has a different vDSO from ours, so it gets no names. */
	if (name[0] == '[' && (strcmp(name, "[vdso]") != 0 || record->start >> 32 == 0)) {
		key.kind = OBJECT_ANONYMOUS;
		return intern(store, &key);
	}
	key.kind = OBJECT_FILE;
	key.device = record->device;
	key.inode = record->inode;
	file = intern(store, &key);
	/* `cp` puts a new program into the same inode. Earlier samples keep the old object. */
	if (record->executable && file->program && file->program->fd >= 0 &&
	    !is_unchanged(file->program->fd, &file->program->status))
		file->program = NULL;
	return file;
}

void object_unmap(struct object_store *store, struct object *object)
{
	if (--object->mappings > 0 || object->located)
		return;
	tdelete(object, &store->tree, compare_objects);
	free_object(object);
}

/* Keeps a descriptor, because the file may be deleted or its container gone when it is read. */
static int hold(struct object_store *store, int fd)
{
	if (fd < 0)
		return -1;
	if (store->held_fds++ < HELD_FD_LIMIT)
		return fd;
	close(fd);
	return -1;
}

static bool has_exited(const struct object_store *store, int tid)
{
	char path[PATH_MAX];
	char target;

	snprintf(path, sizeof(path), "%s/%d/root", store->proc, tid);
	return readlink(path, &target, 1) < 0 && errno == ENOENT;
}

/* After the main thread has called pthread_exit(), its maps are empty and its links are dead. */
int live_thread(const struct object_store *store, int pid)
{
	char path[PATH_MAX];
	int live = pid;
	DIR *threads;

	if (!store->proc || !has_exited(store, pid))
		return pid;
	snprintf(path, sizeof(path), "%s/%d/task", store->proc, pid);
	threads = opendir(path);
	if (!threads)
		return pid;
	for (const struct dirent *entry; live == pid && (entry = readdir(threads));) {
		int tid = (int)strtol(entry->d_name, NULL, 10);

		if (tid > 0 && !has_exited(store, tid))
			live = tid;
	}
	closedir(threads);
	return live;
}

/* Opens a process's root directory. Returns -1 if that fails, or if it sees what we see. */
static int open_other_root(const struct object_store *store, int pid)
{
	static const char *const links[] = { "root", "ns/mnt" };
	char path[PATH_MAX];
	bool same = true;

	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		struct stat theirs;
		struct stat ours;

		snprintf(path, sizeof(path), "%s/%d/%s", store->proc, pid, links[i]);
		same = same && stat(path, &theirs) == 0;
		snprintf(path, sizeof(path), "/proc/self/%s", links[i]);
		same = same && stat(path, &ours) == 0 && ours.st_dev == theirs.st_dev &&
		       ours.st_ino == theirs.st_ino;
	}
	snprintf(path, sizeof(path), "%s/%d/root", store->proc, pid);
	return same ? -1 : open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/*
 * Closes `fd` unless it is the mapped file. Only inodes are compared, because on btrfs and
 * overlayfs stat(2) and the mapping give different device numbers.
 */
static int if_mapped(int fd, const struct object *file)
{
	struct stat status;

	if (fd < 0 || (fstat(fd, &status) == 0 && status.st_ino == file->inode))
		return fd;
	close(fd);
	return -1;
}

/* Every 64-bit process has the same vDSO, so this makes a file from our own. */
static int copy_vdso(size_t size)
{
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd >= 0 && syscall(SYS_write, fd, getauxval(AT_SYSINFO_EHDR), size) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

struct object *object_program(struct object_store *store, struct object *file, int pid,
			      uint64_t start, uint64_t end)
{
	struct object key = { .kind = OBJECT_ELF, .name = file->name, .located = true };
	char path[PATH_MAX];
	int thread;
	int root;
	int fd;

	if (file->kind != OBJECT_FILE || file->program || file->tried_pid == pid || !store->proc)
		return file->program;
	thread = live_thread(store, pid);
	root = open_other_root(store, thread);
	if (file->name[0] == '[')
		fd = copy_vdso(end - start);
	else
		fd = if_mapped(target_open(root >= 0 ? root : store->root, file->name), file);
	/* A deleted file can still be reached in two ways. The second needs CAP_SYS_ADMIN. */
	snprintf(path, sizeof(path), "%s/%d/exe", store->proc, thread);
	if (fd < 0)
		fd = if_mapped(target_open_link(path), file);
	snprintf(path, sizeof(path), "%s/%d/map_files/%" PRIx64 "-%" PRIx64, store->proc, thread,
		 start, end);
	if (fd < 0)
		fd = if_mapped(target_open_link(path), file);
	/* /proc/PID/maps gives the paths of a chrooted process from our own root. */
	if (fd < 0 && root >= 0)
		fd = if_mapped(target_open(store->root, file->name), file);

	if (fd >= 0 && fstat(fd, &key.status) == 0)
		key.segments = elf_read_segments(fd, &key.segment_count);
	if (!key.segments) {
		if (fd >= 0)
			close(fd);
		if (root >= 0)
			close(root);
		file->tried_pid = pid;
		return NULL;
	}
	key.inode = ++store->serial;
	file->located = true;
	file->program = intern(store, &key);
	file->program->fd = hold(store, fd);
	file->program->root = hold(store, root);
	return file->program;
}

int object_open(const struct object_store *store, const struct object *program)
{
	int fd = program->fd >= 0 ? fcntl(program->fd, F_DUPFD_CLOEXEC, 0)
				  : target_open(store->root, program->name);

	if (fd < 0 || is_unchanged(fd, &program->status))
		return fd;
	close(fd);
	return -1;
}

struct object *object_new_jit(struct object_store *store, int pid)
{
	struct object *jit = intern(store, &(struct object){ .kind = OBJECT_JIT,
							     .name = (char *)"[jit]",
							     .inode = ++store->serial,
							     .located = true,
							     .inner_pid = pid,
							     .owner = getuid() });
	char line[PATH_MAX];
	FILE *status;

	if (!store->proc)
		return jit;
	jit->root = hold(store, open_other_root(store, live_thread(store, pid)));
	snprintf(line, sizeof(line), "%s/%d/status", store->proc, pid);
	status = fopen(line, "re");
	if (!status)
		return jit;
	/* The last field of Uid is the filesystem uid, and that of NStgid the innermost pid. */
	while (fgets(line, sizeof(line), status)) {
		const char *last = strrchr(line, '\t');

		if (last && after_prefix(line, "Uid:"))
			jit->owner = (uid_t)strtoul(last, NULL, 10);
		if (last && after_prefix(line, "NStgid:"))
			jit->inner_pid = (int)strtol(last, NULL, 10);
	}
	fclose(status);
	return jit;
}

enum object_kind object_kind(const struct object *object)
{
	return object->kind;
}

const char *object_name(const struct object *object)
{
	return object->name;
}

/* Creates the per-core resctrl groups, and a child process that removes them afterwards. */
#include "backend/calibrate/core_groups.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/machine/host.h"

#define FOLDER SYSFS_RESCTRL "/mon_groups"
#define STEM "uncoretop-cpu"

struct resctrl_dir {
	struct sysfs fs;
	const struct machine *machine;
	int folder; /* FOLDER, locked for as long as the groups exist */
};

static struct idset siblings_of(const struct machine *machine, const struct cpu *cpu)
{
	struct idset siblings = { 0 };

	for (const struct cpu *other = machine->cpus; other < machine->cpus + machine->cpu_count;
	     other++)
		if (other->socket == cpu->socket && other->die == cpu->die &&
		    other->core == cpu->core)
			idset_add(&siblings, other->id);
	return siblings;
}

/* A group is named after its core's first CPU. */
char *core_group_place(const struct machine *machine, const struct cpu *cpu)
{
	struct idset siblings = siblings_of(machine, cpu);

	return xasprintf("group/" STEM "%d", idset_next(&siblings, 0));
}

/* We hold the lock, so any group with our prefix is ours or was left by an earlier run. */
static void remove_all(const struct resctrl_dir *dir)
{
	struct listing names = sysfs_list(&dir->fs, FOLDER);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = listing_name(&names, i);
		char *list;

		if (number_after(name, STEM) < 0)
			continue;
		/* resctrl needs only the rmdir. The unlink is for trees on other file systems. */
		list = xasprintf("%s/cpus_list", name);
		unlinkat(dir->folder, list, 0);
		unlinkat(dir->folder, name, AT_REMOVEDIR);
		free(list);
	}
	listing_clear(&names);
}

/* Returns the CPUs that are in no group. The kernel would silently move any other CPU to ours. */
static struct idset find_free_cpus(struct sysfs *fs)
{
	struct listing names = sysfs_list(fs, FOLDER);
	struct idset cpus = sysfs_ids(fs, SYSFS_RESCTRL "/cpus_list");

	for (size_t i = 0; i < names.count; i++) {
		struct idset taken = sysfs_ids(fs, FOLDER "/%s/cpus_list", listing_name(&names, i));

		for (size_t word = 0; word < ARRAY_SIZE(taken.words); word++)
			cpus.words[word] &= ~taken.words[word];
	}
	listing_clear(&names);
	return cpus;
}

static int make_group(struct resctrl_dir *dir, const struct idset *cpus, struct error *err)
{
	char *list = idset_format(cpus);
	char name[32], file[48];
	int fd = -1;
	int status;

	snprintf(name, sizeof(name), STEM "%d", idset_next(cpus, 0));
	snprintf(file, sizeof(file), "%s/cpus_list", name);
	if (mkdirat(dir->folder, name, 0755) == 0)
		fd = openat(dir->folder, file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	status = fd < 0 ? -errno : file_write(fd, list, strlen(list));
	if (fd >= 0)
		close(fd);
	free(list);
	/* The kernel returns EBUSY when its free RMIDs still have lines in L3. */
	if (status == -ENOSPC || status == -EBUSY)
		return error_set(err, status,
				 "resctrl has too few monitoring ids for one group per core; "
				 "choose fewer cores with -C or -S");
	if (status < 0)
		return error_set(err, -EPERM, "cannot make " FOLDER "/%s: %s", name,
				 strerror(-status));
	return 0;
}

static int make_groups(struct resctrl_dir *dir, const struct scope *scope,
		       struct warnings *warnings, struct error *err)
{
	const struct machine *machine = dir->machine;
	struct idset free_cpus = find_free_cpus(&dir->fs);
	size_t taken = 0;

	for (size_t i = 0; i < machine->cpu_count; i++) {
		struct idset cpus = siblings_of(machine, &machine->cpus[i]);
		bool chosen = false, all_free = true;

		FOR_EACH_ID(id, &cpus) {
			chosen |= scope_has_cpu(scope, machine_cpu(machine, id));
			all_free &= idset_has(&free_cpus, id);
		}
		if (idset_next(&cpus, 0) != machine->cpus[i].id || !chosen)
			continue;
		if (!all_free)
			taken++;
		else if (make_group(dir, &cpus, err) < 0)
			return error_code(err);
	}
	if (taken)
		warnings_add(warnings, "cores left in the resctrl groups that they were in: %zu",
			     taken);
	return 0;
}

/* The child has its own session and blocks signals, so that whatever kills us leaves it running. */
static int start_cleaner(struct core_groups *groups, const struct resctrl_dir *dir,
			 struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, -errno, "cannot make a pipe: %m");
	*groups = (struct core_groups){ .cleaner = fork(), .pipe_fd = ends[1] };
	if (groups->cleaner == 0) {
		sigset_t all;
		char byte;

		close(ends[1]);
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, NULL);
		setsid();
		TEMP_FAILURE_RETRY(read(ends[0], &byte, 1));
		remove_all(dir);
		_exit(0);
	}
	if (groups->cleaner < 0)
		error_fill(err, -errno, "cannot start a process: %m");
	close(ends[0]);
	return groups->cleaner < 0 ? error_code(err) : 0;
}

int core_groups_create(struct core_groups *groups, const char *root, const struct machine *machine,
		       const struct scope *scope, struct warnings *warnings, struct error *err)
{
	struct resctrl_dir dir = { .fs = { .root = root }, .machine = machine };
	char *path = sysfs_path(&dir.fs, FOLDER);
	int status;

	*groups = (struct core_groups){ 0 };
	dir.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	free(path);
	if (dir.folder < 0 ||
	    !strstr(sysfs_text(&dir.fs, SYSFS_RESCTRL "/info/L3_MON/mon_features"), "mbm_")) {
		status = error_set(err, -ENODEV,
				   "resctrl is not mounted, or has no bandwidth monitoring; "
				   "'uncoretop doctor' explains why");
	} else if (flock(dir.folder, LOCK_EX | LOCK_NB) < 0) {
		status = error_set(err, -EBUSY, "another uncoretop has the cores' resctrl groups");
	} else {
		remove_all(&dir);
		status = start_cleaner(groups, &dir, err);
	}
	if (status == 0)
		status = make_groups(&dir, scope, warnings, err);
	if (status < 0)
		core_groups_remove(groups);
	/* The child's copy of this descriptor keeps the lock held. */
	if (dir.folder >= 0)
		close(dir.folder);
	sysfs_clear(&dir.fs);
	return status;
}

void core_groups_remove(struct core_groups *groups)
{
	if (groups->cleaner != 0)
		close(groups->pipe_fd);
	if (groups->cleaner > 0)
		TEMP_FAILURE_RETRY(waitpid(groups->cleaner, NULL, 0));
	*groups = (struct core_groups){ 0 };
}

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

struct maker {
	struct sysfs fs;
	const struct machine *machine;
	int folder; /* FOLDER, locked for as long as the groups exist */
	struct idset free_cpus;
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

/* Only the holder of the lock has groups, so these are its own or those of a run that is over. */
static void remove_all(const struct maker *maker)
{
	struct listing names = sysfs_list(&maker->fs, FOLDER);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = listing_name(&names, i);
		char *list;

		if (number_after(name, STEM) < 0)
			continue;
		/* resctrl refuses this and needs only the rmdir; other file systems need both. */
		list = xasprintf("%s/cpus_list", name);
		unlinkat(maker->folder, list, 0);
		unlinkat(maker->folder, name, AT_REMOVEDIR);
		free(list);
	}
	listing_clear(&names);
}

static int lock_folder(struct maker *maker, struct error *err)
{
	char *path = sysfs_path(&maker->fs, FOLDER);

	maker->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	free(path);
	if (maker->folder < 0 ||
	    !strstr(sysfs_text(&maker->fs, SYSFS_RESCTRL "/info/L3_MON/mon_features"), "mbm_"))
		return error_set(err, -ENODEV,
				 "resctrl is not mounted, or has no bandwidth monitoring; "
				 "'uncoretop doctor' says more");
	if (flock(maker->folder, LOCK_EX | LOCK_NB) < 0)
		return error_set(err, -EBUSY, "another uncoretop has the cores' resctrl groups");
	return 0;
}

/* The kernel would take a CPU from another monitor group without a word. */
static void find_free_cpus(struct maker *maker)
{
	struct listing names = sysfs_list(&maker->fs, FOLDER);

	maker->free_cpus = sysfs_ids(&maker->fs, SYSFS_RESCTRL "/cpus_list");
	for (size_t i = 0; i < names.count; i++) {
		struct idset taken =
			sysfs_ids(&maker->fs, FOLDER "/%s/cpus_list", listing_name(&names, i));

		for (size_t word = 0; word < ARRAY_SIZE(taken.words); word++)
			maker->free_cpus.words[word] &= ~taken.words[word];
	}
	listing_clear(&names);
}

static int make_group(struct maker *maker, const struct idset *cpus, struct error *err)
{
	char *list = idset_format(cpus);
	char name[32], file[48];
	int fd = -1;
	int status;

	snprintf(name, sizeof(name), STEM "%d", idset_next(cpus, 0));
	snprintf(file, sizeof(file), "%s/cpus_list", name);
	if (mkdirat(maker->folder, name, 0755) == 0)
		fd = openat(maker->folder, file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
	status = fd < 0 ? -errno : file_write(fd, list, strlen(list));
	if (fd >= 0)
		close(fd);
	free(list);
	/* EBUSY is for ids that are free but still have lines in L3. */
	if (status == -ENOSPC || status == -EBUSY)
		return error_set(err, status,
				 "resctrl has too few monitoring ids for a group a core; "
				 "choose fewer cores with -C or -S");
	if (status < 0)
		return error_set(err, -EPERM, "cannot make " FOLDER "/%s: %s", name,
				 strerror(-status));
	return 0;
}

static bool is_chosen(const struct maker *maker, const struct scope *scope,
		      const struct idset *cpus)
{
	FOR_EACH_ID(id, cpus)
		if (scope_has_cpu(scope, machine_cpu(maker->machine, id)))
			return true;
	return false;
}

static bool is_free(const struct maker *maker, const struct idset *cpus)
{
	FOR_EACH_ID(id, cpus)
		if (!idset_has(&maker->free_cpus, id))
			return false;
	return true;
}

static int make_groups(struct maker *maker, const struct scope *scope, struct warnings *warnings,
		       struct error *err)
{
	const struct machine *machine = maker->machine;
	size_t taken = 0;

	find_free_cpus(maker);
	for (size_t i = 0; i < machine->cpu_count; i++) {
		struct idset cpus = siblings_of(machine, &machine->cpus[i]);

		if (idset_next(&cpus, 0) != machine->cpus[i].id || !is_chosen(maker, scope, &cpus))
			continue;
		if (!is_free(maker, &cpus))
			taken++;
		else if (make_group(maker, &cpus, err) < 0)
			return error_code(err);
	}
	if (taken)
		warnings_add(warnings, "cores left in the resctrl groups that they were in: %zu",
			     taken);
	return 0;
}

/* In its own session and deaf to signals, so that what ends its parent does not end it. */
static _Noreturn void keep(const struct maker *maker, int lifeline)
{
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
		continue;
	remove_all(maker);
	_exit(0);
}

static int start_keeper(struct core_groups *groups, const struct maker *maker, struct error *err)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set(err, -errno, "cannot make a pipe: %s", strerror(errno));
	groups->lifeline = ends[1];
	groups->keeper = fork();
	if (groups->keeper == 0) {
		close(ends[1]);
		keep(maker, ends[0]);
	}
	if (groups->keeper < 0)
		error_fill(err, -errno, "cannot start a process: %s", strerror(errno));
	close(ends[0]);
	return groups->keeper < 0 ? error_code(err) : 0;
}

int core_groups_create(struct core_groups *groups, const char *root, const struct machine *machine,
		       const struct scope *scope, struct warnings *warnings, struct error *err)
{
	struct maker maker = { .fs = { .root = root }, .machine = machine };
	int status = lock_folder(&maker, err);

	*groups = (struct core_groups){ .keeper = -1, .lifeline = -1 };
	if (status == 0) {
		remove_all(&maker);
		status = start_keeper(groups, &maker, err);
	}
	if (status == 0)
		status = make_groups(&maker, scope, warnings, err);
	if (status < 0)
		core_groups_remove(groups);
	/* The keeper's copy goes on holding the lock. */
	if (maker.folder >= 0)
		close(maker.folder);
	sysfs_clear(&maker.fs);
	return status;
}

void core_groups_remove(struct core_groups *groups)
{
	if (groups->lifeline >= 0)
		close(groups->lifeline);
	while (groups->keeper > 0 && waitpid(groups->keeper, NULL, 0) < 0 && errno == EINTR)
		continue;
	*groups = (struct core_groups){ .keeper = -1, .lifeline = -1 };
}

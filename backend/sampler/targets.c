#include "backend/sampler/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/kernel/target.h"
#include "backend/sampler/fork_log.h"

enum { CHILDREN_LIMIT = 1 << 20 }; /* the most bytes read from a thread's "children" file */

enum list_state { LIST_STALE, LIST_NEW, LIST_COUNTED };

struct target {
	char *name;
	int watch;
	uint64_t instance; /* see instance_of() */
	enum list_state list_state;
	struct thread_list old_children; /* these predate the counters, and are not counted */
	struct fork_log forks;
};

static bool has_id(const struct thread_list *list, int id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return false;
}

static void add_id(struct thread_list *list, int id)
{
	if (!has_id(list, id))
		*APPEND(list->ids, list->count) = id;
}

/* Appends a process's threads to `threads`, which may be NULL, and its children to `children`. */
static void add_process(const char *target, struct thread_list *threads,
			struct thread_list *children)
{
	size_t count;
	int *ids = target_threads(target, &count);

	for (size_t i = 0; i < count; i++) {
		char *path = xasprintf("/proc/%d/task/%d/children", ids[i], ids[i]);
		struct text text = { 0 };
		struct error ignored;
		char word[16];
		uint64_t pid;

		if (threads)
			*APPEND(threads->ids, threads->count) = ids[i];
		if (file_load(path, CHILDREN_LIMIT, &text, &ignored) == 0)
			for (const char *rest = text.bytes; next_word(&rest, word, sizeof(word));)
				if (parse_u64(word, &pid))
					add_id(children, (int)pid);
		text_clear(&text);
		free(path);
	}
	free(ids);
}

/* Lists the threads of the process, and of every process that it has started since we attached. */
static void list_threads(struct target *target, struct thread_list *threads)
{
	struct thread_list descendants = { 0 };

	free(threads->ids);
	*threads = (struct thread_list){ .generation = threads->generation + 1 };
	fork_log_update(&target->forks);
	for (size_t i = 0; i < target->forks.processes.count; i++)
		if (target->forks.processes.ids[i] != target->forks.root)
			add_id(&descendants, target->forks.processes.ids[i]);
	if (!target_has_ended(
		    target->watch)) /* The pid of an ended process may have been reused. */
		add_process(target->name, threads, &descendants);
	for (size_t i = 0; i < descendants.count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "pid%d", descendants.ids[i]);
		if (!has_id(&target->old_children, descendants.ids[i]))
			add_process(name, threads, &descendants);
	}
	free(descendants.ids);
}

/*
 * Returns a number that changes to another nonzero value when open counters stop counting the
 * target. A restarted service gets a new cgroup with the old name, and the kernel detaches the
 * counters of a process that executes a setuid or otherwise privileged program.
 */
static uint64_t instance_of(const struct target *target)
{
	const char *pid = after_prefix(target->name, "pid");
	struct stat status;
	char exe[64];

	if (target_is_cgroup(target->name)) {
		char *path = target_cgroup_path(target->name);
		uint64_t inode = path && stat(path, &status) == 0 ? status.st_ino : 0;

		free(path);
		return inode;
	}
	if (!pid || target_has_ended(target->watch))
		return 0;
	snprintf(exe, sizeof(exe), "/proc/%s/exe", pid);
	if (stat(exe, &status) < 0)
		return errno == EACCES;
	if (status.st_mode & (S_ISUID | S_ISGID) ||
	    getxattr(exe, "security.capability", NULL, 0) > 0)
		return status.st_ino;
	return 0;
}

void targets_open(struct targets *targets, const struct machine *machine)
{
	*targets = (struct targets){
		.items = xcalloc(machine->target_count, sizeof(*targets->items)),
		.threads = xcalloc(machine->target_count, sizeof(*targets->threads)),
		.count = machine->target_count,
	};
	for (size_t i = 0; i < targets->count; i++) {
		struct target *target = &targets->items[i];

		target->name = xstrdup(machine->targets[i]);
		target->watch = target_watch(target->name);
		target->instance = instance_of(target);
		fork_log_open(&target->forks, target_process_id(target->name));
		add_process(target->name, NULL, &target->old_children);
	}
}

void targets_close(struct targets *targets)
{
	for (size_t i = 0; i < targets->count; i++) {
		if (targets->items[i].watch >= 0)
			close(targets->items[i].watch);
		fork_log_close(&targets->items[i].forks);
		free(targets->items[i].name);
		free(targets->items[i].old_children.ids);
		free(targets->threads[i].ids);
	}
	free(targets->items);
	free(targets->threads);
}

bool targets_set_threads(struct targets *targets, const struct thread_list *threads)
{
	bool changed = false;

	targets->threads_given = true;
	for (size_t i = 0; i < targets->count; i++) {
		struct thread_list *list = &targets->threads[i];
		size_t size = threads[i].count * sizeof(*list->ids);

		changed |= list->always_on_only != threads[i].always_on_only;
		list->always_on_only = threads[i].always_on_only;
		if (list->count == threads[i].count &&
		    (size == 0 || memcmp(list->ids, threads[i].ids, size) == 0))
			continue;
		free(list->ids);
		list->ids = size ? xmemdup(threads[i].ids, size) : NULL;
		list->count = threads[i].count;
		changed = true;
	}
	return changed;
}

void targets_list_threads(struct targets *targets)
{
	for (size_t i = 0; i < targets->count && !targets->threads_given; i++) {
		if (targets->items[i].list_state != LIST_STALE)
			continue;
		list_threads(&targets->items[i], &targets->threads[i]);
		targets->items[i].list_state = LIST_NEW;
	}
}

bool targets_must_relist(struct targets *targets, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	bool stale = false;

	for (size_t i = 0; i < plan->group_count && !targets->threads_given; i++) {
		struct target *target;

		if (plan->groups[i].thread < 0 || counters->groups[i].enabled)
			continue;
		target = &targets->items[plan->machine->places[plan->groups[i].place].item];
		if (target->list_state == LIST_COUNTED) {
			target->list_state = LIST_STALE;
			stale = true;
		}
	}
	for (size_t i = 0; !stale && i < targets->count; i++)
		targets->items[i].list_state = LIST_COUNTED;
	return stale;
}

bool targets_check(struct targets *targets, struct snapshot *snapshot)
{
	const struct plan *plan = snapshot->plan;
	bool any = false;

	if (targets->threads_given)
		return false;
	FOR_EACH_PLACE(place, plan->machine->kinds[PLACE_TARGET]) {
		struct target *target = &targets->items[place->item];
		uint64_t now = instance_of(target);
		bool replaced = now && now != target->instance;
		/* A cgroup with this name may have come and gone since the last check. */
		bool missing = target_is_cgroup(target->name) && !now && !target->instance;

		fork_log_update(&target->forks);
		target->instance = now;
		if (replaced)
			target->list_state = LIST_STALE;
		for (size_t i = 0; (replaced || missing) && i < plan->group_count; i++)
			if (plan->groups[i].place == place->index)
				snapshot->words[plan->groups[i].offset + READING_COUNT] = 0;
		any |= replaced;
	}
	return any;
}

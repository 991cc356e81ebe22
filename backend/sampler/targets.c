#include "backend/sampler/targets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/kernel/target.h"
#include "backend/sampler/fork_log.h"

enum { CHILDREN_LIMIT = 1 << 20 }; /* bytes of one thread's list */

enum listing { LISTING_DUE, LISTING_NEW, LISTING_COUNTED };

struct target {
	char *name;
	int watch;
	uint64_t incarnation;
	enum listing listing;
	struct thread_list strangers; /* children from before it was followed */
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

static void add_children(int thread, struct thread_list *children)
{
	char *path = xasprintf("/proc/%d/task/%d/children", thread, thread);
	struct text text = { 0 };
	struct error ignored;
	char word[16];
	uint64_t pid;

	if (file_load(path, CHILDREN_LIMIT, &text, &ignored) == 0)
		for (const char *rest = text.bytes; next_word(&rest, word, sizeof(word));)
			if (parse_u64(word, &pid))
				add_id(children, (int)pid);
	text_clear(&text);
	free(path);
}

/* `threads` may be NULL. */
static void add_process(const char *task, struct thread_list *threads, struct thread_list *children)
{
	size_t count;
	int *ids = target_threads(task, &count);

	for (size_t i = 0; i < count; i++) {
		if (threads)
			*APPEND(threads->ids, threads->count) = ids[i];
		add_children(ids[i], children);
	}
	free(ids);
}

/* The threads of the process, and of all that it has started since it was first followed. */
static void list_threads(struct target *task, struct thread_list *threads)
{
	struct thread_list descendants = { 0 };

	free(threads->ids);
	*threads = (struct thread_list){ .generation = threads->generation + 1 };
	fork_log_update(&task->forks);
	for (size_t i = 0; i < task->forks.processes.count; i++)
		if (task->forks.processes.ids[i] != task->forks.root)
			add_id(&descendants, task->forks.processes.ids[i]);
	if (!target_has_ended(task->watch)) /* or else its number may be another's by now */
		add_process(task->name, threads, &descendants);
	for (size_t i = 0; i < descendants.count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "pid%d", descendants.ids[i]);
		if (!has_id(&task->strangers, descendants.ids[i]))
			add_process(name, threads, &descendants);
	}
	free(descendants.ids);
}

/* A service that restarts gets a new cgroup of the old name. The counters stay with the old one. */
static uint64_t cgroup_incarnation(const struct target *task)
{
	char *path = target_cgroup_path(task->name);
	struct stat status;
	uint64_t inode = path && stat(path, &status) == 0 ? status.st_ino : 0;

	free(path);
	return inode;
}

/* The kernel takes the counters off a process that starts a program with privileges of its own. */
static uint64_t process_incarnation(const struct target *task)
{
	struct stat status;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%s/exe", after_prefix(task->name, "pid"));
	if (target_has_ended(task->watch))
		return 0;
	if (stat(path, &status) < 0)
		return errno == EACCES;
	if (status.st_mode & (S_ISUID | S_ISGID) ||
	    getxattr(path, "security.capability", NULL, 0) > 0)
		return status.st_ino;
	return 0;
}

/* Changes, to anything but 0, when the counters that were opened on it count it no more. */
static uint64_t incarnation_of(const struct target *task)
{
	return target_is_cgroup(task->name) ? cgroup_incarnation(task) : process_incarnation(task);
}

void targets_open(struct targets *following, const struct machine *machine)
{
	*following = (struct targets){
		.tasks = xcalloc(machine->target_count, sizeof(*following->tasks)),
		.threads = xcalloc(machine->target_count, sizeof(*following->threads)),
		.count = machine->target_count,
	};
	for (size_t i = 0; i < following->count; i++) {
		struct target *task = &following->tasks[i];

		task->name = xstrdup(machine->targets[i]);
		task->watch = target_watch(task->name);
		task->incarnation = incarnation_of(task);
		fork_log_open(&task->forks, task_process_id(task->name));
		add_process(task->name, NULL, &task->strangers);
	}
}

void targets_close(struct targets *following)
{
	for (size_t i = 0; i < following->count; i++) {
		if (following->tasks[i].watch >= 0)
			close(following->tasks[i].watch);
		fork_log_close(&following->tasks[i].forks);
		free(following->tasks[i].name);
		free(following->tasks[i].strangers.ids);
		free(following->threads[i].ids);
	}
	free(following->tasks);
	free(following->threads);
}

void targets_list(struct targets *following)
{
	for (size_t i = 0; i < following->count; i++) {
		if (following->tasks[i].listing != LISTING_DUE)
			continue;
		list_threads(&following->tasks[i], &following->threads[i]);
		following->tasks[i].listing = LISTING_NEW;
	}
}

bool targets_is_outgrown(struct targets *following, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	bool outgrown = false;

	for (size_t i = 0; i < plan->group_count; i++) {
		struct target *task;

		if (plan->groups[i].thread < 0 || counters->groups[i].enabled)
			continue;
		task = &following->tasks[plan->machine->places[plan->groups[i].place].item];
		if (task->listing == LISTING_COUNTED) {
			task->listing = LISTING_DUE;
			outgrown = true;
		}
	}
	for (size_t i = 0; !outgrown && i < following->count; i++)
		following->tasks[i].listing = LISTING_COUNTED;
	return outgrown;
}

bool targets_vet(struct targets *following, struct snapshot *snapshot)
{
	const struct plan *plan = snapshot->plan;
	bool any = false;

	FOR_EACH_PLACE(place, plan->machine->kinds[PLACE_TARGET]) {
		struct target *task = &following->tasks[place->item];
		uint64_t now = incarnation_of(task);
		bool replaced = now && now != task->incarnation;
		/* One of that name may have come and gone since the last look. */
		bool missing = target_is_cgroup(task->name) && !now && !task->incarnation;

		fork_log_update(&task->forks);
		task->incarnation = now;
		if (replaced)
			task->listing = LISTING_DUE;
		for (size_t i = 0; (replaced || missing) && i < plan->group_count; i++)
			if (plan->groups[i].place == place->index)
				snapshot->words[plan->groups[i].offset + READING_COUNT] = 0;
		any |= replaced;
	}
	return any;
}

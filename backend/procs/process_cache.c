#include "backend/procs/process_cache.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"

enum { STAT_LIMIT = 1024, COMMAND_LIMIT = 256, CGROUPS_LIMIT = 4096 };

/*
 * A process's command, user and cgroup seldom change, so they are reread only every 32 scans. A
 * process that uses at least BUSY_LOAD of a CPU has them reread in every scan.
 */
enum { DETAILS_PERIOD_SCANS = 32 };
#define BUSY_LOAD 0.05

/* The kernel accounts CPU time in 10 ms ticks, so a rate over less time than this is noise. */
#define MIN_SPAN_NS (50 * NS_PER_MS)

/* These are the field numbers of proc_pid_stat(5). */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TICKS = 14,
	STAT_SYSTEM_TICKS = 15,
	STAT_THREADS = 20,
	STAT_START = 22,
	STAT_RESIDENT_PAGES = 24,
	STAT_CPU = 39,
	STAT_FIELDS
};

void rate_counter_update(struct rate_counter *counter, uint64_t count, int64_t span_ns)
{
	bool known = span_ns >= MIN_SPAN_NS && count >= counter->count;

	counter->rate = known ? (double)(count - counter->count) * NS_PER_S / (double)span_ns : NAN;
	counter->count = count;
}

double task_load(const struct task *task)
{
	return task->ticks.rate / (double)sysconf(_SC_CLK_TCK);
}

double task_cpu_seconds(const struct task *task)
{
	return (double)task->ticks.count / (double)sysconf(_SC_CLK_TCK);
}

static void list_clear(struct task_list *list);

/* Frees and zeroes everything but the pid. */
static void task_clear(struct task *task)
{
	free(task->command);
	list_clear(&task->threads);
	*task = (struct task){ .pid = task->pid };
}

static void list_clear(struct task_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		task_clear(&list->items[i]);
	free(list->items);
	*list = (struct task_list){ 0 };
}

/* Returns the task's name, or NULL. A name may contain anything, so it ends at the last ')'. */
static const char *parse_stat(char *text, uint64_t fields[STAT_FIELDS])
{
	char *name = text ? strchr(text, '(') : NULL;
	char *at = name ? strrchr(name, ')') : NULL;

	if (!at)
		return NULL;
	*at++ = '\0';
	for (int field = STAT_STATE; field < STAT_FIELDS; field++) {
		if (*at++ != ' ')
			return NULL;
		for (fields[field] = 0; *at > ' '; at++)
			fields[field] = 10 * fields[field] + (uint64_t)(*at - '0');
	}
	return *at ? name + 1 : NULL;
}

/* `span_ns` is the time since the list's last scan, or 0. Returns false if the task has exited. */
static bool read_task(struct process_cache *cache, struct task *task, const char *folder,
		      int64_t span_ns)
{
	uint64_t fields[STAT_FIELDS];
	const char *name = parse_stat(
		proc_read(&cache->reader, STAT_LIMIT, "%s/%d/stat", folder, task->pid), fields);
	bool reused;

	if (!name)
		return false;
	reused = task->id && task->start != fields[STAT_START];
	if (!task->id || reused) {
		task_clear(task);
		task->id = ++cache->last_id;
		task->start = fields[STAT_START];
		task->first_at = cache->scan;
	}
	if (strncmp(task->name, name, sizeof(task->name) - 1) != 0) {
		snprintf(task->name, sizeof(task->name), "%s", name);
		task->cgroup = NULL;
	}
	task->reused = reused;
	task->parent_pid = (int)fields[STAT_PARENT];
	task->cpu = (int)fields[STAT_CPU];
	task->thread_count = (int)(fields[STAT_THREADS] & INT32_MAX);
	task->resident_bytes = (double)fields[STAT_RESIDENT_PAGES] * getpagesize();
	rate_counter_update(&task->ticks, fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS],
			    span_ns);
	rate_counter_update(&task->faults, fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS],
			    span_ns);
	/* A new task's counts all date from this interval, unless the previous scan missed it. */
	if (task->first_at == cache->scan && task_load(task) > task->thread_count + 0.5)
		task->ticks.rate = task->faults.rate = NAN;
	if (task->ticks.rate > 0 || task->faults.rate > 0)
		task->ran_at = cache->scan;
	return true;
}

static int compare_ids(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* Makes the list hold exactly these pids, and keeps the data of those that it already had. */
static void list_match(struct task_list *list, int *pids, size_t count)
{
	size_t same = 0;
	size_t kept = 0;

	while (same < count && same < list->count && list->items[same].pid == pids[same])
		same++;
	if (same == count && same == list->count)
		return;
	if (count > 0)
		qsort(pids, count, sizeof(*pids), compare_ids);
	/* The list is merged in place, because a second copy would stay resident. */
	for (size_t i = 0, at = 0; i < list->count; i++) {
		while (at < count && pids[at] < list->items[i].pid)
			at++;
		if (at < count && pids[at] == list->items[i].pid) {
			list->items[kept++] = list->items[i];
			at++;
		} else {
			task_clear(&list->items[i]);
		}
	}
	if (count > list->count)
		list->items = xreallocarray(list->items, count, sizeof(*list->items));
	list->count = count;
	for (size_t i = count; i-- > 0;) {
		if (kept > 0 && list->items[kept - 1].pid == pids[i])
			list->items[i] = list->items[--kept];
		else
			list->items[i] = (struct task){ .pid = pids[i] };
	}
}

static void list_read(struct process_cache *cache, struct task_list *list, const char *folder)
{
	struct proc_files *files = cache->reader.files;
	bool follows = list->read_at > 0 && list->read_at + 1 == cache->scan;
	int64_t span_ns = follows ? cache->now_ns - list->read_ns : 0;
	size_t kept = 0;

	files->ops->list(files, folder, &cache->ids);
	list_match(list, (int *)cache->ids.bytes, cache->ids.length / sizeof(int));
	for (size_t i = 0; i < list->count; i++) {
		if (read_task(cache, &list->items[i], folder, span_ns))
			list->items[kept++] = list->items[i];
		else
			task_clear(&list->items[i]);
	}
	list->count = kept;
	list->read_at = cache->scan;
	list->read_ns = cache->now_ns;
}

/* Reads the command, user and cgroup. A kernel thread has no command, so its name is used. */
static void read_details(struct process_cache *cache, struct task *process)
{
	struct proc_reader *reader = &cache->reader;
	char *command = proc_read(reader, COMMAND_LIMIT, "/proc/%d/cmdline", process->pid);
	size_t length = command ? reader->text.length : 0;
	const char *shown = command;

	while (length > 0 && !command[length - 1])
		length--;
	for (size_t i = 0; i < length; i++)
		if (!command[i])
			command[i] = ' ';
	if (length == 0)
		shown = process->name;
	if (!process->command || strcmp(process->command, shown) != 0) {
		free(process->command);
		process->command = xstrdup(shown);
	}
	process->user = reader->files->ops->owner(reader->files, process->pid);
	process->cgroup = cgroups_find(
		cache, proc_read(reader, CGROUPS_LIMIT, "/proc/%d/cgroup", process->pid));
}

static int compare_pid_with_task(const void *pid, const void *task)
{
	return *(const int *)pid - ((const struct task *)task)->pid;
}

/* Builds the process tree. A parent must be older than its child, so a reused pid makes no loop. */
static void link_tree(struct process_cache *cache)
{
	struct task_list *list = &cache->processes;

	cache->first_root = NULL;
	for (size_t i = 0; i < list->count; i++)
		list->items[i].first_child = NULL;
	for (size_t i = list->count; i-- > 0;) {
		struct task *child = &list->items[i];
		struct task *parent = bsearch(&child->parent_pid, list->items, list->count,
					      sizeof(*parent), compare_pid_with_task);
		bool older =
			parent && (parent->start == child->start ? parent < child
								 : parent->start < child->start);
		struct task **head = older ? &parent->first_child : &cache->first_root;

		child->next_sibling = *head;
		*head = child;
	}
}

void process_cache_scan(struct process_cache *cache, int64_t now_ns)
{
	uint64_t scan = ++cache->scan;

	cache->now_ns = now_ns;
	list_read(cache, &cache->processes, "/proc");
	for (size_t i = 0; i < cache->processes.count; i++) {
		struct task *process = &cache->processes.items[i];
		/* A process that was just forked may be about to move to its own cgroup. */
		bool young = process->first_at > 1 && process->first_at + 1 == scan;

		if (!process->cgroup || young || task_load(process) >= BUSY_LOAD ||
		    (scan + process->id) % DETAILS_PERIOD_SCANS == 0)
			read_details(cache, process);
	}
	link_tree(cache);
	cgroups_update(cache);
}

struct task_list process_cache_threads(struct process_cache *cache, struct task *process)
{
	char folder[32];

	if (process->thread_count <= 1)
		return (struct task_list){ .items = process, .count = 1 };
	if (process->threads.read_at != cache->scan) {
		snprintf(folder, sizeof(folder), "/proc/%d/task", process->pid);
		list_read(cache, &process->threads, folder);
	}
	return process->threads;
}

void process_cache_clear(struct process_cache *cache)
{
	list_clear(&cache->processes);
	cache->scan++;
	cgroups_update(cache);
	free(cache->cgroups);
	text_clear(&cache->ids);
	text_clear(&cache->reader.text);
}

/* Keeps the cgroups of the process cache, and reads their files. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/procs/process_cache.h"

enum { FILE_LIMIT = 4096 };

/* Sorts '/' before every other character, so that a cgroup's descendants directly follow it. */
static int compare_paths(const char *a, const char *b)
{
	for (; *a && *a == *b; b++)
		a++;
	return (*a == '/' ? 1 : (unsigned char)*a) - (*b == '/' ? 1 : (unsigned char)*b);
}

static size_t position_of(const struct process_cache *cache, const char *path)
{
	size_t low = 0;

	for (size_t high = cache->cgroup_count; low < high;) {
		size_t middle = (low + high) / 2;

		if (compare_paths(cache->cgroups[middle]->path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct cgroup *intern(struct process_cache *cache, const char *path)
{
	size_t at = position_of(cache, path);
	struct cgroup *cgroup;
	char *last;

	if (at < cache->cgroup_count && strcmp(cache->cgroups[at]->path, path) == 0)
		return cache->cgroups[at];
	cgroup = xcalloc(1, sizeof(*cgroup));
	cgroup->id = ++cache->last_id;
	cgroup->path = xstrdup(path);
	last = strrchr(cgroup->path, '/');
	*last = '\0';
	cgroup->parent = *cgroup->path ? intern(cache, cgroup->path) : NULL;
	*last = '/';
	cgroup->own_container = container_name(&cache->reader, last + 1);
	cgroup->container = cgroup->own_container ? cgroup->own_container
			    : cgroup->parent	  ? cgroup->parent->container
						  : "";
	at = position_of(cache, cgroup->path);
	(void)APPEND(cache->cgroups, cache->cgroup_count);
	memmove(cache->cgroups + at + 1, cache->cgroups + at,
		(cache->cgroup_count - 1 - at) * sizeof(*cache->cgroups));
	return cache->cgroups[at] = cgroup;
}

/* This prefers the cgroup v2 path. If that is the root, it takes the deepest v1 path. */
struct cgroup *cgroups_find(struct process_cache *cache, char *text)
{
	const char *best = "/";

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *path = strstr(line, ":/");

		if (path && strlen(path + 1) > (after_prefix(line, "0::") ? 1 : strlen(best)))
			best = path + 1;
	}
	return intern(cache, best);
}

void cgroups_update(struct process_cache *cache)
{
	size_t kept = 0;

	for (size_t i = 0; i < cache->cgroup_count; i++) {
		cache->cgroups[i]->first_process = NULL;
		cache->cgroups[i]->has_children = false;
	}
	for (size_t i = cache->processes.count; i-- > 0;) {
		struct task *process = &cache->processes.items[i];

		process->next_in_cgroup = process->cgroup->first_process;
		process->cgroup->first_process = process;
		for (struct cgroup *cgroup = process->cgroup; cgroup; cgroup = cgroup->parent) {
			cgroup->used_at = cache->scan;
			cgroup->has_children |= cgroup != process->cgroup;
		}
	}
	for (size_t i = 0; i < cache->cgroup_count; i++) {
		struct cgroup *cgroup = cache->cgroups[i];

		if (cgroup->used_at == cache->scan) {
			cache->cgroups[kept++] = cgroup;
			continue;
		}
		free(cgroup->path);
		free(cgroup->own_container);
		free(cgroup);
	}
	cache->cgroup_count = kept;
}

/* The root's files describe the whole machine, and "/.." lies outside our cgroup namespace. */
const char *cgroup_read(struct process_cache *cache, const struct cgroup *cgroup, const char *file)
{
	struct proc_reader *reader = &cache->reader;
	const char *text;

	if (!cgroup->path[1] || after_prefix(cgroup->path, "/.."))
		return NULL;
	text = proc_read(reader, FILE_LIMIT, "/sys/fs/cgroup%s/%s", cgroup->path, file);
	return text ? text
		    : proc_read(reader, FILE_LIMIT, "/sys/fs/cgroup/unified%s/%s", cgroup->path,
				file);
}

double cgroup_load(struct process_cache *cache, struct cgroup *cgroup)
{
	bool follows = cgroup->read_at > 0 && cgroup->read_at + 1 == cache->scan;

	if (cgroup->read_at != cache->scan) {
		const char *text = cgroup_read(cache, cgroup, "cpu.stat");
		const char *usage = text ? after_prefix(text, "usage_usec ") : NULL;

		if (!usage)
			return NAN;
		rate_counter_update(&cgroup->usage, strtoull(usage, NULL, 10),
				    follows ? cache->now_ns - cgroup->read_ns : 0);
		cgroup->read_at = cache->scan;
		cgroup->read_ns = cache->now_ns;
	}
	return cgroup->usage.rate / 1e6;
}

#include "backend/sampler/group_pool.h"

#include <stdlib.h>
#include <string.h>

struct pooled_group {
	struct open_group open; /* its `fds` are NULL once it has been taken */
	size_t count;
	uint64_t put_at;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The leader is closed last. Otherwise each member would become a group and take a counter. */
void group_close(struct kernel *kernel, const int *fds, size_t count)
{
	while (count > 0)
		kernel->ops->close(kernel, fds[--count]);
}

void group_pool_put(struct group_pool *pool, const struct open_group *group, size_t count)
{
	*APPEND(pool->items, pool->count) = (struct pooled_group){ *group, count, pool->trims };
	pool->sorted = false;
}

static int by_identity(const void *first, const void *second)
{
	const struct pooled_group *a = first, *b = second;

	return COMPARE(a->open.identity, b->open.identity);
}

void group_pool_take(struct group_pool *pool, struct open_group *group)
{
	const struct pooled_group key = { .open = *group };
	struct pooled_group *found;

	if (pool->count == 0)
		return;
	if (!pool->sorted)
		qsort(pool->items, pool->count, sizeof(key), by_identity);
	pool->sorted = true;
	found = bsearch(&key, pool->items, pool->count, sizeof(key), by_identity);
	if (!found || !found->open.fds)
		return;
	*group = found->open;
	group->owner = key.open.owner;
	found->open.fds = NULL;
}

/* Puts the newest first, and keeps each owner's groups together so that the thread seldom moves. */
static int by_age(const void *first, const void *second)
{
	const struct pooled_group *a = first, *b = second;

	return a->put_at != b->put_at ? COMPARE(b->put_at, a->put_at)
				      : COMPARE(a->open.owner, b->open.owner);
}

void group_pool_trim(struct group_pool *pool, struct kernel *kernel, size_t descriptors)
{
	struct idset cpus;
	size_t kept = 0;
	int here = -1;

	if (pool->count > 0)
		qsort(pool->items, pool->count, sizeof(*pool->items), by_age);
	for (struct pooled_group *item = pool->items; item < pool->items + pool->count; item++) {
		struct open_group *open = &item->open;
		bool keep = open->worth_keeping && item->count <= descriptors;

		if (!open->fds)
			continue;
		if ((open->enabled || !keep) && open->owner >= 0 && open->owner != here) {
			here = open->owner;
			cpus = (struct idset){ 0 };
			idset_add(&cpus, here);
			kernel->ops->move_to(kernel, &cpus);
		}
		if (!keep) {
			group_close(kernel, open->fds, item->count);
			free(open->fds);
			continue;
		}
		if (open->enabled)
			kernel->ops->enable(kernel, open->fds[0], false);
		open->enabled = false;
		descriptors -= item->count;
		pool->items[kept++] = *item;
	}
	if (here >= 0) {
		memset(&cpus, 0xff, sizeof(cpus));
		kernel->ops->move_to(kernel, &cpus);
	}
	if (kept == 0) {
		free(pool->items);
		pool->items = NULL;
	}
	*pool = (struct group_pool){ pool->items, kept, false, pool->trims + 1 };
}

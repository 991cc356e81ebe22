/*
 * The pool keeps the groups of earlier plans open but disabled, so that returning to a screen opens
 * nothing. A disabled group takes no counter, whereas closing it interrupts its CPU once per event.
 */
#pragma once

#include "backend/kernel/kernel.h"

struct open_group {
	int *fds;	    /* the leader first; NULL if it is not open */
	int error;	    /* -errno if it could not be opened */
	size_t failed;	    /* index of the member that failed to open */
	uint64_t identity;  /* hash of what it counts and where, to match it between plans */
	int owner;	    /* the CPU to move to before switching or closing it, or -1 */
	bool worth_keeping; /* it counts a CPU or a box, and its plan was started */
	bool enabled;
	bool deferred; /* counters_read_and_multiplex() is not to read it */
	bool dead;     /* it is enabled, but the last read found it stopped */
	bool frozen;   /* it runs but counts nothing, as after PCM or on a hypervisor's fake PMU */
	uint64_t enabled_ns; /* time enabled, at the last read */
	uint64_t running_ns;
	uint64_t ran_at_ns; /* time enabled, at the last read that showed it had run */
	uint64_t total;	    /* sum of its counts, at the last read */
};

/* A zeroed pool is empty. */
struct group_pool {
	struct pooled_group *items;
	size_t count;
	bool sorted;	/* the items are in order of identity */
	uint64_t trims; /* number of calls to group_pool_trim(), which dates the items */
};

/* Takes ownership of the `count` descriptors of an open group. */
void group_pool_put(struct group_pool *pool, const struct open_group *group, size_t count);

/* Replaces `group` with a pooled one that has the same identity, if there is one. */
void group_pool_take(struct group_pool *pool, struct open_group *group);

/*
 * Closes the groups that are not worth keeping, and then the oldest until the pool holds at most
 * `descriptors`. It disables the rest. It may reset the thread's affinity.
 */
void group_pool_trim(struct group_pool *pool, struct kernel *kernel, size_t descriptors);

/* Closes a group's descriptors. */
void group_close(struct kernel *kernel, const int *fds, size_t count);

/* Looks up the targets of -p and -G, which are named as places: "pid42", "cgroup/system.slice". */
#pragma once

#include "backend/kernel/kernel.h"

bool target_is_cgroup(const char *target);

/* Returns 0 if the target exists, or else ERROR_USAGE. */
int target_check(const char *target, struct error *err);

/* Fails for another user's process, or a cgroup that perf cannot count. `cpu` is any online CPU. */
int target_check_countable(struct kernel *kernel, const char *target, int cpu, struct error *err);

/* Returns the id of the target's process (its tgid), or 0 for a cgroup or if it has exited. */
int target_process_id(const char *target);

/* Returns true if the counters of `outer` also count all of `inner`, as a parent cgroup's do. */
bool target_contains(const char *outer, const char *inner);

/* Returns a pidfd, readable once the process exits; or -1 for a cgroup, or before Linux 5.3. */
int target_watch(const char *target);

/* Returns true if the process behind a descriptor from target_watch() has exited. */
bool target_has_ended(int watch);

/* Returns the ids of a process's threads, or NULL for a cgroup. The caller frees the array. */
int *target_threads(const char *target, size_t *count);

/* Returns the directory in which perf counts a cgroup, or NULL. The caller frees the string. */
char *target_cgroup_path(const char *target);

/* Returns true if this user may count their own threads, but only in user mode. */
bool target_user_only(struct kernel *kernel);

/* Excludes kernel mode, unless the event occurs only there: an error is better than a false 0. */
void target_exclude_kernel(struct perf_event_attr *attr, const struct pmu_family *family);

/* Processes and cgroups that are followed in place of whole CPUs, by the names of their places. */
#pragma once

#include <stdbool.h>

#include "backend/kernel/kernel.h"

bool target_is_cgroup(const char *task);

/* Whether it exists; ERROR_USAGE if not. */
int target_check(const char *task, struct error *err);

/* Returns ERROR_USAGE if the task is a cgroup in which perf cannot count. `cpu` is any online CPU.
 */
int task_check_controller(struct kernel *kernel, const char *task, int cpu, struct error *err);

/* The id of the process that "pid42" is, or is a thread of; 0 for a cgroup, or if it is gone. */
int task_process_id(const char *task);

/* Whether the counters of `outer` also count all of `inner`, as those of a parent cgroup do. */
bool task_contains(const char *outer, const char *inner);

/* A descriptor that is readable once "pid42" has ended; -1 for a cgroup, or before Linux 5.3. */
int target_watch(const char *task);

/* Whether the process of such a descriptor has ended. */
bool target_has_ended(int watch);

/* The threads that "pid42" has now; none for a cgroup. The caller frees them. */
int *target_threads(const char *task, size_t *count);

/* The folder of "cgroup/system.slice" that perf_event counts in, or NULL. The caller frees it. */
char *target_cgroup_path(const char *task);

/* Whether the kernel lets this user count a thread of their own, but only outside the kernel. */
bool target_user_only(struct kernel *kernel);

/* Leaves kernel mode out, unless that would leave nothing: a refusal is better than a false 0. */
void target_exclude_kernel(struct perf_event_attr *attr, const struct pmu_family *family);

#include "backend/sampler/core_probe.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

/*
 * Where this file exists, using counter 3 either aborts every TSX transaction on the core or is
 * forbidden. The kernel hands out the lowest counters first, so three are safe.
 */
#define TSX_FORCE_ABORT "/sys/bus/event_source/devices/cpu/allow_tsx_force_abort"

enum { COUNTERS_BELOW_TSX = 3 };

/* For a per-thread group this probes our own thread, because the other may be asleep or gone. */
static int open_event(struct kernel *kernel, const struct plan_group *group,
		      const struct encoding *event, int leader, bool disabled)
{
	struct perf_event_attr attr = encoding_attr(event, group->family, group->pmu);

	attr.disabled = disabled;
	attr.exclude_kernel = attr.exclude_hv = group->user_only;
	return kernel->ops->open(kernel, &attr, group->cpu < 0 ? 0 : -1, group->cpu, leader, 0);
}

/*
 * The driver reads the number from CPUID at boot, so turning SMT off in Linux adds no counters, and
 * a guest may have fewer than its CPU model. It rejects a group that would not fit an empty PMU.
 */
int core_probe_counters(struct kernel *kernel, const struct plan_group *group, int most)
{
	struct encoding branches = encoding_of_family(group->family->name);
	int *fds = xcalloc((size_t)most, sizeof(*fds));
	int fd = kernel->ops->open_file(kernel, TSX_FORCE_ABORT);
	int count = 0;

	if (fd >= 0) {
		kernel->ops->close(kernel, fd);
		most = MIN(most, COUNTERS_BELOW_TSX);
	}
	branches.type = ENCODING_HARDWARE;
	branches.config[0] = PERF_COUNT_HW_BRANCH_INSTRUCTIONS;
	while (count < most &&
	       (fd = open_event(kernel, group, &branches, count ? fds[0] : -1, count == 0)) >= 0)
		fds[count++] = fd;
	for (int i = count; i-- > 0;)
		kernel->ops->close(kernel, fds[i]);
	free(fds);
	return fd >= 0 || fd == -EINVAL ? count : 0;
}

/* The kernel schedules a CPU's groups in order, and stops at the first that does not fit. */
static void pause_groups(const struct counters *counters, const struct plan_group *site, bool pause)
{
	for (size_t i = 0; site->cpu >= 0 && i < counters->plan->group_count; i++) {
		const struct plan_group *group = &counters->plan->groups[i];

		if (group->pmu == site->pmu && group->cpu == site->cpu && counters->groups[i].fds &&
		    counters->groups[i].enabled)
			counters->kernel->ops->enable(counters->kernel, counters->groups[i].fds[0],
						      !pause);
	}
}

/* The event is not pinned, as that could put another program's pinned event into an error state. */
enum core_probe_result core_probe_event(const struct counters *counters,
					const struct plan_group *group,
					const struct encoding *event)
{
	struct kernel *kernel = counters->kernel;
	uint64_t words[READING_VALUES + 1] = { 0 };
	int fd = open_event(kernel, group, event, -1, true);

	if (fd < 0)
		return CORE_PROBE_UNKNOWN;
	pause_groups(counters, group, true);
	kernel->ops->enable(kernel, fd, true);
	kernel->ops->read(kernel, fd, words, sizeof(words));
	kernel->ops->close(kernel, fd);
	pause_groups(counters, group, false);
	if (words[READING_RUNNING_NS] > 0)
		return CORE_PROBE_RUNS;
	return words[READING_ENABLED_NS] > 0 ? CORE_PROBE_WAITS : CORE_PROBE_UNKNOWN;
}

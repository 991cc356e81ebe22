#include "backend/sampler/contention.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/plan/constraints.h"

/* The kernel multiplexes through any likely number of groups in less time than this. */
#define STARVED_NS (200 * NS_PER_MS)

/*
 * Where this file exists, using counter 3 either aborts every TSX transaction on the core or is
 * forbidden. The kernel hands out the lowest counters first, so three are safe.
 */
#define TSX_FORCE_ABORT "/sys/bus/event_source/devices/cpu/allow_tsx_force_abort"

enum { COUNTERS_BELOW_TSX = 3 };

enum core_probe_result { CORE_PROBE_UNKNOWN, CORE_PROBE_RUNS, CORE_PROBE_WAITS };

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
 * Returns how many general counters the group's PMU has, up to `most`, or 0 if that is unknown. The
 * driver rejects a group that would not fit an empty PMU. It reads the number from CPUID at boot,
 * so turning SMT off in Linux adds no counters, and a guest may have fewer than its CPU model.
 */
static int core_probe_counters(struct kernel *kernel, const struct plan_group *group, int most)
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

/*
 * Tests whether `event` gets a counter at once while our own groups on that CPU are paused. It is
 * not pinned, because that could put another program's pinned event into an error state.
 */
static enum core_probe_result core_probe_event(const struct counters *counters,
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

static int socket_of(const struct plan *plan, const struct plan_group *group)
{
	const struct cpu *cpu = machine_cpu(plan->machine, group->cpu);

	return cpu ? cpu->socket : -1;
}

/* Returns the planner's entry for the group's family and socket, adding one if there is none. */
static struct contention *contention_of(struct planner *planner, const struct plan *plan,
					const struct plan_group *group)
{
	struct contention key = { .family = group->family, .socket = socket_of(plan, group) };

	for (size_t i = 0; i < planner->contention_count; i++)
		if (planner->contentions[i].family == key.family &&
		    planner->contentions[i].socket == key.socket)
			return &planner->contentions[i];
	*APPEND(planner->contentions, planner->contention_count) = key;
	return &planner->contentions[planner->contention_count - 1];
}

/* Returns the mask of fixed counters that a core group cannot run without. */
static unsigned int fixed_counters_of(const struct planner *planner, const struct plan *plan,
				      const struct plan_group *group)
{
	unsigned int mask = 0;

	for (size_t i = group->first; is_core_group(group) && i < group->first + group->count; i++)
		mask |= required_fixed_counter(
			platform_pmu_limits(planner->platform, group->family),
			&plan->events[plan->counters[i].event].encoding);
	return mask;
}

/* Probes the fixed counters in `mask` on the group's CPU. Returns those that gave `result`. */
static unsigned int probe_fixed(const struct planner *planner, const struct counters *counters,
				const struct plan_group *group, unsigned int mask,
				enum core_probe_result result)
{
	const struct pmu_limits *limits = platform_pmu_limits(planner->platform, group->family);
	unsigned int found = 0;

	for (size_t i = 0; mask && i < counters->plan->event_count; i++) {
		const struct encoding *event = &counters->plan->events[i].encoding;
		unsigned int fixed = required_fixed_counter(limits, event) & mask;
		struct encoding leader;

		if (!fixed || strcmp(event->family, "cpu") != 0 ||
		    required_leader(limits, event, &leader))
			continue;
		mask &= ~fixed;
		if (core_probe_event(counters, group, event) == result)
			found |= fixed;
	}
	return found;
}

bool contention_probe_cores(struct planner *planner, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	const struct pmu *counted = NULL;
	bool must_count = planner->core_counters == 0;
	unsigned int known = planner->fixed_probed;
	struct idset tried = { 0 }; /* one id per socket and fixed counter */
	bool changed = false;

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		unsigned int fixed = fixed_counters_of(planner, plan, group) & ~known;

		if (must_count && is_core_group(group) && (!counted || group->pmu > counted)) {
			int assumed = planner_counters(planner, group->family);
			int found = core_probe_counters(counters->kernel, group, assumed);

			counted = group->pmu;
			planner->core_counters = found ? found : planner->core_counters;
			counters->plan->core_counters = planner->core_counters;
			changed |= found && found != assumed;
		}
		for (; fixed && counters->groups[i].fds; fixed &= fixed - 1) {
			int key = (socket_of(plan, group) + 1) * 32 + __builtin_ctz(fixed);
			unsigned int one = fixed & -fixed;

			if (idset_has(&tried, key))
				continue;
			idset_add(&tried, key);
			planner->fixed_probed |= one;
			if (probe_fixed(planner, counters, group, one, CORE_PROBE_WAITS)) {
				contention_of(planner, plan, group)->contended |= one;
				changed = true;
			}
		}
	}
	return changed;
}

/* Plans for one general counter fewer. Returns false if only one is left. */
static bool give_up_counter(const struct planner *planner, struct contention *contention)
{
	if (contention->counters + 1 >= planner_counters(planner, contention->family))
		return false;
	contention->counters++;
	return true;
}

bool contention_shrink_groups(struct planner *planner, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	struct idset shrunk = { 0 };

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct open_group *open = &counters->groups[i];
		struct contention *contention;
		int index;

		if (open->error != -EINVAL || open->failed == 0)
			continue;
		contention = contention_of(planner, plan, &plan->groups[i]);
		index = (int)(contention - planner->contentions);
		if (!idset_has(&shrunk, index) && give_up_counter(planner, contention))
			idset_add(&shrunk, index);
	}
	return !idset_is_empty(&shrunk);
}

static bool has_waited(const struct open_group *open)
{
	return open->enabled_ns > open->ran_at_ns + STARVED_NS;
}

/* On a hybrid CPU, a thread's groups for one kind of core wait while it runs on the other. */
static bool is_starved(const struct counters *counters, size_t index)
{
	const struct plan *plan = counters->plan;
	const struct plan_group *group = &plan->groups[index];
	size_t i = index;

	if (!group->pmu || !has_waited(&counters->groups[index]))
		return false;
	while (i > 0 && plan->groups[i - 1].box == group->box)
		i--;
	for (; i < plan->group_count && plan->groups[i].box == group->box; i++)
		if (plan->groups[i].pmu != group->pmu && !has_waited(&counters->groups[i]))
			return false;
	return true;
}

/* Probes each held fixed counter again, on one CPU per socket. Returns true if one is free. */
static bool release_fixed(struct planner *planner, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	bool released = false;

	for (size_t i = 0; i < planner->contention_count; i++) {
		struct contention *contention = &planner->contentions[i];

		for (size_t j = 0; contention->held && j < plan->group_count; j++) {
			const struct plan_group *group = &plan->groups[j];
			unsigned int freed;

			if (!is_core_group(group) ||
			    group->cpu != idset_next(&contention->held_cpus, 0))
				continue;
			freed = probe_fixed(planner, counters, group, contention->held,
					    CORE_PROBE_RUNS);
			contention->contended &= ~freed;
			contention->held &= ~freed;
			if (!contention->held)
				contention->held_cpus = (struct idset){ 0 };
			released |= freed != 0;
			break;
		}
	}
	return released;
}

bool contention_update(struct planner *planner, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	struct idset handled = { 0 }; /* each entry may change by only one step per interval */
	bool changed = false;

	if (release_fixed(planner, counters))
		return true;
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		struct contention *contention;
		unsigned int fixed;
		unsigned int busy;
		int index;

		if (!is_starved(counters, i))
			continue;
		fixed = fixed_counters_of(planner, plan, group);
		if (group->count == 1 && !fixed)
			continue;
		contention = contention_of(planner, plan, group);
		index = (int)(contention - planner->contentions);
		if (idset_has(&handled, index))
			continue;
		/* A group that waits for a held counter stalls the others, so it is left out. */
		if (fixed & contention->contended) {
			changed |=
				(contention->held & fixed) != fixed ||
				(group->cpu >= 0 && !idset_has(&contention->held_cpus, group->cpu));
			contention->held |= fixed;
			if (group->cpu >= 0)
				idset_add(&contention->held_cpus, group->cpu);
			continue;
		}
		idset_add(&handled, index);
		busy = probe_fixed(planner, counters, group, fixed, CORE_PROBE_WAITS);
		if (!busy && give_up_counter(planner, contention)) {
			changed = true;
			continue;
		}
		/* If no general counter can be given up, any fixed counter may be the cause. */
		contention->contended |= busy ? busy : fixed;
		changed |= fixed != 0;
	}
	return changed;
}

void contention_forget(struct planner *planner)
{
	free(planner->contentions);
	planner->contentions = NULL;
	planner->contention_count = 0;
	planner->fixed_probed = 0;
}

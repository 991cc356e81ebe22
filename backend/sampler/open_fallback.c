#include "backend/sampler/open_fallback.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/plan/constraints.h"
#include "backend/sampler/core_probe.h"
#include "backend/sampler/os_files.h"

/* Longer than the kernel takes to rotate through any likely number of groups. */
#define STARVED_NS (200 * NS_PER_MS)

static char *refusal_for(int error, const struct plan_group *group)
{
	const char *family = group->family->name;

	if (error == -EACCES || error == -EPERM)
		return xasprintf("not permitted to count %s events (run 'uncoretop doctor')",
				 family);
	if (error == -EMFILE || error == -ENFILE)
		return xstrdup("out of file descriptors (raise 'ulimit -n')");
	if (error == -ENOENT || error == -EOPNOTSUPP)
		return xasprintf("this machine's %s PMU does not have the event", family);
	return xasprintf("the kernel refused the %s event: %s", family, strerror(-error));
}

static const struct pmu_limits *unit_of(const struct negotiator *negotiator,
					const struct plan_group *group)
{
	return platform_pmu_limits(negotiator->planner.platform, group->family);
}

static bool is_core(const struct plan_group *group)
{
	return group->pmu && strcmp(group->family->name, "cpu") == 0;
}

static int socket_of(const struct plan *plan, const struct plan_group *group)
{
	const struct cpu *cpu = machine_cpu(plan->machine, group->cpu);

	return cpu ? cpu->socket : -1;
}

static struct shortage *shortage_of(struct negotiator *negotiator, const struct plan *plan,
				    const struct plan_group *group)
{
	struct shortage key = { .family = group->family, .socket = socket_of(plan, group) };
	struct shortage *shortage;

	for (size_t i = 0; i < negotiator->shortage_count; i++)
		if (negotiator->shortages[i].family == key.family &&
		    negotiator->shortages[i].socket == key.socket)
			return &negotiator->shortages[i];
	shortage = APPEND(negotiator->shortages, negotiator->shortage_count);
	*shortage = key;
	return shortage;
}

/* The fixed counters that a core group cannot do without, as a mask. */
static unsigned int fixed_counters_of(const struct negotiator *negotiator, const struct plan *plan,
				      const struct plan_group *group)
{
	unsigned int mask = 0;

	for (size_t i = group->first; is_core(group) && i < group->first + group->count; i++)
		mask |= unit_fixed_counter(unit_of(negotiator, group),
					   &plan->events[plan->counters[i].event].encoding);
	return mask;
}

/* Tries the fixed counters of `mask` where `group` counts. Returns those that gave `result`. */
static unsigned int probe_fixed(const struct negotiator *negotiator,
				const struct counters *counters, const struct plan_group *group,
				unsigned int mask, enum core_probe_result result)
{
	const struct pmu_limits *unit = unit_of(negotiator, group);
	unsigned int found = 0;

	for (size_t i = 0; mask && i < counters->plan->event_count; i++) {
		const struct encoding *event = &counters->plan->events[i].encoding;
		unsigned int fixed = unit_fixed_counter(unit, event) & mask;
		struct encoding leader;

		if (!fixed || strcmp(event->family, "cpu") != 0 ||
		    required_leader(unit, event, &leader))
			continue;
		mask &= ~fixed;
		if (core_probe_event(counters, group, event) == result)
			found |= fixed;
	}
	return found;
}

/*
 * Learns, before the first interval, how many general counters the cores have and whether their
 * fixed counters are in use. It runs once the groups are open, because closing the only core event
 * makes the kernel free every CPU's buffers. True if the plan must change.
 */
static bool probe_cores(struct negotiator *negotiator, const struct counters *counters)
{
	struct planner *planner = &negotiator->planner;
	const struct plan *plan = counters->plan;
	const struct pmu *counted = NULL;
	bool must_count = planner->core_counters == 0;
	unsigned int known = negotiator->fixed_probed;
	struct idset tried = { 0 }; /* by socket and fixed counter */
	bool changed = false;

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		unsigned int fixed = fixed_counters_of(negotiator, plan, group) & ~known;

		if (must_count && is_core(group) && (!counted || group->pmu > counted)) {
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
			negotiator->fixed_probed |= one;
			if (probe_fixed(negotiator, counters, group, one, CORE_PROBE_WAITS)) {
				shortage_of(negotiator, plan, group)->contended |= one;
				changed = true;
			}
		}
	}
	return changed;
}

/* Plans for one general counter fewer. False if only one is left. */
static bool give_up_counter(const struct negotiator *negotiator, struct shortage *shortage)
{
	if (shortage->counters + 1 >= planner_counters(&negotiator->planner, shortage->family))
		return false;
	shortage->counters++;
	return true;
}

/* Gives up one counter for each family and socket on which the kernel found a group too large. */
static bool tighten(struct negotiator *negotiator, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	struct idset tightened = { 0 };

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct open_group *open = &counters->groups[i];
		struct shortage *shortage;
		int index;

		if (open->error != -EINVAL || open->failed == 0)
			continue;
		shortage = shortage_of(negotiator, plan, &plan->groups[i]);
		index = (int)(shortage - negotiator->shortages);
		if (!idset_has(&tightened, index) && give_up_counter(negotiator, shortage))
			idset_add(&tightened, index);
	}
	return !idset_is_empty(&tightened);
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

/* A group that waits for a held counter keeps the others off half of the time, so it is left out.
 */
static bool note_held(struct shortage *shortage, const struct plan_group *group, unsigned int fixed)
{
	bool known = (shortage->held & fixed) == fixed &&
		     (group->cpu < 0 || idset_has(&shortage->held_cpus, group->cpu));

	shortage->held |= fixed;
	if (group->cpu >= 0)
		idset_add(&shortage->held_cpus, group->cpu);
	return !known;
}

/* Tries each held fixed counter again, on one CPU per socket. True if one is free. */
static bool release_fixed(struct negotiator *negotiator, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	bool released = false;

	for (size_t i = 0; i < negotiator->shortage_count; i++) {
		struct shortage *shortage = &negotiator->shortages[i];

		for (size_t j = 0; shortage->held && j < plan->group_count; j++) {
			const struct plan_group *group = &plan->groups[j];
			unsigned int freed;

			if (!is_core(group) || group->cpu != idset_next(&shortage->held_cpus, 0))
				continue;
			freed = probe_fixed(negotiator, counters, group, shortage->held,
					    CORE_PROBE_RUNS);
			shortage->contended &= ~freed;
			shortage->held &= ~freed;
			if (!shortage->held)
				shortage->held_cpus = (struct idset){ 0 };
			released |= freed != 0;
			break;
		}
	}
	return released;
}

bool negotiator_note_starved(struct negotiator *negotiator, const struct counters *counters)
{
	const struct plan *plan = counters->plan;
	struct idset handled = { 0 }; /* the shortages that have taken their one step */
	bool changed = false;

	if (release_fixed(negotiator, counters))
		return true;
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		struct shortage *shortage;
		unsigned int fixed;
		unsigned int busy;
		int index;

		if (!is_starved(counters, i))
			continue;
		fixed = fixed_counters_of(negotiator, plan, group);
		if (group->count == 1 && !fixed)
			continue;
		shortage = shortage_of(negotiator, plan, group);
		index = (int)(shortage - negotiator->shortages);
		if (idset_has(&handled, index))
			continue;
		if (fixed & shortage->contended) {
			changed |= note_held(shortage, group, fixed);
			continue;
		}
		idset_add(&handled, index);
		busy = probe_fixed(negotiator, counters, group, fixed, CORE_PROBE_WAITS);
		if (!busy && give_up_counter(negotiator, shortage)) {
			changed = true;
			continue;
		}
		/* With no general counter left to give up, any of the fixed ones may be the cause.
		 */
		shortage->contended |= busy ? busy : fixed;
		changed |= fixed != 0;
	}
	return changed;
}

void negotiator_forget(struct negotiator *negotiator)
{
	free(negotiator->shortages);
	negotiator->shortages = NULL;
	negotiator->shortage_count = 0;
	negotiator->fixed_probed = 0;
}

/* Keeps the events asked for first, as far as the descriptors go. */
static bool refuse_excess(const struct plan *plan, size_t limit, char **open_errors, size_t count)
{
	size_t *needed = xcalloc(plan->event_count, sizeof(*needed));
	size_t total = 0;
	size_t kept = 0;
	bool refused = false;

	os_files_count(plan, needed);
	for (size_t i = 0; i < plan->counter_count; i++) {
		size_t event = plan->counters[i].event;

		needed[event] += !encoding_is_os(&plan->events[event].encoding);
	}
	for (size_t i = 0; i < plan->event_count; i++) {
		total += needed[i];
		kept += i >= count ? needed[i] : 0;
	}
	for (size_t i = 0; i < count && total > limit; i++) {
		if (kept + needed[i] <= limit || needed[i] == 0) {
			kept += needed[i];
			continue;
		}
		open_errors[i] = xasprintf(
			"these counters need %zu file descriptors, and the limit leaves %zu (raise 'ulimit -Hn')",
			total, limit);
		refused = true;
	}
	free(needed);
	return refused;
}

/* Tries each event of the failed groups alone, twice at most. Those that never open are refused. */
static bool refuse_bad_events(const struct negotiator *negotiator, const struct counters *counters,
			      char **open_errors, size_t count)
{
	const struct plan *plan = counters->plan;
	struct trial {
		const struct plan_group *group;
		int error;
		int tries;
		bool opens;
	} *trials = xcalloc(plan->event_count, sizeof(*trials));
	bool refused = false;

	for (size_t i = 0; i < plan->group_count; i++)
		for (size_t j = 0; counters->groups[i].fds && j < plan->groups[i].count; j++)
			trials[plan->counters[plan->groups[i].first + j].event].opens = true;
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];

		for (size_t j = 0; counters->groups[i].error && j < group->count; j++) {
			size_t event = plan->counters[group->first + j].event;
			struct trial *trial = &trials[event];
			struct encoding leader;

			if (trial->opens || trial->tries++ >= 2)
				continue;
			trial->group = group;
			trial->error = counters_try(counters, group, j,
						    required_leader(unit_of(negotiator, group),
								    &plan->events[event].encoding,
								    &leader));
			trial->opens = trial->error == 0 || trial->error == -ESRCH;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (trials[i].group && !trials[i].opens && !open_errors[i]) {
			open_errors[i] = refusal_for(trials[i].error, trials[i].group);
			refused = true;
		}
	}
	free(trials);
	return refused;
}

/* What is left failed in some boxes only, or only together with other events. */
static void explain_failed_groups(const struct counters *counters)
{
	struct plan *plan = counters->plan;

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		int error = counters->groups[i].error;

		for (size_t j = 0; error && error != -ESRCH && j < group->count; j++) {
			struct plan_event *event =
				&plan->events[plan->counters[group->first + j].event];

			if (!event->open_error)
				event->open_error = refusal_for(error, group);
		}
	}
}

void negotiate(struct negotiator *negotiator, const struct request *request,
	       struct counters *counters)
{
	struct kernel *kernel = counters->kernel;
	size_t limit = kernel->ops->descriptor_limit(kernel);
	size_t count = request->event_count;
	char **open_errors = xcalloc(count, sizeof(*open_errors));

	for (bool again = true; again;) {
		struct planner planner = negotiator->planner;
		struct plan *plan;

		planner.shortages = negotiator->shortages;
		planner.shortage_count = negotiator->shortage_count;
		planner.open_errors = open_errors;
		plan = planner_plan(&planner, request);
		again = refuse_excess(plan, limit, open_errors, count);
		if (!again) {
			size_t failures = counters_open(counters, plan);

			again = probe_cores(negotiator, counters) ||
				(failures > 0 &&
				 (refuse_bad_events(negotiator, counters, open_errors, count) ||
				  tighten(negotiator, counters)));
		}
		plan_unref(plan);
	}
	explain_failed_groups(counters);
	for (size_t i = 0; i < count; i++)
		free(open_errors[i]);
	free(open_errors);
}

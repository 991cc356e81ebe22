#include "backend/sampler/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/kernel/target.h"

enum { OPEN_ATTEMPTS = 200, READ_RETRIES = 40, READ_RETRY_US = 100 };

/* An open event takes over a kilobyte of kernel memory, so the pool holds at most this many. */
enum { POOL_DESCRIPTORS = 32768 };

enum { RAW_CYCLES = 0x3c, RAW_INSTRUCTIONS = 0xc0 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

/* The identity leaves out indexes of places, as they differ between versions of the machine. */
static uint64_t identity_of(const struct plan *plan, const struct plan_group *group)
{
	size_t target = group->per_task ? 1 + plan->machine->places[group->place].item : 0;
	uint64_t hash = mix(mix(mix(mix(1, target), group->pmu->type), (uint64_t)group->cpu),
			    (uint64_t)group->thread ^ group->generation << 24);

	for (size_t i = 0; i < group->count; i++) {
		struct encoding event = plan_counter_encoding(plan, group->family,
							      &plan->counters[group->first + i]);

		hash = mix(mix(hash, event.type), event.exclude);
		for (size_t word = 0; word < ARRAY_SIZE(event.config); word++)
			hash = mix(hash, event.config[word]);
	}
	return hash;
}

bool is_core_group(const struct plan_group *group)
{
	return group->pmu && strcmp(group->family->name, "cpu") == 0;
}

/* Returns true if the group counts an uncore box, which any CPU of its socket can read. */
static bool is_uncore(const struct plan *plan, const struct plan_group *group)
{
	enum place_kind kind = plan->machine->places[group->place].kind;

	return !group->per_task && kind != PLACE_CPU && kind != PLACE_CORE;
}

/* An uncore box belongs to one CPU, which an enable, a disable or a close elsewhere interrupts. */
static int owner_of(const struct plan *plan, const struct plan_group *group)
{
	const struct cpu *cpu = machine_cpu(plan->machine, group->cpu);

	return cpu && !cpu->isolated && is_uncore(plan, group) ? cpu->id : -1;
}

static bool is_inherited(const struct plan_group *group)
{
	return group->thread >= 0 && group->generation != 0;
}

/* Only the leader starts disabled: the kernel ignores disabled members when it tests the fit. */
static int open_member(const struct counters *counters, const struct plan_group *group,
		       size_t member, int leader)
{
	const struct plan *plan = counters->plan;
	struct kernel *kernel = counters->kernel;
	struct encoding encoding =
		plan_counter_encoding(plan, group->family, &plan->counters[group->first + member]);
	struct perf_event_attr attr = encoding_attr(&encoding, group->family, group->pmu);
	char *path;
	int cgroup;
	int fd;

	attr.disabled = leader < 0;
	attr.inherit = is_inherited(group);
	if (group->user_only)
		target_exclude_kernel(&attr, group->family);
	if (!group->per_task || group->thread >= 0) {
		fd = kernel->ops->open(kernel, &attr, group->thread, group->cpu, leader, 0);
		/* Newer kernels return ENODEV if the thread exited after its leader was opened. */
		return fd == -ENODEV && group->thread >= 0 && leader >= 0 ? -ESRCH : fd;
	}
	path = target_cgroup_path(plan->machine->places[group->place].name);
	cgroup = path ? kernel->ops->open_file(kernel, path) : -ENOENT;
	free(path);
	if (cgroup < 0)
		return cgroup == -ENOENT ? -ESRCH : cgroup;
	fd = kernel->ops->open(kernel, &attr, cgroup, group->cpu, leader, PERF_FLAG_PID_CGROUP);
	kernel->ops->close(kernel, cgroup);
	return fd;
}

int counters_try(const struct counters *counters, const struct plan_group *group, size_t member,
		 bool with_leader)
{
	int leader = with_leader ? open_member(counters, group, 0, -1) : -1;
	int fd = with_leader && leader < 0 ? leader : open_member(counters, group, member, leader);

	group_close(counters->kernel, &fd, fd >= 0);
	group_close(counters->kernel, &leader, leader >= 0);
	return fd < 0 ? fd : 0;
}

/* While a thread's child exits, the kernel takes its copy of a group apart, and reads fail. */
static ssize_t read_leader(struct kernel *kernel, int fd, uint64_t *reading, size_t size)
{
	ssize_t got = kernel->ops->read(kernel, fd, reading, size);

	for (int i = 0; got == -ECHILD && i < READ_RETRIES; i++) {
		usleep(READ_RETRY_US);
		got = kernel->ops->read(kernel, fd, reading, size);
	}
	return got;
}

/* Opens every member of the group, or none of them. */
static void open_members(struct counters *counters, const struct plan_group *group,
			 struct open_group *open)
{
	int *fds = xcalloc(group->count, sizeof(*fds));
	size_t count = 0;

	open->error = 0;
	while (count < group->count && !open->error) {
		fds[count] = open_member(counters, group, count, count == 0 ? -1 : fds[0]);
		if (fds[count] < 0)
			open->error = fds[count];
		else
			count++;
	}
	/* A child that is forked between two opens inherits only part of the group. */
	if (!open->error && count > 1 && is_inherited(group)) {
		size_t size = (READING_VALUES + count) * sizeof(uint64_t);
		void *reading = xcalloc(1, size);

		if (counters->kernel->ops->read(counters->kernel, fds[0], reading, size) == -ECHILD)
			open->error = -ECHILD;
		free(reading);
	}
	if (!open->error) {
		open->fds = fds;
		return;
	}
	open->failed = count;
	group_close(counters->kernel, fds, count);
	free(fds);
}

/*
 * If a thread starts another while its group is being opened, the two can swap perf contexts, and
 * the next member is refused with EINVAL. A group that is too large gets the same error, but every
 * time; after one such group, the plan's others are not retried.
 */
static void open_group(struct counters *counters, size_t index)
{
	const struct plan_group *group = &counters->plan->groups[index];
	struct open_group *open = &counters->groups[index];

	for (int attempts = 1;; attempts++) {
		open_members(counters, group, open);
		counters->retries_failed |= open->error && attempts == OPEN_ATTEMPTS;
		if (!is_inherited(group) || counters->retries_failed ||
		    !(open->error == -ECHILD || (open->error == -EINVAL && open->failed > 0)))
			return;
	}
}

static struct read_domain *domain_for(struct counters *counters, const struct plan_group *group)
{
	const struct machine *machine = counters->plan->machine;
	const struct cpu *home = machine_cpu(machine, group->cpu);
	bool anywhere = !home || group->per_task || machine->places[group->place].kind == PLACE_CPU;
	int socket = anywhere ? -1 : home->socket;
	int die = anywhere ? -1 : home->die;
	struct read_domain *domain;

	for (size_t i = 0; i < counters->domain_count; i++)
		if (counters->domains[i].socket == socket && counters->domains[i].die == die)
			return &counters->domains[i];
	domain = APPEND(counters->domains, counters->domain_count);
	domain->socket = socket;
	domain->die = die;
	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count; cpu++)
		if (!cpu->isolated && (anywhere || (cpu->socket == socket && cpu->die == die)))
			idset_add(&domain->cpus, cpu->id);
	return domain;
}

static void move_to_domain(struct counters *counters, size_t index)
{
	const struct read_domain *domain = &counters->domains[index];

	if (counters->moved && (index == counters->here || domain->socket < 0))
		return;
	counters->strayed = !counters->kernel->ops->move_to(counters->kernel, &domain->cpus);
	counters->cost.interrupts += index != counters->here && !counters->strayed;
	counters->here = index;
	counters->moved = true;
}

static bool have_same_cpus(const struct machine *a, const struct machine *b)
{
	for (size_t i = 0; i < a->cpu_count && i < b->cpu_count; i++)
		if (a->cpus[i].id != b->cpus[i].id)
			return false;
	return a->cpu_count == b->cpu_count;
}

/* Moves the plan's groups to the pool. After `hotplug`, only those of threads are still alive. */
static void end_plan(struct counters *counters, bool hotplug)
{
	const struct plan *plan = counters->plan;

	for (size_t i = 0; hotplug && i < plan->group_count; i++) {
		struct open_group *open = &counters->groups[i];

		if (open->fds && plan->groups[i].thread < 0) {
			group_pool_put(&counters->pool, open, plan->groups[i].count);
			open->fds = NULL;
		}
	}
	if (hotplug)
		group_pool_trim(&counters->pool, counters->kernel, 0);
	for (size_t i = 0; plan && i < plan->group_count; i++)
		if (counters->groups[i].fds)
			group_pool_put(&counters->pool, &counters->groups[i],
				       plan->groups[i].count);
	for (size_t i = 0; i < counters->domain_count; i++)
		free(counters->domains[i].groups);
	free(counters->domains);
	free(counters->groups);
	plan_unref(counters->plan);
	*counters = (struct counters){
		.kernel = counters->kernel,
		.pool = counters->pool,
		.cost.interrupts = counters->cost.interrupts,
		.anchor_fd = counters->anchor_fd,
		.anchored = counters->anchored,
	};
}

size_t counters_open(struct counters *counters, struct plan *plan)
{
	/* The other half of the limit is left for the process table and for sampling. */
	size_t room = counters->kernel->ops->descriptor_limit(counters->kernel) / 2;
	const struct machine *old = counters->plan ? counters->plan->machine : plan->machine;
	size_t failures = 0;

	end_plan(counters, old != plan->machine && (!have_same_cpus(old, plan->machine) ||
						    counters_have_died(counters)));
	counters->plan = plan_ref(plan);
	counters->groups = xcalloc(plan->group_count, sizeof(*counters->groups));
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		struct read_domain *domain;

		if (!group->pmu)
			continue;
		domain = domain_for(counters, group);
		*APPEND(domain->groups, domain->count) = i;
		counters->groups[i].identity = identity_of(plan, group);
		counters->groups[i].owner = owner_of(plan, group);
		group_pool_take(&counters->pool, &counters->groups[i]);
	}
	room -= MIN(room, plan->counter_count);
	group_pool_trim(&counters->pool, counters->kernel, MIN(room, POOL_DESCRIPTORS));
	for (size_t i = 0; i < counters->domain_count; i++) {
		const struct read_domain *domain = &counters->domains[i];

		move_to_domain(counters, i);
		for (const size_t *index = domain->groups; index < domain->groups + domain->count;
		     index++) {
			const struct plan_group *group = &plan->groups[*index];
			const struct open_group *open = &counters->groups[*index];

			if (!open->fds)
				open_group(counters, *index);
			failures += !open->fds;
			if (open->fds && !counters->anchored && is_core_group(group) &&
			    !group->per_task) {
				counters->anchor_fd = open_member(counters, group, 0, -1);
				counters->anchored = counters->anchor_fd >= 0;
			}
		}
	}
	return failures;
}

void counters_start(struct counters *counters, const uint8_t *slots)
{
	for (size_t i = 0; i < counters->plan->group_count; i++) {
		const struct plan_group *group = &counters->plan->groups[i];

		/* Even when disabled, these slow each context switch or hit of the tracepoint. */
		counters->groups[i].worth_keeping =
			group->pmu && !group->per_task && group->pmu->type != PERF_TYPE_TRACEPOINT;
	}
	counters_read_and_multiplex(counters, NULL, slots);
	counters->cost.switches = counters->cost.switching_ns = 0;
}

void counters_close(struct counters *counters)
{
	end_plan(counters, false);
	group_pool_trim(&counters->pool, counters->kernel, 0);
	group_close(counters->kernel, &counters->anchor_fd, counters->anchored);
	counters->anchored = false;
}

/*
 * Returns true if the group cannot run without counting something. It is enough for it to have
 * cycles or instructions on a CPU, because the interrupt that enables or reads it adds to both.
 */
static bool always_advances(const struct plan *plan, const struct plan_group *group)
{
	for (size_t i = 0; is_core_group(group) && !group->per_task && i < group->count; i++) {
		const struct encoding *event =
			&plan->events[plan->counters[group->first + i].event].encoding;
		uint64_t code = event->config[0];

		if (!event->exclude && (event->type == ENCODING_HARDWARE
						? code <= PERF_COUNT_HW_INSTRUCTIONS
						: code == RAW_CYCLES || code == RAW_INSTRUCTIONS))
			return true;
	}
	return false;
}

void counters_read_group(struct counters *counters, size_t index, uint64_t *words)
{
	const struct plan_group *group = &counters->plan->groups[index];
	struct open_group *open = &counters->groups[index];
	size_t size = (READING_VALUES + group->count) * sizeof(*words);
	uint64_t *reading = words + group->offset;
	bool whole = open->fds &&
		     read_leader(counters->kernel, open->fds[0], reading, size) == (ssize_t)size;
	uint64_t total = 0;

	/* When its CPU goes offline, a group falls apart and its times freeze, with no error. */
	open->dead = open->enabled && open->enabled_ns > 0 && !group->per_task &&
		     (!whole || reading[READING_ENABLED_NS] == open->enabled_ns);
	if (!whole) {
		memset(reading, 0, size);
		/* A thread or cgroup that has gone is no error; it just counts nothing more. */
		if (!open->fds)
			reading[READING_COUNT] =
				open->error == -ESRCH ? group->count : READING_OPEN_FAILED;
		return;
	}
	for (size_t i = 0; i < group->count; i++)
		total += reading[READING_VALUES + i];
	if (reading[READING_RUNNING_NS] != open->running_ns) {
		open->ran_at_ns = reading[READING_ENABLED_NS];
		/* The kernel leaves the hardware alone if the group is not running. */
		counters->cost.interrupts +=
			open->enabled && (counters->strayed || !is_uncore(counters->plan, group));
		open->frozen = total == open->total &&
			       reading[READING_RUNNING_NS] - open->running_ns >= NS_PER_MS &&
			       always_advances(counters->plan, group);
	}
	if (open->frozen)
		reading[READING_COUNT] = 0;
	open->total = total;
	open->enabled_ns = reading[READING_ENABLED_NS];
	open->running_ns = reading[READING_RUNNING_NS];
}

/* The state of one pass over a domain's groups. */
struct switching {
	int64_t began_ns; /* the thread's CPU time at the first switch */
	int64_t switches;
	int owner; /* the single CPU that the thread last asked to run on, or -1 */
	bool on_owner;
};

static int64_t thread_cpu_ns(const struct counters *counters)
{
	return counters->kernel->ops->now_ns(counters->kernel, CLOCK_THREAD_CPUTIME_ID);
}

/* Enables the group if `on` and its slot has come, or disables it if not `on` and that has passed.
 */
static void switch_group(struct counters *counters, struct switching *pass, size_t index,
			 const uint8_t *slots, bool on)
{
	const struct plan_group *group = &counters->plan->groups[index];
	struct open_group *open = &counters->groups[index];
	struct kernel *kernel = counters->kernel;

	if (!open->fds || open->enabled == on ||
	    (group->mux_mask >> slots[group->mux_slots] & 1) != on)
		return;
	if (pass->switches++ == 0)
		pass->began_ns = thread_cpu_ns(counters);
	if (open->owner >= 0 && open->owner != pass->owner) {
		struct idset cpus = { 0 };

		idset_add(&cpus, open->owner);
		pass->owner = open->owner;
		pass->on_owner = kernel->ops->move_to(kernel, &cpus);
		counters->cost.interrupts += pass->on_owner;
	}
	kernel->ops->enable(kernel, open->fds[0], on);
	counters->cost.interrupts += open->owner < 0 || !pass->on_owner;
	open->enabled = on;
}

/* Each box is switched off and on before the next, so that its counters stand still only briefly.
 */
static void switch_domain(struct counters *counters, size_t domain_index, const uint8_t *slots)
{
	const struct read_domain *domain = &counters->domains[domain_index];
	const struct plan_group *groups = counters->plan->groups;
	struct switching pass = { .owner = -1 };

	for (size_t first = 0, end = 0; first < domain->count; first = end) {
		size_t box = groups[domain->groups[first]].box;

		for (; end < domain->count && groups[domain->groups[end]].box == box; end++)
			switch_group(counters, &pass, domain->groups[end], slots, false);
		for (size_t i = first; i < end; i++)
			switch_group(counters, &pass, domain->groups[i], slots, true);
	}
	if (pass.switches == 0)
		return;
	/* The thread must not stay tied to one CPU, which may be busy. */
	if (pass.owner >= 0) {
		counters->here = domain_index;
		counters->moved = false;
		move_to_domain(counters, domain_index);
	}
	counters->cost.switches += pass.switches;
	counters->cost.switching_ns += thread_cpu_ns(counters) - pass.began_ns;
}

void counters_read_and_multiplex(struct counters *counters, uint64_t *words, const uint8_t *slots)
{
	size_t start = counters->here;

	for (size_t step = 0; step < counters->domain_count; step++) {
		size_t index = (start + step) % counters->domain_count;
		const struct read_domain *domain = &counters->domains[index];

		if (words)
			move_to_domain(counters, index);
		for (size_t i = 0; words && i < domain->count; i++)
			if (!counters->groups[domain->groups[i]].deferred)
				counters_read_group(counters, domain->groups[i], words);
		switch_domain(counters, index, slots);
	}
}

bool counters_have_died(const struct counters *counters)
{
	for (size_t i = 0; i < counters->plan->group_count; i++)
		if (counters->groups[i].dead)
			return true;
	return false;
}

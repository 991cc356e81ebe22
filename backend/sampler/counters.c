#include "backend/sampler/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/kernel/target.h"

enum { OPEN_ATTEMPTS = 200, READ_RETRIES = 40, READ_RETRY_US = 100 };

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

static uint64_t identity_of(const struct plan *plan, const struct plan_group *group)
{
	size_t place = group->per_task ? plan->machine->places[group->place].item : group->place;
	uint64_t hash =
		mix(mix(mix(mix(group->per_task, group->pmu->type), place), (uint64_t)group->cpu),
		    (uint64_t)group->thread ^ group->generation << 24);

	for (size_t i = 0; i < group->count; i++) {
		const struct plan_counter *counter = &plan->counters[group->first + i];
		const struct encoding *event = &plan->events[counter->event].encoding;

		hash = mix(mix(mix(hash, event->type), event->exclude), (uint64_t)counter->port);
		for (size_t word = 0; word < ARRAY_SIZE(event->config); word++)
			hash = mix(hash, event->config[word]);
	}
	return hash;
}

/* The leader is closed last. Otherwise each member would become a group and take a counter. */
static void close_fds(struct kernel *kernel, const int *fds, size_t count)
{
	while (count > 0)
		kernel->ops->close(kernel, fds[--count]);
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

	close_fds(counters->kernel, &fd, fd >= 0);
	close_fds(counters->kernel, &leader, leader >= 0);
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
	close_fds(counters->kernel, fds, count);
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
	counters->kernel->ops->move_to(counters->kernel, &domain->cpus);
	counters->here = index;
	counters->moved = true;
}

static int compare_identities(const void *first, const void *second)
{
	const struct open_group *const *a = first;
	const struct open_group *const *b = second;

	return ((*a)->identity > (*b)->identity) - ((*a)->identity < (*b)->identity);
}

/* Keeps the open groups that both plans have. After hotplug, only per-thread ones are alive. */
static void reuse_groups(struct counters *counters, struct counters *old)
{
	struct open_group **sorted;
	size_t count = 0;

	if (!old->plan)
		return;
	sorted = xcalloc(old->plan->group_count, sizeof(*sorted));
	for (size_t i = 0; i < old->plan->group_count; i++)
		if (old->groups[i].fds && (old->plan->machine == counters->plan->machine ||
					   old->plan->groups[i].thread >= 0))
			sorted[count++] = &old->groups[i];
	qsort(sorted, count, sizeof(*sorted), compare_identities);
	for (size_t i = 0; i < counters->plan->group_count; i++) {
		struct open_group *group = &counters->groups[i];
		struct open_group **found =
			bsearch(&group, sorted, count, sizeof(*sorted), compare_identities);

		if (found && (*found)->fds) {
			*group = **found;
			(*found)->fds = NULL;
		}
	}
	free(sorted);
}

size_t counters_open(struct counters *counters, struct plan *plan)
{
	struct counters old = *counters;
	size_t failures = 0;

	*counters = (struct counters){
		.kernel = old.kernel,
		.plan = plan_ref(plan),
		.groups = xcalloc(plan->group_count, sizeof(*counters->groups)),
	};
	for (size_t i = 0; i < plan->group_count; i++) {
		struct read_domain *domain;

		if (!plan->groups[i].pmu)
			continue;
		domain = domain_for(counters, &plan->groups[i]);
		*APPEND(domain->groups, domain->count) = i;
		counters->groups[i].identity = identity_of(plan, &plan->groups[i]);
	}
	reuse_groups(counters, &old);
	counters_close(&old);
	for (size_t i = 0; i < counters->domain_count; i++) {
		const struct read_domain *domain = &counters->domains[i];

		move_to_domain(counters, i);
		for (const size_t *group = domain->groups; group < domain->groups + domain->count;
		     group++) {
			if (!counters->groups[*group].fds)
				open_group(counters, *group);
			failures += !counters->groups[*group].fds;
		}
	}
	return failures;
}

void counters_close(struct counters *counters)
{
	for (size_t i = 0; counters->plan && i < counters->plan->group_count; i++) {
		int *fds = counters->groups[i].fds;

		close_fds(counters->kernel, fds, fds ? counters->plan->groups[i].count : 0);
		free(fds);
	}
	for (size_t i = 0; i < counters->domain_count; i++)
		free(counters->domains[i].groups);
	free(counters->domains);
	free(counters->groups);
	plan_unref(counters->plan);
	*counters = (struct counters){ .kernel = counters->kernel };
}

static void read_group(struct counters *counters, size_t index, uint64_t *words)
{
	const struct plan_group *group = &counters->plan->groups[index];
	struct open_group *open = &counters->groups[index];
	size_t size = (READING_VALUES + group->count) * sizeof(*words);
	uint64_t *reading = words + group->offset;
	bool whole = open->fds &&
		     read_leader(counters->kernel, open->fds[0], reading, size) == (ssize_t)size;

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
	if (reading[READING_RUNNING_NS] != open->running_ns)
		open->ran_at_ns = reading[READING_ENABLED_NS];
	open->enabled_ns = reading[READING_ENABLED_NS];
	open->running_ns = reading[READING_RUNNING_NS];
}

static void switch_groups(struct counters *counters, size_t domain_index, const uint8_t *slots,
			  bool on)
{
	const struct read_domain *domain = &counters->domains[domain_index];

	for (size_t i = 0; i < domain->count; i++) {
		const struct plan_group *group = &counters->plan->groups[domain->groups[i]];
		struct open_group *open = &counters->groups[domain->groups[i]];

		if (!open->fds || open->enabled == on ||
		    (group->mux_mask >> slots[group->mux_slots] & 1) != on)
			continue;
		move_to_domain(counters, domain_index);
		counters->kernel->ops->enable(counters->kernel, open->fds[0], on);
		open->enabled = on;
	}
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
			read_group(counters, domain->groups[i], words);
		switch_groups(counters, index, slots, false);
		switch_groups(counters, index, slots, true);
	}
}

bool counters_have_died(const struct counters *counters)
{
	for (size_t i = 0; i < counters->plan->group_count; i++)
		if (counters->groups[i].dead)
			return true;
	return false;
}

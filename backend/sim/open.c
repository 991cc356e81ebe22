/* This simulates perf_event_open(2), and refuses what Linux 6.12 refuses. */
#include <errno.h>
#include <stdlib.h>

#include "backend/sim/server.h"

enum { CODE_BITS = 0xffff };

#define TASK_SHARE 0.25 /* A cgroup gets this share of each CPU's counts. */

/* The kernel maps perf's generic events to these raw codes. */
static const struct {
	uint32_t type;
	uint64_t config;
	uint64_t raw;
} portable_events[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0x003c },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0x00c0 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, 0x4f2e },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 0x412e },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0x00c4 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 0x00c5 },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, 0x013c },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, 0x0300 },
	{ PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL, 0x4f2e },
	{ PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
	  0x412e },
};

static void make_raw(struct perf_event_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(portable_events); i++) {
		if (attr->type == portable_events[i].type &&
		    attr->config == portable_events[i].config) {
			attr->type = PERF_TYPE_RAW;
			attr->config = portable_events[i].raw;
		}
	}
}

static const struct pmu *find_pmu(const struct machine *machine, uint32_t type,
				  const struct pmu_family **family)
{
	for (*family = machine->families; *family < machine->families + machine->family_count;
	     (*family)++) {
		size_t at = type - (*family)->pmus[0].type;

		if (at < (*family)->pmu_count)
			return &(*family)->pmus[at];
	}
	return NULL;
}

static bool is_software(const struct sim_pmu *box)
{
	return box->family->pmus[0].type == PERF_TYPE_SOFTWARE;
}

bool server_has_cpu_online(const struct server *server, const struct place *socket)
{
	FOR_EACH_PLACE(cpu, places_in(server->machine, socket, PLACE_CPU))
		if (!idset_has(&server->changes.offline, cpu->number))
			return true;
	return false;
}

void server_update_box(const struct server *server, struct sim_pmu *box)
{
	const struct rival *rival = &server->rivals[box->family - server->machine->families];

	box->watchdog = !server->changes.no_watchdog && box->family->pmus[0].type == PERF_TYPE_RAW;
	box->rival_counters = rival->counters;
	box->rival_event = rival->event;
	box->rival = rival->manner;
	box->dead = server->dead[box->place->index];
}

static void pair_with_sibling(struct server *server, struct sim_pmu *box)
{
	FOR_EACH_PLACE(cpu, places_in(server->machine, box->place->parent, PLACE_CPU)) {
		for (struct sim_pmu *other = server->boxes[cpu->index]; other;
		     other = other->next) {
			if (other != box && other->family == box->family) {
				other->sibling = box;
				box->sibling = other;
			}
		}
	}
}

/* Creates the box on first use. As in Linux, taking SMT siblings offline adds no counters. */
static struct sim_pmu *find_box(struct server *server, const struct pmu_family *family,
				const struct place *place)
{
	struct sim_pmu *box = server->boxes[place->index];

	while (box && box->family != family)
		box = box->next;
	if (box)
		return box;
	box = xcalloc(1, sizeof(*box));
	box->next = server->boxes[place->index];
	box->place = place;
	box->family = family;
	box->limits = platform_pmu_limits(server->platform, family);
	box->smt = machine_has_smt(server->machine);
	box->counters = !box->smt && box->limits->counters_without_smt
				? box->limits->counters_without_smt
				: box->limits->counters;
	server_update_box(server, box);
	server->boxes[place->index] = box;
	if (box->limits->halving.count > 0)
		pair_with_sibling(server, box);
	return box;
}

static int check_target(const struct perf_event_attr *attr, const struct pmu *pmu, int pid, int cpu)
{
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
			attr->exclude_idle || attr->exclude_host || attr->exclude_guest;
	bool follows_modes = pmu->type == PERF_TYPE_RAW || pmu->type == PERF_TYPE_SOFTWARE;

	if ((pid == -1 && cpu < 0) || (pmu->cpu_count > 0 && pid != -1))
		return -EINVAL;
	return !follows_modes && (excludes || attr->sample_period) ? -EINVAL : 0;
}

static int check_group(const struct sim_counter *counter, const struct sim_counter *leader)
{
	const struct sim_pmu *box = counter->box;
	double needs = code_rules_value(&box->limits->followers, counter->config[0], -1);

	if (needs >= 0 && (!leader || (double)(leader->config[0] & CODE_BITS) != needs ||
			   counter->config[0] > CODE_BITS || counter->config[1]))
		return -EINVAL;
	if (!leader)
		return 0;
	if (leader->lost)
		return -ENODEV;
	if (leader->leader != leader || counter->pinned)
		return -EINVAL;
	return box == leader->box || is_software(box) || is_software(leader->box) ? 0 : -EINVAL;
}

static void link_group(struct sim_counter *leader, struct sim_pmu *box)
{
	struct sim_counter **end = &box->groups;

	while (*end)
		end = &(*end)->next_group;
	*end = leader;
	leader->next_group = NULL;
	FOR_EACH_MEMBER(member, leader)
		member->box = box;
}

static void unlink_group(struct sim_counter *leader)
{
	struct sim_counter **at = &leader->box->groups;

	while (*at != leader)
		at = &(*at)->next_group;
	*at = leader->next_group;
}

/* A group of software events moves to the PMU of the first hardware event that joins it. */
static void join(struct sim_counter *counter, struct sim_counter *leader)
{
	struct sim_counter *last = leader;

	if (counter->box != leader->box && !is_software(counter->box)) {
		unlink_group(leader);
		link_group(leader, counter->box);
	}
	while (last->next)
		last = last->next;
	last->next = counter;
	counter->leader = leader;
	counter->box = leader->box;
}

static int install(struct sim_counter *counter, struct sim_counter *leader,
		   const struct workload *workload)
{
	if (leader)
		join(counter, leader);
	else
		link_group(counter, counter->box);
	counter->enabled_ns.mark = (double)workload->now_ns;
	box_settle(counter->box, workload);
	if (!box_validates(counter->box, counter->leader)) {
		sim_counter_close(counter, workload);
		return -EINVAL;
	}
	box_schedule(counter->box);
	return 0;
}

static struct sim_counter *make_counter(struct server *server, const struct sim_counter *draft,
					bool on_cgroup)
{
	struct sim_counter *counter = xmemdup(draft, sizeof(*draft));
	struct encoding encoding = encoding_of_family(draft->box->family->name);

	encoding.config[0] = draft->config[0];
	encoding.config[1] = draft->config[1];
	counter->leader = counter;
	decoder_add_flows(&server->decoder, &server->workload, draft->box->family, &encoding,
			  draft->box->place, &counter->flows);
	for (size_t i = 0; on_cgroup && i < counter->flows.count; i++)
		counter->flows.terms[i].weight *= TASK_SHARE;
	return counter;
}

int sim_counter_open(struct server *server, const struct perf_event_attr *attr, int pid, int cpu,
		     struct sim_counter *leader, struct sim_counter **opened)
{
	struct perf_event_attr raw = *attr;
	bool on_cgroup = pid != -1 && cpu >= 0;
	const struct pmu_family *family;
	const struct place *place;
	struct sim_counter draft;
	const struct pmu *pmu;
	int status;

	make_raw(&raw);
	pmu = find_pmu(server->machine, raw.type, &family);
	if (!pmu)
		return -ENOENT;
	if ((status = check_target(attr, pmu, pid, cpu)) < 0)
		return status;
	if (cpu < 0)
		cpu = (int)((size_t)pid % server->machine->cpu_count);
	place = place_of_pmu(server->machine, family, pmu, cpu);
	if (!place)
		return -EINVAL;
	if (idset_has(&server->changes.offline, cpu))
		return -ENODEV;
	draft = (struct sim_counter){ .box = find_box(server, family, place),
				      .config = { raw.config, raw.config1 },
				      .read_format = raw.read_format,
				      .on = !raw.disabled,
				      .on_thread = pid != -1 && !on_cgroup,
				      .pinned = raw.pinned };
	if (!box_choices(draft.box, raw.config, &draft.choices))
		return -EINVAL;
	if ((status = check_group(&draft, leader)) < 0)
		return status;
	*opened = make_counter(server, &draft, on_cgroup);
	return install(*opened, leader, &server->workload);
}

/* If a leader is closed before its members, each of them becomes a group of its own. */
void sim_counter_close(struct sim_counter *counter, const struct workload *workload)
{
	struct sim_counter *before = counter->leader;
	struct sim_pmu *box = counter->box;

	box_settle(box, workload);
	if (before == counter) {
		unlink_group(counter);
		for (struct sim_counter *member; (member = counter->next);) {
			counter->next = member->next;
			member->next = NULL;
			member->leader = member;
			link_group(member, box);
		}
	} else {
		while (before->next != counter)
			before = before->next;
		before->next = counter->next;
	}
	free(counter->flows.terms);
	free(counter);
	box_schedule(box);
}

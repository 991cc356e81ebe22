#include "backend/sim/boxes.h"

#include <errno.h>

enum { FIRST_FIXED = 16, COUNTER_LIMIT = 32, CYCLES = 0x3c, UNCORE_FIXED = 0xff };

/* This tracks which event has which counter while groups are put on a PMU. */
struct assignment {
	const struct sim_pmu *box;
	const struct sim_counter *events[COUNTER_LIMIT]; /* NULL for another program's event */
	uint32_t choices[COUNTER_LIMIT];
	int count;
	int holder[COUNTER_LIMIT]; /* for each counter, 1 + the index of its event */
	uint32_t taken;
};

bool box_choices(const struct sim_pmu *box, uint64_t config, uint32_t *choices)
{
	const struct pmu_limits *limits = box->limits;
	uint32_t all = (1U << box->counters) - 1;
	int fixed = (int)code_rules_value(&limits->fixed, config, -1);

	*choices = 0;
	if (box->counters == 0 || code_rules_value(&limits->followers, config, -1) >= 0)
		return true;
	/* Event 0 on a core, and 0xff elsewhere, stands for a fixed counter. */
	if (box->place->kind == PLACE_CPU ? (uint8_t)config != 0 : config != UNCORE_FIXED)
		*choices = (uint32_t)code_rules_value(&limits->constraints, config, all) & all;
	if (fixed >= 0)
		*choices |= 1U << (FIRST_FIXED + fixed);
	return *choices != 0;
}

/* Finds a counter for an event, trying fixed counters first and moving other events if need be. */
static bool find_counter(struct assignment *assignment, int event, uint32_t *tried)
{
	for (uint32_t left; (left = assignment->choices[event] & ~*tried);) {
		uint32_t vacant = left & ~assignment->taken;
		int counter = 31 - __builtin_clz(vacant ? vacant : left);

		*tried |= 1U << counter;
		if (vacant || find_counter(assignment, assignment->holder[counter] - 1, tried)) {
			assignment->holder[counter] = event + 1;
			assignment->taken |= 1U << counter;
			return true;
		}
	}
	return false;
}

static bool assign(struct assignment *assignment, const struct sim_counter *event, uint32_t choices)
{
	uint32_t tried = 0;

	assignment->events[assignment->count] = event;
	assignment->choices[assignment->count] = choices;
	return find_counter(assignment, assignment->count++, &tried);
}

static bool filters_clash(const struct pmu_limits *limits, uint64_t a, uint64_t b)
{
	for (size_t i = 0; i < ARRAY_SIZE(limits->filters); i++)
		if (a & limits->filters[i] && b & limits->filters[i] &&
		    (a ^ b) & limits->filters[i])
			return true;
	return false;
}

/* Returns whether the box's shared filter and offcore registers have room for the event. */
static bool registers_allow(const struct assignment *assignment, const struct sim_counter *event)
{
	const struct pmu_limits *limits = assignment->box->limits;
	uint64_t values[COUNTER_LIMIT] = { event->config[1] };
	int count = 1;

	for (int i = 0; i < assignment->count; i++) {
		const struct sim_counter *other = assignment->events[i];
		int known = 0;

		if (!other || !other->config[1])
			continue;
		if (filters_clash(limits, event->config[1], other->config[1]))
			return false;
		while (known < count && values[known] != other->config[1])
			known++;
		if (known == count && (uint8_t)other->config[0] == (uint8_t)event->config[0])
			values[count++] = other->config[1];
	}
	return count <= code_rules_value(&limits->registers, event->config[0], COUNTER_LIMIT);
}

static bool assign_group(struct assignment *assignment, const struct sim_counter *leader)
{
	FOR_EACH_MEMBER(member, leader) {
		if (!member->choices || (!member->on && member != leader))
			continue;
		if ((member->config[1] && !registers_allow(assignment, member)) ||
		    !assign(assignment, member, member->choices))
			return false;
	}
	return true;
}

bool box_validates(const struct sim_pmu *box, const struct sim_counter *leader)
{
	struct assignment assignment = { .box = box };

	return assign_group(&assignment, leader);
}

/*
 * From Sandy Bridge to Haswell, Linux works around an erratum by using only half of the counters
 * while either sibling counts certain events. It does not check that when a group is opened.
 * Siblings multiplex out of step, so this assumes that the sibling's events are always counting.
 */
static bool breaks_halving(const struct assignment *assignment)
{
	const struct sim_pmu *box = assignment->box;
	const struct code_rules *halving = &box->limits->halving;
	int general = __builtin_popcount(assignment->taken & ((1U << FIRST_FIXED) - 1));

	for (int i = 0; box->smt && halving->count && i < assignment->count; i++)
		if (assignment->events[i] &&
		    general > code_rules_value(halving, assignment->events[i]->config[0], general))
			return true;
	if (!box->sibling)
		return false;
	FOR_EACH_GROUP(leader, box->sibling)
		FOR_EACH_MEMBER(member, leader)
			if (leader->on && !leader->lost &&
			    general > code_rules_value(halving, member->config[0], general))
				return true;
	return false;
}

static bool assign_rival(struct assignment *assignment)
{
	for (int i = 0; i < assignment->box->rival_counters && i < assignment->box->counters; i++)
		if (!assign(assignment, NULL, 1U << i))
			return false;
	return true;
}

/* Runs a group for `share` of the time, if it fits. NULL stands for the other program's group. */
static bool run_group(struct assignment *assignment, struct sim_counter *leader, double share)
{
	if (!leader)
		return assign_rival(assignment);
	if (!assign_group(assignment, leader) || breaks_halving(assignment))
		return false;
	FOR_EACH_MEMBER(member, leader)
		member->share += member->on * share;
	return true;
}

static void assign_pinned(struct assignment *assignment)
{
	const struct sim_pmu *box = assignment->box;
	uint32_t choices;

	if (box->rival == SIM_RIVAL_PINNED)
		assign_rival(assignment);
	if (box->watchdog && box_choices(box, CYCLES, &choices) &&
	    !assign(assignment, NULL, choices))
		assignment->count--;
	if (box->rival_event && box_choices(box, box->rival_event, &choices) &&
	    !assign(assignment, NULL, choices))
		assignment->count--;
	FOR_EACH_GROUP(leader, box) {
		struct assignment attempt;

		if (!leader->pinned || !leader->on || leader->lost)
			continue;
		attempt = *assignment;
		if (run_group(&attempt, leader, 1))
			*assignment = attempt;
	}
}

/* The kernel multiplexes these groups, which are not pinned, among themselves. */
struct flexible {
	struct sim_counter *groups[256];
	size_t count;
};

/* Runs the groups in order, starting at `first`, until one does not fit. */
static void run_flexible(struct assignment *assignment, const struct flexible *list, size_t first,
			 double share)
{
	for (size_t i = 0; i < list->count; i++) {
		struct assignment before = *assignment;

		if (!run_group(assignment, list->groups[(first + i) % list->count], share)) {
			*assignment = before;
			return;
		}
	}
}

/*
 * As in Linux, per-CPU groups get counters first, and per-thread groups get the rest. Instead of
 * rotating the groups over time, this gives each its average share of a whole rotation.
 */
static void schedule(struct sim_pmu *box)
{
	struct flexible of_cpu = { .count = 0 };
	struct flexible of_thread = { .count = 0 };
	struct assignment pinned = { .box = box };
	size_t rotations;

	if (box->rival == SIM_RIVAL_MULTIPLEXED && box->rival_counters > 0)
		of_cpu.groups[of_cpu.count++] = NULL;
	FOR_EACH_GROUP(leader, box) {
		struct flexible *list = leader->on_thread ? &of_thread : &of_cpu;

		FOR_EACH_MEMBER(member, leader)
			member->share = 0;
		if (leader->on && !leader->lost && !leader->pinned &&
		    list->count < ARRAY_SIZE(list->groups))
			list->groups[list->count++] = leader;
	}
	assign_pinned(&pinned);
	rotations = of_cpu.count ? of_cpu.count : 1;
	for (size_t first = 0; first < rotations; first++) {
		struct assignment assignment = pinned;

		run_flexible(&assignment, &of_cpu, first, 1 / (double)rotations);
		for (size_t i = 0; i < of_thread.count; i++) {
			struct assignment rest = assignment;

			run_flexible(&rest, &of_thread, i,
				     1 / (double)(rotations * of_thread.count));
		}
	}
}

void box_schedule(struct sim_pmu *box)
{
	schedule(box);
	if (box->sibling)
		schedule(box->sibling);
}

static double total_at(struct scaled_total total, double other, double factor)
{
	return total.sum + (other - total.mark) * factor;
}

static void total_settle(struct scaled_total *total, double other, double factor)
{
	*total = (struct scaled_total){ .sum = total_at(*total, other, factor), .mark = other };
}

static double counting(const struct sim_counter *counter)
{
	return counter->box->dead ? 0 : counter->share;
}

static bool is_enabled(const struct sim_counter *counter)
{
	return counter->on && counter->leader->on && !counter->lost;
}

static void settle(struct sim_pmu *box, const struct workload *workload)
{
	double now_ns = (double)workload->now_ns;

	FOR_EACH_GROUP(leader, box) {
		FOR_EACH_MEMBER(member, leader) {
			total_settle(&member->count, flow_sum_total(&member->flows, workload),
				     counting(member));
			total_settle(&member->enabled_ns, now_ns, is_enabled(member));
			total_settle(&member->running_ns, now_ns, member->share);
		}
	}
}

void box_settle(struct sim_pmu *box, const struct workload *workload)
{
	settle(box, workload);
	if (box->sibling)
		settle(box->sibling, workload);
}

static uint64_t count_of(const struct sim_counter *counter, const struct workload *workload)
{
	double count = total_at(counter->count, flow_sum_total(&counter->flows, workload),
				counting(counter));

	return (uint64_t)(int64_t)count + counter->error;
}

ssize_t sim_counter_read(const struct sim_counter *counter, const struct workload *workload,
			 uint64_t *words, size_t size)
{
	bool whole = counter->read_format & PERF_FORMAT_GROUP;
	bool dissolved = counter->lost && counter->box->place->kind == PLACE_CPU;
	const struct sim_counter *first = whole && !dissolved ? counter->leader : counter;
	double now_ns = (double)workload->now_ns;
	uint64_t times = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	size_t values = whole && dissolved;
	size_t length = 1;

	if (counter->pinned && is_enabled(counter) && counter->share == 0)
		return 0;
	if (whole && !dissolved)
		FOR_EACH_MEMBER(member, first)
			values++;
	if (size / sizeof(*words) < 1 + values + __builtin_popcountll(counter->read_format & times))
		return -ENOSPC;
	words[0] = whole ? values : count_of(first, workload);
	if (counter->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		words[length++] =
			(uint64_t)(total_at(first->enabled_ns, now_ns, is_enabled(first)) + 0.5);
	if (counter->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		words[length++] =
			(uint64_t)(total_at(first->running_ns, now_ns, first->share) + 0.5);
	for (; values > 0; values--, first = first->next)
		words[length++] = count_of(first, workload);
	return (ssize_t)(length * sizeof(*words));
}

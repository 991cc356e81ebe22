#include "backend/sim/boxes.h"

#include <errno.h>

enum { FIRST_FIXED = 16, COUNTER_LIMIT = 32, CYCLES = 0x3c, UNCORE_FIXED = 0xff };

/* A PMU's counters as they fill up. */
struct seating {
	const struct box *box;
	const struct sim_counter *events[COUNTER_LIMIT]; /* NULL for those of others */
	uint32_t choices[COUNTER_LIMIT];
	int count;
	int holder[COUNTER_LIMIT]; /* of each counter, from 1 */
	uint32_t taken;
};

bool box_choices(const struct box *box, uint64_t config, uint32_t *choices)
{
	const struct pmu_limits *unit = box->unit;
	uint32_t all = (1U << box->counters) - 1;
	int fixed = (int)code_rules_value(&unit->fixed, config, -1);

	*choices = 0;
	if (box->counters == 0 || code_rules_value(&unit->followers, config, -1) >= 0)
		return true;
	/* Event 0 on a core, and 0xff elsewhere, stands for a fixed counter. */
	if (box->place->kind == PLACE_CPU ? (uint8_t)config != 0 : config != UNCORE_FIXED)
		*choices = (uint32_t)code_rules_value(&unit->constraints, config, all) & all;
	if (fixed >= 0)
		*choices |= 1U << (FIRST_FIXED + fixed);
	return *choices != 0;
}

/* Finds an event a counter, fixed ones first, moving others along if that helps. */
static bool find_seat(struct seating *seating, int event, uint32_t *tried)
{
	for (uint32_t left; (left = seating->choices[event] & ~*tried);) {
		uint32_t vacant = left & ~seating->taken;
		int counter = 31 - __builtin_clz(vacant ? vacant : left);

		*tried |= 1U << counter;
		if (vacant || find_seat(seating, seating->holder[counter] - 1, tried)) {
			seating->holder[counter] = event + 1;
			seating->taken |= 1U << counter;
			return true;
		}
	}
	return false;
}

static bool seat(struct seating *seating, const struct sim_counter *event, uint32_t choices)
{
	uint32_t tried = 0;

	seating->events[seating->count] = event;
	seating->choices[seating->count] = choices;
	return find_seat(seating, seating->count++, &tried);
}

static bool filters_clash(const struct pmu_limits *unit, uint64_t a, uint64_t b)
{
	for (size_t i = 0; i < ARRAY_SIZE(unit->filters); i++)
		if (a & unit->filters[i] && b & unit->filters[i] && (a ^ b) & unit->filters[i])
			return true;
	return false;
}

/* Whether the box's shared registers can hold what the event needs too. */
static bool registers_allow(const struct seating *seating, const struct sim_counter *event)
{
	const struct pmu_limits *unit = seating->box->unit;
	uint64_t values[COUNTER_LIMIT] = { event->config[1] };
	int count = 1;

	for (int i = 0; i < seating->count; i++) {
		const struct sim_counter *other = seating->events[i];
		int known = 0;

		if (!other || !other->config[1])
			continue;
		if (filters_clash(unit, event->config[1], other->config[1]))
			return false;
		while (known < count && values[known] != other->config[1])
			known++;
		if (known == count && (uint8_t)other->config[0] == (uint8_t)event->config[0])
			values[count++] = other->config[1];
	}
	return count <= code_rules_value(&unit->registers, event->config[0], COUNTER_LIMIT);
}

static bool seat_group(struct seating *seating, const struct sim_counter *leader)
{
	FOR_EACH_MEMBER(member, leader) {
		if (!member->choices || (!member->on && member != leader))
			continue;
		if ((member->config[1] && !registers_allow(seating, member)) ||
		    !seat(seating, member, member->choices))
			return false;
	}
	return true;
}

bool box_validates(const struct box *box, const struct sim_counter *leader)
{
	struct seating seating = { .box = box };

	return seat_group(&seating, leader);
}

/*
 * The erratum workaround, which validation knows nothing of: half of the counters while either
 * sibling counts certain events. Siblings multiplex out of step, so this takes the worst case, in
 * which any such event that the sibling has enabled is on a counter.
 */
static bool breaks_halving(const struct seating *seating)
{
	const struct box *box = seating->box;
	const struct code_rules *halving = &box->unit->halving;
	int general = __builtin_popcount(seating->taken & ((1U << FIRST_FIXED) - 1));

	for (int i = 0; box->smt && halving->count && i < seating->count; i++)
		if (seating->events[i] &&
		    general > code_rules_value(halving, seating->events[i]->config[0], general))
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

static bool seat_rival(struct seating *seating)
{
	for (int i = 0; i < seating->box->rival_counters && i < seating->box->counters; i++)
		if (!seat(seating, NULL, 1U << i))
			return false;
	return true;
}

/* Puts a group on the counters, or the rival's if it is NULL, for `share` of the time. */
static bool run_group(struct seating *seating, struct sim_counter *leader, double share)
{
	if (!leader)
		return seat_rival(seating);
	if (!seat_group(seating, leader) || breaks_halving(seating))
		return false;
	FOR_EACH_MEMBER(member, leader)
		member->share += member->on * share;
	return true;
}

static void seat_pinned(struct seating *seating)
{
	const struct box *box = seating->box;
	uint32_t choices;

	if (box->rival == SIM_RIVAL_PINNED)
		seat_rival(seating);
	if (box->watchdog && box_choices(box, CYCLES, &choices) && !seat(seating, NULL, choices))
		seating->count--;
	if (box->rival_event && box_choices(box, box->rival_event, &choices) &&
	    !seat(seating, NULL, choices))
		seating->count--;
	FOR_EACH_GROUP(leader, box) {
		struct seating trial;

		if (!leader->pinned || !leader->on || leader->lost)
			continue;
		trial = *seating;
		if (run_group(&trial, leader, 1))
			*seating = trial;
	}
}

/* Groups that the kernel multiplexes among themselves. */
struct flexible {
	struct sim_counter *groups[256];
	size_t count;
};

/* Takes the groups in order, from `first`, until one does not fit. */
static void run_flexible(struct seating *seating, const struct flexible *list, size_t first,
			 double share)
{
	for (size_t i = 0; i < list->count; i++) {
		struct seating before = *seating;

		if (!run_group(seating, list->groups[(first + i) % list->count], share)) {
			*seating = before;
			return;
		}
	}
}

/*
 * The kernel rotates the CPU's list of groups, and the running thread's. The thread's groups get
 * only what the CPU's leave. Every group gets at once the share that a whole rotation would give.
 */
static void schedule(struct box *box)
{
	struct flexible of_cpu = { .count = 0 };
	struct flexible of_thread = { .count = 0 };
	struct seating pinned = { .box = box };
	size_t turns;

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
	seat_pinned(&pinned);
	turns = of_cpu.count ? of_cpu.count : 1;
	for (size_t first = 0; first < turns; first++) {
		struct seating seating = pinned;

		run_flexible(&seating, &of_cpu, first, 1 / (double)turns);
		for (size_t i = 0; i < of_thread.count; i++) {
			struct seating rest = seating;

			run_flexible(&rest, &of_thread, i, 1 / (double)(turns * of_thread.count));
		}
	}
}

void box_schedule(struct box *box)
{
	schedule(box);
	if (box->sibling)
		schedule(box->sibling);
}

static double tally_at(struct tally tally, double other, double factor)
{
	return tally.sum + (other - tally.mark) * factor;
}

static void tally_settle(struct tally *tally, double other, double factor)
{
	*tally = (struct tally){ .sum = tally_at(*tally, other, factor), .mark = other };
}

static double counting(const struct sim_counter *counter)
{
	return counter->box->dead ? 0 : counter->share;
}

static bool is_enabled(const struct sim_counter *counter)
{
	return counter->on && counter->leader->on && !counter->lost;
}

static void settle(struct box *box, const struct workload *workload)
{
	double now_ns = (double)workload->now_ns;

	FOR_EACH_GROUP(leader, box) {
		FOR_EACH_MEMBER(member, leader) {
			tally_settle(&member->count, probe_total(&member->probe, workload),
				     counting(member));
			tally_settle(&member->enabled_ns, now_ns, is_enabled(member));
			tally_settle(&member->running_ns, now_ns, member->share);
		}
	}
}

void box_settle(struct box *box, const struct workload *workload)
{
	settle(box, workload);
	if (box->sibling)
		settle(box->sibling, workload);
}

static uint64_t count_of(const struct sim_counter *counter, const struct workload *workload)
{
	double count =
		tally_at(counter->count, probe_total(&counter->probe, workload), counting(counter));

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
			(uint64_t)(tally_at(first->enabled_ns, now_ns, is_enabled(first)) + 0.5);
	if (counter->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		words[length++] =
			(uint64_t)(tally_at(first->running_ns, now_ns, first->share) + 0.5);
	for (; values > 0; values--, first = first->next)
		words[length++] = count_of(first, workload);
	return (ssize_t)(length * sizeof(*words));
}

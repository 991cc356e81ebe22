/* This follows the kernel's x86_schedule_events(), and adds limits that perf_event_open misses. */
#include "backend/plan/constraints.h"

#include <sys/param.h>

enum {
	FIRST_FIXED = 32, /* bit of fixed counter 0 in a mask of counters */
	CLAIM_LIMIT = 64,
	ANY_THREAD = 1 << 21,
	RAW_CYCLES = 0x003c,
	RAW_INSTRUCTIONS = 0x00c0,
	RAW_REF_CYCLES = 0x0300,
	RAW_UNCONSTRAINED = 0x00c4,
};

/* Returns an event's raw code. perf's generic events are scheduled as their raw equivalents. */
static uint64_t raw_config(const struct encoding *encoding)
{
	if (encoding->type == ENCODING_RAW)
		return encoding->config[0];
	if (encoding->type != ENCODING_HARDWARE)
		return RAW_UNCONSTRAINED;
	switch (encoding->config[0]) {
	case PERF_COUNT_HW_CPU_CYCLES:
		return RAW_CYCLES;
	case PERF_COUNT_HW_INSTRUCTIONS:
		return RAW_INSTRUCTIONS;
	case PERF_COUNT_HW_REF_CPU_CYCLES:
		return RAW_REF_CYCLES;
	default:
		return RAW_UNCONSTRAINED;
	}
}

bool required_leader(const struct pmu_limits *limits, const struct encoding *event,
		     struct encoding *leader)
{
	*leader = *event;
	leader->config[0] = (uint64_t)code_rules_value(&limits->followers, raw_config(event), 0);
	leader->counters = 0;
	return leader->config[0] != 0;
}

int budget_leader(const struct budget *budget, size_t event)
{
	struct encoding leader;

	if (!required_leader(budget->limits, &budget->plan->events[event].encoding, &leader))
		return -1;
	return plan_find_event(budget->plan, &leader);
}

/* Returns the mask of counters that can count an event, or 0 if the event uses no counter. */
static uint64_t claim_of(const struct budget *budget, uint64_t config, uint32_t listed)
{
	const struct pmu_limits *limits = budget->limits;
	uint64_t all = (UINT64_C(1) << budget->counters) - 1;
	uint64_t general =
		all & (uint64_t)code_rules_value(&limits->constraints, config, (double)all);
	int fixed = (int)code_rules_value(&limits->fixed, config, -1);
	unsigned int code = config & 0xff;

	if (code_rules_value(&limits->followers, config, 0) != 0)
		return 0;
	if (general & listed)
		general &= listed;
	if (fixed < 0 || (config & ~(uint64_t)ANY_THREAD) >> 16)
		return general ? general : all;
	/* Event codes 0 and 0xff only name a fixed counter; no general one can count them. */
	return UINT64_C(1) << (FIRST_FIXED + fixed) | (code == 0 || code == 0xff ? 0 : general);
}

uint32_t counters_for_event(const struct pmu_limits *limits, const struct encoding *event)
{
	const struct budget budget = { .limits = limits, .counters = limits->counters };
	uint64_t claim = claim_of(&budget, raw_config(event), event->counters);

	return claim >> FIRST_FIXED ? 0 : (uint32_t)claim;
}

unsigned int required_fixed_counter(const struct pmu_limits *limits, const struct encoding *event)
{
	const struct budget budget = { .limits = limits, .counters = limits->counters };
	struct encoding leader;
	uint64_t claim = claim_of(
		&budget, raw_config(required_leader(limits, event, &leader) ? &leader : event), 0);

	return (uint32_t)claim ? 0 : (unsigned int)(claim >> FIRST_FIXED);
}

/*
 * Assigns counters, starting with the most constrained events and preferring fixed counters.
 * Returns how many general counters that takes, or -1 if the events do not fit.
 */
static int assign(const uint64_t *claims, size_t count)
{
	uint64_t taken = 0;

	for (int choices = 1; choices <= FIRST_FIXED; choices++) {
		for (size_t i = 0; i < count; i++) {
			uint64_t open = claims[i] & ~taken;

			if (__builtin_popcountll(claims[i]) != choices)
				continue;
			if (!open)
				return -1;
			if (open >> FIRST_FIXED)
				open = open >> FIRST_FIXED << FIRST_FIXED;
			taken |= open & -open;
		}
	}
	return __builtin_popcount((uint32_t)taken);
}

/* Returns true if the event at `index` can share filters and extra registers with earlier ones. */
static bool registers_suffice(const struct budget *budget, const struct plan_counter *counters,
			      size_t index)
{
	const struct encoding *event = &budget->plan->events[counters[index].event].encoding;
	int left = (int)code_rules_value(&budget->limits->registers, event->config[0], CLAIM_LIMIT);

	for (size_t i = 0; i < index; i++) {
		const struct encoding *other = &budget->plan->events[counters[i].event].encoding;

		for (size_t j = 0; j < ARRAY_SIZE(budget->limits->filters); j++) {
			uint64_t ours = event->config[1] & budget->limits->filters[j];
			uint64_t theirs = other->config[1] & budget->limits->filters[j];

			if (ours && theirs && ours != theirs)
				return false;
		}
		left -= (other->config[0] & 0xff) == (event->config[0] & 0xff) &&
			other->config[1] != event->config[1];
	}
	return left > 0;
}

bool budget_fits(const struct budget *budget, const struct plan_counter *counters, size_t count)
{
	uint64_t claims[CLAIM_LIMIT + 3];
	int usable = budget->limit ? MIN(budget->limit, budget->counters) : budget->counters;
	size_t claim_count = 0;
	int used;

	if (budget->counters == 0 || count <= 1)
		return count <= GROUP_SIZE_LIMIT;
	if (count > CLAIM_LIMIT)
		return false;
	if (budget->watchdog)
		claims[claim_count++] = claim_of(budget, RAW_CYCLES, 0);
	if (budget->beside_ipc) {
		claims[claim_count++] = claim_of(budget, RAW_INSTRUCTIONS, 0);
		claims[claim_count++] = claim_of(budget, RAW_CYCLES, 0);
	}
	for (size_t i = 0; i < count; i++) {
		const struct encoding *event = &budget->plan->events[counters[i].event].encoding;
		uint64_t config = raw_config(event);

		if (!registers_suffice(budget, counters, i))
			return false;
		claims[claim_count++] = claim_of(budget, config, event->counters);
	}
	used = assign(claims, claim_count);
	return used == 0 || (used > 0 && used + budget->taken <= usable);
}

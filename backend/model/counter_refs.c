#include "backend/model/counter_refs.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

/* No counter adds anything like this in a second; energy, in 2^-32 J, comes nearest. */
#define ANY_LIMIT 1e14

/* The kernel may well leave a group waiting this long as it rotates them. */
#define ROTATION_NS (100 * NS_PER_MS)

#define BRIEF_SHARE 0.02F /* of an interval */

enum { MEMBER_BITS = 30, NOT_COUNTED = (1 << MEMBER_BITS) - 1 };

/* Kept small: each input of each formula has one for every box. */
struct tap {
	const struct plan_group *group;
	uint32_t place;
	uint32_t member : MEMBER_BITS; /* or NOT_COUNTED, if the box had no room for the event */
	bool with_companions : 1;
	bool takes_turns : 1;
};

/* What one box's groups counted of one event. */
struct tally {
	double count;
	double running_ns;
	double coverage;
	struct value failure; /* the result if none ran */
};

static bool group_holds(const struct plan *plan, const struct plan_group *group, size_t event,
			int port)
{
	for (size_t i = group->first; i < group->first + group->count; i++)
		if (plan->counters[i].event == event && plan->counters[i].port == port)
			return true;
	return false;
}

static void add_group(struct counter_refs *taps, const struct plan *plan,
		      const struct plan_group *group, size_t event, const size_t *companions,
		      size_t companion_count)
{
	for (size_t member = 0; member < group->count; member++) {
		const struct plan_counter *counter = &plan->counters[group->first + member];
		struct tap *tap;

		if (counter->event != event)
			continue;
		tap = APPEND(taps->items, taps->count);
		*tap = (struct tap){
			.group = group,
			.place = counter->port < 0 ? group->place : (size_t)counter->port,
			.member = member,
			.with_companions = true,
			.takes_turns = plan_group_share(group) != 1,
		};
		for (size_t i = 0; i < companion_count; i++)
			tap->with_companions &=
				group_holds(plan, group, companions[i], counter->port);
	}
}

static bool same_leaf(const struct tap *a, const struct tap *b)
{
	return a->group->box == b->group->box && a->place == b->place;
}

static int compare_taps(const void *first, const void *second)
{
	const struct tap *a = first;
	const struct tap *b = second;

	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	if (a->with_companions != b->with_companions)
		return a->with_companions ? -1 : 1;
	return (a->group > b->group) - (a->group < b->group);
}

/* Puts one box's taps, from `first` on, in order of place, and keeps the best of each place. */
static void choose(struct counter_refs *taps, size_t first)
{
	size_t end = taps->count;

	qsort(taps->items + first, end - first, sizeof(*taps->items), compare_taps);
	taps->count = first + 1;
	for (size_t i = first + 1; i < end; i++) {
		const struct tap *last = &taps->items[taps->count - 1];

		if (!same_leaf(last, &taps->items[i]) ||
		    last->with_companions == taps->items[i].with_companions)
			taps->items[taps->count++] = taps->items[i];
	}
}

/* All of a box's events are of this one's family. */
static const struct encoding *first_event(const struct plan *plan, const struct plan_group *box)
{
	return &plan->events[plan->counters[box->first].event].encoding;
}

void counter_refs_bind(struct counter_refs *taps, const struct plan *plan,
		       const struct platform *platform, size_t event, const size_t *companions,
		       size_t companion_count)
{
	const struct encoding *encoding = &plan->events[event].encoding;
	const struct pmu_family *family = machine_family(plan->machine, encoding->family);
	const struct plan_group *end = plan->groups + plan->group_count;
	const struct encoding *known = NULL;
	bool related = false;

	taps->count = 0;
	taps->is_gauge = encoding->is_gauge;
	taps->limit = family ? code_rules_value(&platform_pmu_limits(platform, family)->limits,
						encoding->config[0], ANY_LIMIT)
			     : ANY_LIMIT;
	for (const struct plan_group *group = plan->groups; group < end;) {
		const struct plan_group *box = group;
		const struct encoding *own = first_event(plan, box);
		size_t first = taps->count;

		if (own != known)
			related = strcmp(own->family, encoding->family) == 0;
		known = own;
		for (; group < end && group->box == box->box; group++)
			if (related)
				add_group(taps, plan, group, event, companions, companion_count);
		/* A box that lacks an event meant for its family leaves a hole in the sum. */
		if (taps->count > first)
			choose(taps, first);
		else if (related && encoding->box < 0 && own->box < 0)
			*APPEND(taps->items, taps->count) = (struct tap){ .group = box,
									  .place = box->place,
									  .member = NOT_COUNTED };
	}
}

void counter_refs_clear(struct counter_refs *taps)
{
	free(taps->items);
	*taps = (struct counter_refs){ 0 };
}

static struct value unavailable(enum value_cause cause)
{
	return value_none(VALUE_UNAVAILABLE, cause);
}

/*
 * Why a group that did not run has nothing to show. A thread that slept has counted nothing, and
 * one that woke too briefly for the kernel to rotate its groups must not spoil its process's sum.
 */
static struct value not_running(const struct plan_group *group, uint64_t enabled_ns, double span_ns)
{
	if (enabled_ns >= ROTATION_NS)
		return unavailable(CAUSE_NEVER_RAN);
	if (group->per_task && (double)enabled_ns <= BRIEF_SHARE * span_ns)
		return (struct value){ .state = VALUE_OK,
				       .coverage = enabled_ns ? 1 - BRIEF_SHARE : 1 };
	if (enabled_ns == 0 && plan_group_share(group) == 1)
		return unavailable(CAUSE_UNREAD);
	return value_none(VALUE_PENDING, CAUSE_NONE);
}

static void tally_tap(struct tally *tally, const struct tap *tap, struct span span, bool level)
{
	const struct plan_group *group = tap->group;
	const uint64_t *before = span.before->words + group->offset;
	const uint64_t *after = span.after->words + group->offset;
	uint64_t enabled_ns = after[READING_ENABLED_NS] - before[READING_ENABLED_NS];
	uint64_t running_ns = after[READING_RUNNING_NS] - before[READING_RUNNING_NS];
	size_t word = READING_VALUES + tap->member;
	double span_ns = (double)(span.after->monotonic_ns - span.before->monotonic_ns);
	double share = (double)running_ns / (double)enabled_ns;

	if (tap->member == NOT_COUNTED) {
		tally->failure = value_none(VALUE_OFF, CAUSE_NONE);
	} else if (after[READING_COUNT] == READING_REFUSED) {
		tally->failure = unavailable(CAUSE_REFUSED);
	} else if (after[READING_COUNT] != group->count || before[READING_COUNT] != group->count) {
		tally->failure = unavailable(CAUSE_UNREAD);
	} else if (level) {
		tally->failure = value_of((double)after[word]);
	} else if (after[word] < before[word] || (int64_t)(enabled_ns | running_ns) < 0) {
		tally->failure = unavailable(CAUSE_BACKWARDS);
	} else if (running_ns == 0 || enabled_ns == 0) {
		tally->failure = not_running(group, enabled_ns, span_ns);
	} else {
		tally->count += (double)(after[word] - before[word]);
		/* A task's times stop while it sleeps, so its rate is over its time awake. */
		tally->running_ns += group->per_task ? share * span_ns : (double)running_ns;
		tally->coverage += tap->takes_turns ? (double)running_ns / span_ns : share;
	}
}

bool counter_refs_next(const struct counter_refs *taps, struct span span, size_t *cursor,
		       struct box_rate *leaf)
{
	const struct tap *first;
	struct tally tally = { 0 };

	if (*cursor == taps->count)
		return false;
	first = &taps->items[*cursor];
	while (*cursor < taps->count && same_leaf(first, &taps->items[*cursor]))
		tally_tap(&tally, &taps->items[(*cursor)++], span, taps->is_gauge);
	leaf->place = &span.after->plan->machine->places[first->place];
	leaf->narrowed = first->place != first->group->place;
	leaf->value = tally.failure;
	if (tally.running_ns > 0) {
		leaf->value = value_of(tally.count / tally.running_ns * (double)NS_PER_S);
		/* Groups that the kernel rotates lose a moment at each switch. */
		leaf->value.coverage = tally.coverage > 0.9995 ? 1 : (float)tally.coverage;
		if (leaf->value.number > taps->limit)
			leaf->value = unavailable(CAUSE_IMPOSSIBLE);
	}
	return true;
}

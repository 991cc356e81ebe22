#include "backend/model/counter_refs.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"

/* No counter rises this much per second. Energy, in units of 2^-32 J, comes closest. */
#define DEFAULT_RATE_LIMIT 1e14

/* When the kernel multiplexes groups, it may leave one waiting for this long. */
#define ROTATION_NS (100 * NS_PER_MS)

/* A thread that was awake for less than this share of an interval may count as asleep. */
#define BRIEF_SHARE 0.02F

enum { MEMBER_BITS = 30, NOT_COUNTED = (1 << MEMBER_BITS) - 1 };

/* This struct is packed tightly, because each input of each formula has one for every box. */
struct counter_ref {
	const struct plan_group *group;
	uint32_t place;
	uint32_t member : MEMBER_BITS; /* or NOT_COUNTED, if the box had no room for the event */
	bool with_companions : 1;
	bool multiplexed : 1;
};

/* This sums the counts of one event over one box's groups. */
struct scaled_count {
	double count;
	double running_ns;
	double coverage;
	double enabled_share; /* share of the interval for which multiplexed groups were enabled */
	double planned_share; /* share that the plan gives them */
	struct value failure; /* the result if no group ran */
};

static bool group_holds(const struct plan *plan, const struct plan_group *group, size_t event,
			int port)
{
	for (size_t i = group->first; i < group->first + group->count; i++)
		if (plan->counters[i].event == event && plan->counters[i].port == port)
			return true;
	return false;
}

static void add_group(struct counter_refs *refs, const struct plan *plan,
		      const struct plan_group *group, size_t event, const size_t *companions,
		      size_t companion_count)
{
	for (size_t member = 0; member < group->count; member++) {
		const struct plan_counter *counter = &plan->counters[group->first + member];
		struct counter_ref *ref;

		if (counter->event != event)
			continue;
		ref = APPEND(refs->items, refs->count);
		*ref = (struct counter_ref){
			.group = group,
			.place = counter->port < 0 ? group->place : (size_t)counter->port,
			.member = member,
			.with_companions = true,
			.multiplexed = plan_group_share(group) != 1,
		};
		for (size_t i = 0; i < companion_count; i++)
			ref->with_companions &=
				group_holds(plan, group, companions[i], counter->port);
	}
}

static bool same_box_and_place(const struct counter_ref *a, const struct counter_ref *b)
{
	return a->group->box == b->group->box && a->place == b->place;
}

static int compare_refs(const void *first, const void *second)
{
	const struct counter_ref *a = first;
	const struct counter_ref *b = second;

	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	if (a->with_companions != b->with_companions)
		return a->with_companions ? -1 : 1;
	return (a->group > b->group) - (a->group < b->group);
}

/* Sorts one box's counters from `first` on, and prefers groups that hold all the companions. */
static void keep_best_groups(struct counter_refs *refs, size_t first)
{
	size_t end = refs->count;

	qsort(refs->items + first, end - first, sizeof(*refs->items), compare_refs);
	refs->count = first + 1;
	for (size_t i = first + 1; i < end; i++) {
		const struct counter_ref *last = &refs->items[refs->count - 1];

		if (!same_box_and_place(last, &refs->items[i]) ||
		    last->with_companions == refs->items[i].with_companions)
			refs->items[refs->count++] = refs->items[i];
	}
}

void counter_refs_bind(struct counter_refs *refs, const struct plan *plan,
		       const struct platform *platform, size_t event, const size_t *companions,
		       size_t companion_count)
{
	const struct encoding *encoding = &plan->events[event].encoding;
	const struct pmu_family *family = machine_family(plan->machine, encoding->family);
	const struct plan_group *end = plan->groups + plan->group_count;
	const struct encoding *known = NULL;
	bool related = false;

	refs->count = 0;
	refs->is_gauge = encoding->is_gauge;
	refs->limit = family ? code_rules_value(&platform_pmu_limits(platform, family)->limits,
						encoding->config[0], DEFAULT_RATE_LIMIT)
			     : DEFAULT_RATE_LIMIT;
	for (const struct plan_group *group = plan->groups; group < end;) {
		const struct plan_group *box = group;
		/* All events of a box belong to one PMU family, so the first identifies it. */
		const struct encoding *own =
			&plan->events[plan->counters[box->first].event].encoding;
		size_t first = refs->count;

		if (own != known)
			related = strcmp(own->family, encoding->family) == 0;
		known = own;
		for (; group < end && group->box == box->box; group++)
			if (related)
				add_group(refs, plan, group, event, companions, companion_count);
		/* If a box of the family lacks the event, the sum must show as incomplete. */
		if (refs->count > first)
			keep_best_groups(refs, first);
		else if (related && encoding->box < 0 && own->box < 0)
			*APPEND(refs->items, refs->count) = (struct counter_ref){
				.group = box, .place = box->place, .member = NOT_COUNTED
			};
	}
}

void counter_refs_clear(struct counter_refs *refs)
{
	free(refs->items);
	*refs = (struct counter_refs){ 0 };
}

bool counter_refs_equal(const struct counter_refs *a, const struct counter_refs *b)
{
	bool equal = a->count == b->count;

	for (size_t i = 0; equal && i < a->count; i++)
		equal = a->items[i].group == b->items[i].group &&
			a->items[i].member == b->items[i].member;
	return equal;
}

static struct value unavailable(enum value_cause cause)
{
	return value_none(VALUE_UNAVAILABLE, cause);
}

/*
 * Returns the value of a group that did not run. A thread that slept has counted 0. A thread that
 * woke too briefly for the kernel to schedule this group must not invalidate its process's sum.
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

static void add_count(struct scaled_count *sum, const struct counter_ref *ref, struct span span,
		      bool is_gauge)
{
	const struct plan_group *group = ref->group;
	const uint64_t *before = span.before->words + group->offset;
	const uint64_t *after = span.after->words + group->offset;
	uint64_t enabled_ns = after[READING_ENABLED_NS] - before[READING_ENABLED_NS];
	uint64_t running_ns = after[READING_RUNNING_NS] - before[READING_RUNNING_NS];
	size_t word = READING_VALUES + ref->member;
	double span_ns = (double)(span.after->monotonic_ns - span.before->monotonic_ns);
	double share = (double)running_ns / (double)enabled_ns;

	if (ref->member == NOT_COUNTED) {
		sum->failure = value_none(VALUE_OFF, CAUSE_NONE);
	} else if (after[READING_COUNT] == READING_OPEN_FAILED) {
		sum->failure = unavailable(CAUSE_REFUSED);
	} else if (after[READING_COUNT] != group->count || before[READING_COUNT] != group->count) {
		sum->failure = unavailable(CAUSE_UNREAD);
	} else if (is_gauge) {
		sum->failure = value_of((double)after[word]);
	} else if (after[word] < before[word] || (int64_t)(enabled_ns | running_ns) < 0) {
		sum->failure = unavailable(CAUSE_BACKWARDS);
	} else if (running_ns == 0 || enabled_ns == 0) {
		sum->failure = not_running(group, enabled_ns, span_ns);
	} else {
		sum->count += (double)(after[word] - before[word]);
		/* A task's times stop while it sleeps, so scale by the share that the group ran. */
		sum->running_ns += group->per_task ? share * span_ns : (double)running_ns;
		sum->coverage += ref->multiplexed ? (double)running_ns / span_ns : share;
		if (ref->multiplexed) {
			sum->enabled_share += (double)enabled_ns / span_ns;
			sum->planned_share += plan_group_share(group);
		}
	}
}

static struct scaled_count add_counts(const struct counter_ref *first,
				      const struct counter_ref *end, struct span span,
				      bool is_gauge)
{
	struct scaled_count sum = { 0 };

	for (const struct counter_ref *ref = first; ref < end; ref++)
		add_count(&sum, ref, span, is_gauge);
	/* An event that counts in every mux slot misses only the moments of the switches. */
	if (sum.planned_share > 0.999)
		sum.coverage /= sum.enabled_share;
	return sum;
}

void span_keep_last_runs(struct span span, struct snapshot *before_last_run)
{
	const struct plan *plan = span.after->plan;

	if (before_last_run->plan != plan)
		snapshot_copy(before_last_run, span.before);
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		const uint64_t *before = span.before->words + group->offset;

		if (group->mux_slots > 1 && span.after->words[group->offset + READING_ENABLED_NS] !=
						    before[READING_ENABLED_NS])
			memcpy(before_last_run->words + group->offset, before,
			       (READING_VALUES + group->count) * sizeof(*before));
	}
}

bool counter_refs_next(const struct counter_refs *refs, struct span span, size_t *cursor,
		       struct box_rate *rate)
{
	const struct counter_ref *first;
	struct scaled_count sum;

	if (*cursor == refs->count)
		return false;
	first = &refs->items[*cursor];
	while (*cursor < refs->count && same_box_and_place(first, &refs->items[*cursor]))
		(*cursor)++;
	sum = add_counts(first, refs->items + *cursor, span, refs->is_gauge);
	/* If a round of multiplexing spans several intervals, a rate stands until it is renewed. */
	if (sum.running_ns == 0 && sum.failure.state == VALUE_PENDING && first->multiplexed &&
	    span.before_last_run) {
		span.before = span.before_last_run;
		sum = add_counts(first, refs->items + *cursor, span, refs->is_gauge);
		sum.coverage = 0;
	}
	rate->place = &span.after->plan->machine->places[first->place];
	rate->narrowed = first->place != first->group->place;
	rate->value = sum.failure;
	if (sum.running_ns > 0) {
		rate->value = value_of(sum.count / sum.running_ns * (double)NS_PER_S);
		/* Groups that the kernel multiplexes lose a little time at each switch. */
		rate->value.coverage = sum.coverage > 0.9995 ? 1 : (float)sum.coverage;
		if (rate->value.number > refs->limit)
			rate->value = unavailable(CAUSE_IMPOSSIBLE);
	}
	return true;
}

#include "backend/plan/grouping.h"

#include <stdlib.h>
#include <sys/param.h>

/* An `extra_time` group gets up to 3 slots, but only while the total stays within 9. */
enum { EXTRA_TIME_SLOTS = 3, EXTRA_TIME_TOTAL_LIMIT = 9 };

/* Counters that are multiplexed as one group. */
struct mux_group {
	struct counter_set set;
	bool exclusive; /* it cannot count at the same time as the always-on events */
};

struct packer {
	const struct budget *budget;
	struct counter_set always_on;
	struct mux_group *mux_groups;
	size_t mux_count;
	size_t exclusive_count;
	struct counter_set scratch;
};

static const struct counter_set nothing;

static bool holds(const struct counter_set *set, struct plan_counter counter)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->counters[i].event == counter.event &&
		    set->counters[i].port == counter.port)
			return true;
	return false;
}

void counter_set_add(struct counter_set *set, struct plan_counter counter)
{
	if (!holds(set, counter))
		*APPEND(set->counters, set->count) = counter;
}

/* Adds the counters of `more` to the set, and puts any leader that they require first. */
static void merge(const struct packer *packer, struct counter_set *set,
		  const struct counter_set *more)
{
	set->extra_time |= more->extra_time;
	for (size_t i = 0; i < more->count; i++) {
		int leader = budget_leader(packer->budget, more->counters[i].event);

		counter_set_add(set, more->counters[i]);
		if (leader < 0)
			continue;
		counter_set_add(set, (struct plan_counter){ (size_t)leader, -1 });
		for (size_t j = 1; j < set->count; j++) {
			struct plan_counter counter = set->counters[j];

			if (counter.event == (size_t)leader) {
				set->counters[j] = set->counters[0];
				set->counters[0] = counter;
			}
		}
	}
}

static bool fit_together(struct packer *packer, const struct counter_set *a,
			 const struct counter_set *b, const struct counter_set *c)
{
	if (packer->budget->counters == 0)
		return a->count + b->count + c->count <= GROUP_SIZE_LIMIT;
	packer->scratch.count = 0;
	merge(packer, &packer->scratch, a);
	merge(packer, &packer->scratch, b);
	merge(packer, &packer->scratch, c);
	return budget_fits(packer->budget, packer->scratch.counters, packer->scratch.count);
}

/* Merges the set into the group that it adds the fewest counters to. Returns false if none fits. */
static bool join_mux_group(struct packer *packer, const struct counter_set *set)
{
	struct mux_group *best = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < packer->mux_count; i++) {
		struct mux_group *muxed = &packer->mux_groups[i];
		size_t missing = 0;

		for (size_t j = 0; j < set->count; j++)
			missing += !holds(&muxed->set, set->counters[j]);
		if (missing < least &&
		    (missing == 0 ||
		     fit_together(packer, &muxed->set, set,
				  muxed->exclusive ? &nothing : &packer->always_on))) {
			best = muxed;
			least = missing;
		}
	}
	if (best)
		merge(packer, &best->set, set);
	return best != NULL;
}

static struct counter_set single(const struct counter_set *set, size_t index)
{
	return (struct counter_set){
		.counters = &set->counters[index],
		.count = 1,
		.extra_time = set->extra_time,
	};
}

/* Puts the set in an existing or a new group. A set too large for any group is split up. */
static void place_set(struct packer *packer, const struct counter_set *set)
{
	bool beside, exclusive;

	if (join_mux_group(packer, set))
		return;
	beside = fit_together(packer, &packer->always_on, set, &nothing);
	exclusive = !beside && set->extra_time;
	/* A set is exclusive if even one of its counters conflicts with the always-on ones. */
	for (size_t i = 0; !beside && !exclusive && packer->always_on.count > 0 && i < set->count;
	     i++) {
		struct counter_set one = single(set, i);

		exclusive = !fit_together(packer, &packer->always_on, &one, &nothing);
	}
	if (beside || set->count == 1 ||
	    (exclusive && fit_together(packer, set, &nothing, &nothing))) {
		/* Always-on events keep most of the time, so n exclusive groups take 2n+1 slots. */
		size_t exclusive_count = packer->exclusive_count + exclusive;

		if (MAX(packer->mux_count + 1, 2 * exclusive_count + 1) > MUX_SLOT_LIMIT)
			return;
		APPEND(packer->mux_groups, packer->mux_count)->exclusive = exclusive;
		merge(packer, &packer->mux_groups[packer->mux_count - 1].set, set);
		packer->exclusive_count = exclusive_count;
		return;
	}
	for (size_t i = 0; i < set->count; i++) {
		struct counter_set one = single(set, i);

		place_set(packer, &one);
	}
}

/* Packs the counters that are not already always on. Optional ones never get a new group. */
static void pack(struct packer *packer, const struct counter_set *requested)
{
	struct counter_set rest = { .extra_time = requested->extra_time };

	for (size_t i = 0; i < requested->count; i++)
		if (!holds(&packer->always_on, requested->counters[i]))
			counter_set_add(&rest, requested->counters[i]);
	if (rest.count > 0 && !requested->optional)
		place_set(packer, &rest);
	else if (rest.count > 0 && packer->mux_count > 0)
		join_mux_group(packer, &rest);
	else if (rest.count > 0 && fit_together(packer, &packer->always_on, &rest, &nothing))
		merge(packer, &packer->always_on, &rest);
	free(rest.counters);
}

/* Returns a mask of the slots from `first` up to, but not including, `end`. */
static uint64_t slot_bits(size_t first, size_t end)
{
	return end > first ? UINT64_MAX >> (64 - (end - first)) << first : 0;
}

static void add_group(const struct packer *packer, struct layout *layout,
		      const struct counter_set *a, const struct counter_set *b, uint64_t mux_mask)
{
	struct counter_set *group = APPEND(layout->groups, layout->count);

	merge(packer, group, a);
	merge(packer, group, b);
	group->mux_mask = mux_mask;
}

/* How many shares of the time the multiplexed groups get. */
struct shares {
	const struct mux_group *longer; /* the group that gets extra time, or NULL */
	size_t extra;			/* its additional shares */
	size_t beside;			/* shares of groups that run beside the always-on events */
	size_t exclusive;		/* shares of groups that displace the always-on events */
};

static size_t always_on_slots(struct shares shares)
{
	return MAX(shares.beside, shares.exclusive + 1);
}

/* The first `extra_time` group grows until it has as much time as all the others together. */
static struct shares count_shares(const struct packer *packer)
{
	struct shares shares = { .beside = packer->mux_count - packer->exclusive_count,
				 .exclusive = packer->exclusive_count };

	for (size_t i = 0; i < packer->mux_count && !shares.longer; i++)
		if (packer->mux_groups[i].set.extra_time)
			shares.longer = &packer->mux_groups[i];
	while (shares.longer && shares.extra + 1 < MIN(packer->mux_count - 1, EXTRA_TIME_SLOTS)) {
		struct shares more = shares;

		more.extra++;
		more.exclusive += shares.longer->exclusive;
		more.beside += !shares.longer->exclusive;
		if (always_on_slots(more) + more.exclusive > EXTRA_TIME_TOTAL_LIMIT)
			break;
		shares = more;
	}
	return shares;
}

static void share_slots(const struct packer *packer, struct layout *layout)
{
	struct shares shares = count_shares(packer);
	size_t shared = always_on_slots(shares);
	size_t next_exclusive = shared;
	size_t given = 0;

	layout->slots = (int)(shared + shares.exclusive);
	if (shares.beside != 1 && packer->always_on.count > 0)
		add_group(packer, layout, &packer->always_on, &nothing, slot_bits(0, shared));
	for (size_t i = 0; i < packer->mux_count; i++) {
		const struct mux_group *muxed = &packer->mux_groups[i];
		size_t own = 1 + (muxed == shares.longer ? shares.extra : 0);

		if (muxed->exclusive || shares.beside == 0) {
			add_group(packer, layout, &muxed->set, &nothing,
				  slot_bits(next_exclusive, next_exclusive + own));
			next_exclusive += own;
			continue;
		}
		add_group(packer, layout, shares.beside == 1 ? &packer->always_on : &nothing,
			  &muxed->set,
			  slot_bits(given * shared / shares.beside,
				    (given + own) * shared / shares.beside));
		given += own;
	}
}

static int general_choices(const struct budget *budget, struct plan_counter counter)
{
	return __builtin_popcount(
		counters_for_event(budget->limits, &budget->plan->events[counter.event].encoding));
}

/*
 * The kernel gives events that it takes to be unconstrained the lowest free counters, in group
 * order. It lacks some of Intel's constraints, and all of them if it is older than the CPU, so the
 * events with the fewest choices go first. The sort is stable, which keeps the slots leader first.
 */
static void sort_by_constraint(const struct budget *budget, struct counter_set *group)
{
	for (size_t i = 1; i < group->count; i++) {
		struct plan_counter counter = group->counters[i];
		int choices = general_choices(budget, counter);
		size_t at = i;

		for (; at > 0 && general_choices(budget, group->counters[at - 1]) > choices; at--)
			group->counters[at] = group->counters[at - 1];
		group->counters[at] = counter;
	}
}

static struct layout pack_all(const struct budget *budget, const struct counter_set *requested,
			      size_t count, enum mux_method method)
{
	struct packer packer = { .budget = budget };
	struct layout layout = { .slots = 1 };
	size_t largest = 0;

	for (size_t i = 0; i < count; i++) {
		if (requested[i].always_on &&
		    fit_together(&packer, &packer.always_on, &requested[i], &nothing))
			merge(&packer, &packer.always_on, &requested[i]);
		largest = MAX(largest, requested[i].count);
	}
	/* Large sets go first, so that small ones find their events in them or fill the gaps. */
	for (size_t size = largest; size > 0; size--)
		for (size_t i = 0; i < count; i++)
			if (requested[i].count == size && !requested[i].optional)
				pack(&packer, &requested[i]);
	for (size_t i = 0; i < count; i++)
		if (requested[i].optional)
			pack(&packer, &requested[i]);
	if (method == MUX_BESIDE_ALWAYS_ON) {
		share_slots(&packer, &layout);
	} else {
		if (packer.mux_count == packer.exclusive_count && packer.always_on.count > 0)
			add_group(&packer, &layout, &packer.always_on, &nothing, 1);
		for (size_t i = 0; i < packer.mux_count; i++)
			add_group(&packer, &layout,
				  packer.mux_groups[i].exclusive ? &nothing : &packer.always_on,
				  &packer.mux_groups[i].set, 1);
		for (size_t i = 0; budget->counters > 0 && i < layout.count; i++)
			sort_by_constraint(budget, &layout.groups[i]);
	}
	for (size_t i = 0; method == MUX_WHOLE_GROUPS && i < layout.count; i++) {
		layout.groups[i].mux_mask = slot_bits(i, i + 1);
		layout.slots = (int)layout.count;
	}
	for (size_t i = 0; i < packer.mux_count; i++)
		free(packer.mux_groups[i].set.counters);
	free(packer.mux_groups);
	free(packer.always_on.counters);
	free(packer.scratch.counters);
	return layout;
}

/* Moves the counters that require a fixed counter in `mask` from one set to the other. */
static void move_fixed(const struct budget *budget, unsigned int mask, struct counter_set *from,
		       struct counter_set *to)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->count; i++) {
		struct plan_counter counter = from->counters[i];
		const struct encoding *event = &budget->plan->events[counter.event].encoding;

		if (required_fixed_counter(budget->limits, event) & mask)
			counter_set_add(to, counter);
		else
			from->counters[kept++] = counter;
	}
	from->count = kept;
}

struct layout layout_make(const struct budget *budget, const struct counter_set *requested,
			  size_t count, enum mux_method method)
{
	const struct packer packer = { .budget = budget };
	struct counter_set *rest = xcalloc(count, sizeof(*rest));
	struct counter_set apart = { 0 };
	struct layout layout;

	for (size_t i = 0; i < count; i++) {
		rest[i] = requested[i];
		rest[i].counters = xmemdup(requested[i].counters,
					   requested[i].count * sizeof(*requested[i].counters));
		if (budget->contended)
			move_fixed(budget, budget->contended, &rest[i], &apart);
	}
	layout = pack_all(budget, rest, count, method);
	for (unsigned int fixed = 1; apart.count > 0; fixed <<= 1) {
		struct counter_set group = { 0 };

		move_fixed(budget, fixed, &apart, &group);
		/* Every CPU keeps a group, or sums would not notice that it is missing. */
		if (group.count > 0 && (!(budget->held & fixed) || layout.count == 0))
			add_group(&packer, &layout, &group, &nothing,
				  slot_bits(0, (size_t)layout.slots));
		free(group.counters);
	}
	for (size_t i = 0; i < count; i++)
		free(rest[i].counters);
	free(rest);
	free(apart.counters);
	return layout;
}

void layout_clear(struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++)
		free(layout->groups[i].counters);
	free(layout->groups);
	*layout = (struct layout){ 0 };
}

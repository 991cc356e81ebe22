#include "backend/plan/grouping.h"

#include <stdlib.h>
#include <sys/param.h>

/* A turn is not made longer if that leaves the others a tenth of the time or less. */
enum { LONG_TURN_SLICE_LIMIT = 9, LONG_TURN_SHARES = 3 };

struct turn {
	struct bundle bundle;
	bool exclusive; /* cannot count beside the headline events */
};

struct packer {
	const struct budget *budget;
	struct bundle always_on;
	struct turn *turns;
	size_t turn_count;
	size_t exclusive_count;
	struct bundle trial;
};

static const struct bundle nothing;

static bool holds(const struct bundle *bundle, struct plan_counter counter)
{
	for (size_t i = 0; i < bundle->count; i++)
		if (bundle->counters[i].event == counter.event &&
		    bundle->counters[i].port == counter.port)
			return true;
	return false;
}

void bundle_add(struct bundle *bundle, struct plan_counter counter)
{
	if (!holds(bundle, counter))
		*APPEND(bundle->counters, bundle->count) = counter;
}

static void move_to_front(struct bundle *bundle, size_t event)
{
	for (size_t i = 1; i < bundle->count; i++) {
		struct plan_counter counter = bundle->counters[i];

		if (counter.event == event) {
			bundle->counters[i] = bundle->counters[0];
			bundle->counters[0] = counter;
		}
	}
}

/* Adds the counters of `more`, and in front any leader that they need. */
static void merge(const struct packer *packer, struct bundle *bundle, const struct bundle *more)
{
	bundle->extra_time |= more->extra_time;
	for (size_t i = 0; i < more->count; i++) {
		int leader = budget_leader(packer->budget, more->counters[i].event);

		bundle_add(bundle, more->counters[i]);
		if (leader >= 0) {
			bundle_add(bundle, (struct plan_counter){ (size_t)leader, -1 });
			move_to_front(bundle, (size_t)leader);
		}
	}
}

static bool fit_together(struct packer *packer, const struct bundle *a, const struct bundle *b,
			 const struct bundle *c)
{
	if (packer->budget->counters == 0)
		return a->count + b->count + c->count <= GROUP_SIZE_LIMIT;
	packer->trial.count = 0;
	merge(packer, &packer->trial, a);
	merge(packer, &packer->trial, b);
	merge(packer, &packer->trial, c);
	return budget_fits(packer->budget, packer->trial.counters, packer->trial.count);
}

static size_t missing_from(const struct bundle *bundle, const struct bundle *wanted)
{
	size_t missing = 0;

	for (size_t i = 0; i < wanted->count; i++)
		missing += !holds(bundle, wanted->counters[i]);
	return missing;
}

/* Into the turn that it adds least to. */
static bool join_turn(struct packer *packer, const struct bundle *bundle)
{
	struct turn *best = NULL;
	size_t least = SIZE_MAX;

	for (size_t i = 0; i < packer->turn_count; i++) {
		struct turn *turn = &packer->turns[i];
		size_t missing = missing_from(&turn->bundle, bundle);

		if (missing < least &&
		    (missing == 0 ||
		     fit_together(packer, &turn->bundle, bundle,
				  turn->exclusive ? &nothing : &packer->always_on))) {
			best = turn;
			least = missing;
		}
	}
	if (best)
		merge(packer, &best->bundle, bundle);
	return best != NULL;
}

/* The headline events keep more than half of the time: one slice more than is taken from them. */
static void add_turn(struct packer *packer, const struct bundle *bundle, bool exclusive)
{
	size_t exclusive_count = packer->exclusive_count + exclusive;
	struct turn *turn;

	if (MAX(packer->turn_count + 1, 2 * exclusive_count + 1) > MUX_SLOT_LIMIT)
		return;
	turn = APPEND(packer->turns, packer->turn_count);
	turn->exclusive = exclusive;
	packer->exclusive_count = exclusive_count;
	merge(packer, &turn->bundle, bundle);
}

static struct bundle single(const struct bundle *bundle, size_t index)
{
	return (struct bundle){
		.counters = &bundle->counters[index],
		.count = 1,
		.extra_time = bundle->extra_time,
	};
}

/* Whether one of its counters, even alone, needs what the headline events hold. */
static bool displaces_always_on(struct packer *packer, const struct bundle *bundle)
{
	for (size_t i = 0; i < bundle->count && packer->always_on.count > 0; i++) {
		struct bundle one = single(bundle, i);

		if (!fit_together(packer, &packer->always_on, &one, &nothing))
			return true;
	}
	return false;
}

static void place(struct packer *packer, const struct bundle *bundle)
{
	bool beside, exclusive;

	if (join_turn(packer, bundle))
		return;
	beside = fit_together(packer, &packer->always_on, bundle, &nothing);
	exclusive = !beside && (bundle->extra_time || displaces_always_on(packer, bundle));
	if (beside || bundle->count == 1 ||
	    (exclusive && fit_together(packer, bundle, &nothing, &nothing))) {
		add_turn(packer, bundle, exclusive);
		return;
	}
	for (size_t i = 0; i < bundle->count; i++) {
		struct bundle one = single(bundle, i);

		place(packer, &one);
	}
}

static void pack(struct packer *packer, const struct bundle *wanted)
{
	struct bundle rest = { .extra_time = wanted->extra_time };

	for (size_t i = 0; i < wanted->count; i++)
		if (!holds(&packer->always_on, wanted->counters[i]))
			bundle_add(&rest, wanted->counters[i]);
	if (rest.count > 0 && !wanted->optional)
		place(packer, &rest);
	else if (rest.count > 0 && packer->turn_count > 0)
		join_turn(packer, &rest);
	else if (rest.count > 0 && fit_together(packer, &packer->always_on, &rest, &nothing))
		merge(packer, &packer->always_on, &rest);
	free(rest.counters);
}

static uint64_t bits_below(size_t end)
{
	return end < 64 ? (UINT64_C(1) << end) - 1 : UINT64_MAX;
}

static uint64_t slice_bits(size_t first, size_t end)
{
	return bits_below(end) & ~bits_below(first);
}

static void add_group(const struct packer *packer, struct layout *layout, const struct bundle *a,
		      const struct bundle *b, uint64_t turns)
{
	struct bundle *group = APPEND(layout->groups, layout->count);

	merge(packer, group, a);
	merge(packer, group, b);
	group->turns = turns;
}

/* How many shares of the time the turns take, beside the headline events and without them. */
struct shares {
	const struct turn *longer; /* or NULL */
	size_t extra;		   /* that it gets */
	size_t beside;
	size_t exclusive;
};

static size_t always_on_slices(struct shares shares)
{
	return MAX(shares.beside, shares.exclusive + 1);
}

/* The first long turn grows to as much as all the others have together. */
static struct shares count_shares(const struct packer *packer)
{
	struct shares shares = { .beside = packer->turn_count - packer->exclusive_count,
				 .exclusive = packer->exclusive_count };

	for (size_t i = 0; i < packer->turn_count && !shares.longer; i++)
		if (packer->turns[i].bundle.extra_time)
			shares.longer = &packer->turns[i];
	while (shares.longer && shares.extra + 1 < MIN(packer->turn_count - 1, LONG_TURN_SHARES)) {
		struct shares more = shares;

		more.extra++;
		more.exclusive += shares.longer->exclusive;
		more.beside += !shares.longer->exclusive;
		if (always_on_slices(more) + more.exclusive > LONG_TURN_SLICE_LIMIT)
			break;
		shares = more;
	}
	return shares;
}

static void share_slices(const struct packer *packer, struct layout *layout)
{
	struct shares shares = count_shares(packer);
	size_t shared = always_on_slices(shares);
	size_t next_exclusive = shared;
	size_t given = 0;

	layout->slices = (int)(shared + shares.exclusive);
	if (shares.beside != 1 && packer->always_on.count > 0)
		add_group(packer, layout, &packer->always_on, &nothing, slice_bits(0, shared));
	for (size_t i = 0; i < packer->turn_count; i++) {
		const struct turn *turn = &packer->turns[i];
		size_t own = 1 + (turn == shares.longer ? shares.extra : 0);

		if (turn->exclusive || shares.beside == 0) {
			add_group(packer, layout, &turn->bundle, &nothing,
				  slice_bits(next_exclusive, next_exclusive + own));
			next_exclusive += own;
			continue;
		}
		add_group(packer, layout, shares.beside == 1 ? &packer->always_on : &nothing,
			  &turn->bundle,
			  slice_bits(given * shared / shares.beside,
				     (given + own) * shared / shares.beside));
		given += own;
	}
}

static int general_choices(const struct budget *budget, struct plan_counter counter)
{
	return __builtin_popcount(
		counters_for_event(budget->unit, &budget->plan->events[counter.event].encoding));
}

/*
 * The kernel gives events that it takes to be unconstrained the lowest free counters, in group
 * order. It lacks some of Intel's constraints, and all of them if it is older than the CPU, so the
 * events with the fewest choices go first. The sort is stable, which keeps the slots leader first.
 */
static void sort_by_constraint(const struct budget *budget, struct bundle *group)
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

static void leave_to_kernel(const struct packer *packer, struct layout *layout)
{
	if (packer->turn_count == packer->exclusive_count && packer->always_on.count > 0)
		add_group(packer, layout, &packer->always_on, &nothing, 1);
	for (size_t i = 0; i < packer->turn_count; i++)
		add_group(packer, layout,
			  packer->turns[i].exclusive ? &nothing : &packer->always_on,
			  &packer->turns[i].bundle, 1);
	for (size_t i = 0; packer->budget->counters > 0 && i < layout->count; i++)
		sort_by_constraint(packer->budget, &layout->groups[i]);
}

static struct layout pack_all(const struct budget *budget, const struct bundle *wanted,
			      size_t count, bool own_turns)
{
	struct packer packer = { .budget = budget };
	struct layout layout = { .slices = 1 };
	size_t largest = 0;

	for (size_t i = 0; i < count; i++) {
		if (wanted[i].always_on &&
		    fit_together(&packer, &packer.always_on, &wanted[i], &nothing))
			merge(&packer, &packer.always_on, &wanted[i]);
		largest = MAX(largest, wanted[i].count);
	}
	/* Large bundles first, so that small ones find their events there or fill the gaps. */
	for (size_t size = largest; size > 0; size--)
		for (size_t i = 0; i < count; i++)
			if (wanted[i].count == size && !wanted[i].optional)
				pack(&packer, &wanted[i]);
	for (size_t i = 0; i < count; i++)
		if (wanted[i].optional)
			pack(&packer, &wanted[i]);
	if (own_turns)
		share_slices(&packer, &layout);
	else
		leave_to_kernel(&packer, &layout);
	for (size_t i = 0; i < packer.turn_count; i++)
		free(packer.turns[i].bundle.counters);
	free(packer.turns);
	free(packer.always_on.counters);
	free(packer.trial.counters);
	return layout;
}

/* Moves the counters that need the fixed counters of `mask` from `from` to `to`. */
static void move_fixed(const struct budget *budget, unsigned int mask, struct bundle *from,
		       struct bundle *to)
{
	size_t kept = 0;

	for (size_t i = 0; i < from->count; i++) {
		struct plan_counter counter = from->counters[i];

		if (unit_fixed_counter(budget->unit,
				       &budget->plan->events[counter.event].encoding) &
		    mask)
			bundle_add(to, counter);
		else
			from->counters[kept++] = counter;
	}
	from->count = kept;
}

struct layout layout_make(const struct budget *budget, const struct bundle *wanted, size_t count,
			  bool own_turns)
{
	const struct packer packer = { .budget = budget };
	struct bundle *rest = xcalloc(count, sizeof(*rest));
	struct bundle apart = { 0 };
	struct layout layout;

	for (size_t i = 0; i < count; i++) {
		rest[i] = wanted[i];
		rest[i].counters =
			xmemdup(wanted[i].counters, wanted[i].count * sizeof(*wanted[i].counters));
		if (budget->contended)
			move_fixed(budget, budget->contended, &rest[i], &apart);
	}
	layout = pack_all(budget, rest, count, own_turns);
	for (unsigned int fixed = 1; apart.count > 0; fixed <<= 1) {
		struct bundle group = { 0 };

		move_fixed(budget, fixed, &apart, &group);
		/* A CPU keeps at least one group, or the sums would not know that it is missing. */
		if (group.count > 0 && (!(budget->held & fixed) || layout.count == 0))
			add_group(&packer, &layout, &group, &nothing, 1);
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

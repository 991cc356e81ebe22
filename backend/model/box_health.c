#include "backend/model/box_health.h"

#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/plan/request.h"

/* The registers of a box that is not there read as all ones, so its counts jump by this or more. */
#define GARBAGE_DELTA (UINT64_C(1) << 47)

/* Even on an idle machine, a channel in use sees a read and a link sends a flit in this time. */
#define LONGEST_SILENCE_NS (50 * NS_PER_MS)

/* These events show that a box works. The first three are named in the PMU's limits. */
enum indicator {
	INDICATOR_CLOCK,
	INDICATOR_TRAFFIC,
	INDICATOR_SOCKET_CLOCK,
	INDICATOR_ANY,
	INDICATORS
};

enum evidence { EVIDENCE_NONE, EVIDENCE_ZERO, EVIDENCE_COUNTS };

/* A socket has an entry too, which holds only the evidence of its `socket_clock`. */
struct box_state {
	const struct pmu_limits *limits; /* NULL if the plan has no group on the box */
	uint8_t now[INDICATORS];	 /* enum evidence, from the last interval */
	uint8_t ever[INDICATORS];	 /* the strongest evidence so far */
	bool stopped;			 /* The box has counted before, and no longer does. */
	struct value status; /* Unless this is VALUE_OK, it replaces the box's values. */
};

struct watched_group {
	const struct plan_group *group;
	size_t place;
	int members[INDICATOR_ANY]; /* the position of each indicator in the group, or -1 */
};

static struct box_state *box_at(const struct box_health *health, size_t place_index)
{
	return &health->boxes[health->place_ids.by_index[place_index]];
}

static int find_in_plan(const struct plan *plan, struct events *events, const char *name,
			enum indicator indicator)
{
	struct error err;
	const struct event *event = name ? events_find(events, name, &err) : NULL;
	struct encoding encoding;

	if (!event || event->unavailable)
		return -1;
	encoding = event->encoding;
	if (indicator == INDICATOR_SOCKET_CLOCK)
		encoding.box = BOX_ONE_PER_SOCKET;
	return plan_find_event(plan, &encoding);
}

static int position_in_group(const struct plan *plan, const struct plan_group *group, int event)
{
	for (size_t i = 0; i < group->count; i++)
		if ((int)plan->counters[group->first + i].event == event)
			return (int)i;
	return -1;
}

static void watch_family(struct box_health *health, const struct plan *plan,
			 const struct pmu_family *family, const struct pmu_limits *limits,
			 struct events *events)
{
	int clock = find_in_plan(plan, events, limits->clock, INDICATOR_CLOCK);
	int traffic = find_in_plan(plan, events, limits->traffic, INDICATOR_TRAFFIC);
	int socket_clock = find_in_plan(plan, events, limits->socket_clock, INDICATOR_SOCKET_CLOCK);

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		const struct place *place = &plan->machine->places[group->place];
		const struct plan_event *first = &plan->events[plan->counters[group->first].event];
		int position = position_in_group(plan, group, socket_clock);

		if (place->kind < PLACE_CHA || !place->socket)
			continue;
		if (position >= 0)
			*APPEND(health->watches, health->watch_count) = (struct watched_group){
				group, place->socket->index, { -1, -1, position }
			};
		if (machine_family(plan->machine, first->encoding.family) != family)
			continue;
		box_at(health, place->index)->limits = limits;
		*APPEND(health->watches, health->watch_count) = (struct watched_group){
			group,
			place->index,
			{ position_in_group(plan, group, clock),
			  position_in_group(plan, group, traffic), -1 },
		};
	}
}

void box_health_bind(struct box_health *health, const struct plan *plan,
		     const struct platform *platform, struct events *events)
{
	struct machine *machine = plan->machine;
	size_t known = health->place_ids.count;

	health->place_ids.kinds = KINDS_ALL;
	if (place_ids_follow(&health->place_ids, machine))
		health->boxes = place_ids_fit(&health->place_ids, health->boxes, known,
					      sizeof(*health->boxes));
	health->watch_count = 0;
	for (size_t i = 0; i < machine->place_count; i++)
		box_at(health, i)->limits = NULL;
	for (size_t i = 0; i < machine->family_count; i++) {
		const struct pmu_limits *limits =
			platform_pmu_limits(platform, &machine->families[i]);

		if (limits->clock || limits->traffic)
			watch_family(health, plan, &machine->families[i], limits, events);
	}
}

static void add_evidence(struct box_state *box, enum indicator indicator, enum evidence evidence)
{
	box->now[indicator] = MAX(box->now[indicator], evidence);
	box->ever[indicator] = MAX(box->ever[indicator], evidence);
}

/* Records a group's evidence. Returns true if its clock or traffic should have risen but did not.
 */
static bool read_group(struct box_state *box, const struct watched_group *watch, struct span span)
{
	const struct plan_group *group = watch->group;
	const uint64_t *before = span.before->words + group->offset;
	const uint64_t *after = span.after->words + group->offset;
	int64_t running_ns = (int64_t)(after[READING_RUNNING_NS] - before[READING_RUNNING_NS]);
	bool changed = false;

	if (after[READING_COUNT] != group->count || before[READING_COUNT] != group->count ||
	    running_ns <= 0)
		return false;
	for (size_t i = 0; i < group->count; i++) {
		uint64_t delta = after[READING_VALUES + i] - before[READING_VALUES + i];
		enum evidence evidence =
			delta > 0 && delta < GARBAGE_DELTA ? EVIDENCE_COUNTS : EVIDENCE_ZERO;

		changed |= delta != 0;
		add_evidence(box, INDICATOR_ANY, evidence);
		for (enum indicator indicator = 0; indicator < INDICATOR_ANY; indicator++)
			if (watch->members[indicator] == (int)i)
				add_evidence(box, indicator, evidence);
	}
	if (changed)
		return false;
	if (watch->members[INDICATOR_CLOCK] >= 0)
		return box->ever[INDICATOR_CLOCK] == EVIDENCE_COUNTS;
	return watch->members[INDICATOR_TRAFFIC] >= 0 &&
	       box->ever[INDICATOR_TRAFFIC] == EVIDENCE_COUNTS && running_ns >= LONGEST_SILENCE_NS;
}

/* Counts the boxes like `place` in `whole` whose indicator has ever risen, or has risen `now`. */
static size_t count_active(const struct box_health *health, const struct place *place,
			   const struct place *whole, enum indicator indicator, bool now)
{
	const struct pmu_limits *limits = box_at(health, place->index)->limits;
	size_t count = 0;

	FOR_EACH_PLACE(other, places_in(health->place_ids.machine, whole, place->kind)) {
		const struct box_state *box = box_at(health, other->index);

		count += box->limits == limits &&
			 (now ? box->now : box->ever)[indicator] == EVIDENCE_COUNTS;
	}
	return count;
}

/*
 * An idle IIO box counts nothing, and often has no counter left for its own clock, so one
 * free-running clock is used for the whole socket. If that clock has never ticked on any socket
 * although the boxes count, it belongs to a stack that this processor lacks and is ignored.
 */
static bool socket_has_stopped(const struct box_health *health, const struct place *place)
{
	const struct machine *machine = health->place_ids.machine;

	if (!box_at(health, place->index)->limits->socket_clock ||
	    box_at(health, place->socket->index)->now[INDICATOR_SOCKET_CLOCK] != EVIDENCE_ZERO ||
	    count_active(health, place, place->socket, INDICATOR_ANY, true) > 0)
		return false;
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (box_at(health, socket->index)->ever[INDICATOR_SOCKET_CLOCK] == EVIDENCE_COUNTS)
			return true;
	return count_active(health, place, machine->places, INDICATOR_ANY, false) == 0;
}

/* Returns whether a box that has never counted must physically exist, which means it is dead. */
static bool must_exist(const struct box_health *health, const struct place *place)
{
	const struct machine *machine = health->place_ids.machine;
	size_t alive = count_active(health, place, place->socket, INDICATOR_ANY, false);

	if (!box_at(health, place->index)->limits->phantoms)
		return true;
	if (place->kind == PLACE_STACK && places_in(machine, place, PLACE_DEVICE).count > 0)
		return true;
	if (place->kind != PLACE_UPI)
		return alive == 0;
	/* A link has two ends, so all sockets have equally many. A single socket has none. */
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (count_active(health, place, socket, INDICATOR_ANY, false) > alive)
			return true;
	return alive == 0 && machine->kinds[PLACE_SOCKET].count > 1;
}

/* If none of a socket's channels or links sees traffic, they have stopped even if clocks tick. */
static bool traffic_has_stopped(const struct box_health *health, const struct place *place)
{
	return box_at(health, place->index)->now[INDICATOR_TRAFFIC] == EVIDENCE_ZERO &&
	       count_active(health, place, place->socket, INDICATOR_TRAFFIC, true) == 0 &&
	       count_active(health, place, health->place_ids.machine->places, INDICATOR_TRAFFIC,
			    false) > 0;
}

/* A slice may have no counter left for its clock. If it is silent, the others' clocks decide. */
static bool slices_have_stopped(const struct box_health *health, const struct place *place)
{
	const struct box_state *box = box_at(health, place->index);

	if (place->kind != PLACE_CHA || box->now[INDICATOR_CLOCK] != EVIDENCE_NONE ||
	    box->now[INDICATOR_ANY] != EVIDENCE_ZERO)
		return false;
	FOR_EACH_PLACE(other, places_in(health->place_ids.machine, place->socket, PLACE_CHA))
		if (box_at(health, other->index)->now[INDICATOR_CLOCK] == EVIDENCE_ZERO)
			return true;
	return false;
}

static bool is_memoryless(const struct machine *machine, const struct place *socket)
{
	bool has_nodes = false;

	for (size_t i = 0; i < machine->node_count; i++) {
		if (machine->nodes[i].socket != socket->number || machine->nodes[i].cpuless)
			continue;
		if (!machine->nodes[i].memoryless)
			return false;
		has_nodes = true;
	}
	return has_nodes;
}

static struct value box_status(const struct box_health *health, const struct place *place)
{
	const struct box_state *box = box_at(health, place->index);
	bool has_counted = box->ever[INDICATOR_ANY] == EVIDENCE_COUNTS;

	if (box->stopped)
		return value_none(VALUE_UNAVAILABLE, CAUSE_STOPPED);
	if (!has_counted && idset_has(&box->limits->absent_boxes, place->number))
		return value_none(VALUE_ABSENT, CAUSE_NO_CLOCK);
	if (place->kind == PLACE_IMC && box->ever[INDICATOR_TRAFFIC] != EVIDENCE_COUNTS &&
	    is_memoryless(health->place_ids.machine, place->socket))
		return value_none(VALUE_ABSENT, CAUSE_EMPTY);
	if (traffic_has_stopped(health, place) || slices_have_stopped(health, place) ||
	    (box->now[INDICATOR_CLOCK] == EVIDENCE_NONE && socket_has_stopped(health, place)))
		return value_none(VALUE_UNAVAILABLE, has_counted ? CAUSE_STOPPED : CAUSE_NO_CLOCK);
	if (has_counted)
		return box->ever[INDICATOR_TRAFFIC] == EVIDENCE_ZERO
			       ? value_none(VALUE_ABSENT, CAUSE_EMPTY)
			       : value_of(0);
	if (box->ever[INDICATOR_CLOCK] == EVIDENCE_NONE &&
	    box->ever[INDICATOR_TRAFFIC] == EVIDENCE_NONE)
		return value_of(0);
	if (must_exist(health, place))
		return value_none(VALUE_UNAVAILABLE, CAUSE_NO_CLOCK);
	/* The firmware may stop the clock of a channel that has no DIMM. */
	return value_none(VALUE_ABSENT, place->kind == PLACE_IMC ? CAUSE_EMPTY : CAUSE_NO_CLOCK);
}

void box_health_update(struct box_health *health, struct span span)
{
	const struct watched_group *end = health->watches + health->watch_count;
	const struct machine *machine = health->place_ids.machine;

	for (size_t i = 0; i < machine->place_count; i++)
		for (enum indicator indicator = 0; indicator < INDICATORS; indicator++)
			box_at(health, i)->now[indicator] = EVIDENCE_NONE;

	/* A box's groups are adjacent. If one is silent, the box stopped during the interval. */
	for (const struct watched_group *watch = health->watches; watch < end;) {
		size_t place = watch->place;
		struct box_state *box = box_at(health, place);
		bool silent = false;

		for (; watch < end && watch->place == place; watch++)
			silent |= read_group(box, watch, span);
		box->stopped =
			silent || (box->stopped && box->now[INDICATOR_ANY] != EVIDENCE_COUNTS);
	}
	for (size_t i = 0; i < machine->place_count; i++)
		if (box_at(health, i)->limits)
			box_at(health, i)->status = box_status(health, &machine->places[i]);
}

void box_health_clear(struct box_health *health)
{
	free(health->watches);
	free(health->boxes);
	place_ids_clear(&health->place_ids);
	*health = (struct box_health){ 0 };
}

struct value box_health_check(const struct box_health *health, const struct box_rate *rate)
{
	const struct place *place = rate->place;
	const struct box_state *box =
		box_at(health, (place->kind == PLACE_PORT ? place->parent : place)->index);

	return box->limits && !value_ok(box->status) ? box->status : rate->value;
}

#include "backend/model/presence.h"

#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/plan/request.h"

/* The registers of a box that is not there read as all ones, so its counts jump by this or more. */
#define GARBAGE_DELTA (UINT64_C(1) << 47)

/* Even on an idle machine, a channel in use sees a read and a link sends a flit in this time. */
#define LONGEST_SILENCE_NS (50 * NS_PER_MS)

/* Each of a unit's `clock`, `traffic` and `socket_clock` events, and any event at all. */
enum sign { SIGN_CLOCK, SIGN_TRAFFIC, SIGN_SOCKET_CLOCK, SIGN_ANY, SIGNS };

enum evidence { EVIDENCE_NONE, EVIDENCE_ZERO, EVIDENCE_COUNTS };

/* A socket's own entry holds the evidence of its `socket_clock`, and nothing else. */
struct box_health {
	const struct pmu_limits *unit; /* NULL if the plan does not watch the box */
	uint8_t now[SIGNS];	       /* enum evidence, in the last interval */
	uint8_t ever[SIGNS];	       /* the strongest so far */
	bool stopped;		       /* it has counted before, and no longer does */
	struct value verdict;	       /* replaces the box's figures, unless it is VALUE_OK */
};

struct watch {
	const struct plan_group *group;
	size_t place;
	int members[SIGN_ANY]; /* the position of each sign in the group, or -1 */
};

/* Hotplug renumbers the places, but a box that had stopped must not then pass for an empty one. */
static void follow_machine(struct presence *presence, struct machine *machine)
{
	struct box_health *boxes = xcalloc(machine->place_count, sizeof(*boxes));

	for (size_t i = 0; presence->machine && i < machine->place_count; i++) {
		const struct place *old = machine_place(presence->machine, machine->places[i].name);

		if (old)
			boxes[i] = presence->boxes[old->index];
	}
	free(presence->boxes);
	machine_unref(presence->machine);
	presence->machine = machine_ref(machine);
	presence->boxes = boxes;
}

static int find_in_plan(const struct plan *plan, struct events *events, const char *name,
			enum sign sign)
{
	struct error err;
	const struct event *event = name ? events_find(events, name, &err) : NULL;
	struct encoding encoding;

	if (!event || event->unavailable)
		return -1;
	encoding = event->encoding;
	if (sign == SIGN_SOCKET_CLOCK)
		encoding.box = BOX_ONE_A_SOCKET;
	return plan_find_event(plan, &encoding);
}

static int position_in_group(const struct plan *plan, const struct plan_group *group, int event)
{
	for (size_t i = 0; i < group->count; i++)
		if ((int)plan->counters[group->first + i].event == event)
			return (int)i;
	return -1;
}

static void watch_family(struct presence *presence, const struct plan *plan,
			 const struct pmu_family *family, const struct pmu_limits *unit,
			 struct events *events)
{
	int clock = find_in_plan(plan, events, unit->clock, SIGN_CLOCK);
	int traffic = find_in_plan(plan, events, unit->traffic, SIGN_TRAFFIC);
	int socket_clock = find_in_plan(plan, events, unit->socket_clock, SIGN_SOCKET_CLOCK);

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		const struct place *place = &plan->machine->places[group->place];
		const struct plan_event *first = &plan->events[plan->counters[group->first].event];
		int position = position_in_group(plan, group, socket_clock);

		if (place->kind < PLACE_CHA || !place->socket)
			continue;
		if (position >= 0)
			*APPEND(presence->watches, presence->watch_count) =
				(struct watch){ group, place->socket->index, { -1, -1, position } };
		if (machine_family(plan->machine, first->encoding.family) != family)
			continue;
		presence->boxes[place->index].unit = unit;
		*APPEND(presence->watches, presence->watch_count) = (struct watch){
			group,
			place->index,
			{ position_in_group(plan, group, clock),
			  position_in_group(plan, group, traffic), -1 },
		};
	}
}

void presence_bind(struct presence *presence, const struct plan *plan,
		   const struct platform *platform, struct events *events)
{
	struct machine *machine = plan->machine;

	if (machine != presence->machine)
		follow_machine(presence, machine);
	presence->watch_count = 0;
	for (size_t i = 0; i < machine->place_count; i++)
		presence->boxes[i].unit = NULL;
	for (size_t i = 0; i < machine->family_count; i++) {
		const struct pmu_limits *unit =
			platform_pmu_limits(platform, &machine->families[i]);

		if (unit->clock || unit->traffic)
			watch_family(presence, plan, &machine->families[i], unit, events);
	}
}

static void note(struct box_health *box, enum sign sign, enum evidence evidence)
{
	box->now[sign] = MAX(box->now[sign], evidence);
	box->ever[sign] = MAX(box->ever[sign], evidence);
}

/* True if the group ran, and holds a sign that a working box would have advanced, yet none did. */
static bool read_group(struct box_health *box, const struct watch *watch, struct span span)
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
		note(box, SIGN_ANY, evidence);
		for (enum sign sign = 0; sign < SIGN_ANY; sign++)
			if (watch->members[sign] == (int)i)
				note(box, sign, evidence);
	}
	if (changed)
		return false;
	if (watch->members[SIGN_CLOCK] >= 0)
		return box->ever[SIGN_CLOCK] == EVIDENCE_COUNTS;
	return watch->members[SIGN_TRAFFIC] >= 0 && box->ever[SIGN_TRAFFIC] == EVIDENCE_COUNTS &&
	       running_ns >= LONGEST_SILENCE_NS;
}

/* How many boxes of the same unit in `whole` have shown a sign; with `now`, in the last interval.
 */
static size_t count_showing(const struct presence *presence, const struct place *place,
			    const struct place *whole, enum sign sign, bool now)
{
	const struct pmu_limits *unit = presence->boxes[place->index].unit;
	size_t count = 0;

	FOR_EACH_PLACE(other, places_in(presence->machine, whole, place->kind)) {
		const struct box_health *box = &presence->boxes[other->index];

		count += box->unit == unit && (now ? box->now : box->ever)[sign] == EVIDENCE_COUNTS;
	}
	return count;
}

/*
 * An idle IIO box counts nothing, and often has no counter left for its own clock. One free-running
 * clock then speaks for the socket. If that has never ticked on any socket although the boxes
 * count, it belongs to a stack that this processor lacks, and proves nothing.
 */
static bool socket_has_stopped(const struct presence *presence, const struct place *place)
{
	const struct machine *machine = presence->machine;

	if (!presence->boxes[place->index].unit->socket_clock ||
	    presence->boxes[place->socket->index].now[SIGN_SOCKET_CLOCK] != EVIDENCE_ZERO ||
	    count_showing(presence, place, place->socket, SIGN_ANY, true) > 0)
		return false;
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (presence->boxes[socket->index].ever[SIGN_SOCKET_CLOCK] == EVIDENCE_COUNTS)
			return true;
	return count_showing(presence, place, machine->places, SIGN_ANY, false) == 0;
}

/* Whether a box that has never counted anything must be there, and so is dead. */
static bool must_exist(const struct presence *presence, const struct place *place)
{
	const struct machine *machine = presence->machine;
	size_t alive = count_showing(presence, place, place->socket, SIGN_ANY, false);

	if (!presence->boxes[place->index].unit->phantoms)
		return true;
	if (place->kind == PLACE_STACK && places_in(machine, place, PLACE_DEVICE).count > 0)
		return true;
	if (place->kind != PLACE_UPI)
		return alive == 0;
	/* A link has two ends, so all sockets have as many; a lone socket has none. */
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (count_showing(presence, place, socket, SIGN_ANY, false) > alive)
			return true;
	return alive == 0 && machine->kinds[PLACE_SOCKET].count > 1;
}

/* Clocks that tick prove little if all of a socket's channels or links see no traffic at all. */
static bool traffic_has_stopped(const struct presence *presence, const struct place *place)
{
	return presence->boxes[place->index].now[SIGN_TRAFFIC] == EVIDENCE_ZERO &&
	       count_showing(presence, place, place->socket, SIGN_TRAFFIC, true) == 0 &&
	       count_showing(presence, place, presence->machine->places, SIGN_TRAFFIC, false) > 0;
}

static bool is_memoryless(const struct machine *machine, const struct place *socket)
{
	bool has_nodes = false;

	for (size_t i = 0; i < machine->node_count; i++) {
		if (machine->nodes[i].socket != socket->number)
			continue;
		if (!machine->nodes[i].memoryless)
			return false;
		has_nodes = true;
	}
	return has_nodes;
}

static struct value judge(const struct presence *presence, const struct place *place)
{
	const struct box_health *box = &presence->boxes[place->index];
	bool has_counted = box->ever[SIGN_ANY] == EVIDENCE_COUNTS;

	if (box->stopped)
		return value_none(VALUE_UNAVAILABLE, CAUSE_STOPPED);
	if (!has_counted && idset_has(&box->unit->absent_boxes, place->number))
		return value_none(VALUE_ABSENT, CAUSE_NO_CLOCK);
	if (place->kind == PLACE_IMC && box->ever[SIGN_TRAFFIC] != EVIDENCE_COUNTS &&
	    is_memoryless(presence->machine, place->socket))
		return value_none(VALUE_ABSENT, CAUSE_EMPTY);
	if (traffic_has_stopped(presence, place) ||
	    (box->now[SIGN_CLOCK] == EVIDENCE_NONE && socket_has_stopped(presence, place)))
		return value_none(VALUE_UNAVAILABLE, has_counted ? CAUSE_STOPPED : CAUSE_NO_CLOCK);
	if (has_counted)
		return box->ever[SIGN_TRAFFIC] == EVIDENCE_ZERO
			       ? value_none(VALUE_ABSENT, CAUSE_EMPTY)
			       : value_of(0);
	if (box->ever[SIGN_CLOCK] == EVIDENCE_NONE && box->ever[SIGN_TRAFFIC] == EVIDENCE_NONE)
		return value_of(0);
	if (must_exist(presence, place))
		return value_none(VALUE_UNAVAILABLE, CAUSE_NO_CLOCK);
	/* The firmware may stop the clock of a channel that has no DIMM. */
	return value_none(VALUE_ABSENT, place->kind == PLACE_IMC ? CAUSE_EMPTY : CAUSE_NO_CLOCK);
}

void presence_update(struct presence *presence, struct span span)
{
	const struct watch *end = presence->watches + presence->watch_count;
	const struct machine *machine = presence->machine;

	for (size_t i = 0; i < machine->place_count; i++)
		for (enum sign sign = 0; sign < SIGNS; sign++)
			presence->boxes[i].now[sign] = EVIDENCE_NONE;

	/* A box's groups are neighbours. One silent group shows that it stopped in mid-interval. */
	for (const struct watch *watch = presence->watches; watch < end;) {
		size_t place = watch->place;
		struct box_health *box = &presence->boxes[place];
		bool silent = false;

		for (; watch < end && watch->place == place; watch++)
			silent |= read_group(box, watch, span);
		box->stopped = silent || (box->stopped && box->now[SIGN_ANY] != EVIDENCE_COUNTS);
	}
	for (size_t i = 0; i < machine->place_count; i++)
		if (presence->boxes[i].unit)
			presence->boxes[i].verdict = judge(presence, &machine->places[i]);
}

void presence_clear(struct presence *presence)
{
	free(presence->watches);
	free(presence->boxes);
	machine_unref(presence->machine);
	*presence = (struct presence){ 0 };
}

struct value presence_vet(const struct presence *presence, const struct box_rate *leaf)
{
	const struct place *place = leaf->place;
	const struct box_health *box =
		&presence->boxes[(place->kind == PLACE_PORT ? place->parent : place)->index];

	return box->unit && !value_ok(box->verdict) ? box->verdict : leaf->value;
}

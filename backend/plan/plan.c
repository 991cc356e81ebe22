#include "backend/plan/plan.h"

#include <stdlib.h>
#include <string.h>

#include "backend/machine/pci.h"

struct plan *plan_new(struct machine *machine)
{
	struct plan *plan = xcalloc(1, sizeof(*plan));

	atomic_init(&plan->references, 1);
	plan->machine = machine_ref(machine);
	return plan;
}

struct plan *plan_ref(struct plan *plan)
{
	atomic_fetch_add(&plan->references, 1);
	return plan;
}

void plan_unref(struct plan *plan)
{
	if (!plan || atomic_fetch_sub(&plan->references, 1) > 1)
		return;
	for (size_t i = 0; i < plan->event_count; i++)
		free(plan->events[i].open_error);
	machine_unref(plan->machine);
	free(plan->events);
	free(plan->counters);
	free(plan->groups);
	free(plan);
}

void plan_add_group(struct plan *plan, struct plan_group group, const struct plan_counter *counters,
		    size_t count)
{
	group.first = plan->counter_count;
	group.count = count;
	group.offset = plan->word_count;
	*APPEND(plan->groups, plan->group_count) = group;
	for (size_t i = 0; i < count; i++)
		*APPEND(plan->counters, plan->counter_count) = counters[i];
	plan->word_count += READING_VALUES + count;
}

int plan_find_event(const struct plan *plan, const struct encoding *encoding)
{
	for (size_t i = 0; i < plan->event_count; i++)
		if (encoding_equal(&plan->events[i].encoding, encoding))
			return (int)i;
	return -1;
}

struct encoding plan_counter_encoding(const struct plan *plan, const struct pmu_family *family,
				      const struct plan_counter *counter)
{
	const struct machine *machine = plan->machine;
	struct encoding encoding = plan->events[counter->event].encoding;
	const struct place *place = counter->port < 0 ? NULL : &machine->places[counter->port];
	struct pci_address address;

	if (place && place->kind == PLACE_PORT) {
		encoding_set(&encoding, family_format(family, "ch_mask"),
			     UINT64_C(1) << machine->ports[place->item].part);
	} else if (place && pci_parse_address(machine->devices[place->item].address, &address)) {
		encoding_set(&encoding, family_format(family, "filter_requester_id_en"), 1);
		encoding_set(&encoding, family_format(family, "filter_requester_id"),
			     address.bus << 8 | address.slot << 3 | address.function);
	}
	return encoding;
}

struct idset plan_counted(const struct plan *plan, enum place_kind kind)
{
	struct idset counted = { 0 };

	for (size_t i = 0; plan && i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		const struct place *place = &plan->machine->places[group->place];

		if (kind == PLACE_SOCKET && place->socket)
			place = place->socket;
		if (place->kind == kind &&
		    !encoding_is_os(&plan->events[plan->counters[group->first].event].encoding))
			idset_add(&counted, place->number);
	}
	return counted;
}

bool plan_spreads(const struct plan *plan, size_t event)
{
	const struct machine *machine = plan->machine;
	const struct pmu_family *family =
		machine_family(machine, plan->events[event].encoding.family);
	bool *counts, spreads = false;

	if (!family || place_kind_of_family(family) != PLACE_CHA ||
	    plan->events[event].encoding.box >= 0)
		return false;
	counts = xcalloc(machine->place_count, sizeof(*counts));
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		for (size_t i = group->first; i < group->first + group->count; i++)
			counts[group->place] |= plan->counters[i].event == event;
	FOR_EACH_PLACE(slice, machine->kinds[PLACE_CHA])
		spreads |= slice[-1].kind == PLACE_CHA && slice[-1].socket == slice->socket &&
			   counts[slice->index - 1] != counts[slice->index];
	free(counts);
	return spreads;
}

double plan_group_share(const struct plan_group *group)
{
	return (double)__builtin_popcountll(group->mux_mask) / group->mux_slots;
}

void snapshot_use_plan(struct snapshot *snapshot, struct plan *plan)
{
	if (snapshot->plan == plan)
		return;
	snapshot_clear(snapshot);
	snapshot->plan = plan_ref(plan);
	snapshot->words = xcalloc(plan->word_count, sizeof(*snapshot->words));
}

void snapshot_copy(struct snapshot *to, const struct snapshot *from)
{
	snapshot_use_plan(to, from->plan);
	to->monotonic_ns = from->monotonic_ns;
	to->realtime_ns = from->realtime_ns;
	to->interrupts = from->interrupts;
	memcpy(to->words, from->words, from->plan->word_count * sizeof(*to->words));
}

void snapshot_clear(struct snapshot *snapshot)
{
	plan_unref(snapshot->plan);
	free(snapshot->words);
	*snapshot = (struct snapshot){ 0 };
}

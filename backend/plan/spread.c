#include "backend/plan/spread.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"
#include "backend/plan/constraints.h"

/* This is a line of [slice sets]. */
struct listed_set {
	int weight;
	struct encoding events[SLICE_SET_SIZE];
	size_t count;
};

/* Returns false if this machine cannot count one of the line's events. */
static bool parse_set(const char *line, struct events *events, struct listed_set *set)
{
	char word[128];
	uint64_t weight;

	if (!next_word(&line, word, sizeof(word)) || !parse_u64(word, &weight))
		return false;
	*set = (struct listed_set){ .weight = (int)weight };
	while (next_word(&line, word, sizeof(word))) {
		struct error err;
		const struct event *event = events_find(events, word, &err);

		if (!event || event->unavailable || set->count == SLICE_SET_SIZE)
			return false;
		set->events[set->count++] = event->encoding;
	}
	return true;
}

/* Returns a plan that holds only the family's events that the request cannot do without. */
static struct plan needed_events(const struct request *request, const struct pmu_family *family)
{
	struct plan needed = { 0 };

	for (const struct event_group *group = request->groups;
	     group < request->groups + request->group_count; group++) {
		for (size_t i = 0; i < group->count && !group->optional; i++) {
			const struct encoding *event = &request->events[group->events[i]];

			if (strcmp(event->family, family->name) != 0 ||
			    plan_find_event(&needed, event) >= 0)
				continue;
			*APPEND(needed.counters, needed.counter_count) =
				(struct plan_counter){ needed.event_count, -1 };
			APPEND(needed.events, needed.event_count)->encoding = *event;
		}
	}
	return needed;
}

/* Chooses each set that adds a needed event. Returns their number, or 0 if an event is in none. */
static size_t choose_sets(const struct plan *needed, const struct ini *ini, struct events *events,
			  struct listed_set sets[SLICE_SET_LIMIT])
{
	bool *covered = xcalloc(needed->event_count, sizeof(*covered));
	size_t missing = needed->event_count;
	size_t count = 0;

	for (size_t i = 0; i < ini->count && count < SLICE_SET_LIMIT; i++) {
		size_t missing_before = missing;

		if (strcmp(ini->entries[i].section, "slice sets") != 0 ||
		    !parse_set(ini->entries[i].value, events, &sets[count]))
			continue;
		for (size_t j = 0; j < sets[count].count; j++) {
			int event = plan_find_event(needed, &sets[count].events[j]);

			if (event >= 0 && !covered[event]) {
				covered[event] = true;
				missing--;
			}
		}
		count += missing < missing_before;
	}
	free(covered);
	return missing == 0 ? count : 0;
}

void request_spread(struct request *request, const struct platform *platform,
		    const struct machine *machine, struct events *events)
{
	const struct pmu_family *family = machine_family_of_kind(machine, PLACE_CHA);
	struct listed_set sets[SLICE_SET_LIMIT];
	struct plan needed;
	struct budget budget = { .plan = &needed };
	size_t count = 0;

	if (!family)
		return;
	needed = needed_events(request, family);
	budget.limits = platform_pmu_limits(platform, family);
	budget.counters = budget.limits->counters;
	if (!budget_fits(&budget, needed.counters, needed.counter_count))
		count = choose_sets(&needed, &platform->ini, events, sets);
	free(needed.events);
	free(needed.counters);
	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (places_in(machine, socket, PLACE_CHA).count < count)
			return;
	for (size_t i = 0; i < count; i++) {
		struct slice_set *set = &request->slice_sets[request->slice_set_count++];

		set->weight = sets[i].weight;
		for (size_t j = 0; j < sets[i].count; j++)
			set->events[set->count++] = request_event(request, &sets[i].events[j]);
	}
}

/* Returns the set that is furthest behind its share, which is the Webster method. */
static size_t next_in_turn(const int *shares, const int *given, size_t count)
{
	size_t best = 0;

	for (size_t i = 1; i < count; i++)
		if (shares[i] * (2 * given[best] + 1) > shares[best] * (2 * given[i] + 1))
			best = i;
	return best;
}

/*
 * Every set gets one slice, and the weights share out the rest. Each set's slices are then spaced
 * evenly, because the slices of a die or of a sub-NUMA node have consecutive numbers.
 */
const struct slice_set *slice_set_of(const struct request *request, const struct machine *machine,
				     const struct place *slice)
{
	struct place_range slices = places_in(machine, slice->socket, PLACE_CHA);
	int weights[SLICE_SET_LIMIT] = { 0 };
	int quotas[SLICE_SET_LIMIT] = { 0 };
	int given[SLICE_SET_LIMIT] = { 0 };
	size_t count = request->slice_set_count;

	for (size_t i = 0; i < count; i++) {
		weights[i] = request->slice_sets[i].weight;
		quotas[i] = 1;
	}
	for (size_t i = count; i < slices.count; i++)
		quotas[next_in_turn(weights, quotas, count)]++;
	for (const struct place *earlier = slices.first; earlier < slice; earlier++)
		given[next_in_turn(quotas, given, count)]++;
	return &request->slice_sets[next_in_turn(quotas, given, count)];
}

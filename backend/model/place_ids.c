#include "backend/model/place_ids.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/alloc.h"

bool roster_follow(struct roster *roster, struct machine *machine)
{
	bool *seated;

	if (machine == roster->machine)
		return false;
	machine_unref(roster->machine);
	roster->machine = machine_ref(machine);
	seated = xcalloc(machine->place_count, sizeof(*seated));
	for (size_t i = 0; i < roster->count; i++) {
		struct seat *seat = &roster->seats[i];

		seat->place = machine_place(machine, seat->name);
		if (seat->place)
			seated[seat->place->index] = true;
	}
	for (size_t i = 0; i < machine->place_count; i++) {
		const struct place *place = &machine->places[i];

		if (!seated[i] && roster->kinds & KIND(place->kind))
			*APPEND(roster->seats, roster->count) =
				(struct seat){ xstrdup(place->name), place->kind, place };
	}
	free(seated);
	return true;
}

void *roster_fit(const struct roster *roster, void *items, size_t count, size_t size)
{
	char *bytes = xreallocarray(items, roster->count + 1, size);

	memset(bytes + count * size, 0, (roster->count - count) * size);
	return bytes;
}

void roster_clear(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		free(roster->seats[i].name);
	free(roster->seats);
	machine_unref(roster->machine);
	*roster = (struct roster){ 0 };
}

struct value seat_value(const struct seat *seat, struct model *model, const struct metric *metric)
{
	if (!seat->place)
		return value_none(VALUE_ABSENT, CAUSE_NONE);
	return model_value(model, metric, seat->place);
}

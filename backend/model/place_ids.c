#include "backend/model/place_ids.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/alloc.h"

bool place_ids_follow(struct place_ids *place_ids, struct machine *machine)
{
	if (machine == place_ids->machine)
		return false;
	machine_unref(place_ids->machine);
	place_ids->machine = machine_ref(machine);
	place_ids->by_index =
		xreallocarray(place_ids->by_index, machine->place_count, sizeof(size_t));
	for (size_t i = 0; i < machine->place_count; i++)
		place_ids->by_index[i] = SIZE_MAX;
	for (size_t id = 0; id < place_ids->count; id++) {
		const struct place *place = machine_place(machine, place_ids->ids[id].name);

		place_ids->ids[id].place = place;
		if (place)
			place_ids->by_index[place->index] = id;
	}
	for (size_t i = 0; i < machine->place_count; i++) {
		const struct place *place = &machine->places[i];

		if (place_ids->by_index[i] != SIZE_MAX || !(place_ids->kinds & KIND(place->kind)))
			continue;
		place_ids->by_index[i] = place_ids->count;
		*APPEND(place_ids->ids, place_ids->count) =
			(struct place_id){ xstrdup(place->name), place->kind, place };
	}
	return true;
}

void *place_ids_fit(const struct place_ids *place_ids, void *items, size_t count, size_t size)
{
	char *bytes = xreallocarray(items, place_ids->count + 1, size);

	memset(bytes + count * size, 0, (place_ids->count - count) * size);
	return bytes;
}

void place_ids_clear(struct place_ids *place_ids)
{
	for (size_t i = 0; i < place_ids->count; i++)
		free(place_ids->ids[i].name);
	free(place_ids->ids);
	free(place_ids->by_index);
	machine_unref(place_ids->machine);
	*place_ids = (struct place_ids){ 0 };
}

struct value place_id_value(const struct place_id *place_id, struct model *model,
			    const struct metric *metric)
{
	if (!place_id->place)
		return value_none(VALUE_ABSENT, CAUSE_NONE);
	return model_value(model, metric, place_id->place);
}

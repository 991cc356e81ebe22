#include "backend/model/column.h"

#include "backend/base/sort.h"
#include "backend/kernel/target.h"

enum { PEER_LIMIT = 2048 };

void column_add(const struct machine *machine, struct value *column, const struct place *place,
		struct value value)
{
	if (place->node)
		value_add(&column[place->node->index], value);
	/* While tasks are followed, they are all that the system's core counters see. */
	if (place->kind == PLACE_TARGET && !machine_task_is_nested(machine, place->name))
		value_add(&column[machine->places->index], value);
	for (; place; place = place->parent)
		value_add(&column[place->index], value);
}

/* A process's counters go with it to any CPU, but a cgroup's are only on those that are counted. */
void column_add_skipped_cpus(const struct machine *machine, struct value *column,
			     const struct idset *skipped_cpus)
{
	struct value missing = value_none(VALUE_UNAVAILABLE, CAUSE_ISOLATED);
	bool on_cpus = false;

	if (idset_is_empty(skipped_cpus))
		return;
	FOR_EACH_PLACE(task, machine->kinds[PLACE_TARGET])
		if (target_is_cgroup(task->name) && column[task->index].state != VALUE_ABSENT)
			column_add(machine, column, task, missing);
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		on_cpus |= column[cpu->index].state != VALUE_ABSENT;
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		if (on_cpus && column[cpu->index].state == VALUE_ABSENT &&
		    idset_has(skipped_cpus, cpu->number))
			column_add(machine, column, cpu, missing);
}

void column_fill_fact(const struct machine *machine, struct value *column, enum fact fact)
{
	if (fact == FACT_CPUS || fact == FACT_CORES) {
		FOR_EACH_PLACE(place, machine->kinds[fact == FACT_CPUS ? PLACE_CPU : PLACE_CORE])
			column_add(machine, column, place, value_of(1));
		return;
	}
	FOR_EACH_PLACE(place, machine->kinds[PLACE_PORT]) {
		const struct port *port = &machine->ports[place->item];
		bool best = fact == FACT_LINK_BEST || fact == FACT_LINK_BEST_LANES;
		struct pci_link link = best ? port->best : port->link;
		double figure = fact >= FACT_LINK_LANES ? link.lanes : pci_link_capacity(link);

		if (figure > 0)
			column_add(machine, column, place, value_of(figure));
	}
	FOR_EACH_PLACE(place, machine->kinds[PLACE_DEVICE]) {
		const struct device *device = &machine->devices[place->item];
		double capacity = pci_link_capacity(device->link);

		if (capacity > 0 && fact == FACT_LINK_CAPACITY)
			column[place->index] = value_of(capacity);
		if (device->switch_lanes > 0 && fact == FACT_LINK_LANES)
			column[place->index] = value_of(device->switch_lanes);
		if (device->switch_lanes > 0 && fact == FACT_LINK_BEST_LANES)
			column[place->index] = value_of(device->switch_best_lanes);
	}
}

/* Peers that are absent or idle do not count; one that is missing spoils the statistic. */
static struct value statistic(const struct value *peers, size_t peer_count,
			      enum input_function reading)
{
	double numbers[PEER_LIMIT];
	struct value result = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < peer_count && count < PEER_LIMIT; i++) {
		if (peers[i].state != VALUE_IDLE)
			value_add(&result, peers[i]);
		if (value_ok(peers[i]))
			numbers[count++] = peers[i].number;
	}
	if (count == 0)
		return result;
	sort_numbers(numbers, count);
	if (reading == READ_PEER_MEDIAN)
		result.number = (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
	else
		result.number = numbers[reading == READ_PEER_MIN ? 0 : count - 1];
	return result;
}

static void reread_peers(const struct machine *machine, struct value *column,
			 enum input_function reading)
{
	const struct place *places = machine->places;

	for (size_t first = 0, end = 0; first < machine->place_count; first = end) {
		struct value result;

		while (end < machine->place_count && places[end].kind == places[first].kind &&
		       places[end].parent == places[first].parent)
			end++;
		result = statistic(column + first, end - first, reading);
		for (size_t i = first; i < end; i++)
			column[i] = result;
	}
}

void column_reread(const struct machine *machine, struct value *column, enum input_function reading)
{
	if (reading == READ_PEER_MEDIAN || reading == READ_PEER_MIN || reading == READ_PEER_MAX) {
		reread_peers(machine, column, reading);
		return;
	}
	for (size_t i = 1; i < machine->place_count; i++) {
		const struct place *socket = machine->places[i].socket;

		column[i] = column[socket && reading != READ_SYSTEM ? socket->index : 0];
	}
}

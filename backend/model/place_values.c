#include "backend/model/place_values.h"

#include <string.h>

#include "backend/base/sort.h"
#include "backend/kernel/target.h"

enum { PEER_LIMIT = 2048 };

void place_values_fill(const struct machine *machine, struct value *values, struct value value)
{
	for (size_t i = 0; i < machine->place_count; i++)
		values[i] = value;
}

/* The config may give an empty channel no node. If it is not empty, any node's sum may be short. */
static void invalidate_nodes(const struct machine *machine, struct value *values,
			     const struct place *socket)
{
	FOR_EACH_PLACE(node, places_in(machine, socket, PLACE_NODE))
		if (!machine->nodes[node->item].cpuless)
			value_add(&values[node->index],
				  value_none(VALUE_UNAVAILABLE, CAUSE_NO_NODE));
}

void place_values_add(const struct machine *machine, struct value *values,
		      const struct place *place, struct value value)
{
	if (place->node)
		value_add(&values[place->node->index], value);
	else if (places_have_nodes(machine, place->kind) && value_ok(value) && value.number != 0)
		invalidate_nodes(machine, values, place->socket);
	/* With -p or -G, the system's core counts are the sum of the targets' counts. */
	if (place->kind == PLACE_TARGET && !machine_target_is_nested(machine, place->name))
		value_add(&values[machine->places->index], value);
	for (; place; place = place->parent)
		value_add(&values[place->index], value);
}

void place_values_add_up(const struct machine *machine, enum place_kind kind,
			 const struct value *members, struct value *values)
{
	place_values_fill(machine, values, value_none(VALUE_ABSENT, CAUSE_NONE));
	FOR_EACH_PLACE(place, machine->kinds[kind]) {
		struct value member = members[place->index];

		/* A member with no traffic adds nothing, but it does not invalidate the sum. */
		if (member.state == VALUE_IDLE)
			member.state = VALUE_OK;
		place_values_add(machine, values, place, member);
		values[place->index] = members[place->index];
	}
}

void place_values_add_skipped_cpus(const struct machine *machine, struct value *values,
				   const struct idset *skipped_cpus)
{
	struct value missing = value_none(VALUE_UNAVAILABLE, CAUSE_ISOLATED);
	bool on_cpus = false;

	/* A process is counted on any CPU, but a cgroup only on the CPUs that have counters. */
	FOR_EACH_PLACE(target, machine->kinds[PLACE_TARGET])
		if (target_is_cgroup(target->name) && values[target->index].state != VALUE_ABSENT)
			place_values_add(machine, values, target, missing);
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		on_cpus |= values[cpu->index].state != VALUE_ABSENT;
	FOR_EACH_PLACE(cpu, machine->kinds[PLACE_CPU])
		if (on_cpus && values[cpu->index].state == VALUE_ABSENT &&
		    idset_has(skipped_cpus, cpu->number))
			place_values_add(machine, values, cpu, missing);
}

void place_values_fill_fact(const struct machine *machine, struct value *values, enum fact fact)
{
	if (fact == FACT_CPUS || fact == FACT_CORES) {
		FOR_EACH_PLACE(place, machine->kinds[fact == FACT_CPUS ? PLACE_CPU : PLACE_CORE])
			place_values_add(machine, values, place, value_of(1));
		return;
	}
	FOR_EACH_PLACE(place, machine->kinds[PLACE_PORT]) {
		const struct port *port = &machine->ports[place->item];
		bool best = fact == FACT_LINK_BEST || fact == FACT_LINK_BEST_LANES;
		struct pci_link link = best ? port->best : port->link;
		double number = fact >= FACT_LINK_LANES ? link.lanes : pci_link_capacity(link);

		if (number > 0)
			place_values_add(machine, values, place, value_of(number));
	}
	FOR_EACH_PLACE(place, machine->kinds[PLACE_DEVICE]) {
		const struct device *device = &machine->devices[place->item];
		double capacity = pci_link_capacity(device->link);

		if (capacity > 0 && fact == FACT_LINK_CAPACITY)
			values[place->index] = value_of(capacity);
		if (device->switch_lanes > 0 && fact == FACT_LINK_LANES)
			values[place->index] = value_of(device->switch_lanes);
		if (device->switch_lanes > 0 && fact == FACT_LINK_BEST_LANES)
			values[place->index] = value_of(device->switch_best_lanes);
	}
}

/* Under sub-NUMA clustering each node has its own load, so a channel's peers are in its node. */
static bool are_peers(const struct place *a, const struct place *b)
{
	return a->kind != PLACE_IMC || a->node == b->node;
}

/* Absent and idle peers are ignored. If a peer was not measured, the result has no value. */
static struct value peer_statistic(const struct value *values, struct place_range siblings,
				   const struct place *place, enum input_function function)
{
	double numbers[PEER_LIMIT];
	struct value result = { 0 };
	size_t count = 0;

	FOR_EACH_PLACE(peer, siblings) {
		struct value value = values[peer->index];

		if (!are_peers(place, peer))
			continue;
		if (value.state != VALUE_IDLE)
			value_add(&result, value);
		if (value_ok(value) && count < PEER_LIMIT)
			numbers[count++] = value.number;
	}
	if (count == 0)
		return result;
	sort_numbers(numbers, count);
	if (function == READ_PEER_MEDIAN)
		result.number = (numbers[(count - 1) / 2] + numbers[count / 2]) / 2;
	else
		result.number = numbers[function == READ_PEER_MIN ? 0 : count - 1];
	return result;
}

void place_values_apply(const struct machine *machine, struct value *values,
			enum input_function function)
{
	const struct place *places = machine->places;

	if (function != READ_PEER_MEDIAN && function != READ_PEER_MIN &&
	    function != READ_PEER_MAX) {
		for (size_t i = 1; i < machine->place_count; i++) {
			const struct place *socket = places[i].socket;

			values[i] = values[socket && function != READ_SYSTEM ? socket->index : 0];
		}
		return;
	}
	/* Peers are the places of one kind under one parent, and they are adjacent. */
	for (size_t first = 0, end = 0; first < machine->place_count; first = end) {
		struct place_range siblings;

		while (end < machine->place_count && places[end].kind == places[first].kind &&
		       places[end].parent == places[first].parent)
			end++;
		siblings = (struct place_range){ places + first, end - first };
		FOR_EACH_PLACE(place, siblings) {
			const struct place *earlier = siblings.first;

			while (!are_peers(earlier, place))
				earlier++;
			values[place->index] =
				earlier < place ? values[earlier->index]
						: peer_statistic(values, siblings, place, function);
		}
	}
}

/* Counters are not all read at one instant, so a true 100% can come out a little higher. */
#define HIGHEST_SHARE 1.05

/*
 * Returns whether the inputs were counted over the same time. If they were multiplexed apart, a
 * burst on a nearly idle CPU can give any ratio on that CPU and yet hardly move the socket's.
 */
static bool counted_together(const struct metric *metric, const struct value *const *inputs,
			     size_t place)
{
	for (size_t i = 1; i < metric->formula->input_count; i++) {
		struct value first = inputs[0][place];
		struct value other = inputs[i][place];

		if (value_ok(first) && value_ok(other) && first.coverage != other.coverage)
			return false;
	}
	return true;
}

static void mark_excess(struct value *value)
{
	if (value->state >= VALUE_IDLE)
		*value = value_none(VALUE_UNAVAILABLE, CAUSE_EXCESS);
}

void place_values_check_shares(const struct machine *machine, const struct metric *metric,
			       const struct value *const *inputs, struct value *values)
{
	/* Users' and Intel's percentages may exceed 100%, and so may a relative error. */
	if (metric->origin != METRIC_BUILT_IN || !metric_is_listed(metric) ||
	    strcmp(metric->unit, "share") != 0 || strcmp(metric->name, "mbm.error") == 0)
		return;

	/* Places come after their parents, so walking backwards checks the children first. */
	for (size_t i = machine->place_count; i-- > 0;) {
		const struct place *place = &machine->places[i];
		struct value *value = &values[i];

		if (!(value_ok(*value) || value->cause == CAUSE_INVALID) || value->number <= 1)
			continue;
		if (value->number <= HIGHEST_SHARE) {
			value->number = 1;
			continue;
		}
		mark_excess(value);
		if (!counted_together(metric, inputs, i))
			continue;
		if (place->node)
			mark_excess(&values[place->node->index]);
		if (place->kind == PLACE_TARGET)
			mark_excess(&values[machine->places->index]);
		while ((place = place->parent))
			mark_excess(&values[place->index]);
	}
}

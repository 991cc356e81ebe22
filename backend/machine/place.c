/* This file names the places of a machine, and arranges them in a tree. */
#include "backend/machine/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/ini.h"
#include "backend/base/text.h"
#include "backend/machine/machine.h"

enum { NAME_SIZE = 128 };

static const char *const kind_names[PLACE_KINDS] = {
	[PLACE_SYSTEM] = "system",
	[PLACE_SOCKET] = "socket",
	[PLACE_NODE] = "node",
	[PLACE_CORE] = "core",
	[PLACE_CPU] = "cpu",
	[PLACE_CHA] = "cha",
	[PLACE_IMC] = "imc",
	[PLACE_UPI] = "upi",
	[PLACE_BOX] = "box",
	[PLACE_STACK] = "stack",
	[PLACE_PORT] = "port",
	[PLACE_DEVICE] = "device",
	[PLACE_RESCTRL_GROUP] = "group",
	[PLACE_TARGET] = "task",
};

const char *place_kind_name(enum place_kind kind)
{
	return kind_names[kind];
}

const char *place_short_name(const struct place *place)
{
	const char *slash = strrchr(place->name, '/');

	return slash ? slash + 1 : place->name;
}

/* A family that no platform file lists is classified by its cpumask and its name. */
static const char *place_word(const struct pmu_family *family)
{
	const char *bare = after_prefix(family->name, "uncore_");

	if (family->place)
		return family->place;
	if (family->pmu_count == 0 || family->pmus[0].cpu_count == 0)
		return "cpu";
	if (family->pmus[0].number < 0)
		return "socket";
	return bare ? bare : family->name;
}

void machine_classify_pmus(struct machine *machine, const struct ini *platform)
{
	for (size_t i = 0; i < machine->family_count; i++) {
		struct pmu_family *family = &machine->families[i];
		const char *listed = ini_get(platform, "places", family->name);

		if (!family->place)
			family->place = xstrdup(listed && *listed ? listed : place_word(family));
	}
}

enum place_kind place_kind_of_family(const struct pmu_family *family)
{
	const char *word = place_word(family);

	for (enum place_kind kind = PLACE_SOCKET; kind <= PLACE_STACK; kind++)
		if (kind != PLACE_NODE && strcmp(word, kind_names[kind]) == 0)
			return kind;
	return PLACE_BOX;
}

const struct place *machine_place(const struct machine *machine, const char *name)
{
	return hashmap_get(&machine->place_names, name);
}

static const struct place *numbered(const struct machine *machine, enum place_kind kind, int number)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "%s%d", kind_names[kind], number);
	return machine_place(machine, name);
}

static const struct place *socket_or_system(const struct machine *machine, int socket)
{
	const struct place *place = numbered(machine, PLACE_SOCKET, socket);

	return place ? place : machine->places;
}

static const struct place *place_of_item(const struct machine *machine, enum place_kind kind,
					 size_t item)
{
	FOR_EACH_PLACE(place, machine->kinds[kind])
		if (place->item == item)
			return place;
	return NULL;
}

static const struct place *core_of(const struct machine *machine, const struct cpu *cpu)
{
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "socket%d/core%d", cpu->socket, cpu->core);
	return machine_place(machine, name);
}

/*
 * Writes the name of the box that `pmu` counts on `cpu`, and returns the box's number. Each die of
 * a package has its own cha0, so a box on a later die is named like "socket0/die1_cha0".
 */
static int name_box(char name[NAME_SIZE], const struct machine *machine,
		    const struct pmu_family *family, const struct pmu *pmu, const struct cpu *cpu)
{
	const char *word = place_word(family);
	bool is_die = strcmp(word, "die") == 0;
	int number = is_die ? cpu->die : MAX(pmu->number, 0);

	if (is_die || cpu->die == 0 || machine->merges_dies)
		snprintf(name, NAME_SIZE, "socket%d/%s%d", cpu->socket, word, number);
	else
		snprintf(name, NAME_SIZE, "socket%d/die%d_%s%d", cpu->socket, cpu->die, word,
			 number);
	return number;
}

const struct place *place_of_pmu(const struct machine *machine, const struct pmu_family *family,
				 const struct pmu *pmu, int cpu)
{
	const struct cpu *on = machine_cpu(machine, cpu);
	const struct stack *stack;
	char name[NAME_SIZE];

	if (!on)
		return NULL;
	switch (place_kind_of_family(family)) {
	case PLACE_CPU:
		return numbered(machine, PLACE_CPU, cpu);
	case PLACE_CORE:
		return core_of(machine, on);
	case PLACE_SOCKET:
		return numbered(machine, PLACE_SOCKET, on->socket);
	case PLACE_STACK:
		stack = machine_box_stack(machine, on->socket, on->die, pmu->number);
		return stack ? place_of_item(machine, PLACE_STACK,
					     (size_t)(stack - machine->stacks))
			     : NULL;
	default:
		name_box(name, machine, family, pmu, on);
		return machine_place(machine, name);
	}
}

struct place_range places_in(const struct machine *machine, const struct place *whole,
			     enum place_kind kind)
{
	struct place_range inside = { .first = machine->kinds[kind].first };

	if (whole->kind == PLACE_SYSTEM)
		return machine->kinds[kind];
	FOR_EACH_PLACE(place, machine->kinds[kind]) {
		const struct place *above = place;

		while (above && above != whole)
			above = above->parent;
		if (above) {
			if (inside.count++ == 0)
				inside.first = place;
		} else if (inside.count > 0) {
			break;
		}
	}
	return inside;
}

bool places_have_nodes(const struct machine *machine, enum place_kind kind)
{
	return machine->kinds_in_nodes & KIND(kind);
}

/* Appends a place. finish_kind() later sorts the places of its kind and removes duplicates. */
static struct place *add(struct machine *machine, const struct place *parent, size_t item,
			 int number, char *name)
{
	struct place *place = &machine->places[machine->place_count++];

	*place = (struct place){ .name = name, .parent = parent, .number = number, .item = item };
	return place;
}

/* Devices sort by their stack, whether they are behind a port or on the root bus itself. */
static size_t branch_of(const struct place *place)
{
	const struct place *parent = place->parent;

	return !parent ? 0 : parent->kind == PLACE_PORT ? parent->parent->index : parent->index;
}

static int compare_places(const void *first, const void *second)
{
	const struct place *a = first;
	const struct place *b = second;
	int by_name;

	if (branch_of(a) != branch_of(b))
		return branch_of(a) < branch_of(b) ? -1 : 1;
	if (a->parent != b->parent)
		return a->parent < b->parent ? -1 : 1;
	if (a->die != b->die)
		return a->die < b->die ? -1 : 1;
	by_name = strverscmp(a->name, b->name);
	if (by_name == 0)
		return (a->item > b->item) - (a->item < b->item);
	/* PCI addresses are hexadecimal and of a fixed width, so they sort as plain text. */
	return strchr(a->name, ':') && strchr(b->name, ':') ? strcmp(a->name, b->name) : by_name;
}

static void finish_kind(struct machine *machine, enum place_kind kind, size_t first)
{
	struct place *places = machine->places;
	size_t end = machine->place_count;

	qsort(places + first, end - first, sizeof(*places), compare_places);
	machine->place_count = first;
	for (size_t i = first; i < end; i++) {
		struct place *place = &places[machine->place_count];

		if (machine_place(machine, places[i].name)) {
			free(places[i].name);
			continue;
		}
		*place = places[i];
		place->kind = kind;
		place->index = machine->place_count++;
		if (place->node)
			machine->kinds_in_nodes |= KIND(kind);
		if (kind == PLACE_SOCKET)
			place->socket = place;
		else if (place->parent)
			place->socket = place->parent->socket;
		hashmap_put(&machine->place_names, place->name, place);
		/* A port's counters are found before its stack has a name, so they use its address.
		 */
		if (kind == PLACE_PORT && strchr(machine->ports[place->item].address, ':'))
			hashmap_put(&machine->place_names, machine->ports[place->item].address,
				    place);
	}
	machine->kinds[kind] = (struct place_range){ places + first, machine->place_count - first };
}

static void add_for_cpu(struct machine *machine, enum place_kind kind, size_t item)
{
	const struct cpu *cpu = &machine->cpus[item];
	struct place *place;

	if (kind == PLACE_SOCKET) {
		add(machine, machine->places, 0, cpu->socket, xasprintf("socket%d", cpu->socket));
		return;
	}
	if (kind == PLACE_CORE)
		place = add(machine, socket_or_system(machine, cpu->socket), item, cpu->core,
			    xasprintf("socket%d/core%d", cpu->socket, cpu->core));
	else
		place = add(machine, core_of(machine, cpu), item, cpu->id,
			    xasprintf("cpu%d", cpu->id));
	place->node = numbered(machine, PLACE_NODE, cpu->node);
}

const struct place *node_of_cluster(const struct machine *machine, int socket, int cluster)
{
	for (const struct node *node = machine->nodes; node < machine->nodes + machine->node_count;
	     node++)
		if (node->socket == socket && !node->cpuless && --cluster == 0)
			return numbered(machine, PLACE_NODE, node->id);
	return NULL;
}

static void add_boxes(struct machine *machine, const struct pmu_family *family)
{
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		for (size_t i = 0; i < pmu->cpu_count; i++) {
			const struct cpu *cpu = machine_cpu(machine, pmu->cpus[i]);
			char name[NAME_SIZE];
			struct place *box;
			int number;

			if (!cpu)
				continue;
			number = name_box(name, machine, family, pmu, cpu);
			box = add(machine, socket_or_system(machine, cpu->socket), 0, number,
				  xstrdup(name));
			box->die = machine->merges_dies ? 0 : cpu->die;
			box->node = node_of_cluster(machine, cpu->socket, pmu->cluster);
		}
	}
}

static void add_stack(struct machine *machine, size_t item)
{
	const struct stack *stack = &machine->stacks[item];
	const struct place *socket = socket_or_system(machine, stack->socket);
	char *name;

	if (*stack->bus)
		name = xasprintf("%s/pci%s", socket->name, stack->bus);
	else if (stack->die > 0)
		name = xasprintf("%s/die%d_iio%d", socket->name, stack->die, stack->box);
	else
		name = xasprintf("%s/iio%d", socket->name, stack->box);
	add(machine, socket, item, stack->box, name);
}

static void add_port(struct machine *machine, size_t item)
{
	const struct port *port = &machine->ports[item];
	const struct place *stack = place_of_item(machine, PLACE_STACK, port->stack);

	if (stack)
		add(machine, stack, item, -1, xasprintf("%s/%s", stack->name, port->address));
}

/* A device is named by its address alone, so the name does not depend on the stack mapping. */
static void add_device(struct machine *machine, size_t item)
{
	const struct device *device = &machine->devices[item];
	const struct place *parent =
		device->port < 0 ? place_of_item(machine, PLACE_STACK, device->stack)
				 : place_of_item(machine, PLACE_PORT, (size_t)device->port);

	if (parent)
		add(machine, parent, item, -1, xasprintf("device/%s", device->address));
}

static void add_kind(struct machine *machine, enum place_kind kind)
{
	switch (kind) {
	case PLACE_SYSTEM:
		add(machine, NULL, 0, -1, xstrdup("system"));
		break;
	case PLACE_SOCKET:
	case PLACE_CORE:
	case PLACE_CPU:
		for (size_t i = 0; i < machine->cpu_count; i++)
			add_for_cpu(machine, kind, i);
		break;
	case PLACE_NODE:
		for (size_t i = 0; i < machine->node_count; i++)
			add(machine, socket_or_system(machine, machine->nodes[i].socket), i,
			    machine->nodes[i].id, xasprintf("node%d", machine->nodes[i].id));
		break;
	case PLACE_STACK:
		for (size_t i = 0; i < machine->stack_count; i++)
			add_stack(machine, i);
		break;
	case PLACE_PORT:
		for (size_t i = 0; i < machine->port_count; i++)
			add_port(machine, i);
		break;
	case PLACE_DEVICE:
		for (size_t i = 0; i < machine->device_count; i++)
			add_device(machine, i);
		break;
	case PLACE_RESCTRL_GROUP:
		for (size_t i = 0; i < machine->resctrl_group_count; i++)
			add(machine, NULL, i, -1, xstrdup(machine->resctrl_groups[i]));
		break;
	case PLACE_TARGET:
		for (size_t i = 0; i < machine->target_count; i++)
			add(machine, NULL, i, -1, xstrdup(machine->targets[i]));
		break;
	default:
		for (size_t i = 0; i < machine->family_count; i++)
			if (place_kind_of_family(&machine->families[i]) == kind)
				add_boxes(machine, &machine->families[i]);
		for (size_t i = 0; kind == PLACE_BOX && i < machine->dimm_count; i++)
			add(machine, socket_or_system(machine, machine->dimms[i].socket), i, -1,
			    xstrdup(machine->dimms[i].place));
	}
}

void machine_index_places(struct machine *machine)
{
	size_t most = 1 + 3 * machine->cpu_count + machine->node_count + machine->stack_count +
		      machine->port_count + machine->device_count + machine->resctrl_group_count +
		      machine->target_count + machine->dimm_count;

	for (size_t i = 0; i < machine->family_count; i++)
		for (size_t j = 0; j < machine->families[i].pmu_count; j++)
			most += machine->families[i].pmus[j].cpu_count;
	machine->places = xcalloc(most, sizeof(*machine->places));
	for (enum place_kind kind = PLACE_SYSTEM; kind < PLACE_KINDS; kind++) {
		size_t first = machine->place_count;

		add_kind(machine, kind);
		finish_kind(machine, kind, first);
	}
}

#include "backend/machine/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* A kernel that has no name for a box calls it by its type in the discovery table. */
static const struct {
	const char *family;
	enum place_kind kind;
} family_kinds[] = {
	{ "cpu", PLACE_CPU },		{ "cstate_core", PLACE_CPU },
	{ "uncore_cha", PLACE_CHA },	{ "uncore_cbox", PLACE_CHA },
	{ "uncore_type_0", PLACE_CHA }, { "uncore_imc", PLACE_IMC },
	{ "uncore_type_6", PLACE_IMC }, { "uncore_upi", PLACE_UPI },
	{ "uncore_qpi", PLACE_UPI },	{ "uncore_type_8", PLACE_UPI },
	{ "uncore_iio", PLACE_STACK },	{ "uncore_type_1", PLACE_STACK },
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

enum place_kind place_kind_of_family(const struct pmu_family *family)
{
	for (size_t i = 0; i < ARRAY_SIZE(family_kinds); i++)
		if (strcasecmp(family_kinds[i].family, family->name) == 0)
			return family_kinds[i].kind;
	if (family->pmu_count == 0 || family->pmus[0].cpu_count == 0)
		return PLACE_CPU;
	return family->pmus[0].number < 0 ? PLACE_SOCKET : PLACE_BOX;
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

static void name_box(char *name, const struct pmu_family *family, enum place_kind kind,
		     const struct pmu *pmu, int socket)
{
	const char *bare = after_prefix(family->name, "uncore_");
	const char *stem = bare ? bare : family->name;

	snprintf(name, NAME_SIZE, "socket%d/%s%d", socket,
		 kind == PLACE_BOX ? stem : kind_names[kind], pmu->number < 0 ? 0 : pmu->number);
}

const struct place *place_of_pmu(const struct machine *machine, const struct pmu_family *family,
				 const struct pmu *pmu, int cpu)
{
	enum place_kind kind = place_kind_of_family(family);
	const struct cpu *home = machine_cpu(machine, cpu);
	const struct stack *stack;
	char name[NAME_SIZE];

	if (!home)
		return NULL;
	if (kind == PLACE_CPU || kind == PLACE_SOCKET)
		return numbered(machine, kind, kind == PLACE_CPU ? cpu : home->socket);
	if (kind != PLACE_STACK) {
		name_box(name, family, kind, pmu, home->socket);
		return machine_place(machine, name);
	}
	stack = machine_box_stack(machine, home->socket, home->die, pmu->number);
	return stack ? place_of_item(machine, kind, (size_t)(stack - machine->stacks)) : NULL;
}

static bool lies_in(const struct place *place, const struct place *whole)
{
	while (place && place != whole)
		place = place->parent;
	return place != NULL;
}

struct place_range places_in(const struct machine *machine, const struct place *whole,
			     enum place_kind kind)
{
	struct place_range inside = { .first = machine->kinds[kind].first };

	if (whole->kind == PLACE_SYSTEM)
		return machine->kinds[kind];
	FOR_EACH_PLACE(place, machine->kinds[kind]) {
		if (lies_in(place, whole)) {
			if (inside.count++ == 0)
				inside.first = place;
		} else if (inside.count > 0) {
			break;
		}
	}
	return inside;
}

/* Places are gathered a kind at a time at the end of the array, and then put in order. */
static struct place *add(struct machine *machine, const struct place *parent, char *name)
{
	struct place *place = &machine->places[machine->place_count++];

	*place = (struct place){ .name = name, .parent = parent, .number = -1 };
	return place;
}

/* Orders a device on a root bus next to its stack's other devices. */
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
	by_name = strverscmp(a->name, b->name);
	if (by_name == 0)
		return (a->item > b->item) - (a->item < b->item);
	/* Addresses are hexadecimal and of one width. */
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
		if (kind == PLACE_SOCKET)
			place->socket = place;
		else if (place->parent)
			place->socket = place->parent->socket;
		hashmap_put(&machine->place_names, place->name, place);
	}
	machine->kinds[kind] = (struct place_range){ places + first, machine->place_count - first };
}

static void add_for_cpu(struct machine *machine, enum place_kind kind, size_t item)
{
	const struct cpu *cpu = &machine->cpus[item];
	char core[NAME_SIZE];
	struct place *place;

	snprintf(core, sizeof(core), "socket%d/core%d", cpu->socket, cpu->core);
	if (kind == PLACE_SOCKET) {
		place = add(machine, machine->places, xasprintf("socket%d", cpu->socket));
		place->number = cpu->socket;
		return;
	}
	if (kind == PLACE_CORE)
		place = add(machine, socket_or_system(machine, cpu->socket), xstrdup(core));
	else
		place = add(machine, machine_place(machine, core), xasprintf("cpu%d", cpu->id));
	place->number = kind == PLACE_CORE ? cpu->core : cpu->id;
	place->node = numbered(machine, PLACE_NODE, cpu->node);
	place->item = item;
}

static void add_node(struct machine *machine, size_t item)
{
	const struct node *node = &machine->nodes[item];
	struct place *place = add(machine, socket_or_system(machine, node->socket),
				  xasprintf("node%d", node->id));

	place->number = node->id;
	place->item = item;
}

static void add_boxes(struct machine *machine, enum place_kind kind,
		      const struct pmu_family *family)
{
	if (place_kind_of_family(family) != kind)
		return;
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		for (size_t i = 0; i < pmu->cpu_count; i++) {
			const struct cpu *cpu = machine_cpu(machine, pmu->cpus[i]);
			char name[NAME_SIZE];

			if (!cpu)
				continue;
			name_box(name, family, kind, pmu, cpu->socket);
			add(machine, socket_or_system(machine, cpu->socket), xstrdup(name))
				->number = pmu->number < 0 ? 0 : pmu->number;
		}
	}
}

static void add_stack(struct machine *machine, size_t item)
{
	const struct stack *stack = &machine->stacks[item];
	const struct place *socket = socket_or_system(machine, stack->socket);
	struct place *place;

	if (*stack->bus)
		place = add(machine, socket, xasprintf("%s/pci%s", socket->name, stack->bus));
	else if (stack->die > 0)
		place = add(machine, socket,
			    xasprintf("%s/die%d_iio%d", socket->name, stack->die, stack->box));
	else
		place = add(machine, socket, xasprintf("%s/iio%d", socket->name, stack->box));
	place->number = stack->box;
	place->item = item;
}

static void add_port(struct machine *machine, size_t item)
{
	const struct port *port = &machine->ports[item];
	const struct place *stack = place_of_item(machine, PLACE_STACK, port->stack);

	if (stack)
		add(machine, stack, xasprintf("%s/%s", stack->name, port->address))->item = item;
}

/* A device goes by its address alone, which is unique and does not depend on any mapping. */
static void add_device(struct machine *machine, size_t item)
{
	const struct device *device = &machine->devices[item];
	const struct place *parent =
		device->port < 0 ? place_of_item(machine, PLACE_STACK, device->stack)
				 : place_of_item(machine, PLACE_PORT, (size_t)device->port);

	if (parent)
		add(machine, parent, xasprintf("device/%s", device->address))->item = item;
}

static void add_each(struct machine *machine, size_t count,
		     void (*add_item)(struct machine *, size_t))
{
	for (size_t item = 0; item < count; item++)
		add_item(machine, item);
}

static void add_names(struct machine *machine, char *const *names, size_t count)
{
	for (size_t item = 0; item < count; item++)
		add(machine, NULL, xstrdup(names[item]))->item = item;
}

static void add_kind(struct machine *machine, enum place_kind kind)
{
	switch (kind) {
	case PLACE_SYSTEM:
		add(machine, NULL, xstrdup("system"));
		break;
	case PLACE_SOCKET:
	case PLACE_CORE:
	case PLACE_CPU:
		for (size_t item = 0; item < machine->cpu_count; item++)
			add_for_cpu(machine, kind, item);
		break;
	case PLACE_NODE:
		add_each(machine, machine->node_count, add_node);
		break;
	case PLACE_STACK:
		add_each(machine, machine->stack_count, add_stack);
		break;
	case PLACE_PORT:
		add_each(machine, machine->port_count, add_port);
		break;
	case PLACE_DEVICE:
		add_each(machine, machine->device_count, add_device);
		break;
	case PLACE_RESCTRL_GROUP:
		add_names(machine, machine->groups, machine->group_count);
		break;
	case PLACE_TARGET:
		add_names(machine, machine->targets, machine->target_count);
		break;
	default:
		for (size_t i = 0; i < machine->family_count; i++)
			add_boxes(machine, kind, &machine->families[i]);
	}
}

void machine_index_places(struct machine *machine)
{
	size_t most = 1 + 3 * machine->cpu_count + machine->node_count + machine->stack_count +
		      machine->port_count + machine->device_count + machine->group_count +
		      machine->target_count;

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

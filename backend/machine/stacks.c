#include "backend/machine/stacks.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

#define SECTION "stack_map"

enum { STACK_NUMBERS = 32, PART_LIMIT = 32 };

/* These are offsets of PCI config registers, as Intel's PCM reads them. */
enum {
	AT_IDENTITY = 0x3f4, /* in function 00.0 of a root bus: socket 3:0, stack number 6:4 */
	AT_VALID_STACKS = 0x1a0,
	AT_LOW_BUSES = 0x190, /* a byte for each of stacks 0 to 15 */
	AT_HIGH_BUSES = 0x1c0,
	AT_DIE_TYPE = 0x94, /* bits 7:6 */
};

struct mapper {
	const struct machine *machine;
	const struct pmu_family *iio;
	const struct ini *platform;
	struct sysfs fs;
	struct pci_access *pci;
	const char *boxes;	  /* the platform's table from stack number to box */
	struct stack_table table; /* the mappings that the registers and `boxes` give */
};

const char *stack_mapping_name(enum stack_mapping mapping)
{
	static const char *const names[] = {
		[MAPPING_NONE] = "unmapped",
		[MAPPING_KERNEL] = "the kernel",
		[MAPPING_REGISTERS] = "the processor's registers",
		[MAPPING_CONFIG] = "the config",
		[MAPPING_PAIRED] = "their counts",
	};

	return names[mapping];
}

static bool flag(const struct ini *platform, const char *key)
{
	const char *text = ini_get(platform, SECTION, key);
	bool value;

	return text && parse_bool(text, &value) && value;
}

bool stacks_need_pairing(const struct ini *platform)
{
	return flag(platform, "needs_pairing");
}

struct inbound_counters stacks_inbound_counters(const struct ini *platform)
{
	return (struct inbound_counters){ ini_get_number(platform, SECTION, "parts", 0),
					  ini_get_number(platform, SECTION, "inbound_bytes", 0) };
}

const struct stack_entry *stack_table_find(const struct stack_table *table, const char *bus)
{
	for (size_t i = 0; i < table->count; i++)
		if (strcmp(table->items[i].bus, bus) == 0)
			return &table->items[i];
	return NULL;
}

static struct stack_entry entry_of(int socket, int die, int box, const char *bus)
{
	struct stack_entry entry = { .socket = socket, .die = die, .box = box };

	snprintf(entry.bus, sizeof(entry.bus), "%s", bus);
	return entry;
}

struct stack_table stacks_mapped_by(const struct machine *machine, enum stack_mapping source)
{
	struct stack_table table = { 0 };

	for (size_t i = 0; i < machine->stack_count; i++) {
		const struct stack *stack = &machine->stacks[i];

		if (stack->mapping == source)
			*APPEND(table.items, table.count) =
				entry_of(stack->socket, stack->die, stack->box, stack->bus);
	}
	return table;
}

static bool box_exists(const struct mapper *mapper, struct stack_entry entry)
{
	for (size_t i = 0; i < mapper->iio->pmu_count; i++) {
		const struct pmu *pmu = &mapper->iio->pmus[i];

		if (pmu->number == entry.box)
			return machine_pmu_cpu(mapper->machine, pmu, entry.socket, entry.die) >= 0;
	}
	return false;
}

static void add_stack(struct machine *machine, struct stack_entry entry, enum stack_mapping mapping)
{
	struct stack *stack = *entry.bus ? machine_stack(machine, entry.bus) : NULL;

	if (!stack) {
		stack = APPEND(machine->stacks, machine->stack_count);
		stack->bus = xstrdup(entry.bus);
	}
	stack->socket = entry.socket;
	stack->die = entry.die;
	stack->box = entry.box;
	stack->mapping = *entry.bus ? mapping : MAPPING_NONE;
}

/* Maps a box to a bus, unless either is already mapped. A bus of "" keeps the box unmapped. */
static void bind(struct machine *machine, struct mapper *mapper, struct stack_entry entry,
		 enum stack_mapping mapping)
{
	if (!box_exists(mapper, entry) ||
	    machine_box_stack(machine, entry.socket, entry.die, entry.box))
		return;
	if (*entry.bus) {
		const struct stack *stack = machine_stack(machine, entry.bus);
		int socket = host_socket_of_bus(machine, &mapper->fs, entry.bus);

		if (!sysfs_exists(&mapper->fs, "/sys/class/pci_bus/%s", entry.bus) ||
		    (stack && stack->box >= 0) || (socket >= 0 && socket != entry.socket))
			return;
	}
	add_stack(machine, entry, mapping);
}

/* Looks up a stack number in a table like "0:5 1:0 29:11|13". "11|13" means whichever exists. */
static int box_of_stack(const struct mapper *mapper, int socket, unsigned int number)
{
	const char *list = mapper->boxes;
	char pair[32];
	int found = -1;

	while (next_word(&list, pair, sizeof(pair))) {
		char *at;

		if (strtoul(pair, &at, 10) != number)
			continue;
		while (*at == ':' || *at == '|') {
			struct stack_entry entry =
				entry_of(socket, 0, (int)strtol(at + 1, &at, 10), "");

			if (strchr(pair, '|') && !box_exists(mapper, entry))
				continue;
			if (found >= 0)
				return -1;
			found = entry.box;
		}
	}
	return found;
}

static void read_die_files(struct machine *machine, struct mapper *mapper, const struct pmu *pmu,
			   int dies_per_socket)
{
	struct listing files = sysfs_list(&mapper->fs, SYSFS_PMUS "/%s", pmu->name);

	for (size_t i = 0; i < files.count; i++) {
		int die = number_after(listing_name(&files, i), "die");
		struct stack_entry entry = { .die = die % dies_per_socket, .box = pmu->number };
		struct pci_address address;

		if (die < 0 ||
		    !pci_parse_bus(sysfs_text(&mapper->fs, SYSFS_PMUS "/%s/die%d", pmu->name, die),
				   &address))
			continue;
		pci_format_bus(entry.bus, address);
		entry.socket = host_socket_of_bus(machine, &mapper->fs, entry.bus);
		if (entry.socket < 0)
			entry.socket = die / dies_per_socket;
		/* The kernel writes 0000:00 for "unknown". Only die 0's stack 0 is really there. */
		if (address.segment == 0 && address.bus == 0 &&
		    (die > 0 || entry.box != box_of_stack(mapper, entry.socket, 0)))
			continue;
		bind(machine, mapper, entry, MAPPING_KERNEL);
	}
	listing_clear(&files);
}

/* A function that has been removed reads as all ones. */
static bool read_register(struct mapper *mapper, struct pci_address address, int offset,
			  uint32_t *value)
{
	return pci_read_register(mapper->pci, address, offset, value) && *value != UINT32_MAX;
}

static void bind_number(struct mapper *mapper, struct pci_address root, unsigned int number)
{
	struct stack_entry entry = { 0 };
	uint32_t identity;

	pci_format_bus(entry.bus, root);
	entry.socket = host_socket_of_bus(mapper->machine, &mapper->fs, entry.bus);
	if (entry.socket < 0 && read_register(mapper, root, AT_IDENTITY, &identity))
		entry.socket = (int)(identity & 0xf);
	entry.box = box_of_stack(mapper, entry.socket, number);
	if (entry.box >= 0 && !stack_table_find(&mapper->table, entry.bus) &&
	    sysfs_exists(&mapper->fs, "/sys/class/pci_bus/%s", entry.bus))
		*APPEND(mapper->table.items, mapper->table.count) = entry;
}

/* Each stack has a function that gives the stack's own number. */
static void read_identity(struct mapper *mapper, struct pci_address function)
{
	uint32_t identity;

	if (read_register(mapper, function, AT_IDENTITY, &identity))
		bind_number(mapper, function, identity >> 4 & 7);
}

/* Each socket has a function that lists its root buses by stack number. */
static void read_bus_list(struct mapper *mapper, struct pci_address function)
{
	uint32_t valid;

	if (!read_register(mapper, function, AT_VALID_STACKS, &valid))
		return;
	for (unsigned int number = 0; number < STACK_NUMBERS; number++) {
		int offset = (number < 16 ? AT_LOW_BUSES : AT_HIGH_BUSES) + (int)(number & 0xc);
		struct pci_address root = { .segment = function.segment };
		uint32_t buses;

		if (!(valid >> number & 1) || !read_register(mapper, function, offset, &buses))
			continue;
		root.bus = buses >> number % 4 * 8 & 0xff;
		bind_number(mapper, root, number);
	}
}

/* Dies of one generation can differ in their stacks, and then each type has its own table. */
static void read_die_type(struct mapper *mapper, struct pci_address function)
{
	uint32_t value;
	char *key;

	if (!read_register(mapper, function, AT_DIE_TYPE, &value))
		return;
	key = xasprintf("boxes.%u", value >> 6 & 3);
	mapper->boxes = ini_get(mapper->platform, SECTION, key);
	free(key);
}

/* Calls `read_function` on each Intel function with the device id that the platform's `key` has. */
static void for_each_function(struct mapper *mapper, const char *key,
			      void (*read_function)(struct mapper *, struct pci_address))
{
	int device_id = ini_get_number(mapper->platform, SECTION, key, -1);
	struct pci_address *functions;
	size_t count;

	if (device_id < 0)
		return;
	functions = host_intel_functions(&mapper->fs, device_id, &count);
	for (size_t i = 0; i < count; i++)
		read_function(mapper, functions[i]);
	free(functions);
}

static void read_registers(struct mapper *mapper)
{
	mapper->pci = pci_open(mapper->fs.root);
	for_each_function(mapper, "die_type_device", read_die_type);
	for_each_function(mapper, "identity_device", read_identity);
	for_each_function(mapper, "bus_list_device", read_bus_list);
	pci_close(mapper->pci);
}

static void bind_table(struct machine *machine, struct mapper *mapper,
		       const struct stack_table *table, enum stack_mapping mapping)
{
	for (size_t i = 0; table && i < table->count; i++)
		bind(machine, mapper, table->items[i], mapping);
}

/* Chipset ports, which share DMI's part, and ports behind a VMD get no part of their own. */
static void number_parts(struct machine *machine, const struct ini *platform)
{
	int first = ini_get_number(platform, SECTION, "first_port", 0);
	int parts = ini_get_number(platform, SECTION, "parts", 0);
	bool has_chipset = flag(platform, "chipset");

	for (size_t i = 0; i < machine->port_count; i++) {
		struct port *port = &machine->ports[i];
		struct pci_address address;
		int part;

		if (!pci_parse_address(port->address, &address) || address.function != 0 ||
		    !after_prefix(port->address, machine->stacks[port->stack].bus) ||
		    (has_chipset && address.segment == 0 && address.bus == 0))
			continue;
		part = (int)address.slot - first;
		if (part >= 0 && part < parts && part < PART_LIMIT)
			port->part = part;
	}
}

/* An unmapped box may serve any unmapped bus of its socket, so it gets their parts as ports. */
static void add_nameless_ports(struct machine *machine)
{
	for (size_t i = 0; i < machine->stack_count; i++) {
		uint32_t own = 0;
		uint32_t unmapped = 0;

		if (*machine->stacks[i].bus)
			continue;
		for (size_t j = 0; j < machine->port_count; j++) {
			const struct port *port = &machine->ports[j];
			const struct stack *owner = &machine->stacks[port->stack];
			uint32_t bit = port->part < 0 ? 0 : 1U << port->part;

			if (port->stack == i)
				own |= bit;
			else if (owner->box < 0 && owner->socket == machine->stacks[i].socket)
				unmapped |= bit;
		}
		for (int part = 0; part < PART_LIMIT; part++)
			if ((unmapped & ~own) >> part & 1)
				*APPEND(machine->ports, machine->port_count) = (struct port){
					.address = xasprintf("part%d", part),
					.stack = i,
					.part = part,
				};
	}
}

static struct mapper mapper_for(const struct machine *machine, const char *root,
				const struct ini *platform)
{
	/* A CPU model whose stacks differ from its generation's has a table of its own. */
	char *key = xasprintf("boxes.%#x", (unsigned int)machine->model);
	const char *own = ini_get(platform, SECTION, key);

	free(key);
	return (struct mapper){
		.machine = machine,
		.iio = machine_family_of_kind(machine, PLACE_STACK),
		.platform = platform,
		.fs = { .root = root },
		.boxes = own ? own : ini_get(platform, SECTION, "boxes"),
	};
}

struct stack_table stacks_read_table(const struct machine *machine, const char *root,
				     const struct ini *platform)
{
	struct mapper mapper = mapper_for(machine, root, platform);

	if (mapper.iio)
		read_registers(&mapper);
	sysfs_clear(&mapper.fs);
	return mapper.table;
}

void stacks_map(struct machine *machine, const char *root, const struct ini *platform,
		const struct stack_table *overrides, const struct stack_table *pairs)
{
	struct mapper mapper = mapper_for(machine, root, platform);
	bool kernel_knows = false;
	int dies_per_socket = 1;

	if (!mapper.iio)
		return;
	bind_table(machine, &mapper, overrides, MAPPING_CONFIG);
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].die >= dies_per_socket)
			dies_per_socket = machine->cpus[i].die + 1;
	for (size_t i = 0; i < mapper.iio->pmu_count; i++)
		read_die_files(machine, &mapper, &mapper.iio->pmus[i], dies_per_socket);
	for (size_t i = 0; i < machine->stack_count; i++)
		kernel_knows |= machine->stacks[i].mapping == MAPPING_KERNEL;
	if (stacks_need_pairing(platform)) {
		bind_table(machine, &mapper, pairs, MAPPING_PAIRED);
	} else if (!kernel_knows) {
		read_registers(&mapper);
		bind_table(machine, &mapper, &mapper.table, MAPPING_REGISTERS);
		free(mapper.table.items);
	}
	/* Every box that is still unmapped becomes a stack without a bus. */
	for (size_t i = 0; i < mapper.iio->pmu_count; i++) {
		const struct pmu *pmu = &mapper.iio->pmus[i];

		for (size_t j = 0; j < pmu->cpu_count; j++) {
			const struct cpu *cpu = machine_cpu(machine, pmu->cpus[j]);

			bind(machine, &mapper, entry_of(cpu->socket, cpu->die, pmu->number, ""),
			     MAPPING_NONE);
		}
	}
	number_parts(machine, platform);
	add_nameless_ports(machine);
	sysfs_clear(&mapper.fs);
}

void stacks_unmap(struct machine *machine, const char *bus)
{
	struct stack *stack = machine_stack(machine, bus);
	struct stack_entry alone;

	if (!stack || stack->box < 0)
		return;
	alone = entry_of(stack->socket, stack->die, stack->box, "");
	stack->box = -1;
	stack->mapping = MAPPING_NONE;
	add_stack(machine, alone, MAPPING_NONE);
	add_nameless_ports(machine);
}

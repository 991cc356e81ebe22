/* This builds the simulated server's PCI tree, and the files in which its kernel keeps counts. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"
#include "backend/sim/shape.h"

enum { NAME_SIZE = 96, SECTOR_BYTES = 512, BYTES_PER_MEGABIT = 125000, BUSES_PER_SOCKET = 0x80 };

static const struct {
	const char *name;
	uint32_t class_code;
	const char *label_stem;
	const char *label_end;
} roles[DEVICE_ROLES] = {
	[DEVICE_NIC] = { "nic", 0x020000, "eth", "" },
	[DEVICE_DISK] = { "disk", 0x010802, "nvme", "n1" },
	[DEVICE_GPU] = { "gpu", 0x030200, NULL, NULL },
};

/* This tracks where the next card goes and what it is called. */
struct pci_builder {
	struct machine *machine;
	const struct ini *shape;
	const struct device_setup *setup;
	const struct machine_changes *changes;
	int socket;
	size_t first_stack;
	size_t bus_count;
	int cards_on[16]; /* the number of cards on each of this socket's buses */
	int labels[DEVICE_ROLES];
	int position;
};

enum device_role device_role(const struct device *device)
{
	enum device_role role = DEVICE_NIC;

	while (role < DEVICE_GPU && roles[role].class_code != device->class_code)
		role++;
	return role;
}

static void add_stack(struct pci_builder *builder, char *bus, int box)
{
	bool by_kernel = strcmp(shape_text(builder->shape, "mapping"), "kernel") == 0;
	struct stack *stack = APPEND(builder->machine->stacks, builder->machine->stack_count);

	stack->socket = builder->socket;
	stack->bus = bus;
	stack->box = box;
	if (*bus && box >= 0)
		stack->mapping = by_kernel ? MAPPING_KERNEL : MAPPING_PAIRED;
}

/* Two sockets share a PCI segment. IIO boxes that `buses` leaves out serve no bus. */
static void add_stacks(struct pci_builder *builder)
{
	const struct pmu_family *iio = machine_family(builder->machine, "uncore_iio");
	const char *list = shape_text(builder->shape, "buses");
	struct idset mapped = { 0 };
	char word[NAME_SIZE];

	builder->first_stack = builder->machine->stack_count;
	for (builder->bus_count = 0; next_word(&list, word, sizeof(word)); builder->bus_count++) {
		char *rest;
		long bus = strtol(word, &rest, 16) + builder->socket % 2 * BUSES_PER_SOCKET;
		int box = *rest ? (int)strtol(rest + 1, NULL, 10) : -1;

		add_stack(builder, xasprintf("%04x:%02lx", builder->socket / 2, bus), box);
		idset_add(&mapped, box);
	}
	for (size_t i = 0; iio && i < iio->pmu_count; i++)
		if (!idset_has(&mapped, iio->pmus[i].number))
			add_stack(builder, xstrdup(""), iio->pmus[i].number);
}

static int card_number(const struct pci_builder *builder, const char *card, const char *key)
{
	return (int)strtol(ini_get(builder->shape, card, key), NULL, 10);
}

static const struct port *add_port(struct pci_builder *builder, const char *card,
				   enum device_role role, size_t stack, int part)
{
	struct machine *machine = builder->machine;
	struct port *port = APPEND(machine->ports, machine->port_count);

	port->address = xasprintf("%s:%02x.0", machine->stacks[stack].bus,
				  (int)shape_number(builder->shape, "first_port") + part);
	port->stack = stack;
	port->part = machine->stacks[stack].box < 0 ? -1 : part;
	port->best.gts =
		fmin(card_number(builder, card, "gts"), shape_number(builder->shape, "pcie_gts"));
	port->best.lanes = card_number(builder, card, "lanes");
	port->link = port->best;
	if (role == DEVICE_GPU && builder->setup->gpu_lanes)
		port->link.lanes = builder->setup->gpu_lanes;
	if (role == DEVICE_GPU && builder->setup->gpu_gts > 0)
		port->link.gts = builder->setup->gpu_gts;
	return port;
}

static char *irq_cpus(const struct pci_builder *builder)
{
	const struct machine *machine = builder->machine;

	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count; cpu++)
		if (cpu->socket == builder->socket)
			return xasprintf("%d-%d", cpu->id, cpu->id + IRQ_CPUS - 1);
	return NULL;
}

/* The functions follow the last device on its bus, and belong to guests. */
static void add_virtual_functions(struct machine *machine, int count)
{
	const struct device physical = machine->devices[machine->device_count - 1];

	for (int i = 1; i <= count; i++)
		*APPEND(machine->devices, machine->device_count) = (struct device){
			.address = xasprintf("%.8s%02x.%d", physical.address, i / 8, i % 8),
			.vendor = xstrdup(physical.vendor),
			.model = xstrdup("Virtual Function"),
			.label = xstrdup(""),
			.driver = xstrdup("vfio-pci"),
			.class_code = physical.class_code,
			.stack = physical.stack,
			.port = physical.port,
			.iommu_mode = IOMMU_UNMANAGED,
			.iommu = physical.iommu,
			.physical = xstrdup(physical.address),
		};
}

static void add_card(struct pci_builder *builder, const char *card, enum device_role role)
{
	struct machine *machine = builder->machine;
	size_t slot = (size_t)card_number(builder, card, "slot") % builder->bus_count;
	size_t stack = builder->first_stack + slot;
	const char *bus = machine->stacks[stack].bus;
	int part = builder->cards_on[slot]++;
	int label = builder->labels[role]++;
	const struct port *port;

	if (idset_has(&builder->changes->unplugged, builder->position++))
		return;
	port = add_port(builder, card, role, stack, part);
	*APPEND(machine->devices, machine->device_count) = (struct device){
		.address = xasprintf("%.5s%02lx:00.0", bus, strtol(bus + 5, NULL, 16) + 1 + part),
		.vendor = xstrdup(ini_get(builder->shape, card, "vendor")),
		.model = xstrdup(ini_get(builder->shape, card, "model")),
		.label = role == DEVICE_GPU ? xstrdup("")
					    : xasprintf("%s%d%s", roles[role].label_stem, label,
							roles[role].label_end),
		.driver = xstrdup(ini_get(builder->shape, card, "driver")),
		.class_code = roles[role].class_code,
		.stack = stack,
		.port = (int)(port - machine->ports),
		.link = port->link,
		.iommu_mode = role == DEVICE_GPU ? IOMMU_PASS_THROUGH : builder->setup->iommu_mode,
		.iommu = (int)stack,
		.irq_cpus = role == DEVICE_NIC ? irq_cpus(builder) : NULL,
	};
	if (ini_get(builder->shape, card, "functions"))
		add_virtual_functions(machine, card_number(builder, card, "functions"));
}

static void add_cards(struct pci_builder *builder)
{
	const struct ini *shape = builder->shape;

	memset(builder->cards_on, 0, sizeof(builder->cards_on));
	for (const struct ini_entry *at = shape->entries; at < shape->entries + shape->count;
	     at++) {
		if (strcmp(at->key, "role") != 0 ||
		    card_number(builder, at->section, "socket") != builder->socket % 2)
			continue;
		for (enum device_role role = DEVICE_NIC; role < DEVICE_ROLES; role++)
			if (strcmp(at->value, roles[role].name) == 0)
				add_card(builder, at->section, role);
	}
}

void shape_add_pci(struct machine *machine, const struct ini *shape,
		   const struct device_setup *setup, const struct machine_changes *changes)
{
	struct pci_builder builder = {
		.machine = machine, .shape = shape, .setup = setup, .changes = changes
	};

	for (; builder.socket < (int)shape_number(shape, "sockets"); builder.socket++) {
		add_stacks(&builder);
		if (builder.bus_count > 0)
			add_cards(&builder);
	}
}

/* The new counter reads the file's first number, unless the caller changes `fields`. */
/* Each kind of time has a field of its own, after those of busy and idle time. */
static void add_cpu_counts(struct machine *machine, int id)
{
	static const char *const times[] = { "os.cpu_user", "os.cpu_system",  "os.cpu_iowait",
					     "os.cpu_irq",  "os.cpu_softirq", "os.cpu_steal" };
	char place[NAME_SIZE];
	char key[NAME_SIZE];

	snprintf(place, sizeof(place), "cpu%d", id);
	snprintf(key, sizeof(key), "\ncpu%d ", id);
	machine_add_counter(machine, "os.cpu_busy", place, xstrdup("/proc/stat"), key);
	machine_add_counter(machine, "os.cpu_time", place, xstrdup("/proc/stat"), key)->fields |=
		1 << 3;
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		machine_add_counter(machine, times[i], place, xstrdup("/proc/stat"), key)->fields =
			1U << (4 + i);
}

static void add_memory_gauge(struct machine *machine, int node, const char *name, const char *key)
{
	char *path = xasprintf("/sys/devices/system/node/node%d/meminfo", node);
	struct os_counter *counter;
	char place[NAME_SIZE];

	snprintf(place, sizeof(place), "node%d", node);
	counter = machine_add_counter(machine, name, place, path, key);
	counter->scale = 1024;
	counter->is_gauge = true;
}

static void add_socket_counts(struct machine *machine, int socket, bool mbm)
{
	const char *rapl = "/sys/class/powercap/intel-rapl";
	const char *l3 = "/sys/fs/resctrl/mon_data/mon_L3";
	char place[NAME_SIZE];

	snprintf(place, sizeof(place), "socket%d", socket);
	machine_add_counter(machine, "os.energy_package", place,
			    xasprintf("%s:%d/energy_uj", rapl, socket), "")
		->wrap = 262143328850;
	machine_add_counter(machine, "os.energy_dram", place,
			    xasprintf("%s:%d:0/energy_uj", rapl, socket), "")
		->wrap = 65712999613;
	if (!mbm)
		return;
	machine_add_counter(machine, "os.mbm_local", place,
			    xasprintf("%s_%02d/mbm_local_bytes", l3, socket), "");
	machine_add_counter(machine, "os.mbm_total", place,
			    xasprintf("%s_%02d/mbm_total_bytes", l3, socket), "");
}

/* A device writes memory when a NIC receives or a disk is read. */
static void add_device_count(struct machine *machine, const struct device *device, bool writes)
{
	const char *name = writes ? "os.device_write" : "os.device_read";
	struct os_counter *counter;
	char place[NAME_SIZE];

	snprintf(place, sizeof(place), "device/%s", device->address);
	if (device_role(device) == DEVICE_NIC) {
		machine_add_counter(machine, name, place,
				    xasprintf("/sys/class/net/%s/statistics/%s_bytes",
					      device->label, writes ? "rx" : "tx"),
				    "");
	} else if (device_role(device) == DEVICE_DISK) {
		counter = machine_add_counter(machine, name, place,
					      xasprintf("/sys/block/%s/stat", device->label), "");
		counter->fields = writes ? 1 << 2 : 1 << 6;
		counter->scale = SECTOR_BYTES;
	}
}

static void add_device_health(struct machine *machine, const struct device *device)
{
	const char *net = "/sys/class/net";
	struct os_counter *speed;
	char place[NAME_SIZE];

	snprintf(place, sizeof(place), "device/%s", device->address);
	machine_add_counter(
		machine, "os.pcie_errors", place,
		xasprintf("/sys/bus/pci/devices/%s/aer_dev_correctable", device->address),
		"TOTAL_ERR_COR");
	if (device_role(device) != DEVICE_NIC)
		return;
	machine_add_counter(machine, "os.device_packets", place,
			    xasprintf("%s/%s/statistics/rx_packets", net, device->label), "");
	machine_add_counter(machine, "os.device_drops", place,
			    xasprintf("%s/%s/statistics/rx_missed_errors", net, device->label), "");
	speed = machine_add_counter(machine, "os.line_rate", place,
				    xasprintf("%s/%s/speed", net, device->label), "");
	speed->scale = BYTES_PER_MEGABIT;
	speed->is_gauge = true;
}

void shape_add_files(struct machine *machine, const struct ini *shape)
{
	struct idset sockets = { 0 };

	for (size_t i = 0; i < machine->cpu_count; i++)
		add_cpu_counts(machine, machine->cpus[i].id);
	for (size_t i = 0; i < machine->node_count; i++) {
		const struct node *node = &machine->nodes[i];

		add_memory_gauge(machine, node->id, "os.memory_total", "MemTotal:");
		add_memory_gauge(machine, node->id, "os.memory_free", "\nMemFree:");
		if (node->socket >= 0)
			idset_add(&sockets, node->socket);
	}
	FOR_EACH_ID(socket, &sockets)
		add_socket_counts(machine, socket, shape_number(shape, "mbm") > 0);
	for (size_t i = 0; i < machine->device_count; i++) {
		if (machine->devices[i].physical)
			continue;
		add_device_health(machine, &machine->devices[i]);
		add_device_count(machine, &machine->devices[i], true);
		add_device_count(machine, &machine->devices[i], false);
	}
}

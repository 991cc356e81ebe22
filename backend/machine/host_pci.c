/* This file reads the PCI tree: root buses, root ports that are in use, and endpoints. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/machine/host.h"

enum { CLASS_BRIDGE = 0x06 };

/* This is the route from a root bus down to a function. A step that it does not have is "". */
struct pci_route {
	char bus[PCI_NAME_SIZE];
	char port[PCI_NAME_SIZE];
	char below_port[PCI_NAME_SIZE]; /* the far end of the port's link: a device or a switch */
};

/* On a root bus, functions of any other class only configure the processor or the chipset. */
static const struct {
	uint32_t code;
	uint32_t mask;
} data_movers[] = {
	{ 0x010000, 0xff0000 }, /* storage */
	{ 0x020000, 0xff0000 }, /* network */
	{ 0x030000, 0xff0000 }, /* display */
	{ 0x0b4000, 0xffff00 }, /* co-processor */
	{ 0x0c0300, 0xffff00 }, /* USB */
	{ 0x120000, 0xff0000 }, /* accelerator */
};

static const char *const group_types[] = {
	[IOMMU_NONE] = "",	[IOMMU_PASS_THROUGH] = "identity", [IOMMU_LAZY] = "DMA-FQ",
	[IOMMU_STRICT] = "DMA", [IOMMU_UNMANAGED] = "unmanaged",
};

/* A Volume Management Device hides its stack's ports below a second root, in its own segment. */
static struct pci_route route_of(const char *path)
{
	struct pci_route route = { 0 };
	char *copy = xstrdup(path);
	char *rest = copy;
	size_t depth = 0;

	for (const char *name; (name = strsep(&rest, "/"));) {
		struct pci_address address;

		if (after_prefix(name, "pci") && pci_parse_bus(name, &address)) {
			if (!*route.bus)
				pci_format_bus(route.bus, address);
			depth = 0;
		} else if (pci_parse_address(name, &address) && ++depth <= 2) {
			/* A valid address always fits in these buffers. */
			memcpy(depth == 1 ? route.port : route.below_port, name, strlen(name) + 1);
		}
	}
	if (depth < 2)
		*route.port = '\0';
	free(copy);
	return route;
}

bool host_is_suspended(struct sysfs *fs, const char *address)
{
	return after_prefix(sysfs_text(fs, SYSFS_PCI "/%s/power/runtime_status", address),
			    "suspended") != NULL;
}

struct pci_link host_link(struct sysfs *fs, const char *address, const char *which)
{
	struct pci_link link = { 0 };
	char speed[16];
	const char *text;

	if (host_is_suspended(fs, address))
		return link;
	text = sysfs_text(fs, SYSFS_PCI "/%s/%s_link_speed", address, which);
	if (!next_word(&text, speed, sizeof(speed)) || !parse_double(speed, &link.gts))
		return (struct pci_link){ 0 };
	/* A function that is not on a link reads 0, or all ones. */
	link.lanes = (int)sysfs_number(fs, 0, SYSFS_PCI "/%s/%s_link_width", address, which);
	return link.lanes > 0 && link.lanes <= 32 ? link : (struct pci_link){ 0 };
}

int host_socket_of_bus(const struct machine *machine, struct sysfs *fs, const char *bus)
{
	struct idset cpus = sysfs_ids(fs, "/sys/class/pci_bus/%s/cpulistaffinity", bus);

	return host_socket_of(machine, &cpus);
}

/* Returns the fastest and widest link that both ends support. */
static struct pci_link best_link(struct sysfs *fs, const char *upper, const char *lower)
{
	struct pci_link near = host_link(fs, upper, "max");
	struct pci_link far = host_link(fs, lower, "max");

	return (struct pci_link){ fmin(near.gts, far.gts), MIN(near.lanes, far.lanes) };
}

/*
 * The addresses in a sysfs path come in pairs, which are the two ends of each link. The first pair
 * is the root port's. This records the last of the other links that trained narrower than it could.
 */
static void find_narrow_switch_link(struct sysfs *fs, struct device *device)
{
	char *path = xstrdup(sysfs_link(fs, SYSFS_PCI "/%s", device->address));
	const char *upper = NULL;
	char *rest = path;
	size_t depth = 0;

	for (const char *name; (name = strsep(&rest, "/")); upper = name) {
		struct pci_address address;
		int lanes, best_lanes;

		depth = pci_parse_address(name, &address) ? depth + 1 : 0;
		if (depth < 4 || depth % 2 != 0)
			continue;
		lanes = host_link(fs, upper, "current").lanes;
		best_lanes = best_link(fs, upper, name).lanes;
		if (lanes > 0 && lanes < best_lanes) {
			device->switch_lanes = lanes;
			device->switch_best_lanes = best_lanes;
		}
	}
	free(path);
}

static int port_for(struct machine *machine, struct sysfs *fs, const struct pci_route *route,
		    size_t stack)
{
	for (size_t i = 0; i < machine->port_count; i++)
		if (strcmp(machine->ports[i].address, route->port) == 0)
			return (int)i;
	*APPEND(machine->ports, machine->port_count) = (struct port){
		.address = xstrdup(route->port),
		.stack = stack,
		.part = -1,
		.link = host_link(fs, route->port, "current"),
		.best = best_link(fs, route->port, route->below_port),
	};
	return (int)machine->port_count - 1;
}

static const char *link_name(struct sysfs *fs, const char *address, const char *link)
{
	return basename(sysfs_link(fs, SYSFS_PCI "/%s/%s", address, link));
}

static enum iommu_mode iommu_mode_of(struct sysfs *fs, const struct device *device)
{
	const char *type = sysfs_text(fs, SYSFS_PCI "/%s/iommu_group/type", device->address);

	/* The type is of the group's default domain, which VFIO replaces with its own. */
	if (*type && strstr(device->driver, "vfio"))
		return IOMMU_UNMANAGED;
	for (size_t mode = 0; mode < ARRAY_SIZE(group_types); mode++)
		if (strcmp(type, group_types[mode]) == 0)
			return (enum iommu_mode)mode;
	return IOMMU_UNMANAGED;
}

static bool moves_data(struct sysfs *fs, const char *address, uint32_t class_code)
{
	for (size_t i = 0; i < ARRAY_SIZE(data_movers); i++)
		if ((class_code & data_movers[i].mask) == data_movers[i].code)
			return true;
	/* DSA and IAA share their class with uncore functions, so the driver identifies them. */
	return strcmp(link_name(fs, address, "driver"), "idxd") == 0;
}

static void add_function(struct machine *machine, struct sysfs *fs, struct pci_access *names,
			 const char *address)
{
	struct pci_route route = route_of(sysfs_link(fs, SYSFS_PCI "/%s", address));
	uint32_t class_code = (uint32_t)sysfs_number(fs, 0, SYSFS_PCI "/%s/class", address);
	struct device *device;

	if (!*route.bus || class_code >> 16 == CLASS_BRIDGE)
		return;
	if (!*route.port && !moves_data(fs, address, class_code))
		return;
	if (!machine_stack(machine, route.bus))
		*APPEND(machine->stacks, machine->stack_count) = (struct stack){
			.socket = host_socket_of_bus(machine, fs, route.bus),
			.bus = xstrdup(route.bus),
			.box = -1,
		};
	device = APPEND(machine->devices, machine->device_count);
	device->address = xstrdup(address);
	device->class_code = class_code;
	device->label = xstrdup("");
	device->driver = xstrdup(link_name(fs, address, "driver"));
	if (sysfs_exists(fs, SYSFS_PCI "/%s/physfn", address))
		device->physical = xstrdup(link_name(fs, address, "physfn"));
	device->stack = (size_t)(machine_stack(machine, route.bus) - machine->stacks);
	device->port = *route.port ? port_for(machine, fs, &route, device->stack) : -1;
	device->link = host_link(fs, address, "current");
	find_narrow_switch_link(fs, device);
	device->iommu_mode = iommu_mode_of(fs, device);
	device->iommu = number_after(link_name(fs, address, "iommu"), "dmar");
	pci_name_device(names, device, (int)sysfs_number(fs, 0, SYSFS_PCI "/%s/vendor", address),
			(int)sysfs_number(fs, 0, SYSFS_PCI "/%s/device", address));
}

/* A device's errors are its own, and those of a root port or a switch are the root port's. */
static void add_errors(struct machine *machine, struct sysfs *fs, const char *address)
{
	char place[sizeof("device/") + PCI_NAME_SIZE] = "";
	struct pci_route route;

	if (!sysfs_exists(fs, SYSFS_PCI "/%s/aer_dev_correctable", address))
		return;
	route = route_of(sysfs_link(fs, SYSFS_PCI "/%s", address));
	for (size_t i = 0; i < machine->port_count; i++)
		if (strcmp(machine->ports[i].address, *route.port ? route.port : address) == 0)
			snprintf(place, sizeof(place), "%s", machine->ports[i].address);
	for (size_t i = 0; i < machine->device_count; i++)
		if (strcmp(machine->devices[i].address, address) == 0)
			snprintf(place, sizeof(place), "device/%s", address);
	if (*place)
		machine_add_counter(machine, "os.pcie_errors", place,
				    sysfs_path(fs, SYSFS_PCI "/%s/aer_dev_correctable", address),
				    "TOTAL_ERR_COR");
}

void host_add_pci(struct machine *machine, struct sysfs *fs)
{
	struct listing addresses = sysfs_list(fs, SYSFS_PCI);
	struct pci_access *names = pci_open(fs->root);

	for (size_t i = 0; i < addresses.count; i++)
		add_function(machine, fs, names, listing_name(&addresses, i));
	for (size_t i = 0; i < addresses.count; i++)
		add_errors(machine, fs, listing_name(&addresses, i));
	pci_close(names);
	listing_clear(&addresses);
}

struct pci_address *host_intel_functions(struct sysfs *fs, int device_id, size_t *count)
{
	enum { INTEL = 0x8086 };
	struct listing names = sysfs_list(fs, SYSFS_PCI);
	struct pci_address *functions = NULL;

	*count = 0;
	for (size_t i = 0; i < names.count; i++) {
		const char *name = listing_name(&names, i);
		struct pci_address address;

		if (sysfs_number(fs, -1, SYSFS_PCI "/%s/device", name) == device_id &&
		    sysfs_number(fs, -1, SYSFS_PCI "/%s/vendor", name) == INTEL &&
		    pci_parse_address(name, &address))
			*APPEND(functions, *count) = address;
	}
	listing_clear(&names);
	return functions;
}

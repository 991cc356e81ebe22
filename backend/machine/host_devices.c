/* This file finds each device's interface or disk, the counts of its driver, and its interrupts. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

/* These are fields of a disk's stat file, where a sector is always 512 bytes. */
enum { SECTORS_READ = 1 << 2, SECTORS_WRITTEN = 1 << 6, SECTOR_BYTES = 512 };

enum { PLACE_SIZE = 64, BYTES_PER_MEGABIT = 125000 };

/* Linux counts a lost packet in only one of the three files of os.device_drops. */
static const struct {
	const char *name;
	const char *file;
	bool for_virtual; /* A host may have hundreds of virtual functions, so few files are read.
			   */
} statistics[] = {
	{ "os.device_read", "tx_bytes", true },
	{ "os.device_write", "rx_bytes", true },
	{ "os.device_packets", "rx_packets", false },
	{ "os.device_packets", "tx_packets", false },
	{ "os.device_drops", "rx_dropped", false },
	{ "os.device_drops", "tx_dropped", false },
	{ "os.device_drops", "rx_missed_errors", false },
};

/* Returns the nearest PCI device above a sysfs path. Bonds, bridges and RAID sets have none. */
static struct device *device_above(const struct machine *machine, const char *path)
{
	struct device *nearest = NULL;
	const char *deepest = path;

	for (size_t i = 0; i < machine->device_count; i++) {
		const char *found = strstr(deepest, machine->devices[i].address);

		if (found && found > path && found[-1] == '/') {
			nearest = &machine->devices[i];
			deepest = found;
		}
	}
	return nearest;
}

/* A label is the device's first name, and the number of further names: "sda+3". */
static void add_label(struct device *device, const char *name)
{
	char *label = device->label;
	char *plus = strrchr(label, '+');
	int more = plus ? number_after(plus, "+") : -1;

	if (strcmp(label, name) == 0)
		return;
	if (more > 0)
		*plus = '\0';
	device->label = *label ? xasprintf("%s+%d", label, more > 0 ? more + 1 : 1) : xstrdup(name);
	free(label);
}

static struct os_counter *add_for_device(struct machine *machine, const struct device *device,
					 const char *name, char *path)
{
	char place[PLACE_SIZE];

	snprintf(place, sizeof(place), "device/%s", device->address);
	return machine_add_counter(machine, name, place, path, "");
}

/* Returns the list of CPUs that take the device's message-signalled interrupts. */
static char *interrupt_cpus(struct sysfs *fs, const struct device *device)
{
	struct listing irqs = sysfs_list(fs, SYSFS_PCI "/%s/msi_irqs", device->address);
	struct idset all = { 0 };

	for (size_t i = 0; i < irqs.count; i++) {
		struct idset cpus = sysfs_ids(fs, "/proc/irq/%s/effective_affinity_list",
					      listing_name(&irqs, i));

		FOR_EACH_ID(cpu, &cpus)
			idset_add(&all, cpu);
	}
	listing_clear(&irqs);
	return idset_format(&all);
}

static void add_interface(struct machine *machine, struct sysfs *fs, const char *name)
{
	struct device *device = device_above(machine, sysfs_link(fs, "/sys/class/net/%s", name));
	struct os_counter *speed;

	/* A switchdev representor is skipped, because it repeats its virtual function's counts. */
	if (!device ||
	    !fnmatch("*pf[0-9]*", sysfs_text(fs, "/sys/class/net/%s/phys_port_name", name), 0))
		return;
	add_label(device, name);
	for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
		if (statistics[i].for_virtual || !device->physical)
			add_for_device(machine, device, statistics[i].name,
				       sysfs_path(fs, "/sys/class/net/%s/statistics/%s", name,
						  statistics[i].file));
	if (device->physical)
		return;
	if (!device->irq_cpus)
		device->irq_cpus = interrupt_cpus(fs, device);
	/* An interface that is down, or that has no wire, gives an error or -1. */
	if (sysfs_number(fs, -1, "/sys/class/net/%s/speed", name) <= 0)
		return;
	speed = add_for_device(machine, device, "os.line_rate",
			       sysfs_path(fs, "/sys/class/net/%s/speed", name));
	speed->scale = BYTES_PER_MEGABIT;
	speed->is_gauge = true;
}

static void add_sectors(struct machine *machine, const struct device *device, const char *name,
			char *path, uint32_t field)
{
	struct os_counter *counter = add_for_device(machine, device, name, path);

	counter->fields = field;
	counter->scale = SECTOR_BYTES;
}

/* Reading from a disk makes the device write to memory, so the directions are swapped. */
static void add_disk(struct machine *machine, struct sysfs *fs, const char *name)
{
	const char *path = sysfs_link(fs, "/sys/block/%s", name);
	struct device *device = device_above(machine, path);
	const char *nvme = strstr(path, "/nvme/");
	const char *label = nvme ? nvme + strlen("/nvme/") : name; /* nvme0, and not nvme0n1 */
	char *copy;

	if (!device)
		return;
	copy = xstrndup(label, strcspn(label, "/"));
	add_label(device, copy);
	free(copy);
	add_sectors(machine, device, "os.device_write", sysfs_path(fs, "/sys/block/%s/stat", name),
		    SECTORS_READ);
	add_sectors(machine, device, "os.device_read", sysfs_path(fs, "/sys/block/%s/stat", name),
		    SECTORS_WRITTEN);
}

void host_add_device_counters(struct machine *machine, struct sysfs *fs)
{
	host_add_each(machine, fs, "/sys/class/net", add_interface);
	host_add_each(machine, fs, "/sys/block", add_disk);
}

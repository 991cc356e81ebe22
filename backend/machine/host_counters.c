/* This file finds the counters in /proc and /sys, and the interface or disk of each device. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

#define FIELD(number) (1U << (number))

/* These are fields of /proc/stat. The guest times after the first eight are part of user time. */
enum { STAT_IDLE = FIELD(3) | FIELD(4), STAT_ALL = FIELD(8) - 1 };

/* These are fields of a disk's stat file, where a sector is always 512 bytes. */
enum { SECTORS_READ = FIELD(2), SECTORS_WRITTEN = FIELD(6), SECTOR_BYTES = 512 };

enum { PLACE_SIZE = 64 };

static void add_memory(struct machine *machine, struct sysfs *fs, int node, const char *name,
		       const char *key)
{
	char *path = sysfs_exists(fs, SYSFS_NODES)
			     ? sysfs_path(fs, SYSFS_NODES "/node%d/meminfo", node)
			     : sysfs_path(fs, "/proc/meminfo");
	char place[PLACE_SIZE];
	struct os_counter *counter;

	snprintf(place, sizeof(place), "node%d", node);
	counter = machine_add_counter(machine, name, place, path, key);
	counter->scale = 1024;
	counter->is_gauge = true;
}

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

static void add_for_device(struct machine *machine, const struct device *device, const char *name,
			   char *path, uint32_t field, uint64_t scale)
{
	char place[PLACE_SIZE];
	struct os_counter *counter;

	snprintf(place, sizeof(place), "device/%s", device->address);
	counter = machine_add_counter(machine, name, place, path, "");
	counter->fields = field;
	counter->scale = scale;
}

static void add_interface(struct machine *machine, struct sysfs *fs, const char *name)
{
	struct device *device = device_above(machine, sysfs_link(fs, "/sys/class/net/%s", name));

	/* A switchdev representor is skipped, because it repeats its virtual function's counts. */
	if (!device ||
	    !fnmatch("*pf[0-9]*", sysfs_text(fs, "/sys/class/net/%s/phys_port_name", name), 0))
		return;
	add_label(device, name);
	add_for_device(machine, device, "os.device_read",
		       sysfs_path(fs, "/sys/class/net/%s/statistics/tx_bytes", name), FIELD(0), 1);
	add_for_device(machine, device, "os.device_write",
		       sysfs_path(fs, "/sys/class/net/%s/statistics/rx_bytes", name), FIELD(0), 1);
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
	add_for_device(machine, device, "os.device_write",
		       sysfs_path(fs, "/sys/block/%s/stat", name), SECTORS_READ, SECTOR_BYTES);
	add_for_device(machine, device, "os.device_read",
		       sysfs_path(fs, "/sys/block/%s/stat", name), SECTORS_WRITTEN, SECTOR_BYTES);
}

/* resctrl counts per L3 cache, which it calls a domain. */
struct l3_domain {
	int id;
	int socket;
};

struct resctrl {
	struct machine *machine;
	struct sysfs *fs;
	struct l3_domain *domains;
	size_t domain_count;
};

/* A control group's counts include its monitor groups', so a socket sums only control groups. */
static void add_group(struct resctrl *resctrl, const char *folder, char *place, bool is_control)
{
	static const char *const kinds[][2] = { { "os.mbm_local", "mbm_local_bytes" },
						{ "os.mbm_total", "mbm_total_bytes" } };
	struct machine *machine = resctrl->machine;

	for (size_t i = 0; i < resctrl->domain_count * ARRAY_SIZE(kinds); i++) {
		const struct l3_domain *domain = &resctrl->domains[i / ARRAY_SIZE(kinds)];
		const char *const *kind = kinds[i % ARRAY_SIZE(kinds)];
		char *file = xasprintf("%s/mon_data/mon_L3_%02d/%s", folder, domain->id, kind[1]);
		bool exists = sysfs_exists(resctrl->fs, "%s", file);
		char socket[PLACE_SIZE];

		snprintf(socket, sizeof(socket), "socket%d", domain->socket);
		if (exists && place)
			machine_add_counter(machine, kind[0], place,
					    sysfs_path(resctrl->fs, "%s", file), "");
		if (exists && is_control)
			machine_add_counter(machine, kind[0], socket,
					    sysfs_path(resctrl->fs, "%s", file), "");
		free(file);
	}
	if (place)
		*APPEND(machine->resctrl_groups, machine->resctrl_group_count) = place;
}

/* `name` is "" for the default group, which adds to its socket but has no place of its own. */
static void add_control_group(struct resctrl *resctrl, const char *name)
{
	char *folder = xasprintf(SYSFS_RESCTRL "%s%s", *name ? "/" : "", name);
	struct listing monitors = sysfs_list(resctrl->fs, "%s/mon_groups", folder);

	add_group(resctrl, folder, *name ? xasprintf("group/%s", name) : NULL, true);
	for (size_t i = 0; i < monitors.count; i++) {
		const char *monitor = listing_name(&monitors, i);
		char *inner = xasprintf("%s/mon_groups/%s", folder, monitor);
		bool taken = !*name && sysfs_exists(resctrl->fs, SYSFS_RESCTRL "/%s", monitor);
		const char *parent = taken ? "mon_groups" : name;

		add_group(resctrl, inner,
			  xasprintf("group/%s%s%s", parent, *parent ? "/" : "", monitor), false);
		free(inner);
	}
	listing_clear(&monitors);
	free(folder);
}

static void add_resctrl(struct machine *machine, struct sysfs *fs)
{
	struct resctrl resctrl = { .machine = machine, .fs = fs };
	struct idset seen = { 0 };
	struct listing names;

	if (!sysfs_exists(fs, SYSFS_RESCTRL "/mon_data"))
		return;
	for (size_t i = 0; i < machine->cpu_count; i++) {
		const struct cpu *cpu = &machine->cpus[i];
		int id = (int)sysfs_number(fs, cpu->socket, SYSFS_CPUS "/cpu%d/cache/index3/id",
					   cpu->id);

		if (!idset_has(&seen, id))
			*APPEND(resctrl.domains, resctrl.domain_count) =
				(struct l3_domain){ .id = id, .socket = cpu->socket };
		idset_add(&seen, id);
	}
	add_control_group(&resctrl, "");
	names = sysfs_list(fs, SYSFS_RESCTRL);
	for (size_t i = 0; i < names.count; i++)
		if (sysfs_exists(fs, SYSFS_RESCTRL "/%s/mon_data", listing_name(&names, i)))
			add_control_group(&resctrl, listing_name(&names, i));
	listing_clear(&names);
	free(resctrl.domains);
}

void host_add_each(struct machine *machine, struct sysfs *fs, const char *folder,
		   void (*add_one)(struct machine *, struct sysfs *, const char *))
{
	struct listing names = sysfs_list(fs, "%s", folder);

	for (size_t i = 0; i < names.count; i++)
		add_one(machine, fs, listing_name(&names, i));
	listing_clear(&names);
}

void host_add_os_counters(struct machine *machine, struct sysfs *fs)
{
	for (size_t i = 0; i < machine->cpu_count; i++) {
		char place[PLACE_SIZE], key[PLACE_SIZE];

		snprintf(place, sizeof(place), "cpu%d", machine->cpus[i].id);
		snprintf(key, sizeof(key), "\ncpu%d ", machine->cpus[i].id);
		machine_add_counter(machine, "os.cpu_busy", place, sysfs_path(fs, "/proc/stat"),
				    key)
			->fields = STAT_ALL & ~STAT_IDLE;
		machine_add_counter(machine, "os.cpu_time", place, sysfs_path(fs, "/proc/stat"),
				    key)
			->fields = STAT_ALL;
	}
	for (size_t i = 0; i < machine->node_count; i++) {
		add_memory(machine, fs, machine->nodes[i].id, "os.memory_total", "MemTotal:");
		add_memory(machine, fs, machine->nodes[i].id, "os.memory_free", "MemFree:");
	}
	host_add_each(machine, fs, "/sys/class/net", add_interface);
	host_add_each(machine, fs, "/sys/block", add_disk);
	add_resctrl(machine, fs);
}

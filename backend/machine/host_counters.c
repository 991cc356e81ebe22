/* This file finds the counters of CPU time, of memory and of resctrl in /proc and /sys. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

#define FIELD(number) (1U << (number))

/* These are fields of /proc/stat. The guest times after the first eight are part of user time. */
enum { STAT_IDLE = FIELD(3) | FIELD(4), STAT_ALL = FIELD(8) - 1 };

static const struct {
	const char *name;
	uint32_t fields;
} cpu_times[] = {
	{ "os.cpu_busy", STAT_ALL & ~STAT_IDLE },
	{ "os.cpu_time", STAT_ALL },
	{ "os.cpu_user", FIELD(0) | FIELD(1) },
	{ "os.cpu_system", FIELD(2) },
	{ "os.cpu_iowait", FIELD(4) },
	{ "os.cpu_irq", FIELD(5) },
	{ "os.cpu_softirq", FIELD(6) },
	{ "os.cpu_steal", FIELD(7) },
};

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
		for (size_t j = 0; j < ARRAY_SIZE(cpu_times); j++)
			machine_add_counter(machine, cpu_times[j].name, place,
					    sysfs_path(fs, "/proc/stat"), key)
				->fields = cpu_times[j].fields;
	}
	for (size_t i = 0; i < machine->node_count; i++) {
		add_memory(machine, fs, machine->nodes[i].id, "os.memory_total", "MemTotal:");
		add_memory(machine, fs, machine->nodes[i].id, "os.memory_free", "MemFree:");
	}
	add_resctrl(machine, fs);
}

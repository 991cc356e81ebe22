/* This file reads the NUMA nodes, and finds which kinds of memory the machine has beside DDR. */
#include <stdlib.h>

#include "backend/machine/host.h"

/* A node's folder keeps its links to offline CPUs, although its cpulist leaves them out. */
static bool has_cpu_links(struct sysfs *fs, int node)
{
	struct listing names = sysfs_list(fs, SYSFS_NODES "/node%d", node);
	bool found = false;

	for (size_t i = 0; i < names.count; i++)
		found |= number_after(listing_name(&names, i), "cpu") >= 0;
	listing_clear(&names);
	return found;
}

/* Returns the socket of the nearest nodes that have CPUs, or -1 if several are equally near. */
static int nearest_socket(const struct machine *machine, struct sysfs *fs, int node)
{
	/* The file has one distance for each online node, in order. */
	const char *distances = sysfs_text(fs, SYSFS_NODES "/node%d/distance", node);
	uint64_t least = UINT64_MAX;
	int socket = -1;
	char word[16];

	for (size_t i = 0; i < machine->node_count && next_word(&distances, word, sizeof(word));
	     i++) {
		const struct node *other = &machine->nodes[i];
		uint64_t distance;

		if (other->cpuless || !parse_u64(word, &distance) || distance > least)
			continue;
		socket = distance < least || socket == other->socket ? other->socket : -1;
		least = distance;
	}
	return socket;
}

/* libnuma is not used because it caches the list of CPUs, and would be wrong after a hotplug. */
void host_add_nodes(struct machine *machine, struct sysfs *fs)
{
	struct idset online = sysfs_ids(fs, SYSFS_NODES "/online");
	struct idset with_memory = sysfs_ids(fs, SYSFS_NODES "/has_memory");

	FOR_EACH_ID(id, &online) {
		struct idset cpus = sysfs_ids(fs, SYSFS_NODES "/node%d/cpulist", id);

		*APPEND(machine->nodes, machine->node_count) = (struct node){
			.id = id,
			.socket = host_socket_of(machine, &cpus),
			.memoryless = !idset_is_empty(&with_memory) && !idset_has(&with_memory, id),
			.cpuless = idset_is_empty(&cpus) && !has_cpu_links(fs, id),
		};
		for (size_t i = 0; i < machine->cpu_count; i++)
			if (idset_has(&cpus, machine->cpus[i].id))
				machine->cpus[i].node = id;
	}
	for (size_t i = 0; i < machine->node_count; i++)
		if (machine->nodes[i].cpuless)
			machine->nodes[i].socket =
				nearest_socket(machine, fs, machine->nodes[i].id);
	if (machine->node_count > 0)
		return;

	/* A kernel built without NUMA has one node, which sysfs does not list. */
	online = sysfs_ids(fs, SYSFS_CPUS "/online");
	APPEND(machine->nodes, machine->node_count)->socket = host_socket_of(machine, &online);
}

/*
 * HBM, CXL and Optane appear as nodes without CPUs or as a cache in front of a node. In their other
 * modes only a device or a PMU shows them; older kernels call HBM's PMU type 14.
 */
void host_find_memory_kinds(struct machine *machine, struct sysfs *fs)
{
	struct idset with_memory = sysfs_ids(fs, SYSFS_NODES "/has_memory");
	bool has_far_node = false;

	for (const struct node *node = machine->nodes; node < machine->nodes + machine->node_count;
	     node++) {
		has_far_node |= node->cpuless && idset_has(&with_memory, node->id);
		machine->has_memory_cache |=
			sysfs_exists(fs, SYSFS_NODES "/node%d/memory_side_cache", node->id);
	}
	machine->has_hbm = machine_family(machine, "uncore_hbm") ||
			   machine_family(machine, "uncore_type_14") ||
			   (!machine->guest && strstr(machine->model_name, "Xeon(R) CPU Max"));
	machine->has_pmem = sysfs_exists(fs, "/sys/bus/nd/devices/nmem0");
	/* Firmware can set CXL memory up by itself, and Linux may then list only its node. */
	machine->has_cxl = sysfs_exists(fs, "/sys/bus/cxl/devices/mem0") ||
			   (has_far_node && !machine->has_hbm && !machine->has_pmem &&
			    machine_family(machine, "uncore_cxlcm"));
	machine->non_ddr_memory = has_far_node || machine->has_memory_cache || machine->has_hbm ||
				  machine->has_pmem || machine->has_cxl;
}

/* This file reads the host's CPUs, and calls host_*.c for the rest. */
#include "backend/machine/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Only the first CPU's entry is read, because older kernels interrupt each CPU that is read. */
static void add_identity(struct machine *machine, struct sysfs *fs)
{
	char *path = sysfs_path(fs, "/proc/cpuinfo");
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 1) {
		char *value = strstr(line, ": ");

		if (!value)
			continue;
		value[strcspn(value, "\n")] = '\0';
		line[strcspn(line, "\t:")] = '\0';
		value += 1 + strspn(value + 1, " ");
		if (strcmp(line, "vendor_id") == 0 && !machine->vendor)
			machine->vendor = xstrdup(value);
		else if (strcmp(line, "model name") == 0 && !machine->model_name)
			machine->model_name = xstrdup(value);
		else if (strcmp(line, "cpu family") == 0)
			machine->family = (int)strtol(value, NULL, 10);
		else if (strcmp(line, "model") == 0)
			machine->model = (int)strtol(value, NULL, 10);
		else if (strcmp(line, "stepping") == 0)
			machine->stepping = (int)strtol(value, NULL, 10);
		else if (strcmp(line, "flags") == 0)
			machine->guest = has_word(value, "hypervisor");
	}
	if (file)
		fclose(file);
	free(line);
	free(path);
	machine->vendor = machine->vendor ? machine->vendor : xstrdup("");
	machine->model_name = machine->model_name ? machine->model_name : xstrdup("Unnamed CPU");
	machine->host_name = xstrdup(sysfs_text(fs, "/proc/sys/kernel/hostname"));
	machine->kernel_release = xstrdup(sysfs_text(fs, "/proc/sys/kernel/osrelease"));
	machine->nmi_watchdog = sysfs_number(fs, 0, "/proc/sys/kernel/nmi_watchdog") != 0;
}

/* These files hold -1 if the firmware does not describe the topology. */
static int topology_id(struct sysfs *fs, int cpu, const char *name, int otherwise)
{
	int id = (int)sysfs_number(fs, -1, SYSFS_CPUS "/cpu%d/topology/%s", cpu, name);

	return id < 0 ? otherwise : id;
}

/* Some kernels number the dies across the whole machine. This numbers each socket's from 0. */
static void renumber_dies(struct machine *machine)
{
	int *ranks = xcalloc(machine->cpu_count, sizeof(*ranks));

	for (size_t i = 0; i < machine->cpu_count; i++) {
		const struct cpu *cpu = &machine->cpus[i];
		struct idset lower = { 0 };

		for (size_t j = 0; j < machine->cpu_count; j++) {
			const struct cpu *other = &machine->cpus[j];

			if (other->socket != cpu->socket || other->die >= cpu->die)
				continue;
			ranks[i] += !idset_has(&lower, other->die);
			idset_add(&lower, other->die);
		}
	}
	for (size_t i = 0; i < machine->cpu_count; i++)
		machine->cpus[i].die = ranks[i];
	free(ranks);
}

/* Some kernels number each die's cores from 0. This makes core ids unique within a socket. */
static void number_cores_by_package(struct machine *machine)
{
	struct cpu *end = machine->cpus + machine->cpu_count;
	bool repeated = false;
	int stride = 0;

	for (const struct cpu *cpu = machine->cpus; cpu < end; cpu++) {
		stride = cpu->core < stride ? stride : cpu->core + 1;
		for (const struct cpu *other = machine->cpus; cpu->die > 0 && other < end; other++)
			repeated |= other->socket == cpu->socket && other->core == cpu->core &&
				    other->die != cpu->die;
	}
	for (struct cpu *cpu = machine->cpus; repeated && cpu < end; cpu++)
		cpu->core += cpu->die * stride;
}

int host_socket_of(const struct machine *machine, const struct idset *cpus)
{
	int socket = -1;

	FOR_EACH_ID(id, cpus) {
		const struct cpu *cpu = machine_cpu(machine, id);

		if (cpu && socket >= 0 && cpu->socket != socket)
			return -1;
		if (cpu)
			socket = cpu->socket;
	}
	return socket;
}

bool host_cpus_are_listed(struct sysfs *fs)
{
	struct idset online = sysfs_ids(fs, SYSFS_CPUS "/online");
	struct idset nodes = sysfs_ids(fs, SYSFS_NODES "/online");
	struct idset in_a_node = { 0 };

	FOR_EACH_ID(node, &nodes) {
		struct idset cpus = sysfs_ids(fs, SYSFS_NODES "/node%d/cpulist", node);

		FOR_EACH_ID(cpu, &cpus)
			idset_add(&in_a_node, cpu);
	}
	FOR_EACH_ID(cpu, &online)
		if (!*sysfs_text(fs, SYSFS_CPUS "/cpu%d/topology/core_id", cpu) ||
		    (!idset_is_empty(&nodes) && !idset_has(&in_a_node, cpu)))
			return false;
	return true;
}

struct machine *host_describe(const char *root, struct error *err)
{
	struct machine *machine = machine_new();
	struct sysfs fs = { .root = root };
	struct idset online = sysfs_ids(&fs, SYSFS_CPUS "/online");
	struct idset isolated = sysfs_ids(&fs, SYSFS_CPUS "/isolated");
	struct idset tickless = sysfs_ids(&fs, SYSFS_CPUS "/nohz_full");

	FOR_EACH_ID(id, &online)
		*APPEND(machine->cpus, machine->cpu_count) = (struct cpu){
			.id = id,
			.socket = topology_id(&fs, id, "physical_package_id", 0),
			.die = topology_id(&fs, id, "die_id", 0),
			.core = topology_id(&fs, id, "core_id", id),
			.isolated = idset_has(&isolated, id) || idset_has(&tickless, id),
		};
	if (machine->cpu_count == 0) {
		error_fill(err, -ENOENT, "cannot read %s" SYSFS_CPUS "/online; is /sys mounted?",
			   root);
		sysfs_clear(&fs);
		machine_unref(machine);
		return NULL;
	}
	number_cores_by_package(machine);
	renumber_dies(machine);
	add_identity(machine, &fs);
	host_add_nodes(machine, &fs);
	host_add_dimms(machine, &fs);
	host_add_pmus(machine, &fs);
	host_find_memory_kinds(machine, &fs);
	host_add_pci(machine, &fs);
	host_add_os_counters(machine, &fs);
	host_add_device_counters(machine, &fs);
	host_add_power(machine, &fs);
	host_add_edac(machine, &fs);
	sysfs_clear(&fs);
	return machine;
}

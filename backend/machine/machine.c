/* This file frees a machine description, and answers questions about one. */
#include "backend/machine/machine.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/alloc.h"

struct machine *machine_new(void)
{
	struct machine *machine = xcalloc(1, sizeof(*machine));

	atomic_init(&machine->references, 1);
	return machine;
}

struct machine *machine_ref(struct machine *machine)
{
	atomic_fetch_add(&machine->references, 1);
	return machine;
}

static void family_clear(struct pmu_family *family)
{
	for (size_t i = 0; i < family->pmu_count; i++) {
		free(family->pmus[i].name);
		free(family->pmus[i].cpus);
	}
	for (size_t i = 0; i < family->format_count; i++)
		free(family->formats[i].name);
	for (size_t i = 0; i < family->alias_count; i++) {
		free(family->aliases[i].name);
		free(family->aliases[i].terms);
		free(family->aliases[i].unit);
	}
	free(family->name);
	free(family->place);
	free(family->pmus);
	free(family->formats);
	free(family->aliases);
}

static void free_strings(char **strings, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(strings[i]);
	free(strings);
}

struct machine *machine_share(struct machine *owner)
{
	struct machine *machine = machine_new();
	size_t start = offsetof(struct machine, origin);

	memcpy((char *)machine + start, (char *)owner + start,
	       offsetof(struct machine, targets) - start);
	machine->owner = machine_ref(owner);
	return machine;
}

static void free_description(struct machine *machine)
{
	for (size_t i = 0; i < machine->family_count; i++)
		family_clear(&machine->families[i]);
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		free(machine->os_counters[i].name);
		free(machine->os_counters[i].place);
		free(machine->os_counters[i].path);
		free(machine->os_counters[i].key);
	}
	for (size_t i = 0; i < machine->stack_count; i++)
		free(machine->stacks[i].bus);
	for (size_t i = 0; i < machine->port_count; i++)
		free(machine->ports[i].address);
	for (size_t i = 0; i < machine->device_count; i++) {
		free(machine->devices[i].address);
		free(machine->devices[i].vendor);
		free(machine->devices[i].model);
		free(machine->devices[i].label);
		free(machine->devices[i].driver);
		free(machine->devices[i].physical);
		free(machine->devices[i].irq_cpus);
	}
	for (size_t i = 0; i < machine->dimm_count; i++)
		free(machine->dimms[i].place);
	free(machine->dimms);
	free_strings(machine->resctrl_groups, machine->resctrl_group_count);
	free(machine->host_name);
	free(machine->kernel_release);
	free(machine->vendor);
	free(machine->model_name);
	free(machine->dimm_type);
	free(machine->cpus);
	free(machine->nodes);
	free(machine->tiles);
	free(machine->families);
	free(machine->stacks);
	free(machine->ports);
	free(machine->devices);
	free(machine->os_counters);
}

void machine_unref(struct machine *machine)
{
	if (!machine || atomic_fetch_sub(&machine->references, 1) > 1)
		return;
	if (machine->owner)
		machine_unref(machine->owner);
	else
		free_description(machine);
	for (size_t i = 0; i < machine->place_count; i++)
		free(machine->places[i].name);
	free_strings(machine->targets, machine->target_count);
	free_strings(machine->nested_targets, machine->nested_target_count);
	hashmap_clear(&machine->place_names);
	free(machine->places);
	free(machine);
}

static int compare_id_with_cpu(const void *id, const void *cpu)
{
	return *(const int *)id - ((const struct cpu *)cpu)->id;
}

const struct cpu *machine_cpu(const struct machine *machine, int id)
{
	if (!machine->cpus)
		return NULL;
	return bsearch(&id, machine->cpus, machine->cpu_count, sizeof(*machine->cpus),
		       compare_id_with_cpu);
}

const struct pmu_family *machine_family(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->family_count; i++)
		if (strcasecmp(machine->families[i].name, name) == 0)
			return &machine->families[i];
	return NULL;
}

const struct pmu_family *machine_family_of_kind(const struct machine *machine, enum place_kind kind)
{
	for (size_t i = 0; i < machine->family_count; i++)
		if (place_kind_of_family(&machine->families[i]) == kind)
			return &machine->families[i];
	return NULL;
}

struct stack *machine_stack(const struct machine *machine, const char *bus)
{
	for (size_t i = 0; i < machine->stack_count; i++)
		if (*bus && strcmp(machine->stacks[i].bus, bus) == 0)
			return &machine->stacks[i];
	return NULL;
}

struct stack *machine_box_stack(const struct machine *machine, int socket, int die, int box)
{
	for (size_t i = 0; i < machine->stack_count; i++) {
		struct stack *stack = &machine->stacks[i];

		if (stack->box == box && stack->socket == socket && stack->die == die)
			return stack;
	}
	return NULL;
}

const struct pmu_format *family_format(const struct pmu_family *family, const char *name)
{
	for (size_t i = 0; i < family->format_count; i++)
		if (strcasecmp(family->formats[i].name, name) == 0)
			return &family->formats[i];
	return NULL;
}

const struct pmu_alias *family_alias(const struct pmu_family *family, const char *name)
{
	for (size_t i = 0; i < family->alias_count; i++)
		if (strcasecmp(family->aliases[i].name, name) == 0)
			return &family->aliases[i];
	return NULL;
}

int machine_pmu_cpu(const struct machine *machine, const struct pmu *pmu, int socket, int die)
{
	for (size_t i = 0; i < pmu->cpu_count; i++) {
		const struct cpu *cpu = machine_cpu(machine, pmu->cpus[i]);

		if (cpu && cpu->socket == socket && cpu->die == die)
			return cpu->id;
	}
	return -1;
}

struct os_counter *machine_add_counter(struct machine *machine, const char *name, const char *place,
				       char *path, const char *key)
{
	struct os_counter *counter = APPEND(machine->os_counters, machine->os_counter_count);

	*counter = (struct os_counter){
		.name = xstrdup(name),
		.place = xstrdup(place),
		.path = path,
		.key = xstrdup(key),
		.fields = 1,
		.scale = 1,
	};
	return counter;
}

const char *os_counter_parse(const struct os_counter *counter, const char *text, uint64_t *number)
{
	const char *key = strstr(text, counter->key);
	const char *at;

	if (!key)
		return NULL;
	at = key + strlen(counter->key);
	*number = 0;
	for (uint32_t fields = counter->fields; fields; fields >>= 1) {
		uint64_t field = 0;

		while (*at == ' ' || *at == '\t')
			at++;
		if (!isdigit((unsigned char)*at))
			return NULL;
		while (*at >= '0' && *at <= '9')
			field = 10 * field + (uint64_t)(*at++ - '0');
		*number += fields & 1 ? field : 0;
	}
	return key;
}

const char *family_defect(const struct pmu_family *family)
{
	if (!family->aliased)
		return NULL;
	return "this kernel points every link's PMU at link 0, so their counts would be wrong";
}

bool machine_target_is_nested(const struct machine *machine, const char *task)
{
	for (size_t i = 0; i < machine->nested_target_count; i++)
		if (strcmp(machine->nested_targets[i], task) == 0)
			return true;
	return false;
}

bool machine_has_smt(const struct machine *machine)
{
	return machine->kinds[PLACE_CPU].count > machine->kinds[PLACE_CORE].count;
}

double pci_link_capacity(struct pci_link link)
{
	/* PCIe uses 8b/10b line coding up to Gen2, 128b/130b up to Gen5, and none after that. */
	double coding = link.gts < 8 ? 0.8 : link.gts < 64 ? 128.0 / 130 : 1;

	return link.gts * 1e9 * link.lanes / 8 * coding;
}

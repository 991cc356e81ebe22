/* This file reads the PMUs that the kernel lists, and groups them into families. */
#include <stdlib.h>

#include "backend/machine/host.h"

/* Splits a name such as "uncore_cha_7" or "dmar3". Returns the length of the family's name. */
static size_t split_name(const char *name, int *number)
{
	const char *last = strrchr(name, '_');

	*number = number_after(name, "dmar");
	if (*number >= 0)
		return strlen("dmar");
	/* In "uncore_type_6", the number is a discovery type. That type has only one box. */
	if (last && number_after(name, "uncore_type_") < 0)
		*number = number_after(last, "_");
	return last && *number >= 0 ? (size_t)(last - name) : strlen(name);
}

static struct pmu_family *family_named(struct machine *machine, const char *name, size_t length)
{
	struct pmu_family *family;

	for (size_t i = machine->family_count; i-- > 0;) {
		family = &machine->families[i];
		if (strncmp(family->name, name, length) == 0 && family->name[length] == '\0')
			return family;
	}
	family = APPEND(machine->families, machine->family_count);
	family->name = xstrndup(name, length);
	return family;
}

/* Every IOMMU PMU names the same CPU but counts from any, so use one in its devices' socket. */
static void move_to_devices(const struct machine *machine, struct sysfs *fs, struct pmu *pmu)
{
	struct listing devices = sysfs_list(fs, "/sys/class/iommu/%s/devices", pmu->name);
	struct idset near = { 0 };
	int socket;

	if (devices.count > 0)
		near = sysfs_ids(fs, SYSFS_PCI "/%s/local_cpulist", listing_name(&devices, 0));
	listing_clear(&devices);
	socket = host_socket_of(machine, &near);
	for (size_t i = 0; i < machine->cpu_count && pmu->cpu_count == 1; i++) {
		if (machine->cpus[i].socket == socket && !machine->cpus[i].isolated) {
			pmu->cpus[0] = machine->cpus[i].id;
			return;
		}
	}
}

static void add_pmu(struct machine *machine, struct sysfs *fs, const char *name)
{
	int64_t type = sysfs_number(fs, -1, SYSFS_PMUS "/%s/type", name);
	struct pmu pmu = { .number = -1, .type = (uint32_t)type };
	struct pmu_family *family;
	struct idset cpus;
	bool is_core;

	if (type < 0)
		return;
	/* Hybrid and Arm core PMUs have names of their own, and list their CPUs in `cpus`. */
	is_core = strcmp(name, "cpu") == 0 || sysfs_exists(fs, SYSFS_PMUS "/%s/cpus", name);
	cpus = sysfs_ids(fs, SYSFS_PMUS "/%s/%s", name, is_core ? "cpus" : "cpumask");
	FOR_EACH_ID(id, &cpus)
		if (machine_cpu(machine, id))
			*APPEND(pmu.cpus, pmu.cpu_count) = id;
	/* A PMU whose CPUs are all offline is skipped, or it would seem to count on every CPU. */
	if (pmu.cpu_count == 0 && (sysfs_exists(fs, SYSFS_PMUS "/%s/cpumask", name) ||
				   sysfs_exists(fs, SYSFS_PMUS "/%s/cpus", name)))
		return;
	if (is_core)
		family = family_named(machine, "cpu", strlen("cpu"));
	else
		family = family_named(machine, name, split_name(name, &pmu.number));
	pmu.name = xstrdup(name);
	if (strcmp(family->name, "dmar") == 0)
		move_to_devices(machine, fs, &pmu);
	*APPEND(family->pmus, family->pmu_count) = pmu;
}

/* A format file holds text such as "config1:8-15,32-43". */
static void add_format(struct pmu_family *family, const char *name, const char *text)
{
	static const char *const words[] = { "config:", "config1:", "config2:" };

	for (size_t word = 0; word < ARRAY_SIZE(words); word++) {
		const char *list = after_prefix(text, words[word]);
		struct idset bits;

		if (list && idset_parse(&bits, list) == 0 && bits.words[0])
			*APPEND(family->formats, family->format_count) = (struct pmu_format){
				.name = xstrdup(name),
				.word = (int)word,
				.mask = bits.words[0],
			};
	}
}

static const char *alias_file(struct sysfs *fs, const struct pmu *pmu, const char *name,
			      const char *suffix)
{
	return sysfs_text(fs, SYSFS_PMUS "/%s/events/%s%s", pmu->name, name, suffix);
}

/* The other files in an events folder describe an alias, whose own name may also have a dot. */
static bool is_alias_file(const char *name)
{
	const char *dot = strrchr(name, '.');

	return !dot || !has_word("scale unit per-pkg snapshot", dot + 1);
}

static void add_alias(struct pmu_family *family, struct sysfs *fs, const char *name)
{
	const struct pmu *pmu = family->pmus;
	char *terms = xstrdup(alias_file(fs, pmu, name, ""));
	bool usable = *terms;
	struct pmu_alias *alias;

	/* On a hybrid CPU, an alias is kept only if every type of core encodes it the same way. */
	for (size_t i = 1; strcmp(family->name, "cpu") == 0 && i < family->pmu_count; i++)
		usable &= strcmp(alias_file(fs, &family->pmus[i], name, ""), terms) == 0;
	if (!usable) {
		free(terms);
		return;
	}
	alias = APPEND(family->aliases, family->alias_count);
	alias->name = xstrdup(name);
	alias->terms = terms;
	alias->unit = xstrdup(alias_file(fs, pmu, name, ".unit"));
	alias->is_gauge = strcmp(alias_file(fs, pmu, name, ".snapshot"), "1") == 0;
	if (!parse_double(alias_file(fs, pmu, name, ".scale"), &alias->scale))
		alias->scale = 1;
}

static int compare_types(const void *first, const void *second)
{
	const struct pmu *a = first;
	const struct pmu *b = second;

	return (a->type > b->type) - (a->type < b->type);
}

/* All PMUs of a family have the same formats and aliases, so only the first one's are read. */
static void finish_family(struct pmu_family *family, struct sysfs *fs)
{
	struct listing files;

	/* On a hybrid CPU the performance cores have the lowest type, so they get number 0. */
	if (strcmp(family->name, "cpu") == 0 && family->pmu_count > 1) {
		qsort(family->pmus, family->pmu_count, sizeof(*family->pmus), compare_types);
		for (size_t i = 0; i < family->pmu_count; i++)
			family->pmus[i].number = (int)i;
	}
	files = sysfs_list(fs, SYSFS_PMUS "/%s/format", family->pmus->name);
	for (size_t i = 0; i < files.count; i++) {
		const char *name = listing_name(&files, i);

		add_format(family, name,
			   sysfs_text(fs, SYSFS_PMUS "/%s/format/%s", family->pmus->name, name));
	}
	listing_clear(&files);
	files = sysfs_list(fs, SYSFS_PMUS "/%s/events", family->pmus->name);
	for (size_t i = 0; i < files.count; i++)
		if (is_alias_file(listing_name(&files, i)))
			add_alias(family, fs, listing_name(&files, i));
	listing_clear(&files);
}

void host_add_pmus(struct machine *machine, struct sysfs *fs)
{
	struct listing names = sysfs_list(fs, SYSFS_PMUS);

	for (size_t i = 0; i < names.count; i++)
		add_pmu(machine, fs, listing_name(&names, i));
	listing_clear(&names);
	for (size_t i = 0; i < machine->family_count; i++)
		finish_family(&machine->families[i], fs);
}

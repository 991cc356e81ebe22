#include "backend/sim/shape.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/embedded.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/machine/clusters.h"
#include "backend/machine/tiles.h"
#include "backend/platforms/platform.h"

enum { WORD_SIZE = 96, FIRST_DYNAMIC_TYPE = 10 };

bool shape_add_file(struct ini *ini, const char *name)
{
	const struct embedded_file *file;
	struct warnings warnings = { 0 };
	char word[WORD_SIZE];
	const char *include;

	snprintf(word, sizeof(word), "backend/sim/%s.ini", name);
	file = embedded_find(word);
	if (!file)
		return false;
	include = strstr(file->text, "\ninclude = ");
	if (include && sscanf(include, " include = %95s", word) == 1)
		shape_add_file(ini, word);
	ini_add_text(ini, file->path, file->text, &warnings);
	warnings_clear(&warnings);
	return true;
}

/* Copies the letters and digits of a line, so that "Ice Lake" and "ice-lake" compare equal. */
static void squeeze(char word[WORD_SIZE], const char *line)
{
	size_t length = 0;

	for (; *line && *line != '\n' && length + 1 < WORD_SIZE; line++)
		if (isalnum((unsigned char)*line))
			word[length++] = (char)tolower((unsigned char)*line);
	word[length] = '\0';
}

/* Writes the name in a platform's file, squeezed, or nothing if the id has no such file. */
static void generation_of(char word[WORD_SIZE], const char *id)
{
	char *path = xasprintf("backend/platforms/%s.ini", id);
	const struct embedded_file *file = embedded_find(path);
	const char *line = file ? strstr(file->text, "\nname = ") : NULL;

	squeeze(word, line ? strchr(line, '=') : "");
	free(path);
}

int shape_load(struct ini *shape, const char *id, struct error *err)
{
	struct suggestion suggestion = { .typed = id };
	char typed[WORD_SIZE], name[WORD_SIZE], generation[WORD_SIZE];
	char path[2 * WORD_SIZE];

	squeeze(typed, id);
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *suffix;

		if (sscanf(file->path, "backend/sim/machines/%95[^.]", name) != 1)
			continue;
		generation_of(generation, name);
		/* perf and Intel add a suffix for the server part: "icelakex", "Skylake-SP". */
		suffix = *generation ? after_prefix(typed, generation) : NULL;
		snprintf(path, sizeof(path), "machines/%s", name);
		if (strcasecmp(name, id) == 0 ||
		    (suffix && (!*suffix || has_word("x sp ep", suffix))))
			return shape_add_file(shape, path) ? 0 : ERROR_USAGE;
		suggest_add_candidate(&suggestion, name);
		if (*generation)
			suggest_add_candidate(&suggestion, generation);
	}
	if (suggestion.nearest[0])
		return suggest_error(&suggestion, "demo platform", err);
	return error_set(
		err, ERROR_USAGE,
		"unknown demo platform '%.80s'; use one such as icx, spr or gnr, and put a scenario after it: spr:cha-hot-slice",
		id);
}

const char *shape_text(const struct ini *shape, const char *key)
{
	const char *text = ini_get(shape, "machine", key);

	return text ? text : "";
}

double shape_number(const struct ini *shape, const char *key)
{
	double number;

	return parse_double(shape_text(shape, key), &number) ? number : 0;
}

/* CPUs are numbered as most firmware does: every core's first thread, then every second thread. */
static void add_cpus(struct machine *machine, const struct ini *shape, const struct idset *offline)
{
	int sockets = (int)shape_number(shape, "sockets");
	int cores = (int)shape_number(shape, "cores");
	int clusters = (int)shape_number(shape, "clusters");
	int count = sockets * cores * (int)shape_number(shape, "threads");

	for (int id = 0; id < count; id++) {
		int socket = id / cores % sockets;
		int node = socket * clusters + id % cores * clusters / cores;

		if (!idset_has(offline, id))
			*APPEND(machine->cpus, machine->cpu_count) = (struct cpu){
				.id = id, .socket = socket, .core = id % cores, .node = node
			};
	}
	for (int id = 0; id < sockets * clusters; id++) {
		struct node *node = APPEND(machine->nodes, machine->node_count);

		*node = (struct node){ .id = id, .socket = -1 };
		for (size_t i = 0; i < machine->cpu_count && node->socket < 0; i++)
			if (machine->cpus[i].node == id)
				node->socket = id / clusters;
	}
}

static void add_far_memory(struct machine *machine, const struct ini *shape)
{
	const char *kind = shape_text(shape, "far_memory");

	machine->has_hbm = strcmp(kind, "hbm") == 0;
	machine->has_cxl = strcmp(kind, "cxl") == 0;
	machine->non_ddr_memory = *kind;
	for (int socket = 0; *kind && socket < (int)shape_number(shape, "sockets"); socket++) {
		int id = (int)machine->node_count;

		*APPEND(machine->nodes, machine->node_count) =
			(struct node){ .id = id, .socket = socket, .cpuless = true };
	}
}

/* Parses a list such as "event:0-7 umask:8-15,32-57". */
static void add_formats(struct pmu_family *family, int word, const char *list)
{
	char name[WORD_SIZE];
	char bits[WORD_SIZE];
	struct idset set;
	int length;

	for (; list && sscanf(list, " %95[^:]:%95s%n", name, bits, &length) == 2; list += length)
		if (idset_parse(&set, bits) == 0)
			*APPEND(family->formats, family->format_count) = (struct pmu_format){
				.name = xstrdup(name), .word = word, .mask = set.words[0]
			};
}

/* Parses "TERMS [SCALE UNIT]". */
static void add_alias(struct pmu_family *family, const char *name, const char *value)
{
	char terms[WORD_SIZE];
	char scale[WORD_SIZE] = "1";
	char unit[WORD_SIZE] = "";
	struct pmu_alias *alias;

	if (sscanf(value, "%95s %95s %95s", terms, scale, unit) < 1)
		return;
	alias = APPEND(family->aliases, family->alias_count);
	alias->name = xstrdup(name);
	alias->terms = xstrdup(terms);
	alias->unit = xstrdup(unit);
	parse_double(scale, &alias->scale);
}

/* An uncore PMU's cpumask has the first online CPU of each socket. */
static void add_cpumask(struct pmu *pmu, const struct machine *machine, const struct pmu *twin)
{
	struct idset seen = { 0 };

	if (twin != pmu) {
		pmu->cpus = xmemdup(twin->cpus, twin->cpu_count * sizeof(*twin->cpus));
		pmu->cpu_count = twin->cpu_count;
		return;
	}
	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
	     cpu++) {
		if (!idset_has(&seen, cpu->socket))
			*APPEND(pmu->cpus, pmu->cpu_count) = cpu->id;
		idset_add(&seen, cpu->socket);
	}
}

static void add_core_mask(struct pmu *pmu, const struct machine *machine)
{
	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
	     cpu++) {
		const struct cpu *first = machine->cpus;

		while (first->socket != cpu->socket || first->core != cpu->core)
			first++;
		if (first == cpu)
			*APPEND(pmu->cpus, pmu->cpu_count) = cpu->id;
	}
}

static void add_pmus(struct pmu_family *family, const struct machine *machine, const char *boxes,
		     uint32_t *next_type)
{
	struct idset numbers;

	if (idset_parse(&numbers, boxes) == 0) {
		FOR_EACH_ID(number, &numbers)
			*APPEND(family->pmus, family->pmu_count) =
				(struct pmu){ .name = xasprintf("%s_%d", family->name, number),
					      .number = number };
	} else {
		*APPEND(family->pmus, family->pmu_count) =
			(struct pmu){ .name = xstrdup(family->name), .number = -1 };
	}
	for (struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		pmu->type = strcmp(pmu->name, "cpu") == 0	 ? PERF_TYPE_RAW
			    : strcmp(pmu->name, "software") == 0 ? PERF_TYPE_SOFTWARE
								 : (*next_type)++;
		if (strcmp(boxes, "each core") == 0)
			add_core_mask(pmu, machine);
		else if (strcmp(boxes, "each cpu") != 0)
			add_cpumask(pmu, machine, family->pmus);
	}
}

static void add_family(struct machine *machine, const struct ini *shape,
		       const struct ini_entry *boxes, uint32_t *next_type)
{
	struct pmu_family *family = APPEND(machine->families, machine->family_count);
	const char *section = boxes->section;

	family->name = xstrdup(after_prefix(section, "pmu "));
	add_pmus(family, machine, boxes->value, next_type);
	if (after_prefix(family->name, "uncore_") && !ini_get(shape, section, "config"))
		add_formats(family, 0, shape_text(shape, "box_config"));
	add_formats(family, 0, ini_get(shape, section, "config"));
	add_formats(family, 1, ini_get(shape, section, "config1"));
	for (const struct ini_entry *at = shape->entries; at < shape->entries + shape->count; at++)
		if (strcmp(at->section, section) == 0 && after_prefix(at->key, "alias.") &&
		    ini_find(shape, section, at->key) == at)
			add_alias(family, after_prefix(at->key, "alias."), at->value);
}

static void apply_platform(struct machine *machine, uint32_t capid6)
{
	struct idset sockets = { 0 };
	const struct platform *platform = platform_for(machine);

	machine_classify_pmus(machine, &platform->ini);
	clusters_assign(machine, &platform->ini, NULL);
	for (size_t i = 0; capid6 && i < machine->cpu_count; i++)
		idset_add(&sockets, machine->cpus[i].socket);
	FOR_EACH_ID(socket, &sockets)
		tiles_add(machine, &platform->ini, socket, capid6);
}

struct machine *shape_describe(const struct ini *shape, const struct device_setup *setup,
			       const struct machine_changes *changes)
{
	struct machine *machine = machine_new();
	uint32_t next_type = FIRST_DYNAMIC_TYPE;

	machine->origin = ORIGIN_SIMULATED;
	machine->host_name = xstrdup("demo");
	machine->kernel_release = xstrdup("6.12.0-simulated");
	machine->vendor = xstrdup("GenuineIntel");
	machine->model_name = xstrdup(shape_text(shape, "name"));
	machine->family = 6;
	machine->model = (int)shape_number(shape, "model");
	machine->stepping = (int)shape_number(shape, "stepping");
	machine->nmi_watchdog = !changes->no_watchdog;
	machine->dimm_mts = (int)shape_number(shape, "dimm_mts");
	machine->dimm_type = xstrdup(shape_text(shape, "dimm_type"));
	add_cpus(machine, shape, &changes->offline);
	add_far_memory(machine, shape);
	for (const struct ini_entry *at = shape->entries; at < shape->entries + shape->count; at++)
		if (strcmp(at->key, "boxes") == 0 && *at->value &&
		    ini_find(shape, at->section, at->key) == at)
			add_family(machine, shape, at, &next_type);
	apply_platform(machine, (uint32_t)shape_number(shape, "capid6"));
	shape_add_pci(machine, shape, setup, changes);
	shape_add_health(machine, shape, setup->edac);
	shape_add_files(machine, shape);
	return machine;
}

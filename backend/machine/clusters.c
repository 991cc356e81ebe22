#include "backend/machine/clusters.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/base/text.h"
#include "backend/machine/sysfs.h"

#define SECTION "clusters"
#define BLANKS " \t"

enum { KEY_SIZE = 64 };

static bool has_online_cpu(const struct machine *machine, const struct node *node)
{
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].node == node->id)
			return true;
	return false;
}

int clusters_per_socket(const struct machine *machine)
{
	const struct node *end = machine->nodes + machine->node_count;
	int clusters = 0;

	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].die > 0)
			return 0;
	for (const struct node *node = machine->nodes; node < end; node++) {
		int count = 0;

		if (node->cpuless)
			continue;
		for (const struct node *other = machine->nodes; other < end; other++)
			count += !other->cpuless && other->socket == node->socket;
		if (node->socket < 0 || !has_online_cpu(machine, node) ||
		    (clusters && count != clusters))
			return 0;
		clusters = count;
	}
	return clusters <= CLUSTER_LIMIT ? clusters : 0;
}

bool clusters_need_calibration(const struct machine *machine)
{
	return machine->kinds[PLACE_IMC].count > 0 && !places_have_nodes(machine, PLACE_IMC) &&
	       clusters_per_socket(machine) > 1;
}

int cluster_map_find(const struct cluster_map *map, int box)
{
	for (int i = 0; i < map->count; i++)
		if (idset_has(&map->boxes[i], box))
			return i + 1;
	return 0;
}

char *cluster_map_format(const struct cluster_map *map, const struct pmu_family *family)
{
	struct text line = { 0 };

	text_printf(&line, "%s/%d =", family->name, map->count);
	for (int i = 0; i < map->count; i++) {
		char *boxes = idset_format(&map->boxes[i]);

		text_printf(&line, " %s", boxes);
		free(boxes);
	}
	return text_take(&line);
}

static int split_into_runs(struct cluster_map *map, const struct pmu_family *family, int clusters,
			   struct error *err)
{
	int count = (int)family->pmu_count;

	if (count % clusters != 0)
		return error_set(err, ERROR_USAGE, "%d boxes do not form %d equal runs", count,
				 clusters);
	map->count = clusters;
	for (int box = 0; box < count; box++)
		idset_add(&map->boxes[box / (count / clusters)], box);
	return 0;
}

/* Returns the length of the first list. Blanks end it, unless they are beside a comma or a dash. */
static size_t list_length(const char *text)
{
	size_t length = strcspn(text, BLANKS);
	size_t next = length + strspn(text + length, BLANKS);

	while (text[next] && (strchr(",-", text[length - 1]) || strchr(",-", text[next]))) {
		length = next + strcspn(text + next, BLANKS);
		next = length + strspn(text + length, BLANKS);
	}
	return length;
}

static int parse_lists(struct cluster_map *map, const char *text, int clusters, struct error *err)
{
	while (*(text += strspn(text, BLANKS)) && map->count < clusters) {
		int length = (int)list_length(text);
		char *list = xstrndup(text, length);
		int status = idset_parse(&map->boxes[map->count++], list);

		free(list);
		if (status < 0)
			return error_set(err, ERROR_USAGE,
					 "'%.*s' is not a list of boxes, like 0-1,4-5", length,
					 text);
		text += length;
	}
	if (*text || map->count < clusters)
		return error_set(
			err, ERROR_USAGE,
			"it needs %d lists of boxes, one per node, with a space between them",
			clusters);
	return 0;
}

static int check_boxes(const struct cluster_map *map, const struct pmu_family *family,
		       struct error *err)
{
	struct idset present = { 0 };

	for (size_t i = 0; i < family->pmu_count; i++)
		idset_add(&present, family->pmus[i].number);
	for (int i = 0; i < map->count; i++) {
		FOR_EACH_ID(box, &map->boxes[i]) {
			if (!idset_has(&present, box))
				return error_set(err, ERROR_USAGE, "this machine has no %s_%d",
						 family->name, box);
			if (cluster_map_find(map, box) != i + 1)
				return error_set(err, ERROR_USAGE, "box %d is in two nodes", box);
		}
	}
	return 0;
}

static int parse_map(struct cluster_map *map, const struct ini_entry *line,
		     const struct pmu_family *family, int clusters, struct error *err)
{
	enum place_kind kind = place_kind_of_family(family);
	const char *text = ini_plain(line);
	int status;

	*map = (struct cluster_map){ 0 };
	if (kind != PLACE_IMC && kind != PLACE_CHA)
		return error_set(err, ERROR_USAGE,
				 "only memory channels and LLC slices have nodes");
	if (strcasecmp(text, "none") == 0)
		return 0;
	status = strcasecmp(text, "runs") == 0 ? split_into_runs(map, family, clusters, err)
					       : parse_lists(map, text, clusters, err);
	return status < 0 ? status : check_boxes(map, family, err);
}

static const struct ini_entry *find_line(const struct ini *ini, const struct pmu_family *family,
					 int clusters)
{
	char key[KEY_SIZE];

	snprintf(key, sizeof(key), "%s/%d", family->name, clusters);
	return ini && clusters > 1 ? ini_find(ini, SECTION, key) : NULL;
}

/* Returns false unless `ini` has a valid line for the family in the machine's present mode. */
static bool read_map(struct cluster_map *map, const struct ini *ini, const struct machine *machine,
		     const struct pmu_family *family)
{
	int clusters = clusters_per_socket(machine);
	const struct ini_entry *line = find_line(ini, family, clusters);
	struct error err;

	return line && parse_map(map, line, family, clusters, &err) == 0;
}

struct cluster_map clusters_of_platform(const struct machine *machine,
					const struct pmu_family *family, const struct ini *platform)
{
	struct cluster_map map;
	bool matches = read_map(&map, platform, machine, family);

	for (size_t i = 0; matches && i < family->pmu_count; i++)
		matches = cluster_map_find(&map, family->pmus[i].number) > 0;
	return matches ? map : (struct cluster_map){ 0 };
}

void clusters_assign(struct machine *machine, const struct ini *platform, const struct ini *config)
{
	if (clusters_per_socket(machine) < 2)
		return;
	for (struct pmu_family *family = machine->families;
	     family < machine->families + machine->family_count; family++) {
		struct cluster_map map;

		if (!read_map(&map, config, machine, family))
			map = clusters_of_platform(machine, family, platform);
		for (size_t i = 0; i < family->pmu_count; i++)
			family->pmus[i].cluster = cluster_map_find(&map, family->pmus[i].number);
	}
}

static int check_line(const struct ini_entry *line, const struct ini *config,
		      const struct machine *machine, struct error *err)
{
	int length = (int)strcspn(line->key, "/");
	char *name = xstrndup(line->key, length);
	const struct pmu_family *family = machine_family(machine, name);
	int written_for = number_after(line->key + length, "/");
	int clusters = clusters_per_socket(machine);
	const struct ini_entry *used = family ? find_line(config, family, clusters) : NULL;
	struct cluster_map map;

	free(name);
	if (written_for < 2)
		return error_set(err, ERROR_USAGE,
				 "a key is a PMU and the nodes per socket, like uncore_imc/2");
	if (!family)
		return error_set(err, ERROR_USAGE, "this machine has no %.*s", length, line->key);
	if (clusters == 0)
		return error_set(err, ERROR_USAGE,
				 "the sockets differ or have several dies, or a node is offline");
	if (clusters == 1)
		return error_set(err, ERROR_USAGE, "sub-NUMA clustering is off");
	if (!used)
		return error_set(err, ERROR_USAGE,
				 "this machine has %d nodes per socket; run 'uncoretop calibrate'",
				 clusters);
	/* A config may keep a line for each mode that the machine is booted in. */
	if (written_for != clusters)
		return 0;
	if (line != used)
		return error_set(err, ERROR_USAGE, "a later line replaces it");
	return parse_map(&map, line, family, clusters, err);
}

void clusters_check(const struct ini *config, const struct machine *machine,
		    struct warnings *warnings)
{
	for (size_t i = 0; i < config->count; i++) {
		const struct ini_entry *line = &config->entries[i];
		struct error err;

		if (strcasecmp(line->section, SECTION) == 0 &&
		    check_line(line, config, machine, &err) < 0)
			ini_warn(line, warnings, "%s is ignored: %s", line->key, err.text);
	}
}

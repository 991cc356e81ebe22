#include "backend/machine/clusters.h"

#include <stdio.h>

#include "backend/base/text.h"

enum { WORD_SIZE = 64 };

static bool has_online_cpu(const struct machine *machine, const struct node *node)
{
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].node == node->id)
			return true;
	return false;
}

/* Returns the nodes per socket, or 0 if sockets differ or an offline node hides the number. */
static int count_clusters(const struct machine *machine)
{
	const struct node *end = machine->nodes + machine->node_count;
	int clusters = 0;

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
	return clusters;
}

/* Returns the position of the word that lists `box`, counting from 1, or 0 if none does. */
static int cluster_in_table(const char *table, int box)
{
	char word[WORD_SIZE];
	struct idset boxes;
	int length;

	for (int cluster = 1; sscanf(table, "%63s%n", word, &length) == 1; cluster++) {
		if (idset_parse(&boxes, word) == 0 && idset_has(&boxes, box))
			return cluster;
		table += length;
	}
	return 0;
}

static int cluster_of(const struct pmu_family *family, int box, const char *table, int clusters)
{
	int count = (int)family->pmu_count;

	if (box < 0 || box >= count)
		return 0;
	if (strcmp(table, "runs") == 0)
		return count % clusters == 0 ? 1 + box / (count / clusters) : 0;
	return cluster_in_table(table, count) ? 0 : cluster_in_table(table, box);
}

void clusters_assign(struct machine *machine, const struct ini *platform)
{
	int clusters = count_clusters(machine);

	for (struct pmu_family *family = machine->families;
	     family < machine->families + machine->family_count; family++) {
		char key[WORD_SIZE];
		const char *table;
		bool matches;

		snprintf(key, sizeof(key), "%s/%d", family->name, clusters);
		table = ini_get(platform, "clusters", key);
		matches = table && clusters > 1;
		for (size_t i = 0; matches && i < family->pmu_count; i++)
			matches = cluster_of(family, family->pmus[i].number, table, clusters) > 0;
		for (size_t i = 0; matches && i < family->pmu_count; i++)
			family->pmus[i].cluster =
				cluster_of(family, family->pmus[i].number, table, clusters);
	}
}

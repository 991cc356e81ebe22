#include "backend/calibrate/nodes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/*
 * A node interleaves its memory evenly over its boxes, so each carries more than an even share
 * among all of the socket's boxes. This fraction of that share leaves room for cache hits.
 */
#define LEAST_OF_EVEN_SHARE 0.5

/* Another node's load may change a box's reads by this fraction of what its own node's does. */
#define MOST_CROSSTALK 0.1

static const struct {
	enum place_kind kind;
	const char *name;
} box_kinds[] = { { PLACE_IMC, "channels" }, { PLACE_CHA, "slices" } };

/* These are one box's reads in B/s, before and during the load of each of its socket's nodes. */
struct box_reads {
	struct value idle[CLUSTER_LIMIT];
	struct value busy[CLUSTER_LIMIT];
};

struct survey {
	struct bench *bench;
	const struct machine *machine;
	int clusters;
	struct box_reads *boxes; /* by place index */
	double *moved;		 /* the B/s that each node's load read, by place index */
};

static int measure_boxes(struct survey *survey, const struct place *node, int cluster, bool busy,
			 struct error *err)
{
	struct bench *bench = survey->bench;
	struct socket_traffic traffic;

	if (bench->measure(bench, &traffic, err) < 0)
		return error_code(err);
	survey->moved[node->index] = traffic_touched(&traffic);
	for (size_t i = 0; i < ARRAY_SIZE(box_kinds); i++) {
		FOR_EACH_PLACE(box, places_in(survey->machine, node->socket, box_kinds[i].kind)) {
			struct box_reads *reads = &survey->boxes[box->index];

			(busy ? reads->busy : reads->idle)[cluster - 1] =
				bench->box_reads(bench, box);
		}
	}
	return 0;
}

static int measure_node(struct survey *survey, const struct place *node, int cluster,
			struct error *err)
{
	struct bench *bench = survey->bench;
	int status;

	if (survey->machine->nodes[node->item].memoryless)
		return error_set(err, -ENOMEM, "it has no memory");
	if (bench->open(bench, node, err) < 0)
		return error_code(err);
	status = measure_boxes(survey, node, cluster, false, err);
	if (status == 0) {
		bench->run(bench, LOAD_READ);
		status = measure_boxes(survey, node, cluster, true, err);
	}
	bench->close(bench);
	if (status == 0 && survey->moved[node->index] <= 0)
		return error_set(err, -EAGAIN, "its threads did not get to run");
	return status;
}

static int measure_nodes(struct survey *survey, struct error *err)
{
	FOR_EACH_PLACE(socket, survey->machine->kinds[PLACE_SOCKET]) {
		for (int cluster = 1; cluster <= survey->clusters; cluster++) {
			const struct place *node =
				node_of_cluster(survey->machine, socket->number, cluster);

			if (measure_node(survey, node, cluster, err) < 0)
				return error_set(err, err->code, "cannot load %s: %s", node->name,
						 err->text);
		}
	}
	return 0;
}

/* An empty or phantom channel is absent from every measurement. */
static bool is_in_use(const struct survey *survey, const struct place *box)
{
	for (int i = 0; i < survey->clusters; i++)
		if (survey->boxes[box->index].busy[i].state != VALUE_ABSENT)
			return true;
	return false;
}

static const struct place *node_at(const struct survey *survey, const struct place *box, int index)
{
	return node_of_cluster(survey->machine, box->socket->number, index + 1);
}

/* A channel is absent until its first read, so here that counts as no traffic. */
static struct value or_zero(struct value reads)
{
	return reads.state == VALUE_ABSENT ? value_of(0) : reads;
}

/* Returns the cluster that the box serves, counting from 1, or -errno if that is not clear. */
static int find_cluster(const struct survey *survey, const struct place *box, double even_share,
			struct error *err)
{
	const struct box_reads *reads = &survey->boxes[box->index];
	double shares[CLUSTER_LIMIT] = { 0 };
	int most = 0;

	for (int i = 0; i < survey->clusters; i++) {
		struct value idle = or_zero(reads->idle[i]);
		struct value busy = or_zero(reads->busy[i]);

		if (!value_ok(idle) || !value_ok(busy))
			return error_set(err, -ENODATA, "%s could not be counted", box->name);
		shares[i] =
			(busy.number - idle.number) / survey->moved[node_at(survey, box, i)->index];
		if (shares[i] > shares[most])
			most = i;
	}
	if (shares[most] < LEAST_OF_EVEN_SHARE * even_share)
		return error_set(err, -ENODATA, "%s carried too little of any node's load",
				 box->name);
	for (int i = 0; i < survey->clusters; i++)
		if (i != most && fabs(shares[i]) > MOST_CROSSTALK * shares[most])
			return error_set(
				err, -ENODATA,
				"%s changed with the loads of both %s and %s, so other work may be running",
				box->name, node_at(survey, box, most)->name,
				node_at(survey, box, i)->name);
	return most + 1;
}

/* Adds a socket's boxes to the map, which must hold for all sockets. */
static int map_socket(struct cluster_map *map, const struct survey *survey,
		      struct place_range boxes, struct error *err)
{
	bool served[CLUSTER_LIMIT] = { false };
	size_t in_use = 0;

	FOR_EACH_PLACE(box, boxes)
		in_use += is_in_use(survey, box);
	FOR_EACH_PLACE(box, boxes) {
		int elsewhere = cluster_map_find(map, box->number);
		int cluster;

		if (!is_in_use(survey, box))
			continue;
		cluster = find_cluster(survey, box, 1 / (double)in_use, err);
		if (cluster < 0)
			return cluster;
		if (elsewhere && elsewhere != cluster)
			return error_set(err, -ENODATA, "the sockets differ at %s",
					 place_short_name(box));
		idset_add(&map->boxes[cluster - 1], box->number);
		served[cluster - 1] = true;
	}
	for (int i = 0; boxes.count > 0 && i < survey->clusters; i++)
		if (!served[i])
			return error_set(err, -ENODATA, "none of them carried the load of %s",
					 node_at(survey, boxes.first, i)->name);
	return 0;
}

/* The boxes that were not measured, which are empty channels, take no part in a comparison. */
static void compare(struct box_nodes *result, const struct cluster_map *table)
{
	const struct pmu_family *family = result->family;

	result->table = table->count ? TABLE_AGREES : TABLE_NONE;
	result->already_applied = true;
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		int cluster = cluster_map_find(&result->map, pmu->number);

		if (cluster && table->count && cluster != cluster_map_find(table, pmu->number))
			result->table = TABLE_DIFFERS;
		if (cluster && cluster != pmu->cluster)
			result->already_applied = false;
	}
}

static void map_kind(struct box_nodes *result, const struct survey *survey, enum place_kind kind,
		     const struct ini *platform)
{
	const struct machine *machine = survey->machine;
	struct cluster_map table = clusters_of_platform(machine, result->family, platform);
	struct cluster_map map = { .count = survey->clusters };

	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		if (map_socket(&map, survey, places_in(machine, socket, kind), &result->failure) <
		    0)
			return;
	result->map = map;
	compare(result, &table);
}

int calibrate_nodes(struct bench *bench, const struct machine *machine, const struct ini *platform,
		    struct node_calibration *result, struct error *err)
{
	struct survey survey = {
		.bench = bench,
		.machine = machine,
		.clusters = clusters_per_socket(machine),
		.boxes = xcalloc(machine->place_count, sizeof(*survey.boxes)),
		.moved = xcalloc(machine->place_count, sizeof(*survey.moved)),
	};
	int status = measure_nodes(&survey, err);

	*result = (struct node_calibration){ 0 };
	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(box_kinds); i++) {
		struct box_nodes *boxes = &result->kinds[result->count];

		boxes->name = box_kinds[i].name;
		boxes->family = machine_family_of_kind(machine, box_kinds[i].kind);
		if (!boxes->family)
			continue;
		map_kind(boxes, &survey, box_kinds[i].kind, platform);
		result->count++;
	}
	free(survey.boxes);
	free(survey.moved);
	return status;
}

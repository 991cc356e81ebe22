/*
 * Under sub-NUMA clustering, this reads each node's memory in turn, and sees which channels and
 * slices carry the reads. It gives a result only if each box in use clearly serves one node.
 */
#pragma once

#include "backend/calibrate/calibrate.h"
#include "backend/machine/clusters.h"

/* This says how a result compares with the platform's [clusters] table. */
enum table_verdict { TABLE_NONE, TABLE_AGREES, TABLE_DIFFERS };

/* This is the result for one kind of box. */
struct box_nodes {
	const char *name; /* "channels" or "slices" */
	const struct pmu_family *family;
	struct cluster_map map; /* It leaves out the channels that are empty in every socket. */
	struct error failure;	/* why the map's count is 0, as a clause */
	enum table_verdict table;
	bool already_applied; /* true if the machine's description already agrees with the map */
};

struct node_calibration {
	struct box_nodes kinds[2]; /* the channels and the slices, if the machine has their PMUs */
	size_t count;
};

/*
 * Measures each node while idle, and then while it reads. clusters_per_socket() must be at least 2.
 * Returns -errno if a node cannot be loaded. An unclear measurement is not an error.
 */
int calibrate_nodes(struct bench *bench, const struct machine *machine, const struct ini *platform,
		    struct node_calibration *result, struct error *err);

/*
 * Sub-NUMA clustering (SNC) splits a socket into nodes, but Linux does not say which node a channel
 * or slice serves. A [clusters] section does: the platform's, where that is confirmed, or the
 * user's, which `calibrate` measures. Each key is a PMU family and a number of nodes per socket,
 * and its value has one word per node. It applies to every socket.
 *
 *   uncore_imc/2 = 0-1,4-5 2-3,6-7
 *   uncore_cha/2 = runs                the boxes form equal runs, in order
 *   uncore_cha/3 = none                the nodes are unknown
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"

enum { CLUSTER_LIMIT = 8 };

/* A map holds the PMU numbers of one family for each of a socket's nodes, in the nodes' order. */
struct cluster_map {
	int count; /* 0 if the nodes are unknown */
	struct idset boxes[CLUSTER_LIMIT];
};

/*
 * Returns the nodes per socket. It returns 0 if one map cannot describe the machine, because its
 * sockets differ or have several dies, or because an offline node hides the number.
 */
int clusters_per_socket(const struct machine *machine);

/* Returns whether SNC is on and no channel's node is known. The places must be indexed. */
bool clusters_need_calibration(const struct machine *machine);

/* Returns the position of the node that has this box, counting from 1, or 0 if none does. */
int cluster_map_find(const struct cluster_map *map, int box);

/* Returns the map as a line of [clusters]. The caller frees it. */
char *cluster_map_format(const struct cluster_map *map, const struct pmu_family *family);

/* Returns the platform's map, or an empty one unless that lists exactly the family's boxes. */
struct cluster_map clusters_of_platform(const struct machine *machine,
					const struct pmu_family *family,
					const struct ini *platform);

/*
 * Sets the `cluster` of each PMU. A valid line of `config`, which may be NULL, replaces the
 * platform's. It may leave boxes out, because an empty channel's node cannot be measured.
 */
void clusters_assign(struct machine *machine, const struct ini *platform, const struct ini *config);

/* Warns about each [clusters] line that is malformed, or that does not fit `machine`. */
void clusters_check(const struct ini *config, const struct machine *machine,
		    struct warnings *warnings);

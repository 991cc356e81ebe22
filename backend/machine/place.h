/*
 * A place is a part of the machine that a metric can be reported for: the system, a socket, a CPU,
 * an LLC slice, a root port and so on. Places form a tree, and counts add up towards its root.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct ini;
struct machine;
struct pmu;
struct pmu_family;

/* Each kind is listed after the kinds that can contain it. */
enum place_kind {
	PLACE_SYSTEM,
	PLACE_SOCKET,
	PLACE_NODE,
	PLACE_CORE,
	PLACE_CPU,
	PLACE_CHA,
	PLACE_IMC,
	PLACE_UPI,
	PLACE_BOX, /* any other part that has counters: "hbm5", "cxl2", "die1", or a DIMM */
	PLACE_STACK,
	PLACE_PORT,
	PLACE_DEVICE,
	PLACE_RESCTRL_GROUP,
	PLACE_TARGET,
	PLACE_KINDS
};

/* A set of kinds is a bit mask. */
#define KIND(kind) (1U << (kind))
#define KINDS_ALL (KIND(PLACE_KINDS) - 1)
#define KINDS_COARSE (KIND(PLACE_SYSTEM) | KIND(PLACE_SOCKET))

struct place {
	char *name; /* "socket0/cha17" */
	enum place_kind kind;
	int number;   /* the number of the socket, node, core, CPU or box, or -1 for other kinds */
	int die;      /* the die of a CHA, IMC, UPI link or other box, or 0 for other kinds */
	size_t index; /* index in machine->places */
	size_t item;  /* index in the machine's array for this kind, such as `cpus` or `ports` */
	const struct place *parent; /* NULL for the system, a resctrl group or a target */
	const struct place *socket; /* the socket that is or contains this place, or NULL */
	const struct place *node;   /* the NUMA node of a core, CPU, slice or channel, or NULL */
};

/* A range holds places of one kind, ordered by socket, then parent, then number or address. */
struct place_range {
	const struct place *first;
	size_t count;
};

#define FOR_EACH_PLACE(each, range)                                                            \
	for (const struct place *(each) = (range).first, *each##_end = (each) + (range).count; \
	     (each) < each##_end; (each)++)

/*
 * Sets the `place` of each PMU family from the platform's [places] section, which shared/base.ini
 * explains. A family that already has one keeps it, so a recording's place names never change.
 */
void machine_classify_pmus(struct machine *machine, const struct ini *platform);

/* Builds the places from the rest of the description, which must not change afterwards. */
void machine_index_places(struct machine *machine);

/* Returns the place with this name, in any letter case, or NULL. A port's address is a name too. */
const struct place *machine_place(const struct machine *machine, const char *name);

/* Returns the places of one kind inside `whole`, which may be a socket, a stack and so on. */
struct place_range places_in(const struct machine *machine, const struct place *whole,
			     enum place_kind kind);

/* Returns whether any places of this kind belong to NUMA nodes, so that they add up by node. */
bool places_have_nodes(const struct machine *machine, enum place_kind kind);

/* Returns a socket's node number `cluster`, counting from 1 among those that have CPUs, or NULL. */
const struct place *node_of_cluster(const struct machine *machine, int socket, int cluster);

/* Returns the place that `pmu` counts when it is opened on `cpu`, or NULL if there is none. */
const struct place *place_of_pmu(const struct machine *machine, const struct pmu_family *family,
				 const struct pmu *pmu, int cpu);

/* Returns the kind of place that each PMU of the family counts. */
enum place_kind place_kind_of_family(const struct pmu_family *family);

/* Returns the word that platform files use for a kind, such as "cha" or "socket". */
const char *place_kind_name(enum place_kind kind);

/* Returns the last part of a place's name, such as "cha17". */
const char *place_short_name(const struct place *place);

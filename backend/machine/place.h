/* Where a figure belongs: the system, a socket, a CPU, a slice, a root port and so on. */
#pragma once

#include <stddef.h>

struct machine;
struct pmu;
struct pmu_family;

/* A kind's parents come before it. */
enum place_kind {
	PLACE_SYSTEM,
	PLACE_SOCKET,
	PLACE_NODE,
	PLACE_CORE,
	PLACE_CPU,
	PLACE_CHA,
	PLACE_IMC,
	PLACE_UPI,
	PLACE_BOX, /* any other uncore box */
	PLACE_STACK,
	PLACE_PORT,
	PLACE_DEVICE,
	PLACE_RESCTRL_GROUP,
	PLACE_TARGET,
	PLACE_KINDS
};

/* Sets of kinds. */
#define KIND(kind) (1U << (kind))
#define KINDS_ALL (KIND(PLACE_KINDS) - 1)
#define KINDS_COARSE (KIND(PLACE_SYSTEM) | KIND(PLACE_SOCKET))

struct place {
	char *name; /* "socket0/cha17" */
	enum place_kind kind;
	int number;   /* that ends the name: a socket's, node's, core's, CPU's or box's; else -1 */
	size_t index; /* in machine->places */
	size_t item;  /* in the machine's cpus, nodes, stacks, ports, devices, groups or tasks */
	const struct place *parent; /* NULL for the system, a group or a task */
	const struct place *socket; /* that holds it, or is it; else NULL */
	const struct place *node;   /* of a core or CPU; else NULL */
};

/* Places of one kind, in order of socket, then parent, then number or address. */
struct place_range {
	const struct place *first;
	size_t count;
};

#define FOR_EACH_PLACE(each, range)                                                            \
	for (const struct place *(each) = (range).first, *each##_end = (each) + (range).count; \
	     (each) < each##_end; (each)++)

/* Builds the places from the rest of the description, which must then stay as it is. */
void machine_index_places(struct machine *machine);

const struct place *machine_place(const struct machine *machine, const char *name);

/* The places of one kind inside `whole`: the system, a socket, a core, a stack or a port. */
struct place_range places_in(const struct machine *machine, const struct place *whole,
			     enum place_kind kind);

/* The place of what `pmu` counts when it is opened on `cpu`, or NULL. */
const struct place *place_of_pmu(const struct machine *machine, const struct pmu_family *family,
				 const struct pmu *pmu, int cpu);

/* The finest kind of place that a family counts at. */
enum place_kind place_kind_of_family(const struct pmu_family *family);

/* "cha", "socket" and so on, as platform files name the kinds. */
const char *place_kind_name(enum place_kind kind);

/* The name without its parents: "cha17". */
const char *place_short_name(const struct place *place);

/*
 * What a machine is made of: plain data, the same whether it was read from the host, simulated
 * or found in a recording. Once machine_index_places() has run it never changes, so threads share
 * it; hotplug makes a new one.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "backend/base/hashmap.h"
#include "backend/base/idset.h"
#include "backend/machine/place.h"

/* An online CPU. */
struct cpu {
	int id;
	int socket;
	int die;
	int core;
	int node;
	bool isolated; /* isolated or nohz_full */
};

struct node {
	int id;
	int socket; /* -1 for a node with no CPU, or with those of several sockets */
	bool memoryless;
};

struct pmu_format {
	char *name;
	int word; /* 0 for config, 1 for config1, 2 for config2 */
	uint64_t mask;
};

struct pmu_alias {
	char *name;
	char *terms;
	char *unit;
	double scale;
	bool is_gauge; /* a reading, not a running count */
};

struct pmu {
	char *name;
	int number; /* that ends the name, or -1; the position among several core PMUs */
	uint32_t type;
	int *cpus; /* its cpumask or cpus; with none it counts on every CPU */
	size_t cpu_count;
};

/* The PMUs of one kind. Core PMUs are always the family "cpu", whatever their names. */
struct pmu_family {
	char *name; /* "uncore_cha", "cpu", "software", "power", "dmar" */
	struct pmu *pmus;
	size_t pmu_count;
	struct pmu_format *formats;
	size_t format_count;
	struct pmu_alias *aliases;
	size_t alias_count;
	bool aliased; /* the kernel points all of them at the first box */
};

/* Both are 0 where the link is unknown or down. */
struct pci_link {
	double gts;
	int lanes;
};

enum iommu_mode { IOMMU_NONE, IOMMU_PASS_THROUGH, IOMMU_LAZY, IOMMU_STRICT, IOMMU_UNMANAGED };

enum stack_mapping {
	MAPPING_NONE,
	MAPPING_KERNEL,
	MAPPING_REGISTERS,
	MAPPING_CONFIG,
	MAPPING_PAIRED
};

/* A root bus, an IIO box, or both where it is known that the one serves the other. */
struct stack {
	int socket; /* -1 for a bus that the firmware places nowhere */
	int die;
	char *bus; /* "0000:30", or "" */
	int box;   /* the number of its uncore_iio PMU, or -1 */
	enum stack_mapping mapping;
};

/* A root port with something behind it. */
struct port {
	char *address; /* "0000:30:02.0"; "part4", with no link or device, if no bus is known */
	size_t stack;
	int part; /* its bit in the IIO box's ch_mask, or -1 if it has none of its own */
	struct pci_link link;
	struct pci_link best; /* the most that both ends of the link can do */
};

/* An endpoint. Every string is there, if only as "". */
struct device {
	char *address;
	char *vendor; /* "Mellanox" */
	char *model;  /* "ConnectX-6 Dx" */
	char *label;  /* its interface or disk: "ens1np0", "nvme0" */
	char *driver;
	uint32_t class_code;
	size_t stack;
	int port; /* index into ports, or -1 for a device on the root bus */
	struct pci_link link;
	int switch_lanes; /* of a link below a switch, on its path, that trained too narrow; or 0 */
	int switch_best_lanes; /* what both ends of that link can do */
	enum iommu_mode iommu_mode;
	int iommu; /* N of dmarN, or -1 */
};

/*
 * A count that the kernel keeps in a text file: the sum of the chosen numbers that follow `key`,
 * times `scale`. Formulas use it by name, and counters with one name and place add up.
 *
 *   os.cpu_busy, os.cpu_time           ticks, a CPU
 *   os.memory_total, os.memory_free    bytes as levels, a node
 *   os.device_read, os.device_write    bytes from and to memory, a device
 *   os.energy_package, os.energy_dram  microjoules, a socket
 *   os.mbm_local, os.mbm_total         bytes, a socket and a resctrl group
 */
struct os_counter {
	char *name;
	char *place;
	char *path;
	char *key;	 /* "" for the start of the file; "\ncpu12 "; "MemFree:" */
	uint32_t fields; /* bit 0 is the first number after the key */
	uint64_t scale;
	uint64_t wrap; /* the count at which it starts again from 0, or 0 */
	bool is_gauge;
};

enum { TILE_MEMORY = -2, TILE_DISABLED = -1, DIE_SIDE_LIMIT = 16 };

/* A place on a die's grid. A socket has tiles only where its layout is confirmed. */
struct tile {
	int socket;
	int row;
	int column;
	int slice; /* the number of its CHA, TILE_MEMORY or TILE_DISABLED */
};

enum machine_origin { ORIGIN_HOST, ORIGIN_SIMULATED };

struct machine {
	atomic_int references;
	enum machine_origin origin;
	char *host_name;
	char *kernel_release;
	char *vendor; /* "GenuineIntel" */
	char *model_name;
	int family;
	int model;
	int stepping;
	bool guest;
	bool nmi_watchdog;
	int dimm_mts;	     /* the configured speed, or 0 */
	char *dimm_type;     /* "DDR4", or "" */
	bool non_ddr_memory; /* it has memory that uncore_imc does not count: HBM, CXL or Optane */
	bool lacks_peer_events; /* it is from a recording of version 0.1.0, which counted none */

	struct cpu *cpus; /* by id */
	size_t cpu_count;
	struct node *nodes;
	size_t node_count;
	struct pmu_family *families;
	size_t family_count;
	struct stack *stacks;
	size_t stack_count;
	struct port *ports;
	size_t port_count;
	struct device *devices;
	size_t device_count;
	struct tile *tiles;
	size_t tile_count;
	struct os_counter *os_counters; /* those of one file together, in the file's order */
	size_t os_counter_count;
	char **groups; /* places of resctrl groups: "group/web" */
	size_t group_count;
	char **targets; /* places of what is followed: "pid4242", "cgroup/system.slice" */
	size_t target_count;
	char **nested_tasks; /* those of the tasks that another one already counts */
	size_t nested_task_count;

	/* Derived from the above by machine_index_places(). */
	struct place *places;
	size_t place_count;
	struct place_range kinds[PLACE_KINDS];
	struct hashmap place_names;
};

/* An empty machine with one reference. It owns, and frees, all that its fields point to. */
struct machine *machine_new(void);
struct machine *machine_ref(struct machine *machine);
void machine_unref(struct machine *machine);

/* These give NULL where there is no such thing. */
const struct cpu *machine_cpu(const struct machine *machine, int id);
const struct pmu_family *machine_family(const struct machine *machine, const char *name);
const struct pmu_family *machine_family_of_kind(const struct machine *machine,
						enum place_kind kind);
struct stack *machine_stack(const struct machine *machine, const char *bus);
struct stack *machine_box_stack(const struct machine *machine, int socket, int die, int box);
const struct pmu_format *family_format(const struct pmu_family *family, const char *name);
const struct pmu_alias *family_alias(const struct pmu_family *family, const char *name);

/* The CPU of a PMU's cpumask that is on this die, or -1. */
int machine_pmu_cpu(const struct machine *machine, const struct pmu *pmu, int socket, int die);

/*
 * Finds a counter's number, unscaled, in its file's text. Gives where its key is, from which the
 * search for the file's next counter may start; NULL if there is no such key or too few numbers
 * follow it.
 */
const char *os_counter_parse(const struct os_counter *counter, const char *text, uint64_t *number);

/* Why no count of the family can be believed, or NULL. */
const char *family_defect(const struct pmu_family *family);

/* Whether the task is inside another, such as its parent cgroup, and so adds nothing to sums. */
bool machine_task_is_nested(const struct machine *machine, const char *task);

/* Whether any core has more than one CPU online. */
bool machine_has_smt(const struct machine *machine);

/* Bytes a second in each direction, after line coding and before packet overhead. */
double pci_link_capacity(struct pci_link link);

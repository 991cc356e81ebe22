/*
 * This folder describes a machine: its CPUs, PMUs, PCI devices and the counters in /proc and /sys.
 *
 * host*.c read the description from Linux, with the help of sysfs.c and pci.c. stacks.c maps IIO
 * boxes to PCI root buses, clusters.c maps channels and slices to NUMA nodes, and tiles.c finds
 * where each CHA is on its die. place.c names the parts that metrics are reported for, and json.c
 * stores the description in recordings and bug reports.
 *
 * A description is plain data, whether it is read, simulated or replayed. It never changes after
 * machine_index_places(), so threads can share it. A hotplug event produces a new description.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "backend/base/hashmap.h"
#include "backend/base/idset.h"
#include "backend/machine/place.h"

/* Only online CPUs are described. */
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
	int socket; /* that of its CPUs or of the nearest CPUs, or -1 if that is not one socket */
	bool memoryless;
	bool cpuless; /* it has no CPU, not even an offline one, as with HBM and CXL */
};

/* A DIMM is a memory module for which EDAC counts errors. */
struct dimm {
	int socket;  /* -1 if the driver does not give it */
	char *place; /* "socket0/CPU_SrcID#0_MC#1_Chan#0_DIMM#0" */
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
	bool is_gauge; /* the value is a current reading and not a running count */
};

struct pmu {
	char *name;
	int number; /* the number that ends the name, or -1; for hybrid core PMUs, their position */
	uint32_t type;
	int *cpus; /* from its cpumask or cpus file; empty if it counts on every CPU */
	size_t cpu_count;
	int cluster; /* which of its socket's nodes it serves, counting from 1, or 0 if unknown */
};

/* A family holds the PMUs of one type. Core PMUs form the family "cpu", whatever their names. */
struct pmu_family {
	char *name;  /* "uncore_cha", "cpu", "software", "power", "dmar" */
	char *place; /* what each PMU counts: "cpu", "cha", "hbm"; see machine_classify_pmus() */
	struct pmu *pmus;
	size_t pmu_count;
	struct pmu_format *formats;
	size_t format_count;
	struct pmu_alias *aliases;
	size_t alias_count;
	bool aliased; /* a kernel bug makes all of the PMUs read the first box */
};

/* Both fields are 0 if the link is unknown or down. */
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

/* A stack is a PCI root bus, an IIO box, or both if the box is known to serve that bus. */
struct stack {
	int socket; /* -1 if the firmware does not give the socket of the bus */
	int die;
	char *bus; /* "0000:30", or "" */
	int box;   /* the number of its uncore_iio PMU, or -1 */
	enum stack_mapping mapping;
};

/* Only root ports that have a device behind them are described. */
struct port {
	char *address; /* "0000:30:02.0"; "part4", with no link or device, if no bus is known */
	size_t stack;
	int part; /* its bit in the IIO box's ch_mask, or -1 if it has none of its own */
	struct pci_link link;
	struct pci_link best; /* the fastest and widest link that both ends support */
};

/* A device is a PCI endpoint. Its strings may be empty, and only the last two may be NULL. */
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
	int switch_lanes;      /* the width of a link below a switch that trained narrow, or 0 */
	int switch_best_lanes; /* the width that both ends of that link support */
	enum iommu_mode iommu_mode;
	int iommu;	/* N of dmarN, or -1 */
	char *physical; /* the address of a virtual function's physical function, or NULL */
	char *irq_cpus; /* the list of CPUs that took a NIC's interrupts when described, or NULL */
};

/*
 * An OS counter is a count that the kernel keeps in a text file. Its value is the sum of the chosen
 * numbers after `key`, times `scale`. Counters that have the same name and place add up.
 *
 *   os.cpu_busy, os.cpu_time           ticks, per CPU
 *   os.cpu_user, os.cpu_system, os.cpu_irq, os.cpu_softirq, os.cpu_iowait, os.cpu_steal  the same
 *   os.memory_total, os.memory_free    bytes (gauges), per node
 *   os.device_read, os.device_write    bytes read from and written to memory, per device
 *   os.device_packets, os.device_drops packets, per NIC
 *   os.line_rate                       bytes per second (a gauge), per NIC
 *   os.pcie_errors                     corrected errors, per device and per root port
 *   os.energy_package, os.energy_dram  microjoules, per socket
 *   os.mbm_local, os.mbm_total         bytes, per socket and per resctrl group
 *   os.power_limit                     microwatts (a gauge), per socket
 *   os.temperature, os.temperature_limit  thousandths of a degree (gauges), per socket
 *   os.uncore_limit, os.uncore_max     kHz (gauges), per socket
 *   os.dimm_errors                     corrected errors, per DIMM
 *   os.dimm_corrected, os.dimm_uncorrected  errors since boot (gauges), per DIMM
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

/* A tile is one cell of a die's mesh. A socket has tiles only if its layout is confirmed. */
struct tile {
	int socket;
	int row;
	int column;
	int slice; /* the number of its CHA, TILE_MEMORY or TILE_DISABLED */
};

enum machine_origin { ORIGIN_HOST, ORIGIN_SIMULATED };

struct machine {
	atomic_int references;
	struct machine *owner; /* if set, it owns the fields from `origin` up to `targets` */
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
	int dram_mhz;	     /* the DRAM clock, if it was measured for want of `dimm_mts`; or 0 */
	char *dimm_type;     /* "DDR4", or "" */
	bool non_ddr_memory; /* it has memory that uncore_imc does not count: HBM, CXL or Optane */
	bool has_hbm;
	bool has_pmem;
	bool has_cxl;
	bool has_memory_cache;	/* one kind of memory is a cache in front of another */
	bool lacks_peer_events; /* set in recordings of 0.1.0, which counted no peer-to-peer IO */
	bool merges_dies; /* set in older recordings, where one place holds cha0 of every die */

	struct cpu *cpus; /* sorted by id */
	size_t cpu_count;
	struct node *nodes;
	size_t node_count;
	struct dimm *dimms;
	size_t dimm_count;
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
	struct os_counter *os_counters; /* grouped by file, in the order that the file lists them */
	size_t os_counter_count;
	char **resctrl_groups; /* the place names of resctrl groups: "group/web" */
	size_t resctrl_group_count;
	char **targets; /* the place names of -p and -G targets: "pid4242", "cgroup/system.slice" */
	size_t target_count;
	char **nested_targets; /* the targets that are inside another target */
	size_t nested_target_count;

	/* machine_index_places() derives these fields from those above. */
	struct place *places;
	size_t place_count;
	struct place_range kinds[PLACE_KINDS];
	unsigned int kinds_in_nodes; /* the kinds for which places_have_nodes() is true */
	struct hashmap place_names;
};

/* Returns an empty machine with one reference. It owns everything that its fields point to. */
struct machine *machine_new(void);
struct machine *machine_ref(struct machine *machine);
void machine_unref(struct machine *machine);

/* Returns a machine that shares the hardware description of `owner`, with no targets or places. */
struct machine *machine_share(struct machine *owner);

/* These lookups return NULL if there is no match. */
const struct cpu *machine_cpu(const struct machine *machine, int id);
const struct pmu_family *machine_family(const struct machine *machine, const char *name);
const struct pmu_family *machine_family_of_kind(const struct machine *machine,
						enum place_kind kind);
struct stack *machine_stack(const struct machine *machine, const char *bus);
struct stack *machine_box_stack(const struct machine *machine, int socket, int die, int box);
const struct pmu_format *family_format(const struct pmu_family *family, const char *name);
const struct pmu_alias *family_alias(const struct pmu_family *family, const char *name);

/* Returns the CPU in a PMU's cpumask that is on the given die, or -1. */
int machine_pmu_cpu(const struct machine *machine, const struct pmu *pmu, int socket, int die);

/* Adds an OS counter that reads the first number after `key`, and takes ownership of `path`. */
struct os_counter *machine_add_counter(struct machine *machine, const char *name, const char *place,
				       char *path, const char *key);

/*
 * Reads a counter's unscaled value from the text of its file. Returns the position of its key,
 * where the search for the file's next counter can start, or NULL if the value is not there.
 */
const char *os_counter_parse(const struct os_counter *counter, const char *text, uint64_t *number);

/* Returns the reason why the family's counts would be wrong, or NULL if they can be trusted. */
const char *family_defect(const struct pmu_family *family);

/* Returns whether a target is inside another, such as its parent cgroup. Sums leave it out. */
bool machine_target_is_nested(const struct machine *machine, const char *task);

/* Returns whether any core has more than one CPU online. */
bool machine_has_smt(const struct machine *machine);

/* Returns bytes per second in each direction, after line coding and before packet overhead. */
double pci_link_capacity(struct pci_link link);

/* These functions describe a running Linux machine from its /sys and /proc. */
#pragma once

#include "backend/base/error.h"
#include "backend/machine/machine.h"
#include "backend/machine/pci.h"
#include "backend/machine/sysfs.h"

#define SYSFS_CPUS "/sys/devices/system/cpu"
#define SYSFS_NODES "/sys/devices/system/node"
#define SYSFS_PMUS "/sys/bus/event_source/devices"
#define SYSFS_PCI "/sys/bus/pci/devices"
#define SYSFS_RESCTRL "/sys/fs/resctrl"

/*
 * Describes the machine below `root`, which is "" for the host. The caller then classifies its PMUs
 * and maps its stacks, which so far are only root buses. Returns NULL if it finds no CPU.
 */
struct machine *host_describe(const char *root, struct error *err);

/* Returns false while some CPU is online but its topology or its node is not yet in sysfs. */
bool host_cpus_are_listed(struct sysfs *fs);

/* host_describe() calls these in order, after it has read the CPUs. */
void host_add_nodes(struct machine *machine, struct sysfs *fs);
void host_add_dimms(struct machine *machine, struct sysfs *fs);
void host_add_pmus(struct machine *machine, struct sysfs *fs);
void host_find_memory_kinds(struct machine *machine, struct sysfs *fs);
void host_add_pci(struct machine *machine, struct sysfs *fs);
void host_add_os_counters(struct machine *machine, struct sysfs *fs);
void host_add_device_counters(struct machine *machine, struct sysfs *fs);
void host_add_power(struct machine *machine, struct sysfs *fs);
void host_add_edac(struct machine *machine, struct sysfs *fs);

/* Calls `add_one` with each name in a folder. */
void host_add_each(struct machine *machine, struct sysfs *fs, const char *folder,
		   void (*add_one)(struct machine *, struct sysfs *, const char *));

/* Returns the socket of the online CPUs in the set, or -1 if they are not in exactly one. */
int host_socket_of(const struct machine *machine, const struct idset *cpus);

/* Returns the socket of a root bus such as "0000:30", or -1 if the firmware does not give it. */
int host_socket_of_bus(const struct machine *machine, struct sysfs *fs, const char *bus);

/* Returns the addresses of Intel's PCI functions with this device id. The caller frees them. */
struct pci_address *host_intel_functions(struct sysfs *fs, int device_id, size_t *count);

/* Returns true if runtime power management has suspended the PCI function. */
bool host_is_suspended(struct sysfs *fs, const char *address);

/*
 * Returns the speed and width of a PCI function's link. `which` is "current" or "max". They are 0
 * for a suspended function, because reading them would wake it and the bridges above it.
 */
struct pci_link host_link(struct sysfs *fs, const char *address, const char *which);

/* A shape is a simulated server's hardware: a file in machines/, and the files that it includes. */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"

enum device_role { DEVICE_NIC, DEVICE_DISK, DEVICE_GPU, DEVICE_ROLES };

/* A NIC interrupts this many CPUs, from the first of its socket on. */
enum { IRQ_CPUS = 8 };

/* A scenario can configure these parts of the machine. */
struct device_setup {
	enum iommu_mode iommu_mode; /* for NICs and disks; the GPU is passed through */
	int gpu_lanes;	/* the width at which the GPU's link trained, or 0 for its best */
	double gpu_gts; /* the speed at which it trained, or 0 for its best */
	bool edac;	/* an EDAC driver lists the DIMMs */
};

/* Tests make these changes while the machine runs. */
struct machine_changes {
	struct idset offline;	/* CPUs */
	struct idset unplugged; /* devices, by their position when all are there */
	bool no_watchdog;
};

/* Reads a file such as "machines/icx", after those that it includes. Returns false if it is
 * missing. */
bool shape_add_file(struct ini *ini, const char *name);

int shape_load(struct ini *shape, const char *id, struct error *err);

/* These return a key of the [machine] section, or "" or 0 if it is missing. */
const char *shape_text(const struct ini *shape, const char *key);
double shape_number(const struct ini *shape, const char *key);

/* Returns the machine's description, with its places not yet indexed. */
struct machine *shape_describe(const struct ini *shape, const struct device_setup *setup,
			       const struct machine_changes *changes);

/* Adds the PCIe stacks, root ports and devices to a description. */
void shape_add_pci(struct machine *machine, const struct ini *shape,
		   const struct device_setup *setup, const struct machine_changes *changes);

/* Adds the files that give the power limits and temperatures, and with `edac` the DIMMs. */
void shape_add_health(struct machine *machine, const struct ini *shape, bool edac);

/* Adds the counts that the kernel keeps in text files. Call it last. */
void shape_add_files(struct machine *machine, const struct ini *shape);

enum device_role device_role(const struct device *device);

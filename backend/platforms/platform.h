/*
 * This folder holds what is known about each CPU generation, as ini files. index.ini maps a CPU
 * model to a file such as icx.ini, which includes others: shared/ has what several generations have
 * in common, metrics/ defines the metrics, and stacks/ maps IIO boxes. platform.c merges the files,
 * and pmu_limits.c parses their [unit] sections. Other folders read their own sections.
 *
 * To add a PMU, give its family a line in [places] (see shared/base.ini), a [unit] section, and
 * events and metrics. A platform never changes once it is loaded, so threads can share it.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"
#include "backend/platforms/pmu_limits.h"

struct platform {
	const char *id;	  /* "icx", or "generic" for a CPU that index.ini does not list */
	const char *name; /* "Ice Lake" */
	struct ini ini;	  /* the entries of all its files, included files first */
	struct pmu_limits *limits;
	size_t limits_count;
	struct warnings warnings; /* mistakes in the files; the tests check that there are none */
};

/* Returns the platform for the machine's CPU, which is never NULL and lasts until the exit. */
const struct platform *platform_for(const struct machine *machine);

/* Returns the limits from a family's [unit] section, or cautious defaults if it has none. */
const struct pmu_limits *platform_pmu_limits(const struct platform *platform,
					     const struct pmu_family *family);

/*
 * What is known about one CPU generation: the *.ini files in this folder, merged. This is the only
 * code that looks at a CPU model. A platform never changes once loaded, so threads share it.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"
#include "backend/platforms/pmu_limits.h"

struct platform {
	const char *id;	  /* its file's name: "icx"; "generic" for a CPU that no file names */
	const char *name; /* "Ice Lake" */
	struct ini ini;	  /* included files first; other modules read their own sections */
	struct pmu_limits *units;
	size_t unit_count;
	struct warnings warnings; /* mistakes in the files, which the tests keep at none */
};

/* The platform of this machine's CPU; there always is one. */
struct platform *platform_for(const struct machine *machine);

void platform_free(struct platform *platform);

/* The rules for a family of PMUs: its [unit] section's, or else cautious ones. */
const struct pmu_limits *platform_pmu_limits(const struct platform *platform,
					     const struct pmu_family *family);

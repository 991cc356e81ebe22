/* This file finds the DIMMs for which the kernel's EDAC drivers count memory errors. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

#define SYSFS_EDAC "/sys/devices/system/edac/mc"

/* Intel's drivers name a controller "Intel_10nm Socket#1 IMC#0" or "Haswell SrcID#1_Ha#0". */
static int socket_of_controller(const struct machine *machine, const char *name)
{
	const char *mark =
		strstr(name, "Socket#") ? strstr(name, "Socket#") : strstr(name, "SrcID#");
	long socket = mark ? strtol(strchr(mark, '#') + 1, NULL, 10) : -1;

	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].socket == socket)
			return (int)socket;
	return -1;
}

/* Firmware or an administrator chooses the label, so it is reduced to one printable word. */
static const char *add_dimm(struct machine *machine, int socket, const char *label)
{
	struct dimm *dimm = APPEND(machine->dimms, machine->dimm_count);

	dimm->socket = socket;
	dimm->place = socket < 0 ? xasprintf("system/%.80s", label)
				 : xasprintf("socket%d/%.80s", socket, label);
	for (char *at = strchr(dimm->place, '/') + 1; *at; at++)
		if (!isascii(*at) || (!isalnum(*at) && !strchr("#-.", *at)))
			*at = '_';
	return dimm->place;
}

static void add_counts(struct machine *machine, const char *place, char *corrected,
		       char *uncorrected)
{
	machine_add_counter(machine, "os.dimm_errors", place, xstrdup(corrected), "");
	machine_add_counter(machine, "os.dimm_corrected", place, corrected, "")->is_gauge = true;
	machine_add_counter(machine, "os.dimm_uncorrected", place, uncorrected, "")->is_gauge =
		true;
}

static void add_controller(struct machine *machine, struct sysfs *fs, const char *mc)
{
	struct listing names;
	char name[32];
	int socket;

	if (number_after(mc, "mc") < 0)
		return;
	socket = socket_of_controller(machine, sysfs_text(fs, SYSFS_EDAC "/%s/mc_name", mc));
	names = sysfs_list(fs, SYSFS_EDAC "/%s", mc);
	for (size_t i = 0; i < names.count; i++) {
		const char *dimm = listing_name(&names, i);
		const char *label;

		if (number_after(dimm, "dimm") < 0 && number_after(dimm, "rank") < 0)
			continue;
		snprintf(name, sizeof(name), "%s_%s", mc, dimm);
		label = sysfs_text(fs, SYSFS_EDAC "/%s/%s/dimm_label", mc, dimm);
		add_counts(machine, add_dimm(machine, socket, *label ? label : name),
			   sysfs_path(fs, SYSFS_EDAC "/%s/%s/dimm_ce_count", mc, dimm),
			   sysfs_path(fs, SYSFS_EDAC "/%s/%s/dimm_ue_count", mc, dimm));
	}
	listing_clear(&names);

	/* The driver cannot trace every error to a DIMM. */
	if (sysfs_exists(fs, SYSFS_EDAC "/%s/ce_noinfo_count", mc))
		add_counts(machine, add_dimm(machine, socket, "unknown_DIMM"),
			   sysfs_path(fs, SYSFS_EDAC "/%s/ce_noinfo_count", mc),
			   sysfs_path(fs, SYSFS_EDAC "/%s/ue_noinfo_count", mc));
}

void host_add_edac(struct machine *machine, struct sysfs *fs)
{
	host_add_each(machine, fs, SYSFS_EDAC, add_controller);
}

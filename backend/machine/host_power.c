/* This file finds each socket's energy counters, power limit, temperature and uncore limits. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/machine/host.h"

#define SYSFS_POWERCAP "/sys/class/powercap"
#define SYSFS_HWMON "/sys/class/hwmon"
#define SYSFS_UNCORE SYSFS_CPUS "/intel_uncore_frequency"

enum { PLACE_SIZE = 32 };

/* `socket` is text that starts with the socket's number. */
static struct os_counter *add_at_socket(struct machine *machine, const char *name,
					const char *socket, char *path)
{
	char place[PLACE_SIZE];

	snprintf(place, sizeof(place), "socket%ld", strtol(socket, NULL, 10));
	return machine_add_counter(machine, name, place, path, "");
}

static void add_gauge(struct machine *machine, const char *name, const char *socket, char *path)
{
	add_at_socket(machine, name, socket, path)->is_gauge = true;
}

/* Zone intel-rapl:1 is named "package-1" or "package-0-die-1", and intel-rapl:1:0 "dram". */
static void add_power_zone(struct machine *machine, struct sysfs *fs, const char *zone)
{
	const char *numbers = after_prefix(zone, "intel-rapl:");
	const char *package;
	uint64_t wrap;
	bool inner, has_limit;

	if (!numbers)
		return;
	inner = strchr(numbers, ':');
	if (inner && strcmp(sysfs_text(fs, SYSFS_POWERCAP "/%s/name", zone), "dram") != 0)
		return;
	wrap = (uint64_t)sysfs_number(fs, 0, SYSFS_POWERCAP "/%s/max_energy_range_uj", zone);
	has_limit = !inner && strcmp(sysfs_text(fs, SYSFS_POWERCAP "/%s/constraint_0_name", zone),
				     "long_term") == 0;
	package = after_prefix(
		sysfs_text(fs, SYSFS_POWERCAP "/intel-rapl:%ld/name", strtol(numbers, NULL, 10)),
		"package-");
	if (!package)
		return;
	add_at_socket(machine, inner ? "os.energy_dram" : "os.energy_package", package,
		      sysfs_path(fs, SYSFS_POWERCAP "/%s/energy_uj", zone))
		->wrap = wrap;
	if (has_limit)
		add_gauge(machine, "os.power_limit", package,
			  sysfs_path(fs, SYSFS_POWERCAP "/%s/constraint_0_power_limit_uw", zone));
}

/* The msr PMU's cpu_thermal_margin is not used, because Linux cuts it to 6 bits and it wraps. */
static void add_sensor(struct machine *machine, struct sysfs *fs, const char *sensor)
{
	const char *package;

	if (strcmp(sysfs_text(fs, SYSFS_HWMON "/%s/name", sensor), "coretemp") != 0)
		return;
	package =
		after_prefix(sysfs_text(fs, SYSFS_HWMON "/%s/temp1_label", sensor), "Package id ");
	if (!package)
		return;
	add_gauge(machine, "os.temperature", package,
		  sysfs_path(fs, SYSFS_HWMON "/%s/temp1_input", sensor));
	add_gauge(machine, "os.temperature_limit", package,
		  sysfs_path(fs, SYSFS_HWMON "/%s/temp1_crit", sensor));
}

static void add_uncore_limits(struct machine *machine, struct sysfs *fs, const char *folder)
{
	const char *package = after_prefix(folder, "package_");

	if (!package || !strstr(package, "_die_00"))
		return;
	add_gauge(machine, "os.uncore_limit", package,
		  sysfs_path(fs, SYSFS_UNCORE "/%s/max_freq_khz", folder));
	add_gauge(machine, "os.uncore_max", package,
		  sysfs_path(fs, SYSFS_UNCORE "/%s/initial_max_freq_khz", folder));
}

void host_add_power(struct machine *machine, struct sysfs *fs)
{
	bool has_dies = false;

	for (size_t i = 0; i < machine->cpu_count; i++)
		has_dies |= machine->cpus[i].die > 0;
	host_add_each(machine, fs, SYSFS_POWERCAP, add_power_zone);
	host_add_each(machine, fs, SYSFS_UNCORE, add_uncore_limits);
	/* If a package has several dies, coretemp's "Package id" numbers the dies instead. */
	if (!has_dies)
		host_add_each(machine, fs, SYSFS_HWMON, add_sensor);
}

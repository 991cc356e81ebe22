/* This file gives a simulated server its power limits, temperature sensors and DIMMs. */
#include <stdio.h>

#include "backend/base/alloc.h"
#include "backend/sim/shape.h"

static void add_gauge(struct machine *machine, const char *name, const char *place, char *path)
{
	machine_add_counter(machine, name, place, path, "")->is_gauge = true;
}

static void add_dimm(struct machine *machine, int socket, int channel)
{
	struct dimm *dimm = APPEND(machine->dimms, machine->dimm_count);
	const char *edac = "/sys/devices/system/edac/mc/mc0/dimm";
	size_t number = machine->dimm_count;

	dimm->socket = socket;
	dimm->place = xasprintf("socket%d/CPU%d_DIMM_%c1", socket, socket, 'A' + channel);
	machine_add_counter(machine, "os.dimm_errors", dimm->place,
			    xasprintf("%s%zu/dimm_ce_count", edac, number), "");
	/* A simulated file holds either a count or a gauge, so the total has a file of its own. */
	add_gauge(machine, "os.dimm_corrected", dimm->place,
		  xasprintf("%s%zu/dimm_ce_total", edac, number));
	add_gauge(machine, "os.dimm_uncorrected", dimm->place,
		  xasprintf("%s%zu/dimm_ue_count", edac, number));
}

void shape_add_health(struct machine *machine, const struct ini *shape, bool edac)
{
	struct idset sockets = { 0 }, channels = { 0 };

	for (size_t i = 0; i < machine->cpu_count; i++)
		idset_add(&sockets, machine->cpus[i].socket);
	if (edac)
		idset_parse(&channels, shape_text(shape, "channels"));
	FOR_EACH_ID(socket, &sockets) {
		char place[32];

		snprintf(place, sizeof(place), "socket%d", socket);
		add_gauge(machine, "os.power_limit", place,
			  xasprintf("/sys/class/powercap/intel-rapl:%d/constraint_0_power_limit_uw",
				    socket));
		add_gauge(machine, "os.temperature", place,
			  xasprintf("/sys/class/hwmon/hwmon%d/temp1_input", socket));
		add_gauge(machine, "os.temperature_limit", place,
			  xasprintf("/sys/class/hwmon/hwmon%d/temp1_crit", socket));
		FOR_EACH_ID(channel, &channels)
			add_dimm(machine, socket, channel);
	}
}

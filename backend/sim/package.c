/* This computes the rates of a whole package: its clock, power, heat, nodes and DIMMs. */
#include <math.h>

#include "backend/base/clock.h"
#include "backend/sim/workload.h"

enum { HOTTEST_DEGREES = 98, FAILING_DIMM = 3 };

static void set_nodes(struct workload *workload, const struct place *socket, double memory_use)
{
	const struct hardware *hardware = &workload->hardware;
	struct place_range nodes = places_in(workload->machine, socket, PLACE_NODE);
	size_t ddr_nodes = nodes.count - (hardware->far_bytes > 0);

	FOR_EACH_PLACE(node, nodes) {
		double *rate = rates_at(workload, node);

		rate[Q_MEMORY_BYTES] = workload->machine->nodes[node->item].cpuless
					       ? hardware->far_bytes
					       : hardware->memory_bytes / (double)ddr_nodes;
		rate[Q_FREE_BYTES] = rate[Q_MEMORY_BYTES] * (0.9 - 0.75 * sqrt(memory_use));
	}
}

static void set_dimm_errors(struct workload *workload, const struct place *socket, double errors)
{
	const struct machine *machine = workload->machine;
	int position = 0;

	for (size_t i = 0; i < machine->dimm_count; i++) {
		double *rate = rates_at(workload, machine_place(machine, machine->dimms[i].place));

		if (machine->dimms[i].socket != socket->number || position++ != FAILING_DIMM)
			continue;
		rate[Q_DIMM_ERRORS] = errors;
		rate[Q_DIMM_ERRORS_SO_FAR] = errors * (double)workload->start_ns / NS_PER_S;
	}
}

void workload_set_package(struct workload *workload, const struct place *socket,
			  const double knobs[KNOBS], double busy, double memory_use)
{
	const struct hardware *hardware = &workload->hardware;
	double *rate = rates_at(workload, socket);
	double load = 0.25 + 0.55 * sqrt(busy) + 0.2 * memory_use;
	/* The uncore clock follows the load, from half speed up, in steps of 100 MHz. */
	double speed = fmin(0.5 + 1.7 * knobs[KNOB_BUSY], 1);

	rate[Q_UNCORE_CLOCK] = round(hardware->uncore_hz * speed / 1e8) * 1e8;
	rate[Q_POWER_LIMIT] = hardware->tdp_watts * (knobs[KNOB_POWER_HELD] > 0 ? 0.7 : 1);
	rate[Q_PACKAGE_JOULES] = fmin(hardware->tdp_watts * load, rate[Q_POWER_LIMIT]);
	rate[Q_DRAM_JOULES] = hardware->channel_count * (1.4 + 4.5 * memory_use);
	rate[Q_HELD_BY_POWER] = knobs[KNOB_POWER_HELD];
	rate[Q_HELD_BY_HEAT] = knobs[KNOB_HEAT_HELD];
	rate[Q_HELD_BY_BOARD] = knobs[KNOB_BOARD_HELD];
	rate[Q_DEGREES_LIMIT] = HOTTEST_DEGREES;
	rate[Q_DEGREES] = knobs[KNOB_HEAT_HELD] > 0 ? HOTTEST_DEGREES : round(30 + 50 * load);
	rate[Q_PACKAGE_ASLEEP] = hardware->tsc_hz * fmax(0, 0.6 - 30 * busy);
	set_nodes(workload, socket, memory_use);
	set_dimm_errors(workload, socket, knobs[KNOB_DIMM_ERRORS]);
}

/* A scenario is the load on the simulated server: a [scenario NAME] section of scenarios.ini. */
#pragma once

#include "backend/sim/shape.h"

/* These are the keys of a [load NAME] section, which scenarios.ini explains. */
enum knob {
	KNOB_BUSY,
	KNOB_RETIRING,
	KNOB_FRONTEND,
	KNOB_BAD_SPECULATION,
	KNOB_MEMORY_BOUND,
	KNOB_MEMORY,
	KNOB_WRITES,
	KNOB_REMOTE,
	KNOB_L3_HIT,
	KNOB_PAGE_HIT,
	KNOB_HOT_SLICE,
	KNOB_SF_EVICTIONS,
	KNOB_HOT_CHANNEL,
	KNOB_HOT_NODE,
	KNOB_POWER_HELD,
	KNOB_HEAT_HELD,
	KNOB_BOARD_HELD,
	KNOB_DIMM_ERRORS,
	KNOB_NIC, /* This and the next two follow the order of enum device_role. */
	KNOB_DISK,
	KNOB_GPU,
	KNOB_PEER,
	KNOB_DDIO_MISS,
	KNOB_DMA_REMOTE,
	KNOB_DROPS,
	KNOB_LINK_ERRORS,
	KNOB_IOTLB_MISSES,
	KNOBS
};

struct phase {
	double knobs[2][KNOBS]; /* for even sockets and for odd ones */
};

struct scenario {
	struct device_setup setup;
	struct phase *phases; /* They repeat in a cycle. The caller frees them. */
	size_t phase_count;
};

int scenario_load(struct scenario *scenario, const char *name, struct error *err);

/* Fills in the load on a socket at a given time. Each phase fades into the next. */
void scenario_knobs(const struct scenario *scenario, int socket, double seconds,
		    double knobs[KNOBS]);

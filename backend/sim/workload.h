/* Every simulated count comes from this one model, whose rates change twice per second. */
#pragma once

#include "backend/sim/quantities.h"
#include "backend/sim/scenario.h"

/* The shape's numbers are parsed once, into this. */
struct hardware {
	double tsc_hz;
	double turbo_hz;
	double uncore_hz;
	double width;
	double tdp_watts;
	double memory_bytes;
	double far_bytes; /* of HBM or CXL memory, per socket */
	double far_share; /* of the cores' traffic */
	double dram_hz;
	double link_hz;
	double link_slots;
	double slots_per_line;
	struct idset channels; /* the IMC boxes that have memory */
	int channel_count;
	struct idset unconnected_links; /* Their clocks tick, but they lead nowhere. */
	int iio_of_free_running[16];	/* the programmable box of the same stack, or -1 */
};

struct workload {
	const struct machine *machine; /* with nothing offline or unplugged */
	const struct scenario *scenario;
	const struct machine_changes *changes;
	struct hardware hardware;

	/* A flow is one quantity at one place. Totals are as of `start_ns`. */
	double *rates;
	double *totals;
	size_t flow_count;
	size_t *rows; /* for each place, what to add to a quantity to get its flow */
	int64_t start_ns;
	int64_t end_ns;
	int64_t now_ns; /* since the server started */
};

/* Every argument except `shape` must outlive the workload. */
void workload_init(struct workload *workload, const struct machine *machine,
		   const struct ini *shape, const struct scenario *scenario,
		   const struct machine_changes *changes);
void workload_clear(struct workload *workload);

/* Moves the workload forward to `now_ns`. An earlier time changes nothing. */
void workload_advance(struct workload *workload, int64_t now_ns);

/* Recomputes the rates after a change to the machine. */
void workload_refresh(struct workload *workload);

/* Computes every rate for the step that begins at `start_ns`. */
void workload_set_rates(struct workload *workload);

/* Sets the ids of the two CPUs whose threads contend under a hot slice. They may be -1. */
void contending_cpus(const struct machine *machine, int ids[2]);

/* Sets a socket's power, heat and memory size, given the share of its CPUs and DRAM in use. */
void workload_set_package(struct workload *workload, const struct place *socket,
			  const double knobs[KNOBS], double busy, double memory_use);

/* Returns a place's rates, indexed by quantity. */
static inline double *rates_at(const struct workload *workload, const struct place *place)
{
	return workload->rates + workload->rows[place->index];
}

enum place_kind quantity_kind(enum quantity quantity);

/* A weighted sum of quantities. */
struct quantity_sum {
	struct {
		enum quantity quantity;
		double weight;
	} terms[6];
	size_t count;
};

/* Parses "NAME NAME*WEIGHT ...", in any letter case. Returns false for anything else. */
bool quantity_sum_parse(struct quantity_sum *sum, const char *text);

/* A weighted sum of flows, which is what one counter counts. The owner frees `terms`. */
struct flow_sum {
	struct flow_term {
		size_t flow;
		double weight;
	} * terms;
	size_t count;
};

/* Adds the quantities of `sum` at `place` and at every place inside it. */
void flow_sum_add(struct flow_sum *flow_sum, const struct workload *workload,
		  const struct quantity_sum *sum, const struct place *place, double weight);

/* Evaluates the sum over an array with a number for each flow, such as the rates. */
double flow_sum_over(const struct flow_sum *flow_sum, const double *flows);
double flow_sum_total(const struct flow_sum *flow_sum, const struct workload *workload);

/* The one model from which every simulated count comes. Rates change twice a second. */
#pragma once

#include "backend/sim/quantities.h"
#include "backend/sim/scenario.h"

/* The shape's figures, read once. */
struct hardware {
	double tsc_hz;
	double turbo_hz;
	double uncore_hz;
	double width;
	double tdp_watts;
	double memory_bytes;
	double dram_hz;
	double link_hz;
	double link_slots;
	double slots_a_line;
	struct idset channels; /* the IMC boxes that have memory */
	int channel_count;
	struct idset unconnected_links; /* their clocks tick, but they lead nowhere */
	int iio_of_free_running[16];	/* the programmable box of the same stack, or -1 */
};

struct workload {
	const struct machine *machine; /* with nothing offline or unplugged */
	const struct scenario *scenario;
	const struct changes *changes;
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

/* The arguments, but for `shape`, must outlast it. */
void workload_init(struct workload *workload, const struct machine *machine,
		   const struct ini *shape, const struct scenario *scenario,
		   const struct changes *changes);
void workload_clear(struct workload *workload);

/* Time never goes back. */
void workload_advance(struct workload *workload, int64_t now_ns);

/* Takes in a change to the machine. */
void workload_refresh(struct workload *workload);

/* Works out every rate for the step that begins at `start_ns`. */
void workload_set_rates(struct workload *workload);

enum place_kind quantity_kind(enum quantity quantity);

/* A weighted sum of quantities. */
struct signal {
	struct {
		enum quantity quantity;
		double weight;
	} terms[6];
	size_t count;
};

/* From "NAME NAME*WEIGHT ...", in any letter case. False if it is anything else. */
bool signal_parse(struct signal *signal, const char *text);

/* A weighted sum of flows: a signal at some places. Starts zeroed; the caller frees `taps`. */
struct probe {
	struct tap {
		size_t flow;
		double weight;
	} * taps;
	size_t count;
};

/* Adds a signal, summed over whatever lies in `place`. */
void probe_add(struct probe *probe, const struct workload *workload, const struct signal *signal,
	       const struct place *place, double weight);

/* The sum over an array of flows, such as the rates. */
double probe_sum(const struct probe *probe, const double *flows);
double probe_total(const struct probe *probe, const struct workload *workload);

/*
 * Calibration runs loads that move a known number of bytes, and reports how far each memory
 * bandwidth metric is from that number. docs/hardware.md explains the metrics.
 *
 * calibrate.c computes the errors, and nodes.c finds the channels and slices of each sub-NUMA node.
 * Both work through `struct bench`, so tests can supply the measurements.
 * host_bench.c is the real bench: it runs the threads of loads.c and reads a monitor.
 * core_groups.c creates the resctrl groups for --mbm-groups.
 */
#pragma once

#include "backend/calibrate/loads.h"
#include "backend/metrics/value.h"

enum calibrated_metric {
	CALIBRATE_CONTROLLER_READ,
	CALIBRATE_CONTROLLER_WRITE,
	CALIBRATE_CORE_FETCHED,
	CALIBRATE_CORE_READ,
	CALIBRATE_CORE_WRITE,
	CALIBRATE_MBM,
	CALIBRATED_METRICS
};

/* Returns the name in the catalog, such as "mem.read". */
const char *calibrated_metric_name(enum calibrated_metric which);

/* This is the traffic of one load thread, in B/s. */
struct thread_traffic {
	double touched;
	struct value mbm; /* MBM of its core's resctrl group, if there is one */
};

/* This is one socket's traffic in B/s. `threads` is valid until the next measurement. */
struct socket_traffic {
	struct value metrics[CALIBRATED_METRICS];
	const struct thread_traffic *threads;
	size_t thread_count;
};

/* Returns the B/s that all of the threads touched. */
double traffic_touched(const struct socket_traffic *traffic);

/* A bench runs the loads and reads the counters. Its functions return 0 or -errno. */
struct bench {
	/* Prepares the load threads on a socket or a node. They stay idle until run() is called. */
	int (*open)(struct bench *bench, const struct place *where, struct error *err);
	void (*run)(struct bench *bench, enum load load);
	/* Waits for a whole interval in which the load has been steady. */
	int (*measure)(struct bench *bench, struct socket_traffic *traffic, struct error *err);
	/* Returns the B/s that were read through a channel or slice in the last measurement. */
	struct value (*box_reads)(struct bench *bench, const struct place *box);
	void (*close)(struct bench *bench);
};

/*
 * This is the result of one load. Each error is (counted - idle) / moved - 1. If the load moves
 * nothing in a metric's direction, the error is (counted - idle) / bytes touched instead.
 */
struct load_result {
	bool ran;
	double read;	/* B/s that the load read */
	double written; /* B/s that the load wrote */
	struct value errors[CALIBRATED_METRICS];
	struct value least_core_error; /* the lowest MBM error of any one core */
	struct value most_core_error;  /* the highest MBM error of any one core */
};

struct calibration {
	struct value idle; /* the controllers' traffic before the loads, in B/s */
	struct load_result results[LOADS];
};

/* Measures the socket while idle, and then under each load. Returns 0 or -errno. */
int calibrate_socket(struct bench *bench, const struct place *socket,
		     struct calibration *calibration, struct error *err);

/* Holds a socket's counters against loads whose traffic is known. See docs/core-bandwidth.md. */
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

/* The metric that a gauge is. */
const char *calibrated_metric_name(enum calibrated_metric gauge);

/* One thread of a load, in B/s. */
struct thread_traffic {
	double touched;
	struct value mbm; /* of its core's own resctrl group, if it has one */
};

/* One interval on one socket, in B/s. The threads last until the next measurement. */
struct socket_traffic {
	struct value gauges[CALIBRATED_METRICS];
	const struct thread_traffic *threads;
	size_t thread_count;
};

/* The loads and the counters: the host's, or a test's stand-ins. Failure is -errno. */
struct bench {
	/* Readies the loads on a socket, which start out idle. */
	int (*open)(struct bench *bench, int socket, struct error *err);
	void (*run)(struct bench *bench, enum load load);
	/* Waits for a whole interval in which the load has been steady. */
	int (*measure)(struct bench *bench, struct socket_traffic *traffic, struct error *err);
	void (*close)(struct bench *bench);
};

/*
 * An error is (counted - idle) / moved - 1. Where a load moves nothing of what a gauge counts, it
 * is the count as a share of what the load does move.
 */
struct trial {
	bool ran;
	double read;	/* B/s that the load moved */
	double written; /* likewise */
	struct value errors[CALIBRATED_METRICS];
	struct value least_core_error; /* of MBM, among the cores with a group of their own */
	struct value most_core_error;
};

struct calibration {
	struct value idle; /* the controllers' traffic before the loads, in B/s */
	struct trial trials[LOADS];
};

int calibrate_socket(struct bench *bench, int socket, struct calibration *calibration,
		     struct error *err);

/* This steps the real collector and model on a simulated server, with no thread. */
#pragma once

#include "backend/model/model.h"
#include "backend/sampler/collector.h"
#include "backend/sim/sim.h"

struct simulated {
	struct kernel *kernel;
	struct machine *machine;   /* as it was at the start; the model has the latest */
	struct platform *platform; /* a copy, whose limits a test may change */
	struct catalog *catalog;
	struct model *model;
	struct collector *collector;
	struct snapshot snapshot; /* the last one taken */
};

/* `spec` is as for --demo. A mistake, here or below, fails the test. */
struct simulated *simulated_new(const char *spec);
void simulated_free(struct simulated *simulated);

/* Counts the metrics that match `globs`, at these kinds of place, from the next step on. */
void simulated_set_metrics(struct simulated *simulated, const char *globs, unsigned int kinds,
			   double interval_seconds);

/* Runs to the next snapshot and feeds it to the model. True if it ended an interval. */
bool simulated_step(struct simulated *simulated);

/* Runs this many intervals. sim_truth() then covers the last of them. */
void simulated_run(struct simulated *simulated, int intervals);

struct value simulated_value(struct simulated *simulated, const char *metric, const char *place);

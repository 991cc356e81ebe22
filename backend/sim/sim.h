/* A simulated Xeon server behind the kernel's table of calls. See docs/demo.md. */
#pragma once

#include "backend/kernel/host.h"

/* Returns the demo that `spec` names. The string must outlive the host. */
struct host sim_host(const char *spec);

/* `spec` is "", "PLATFORM" or "PLATFORM:SCENARIO". A mistake names the nearest valid one. */
struct kernel *sim_kernel_new(const char *spec, struct error *err);

/* From the first call on, the simulator's clocks move only by this call. */
void sim_set_time(struct kernel *kernel, int64_t monotonic_ns);

/* The rest is for tests and benchmarks. Places go by name, and must exist. */

struct sim_usage {
	size_t opens; /* of counters, refused or not */
	size_t open_errors;
	size_t reads; /* of counters and files */
	size_t ioctls;
	size_t descriptors; /* open now */
	size_t most_descriptors;
};

struct sim_usage sim_usage(const struct kernel *kernel);

/* Starts the time over which sim_truth() averages. */
void sim_start_truth(struct kernel *kernel);

/* A metric's true figure, from the workload and not from any counter; NAN if there is none. */
double sim_truth(struct kernel *kernel, const char *metric, const char *place);

/* The metrics that sim_truth() knows, ending with NULL. */
const char *sim_truth_metric(size_t index);

enum sim_rival { SIM_RIVAL_PINNED, SIM_RIVAL_MULTIPLEXED };

/* Another profiler takes the first `counters` of every box of a family; 0 sends it away. */
void sim_set_rival(struct kernel *kernel, const char *family, int counters, enum sim_rival manner);

/* Another program pins a raw event, such as 0x300 (ref-cycles), on every CPU; 0 removes it. */
void sim_pin_core_event(struct kernel *kernel, uint64_t config);

/* Gives the core PMU the allow_tsx_force_abort file of a Skylake with that microcode. */
void sim_add_tsx_force_abort(struct kernel *kernel);

/* It starts on. */
void sim_set_watchdog(struct kernel *kernel, bool on);

/* Takes away, or brings back, "cpu3", "socket1" or "device/0000:31:00.0". */
void sim_set_online(struct kernel *kernel, const char *place, bool online);

void sim_set_descriptor_limit(struct kernel *kernel, size_t limit);
void sim_step_wall_clock(struct kernel *kernel, int64_t by_ns);

enum sim_fault {
	SIM_FAULT_NONE,	     /* mends a dead box */
	SIM_FAULT_DEAD,	     /* from now on it runs, and counts nothing */
	SIM_FAULT_BACKWARDS, /* its open counters fall to half */
	SIM_FAULT_HUGE,	     /* its open counters jump to nearly 2^64 */
};

/* Spoils the counters of a CPU or a box, such as "socket0/imc1". */
void sim_spoil(struct kernel *kernel, const char *place, enum sim_fault fault);

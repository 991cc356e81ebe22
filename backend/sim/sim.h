/*
 * This folder is the demo: a simulated Xeon server behind the same tables of calls as a real one,
 * so the planner and the formulas really run on it.
 *
 * shape.c builds the hardware from machines/, and scenario.c reads the load from scenarios.ini.
 * workload.c and rates.c turn the two into the true rate of everything that happens. sim.c, open.c
 * and boxes.c answer perf's system calls, and decoder.c says which rates an event counts. files.c,
 * processes.c and cha_probe.c stand in for /sys, /proc and the CHA probe. samples.c writes the
 * records that blame reads, for the programs in culprits.c. faults.c and truth.c let tests
 * break the server and ask it for the right answer.
 */
#pragma once

#include "backend/kernel/host.h"

/* Returns the demo that `spec` names. The string must outlive the host. */
struct host sim_host(const char *spec);

/* `spec` is "", "PLATFORM" or "PLATFORM:SCENARIO". If it is wrong, the error suggests a valid one.
 */
struct kernel *sim_kernel_new(const char *spec, struct error *err);

/* Sets the simulated time. After the first call, the clock no longer runs by itself. */
void sim_set_time(struct kernel *kernel, int64_t monotonic_ns);

/* Returns processes that match the simulated CPUs' load. Both arguments must outlive them. */
struct proc_files *proc_files_simulated(struct kernel *simulator, const struct machine *machine);

/* The rest is for tests and benchmarks. Every place that is named must exist. */

struct sim_usage {
	size_t opens; /* calls to open a counter, including those that failed */
	size_t open_errors;
	size_t reads; /* reads of counters and files */
	size_t ioctls;
	size_t descriptors; /* open now */
	size_t most_descriptors;
};

struct sim_usage sim_usage(const struct kernel *kernel);

/* Starts the time over which sim_truth() averages. */
void sim_start_truth(struct kernel *kernel);

/* Returns a metric's true value, from the workload and not from any counter, or NAN if unknown. */
double sim_truth(struct kernel *kernel, const char *metric, const char *place);

/* Returns the name of each metric that sim_truth() knows, and NULL after the last. */
const char *sim_truth_metric(size_t index);

enum sim_rival { SIM_RIVAL_PINNED, SIM_RIVAL_MULTIPLEXED };

/* Has another profiler take the first `counters` of every box of a family. 0 ends that. */
void sim_set_rival(struct kernel *kernel, const char *family, int counters, enum sim_rival manner);

/* Another program pins a raw event, such as 0x300 (ref-cycles), on every CPU; 0 removes it. */
void sim_pin_core_event(struct kernel *kernel, uint64_t config);

/* Gives the core PMU the allow_tsx_force_abort file of a Skylake with that microcode. */
void sim_add_tsx_force_abort(struct kernel *kernel);

/* Turns the NMI watchdog on or off. It is on at the start. */
void sim_set_watchdog(struct kernel *kernel, bool on);

/* Removes or restores a place such as "cpu3", "socket1" or "device/0000:31:00.0". */
void sim_set_online(struct kernel *kernel, const char *place, bool online);

void sim_set_descriptor_limit(struct kernel *kernel, size_t limit);

/* Sets the CPU time that it takes to enable or disable a group. It is 0 at the start. */
void sim_set_switch_cost(struct kernel *kernel, int64_t cost_ns);

void sim_step_wall_clock(struct kernel *kernel, int64_t by_ns);

enum sim_fault {
	SIM_FAULT_NONE,	     /* A dead box works again. */
	SIM_FAULT_DEAD,	     /* The box's events still run, but count nothing. */
	SIM_FAULT_BACKWARDS, /* Its open counters fall to half. */
	SIM_FAULT_HUGE,	     /* Its open counters jump to nearly 2^64. */
};

/* Injects a fault into the counters of a CPU or a box, such as "socket0/imc1". */
void sim_spoil(struct kernel *kernel, const char *place, enum sim_fault fault);

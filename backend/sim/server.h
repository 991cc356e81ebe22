/* The files that answer the simulated kernel's calls share this state. */
#pragma once

#include "backend/base/text.h"
#include "backend/sim/boxes.h"
#include "backend/sim/decoder.h"

enum { SIM_FIRST_FD = 100000 }; /* This is far above any real descriptor. */

struct sim_file {
	struct file_number *numbers;
	size_t count;
	struct text text;
};

/* A descriptor is a counter or a file. It is unused while both are NULL. */
struct descriptor {
	struct sim_counter *counter;
	struct sim_file *file;
};

/* Another program that uses the counters. */
struct rival {
	int counters;
	enum sim_rival manner;
	uint64_t event; /* the config of an event that it has pinned, or 0 */
};

struct server {
	struct kernel kernel;
	struct ini shape;
	struct scenario scenario;
	struct machine_changes changes;
	bool changed;		 /* The machine has changed since it was last described. */
	struct machine *machine; /* with nothing offline or unplugged */
	struct workload workload;

	/* These are loaded at the first open, so that they do not delay the first frame. */
	const struct platform *platform;
	struct decoder decoder;

	struct sim_pmu **boxes; /* a list for each place */
	struct rival *rivals;	/* for each family */
	bool tsx_force_abort;
	bool *dead; /* for each place */
	struct descriptor *descriptors;
	size_t descriptor_count;
	size_t first_vacant; /* Every descriptor before this one is in use. */
	size_t descriptor_limit;
	struct sim_usage usage;
	double *truth_start; /* the total of every flow when sim_start_truth() was called */

	bool manual; /* Only sim_set_time() moves the clock. */
	int64_t origin_ns;
	int64_t wall_step_ns;
	int64_t switch_cost_ns;
	int64_t cpu_ns; /* the caller's CPU time, which only enables and disables use */
};

static inline struct server *server_of(struct kernel *kernel)
{
	return (struct server *)kernel;
}

/* Advances the workload to the current time. */
void server_catch_up(struct server *server);

bool server_has_cpu_online(const struct server *server, const struct place *socket);

/* Copies to a box what affects it from outside: other programs, the watchdog and faults. */
void server_update_box(const struct server *server, struct sim_pmu *box);

/* Behaves as perf_event_open(2) does, but takes and gives counters. Returns 0 or -errno. */
int sim_counter_open(struct server *server, const struct perf_event_attr *attr, int pid, int cpu,
		     struct sim_counter *leader, struct sim_counter **opened);
void sim_counter_close(struct sim_counter *counter, const struct workload *workload);

/* Returns NULL if the machine has no such file. */
struct sim_file *sim_file_open(const struct server *server, const char *path);
void sim_file_write(struct sim_file *file, const struct workload *workload);
void sim_file_close(struct sim_file *file);

/* The state of a simulated server, shared by the files that answer its calls. */
#pragma once

#include "backend/base/text.h"
#include "backend/sim/boxes.h"
#include "backend/sim/signals.h"

enum { SIM_FIRST_FD = 100000 }; /* far from any real descriptor */

struct sim_file {
	struct file_number *numbers;
	size_t count;
	struct text text;
};

/* Vacant while it has neither. */
struct descriptor {
	struct sim_counter *counter;
	struct sim_file *file;
};

struct rival {
	int counters;
	enum sim_rival manner;
	uint64_t event; /* the config of an event that it has pinned, or 0 */
};

struct server {
	struct kernel kernel;
	struct ini shape;
	struct scenario scenario;
	struct changes changes;
	bool changed;		 /* since it was last described */
	struct machine *machine; /* with nothing offline or unplugged */
	struct workload workload;

	/* Loaded when something is first opened, which is after the first frame. */
	struct platform *platform;
	struct signals signals;

	struct box **boxes;   /* a list for each place */
	struct rival *rivals; /* for each family */
	bool tsx_force_abort;
	bool *dead; /* for each place */
	struct descriptor *descriptors;
	size_t descriptor_count;
	size_t first_vacant; /* none before it is */
	size_t descriptor_limit;
	struct sim_usage usage;
	double *truth_start; /* the total of every flow then */

	bool manual; /* of the clock */
	int64_t origin_ns;
	int64_t wall_step_ns;
};

static inline struct server *server_of(struct kernel *kernel)
{
	return (struct server *)kernel;
}

/* Brings the workload up to the clock. */
void server_catch_up(struct server *server);

bool server_has_cpu_online(const struct server *server, const struct place *socket);

/* Applies the rivals and the watchdog to a box. */
void server_furnish(const struct server *server, struct box *box);

/* As perf_event_open(2), with the leader's counter. Returns 0 or -errno. */
int sim_counter_open(struct server *server, const struct perf_event_attr *attr, int pid, int cpu,
		     struct sim_counter *leader, struct sim_counter **opened);
void sim_counter_close(struct sim_counter *counter, const struct workload *workload);

/* NULL if the machine has no such file. */
struct sim_file *sim_file_open(const struct server *server, const char *path);
void sim_file_write(struct sim_file *file, const struct workload *workload);
void sim_file_close(struct sim_file *file);

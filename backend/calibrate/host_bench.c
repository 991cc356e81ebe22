/* Runs the loads on this machine, and reads their traffic from a monitor. */
#include "backend/calibrate/host_bench.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/base/region.h"
#include "backend/calibrate/core_groups.h"
#include "backend/machine/clusters.h"
#include "backend/machine/host.h"
#include "backend/monitor/loop.h"

/* L3 can hold part of a larger buffer. At this multiple of its size, that part is at most 3%. */
enum { L3_MULTIPLE = 32, UNKNOWN_L3_KIB = 32 * 1024, PROGRESS_MS = 100 };

/* Under sub-NUMA clustering, a core's reads of its own node's memory miss in that node's slices. */
#define SLICE_METRIC "cha.misses"

/* This is the state of one call to await_interval(). */
struct interval_wait {
	struct host_bench *host;
	int64_t start_ns;
	double measurements; /* the bench's count when the wait began */
};

static void report_progress(void *context, struct loop_wait *wait)
{
	const struct interval_wait *state = context;
	struct host_bench *host = state->host;
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	double share = (double)(now_ns - state->start_ns) / (double)host->interval_ns;

	host->measurements = state->measurements + fmin(share, 1) / 2;
	if (host->progress)
		host->progress(host);
	wait->deadline_ns = now_ns + PROGRESS_MS * NS_PER_MS;
}

/* Waits until an interval ends. A measurement takes two: one to settle, and one to count. */
static int await_interval(struct host_bench *host, struct error *err)
{
	struct interval_wait state = { host, clock_ns(CLOCK_MONOTONIC), host->measurements };
	struct loop_output output = { .context = &state,
				      .prepare = report_progress,
				      .update = loop_stop_at_interval };
	int status = loop_run(host->monitor, &output, 1, err);

	host->measurements = state.measurements + 0.5;
	return status;
}

static struct value value_at(const struct host_bench *host, const char *metric_name,
			     const char *place_name, char **reason)
{
	struct model *model = host->monitor->model;
	const struct metric *metric = catalog_metric(host->monitor->catalog, metric_name);
	const struct place *place = machine_place(model_machine(model), place_name);
	struct value value = place ? model_value(model, metric, place) : (struct value){ 0 };

	if (reason && !*reason && place && !value_ok(value))
		*reason = xstrdup(model_reason(model, metric, place));
	return value;
}

/* The load is steady, so it does not matter that its counts are read just after the counters. */
static int measure(struct bench *bench, struct socket_traffic *traffic, struct error *err)
{
	struct host_bench *host = (struct host_bench *)bench;
	size_t count = loads_thread_count(host->loads);
	int64_t start_ns;
	double seconds;
	int stale;

	/* Queued intervals, and the one in progress, began before the load was steady. */
	while ((stale = monitor_next(host->monitor, err)) > MONITOR_NOTHING)
		continue;
	if (stale < 0 || await_interval(host, err) < 0)
		return error_code(err);
	start_ns = clock_ns(CLOCK_MONOTONIC);
	for (size_t i = 0; i < count; i++)
		host->threads[i].touched = (double)loads_touched(host->loads, i);
	if (await_interval(host, err) < 0)
		return error_code(err);
	seconds = (double)(clock_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_S;
	for (size_t i = 0; i < count; i++) {
		struct thread_traffic *thread = &host->threads[i];
		char *group = core_group_place(host->monitor->machine, loads_cpu(host->loads, i));

		thread->touched =
			((double)loads_touched(host->loads, i) - thread->touched) / seconds;
		thread->mbm = value_at(host, calibrated_metric_name(CALIBRATE_MBM), group, NULL);
		free(group);
	}
	*traffic = (struct socket_traffic){ .threads = host->threads, .thread_count = count };
	for (enum calibrated_metric which = 0; which < CALIBRATED_METRICS; which++)
		traffic->metrics[which] =
			value_at(host, calibrated_metric_name(which), host->loaded->socket->name,
				 host->running ? &host->reasons[which] : NULL);
	return 0;
}

static struct value box_reads(struct bench *bench, const struct place *box)
{
	struct host_bench *host = (struct host_bench *)bench;
	struct value misses;

	if (box->kind == PLACE_IMC)
		return value_at(host, "mem.read", box->name, NULL);
	misses = value_at(host, SLICE_METRIC, box->name, NULL);
	misses.number *= LINE_BYTES;
	return misses;
}

/* A socket may have several L3 caches, each shared by some of its CPUs. */
static size_t l3_bytes(const struct machine *machine, int socket)
{
	struct sysfs fs = { .root = "" };
	size_t kib = 0;

	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count;
	     cpu++) {
		struct idset sharers =
			sysfs_ids(&fs, SYSFS_CPUS "/cpu%d/cache/index3/shared_cpu_list", cpu->id);

		if (cpu->socket == socket && idset_next(&sharers, 0) == cpu->id)
			kib += (size_t)sysfs_number(&fs, 0, SYSFS_CPUS "/cpu%d/cache/index3/size",
						    cpu->id);
	}
	sysfs_clear(&fs);
	return 1024 * (kib ? kib : UNKNOWN_L3_KIB);
}

static int open_loads(struct bench *bench, const struct place *where, struct error *err)
{
	struct host_bench *host = (struct host_bench *)bench;
	const struct machine *machine = host->monitor->machine;
	size_t bytes =
		host->bytes ? host->bytes : L3_MULTIPLE * l3_bytes(machine, where->socket->number);

	if (where->kind == PLACE_NODE)
		bytes /= (size_t)clusters_per_socket(machine);
	host->loaded = where;
	host->running = false;
	host->loads = loads_open(machine, where, bytes, err);
	if (!host->loads)
		return error_code(err);
	host->threads = xcalloc(loads_thread_count(host->loads), sizeof(*host->threads));
	return 0;
}

static void run(struct bench *bench, enum load load)
{
	struct host_bench *host = (struct host_bench *)bench;

	host->running = true;
	loads_run(host->loads, load);
}

static void close_loads(struct bench *bench)
{
	struct host_bench *host = (struct host_bench *)bench;

	loads_close(host->loads);
	free(host->threads);
}

int host_bench_start(struct host_bench *host, struct error *err)
{
	struct timing timing = { .interval_ns = host->interval_ns,
				 .first_ns = host->interval_ns / 4 };
	const struct catalog *catalog = host->monitor->catalog;
	struct metric_set metrics = { 0 };

	host->bench = (struct bench){ open_loads, run, measure, box_reads, close_loads };
	for (enum calibrated_metric which = 0; which < CALIBRATED_METRICS; which++)
		metric_set_add(&metrics, catalog_metric(catalog, calibrated_metric_name(which)),
			       KINDS_COARSE | KIND(PLACE_RESCTRL_GROUP));
	if (clusters_per_socket(host->monitor->machine) > 1) {
		metric_set_add(&metrics, catalog_metric(catalog, "mem.read"), KIND(PLACE_IMC));
		metric_set_add(&metrics, catalog_metric(catalog, SLICE_METRIC), KIND(PLACE_CHA));
	}
	monitor_set_metrics(host->monitor, &metrics, timing);
	metric_set_clear(&metrics);
	if (await_interval(host, err) < 0)
		return error_code(err);
	host->measurements = 0;
	for (enum calibrated_metric which = 0; which < CALIBRATED_METRICS; which++) {
		if (value_at(host, calibrated_metric_name(which), "system", &host->reasons[which])
			    .state >= VALUE_PENDING) {
			host_bench_clear(host);
			return 0;
		}
	}
	return error_set(err, -ENODEV, "there is no count of memory traffic to calibrate");
}

void host_bench_clear(struct host_bench *host)
{
	for (enum calibrated_metric which = 0; which < CALIBRATED_METRICS; which++) {
		free(host->reasons[which]);
		host->reasons[which] = NULL;
	}
}

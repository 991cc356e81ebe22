/* `uncoretop calibrate` moves a known number of bytes, and prints each counter's error. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/calibrate/host_bench.h"
#include "backend/config/config.h"
#include "backend/report/calibration.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

/* Each socket is measured once while idle, and once under each load. A node has only one load. */
enum { MEASUREMENTS_PER_SOCKET = 1 + LOADS, MEASUREMENTS_PER_NODE = 2 };

/* Background traffic above this share of a load is rarely steady enough to subtract. */
#define NOISY_SHARE 0.1

struct calibrate_job {
	struct host_bench host; /* first, so that the progress callback can cast it */
	size_t planned;		/* the measurements of the whole job */
	size_t printed;
	bool noisy;
};

static void show_progress(struct host_bench *host)
{
	const struct calibrate_job *job = (const struct calibrate_job *)host;
	char label[32];

	snprintf(label, sizeof(label), "loading %s", host->loaded->name);
	print_progress(host->measurements / (double)job->planned, label);
}

static void print_socket(struct calibrate_job *job, int socket,
			 const struct calibration *calibration)
{
	struct text out = { 0 };

	if (job->printed++ == 0)
		calibration_add_heading(&out);
	calibration_add_socket(&out, socket, calibration);
	fputs(out.bytes, stdout);
	text_clear(&out);
	job->noisy |= value_ok(calibration->idle) &&
		      calibration->idle.number > NOISY_SHARE * calibration->results[LOAD_READ].read;
	fflush(stdout);
}

/* Returns false if a socket could not be loaded. The other sockets are still calibrated. */
static bool calibrate_sockets(struct calibrate_job *job, const struct scope *scope)
{
	struct place_range sockets = job->host.monitor->machine->kinds[PLACE_SOCKET];
	bool all_loaded = true;

	FOR_EACH_PLACE(socket, sockets) {
		struct calibration calibration;
		struct error err;
		int status;

		if (!scope_has_socket(scope, socket->number))
			continue;
		status = calibrate_socket(&job->host.bench, socket, &calibration, &err);
		print_progress_end();
		if (status == 0)
			print_socket(job, socket->number, &calibration);
		else
			print_notice("cannot load %s: %s", socket->name, err.text);
		all_loaded &= status == 0;
	}
	if (job->printed)
		printf("\nEach error is (counted - idle) / moved - 1. Where a load only reads or only "
		       "writes,\nthe other direction is shown as a share of what it moved.\n");
	if (job->noisy)
		printf("Other work was using memory, so the errors include its variation.\n");
	return all_loaded;
}

/* Returns false if a node could not be loaded. */
static bool find_nodes(struct calibrate_job *job)
{
	const struct monitor *monitor = job->host.monitor;
	struct node_calibration nodes;
	struct text out = { 0 };
	struct error err;
	char *path;
	int status = calibrate_nodes(&job->host.bench, monitor->machine, &monitor->platform->ini,
				     &nodes, &err);

	print_progress_end();
	if (status < 0) {
		print_notice("%s", err.text);
		return false;
	}
	path = config_path(CONFIG_FILE);
	calibration_add_nodes(&out, &nodes, path);
	fputs(out.bytes, stdout);
	text_clear(&out);
	free(path);
	return true;
}

static void print_reasons(const struct host_bench *host)
{
	for (enum calibrated_metric metric = 0; metric < CALIBRATED_METRICS; metric++)
		if (host->reasons[metric])
			printf("%-17s n/a: %s\n", calibrated_metric_name(metric),
			       host->reasons[metric]);
	fflush(stdout);
}

/* Returns false if a socket or a node could not be loaded. */
static bool calibrate_machine(struct calibrate_job *job, const struct scope *scope)
{
	const struct machine *machine = job->host.monitor->machine;
	size_t clusters = (size_t)clusters_per_socket(machine);
	bool has_nodes = clusters > 1 && machine->kinds[PLACE_IMC].count > 0;
	size_t sockets = 0;
	bool all_sockets, all_loaded;

	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		sockets += scope_has_socket(scope, socket->number);
	all_sockets = sockets == machine->kinds[PLACE_SOCKET].count;
	job->planned = sockets * MEASUREMENTS_PER_SOCKET;
	if (has_nodes && all_sockets)
		job->planned += sockets * clusters * MEASUREMENTS_PER_NODE;
	job->host.progress = show_progress;
	all_loaded = calibrate_sockets(job, scope);
	if (job->printed)
		print_reasons(&job->host);
	if (has_nodes && !all_sockets)
		printf("\nTo measure the channels of each node too, leave out -S.\n");
	else if (has_nodes && all_loaded)
		all_loaded = find_nodes(job);
	return all_loaded;
}

static enum exit_status run_calibrate(const struct options *options)
{
	/* -S chooses where the loads run, but the per-core estimate needs every socket counted. */
	struct launch launch = { .options = options, .all_sockets = true };
	struct calibrate_job job = { .host.interval_ns = launch_interval_ns(options) };
	bool all_loaded = false;
	struct error err;
	int status = launch_open(&launch, &err);

	job.host.monitor = launch.monitor;
	if (status == 0 && job.host.interval_ns < NS_PER_S / 10)
		status = error_set(&err, ERROR_USAGE,
				   "calibrate needs an interval of 0.1 s or more");
	if (status == 0)
		status = scope_check(&options->scope, launch.monitor->machine, &err);
	if (status == 0)
		status = host_bench_start(&job.host, &err);
	if (status == 0)
		all_loaded = calibrate_machine(&job, &options->scope);
	else
		print_reasons(&job.host);
	host_bench_clear(&job.host);
	launch_close(&launch);
	return status == 0 && !all_loaded ? STATUS_FAILED : exit_status_of(status, &err);
}

const struct command calibrate_command = {
	.name = "calibrate",
	.usage = "[-S LIST] [-d SECONDS] [--mbm-groups]",
	.summary = "move a known number of bytes, and print each counter's error",
	.options = "interval socket mbm-groups",
	.run = run_calibrate,
};

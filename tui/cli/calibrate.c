/* `uncoretop calibrate` moves a known number of bytes, and prints each counter's error. */
#include <stdio.h>

#include "backend/base/clock.h"
#include "backend/calibrate/host_bench.h"
#include "backend/report/calibration.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

/* Each socket is measured once while idle, and once under each load. */
enum { MEASUREMENTS_PER_SOCKET = 1 + LOADS };

/* Background traffic above this share of a load is rarely steady enough to subtract. */
#define NOISY_SHARE 0.1

struct calibrate_job {
	struct host_bench host; /* first, so that the progress callback can cast it */
	size_t socket_count;
	size_t printed;
	bool noisy;
};

static void show_progress(struct host_bench *host)
{
	const struct calibrate_job *job = (const struct calibrate_job *)host;
	char label[32];

	snprintf(label, sizeof(label), "loading socket%d", host->socket);
	print_progress(host->measurements / (double)(job->socket_count * MEASUREMENTS_PER_SOCKET),
		       label);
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

	FOR_EACH_PLACE(socket, sockets)
		job->socket_count += scope_has_socket(scope, socket->number);
	job->host.progress = show_progress;
	FOR_EACH_PLACE(socket, sockets) {
		struct calibration calibration;
		struct error err;
		int status;

		if (!scope_has_socket(scope, socket->number))
			continue;
		status = calibrate_socket(&job->host.bench, socket->number, &calibration, &err);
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
		all_loaded = calibrate_sockets(&job, &options->scope);
	for (enum calibrated_metric metric = 0; metric < CALIBRATED_METRICS; metric++)
		if (job.host.reasons[metric] && (status < 0 || job.printed))
			printf("%-17s n/a: %s\n", calibrated_metric_name(metric),
			       job.host.reasons[metric]);
	fflush(stdout);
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

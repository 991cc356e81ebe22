/* uncoretop calibrate: moves a known number of bytes, and prints each counter's error. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/calibrate/host_bench.h"
#include "backend/report/calibration.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

/* An idle interval, then each load. */
enum { MEASUREMENTS_A_SOCKET = 1 + LOADS };

/* Other traffic above this share of a load's is unlikely to be steady enough to take out. */
#define NOISY_SHARE 0.1

struct job {
	struct host_bench host; /* first, so that its callback finds the job */
	size_t socket_count;
	size_t printed;
	bool noisy;
};

static void show_progress(struct host_bench *host)
{
	const struct job *job = (const struct job *)host;
	char label[32];

	snprintf(label, sizeof(label), "loading socket%d", host->socket);
	print_progress(host->measurements / (double)(job->socket_count * MEASUREMENTS_A_SOCKET),
		       label);
}

static void print_socket(struct job *job, int socket, const struct calibration *calibration)
{
	struct text out = { 0 };

	if (job->printed++ == 0)
		calibration_add_heading(&out);
	calibration_add_socket(&out, socket, calibration);
	fputs(out.bytes, stdout);
	text_clear(&out);
	job->noisy |= value_ok(calibration->idle) &&
		      calibration->idle.number > NOISY_SHARE * calibration->trials[LOAD_READ].read;
	fflush(stdout);
}

static void print_reasons(const struct host_bench *host)
{
	for (enum calibrated_metric gauge = 0; gauge < CALIBRATED_METRICS; gauge++)
		if (host->reasons[gauge])
			printf("%-17s n/a: %s\n", calibrated_metric_name(gauge),
			       host->reasons[gauge]);
}

static void print_notes(const struct job *job)
{
	printf("\nEach error is (counted - idle) / moved - 1. Where a load only reads or only writes,\n"
	       "the other direction is shown as a share of what it moved.\n");
	if (job->noisy)
		printf("Other work was using memory, so the errors hold its changes too.\n");
	print_reasons(&job->host);
}

static bool is_chosen(const struct options *options, const struct place *socket)
{
	return scope_has_socket(&options->scope, socket->number);
}

/* A socket that cannot be loaded does not stop the rest. */
static int calibrate_sockets(struct job *job, const struct options *options)
{
	struct place_range sockets = job->host.monitor->machine->kinds[PLACE_SOCKET];
	int exit_status = EXIT_SUCCESS;

	FOR_EACH_PLACE(socket, sockets)
		job->socket_count += is_chosen(options, socket);
	job->host.progress = show_progress;
	FOR_EACH_PLACE(socket, sockets) {
		struct calibration calibration;
		struct error err;
		int status;

		if (!is_chosen(options, socket))
			continue;
		status = calibrate_socket(&job->host.bench, socket->number, &calibration, &err);
		print_progress_end();
		if (status == 0) {
			print_socket(job, socket->number, &calibration);
			continue;
		}
		print_notice("cannot load %s: %s", socket->name, err.text);
		exit_status = EXIT_FAILURE;
	}
	if (job->printed)
		print_notes(job);
	return exit_status;
}

static int check_call(const struct options *options, const struct machine *machine,
		      struct error *err)
{
	if (launch_interval_ns(options) < NS_PER_S / 10)
		return error_set(err, ERROR_USAGE, "calibrate needs an interval of 0.1 s or more");
	return scope_check(&options->scope, machine, err);
}

static int run(const struct options *options, struct error *err)
{
	struct job job = { .host.interval_ns = launch_interval_ns(options) };
	struct options everywhere = *options;
	struct warnings warnings = { 0 };
	int status;

	/* -S says where the loads run. The cores' estimate needs every socket counted. */
	everywhere.scope = (struct scope){ 0 };
	job.host.monitor = launch_monitor(&everywhere, NULL, &warnings, err);
	print_warnings(&warnings);
	if (!job.host.monitor)
		return error_code(err);
	status = check_call(options, job.host.monitor->machine, err);
	if (status == 0)
		status = host_bench_start(&job.host, err);
	if (status == 0)
		status = calibrate_sockets(&job, options);
	else
		print_reasons(&job.host);
	fflush(stdout);
	host_bench_clear(&job.host);
	monitor_close(job.host.monitor);
	return status;
}

const struct command calibrate_command = {
	.name = "calibrate",
	.usage = "[-S LIST] [-d SECONDS] [--mbm-groups]",
	.summary = "move a known number of bytes, and print each counter's error",
	.options = "interval socket mbm-groups",
	.run = run,
};

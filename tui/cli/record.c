/* `uncoretop record` writes raw counts to a file or a pipe, or keeps a history in a folder. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/doctor/doctor.h"
#include "backend/procs/procs.h"
#include "backend/record/archive.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

/* A history holds the Overview's metrics, and the device errors that sysfs gives without a counter.
 */
#define FOLDER_METRICS DEFAULT_METRICS ",+device.drops,+errors.pcie"

/* If file descriptors are short, the default metrics get them first, then those that need few. */
#define ALL_METRICS \
	DEFAULT_METRICS ",power.*,upi.*,numa.memory.*,cstate.package.*,device.*,errors.*,mem.*,*"

/* A shorter final interval is dropped, because its multiplexed counters have not all run. */
#define SHORTEST_NS (250 * NS_PER_MS)

/* A smaller folder could not hold a few files of even a small server. */
enum { LEAST_MAX_SIZE = 128 << 10 };

static bool is_folder(const char *path)
{
	struct stat status;

	if (*path && path[strlen(path) - 1] == '/')
		return true;
	return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int open_folder(struct recorder *recorder, const char *path, struct error *err)
{
	const struct launch *launch = recorder->launch;
	struct retention retention = DEFAULT_RETENTION;

	if (launch->options->keep_ns)
		retention.keep_ns = launch->options->keep_ns;
	if (launch->options->max_size)
		retention.max_bytes = (int64_t)MIN(launch->options->max_size, INT64_MAX);
	recorder->stream.fd = -1;
	recorder->archive =
		archive_open(path, retention, launch->monitor->machine, &launch->metrics, err);
	return recorder->archive ? 0 : error_code(err);
}

static int open_file(struct recorder *recorder, const char *path, struct error *err)
{
	const struct launch *launch = recorder->launch;
	struct output *output = &recorder->output;

	if (output->fd < 0 && output_open(output, path, launch->options->force, err) < 0)
		return error_code(err);
	if (isatty(output->fd))
		return error_set(err, ERROR_USAGE,
				 "%s is a terminal; send the recording to a file or a pipe",
				 output->name);
	recorder->stream = stream_of_descriptor(output->fd, output->name);
	recorder->writer = writer_new(&recorder->stream, &launch->metrics);
	return 0;
}

int recorder_open(struct recorder *recorder, const struct launch *launch, const char *path,
		  struct error *err)
{
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&recorder->unblocked);
	recorder->launch = launch;
	recorder->path = path;
	recorder->signals = -1;
	procs_request(launch->monitor->procs, &(struct scan_request){ .busiest = true });
	return is_folder(path) ? open_folder(recorder, path, err) : open_file(recorder, path, err);
}

/* Returns the processes that were scanned at the latest snapshot, if any were. */
static struct snapshot_notes take_notes(struct recorder *recorder)
{
	const struct monitor *monitor = recorder->launch->monitor;
	const struct process_table *processes = monitor_processes(monitor);
	struct snapshot_notes notes = { .command_lines = recorder->launch->options->command_lines };

	procs_wait(monitor->procs);
	if (processes->busiest && processes->number != recorder->scan)
		notes.processes = processes;
	recorder->scan = processes->number;
	return notes;
}

static int add_to_folder(struct recorder *recorder, enum monitor_event event, struct error *err)
{
	const struct monitor *monitor = recorder->launch->monitor;
	struct warnings warnings = { 0 };
	int status = archive_add(recorder->archive, &monitor->snapshot,
				 event == MONITOR_INTERVAL ? monitor->model : NULL,
				 monitor->findings, take_notes(recorder), &warnings, err);

	print_warnings(&warnings);
	return status;
}

static int add_to_file(struct recorder *recorder, struct error *err)
{
	struct snapshot_notes notes = take_notes(recorder);
	int status;

	if (output_begin(&recorder->output, err) < 0)
		return error_code(err);
	/* A write to a pipe that nobody reads blocks, so signals must be able to end it. */
	pthread_sigmask(SIG_UNBLOCK, &recorder->unblocked, NULL);
	status = writer_add_noted(recorder->writer, &recorder->launch->monitor->snapshot, notes,
				  err);
	pthread_sigmask(SIG_BLOCK, &recorder->unblocked, NULL);
	return status;
}

/* A pipe may lead to a replay's screen on the same terminal, which a notice would spoil. */
static bool is_stored(const struct recorder *recorder)
{
	return recorder->archive || recorder->stream.kind == STREAM_FILE;
}

static void print_start(const struct recorder *recorder)
{
	const struct options *options = recorder->launch->options;
	char interval[FORMAT_SIZE];

	if (is_stored(recorder) && !options->run && isatty(STDERR_FILENO))
		print_notice(
			"recording to %s every %s; Ctrl-C stops",
			recorder->archive ? recorder->path : recorder->stream.name,
			format_duration(interval, (double)launch_interval_ns(options) / NS_PER_S));
}

static int write_snapshot(void *context, enum monitor_event event, struct error *err)
{
	struct recorder *recorder = context;
	const struct snapshot *snapshot = &recorder->launch->monitor->snapshot;
	int status;

	if (event != MONITOR_NEW_PLAN && event != MONITOR_INTERVAL)
		return LOOP_CONTINUE;
	if (recorder->written_ns == 0)
		print_skipped_cpus(snapshot->plan);
	status = recorder->archive ? add_to_folder(recorder, event, err)
				   : add_to_file(recorder, err);
	recorder->failed = status < 0;
	if (status < 0 && recorder->intervals > 0)
		return error_set(err, status, "%s; the %" PRIu64 " intervals before that are kept",
				 err->text, recorder->intervals);
	if (status < 0)
		return status;
	recorder->written_ns = clock_ns(CLOCK_MONOTONIC);
	if (recorder->started_ns == 0) {
		recorder->started_ns = recorder->written_ns;
		print_start(recorder);
	}
	if (event == MONITOR_INTERVAL && ++recorder->intervals == recorder->launch->options->count)
		return LOOP_STOP;
	return recorder->ending ? LOOP_STOP : LOOP_CONTINUE;
}

/* With no events requested, poll() reports the stream only when its reader goes away. */
static void wait_for_stop(void *context, struct loop_wait *wait)
{
	const struct recorder *recorder = context;

	loop_wait_on(wait, recorder->signals, POLLIN);
	loop_wait_on(wait, recorder->signals < 0 ? -1 : recorder->stream.fd, 0);
}

/* The first signal cuts the current interval so that it is recorded. A second stops at once. */
static int check_stop(void *context, const struct loop_wait *wait, struct error *err)
{
	struct recorder *recorder = context;
	struct snapshot_source *source = recorder->launch->monitor->source;
	struct signalfd_siginfo signal;

	(void)err;
	if (wait->fds[1].revents) {
		recorder->failed = true;
		return LOOP_STOP;
	}
	if (!wait->fds[0].revents || read(recorder->signals, &signal, sizeof(signal)) <= 0)
		return LOOP_CONTINUE;
	if (recorder->ending || clock_ns(CLOCK_MONOTONIC) - recorder->written_ns < SHORTEST_NS)
		return LOOP_STOP;
	source->ops->cut(source);
	recorder->ending = true;
	return LOOP_CONTINUE;
}

struct loop_output recorder_output(struct recorder *recorder)
{
	return (struct loop_output){ .context = recorder,
				     .prepare = wait_for_stop,
				     .update = write_snapshot,
				     .wake = check_stop };
}

static void print_end(const struct recorder *recorder, const char *amount)
{
	/* Under sudo, a folder's files belong to root, and nobody else can read them. */
	bool needs_sudo = is_folder(recorder->path) && getenv("SUDO_UID");
	bool has_path = output_descriptor(recorder->path) < 0;

	print_notice("recorded %" PRIu64 " interval%s, %s, to %s", recorder->intervals,
		     plural(recorder->intervals), amount,
		     has_path ? recorder->path : recorder->stream.name);
	if (has_path && recorder->intervals > 0 && isatty(STDERR_FILENO))
		print_notice("to open it, run: %suncoretop replay %s", needs_sudo ? "sudo " : "",
			     recorder->path);
}

static int finish_folder(struct recorder *recorder, struct error *err)
{
	double seconds = (double)(recorder->written_ns - recorder->started_ns) / NS_PER_S;
	int status = archive_close(recorder->archive, err);
	char length[FORMAT_SIZE];

	if (status == 0 && recorder->started_ns && isatty(STDERR_FILENO))
		print_end(recorder, format_duration(length, seconds));
	return status;
}

int recorder_finish(struct recorder *recorder, struct error *err)
{
	char size[FORMAT_SIZE];
	int status;

	if (recorder->archive)
		return finish_folder(recorder, err);
	status = recorder->failed ? -EPIPE : writer_finish(recorder->writer, err);
	if (status == 0 && is_stored(recorder) && recorder->output.state == OUTPUT_READY)
		print_end(recorder,
			  format_quantity(size, (double)stream_end(&recorder->stream), "B"));
	writer_free(recorder->writer);
	return status == -EPIPE ? 0 : status;
}

static int record_until_stopped(struct recorder *recorder, struct exporter *exporter,
				struct error *err)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct outcome outcome = { .launch = recorder->launch, .check_start = true };
	struct loop_output outputs[] = { outcome_output(&outcome), recorder_output(recorder),
					 exporter->http ? exporter_output(exporter)
							: (struct loop_output){ 0 } };
	sigset_t stops;
	int status;

	sigemptyset(&stops);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction action;

		/* A signal that is already ignored, as under nohup, stays ignored. */
		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&stops, numbers[i]);
	}
	recorder->signals = signalfd(-1, &stops, SFD_CLOEXEC);
	if (recorder->signals < 0)
		return error_set(err, -errno, "cannot watch for signals: %m");
	if (recorder->stream.kind == STREAM_PIPE)
		recorder->unblocked = stops;
	pthread_sigmask(SIG_BLOCK, &stops, NULL);
	status = loop_run(recorder->launch->monitor, outputs, ARRAY_SIZE(outputs), err);
	close(recorder->signals);
	return status == 0 || status == -EPIPE ? outcome_check_end(&outcome, err) : status;
}

/* The recording holds every metric, but the summary shows only the defaults unless -m is given. */
static int record_child(struct recorder *recorder, struct child *child, struct error *err)
{
	const struct launch *launch = recorder->launch;
	struct metric_set metrics = { 0 };
	int status = launch_metrics(launch->options, launch->monitor, DEFAULT_METRICS,
				    launch_kinds(launch->options, KINDS_PER_SOCKET), &metrics, err);
	struct run run = {
		.launch = launch,
		.child = child,
		.metrics = &metrics,
		.format = &text_format,
		.output = &(struct output){ .fd = STDOUT_FILENO, .name = "the summary" },
	};

	if (status == 0)
		status = run_measure(&run, recorder_output(recorder), err);
	metric_set_clear(&metrics);
	return status;
}

/* Prints which metrics this machine lacks, and fails if it lacks them all. */
static int check_metrics(const struct launch *launch, struct error *err)
{
	const struct metric_set *metrics = &launch->metrics;
	bool chosen = launch->options->metrics || launch->options->events;
	char *summary = chosen ? NULL : doctor_summary(launch->monitor->machine);
	size_t missing = 0;

	if (summary)
		print_notice("%s", summary);
	free(summary);
	for (size_t i = 0; i < metrics->count; i++)
		missing += metrics->items[i].metric->unavailable != NULL;
	if (missing > 0 && missing == metrics->count)
		return error_set(err, -ENODEV, "cannot count %s%s: %s",
				 metrics->items->metric->name, missing > 1 ? " or the rest" : "",
				 metrics->items->metric->unavailable);
	for (size_t i = 0; chosen && i < metrics->count; i++)
		if (metrics->items[i].metric->unavailable)
			print_notice("%s: %s", metrics->items[i].metric->name,
				     metrics->items[i].metric->unavailable);
	return 0;
}

/* When recording to standard output, this sends the command's own output to standard error. */
static int take_standard_output(const char *path, struct output *output, struct error *err)
{
	if (strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0)
		return 0;
	output->name = "standard output";
	output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (output->fd < 0)
		return error_set(err, -EIO, "cannot write to standard output: %m");
	dup2(STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

static int check_options(const struct options *options, bool to_folder, struct error *err)
{
	if (!to_folder && (options->keep_ns || options->max_size))
		return error_set(
			err, ERROR_USAGE,
			"--%s is for a folder; end its name with a slash, as in 'record history/'",
			options->keep_ns ? "keep" : "max-size");
	if (options->max_size && options->max_size < LEAST_MAX_SIZE)
		return error_set(err, ERROR_USAGE, "--max-size must be at least %dK",
				 LEAST_MAX_SIZE >> 10);
	if (options->run && options->listen)
		return error_set(err, ERROR_USAGE, "--listen cannot be used with -- COMMAND");
	return 0;
}

/* A folder gets only the places that take no counters of their own. */
static enum exit_status run_record(const struct options *options)
{
	bool to_folder = is_folder(options->arguments[0]);
	unsigned int folder_kinds =
		(KINDS_ALL & ~KINDS_COSTLY) | (options->listen ? EXPORTER_KINDS : 0);
	struct launch launch = { .options = options,
				 .default_metrics = to_folder ? FOLDER_METRICS : ALL_METRICS,
				 .kinds = launch_kinds(options,
						       to_folder ? folder_kinds : KINDS_ALL) };
	struct exporter exporter = { 0 };
	struct timing timing = { .interval_ns = launch_interval_ns(options),
				 .first_ns = options->run && !options->count ? RUN_FIRST_NS : 0 };
	struct recorder recorder = { .output.fd = -1 };
	enum exit_status finished = STATUS_OK;
	struct error err, unfinished;
	struct child child;
	int status = check_options(options, to_folder, &err);

	if (status == 0)
		status = take_standard_output(options->arguments[0], &recorder.output, &err);
	if (status < 0)
		return exit_status_of(status, &err);
	status = child_prepare(&child, options->run, &err);
	if (status == 0)
		status = launch_open(&launch, &err);
	if (status == 0)
		status = check_metrics(&launch, &err);
	if (status == 0 && options->listen)
		status = exporter_open(&exporter, &launch, &err);
	if (status == 0)
		status = recorder_open(&recorder, &launch, options->arguments[0], &err);
	if (status == 0) {
		monitor_set_metrics(launch.monitor, &launch.metrics, timing);
		if (options->listen)
			exporter_announce(&exporter);
		status = options->run ? record_child(&recorder, &child, &err)
				      : record_until_stopped(&recorder, &exporter, &err);
		finished = exit_status_of(recorder_finish(&recorder, &unfinished), &unfinished);
	}
	exporter_close(&exporter);
	launch_close(&launch);
	output_close(&recorder.output);
	return child_finish(&child, status < 0 ? exit_status_of(status, &err) : finished);
}

const struct command record_command = {
	.name = "record",
	.usage = "FILE|DIR/ [OPTIONS] [-- COMMAND...]",
	.summary = "write raw counts to FILE (- for standard output), or keep a history in DIR",
	.options =
		"interval count output force metrics event per cpu socket pid cgroup mbm-groups demo events-dir "
		"keep max-size listen command-lines",
	.least_arguments = 1,
	.most_arguments = 1,
	.runs_command = true,
	.run = run_record,
};

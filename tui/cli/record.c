/* `uncoretop record FILE`: raw counts to a file or a pipe, with no screen. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/base/output.h"
#include "backend/doctor/doctor.h"
#include "backend/record/writer.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"
#include "tui/cli/outcome.h"
#include "tui/cli/run.h"

/* Where descriptors run short, those that come first get them. */
#define WANT_EVERYTHING DEFAULT_METRICS ",*"

/* A last interval shorter than this is dropped, as its counters have not had their turns. */
#define SHORTEST_NS (250 * NS_PER_MS)

struct recorder {
	struct monitor *monitor;
	const struct metric_set *metrics;
	struct output output;
	struct stream stream;
	struct outcome outcome;
	struct writer *writer;
	uint64_t intervals;
	uint64_t limit;
	int64_t written_ns; /* when the last snapshot was */
	bool failed;
	sigset_t interrupting; /* the signals that are let through during a write */
};

/* A command's own output must not get into the recording, so it goes to standard error instead. */
static int take_standard_output(const struct options *options, struct output *output,
				struct error *err)
{
	const char *path = options->arguments[0];
	int fd;

	if (strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0)
		return 0;
	fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd < 0)
		return error_set(err, -EIO, "cannot write to standard output: %s", strerror(errno));
	*output = (struct output){ .fd = fd, .name = "standard output" };
	dup2(STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

static int open_stream(const struct options *options, struct output *output, struct stream *stream,
		       struct error *err)
{
	if (output->fd < 0 && output_open(output, options->arguments[0], options->force, err) < 0)
		return error_code(err);
	*stream = stream_of_descriptor(output->fd, output->name);
	if (isatty(stream->fd))
		return error_set(err, ERROR_USAGE,
				 "%s is a terminal; send the recording to a file or a pipe",
				 stream->name);
	return 0;
}

/* Says what will be missing, and fails if that is everything. */
static int check_want(const struct options *options, const struct monitor *monitor,
		      const struct metric_set *metrics, struct error *err)
{
	bool chosen = options->metrics || options->events;
	char *summary = chosen || options->demo ? NULL : doctor_summary(monitor->machine);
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

/* Better heard now than at the replay. */
static void print_open_errors(const struct plan *plan)
{
	struct hashmap said = { 0 };

	for (size_t i = 0; i < plan->event_count; i++) {
		char *open_error = plan->events[i].open_error;

		if (open_error && !hashmap_get(&said, open_error)) {
			print_notice("not all is counted: %s", open_error);
			hashmap_put(&said, open_error, open_error);
		}
	}
	hashmap_clear(&said);
	print_skipped_cpus(plan);
}

/* Gives 1 if there is to be no more, 0 if there is, or -errno. */
static int write_snapshot(void *context, int result, struct error *err)
{
	struct recorder *recorder = context;
	int status;

	if (output_begin(&recorder->output, err) < 0)
		return error_code(err);
	if (writer_last(recorder->writer).number < 0)
		print_open_errors(recorder->monitor->snapshot.plan);
	/* A pipe that nobody reads must not keep the program from being stopped. */
	pthread_sigmask(SIG_UNBLOCK, &recorder->interrupting, NULL);
	status = writer_add(recorder->writer, &recorder->monitor->snapshot, err);
	pthread_sigmask(SIG_BLOCK, &recorder->interrupting, NULL);
	recorder->failed = status < 0;
	if (status < 0 && recorder->intervals > 0)
		return error_set(err, status, "%s; the %" PRIu64 " intervals before that are kept",
				 err->text, recorder->intervals);
	if (status < 0)
		return status;
	recorder->written_ns = clock_ns(CLOCK_MONOTONIC);
	print_ended_targets(recorder->monitor);
	return result == MONITOR_INTERVAL && ++recorder->intervals == recorder->limit;
}

static int follow(struct recorder *recorder, int signals, struct error *err)
{
	struct pollfd watches[] = {
		{ .fd = recorder->monitor->source->fd, .events = POLLIN },
		{ .fd = signals, .events = POLLIN },
		{ .fd = recorder->stream.fd }, /* for its reader going away */
	};
	struct signalfd_siginfo signal;
	bool ending = false;
	int status = 0;

	while (status == 0) {
		int result;

		poll(watches, ARRAY_SIZE(watches), -1);
		recorder->failed = watches[2].revents;
		if (recorder->failed)
			return -EPIPE;
		if (watches[1].revents && read(signals, &signal, sizeof(signal)) > 0) {
			if (ending ||
			    clock_ns(CLOCK_MONOTONIC) - recorder->written_ns < SHORTEST_NS)
				return 0;
			recorder->monitor->source->ops->cut(recorder->monitor->source);
			ending = true;
		}
		result = monitor_next(recorder->monitor, err);
		if (result > 0 && writer_last(recorder->writer).number < 0 &&
		    outcome_check_start(recorder->monitor, recorder->metrics, err) < 0)
			return error_code(err);
		if (result == MONITOR_INTERVAL)
			outcome_add(&recorder->outcome, recorder->monitor->model,
				    recorder->metrics);
		status = result > 0 ? write_snapshot(recorder, result, err) : result;
		if (ending && result > 0 && status == 0)
			break;
	}
	return status;
}

static int record_until_stopped(struct recorder *recorder, struct error *err)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	sigset_t endings;
	int signals, status;

	sigemptyset(&endings);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		struct sigaction action;

		/* One that is ignored, as by nohup, stays so. */
		if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&endings, numbers[i]);
	}
	signals = signalfd(-1, &endings, SFD_CLOEXEC);
	if (signals < 0)
		return error_set(err, -errno, "cannot watch for signals: %s", strerror(errno));
	if (recorder->stream.kind == STREAM_PIPE)
		recorder->interrupting = endings;
	pthread_sigmask(SIG_BLOCK, &endings, NULL);
	status = follow(recorder, signals, err);
	close(signals);
	return status > 0 || status == -EPIPE ? 0 : status;
}

/* The summary is of the system and its sockets, and of the Overview's set unless -m says more. */
static int record_run(struct recorder *recorder, const struct options *options, struct child *child,
		      struct error *err)
{
	struct metric_set metrics = { 0 };
	int status = launch_metrics(options, recorder->monitor, DEFAULT_METRICS,
				    launch_kinds(options, PER_SOCKET), &metrics, err);
	struct run run = {
		.child = child,
		.monitor = recorder->monitor,
		.counted = recorder->metrics,
		.metrics = &metrics,
		.format = &text_format,
		.output = &(struct output){ .fd = STDOUT_FILENO, .name = "the summary" },
		.take = write_snapshot,
		.context = recorder,
	};

	if (status == 0)
		status = run_measure(&run, err);
	metric_set_clear(&metrics);
	return status;
}

static int finish(struct recorder *recorder, struct error *err)
{
	char size[FORMAT_SIZE];
	int status = writer_finish(recorder->writer, err);

	if (status == 0 && recorder->stream.kind == STREAM_FILE &&
	    recorder->output.state == OUTPUT_READY)
		print_notice("recorded %" PRIu64 " interval%s, %s, to %s", recorder->intervals,
			     plural(recorder->intervals),
			     format_quantity(size, (double)stream_end(&recorder->stream), "B"),
			     recorder->stream.name);
	return status == -EPIPE ? 0 : status;
}

static int record(struct recorder *recorder, const struct options *options,
		  const struct metric_set *metrics, struct child *child, struct error *err)
{
	struct error unfinished;
	int status;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&recorder->interrupting);
	recorder->metrics = metrics;
	recorder->writer = writer_new(&recorder->stream, metrics);
	monitor_set_metrics(
		recorder->monitor, metrics,
		(struct timing){ .interval_ns = launch_interval_ns(options),
				 .first_ns = options->run && !options->count ? RUN_FIRST_NS : 0 });
	status = options->run ? record_run(recorder, options, child, err)
			      : record_until_stopped(recorder, err);
	if (!recorder->failed && finish(recorder, &unfinished) < 0) {
		if (status == 0)
			status = error_set(err, unfinished.code, "%s", unfinished.text);
		else
			print_notice("%s", unfinished.text);
	}
	writer_free(recorder->writer);
	return status == 0 ? outcome_check_end(&recorder->outcome, err) : status;
}

static int launch(struct recorder *recorder, const struct options *options, struct child *child,
		  struct error *err)
{
	struct warnings warnings = { 0 };
	struct monitor *monitor = launch_monitor(options, options->demo, &warnings, err);
	struct metric_set metrics = { 0 };
	int status;

	print_warnings(&warnings);
	if (!monitor)
		return error_code(err);
	recorder->monitor = monitor;
	status = launch_metrics(options, monitor, WANT_EVERYTHING, launch_kinds(options, PER_ALL),
				&metrics, err);
	print_warnings(external_events_warnings(monitor->external));
	if (status == 0)
		status = check_want(options, monitor, &metrics, err);
	if (status == 0)
		status = open_stream(options, &recorder->output, &recorder->stream, err);
	if (status == 0)
		status = record(recorder, options, &metrics, child, err);
	metric_set_clear(&metrics);
	monitor_close(monitor);
	return status;
}

static int run_record(const struct options *options, struct error *err)
{
	struct recorder recorder = { .output.fd = -1, .limit = options->count };
	int status = take_standard_output(options, &recorder.output, err);
	struct child child;

	if (status < 0)
		return status;
	status = child_prepare(&child, options->run, err);
	if (status == 0)
		status = launch(&recorder, options, &child, err);
	child_finish(&child);
	output_close(&recorder.output);
	return status;
}

const struct command record_command = {
	.name = "record",
	.usage = "FILE [OPTIONS] [-- COMMAND...]",
	.summary = "write raw counts to FILE, or with - to standard output",
	.options =
		"interval count force metrics event per cpu socket pid cgroup mbm-groups demo events-dir",
	.least_arguments = 1,
	.most_arguments = 1,
	.runs_command = true,
	.run = run_record,
};

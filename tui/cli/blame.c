/* `uncoretop blame` samples for a while, and then names the functions and data behind an event. */
#include "backend/report/blame.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "backend/kernel/target.h"
#include "tui/cli/outputs.h"

#define DEFAULT_LENGTH_NS (BLAME_DEFAULT_SECONDS * NS_PER_S)

/* This loop output only decides when sampling ends. */
struct sampling_end {
	const struct monitor *monitor;
	const struct child *child;
	int64_t deadline_ns;
	int signals; /* a signalfd, or -1 if the signals go to the child */
};

/* Returns the exit descriptor of a target that has not ended (-1 for a cgroup), or NULL. */
static const int *running_target(const struct monitor *monitor)
{
	for (size_t i = 0; i < monitor->machine->target_count; i++)
		if (!target_has_ended(monitor->exit_fds[i]))
			return &monitor->exit_fds[i];
	return NULL;
}

static void prepare(void *context, struct loop_wait *wait)
{
	const struct sampling_end *end = context;
	const int *target = running_target(end->monitor);

	loop_wait_on(wait, end->signals, POLLIN);
	loop_wait_on(wait, target ? *target : -1, POLLIN);
	wait->deadline_ns =
		!target && end->monitor->machine->target_count > 0 ? 0 : end->deadline_ns;
}

/* The child's exit wakes the loop too, because it cuts the monitor's interval. */
static int wake(void *context, const struct loop_wait *wait, struct error *err)
{
	const struct sampling_end *end = context;

	(void)err;
	return wait->fds[0].revents || end->child->end_ns != INT64_MAX ||
			       clock_ns(CLOCK_MONOTONIC) >= wait->deadline_ns
		       ? LOOP_STOP
		       : LOOP_CONTINUE;
}

static int run_until_end(const struct options *options, struct monitor *monitor,
			 struct child *child, struct error *err)
{
	struct sampling_end end = { monitor, child, INT64_MAX, -1 };
	struct loop_output output = { .context = &end, .prepare = prepare, .wake = wake };
	sigset_t signals;
	int status;

	if (options->interval_ns || !options->run)
		end.deadline_ns = clock_ns(CLOCK_MONOTONIC) +
				  (options->interval_ns ? options->interval_ns : DEFAULT_LENGTH_NS);
	/* Nothing is counted, so every counter is free for sampling. */
	monitor_set_metrics(monitor, &(struct metric_set){ 0 },
			    (struct timing){ .interval_ns = NS_PER_S });
	if (options->run)
		return child_start(child, monitor->source, err) < 0
			       ? error_code(err)
			       : loop_run(monitor, &output, 1, err);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	end.signals = signalfd(-1, &signals, SFD_CLOEXEC);
	if (end.signals < 0)
		return error_set(err, -errno, "cannot wait for signals: %m");
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	status = loop_run(monitor, &output, 1, err);
	/* The first signal only ends the sampling. Another one ends the program as usual. */
	sigtimedwait(&signals, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
	close(end.signals);
	return status;
}

static int write_result(struct blame *blame, const struct blame_format *format, const char *source,
			struct output *output, struct error *err)
{
	const struct blame_result *result = blame_result(blame);
	struct text out = { 0 };
	int status;

	format->write(&out, blame, source);
	status = output_write(output, out.bytes, out.length, err);
	text_clear(&out);
	if (format->stacks && result->note)
		print_notice("%s", result->note);
	if (format->stacks && result->lost)
		print_notice("%" PRIu64 " samples were lost", result->lost);
	return status == -EPIPE ? 0 : status;
}

static int sample(const struct options *options, struct monitor *monitor, struct child *child,
		  const struct blame_format *format, struct output *output, struct error *err)
{
	char child_target[32];
	const char *const only_child[] = { child_target, NULL };
	struct blame_request request = {
		.what = options->argument_count ? options->arguments[0] : "cycles",
		.scope = options->scope,
		.from_exec = options->run && !options->targets && !options->demo,
		.stacks = format->stacks,
		.length_ns = options->interval_ns,
		.rows = format->rows,
		.hash = options->hash,
	};
	struct blame *blame;
	int status;

	snprintf(child_target, sizeof(child_target), "pid%d", (int)child->pid);
	if (!options->demo)
		request.targets =
			request.from_exec ? only_child : (const char *const *)options->targets;
	blame = blame_start(monitor, &request, err);
	if (!blame)
		return error_code(err);
	status = run_until_end(options, monitor, child, err);
	if (status == 0) {
		blame_stop(blame);
		status = write_result(blame, format, monitor_label(monitor), output, err);
	}
	blame_free(blame);
	child_wait(child);
	return status;
}

/* A file's suffix chooses the format. One that promises a format which blame lacks is refused. */
static const struct blame_format *choose_format(const struct options *options, struct error *err)
{
	static const char *const suffixes[][2] = {
		{ ".json", "json" }, { ".jsonl", "json" }, { ".folded", "folded" },
		{ ".csv", "csv" },   { ".html", "html" },  { ".htm", "html" },
		{ ".svg", "svg" },
	};
	const char *suffix = options->output ? strrchr(options->output, '.') : NULL;
	const char *name = options->format;

	for (size_t i = 0; suffix && !name && i < ARRAY_SIZE(suffixes); i++)
		if (strcasecmp(suffix, suffixes[i][0]) == 0)
			name = suffixes[i][1];
	return blame_format_named(name ? name : "text", err);
}

static enum exit_status run_blame(const struct options *options)
{
	struct launch launch = { .options = options };
	/* Standard output belongs to `-- COMMAND`, unless `-o -` claims it. */
	struct output output = { .fd = options->run ? STDERR_FILENO : STDOUT_FILENO,
				 .name = "the output" };
	struct error err;
	const struct blame_format *format = choose_format(options, &err);
	struct child child;
	int status;

	if (!format)
		return exit_status_of(ERROR_USAGE, &err);
	status = child_prepare(&child, options->run, &err);
	if (status == 0)
		status = launch_open(&launch, &err);
	if (status == 0 && options->output)
		status = output_open(&output, options->output, options->force, &err);
	if (status == 0)
		status = sample(options, launch.monitor, &child, format, &output, &err);
	output_close(&output);
	launch_close(&launch);
	return child_finish(&child, exit_status_of(status, &err));
}

const struct command blame_command = {
	.name = "blame",
	.usage = "[WHAT] [-- COMMAND...]",
	.summary = "sample, and name the functions, data and cache lines behind WHAT",
	.options = "interval format output force cpu socket pid cgroup hash demo events-dir",
	.most_arguments = 1,
	.runs_command = true,
	.run = run_blame,
};

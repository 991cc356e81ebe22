/* `uncoretop replay FILE` shows a recording on the screen, reports on it, or copies a range. */
#include "backend/record/replay.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/record/copy.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

static int no_interval(const struct reader *reader, struct error *err)
{
	return error_set(err, -ENODATA, "%s holds no whole interval", reader_stream(reader)->name);
}

static int write_reports(const struct launch *launch, struct reader *reader, struct error *err)
{
	int status = reporter_run(launch, NULL, err);

	if (status == 0 && model_interval(launch->monitor->model)->number == 0)
		return no_interval(reader, err);
	return status;
}

/* A copy is as private as the files of a history, since it names the same users and processes. */
static int open_private(struct output *output, const char *path, bool force, struct error *err)
{
	mode_t mask = umask(S_IRWXG | S_IRWXO);
	int status = output_open(output, path, force, err);

	umask(mask);
	return status;
}

static int copy_range(struct reader *reader, const struct output *output, struct error *err)
{
	struct stream stream = stream_of_descriptor(output->fd, output->name);
	struct writer *writer = writer_new_copy(&stream, reader_metrics_record(reader), 0);
	int status = copy_recording(reader, writer, err);
	struct extent extent = writer_extent(writer);
	char from[FORMAT_SIZE], to[FORMAT_SIZE], size[FORMAT_SIZE];

	writer_free(writer);
	if (status == 0 && extent.last.number < 1)
		return no_interval(reader, err);
	if (status == 0 && stream.kind == STREAM_FILE)
		print_notice("%s holds %s to %s, in %s", output->name,
			     format_clock(from, extent.first.realtime_ns, true),
			     format_clock(to, extent.last.realtime_ns, true),
			     format_quantity(size, (double)stream_end(&stream), "B"));
	return status;
}

/* The old file is replaced only by a complete copy. */
static int copy_over_old(struct reader *reader, const char *name, struct error *err)
{
	char *partial = xasprintf("%s.%d.partial", name, getpid());
	struct output output;
	int status = open_private(&output, partial, false, err);

	if (status == 0)
		status = copy_range(reader, &(struct output){ .fd = output.fd, .name = name }, err);
	if (status == 0 && rename(partial, name) < 0)
		status = error_set(err, -EIO, "cannot replace %s: %m", name);
	if (status == 0)
		status = output_begin(&output, err);
	output_close(&output);
	free(partial);
	return status;
}

static int write_recording(const struct options *options, struct reader *reader, struct error *err)
{
	struct output output;
	int status = open_private(&output, options->output, options->force, err);

	signal(SIGXFSZ, SIG_IGN);
	if (status == 0)
		status = output.state == OUTPUT_OLD ? copy_over_old(reader, output.name, err)
						    : copy_range(reader, &output, err);
	/* Until this call, output_close() removes a new file, so a failed copy leaves nothing. */
	if (status == 0 && output.state == OUTPUT_CREATED)
		status = output_begin(&output, err);
	output_close(&output);
	return status;
}

static enum exit_status run_replay(const struct options *options)
{
	struct launch launch = { .options = options, .recording = options->arguments[0] };
	bool copies = names_recording(options->output);
	bool damaged = false;
	struct error err;
	int status;

	if (!reports_requested(options) && !options->interval_ns)
		return run_screen(options, launch.recording);
	status = copies ? launch_open(&launch, &err) : reporter_launch(&launch, &err);
	if (status == 0) {
		struct reader *reader = replay_reader(launch.monitor->source);

		status = copies ? write_recording(options, reader, &err)
				: write_reports(&launch, reader, &err);
		damaged = reader_faults(reader, &launch.warnings);
		print_warnings(&launch.warnings);
	}
	launch_close(&launch);
	return status == 0 && damaged ? STATUS_FAILED : exit_status_of(status, &err);
}

const struct command replay_command = {
	.name = "replay",
	.usage = "FILE|DIR [OPTIONS]",
	.summary = "the screens or reports of a recording; - follows standard input",
	.options =
		"from to "
		"interval summary fail-on count format output force metrics event per view events-dir theme ascii no-color",
	.least_arguments = 1,
	.most_arguments = 1,
	.run = run_replay,
};

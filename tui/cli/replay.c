/* `uncoretop replay FILE`: the screen or the reports, from a recording. */
#include "backend/record/replay.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tui/cli/commands.h"
#include "tui/cli/launch.h"
#include "tui/cli/reporter.h"
#include "tui/screen.h"

static bool is_same_file(int fd, const char *path)
{
	struct stat opened, named;

	return path && fstat(fd, &opened) == 0 && stat(path, &named) == 0 &&
	       S_ISREG(opened.st_mode) && opened.st_dev == named.st_dev &&
	       opened.st_ino == named.st_ino;
}

static int write_reports(const struct options *options, struct monitor *monitor,
			 const struct metric_set *recorded, struct error *err)
{
	const struct report_format *format = reporter_format(options, err);
	struct reader *reader = replay_reader(monitor->source);
	struct warnings faults = { 0 };
	struct metric_set metrics = { 0 };
	int status;

	if (!format)
		return error_code(err);
	if (is_same_file(reader_stream(reader)->fd, options->output))
		return error_set(err, ERROR_USAGE,
				 "%s is the recording itself; give -o another file",
				 options->output);
	status = launch_recorded_metrics(options, monitor, recorded,
					 reporter_kinds(options, format), &metrics, err);
	if (status == 0)
		status = reporter_run(options, monitor, &metrics, err);
	if (status == 0 && model_interval(monitor->model)->number == 0)
		status = error_set(err, -ENODATA, "%s holds no whole interval",
				   reader_stream(reader)->name);
	if (reader_faults(reader, &faults) && status == 0)
		status = EXIT_FAILURE;
	print_warnings(&faults);
	metric_set_clear(&metrics);
	return status;
}

/* Built-in metrics have their own screens; the rest are shown as if -e had named them. */
static int show(const struct options *options, struct monitor *monitor,
		const struct metric_set *recorded, struct warnings *warnings, struct error *err)
{
	struct metric_set extra = { 0 };
	int status = launch_metrics(options, monitor, NULL, KINDS_ALL, &extra, err);

	for (size_t i = 0; i < recorded->count; i++)
		if (recorded->items[i].metric->origin != METRIC_BUILT_IN)
			metric_set_add(&extra, recorded->items[i].metric, recorded->items[i].kinds);
	if (status == 0)
		status = screen_run(options, monitor, &extra, warnings, err);
	else
		monitor_close(monitor);
	metric_set_clear(&extra);
	return status;
}

static int run_replay(const struct options *options, struct error *err)
{
	const char *path = options->arguments[0];
	struct warnings warnings = { 0 };
	struct metric_set recorded = { 0 };
	struct monitor *monitor;
	int status;

	monitor = launch_recording(options, path, &recorded, &warnings, err);
	if (!monitor)
		return error_code(err);
	if (reporter_is_wanted(options)) {
		print_warnings(&warnings);
		status = write_reports(options, monitor, &recorded, err);
		monitor_close(monitor);
	} else {
		status = show(options, monitor, &recorded, &warnings, err);
	}
	warnings_clear(&warnings);
	metric_set_clear(&recorded);
	return status;
}

const struct command replay_command = {
	.name = "replay",
	.usage = "FILE [OPTIONS]",
	.summary = "the screens or reports of a recording; - follows standard input",
	.options =
		"count format output force metrics event per view events-dir theme ascii no-color",
	.least_arguments = 1,
	.most_arguments = 1,
	.run = run_replay,
};

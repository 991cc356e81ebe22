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
			 const struct want *recorded, struct error *err)
{
	const struct report_format *format = reporter_format(options, err);
	struct reader *reader = replay_reader(monitor->feed);
	struct problems faults = { 0 };
	struct want want = { 0 };
	int status;

	if (!format)
		return error_code(err);
	if (is_same_file(reader_tape(reader)->fd, options->output))
		return error_set(err, -EINVAL, "%s is the recording itself; give -o another file",
				 options->output);
	status = launch_want_recorded(options, monitor, recorded, reporter_kinds(options, format),
				      &want, err);
	if (status == 0)
		status = reporter_run(options, monitor, &want, err);
	if (status == 0 && model_interval(monitor->model)->number == 0)
		status = error_set(err, -ENODATA, "%s holds no whole interval",
				   reader_tape(reader)->name);
	if (reader_faults(reader, &faults) && status == 0)
		status = EXIT_FAILURE;
	say_problems(&faults);
	want_clear(&want);
	return status;
}

/* Built-in metrics have their own screens; the rest are shown as if -e had named them. */
static int show(const struct options *options, struct monitor *monitor, const struct want *recorded,
		struct problems *problems, struct error *err)
{
	struct want extra = { 0 };
	int status = launch_want(options, monitor, NULL, KINDS_ALL, &extra, err);

	for (size_t i = 0; i < recorded->count; i++)
		if (recorded->items[i].metric->origin != METRIC_BUILT_IN)
			want_add(&extra, recorded->items[i].metric, recorded->items[i].kinds);
	if (status == 0)
		status = screen_run(options, monitor, &extra, problems, err);
	else
		monitor_close(monitor);
	want_clear(&extra);
	return status;
}

static int run_replay(const struct options *options, struct error *err)
{
	const char *path = options->arguments[0];
	struct problems problems = { 0 };
	struct want recorded = { 0 };
	struct monitor *monitor;
	int status;

	monitor = launch_recording(options, path, &recorded, &problems, err);
	if (!monitor)
		return error_code(err);
	if (reporter_is_wanted(options)) {
		say_problems(&problems);
		status = write_reports(options, monitor, &recorded, err);
		monitor_close(monitor);
	} else {
		status = show(options, monitor, &recorded, &problems, err);
	}
	problems_clear(&problems);
	want_clear(&recorded);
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

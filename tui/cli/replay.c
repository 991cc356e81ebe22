/* `uncoretop replay FILE` shows the screen, or writes reports, from a recording. */
#include "backend/record/replay.h"

#include <errno.h>

#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

static enum exit_status run_replay(const struct options *options)
{
	struct launch launch = { .options = options, .recording = options->arguments[0] };
	bool damaged = false;
	struct error err;
	int status;

	if (!reports_requested(options) && !options->interval_ns)
		return run_screen(options, launch.recording);
	status = reporter_launch(&launch, &err);
	if (status == 0) {
		struct reader *reader = replay_reader(launch.monitor->source);

		status = reporter_run(&launch, NULL, &err);
		if (status == 0 && model_interval(launch.monitor->model)->number == 0)
			status = error_set(&err, -ENODATA, "%s holds no whole interval",
					   reader_stream(reader)->name);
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

/* Plain `uncoretop` shows the screen, or writes one report per interval. */
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"
#include "tui/screen.h"

enum exit_status run_screen(const struct options *options, const char *recording)
{
	struct launch launch = { .options = options,
				 .recording = recording,
				 .kinds = recording ? KINDS_ALL : KINDS_ALL & ~KINDS_COSTLY,
				 .for_screen = true };
	struct screen_options screen = launch_screen_options(options);
	struct error err;
	int status = launch_open(&launch, &err);

	if (status == 0) {
		status = screen_run(&screen, launch.monitor, &launch.metrics, &launch.warnings,
				    &err);
		launch.monitor = NULL; /* The screen has closed it. */
	}
	if (status < 0)
		print_warnings(&launch.warnings);
	launch_close(&launch);
	return exit_status_of(status, &err);
}

static enum exit_status run_watch(const struct options *options)
{
	struct launch launch = { .options = options };
	struct child child;
	struct error err;
	int status;

	if (!reports_requested(options))
		return run_screen(options, NULL);
	status = child_prepare(&child, options->run, &err);
	if (status == 0)
		status = reporter_launch(&launch, &err);
	if (status == 0)
		status = reporter_run(&launch, options->run ? &child : NULL, &err);
	launch_close(&launch);
	return child_finish(&child, exit_status_of(status, &err));
}

const struct command watch_command = {
	.name = "",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.summary = "watch this machine; with COMMAND, until it ends, then print a summary",
	.options =
		"interval count format output force metrics event per cpu socket pid cgroup view "
		"summary fail-on mbm-groups demo events-dir theme ascii no-color",
	.runs_command = true,
	.run = run_watch,
};

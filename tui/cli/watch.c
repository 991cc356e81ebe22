/* Plain `uncoretop`: the screen, or a report an interval. */

#include "tui/cli/commands.h"
#include "tui/cli/launch.h"
#include "tui/cli/reporter.h"
#include "tui/cli/run.h"
#include "tui/screen.h"

/* A run that is reported by its summary alone. */
static int count_interval(void *context, int result, struct error *err)
{
	struct reporter *reporter = context;

	(void)err;
	if (result == MONITOR_INTERVAL && reporter->report.count == 0)
		reporter_print_skipped_cpus(reporter->report.model, reporter->report.metrics);
	return result == MONITOR_INTERVAL && ++reporter->report.count == reporter->limit;
}

static int report_interval(void *reporter, int result, struct error *err)
{
	return result == MONITOR_INTERVAL ? reporter_write(reporter, err) : 0;
}

static int measure(const struct options *options, struct child *child, struct monitor *monitor,
		   const struct metric_set *metrics, struct error *err)
{
	struct reporter reporter;
	int status = reporter_open(&reporter, options, monitor, metrics, err);
	struct run run = {
		.child = child,
		.monitor = monitor,
		.counted = metrics,
		.metrics = metrics,
		.format = reporter.report.format,
		.output = &reporter.output,
		.take = options->format ? report_interval : count_interval,
		.context = &reporter,
	};

	if (status == 0)
		status = run_measure(&run, err);
	reporter_close(&reporter);
	return status;
}

static int write_reports(const struct options *options, struct child *child, struct error *err)
{
	const struct report_format *format = reporter_format(options, err);
	struct warnings warnings = { 0 };
	struct monitor *monitor =
		format ? launch_monitor(options, options->demo, &warnings, err) : NULL;
	struct metric_set metrics = { 0 };
	int status;

	print_warnings(&warnings);
	if (!monitor)
		return error_code(err);
	status = launch_metrics(options, monitor, DEFAULT_METRICS, reporter_kinds(options, format),
				&metrics, err);
	print_warnings(external_events_warnings(monitor->external));
	if (status == 0) {
		bool brief_start = options->run && !options->format && !options->count;

		monitor_set_metrics(monitor, &metrics,
				    (struct timing){ .interval_ns = launch_interval_ns(options),
						     .first_ns = brief_start ? RUN_FIRST_NS : 0 });
		status = options->run ? measure(options, child, monitor, &metrics, err)
				      : reporter_run(options, monitor, &metrics, err);
	}
	metric_set_clear(&metrics);
	monitor_close(monitor);
	return status;
}

static int show_screen(const struct options *options, struct error *err)
{
	struct warnings warnings = { 0 };
	struct monitor *monitor = launch_monitor(options, options->demo, &warnings, err);
	struct metric_set extra = { 0 };
	int status = monitor ? launch_metrics(options, monitor, NULL, KINDS_ALL & ~KINDS_COSTLY,
					      &extra, err)
			     : error_code(err);

	if (status == 0)
		status = screen_run(options, monitor, &extra, &warnings, err);
	else
		monitor_close(monitor);
	if (status < 0)
		print_warnings(&warnings);
	warnings_clear(&warnings);
	metric_set_clear(&extra);
	return status;
}

static int watch(const struct options *options, struct error *err)
{
	struct child child;
	int status;

	if (!options->run && !reporter_is_wanted(options))
		return show_screen(options, err);
	status = child_prepare(&child, options->run, err);
	if (status == 0)
		status = write_reports(options, &child, err);
	child_finish(&child);
	return status;
}

const struct command watch_command = {
	.name = "",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.summary = "watch this machine; with COMMAND, until it ends, then print a summary",
	.options =
		"interval count format output force metrics event per cpu socket pid cgroup view "
		"mbm-groups demo events-dir theme ascii no-color",
	.runs_command = true,
	.run = watch,
};

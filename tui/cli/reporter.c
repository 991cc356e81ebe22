/* The output that writes a text, CSV or JSON report for each interval. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tui/cli/outputs.h"

bool reports_requested(const struct options *options)
{
	return options->run || options->format || options->output || !isatty(STDOUT_FILENO);
}

const struct report_format *reporter_format(const struct options *options, struct error *err)
{
	const char *suffix = options->output ? strrchr(options->output, '.') : NULL;
	const struct report_format *format;

	if (options->format)
		return report_format_named(options->format, err);
	format = suffix ? report_format_named(suffix + 1, err) : NULL;
	return format ? format : &text_format;
}

int reporter_launch(struct launch *launch, struct error *err)
{
	const struct report_format *format = reporter_format(launch->options, err);

	if (!format)
		return ERROR_USAGE;
	launch->default_metrics = DEFAULT_METRICS;
	launch->kinds = launch_kinds(launch->options,
				     format->finest_by_default ? KINDS_ALL : KINDS_PER_SOCKET);
	return launch_open(launch, err);
}

int reporter_open(struct reporter *reporter, const struct launch *launch, struct error *err)
{
	const struct options *options = launch->options;
	bool to_file = options->output && strcmp(options->output, "-") != 0;

	*reporter = (struct reporter){
		.launch = launch,
		.report = { .format = reporter_format(options, err),
			    .model = launch->monitor->model,
			    .findings = launch->monitor->findings,
			    .metrics = &launch->metrics,
			    .source = monitor_label(launch->monitor) },
		.output.name = "the output",
		/* Standard output belongs to `-- COMMAND`, unless `-o -` claims it. */
		.output.fd = options->run && !options->output ? STDERR_FILENO : STDOUT_FILENO,
	};
	if (!reporter->report.format)
		return ERROR_USAGE;
	return to_file ? output_open(&reporter->output, options->output, options->force, err) : 0;
}

void reporter_close(struct reporter *reporter)
{
	output_close(&reporter->output);
	report_clear(&reporter->report);
}

static int write_report(void *context, enum monitor_event event, struct error *err)
{
	struct reporter *reporter = context;
	const struct launch *launch = reporter->launch;
	struct report *report = &reporter->report;
	bool first = report->count == 0;
	bool uncountable;
	int status;

	if (event != MONITOR_INTERVAL)
		return LOOP_CONTINUE;
	/* Without -f, `-- COMMAND` prints only its summary, but -n still limits the intervals. */
	if (launch->options->run && !launch->options->format) {
		if (first)
			print_skipped_cpus_if_needed(launch);
		return ++report->count == launch->options->count ? LOOP_STOP : LOOP_CONTINUE;
	}
	uncountable = first && outcome_check_interval(launch, err) < 0;
	/* A report with no values must not replace an existing file. */
	if (uncountable && reporter->output.state == OUTPUT_OLD)
		return error_code(err);
	if (first && !report->format->gives_reasons && !(uncountable && launch->metrics.count == 1))
		print_missing(launch);
	if (first)
		print_skipped_cpus_if_needed(launch);
	report_write(report);
	status = output_write(&reporter->output, report->out.bytes, report->out.length, err);
	if (status < 0)
		return status == -EPIPE ? LOOP_STOP : status;
	if (uncountable)
		return error_code(err);
	return report->count == launch->options->count ? LOOP_STOP : LOOP_CONTINUE;
}

struct loop_output reporter_output(struct reporter *reporter)
{
	return (struct loop_output){ .context = reporter, .update = write_report };
}

/* Each report is a single write and needs no trailer, so signals keep their default action. */
int reporter_run(const struct launch *launch, struct child *child, struct error *err)
{
	struct outcome outcome = { .launch = launch };
	struct reporter reporter;
	int status = reporter_open(&reporter, launch, err);
	struct loop_output outputs[] = { outcome_output(&outcome), reporter_output(&reporter) };
	struct run run = { .launch = launch,
			   .child = child,
			   .metrics = &launch->metrics,
			   .format = reporter.report.format,
			   .output = &reporter.output };

	if (status == 0 && child)
		status = run_measure(&run, reporter_output(&reporter), err);
	else if (status == 0)
		status = loop_run(launch->monitor, outputs, ARRAY_SIZE(outputs), err);
	reporter_close(&reporter);
	return status < 0 ? status : outcome_check_end(&outcome, err);
}

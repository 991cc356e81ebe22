#include "tui/cli/reporter.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "tui/cli/commands.h"
#include "tui/cli/launch.h"
#include "tui/cli/outcome.h"

bool reporter_is_wanted(const struct options *options)
{
	return options->format || options->output || !isatty(STDOUT_FILENO);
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

unsigned int reporter_kinds(const struct options *options, const struct report_format *format)
{
	return launch_kinds(options, format->finest_by_default ? PER_ALL : PER_SOCKET);
}

int reporter_open(struct reporter *reporter, const struct options *options, struct monitor *monitor,
		  const struct metric_set *metrics, struct error *err)
{
	bool to_file = options->output && strcmp(options->output, "-") != 0;

	*reporter = (struct reporter){
		.report = { .format = reporter_format(options, err),
			    .model = monitor->model,
			    .findings = monitor->findings,
			    .metrics = metrics,
			    .source = monitor_label(monitor) },
		.output.name = "the output",
		/* Standard output is the command's, unless -o asks for it. */
		.output.fd = options->run && !options->output ? STDERR_FILENO : STDOUT_FILENO,
		.limit = options->count,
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

/* One line for each run of metrics that share a reason. */
static void print_missing(const struct report *report)
{
	struct text names = { 0 };
	const char *said = NULL;

	for (size_t i = 0; i <= report->metrics->count; i++) {
		const struct metric_ref *wanted = &report->metrics->items[i];
		const char *reason =
			i < report->metrics->count ? report_missing(report->model, wanted) : "";

		if (said && reason && strcmp(reason, said) != 0) {
			print_notice("%.600s: %s", names.bytes, said);
			names.length = 0;
		}
		if (reason && *reason) {
			text_add_item(&names, ", ", wanted->metric->name);
			said = reason;
		}
	}
	text_clear(&names);
}

/* A metric that is missing everywhere has its reason given already. */
void reporter_print_skipped_cpus(struct model *model, const struct metric_set *metrics)
{
	const struct place *system = model_machine(model)->places;

	for (const struct metric_ref *wanted = metrics->items;
	     wanted < metrics->items + metrics->count; wanted++) {
		if (model_value(model, wanted->metric, system).cause == CAUSE_ISOLATED &&
		    !report_missing(model, wanted)) {
			print_skipped_cpus(model_plan(model));
			return;
		}
	}
}

int reporter_print_missing(struct model *model, const struct metric_set *metrics, struct error *err)
{
	const struct report report = { .model = model, .metrics = metrics };

	if (outcome_check_interval(model, metrics, err) < 0)
		return error_code(err);
	print_missing(&report);
	reporter_print_skipped_cpus(model, metrics);
	return 0;
}

int reporter_write(struct reporter *reporter, struct error *err)
{
	struct report *report = &reporter->report;
	bool first = report->count == 0;
	bool hopeless = first && outcome_check_interval(report->model, report->metrics, err) < 0;
	int status;

	/* An empty report is not worth the old file. */
	if (hopeless && reporter->output.state == OUTPUT_OLD)
		return error_code(err);
	if (first && !report->format->gives_reasons && !(hopeless && report->metrics->count == 1))
		print_missing(report);
	if (first)
		reporter_print_skipped_cpus(report->model, report->metrics);
	report_write(report);
	status = output_write(&reporter->output, report->out.bytes, report->out.length, err);
	if (status < 0)
		return status == -EPIPE ? 1 : status;
	if (hopeless)
		return error_code(err);
	return report->count == reporter->limit;
}

/* Each report is one write, and nothing is left to finish, so signals keep their usual effect. */
int reporter_run(const struct options *options, struct monitor *monitor,
		 const struct metric_set *metrics, struct error *err)
{
	struct pollfd source = { .fd = monitor->source->fd, .events = POLLIN };
	struct outcome outcome = { 0 };
	struct reporter reporter;
	int status = reporter_open(&reporter, options, monitor, metrics, err);

	while (status == 0) {
		int result;

		poll(&source, 1, -1);
		result = monitor_next(monitor, err);
		if (result == MONITOR_INTERVAL) {
			outcome_add(&outcome, monitor->model, metrics);
			status = reporter_write(&reporter, err);
		} else if (result < 0) {
			status = result == SOURCE_END ? 1 : result;
		}
		print_ended_targets(monitor);
	}
	reporter_close(&reporter);
	return status < 0 ? status : outcome_check_end(&outcome, err);
}

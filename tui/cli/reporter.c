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
		  const struct want *want, struct error *err)
{
	bool to_file = options->output && strcmp(options->output, "-") != 0;

	*reporter = (struct reporter){
		.report = { .format = reporter_format(options, err),
			    .model = monitor->model,
			    .findings = monitor->findings,
			    .want = want,
			    .source = monitor_source(monitor) },
		.output.name = "the output",
		/* Standard output is the command's, unless -o asks for it. */
		.output.fd = options->run && !options->output ? STDERR_FILENO : STDOUT_FILENO,
		.limit = options->count,
	};
	if (!reporter->report.format)
		return -EINVAL;
	return to_file ? output_open(&reporter->output, options->output, options->force, err) : 0;
}

void reporter_close(struct reporter *reporter)
{
	output_close(&reporter->output);
	report_clear(&reporter->report);
}

/* One line for each run of metrics that share a reason. */
static void say_missing(const struct report *report)
{
	struct text names = { 0 };
	const char *said = NULL;

	for (size_t i = 0; i <= report->want->count; i++) {
		const struct wanted *wanted = &report->want->items[i];
		const char *reason =
			i < report->want->count ? report_missing(report->model, wanted) : "";

		if (said && reason && strcmp(reason, said) != 0) {
			say("%.600s: %s", names.bytes, said);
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
void reporter_say_left_alone(struct model *model, const struct want *want)
{
	const struct place *system = model_machine(model)->places;

	for (const struct wanted *wanted = want->items; wanted < want->items + want->count;
	     wanted++) {
		if (model_value(model, wanted->metric, system).cause == CAUSE_ISOLATED &&
		    !report_missing(model, wanted)) {
			say_left_alone(model_plan(model));
			return;
		}
	}
}

int reporter_say_missing(struct model *model, const struct want *want, struct error *err)
{
	const struct report report = { .model = model, .want = want };

	if (outcome_check_interval(model, want, err) < 0)
		return error_code(err);
	say_missing(&report);
	reporter_say_left_alone(model, want);
	return 0;
}

int reporter_write(struct reporter *reporter, struct error *err)
{
	struct report *report = &reporter->report;
	bool first = report->count == 0;
	bool hopeless = first && outcome_check_interval(report->model, report->want, err) < 0;
	int status;

	/* An empty report is not worth the old file. */
	if (hopeless && reporter->output.state == OUTPUT_OLD)
		return error_code(err);
	if (first && !report->format->gives_reasons && !(hopeless && report->want->count == 1))
		say_missing(report);
	if (first)
		reporter_say_left_alone(report->model, report->want);
	report_write(report);
	status = output_write(&reporter->output, report->out.bytes, report->out.length, err);
	if (status < 0)
		return status == -EPIPE ? 1 : status;
	if (hopeless)
		return error_code(err);
	return report->count == reporter->limit;
}

/* Each report is one write, and nothing is left to finish, so signals keep their usual effect. */
int reporter_run(const struct options *options, struct monitor *monitor, const struct want *want,
		 struct error *err)
{
	struct pollfd feed = { .fd = monitor->feed->fd, .events = POLLIN };
	struct outcome outcome = { 0 };
	struct reporter reporter;
	int status = reporter_open(&reporter, options, monitor, want, err);

	while (status == 0) {
		int news;

		poll(&feed, 1, -1);
		news = monitor_next(monitor, err);
		if (news == MONITOR_INTERVAL) {
			outcome_add(&outcome, monitor->model, want);
			status = reporter_write(&reporter, err);
		} else if (news < 0) {
			status = news == FEED_END ? 1 : news;
		}
		say_endings(monitor);
	}
	reporter_close(&reporter);
	return status < 0 ? status : outcome_check_end(&outcome, err);
}

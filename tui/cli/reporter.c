/* Writes a report for each interval, a summary or both, and applies --fail-on. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "backend/procs/procs.h"
#include "backend/record/range.h"
#include "backend/record/replay.h"
#include "backend/report/coarse.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"
#include "views/view.h"

struct reporter {
	const struct launch *launch;
	struct report report;
	struct output output;
	bool summary_only;
	bool lists_processes;
	struct gate *gate;     /* NULL without --fail-on */
	struct coarse *coarse; /* NULL unless -d lengthens a recording's intervals */
};

static volatile sig_atomic_t interrupted;

bool reports_requested(const struct options *options)
{
	return options->run || options->format || options->output || options->summary ||
	       options->fail_on || !isatty(STDOUT_FILENO);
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
	/* A page has a heatmap of the slices and a table of the devices. */
	if (format->is_page)
		return KINDS_PER_SOCKET | KIND(PLACE_CHA) | KIND(PLACE_STACK);
	return launch_kinds(options, format->finest_by_default ? KINDS_ALL : KINDS_PER_SOCKET);
}

int reporter_launch(struct launch *launch, struct error *err)
{
	const struct report_format *format = reporter_format(launch->options, err);

	if (!format)
		return ERROR_USAGE;
	launch->default_metrics = DEFAULT_METRICS;
	launch->kinds = reporter_kinds(launch->options, format);
	return launch_open(launch, err);
}

/* The metrics of --fail-on are counted, but they are reported only if they were chosen too. */
static int start_counting(struct reporter *reporter, struct error *err)
{
	const struct launch *launch = reporter->launch;
	const struct options *options = launch->options;
	struct monitor *monitor = launch->monitor;
	bool may_be_brief = options->run && reporter->summary_only && !options->count;
	struct metric_set counted = { 0 };
	int status = 0;

	metric_set_copy(&counted, &launch->metrics);
	if (options->fail_on) {
		reporter->gate = gate_new(options->fail_on, monitor->catalog, monitor->findings,
					  &counted, err);
		status = reporter->gate ? 0 : ERROR_USAGE;
	}
	if (status == 0 && reporter->lists_processes)
		procs_request(monitor->procs, &(struct scan_request){ .busiest = true });
	if (status == 0 && !launch->recording)
		monitor_set_metrics(monitor, &counted,
				    (struct timing){ .interval_ns = launch_interval_ns(options),
						     .first_ns = may_be_brief ? RUN_FIRST_NS : 0 });
	metric_set_clear(&counted);
	return status;
}

static void warm_up(const struct reporter *reporter)
{
	const struct monitor *monitor = reporter->launch->monitor;
	struct reader *reader = replay_reader(monitor->source);

	range_warm_up(reader, monitor->model, monitor->findings);
	if (reporter->coarse)
		range_warm_up(reader, reporter->coarse->model, reporter->coarse->findings);
}

static int reporter_open(struct reporter *reporter, const struct launch *launch, struct error *err)
{
	const struct options *options = launch->options;
	const struct report_format *format = reporter_format(options, err);
	bool to_file = options->output && strcmp(options->output, "-") != 0;
	int view = options->view ? view_find(options->view, err) : 0;
	struct report *report = &reporter->report;

	*reporter = (struct reporter){
		.launch = launch,
		.report = { .format = format,
			    .model = launch->monitor->model,
			    .findings = launch->monitor->findings,
			    .metrics = &launch->metrics,
			    .source = monitor_label(launch->monitor) },
		.output.name = "the output",
		/* Standard output belongs to `-- COMMAND`, unless `-o -` claims it. */
		.output.fd = options->run && !options->output ? STDERR_FILENO : STDOUT_FILENO,
	};
	if (!format || view < 0)
		return ERROR_USAGE;
	reporter->summary_only =
		options->summary || format->is_page || (options->run && !options->format);
	reporter->lists_processes = format->is_page || strcmp(views[view]->name, "procs") == 0;
	if (launch->recording && options->interval_ns && !reporter->summary_only) {
		reporter->coarse = coarse_new(launch->monitor, options->interval_ns);
		report->model = reporter->coarse->model;
		report->findings = reporter->coarse->findings;
	}
	if (start_counting(reporter, err) < 0)
		return ERROR_USAGE;
	if (options->from)
		warm_up(reporter);
	return to_file ? output_open(&reporter->output, options->output, options->force, err) : 0;
}

static void reporter_close(struct reporter *reporter)
{
	output_close(&reporter->output);
	report_clear(&reporter->report);
	gate_free(reporter->gate);
	coarse_free(reporter->coarse);
}

static int write_report(struct reporter *reporter, struct error *err)
{
	const struct launch *launch = reporter->launch;
	struct report *report = &reporter->report;
	bool first = report->count == 0;
	bool uncountable;
	int status;

	/* If only a summary is written, -n still limits the intervals. */
	if (reporter->summary_only) {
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
	if (reporter->lists_processes) {
		procs_wait(launch->monitor->procs);
		report->processes = reporter->coarse ? &reporter->coarse->processes
						     : monitor_processes(launch->monitor);
	}
	report_write(report);
	status = output_write(&reporter->output, report->out.bytes, report->out.length, err);
	if (status < 0)
		return status == -EPIPE ? LOOP_STOP : status;
	if (uncountable)
		return error_code(err);
	return report->count == launch->options->count ? LOOP_STOP : LOOP_CONTINUE;
}

static int update(void *context, enum monitor_event event, struct error *err)
{
	struct reporter *reporter = context;
	const struct monitor *monitor = reporter->launch->monitor;

	if (reporter->gate && event == MONITOR_INTERVAL)
		gate_add(reporter->gate, monitor->model, monitor->findings);
	if (reporter->coarse ? coarse_update(reporter->coarse, event) : event == MONITOR_INTERVAL)
		return write_report(reporter, err);
	return LOOP_CONTINUE;
}

static void note_signal(int number)
{
	interrupted = number;
}

static int stop_if_interrupted(void *context, const struct loop_wait *wait, struct error *err)
{
	(void)context, (void)wait, (void)err;
	return interrupted ? LOOP_STOP : LOOP_CONTINUE;
}

/* The first signal ends the run with its summary or verdict, and a second one ends the program. */
static void catch_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction old, once = { .sa_handler = note_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &once, NULL);
}

int reporter_check_gate(const struct gate *gate, struct error *err)
{
	struct warnings reasons = { 0 };
	enum gate_verdict verdict = gate ? gate_verdict(gate, &reasons) : GATE_PASSED;

	print_warnings(&reasons);
	if (verdict == GATE_FAILED)
		return error_set(err, ERROR_FAIL_ON, "the run failed --fail-on");
	if (verdict == GATE_UNMEASURED)
		return error_set(err, -ENODATA,
				 "--fail-on cannot pass a run that it could not check");
	return 0;
}

int reporter_run(const struct launch *launch, struct child *child, struct error *err)
{
	struct outcome outcome = { .launch = launch };
	struct reporter reporter;
	int status = reporter_open(&reporter, launch, err);
	struct loop_output outputs[] = {
		outcome_output(&outcome),
		{ .context = &reporter, .update = update, .wake = stop_if_interrupted },
	};
	struct run run = { .launch = launch,
			   .child = child,
			   .metrics = &launch->metrics,
			   .format = reporter.report.format,
			   .output = &reporter.output,
			   .stands_alone = reporter.summary_only };

	/*
	 * An interval's report is a single write and needs no trailer, so it leaves signals alone.
	 * So does a file, since a verdict on part of it would pass for one on all of it.
	 */
	if (status == 0 && !child && (reporter.summary_only || reporter.gate) &&
	    (!launch->recording || strcmp(launch->recording, "-") == 0))
		catch_signals();
	if (status == 0 && (child || reporter.summary_only)) {
		run.parts = (reporter.lists_processes ? DIGEST_PROCESSES : 0) |
			    (run.format->is_page ? DIGEST_GRAPHS : 0);
		status = run_measure(&run, outputs[1], err);
	} else if (status == 0) {
		status = loop_run(launch->monitor, outputs, ARRAY_SIZE(outputs), err);
	}
	if (status == 0 && interrupted && reporter.report.count == 0)
		status = error_set(err, -ENODATA, "the run was stopped before its first interval");
	if (status == 0)
		status = outcome_check_end(&outcome, err);
	if (status == 0)
		status = reporter_check_gate(reporter.gate, err);
	reporter_close(&reporter);
	return status;
}

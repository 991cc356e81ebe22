/* `uncoretop diff A B` compares the summaries of two recordings. */
#include "backend/report/diff.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/model/plan_scope.h"
#include "backend/record/replay.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

struct diff_side {
	struct launch launch;
	struct summary *summary;
	const struct plan *plan; /* the recording's last plan */
	char *scope;
	bool damaged;
};

static int add_to_summary(void *context, enum monitor_event event, struct error *err)
{
	const struct diff_side *side = context;

	(void)err;
	if (event == MONITOR_INTERVAL)
		summary_add(side->summary, side->launch.monitor->model,
			    side->launch.monitor->findings);
	return LOOP_CONTINUE;
}

static int read_side(const struct options *options, const char *path, struct diff_side *side,
		     struct error *err)
{
	struct loop_output output = { .context = side, .update = add_to_summary };
	struct launch *launch = &side->launch;
	int status;

	*launch = (struct launch){ .options = options,
				   .recording = path,
				   .default_metrics = DEFAULT_METRICS,
				   .kinds = launch_kinds(options, KINDS_PER_SOCKET) };
	status = launch_open(launch, err);
	if (status < 0)
		return status;
	side->summary = summary_new(&launch->metrics);
	status = loop_run(launch->monitor, &output, 1, err);
	side->damaged = reader_faults(replay_reader(launch->monitor->source), &launch->warnings);
	print_warnings(&launch->warnings);
	if (status < 0)
		return status;
	if (side->summary->intervals == 0)
		return error_set(err, -ENODATA, "%s holds no whole interval", path);
	side->plan = model_plan(launch->monitor->model);
	side->scope = plan_scope_describe(side->plan);
	return 0;
}

/* Whole machines of different sizes are still compared, so this warns about the difference. */
static void print_unlike(const struct diff_side sides[2], enum place_kind kind, const char *plural)
{
	char *lists[2];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct idset counted = plan_counted(sides[i].plan, kind);

		lists[i] = idset_format(&counted);
	}
	if (*lists[0] && *lists[1] && strcmp(lists[0], lists[1]) != 0)
		print_notice("the sums are not alike: A counted %s %s, and B %s", plural, lists[0],
			     lists[1]);
	free(lists[0]);
	free(lists[1]);
}

static int compare(const struct options *options, const struct report_format *format,
		   const struct diff_side sides[2], struct error *err)
{
	struct comparison comparison = {
		.summaries = { sides[0].summary, sides[1].summary },
		.plans = { sides[0].plan, sides[1].plan },
	};
	struct diff_report report = {
		.comparison = &comparison,
		.names = { options->arguments[0], options->arguments[1] },
		.sources = { monitor_label(sides[0].launch.monitor),
			     monitor_label(sides[1].launch.monitor) },
		.scopes = { sides[0].scope, sides[1].scope },
	};
	int status = 0;

	if (!print_skipped_cpus(sides[0].plan))
		print_skipped_cpus(sides[1].plan);
	comparison_make(&comparison);
	if (comparison.count > 0) {
		diff_write(&report, format);
		fputs(report.out.bytes, stdout);
		fflush(stdout);
		if (comparison.unlike > 0 || strcmp(sides[0].scope, sides[1].scope) != 0) {
			print_notice("the runs are not alike: A is of %s; B is of %s%s",
				     sides[0].scope, sides[1].scope,
				     comparison.unlike ? "; sums that differ in this are left out"
						       : "");
		} else {
			print_unlike(sides, PLACE_SOCKET, "sockets");
			print_unlike(sides, PLACE_CPU, "CPUs");
		}
	} else if (comparison.unlike > 0) {
		status = error_set(err, -ENODATA,
				   "no value can be compared: A is of %.150s; B is of %.150s",
				   sides[0].scope, sides[1].scope);
	} else {
		status = error_set(err, -ENODATA, "no metric has a value in both %s and %s",
				   report.names[0], report.names[1]);
	}
	text_clear(&report.out);
	comparison_clear(&comparison);
	return status;
}

static enum exit_status run_diff(const struct options *options)
{
	struct error err;
	const struct report_format *format = reporter_format(options, &err);
	struct diff_side sides[2] = { 0 };
	int status = format ? 0 : ERROR_USAGE;

	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(sides); i++)
		status = read_side(options, options->arguments[i], &sides[i], &err);
	if (status == 0)
		status = compare(options, format, sides, &err);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		free(sides[i].scope);
		summary_free(sides[i].summary);
		launch_close(&sides[i].launch);
	}
	if (status == 0 && (sides[0].damaged || sides[1].damaged))
		return STATUS_FAILED;
	return exit_status_of(status, &err);
}

const struct command diff_command = {
	.name = "diff",
	.usage = "A B [OPTIONS]",
	.summary = "two recordings side by side, largest change first",
	.options = "format metrics event per events-dir",
	.least_arguments = 2,
	.most_arguments = 2,
	.run = run_diff,
};

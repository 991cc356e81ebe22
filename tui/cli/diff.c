/* `uncoretop diff A B`: what changed between two recordings. */
#include "backend/report/diff.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/model/plan_scope.h"
#include "backend/record/replay.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"
#include "tui/cli/reporter.h"

struct side {
	struct monitor *monitor;
	struct metric_set metrics;
	struct summary *summary;
	char *scope;
	bool damaged;
};

static int sum_up(struct side *side, struct error *err)
{
	struct monitor *monitor = side->monitor;
	struct pollfd source = { .fd = monitor->source->fd, .events = POLLIN };
	int result;

	side->summary = summary_new(&side->metrics);
	while ((result = monitor_next(monitor, err)) >= 0) {
		if (result == MONITOR_INTERVAL)
			summary_add(side->summary, monitor->model, monitor->findings);
		else if (result == MONITOR_NOTHING)
			poll(&source, 1, -1);
	}
	return result == SOURCE_END ? 0 : result;
}

static int read_side(const struct options *options, const char *path, struct side *side,
		     struct error *err)
{
	struct warnings warnings = { 0 };
	struct metric_set recorded = { 0 };
	int status;

	side->monitor = launch_recording(options, path, &recorded, &warnings, err);
	if (!side->monitor)
		return error_code(err);
	status = launch_recorded_metrics(options, side->monitor, &recorded,
					 launch_kinds(options, PER_SOCKET), &side->metrics, err);
	if (status == 0)
		status = sum_up(side, err);
	side->damaged = reader_faults(replay_reader(side->monitor->source), &warnings);
	print_warnings(&warnings);
	metric_set_clear(&recorded);
	if (status == 0 && side->summary->intervals == 0)
		return error_set(err, -ENODATA, "%s holds no whole interval", path);
	if (status == 0)
		side->scope = plan_scope_describe(model_plan(side->monitor->model));
	return status;
}

/* Whole machines are compared even if one is smaller. */
static void print_unlike(const struct side sides[2], enum place_kind kind, const char *plural)
{
	char *lists[2];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		struct idset counted = plan_counted(model_plan(sides[i].monitor->model), kind);

		lists[i] = idset_format(&counted);
	}
	if (*lists[0] && *lists[1] && strcmp(lists[0], lists[1]) != 0)
		print_notice("the sums are not alike: A counted %s %s, and B %s", plural, lists[0],
			     lists[1]);
	free(lists[0]);
	free(lists[1]);
}

static int compare(const struct options *options, const struct report_format *format,
		   const struct side sides[2], struct error *err)
{
	struct comparison comparison = {
		.summaries = { sides[0].summary, sides[1].summary },
		.plans = { model_plan(sides[0].monitor->model),
			   model_plan(sides[1].monitor->model) },
	};
	struct diff_report report = {
		.comparison = &comparison,
		.names = { options->arguments[0], options->arguments[1] },
		.sources = { monitor_label(sides[0].monitor), monitor_label(sides[1].monitor) },
		.scopes = { sides[0].scope, sides[1].scope },
	};
	int status = sides[0].damaged || sides[1].damaged ? EXIT_FAILURE : 0;

	if (!print_skipped_cpus(model_plan(sides[0].monitor->model)))
		print_skipped_cpus(model_plan(sides[1].monitor->model));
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
				   "no figure can be compared: A is of %.150s; B is of %.150s",
				   sides[0].scope, sides[1].scope);
	} else {
		status = error_set(err, -ENODATA, "no metric has a value in both %s and %s",
				   report.names[0], report.names[1]);
	}
	text_clear(&report.out);
	comparison_clear(&comparison);
	return status;
}

static int run_diff(const struct options *options, struct error *err)
{
	const struct report_format *format = reporter_format(options, err);
	struct side sides[2] = { 0 };
	int status = format ? 0 : ERROR_USAGE;

	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(sides); i++)
		status = read_side(options, options->arguments[i], &sides[i], err);
	if (status == 0)
		status = compare(options, format, sides, err);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		free(sides[i].scope);
		summary_free(sides[i].summary);
		metric_set_clear(&sides[i].metrics);
		monitor_close(sides[i].monitor);
	}
	return status;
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

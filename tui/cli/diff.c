/* `uncoretop diff A B` compares the summaries of two recordings. */
#include "backend/report/diff.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/record/replay.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

struct diff_side {
	struct launch launch;
	struct digest digest;
	struct gate *gate;	 /* only for B, and only with --fail-on */
	struct gate *rules;	 /* tracks which findings this run could have raised */
	const struct plan *plan; /* the recording's last plan */
	bool damaged;
};

/* People get one row per family of metrics, unless they have chosen the metrics or the places. */
static bool is_by_family(const struct options *options, const struct report_format *format)
{
	return format->for_people && !options->metrics && !options->events && !options->per;
}

static int add_interval(void *context, enum monitor_event event, struct error *err)
{
	struct diff_side *side = context;
	const struct monitor *monitor = side->launch.monitor;

	(void)err;
	if (event != MONITOR_INTERVAL)
		return LOOP_CONTINUE;
	digest_add(&side->digest);
	gate_add(side->rules, monitor->model, monitor->findings);
	if (side->gate)
		gate_add(side->gate, monitor->model, monitor->findings);
	return LOOP_CONTINUE;
}

static int read_side(const struct options *options, const struct report_format *format,
		     size_t index, struct diff_side *side, struct error *err)
{
	struct loop_output output = { .context = side, .update = add_interval };
	const char *path = options->arguments[index];
	struct launch *launch = &side->launch;
	int status;

	*launch = (struct launch){ .options = options,
				   .recording = path,
				   .default_metrics = DEFAULT_METRICS,
				   .kinds = launch_kinds(options, KINDS_PER_SOCKET) };
	/* The stacks let a family's row name a device. */
	if (is_by_family(options, format))
		launch->kinds |= KIND(PLACE_STACK);
	status = launch_open(launch, err);
	if (status < 0)
		return status;
	if (index == 1 && options->fail_on) {
		struct metric_set needed = { 0 };

		side->gate = gate_new(options->fail_on, launch->monitor->catalog,
				      launch->monitor->findings, &needed, err);
		metric_set_clear(&needed);
		if (!side->gate)
			return ERROR_USAGE;
	}
	side->rules = gate_new_for_rules(launch->monitor->findings);
	digest_begin(&side->digest, launch->monitor, &launch->metrics,
		     format->is_page ? DIGEST_GRAPHS | DIGEST_PROCESSES : 0);
	status = loop_run(launch->monitor, &output, 1, err);
	side->damaged = reader_faults(replay_reader(launch->monitor->source), &launch->warnings);
	print_warnings(&launch->warnings);
	if (status < 0)
		return status;
	if (side->digest.summary->intervals == 0)
		return error_set(err, -ENODATA, "%s holds no whole interval", path);
	side->plan = model_plan(launch->monitor->model);
	digest_end(&side->digest);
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
		.summaries = { sides[0].digest.summary, sides[1].digest.summary },
		.plans = { sides[0].plan, sides[1].plan },
		.rules = { sides[0].rules, sides[1].rules },
	};
	struct diff_report report = {
		.comparison = &comparison,
		.names = { options->arguments[0], options->arguments[1] },
		.digests = { &sides[0].digest, &sides[1].digest },
		.by_family = is_by_family(options, format),
	};
	int status = 0;

	if (!print_skipped_cpus(sides[0].plan))
		print_skipped_cpus(sides[1].plan);
	comparison_make(&comparison);
	if (comparison.count > 0) {
		diff_write(&report, format);
		fputs(report.out.bytes, stdout);
		fflush(stdout);
		if (comparison.unlike > 0 ||
		    strcmp(sides[0].digest.scope, sides[1].digest.scope) != 0) {
			print_notice("the runs are not alike: A is of %s; B is of %s%s",
				     sides[0].digest.scope, sides[1].digest.scope,
				     comparison.unlike ? "; sums that differ in this are left out"
						       : "");
		} else {
			print_unlike(sides, PLACE_SOCKET, "sockets");
			print_unlike(sides, PLACE_CPU, "CPUs");
		}
	} else if (comparison.unlike > 0) {
		status = error_set(err, -ENODATA,
				   "no value can be compared: A is of %.150s; B is of %.150s",
				   sides[0].digest.scope, sides[1].digest.scope);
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
		status = read_side(options, format, i, &sides[i], &err);
	if (status == 0)
		status = compare(options, format, sides, &err);
	if (status == 0)
		status = reporter_check_gate(sides[1].gate, &err);
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		gate_free(sides[i].gate);
		gate_free(sides[i].rules);
		digest_clear(&sides[i].digest);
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
	.options = "format fail-on metrics event per events-dir",
	.least_arguments = 2,
	.most_arguments = 2,
	.run = run_diff,
};

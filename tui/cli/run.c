#include "tui/cli/run.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>

#include "backend/base/clock.h"
#include "backend/model/plan_scope.h"
#include "backend/report/summary.h"
#include "tui/cli/commands.h"
#include "tui/cli/outcome.h"

static int next_snapshot(struct monitor *monitor, struct error *err)
{
	int result;

	do {
		poll(&(struct pollfd){ .fd = monitor->source->fd, .events = POLLIN }, 1, -1);
		result = monitor_next(monitor, err);
	} while (result == MONITOR_NOTHING);
	return result;
}

/* Gives 1 if `take` stopped the measuring, 0 if the command ended, or -errno. */
static int follow(const struct run *run, struct summary *summary, struct outcome *outcome,
		  struct error *err)
{
	struct monitor *monitor = run->monitor;
	int result = next_snapshot(monitor, err);

	if (result < 0 || outcome_check_start(monitor, run->counted, err) < 0 ||
	    child_start(run->child, monitor->source, err) < 0)
		return error_code(err);
	for (; result > 0; result = next_snapshot(monitor, err)) {
		int status;

		if (result == MONITOR_INTERVAL) {
			summary_add(summary, monitor->model, monitor->findings);
			outcome_add(outcome, monitor->model, run->counted);
		}
		status = run->take(run->context, result, err);
		if (status >= 0 && monitor->snapshot.monotonic_ns >= run->child->end_ns)
			return 0;
		if (status != 0)
			return status;
	}
	return result;
}

static int write_summary(const struct run *run, const struct summary *summary, bool cut_short,
			 struct error *err)
{
	char *scope = plan_scope_describe(model_plan(run->monitor->model));
	struct summary_report report = {
		.summary = summary,
		.model = run->monitor->model,
		.source = monitor_label(run->monitor),
		.command = run->child->name,
		.status = run->child->status,
		.scope = scope,
		.cut_short = cut_short,
	};
	int status;

	summary_write(&report, run->format);
	status = output_write(run->output, report.out.bytes, report.out.length, err);
	/* CSV has no row for words. */
	if (run->format == &csv_format)
		print_notice("the summary is of %s%s", scope,
			     cut_short ? "; " SUMMARY_CUT_SHORT : "");
	text_clear(&report.out);
	free(scope);
	return status == -EPIPE ? 0 : status;
}

int run_measure(const struct run *run, struct error *err)
{
	struct summary *summary = summary_new(run->metrics);
	struct child *child = run->child;
	struct outcome outcome = { 0 };
	int status = follow(run, summary, &outcome, err);
	bool started = child->gate < 0;
	struct error unwritten;

	/* Nothing more is wanted, so the counters are given back while the command runs on. */
	if (child->end_ns == INT64_MAX)
		monitor_set_metrics(run->monitor, &(struct metric_set){ 0 },
				    (struct timing){ .interval_ns = 3600 * NS_PER_S });
	child_wait(child);
	if (summary->intervals > 0 && write_summary(run, summary, status != 0, &unwritten) < 0 &&
	    status >= 0)
		status = error_set(err, -EIO, "%s", unwritten.text);
	summary_free(summary);
	if (status >= 0)
		status = outcome_check_end(&outcome, err);
	if (status < 0 && (!started || child->status == 0))
		return status;
	if (status < 0)
		print_notice("%s", err->text);
	return child->status;
}

/* Measures `-- COMMAND` from its start to its exit, and writes a summary. */
#include <errno.h>
#include <stdlib.h>

#include "backend/model/plan_scope.h"
#include "backend/report/summary.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

/* The first snapshot shows that the counters are open, so that is when the child starts. */
static int follow_child(void *context, enum monitor_event event, struct error *err)
{
	struct run *run = context;
	struct monitor *monitor = run->launch->monitor;

	if (run->child->gate >= 0 && child_start(run->child, monitor->source, err) < 0)
		return error_code(err);
	if (event == MONITOR_INTERVAL)
		summary_add(run->summary, monitor->model, monitor->findings);
	run->complete = monitor->snapshot.monotonic_ns >= run->child->end_ns;
	return run->complete ? LOOP_STOP : LOOP_CONTINUE;
}

static int write_summary(const struct run *run, bool cut_short, struct error *err)
{
	struct monitor *monitor = run->launch->monitor;
	char *scope = plan_scope_describe(model_plan(monitor->model));
	struct summary_report report = {
		.summary = run->summary,
		.model = monitor->model,
		.source = monitor_label(monitor),
		.command = run->child->name,
		.status = run->child->status,
		.scope = scope,
		.cut_short = cut_short,
	};
	int status;

	summary_write(&report, run->format);
	status = output_write(run->output, report.out.bytes, report.out.length, err);
	/* CSV has no place for the scope, so it goes to standard error. */
	if (run->format->values_only)
		print_notice("the summary is of %s%s", scope,
			     cut_short ? "; " SUMMARY_CUT_SHORT : "");
	text_clear(&report.out);
	free(scope);
	return status == -EPIPE ? 0 : status;
}

int run_measure(struct run *run, struct loop_output output, struct error *err)
{
	struct outcome outcome = { .launch = run->launch, .check_start = true };
	struct loop_output outputs[] = { outcome_output(&outcome),
					 { .context = run, .update = follow_child },
					 output };
	struct error unwritten;
	int status;

	run->summary = summary_new(run->metrics);
	status = loop_run(run->launch->monitor, outputs, ARRAY_SIZE(outputs), err);
	/* If measuring stopped early, the counters are released while the command keeps running. */
	if (run->child->end_ns == INT64_MAX)
		monitor_set_metrics(run->launch->monitor, &(struct metric_set){ 0 },
				    (struct timing){ .interval_ns = 3600 * NS_PER_S });
	child_wait(run->child);
	if (run->summary->intervals > 0 &&
	    write_summary(run, status < 0 || !run->complete, &unwritten) < 0 && status == 0)
		status = error_set(err, -EIO, "%s", unwritten.text);
	summary_free(run->summary);
	return status < 0 ? status : outcome_check_end(&outcome, err);
}

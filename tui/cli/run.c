/* Measures `-- COMMAND` from its start to its exit, or else the whole run, and writes a summary. */
#include <errno.h>

#include "backend/procs/procs.h"
#include "backend/report/summary.h"
#include "tui/cli/commands.h"
#include "tui/cli/outputs.h"

/* The first snapshot shows that the counters are open, so that is when the child starts. */
static int follow(void *context, enum monitor_event event, struct error *err)
{
	struct run *run = context;
	struct monitor *monitor = run->launch->monitor;
	struct child *child = run->child;

	if (child && child->gate >= 0 && child_start(child, monitor->source, err) < 0)
		return error_code(err);
	if (event == MONITOR_INTERVAL && run->parts & DIGEST_PROCESSES)
		procs_wait(monitor->procs);
	if (event == MONITOR_INTERVAL)
		digest_add(&run->digest);
	run->complete = child && monitor->snapshot.monotonic_ns >= child->end_ns;
	return run->complete ? LOOP_STOP : LOOP_CONTINUE;
}

static int write_summary(struct run *run, bool cut_short, struct error *err)
{
	const struct launch *launch = run->launch;
	struct summary_report report = {
		.digest = &run->digest,
		.name = run->child	    ? run->child->name
			: launch->recording ? launch->recording
					    : launch->monitor->machine->host_name,
		.has_status = run->child != NULL,
		.status = run->child ? run->child->status : 0,
		.stands_alone = run->stands_alone,
		.cut_short = cut_short,
	};
	int status;

	digest_end(&run->digest);
	summary_write(&report, run->format);
	status = output_write(run->output, report.out.bytes, report.out.length, err);
	/* CSV has no place for the scope, so it goes to standard error. */
	if (run->format->values_only)
		print_notice("the summary is of %s%s", run->digest.scope,
			     cut_short ? "; " SUMMARY_CUT_SHORT : "");
	text_clear(&report.out);
	return status == -EPIPE ? 0 : status;
}

int run_measure(struct run *run, struct loop_output output, struct error *err)
{
	struct monitor *monitor = run->launch->monitor;
	struct outcome outcome = { .launch = run->launch, .check_start = !run->launch->recording };
	struct loop_output outputs[] = { outcome_output(&outcome),
					 { .context = run, .update = follow },
					 output };
	struct error unwritten;
	int status;

	digest_begin(&run->digest, monitor, run->metrics, run->parts);
	status = loop_run(monitor, outputs, ARRAY_SIZE(outputs), err);
	/* If measuring stopped early, the counters are released while the command keeps running. */
	if (run->child && run->child->end_ns == INT64_MAX)
		monitor_set_metrics(monitor, &(struct metric_set){ 0 },
				    (struct timing){ .interval_ns = 3600 * NS_PER_S });
	if (run->child)
		child_wait(run->child);
	if (run->digest.summary->intervals > 0 &&
	    write_summary(run, run->child && (status < 0 || !run->complete), &unwritten) < 0 &&
	    status == 0)
		status = error_set(err, -EIO, "%s", unwritten.text);
	digest_clear(&run->digest);
	return status < 0 ? status : outcome_check_end(&outcome, err);
}

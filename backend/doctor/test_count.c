/* Verifies the doctor's verdicts by counting one metric per subject for one interval, and measures
 * the overhead. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/base/text.h"
#include "backend/doctor/doctor.h"
#include "backend/monitor/loop.h"

static const struct test_metric {
	const char *subject;
	const char *metric;
	bool optional; /* true if the verdict stands when the platform lacks the metric */
} test_metrics[] = {
	{ "Core counters", "cpu.ipc", true },	  { "Uncore counters", "cha.requests", true },
	{ "Memory channels", "mem.read", false }, { "Socket links", "upi.tx", false },
	{ "PCIe stacks", "pcie.in.read", false }, { "IOMMU", "iommu.iotlb_hit", false },
	{ "Power", "power.package", true },
};

/* Lowers the verdict and returns true if the metric is unavailable on any socket. */
static bool revise(struct check *check, struct model *model, const struct metric *metric)
{
	struct place_range sockets = model_machine(model)->kinds[PLACE_SOCKET];
	struct text lacking = { 0 };
	const char *reason = NULL;
	size_t count = 0;

	FOR_EACH_PLACE(socket, sockets) {
		struct value value = model_value(model, metric, socket);

		if (value.state != VALUE_UNAVAILABLE || value.cause == CAUSE_ISOLATED)
			continue;
		reason = model_reason(model, metric, socket);
		text_add_item(&lacking, ", ", socket->name);
		count++;
	}
	if (count == 0)
		return false;
	free(check->detail);
	free(check->remedy);
	check->remedy = NULL;
	check->verdict = count == sockets.count ? VERDICT_MISSING : VERDICT_LIMITED;
	check->detail =
		xasprintf("no %s%s%s: %s", metric->name, count < sockets.count ? " on " : "",
			  count < sockets.count ? lacking.bytes : "", reason);
	text_clear(&lacking);
	return true;
}

/* A subject can have several checks. Once one is lowered, the other "ok" checks are removed. */
static void revise_subject(struct doctor_report *report, const char *subject, struct model *model,
			   const struct metric *metric)
{
	bool revised = false;
	size_t kept = 0;

	for (size_t i = 0; i < report->count; i++) {
		struct check *check = &report->checks[i];
		bool matches =
			check->verdict != VERDICT_MISSING && strcmp(check->subject, subject) == 0;

		if (matches && revised && check->verdict == VERDICT_OK) {
			free(check->detail);
			free(check->remedy);
			continue;
		}
		if (matches && !revised)
			revised = revise(check, model, metric);
		report->checks[kept++] = *check;
	}
	report->count = kept;
}

static int stop_at_new_plan(void *context, enum monitor_event event, struct error *err)
{
	(void)context;
	(void)err;
	return event == MONITOR_NEW_PLAN ? LOOP_STOP : LOOP_CONTINUE;
}

/* Counts the default metrics, and reports how many interrupts one of their intervals causes. */
static int add_overhead(struct monitor *monitor, int64_t interval_ns, struct doctor_report *report,
			struct error *err)
{
	struct metric_set metrics = { 0 };
	uint64_t interrupts;
	int status = metric_set_add_globs(&metrics, monitor->catalog, DEFAULT_METRICS, KINDS_COARSE,
					  err);

	/* A new request can end the last plan's interval first, so this waits for its own plan. */
	if (status == 0) {
		monitor_set_metrics(monitor, &metrics,
				    (struct timing){ .interval_ns = interval_ns });
		status = loop_run(monitor, &(struct loop_output){ .update = stop_at_new_plan }, 1,
				  err);
	}
	interrupts = monitor->snapshot.interrupts;
	if (status == 0)
		status = loop_count_once(monitor, &metrics, interval_ns, err);
	metric_set_clear(&metrics);
	interrupts = monitor->snapshot.interrupts - interrupts;
	if (status == 0 && interrupts > 0)
		*APPEND(report->checks, report->count) = (struct check){
			.subject = "Overhead",
			.verdict = VERDICT_OK,
			.detail =
				xasprintf("at -d 1, the default metrics cause about %" PRIu64
					  " interrupt%s per second, or %.1f per CPU",
					  interrupts, plural(interrupts),
					  (double)interrupts / (double)monitor->machine->cpu_count),
		};
	return status;
}

/* The kernel gives a socket's uncore to its first CPU, isolated or not. */
static void warn_of_isolated_owner(const struct plan *plan, struct doctor_report *report)
{
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct cpu *cpu = machine_cpu(plan->machine, plan->groups[i].cpu);

		if (!cpu || !cpu->isolated ||
		    plan->machine->places[plan->groups[i].place].kind < PLACE_CHA)
			continue;
		*APPEND(report->checks, report->count) = (struct check){
			.subject = "Overhead",
			.verdict = VERDICT_LIMITED,
			.detail = xasprintf(
				"isolated CPU %d owns its socket's uncore, so starting, stopping and multiplexing those counters interrupts it; the Overview, serve and --per socket do not multiplex them",
				cpu->id),
		};
		return;
	}
}

int doctor_test_count(struct kernel *kernel, int64_t interval_ns, struct doctor_report *report,
		      struct error *err)
{
	struct monitor *monitor = monitor_open(kernel, NULL, NULL, err);
	struct metric_set metrics = { 0 };
	int status;

	if (!monitor)
		return error_code(err);
	for (size_t i = 0; i < ARRAY_SIZE(test_metrics); i++)
		metric_set_add(&metrics, catalog_metric(monitor->catalog, test_metrics[i].metric),
			       KINDS_COARSE);
	status = loop_count_once(monitor, &metrics, interval_ns, err);
	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(test_metrics); i++) {
		const struct metric *metric =
			catalog_metric(monitor->catalog, test_metrics[i].metric);

		if (!metric->unavailable || !test_metrics[i].optional)
			revise_subject(report, test_metrics[i].subject, monitor->model, metric);
	}
	if (status == 0)
		status = add_overhead(monitor, interval_ns, report, err);
	if (status == 0)
		warn_of_isolated_owner(monitor->snapshot.plan, report);
	metric_set_clear(&metrics);
	monitor_close(monitor);
	return status;
}

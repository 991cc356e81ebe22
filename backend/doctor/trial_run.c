#include "backend/doctor/trial_run.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"
#include "backend/monitor/monitor.h"

static const struct trial {
	const char *subject;
	const char *metric;
	bool optional; /* the check holds even on a processor that does not define the metric */
} trials[] = {
	{ "Core counters", "cpu.ipc", true },	  { "Uncore counters", "cha.requests", true },
	{ "Memory channels", "mem.read", false }, { "Socket links", "upi.tx", false },
	{ "PCIe stacks", "pcie.in.read", false }, { "IOMMU", "iommu.iotlb_hit", false },
	{ "Power", "power.package", true },
};

static int count_one_interval(struct monitor *monitor, int64_t interval_ns, struct error *err)
{
	struct pollfd source = { .fd = monitor->source->fd, .events = POLLIN };
	struct metric_set metrics = { 0 };
	int result;

	for (size_t i = 0; i < ARRAY_SIZE(trials); i++)
		metric_set_add(&metrics, catalog_metric(monitor->catalog, trials[i].metric),
			       KINDS_COARSE);
	monitor_set_metrics(monitor, &metrics, (struct timing){ .interval_ns = interval_ns });
	metric_set_clear(&metrics);
	while ((result = monitor_next(monitor, err)) >= 0 && result != MONITOR_INTERVAL)
		if (result == MONITOR_NOTHING)
			poll(&source, 1, -1);
	return result < 0 ? result : 0;
}

/* Returns true if it changed the check. */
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

/* A subject can have several checks. One gives the reason, and no other may then say ok. */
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

int trial_run(struct kernel *kernel, int64_t interval_ns, struct doctor_report *report,
	      struct error *err)
{
	struct monitor *monitor = monitor_open(kernel, NULL, NULL, err);
	int status = monitor ? count_one_interval(monitor, interval_ns, err) : error_code(err);

	for (size_t i = 0; status == 0 && i < ARRAY_SIZE(trials); i++) {
		const struct metric *metric = catalog_metric(monitor->catalog, trials[i].metric);

		if (!metric->unavailable || !trials[i].optional)
			revise_subject(report, trials[i].subject, monitor->model, metric);
	}
	monitor_close(monitor);
	return status;
}

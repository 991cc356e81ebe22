#include "backend/report/coarse.h"

#include <math.h>
#include <stdlib.h>

#include "backend/base/clock.h"

struct coarse *coarse_new(const struct monitor *monitor, int64_t interval_ns)
{
	struct coarse coarse = {
		.model = model_new(monitor->catalog, monitor->platform, monitor->machine),
		.findings = findings_twin(monitor->findings),
		.monitor = monitor,
		.interval_ns = interval_ns,
	};

	return xmemdup(&coarse, sizeof(coarse));
}

void coarse_free(struct coarse *coarse)
{
	if (!coarse)
		return;
	findings_free(coarse->findings);
	model_free(coarse->model);
	snapshot_clear(&coarse->held);
	process_table_clear(&coarse->processes);
	process_table_clear(&coarse->process_sum.table);
	free(coarse);
}

static bool end_interval(struct coarse *coarse, const struct snapshot *snapshot)
{
	coarse->holding = false;
	if (!model_update(coarse->model, snapshot))
		return false;
	findings_update(coarse->findings, coarse->model);
	busiest_mean(&coarse->process_sum, &coarse->processes);
	return true;
}

bool coarse_update(struct coarse *coarse, enum monitor_event event)
{
	const struct snapshot *snapshot = &coarse->monitor->snapshot;
	double seconds = model_interval(coarse->monitor->model)->seconds;
	int64_t reach_ns;

	if (event == MONITOR_PROCESSES)
		return false;
	if (event != MONITOR_INTERVAL) {
		bool ended = coarse->holding && end_interval(coarse, &coarse->held);

		if (event == MONITOR_NEW_PLAN)
			model_update(coarse->model, snapshot);
		coarse->due_ns = snapshot->monotonic_ns + coarse->interval_ns;
		return ended;
	}
	busiest_add(&coarse->process_sum, monitor_processes(coarse->monitor), seconds);
	/* Snapshots jitter, so the one that is nearest to the due time ends the interval. */
	reach_ns = snapshot->monotonic_ns + llround(seconds * NS_PER_S / 2);
	if (reach_ns < coarse->due_ns) {
		snapshot_copy(&coarse->held, snapshot);
		coarse->holding = true;
		return false;
	}
	coarse->due_ns +=
		((reach_ns - coarse->due_ns) / coarse->interval_ns + 1) * coarse->interval_ns;
	return end_interval(coarse, snapshot);
}

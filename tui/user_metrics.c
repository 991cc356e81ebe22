/* This file applies the user's choice of metrics, and undoes it if the kernel rejects an event. */
#include "tui/user_metrics.h"

#include <stdio.h>

#include "backend/explain/uses.h"
#include "tui/ui.h"

enum open_state { OPEN_PENDING, OPEN_OK, OPEN_FAILED };

void pending_change_clear(struct pending_change *pending)
{
	metric_set_clear(&pending->before);
	metric_set_clear(&pending->added);
}

void user_metrics_apply(struct ui *ui, const struct metric_set *chosen)
{
	struct pending_change *pending = &ui->session.pending;
	struct metric_set *extra = &ui->session.extra;

	/* If the previous change is still unconfirmed, keep the choice from before that one. */
	if (pending->added.count == 0)
		metric_set_copy(&pending->before, extra);
	metric_set_clear(&pending->added);
	*pending->error = '\0';
	for (const struct metric_ref *item = chosen->items; item < chosen->items + chosen->count;
	     item++)
		if (!metric_set_has(&pending->before, item->metric) && !ui_is_replay(ui))
			metric_set_add(&pending->added, item->metric, item->kinds);
	metric_set_copy(extra, chosen);
}

/* Returns true if the event opened on at least one PMU, which is enough to keep it. */
static bool opened_anywhere(const struct snapshot *snapshot, size_t event)
{
	const struct plan *plan = snapshot->plan;

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		for (size_t i = 0; i < group->count; i++)
			if (plan->counters[group->first + i].event == event &&
			    snapshot->words[group->offset + READING_COUNT] != READING_OPEN_FAILED)
				return true;
	return false;
}

/* Reports whether the events of a metric have opened. On failure it sets pending->error. */
static enum open_state check_metric(struct pending_change *pending, const struct metric *metric,
				    const struct snapshot *snapshot)
{
	enum open_state state = OPEN_OK;
	struct uses uses = { 0 };

	if (!metric->unavailable)
		uses_add(&uses, metric);
	for (size_t i = 0; i < uses.event_count && state == OPEN_OK; i++) {
		const struct use *use = &uses.events[i];
		struct encoding encoding = operand_encoding(&use->metric->operands[use->index]);
		int event = plan_find_event(snapshot->plan, &encoding);
		const char *open_error =
			event < 0 ? NULL : snapshot->plan->events[event].open_error;

		if (event < 0) {
			state = OPEN_PENDING;
		} else if (open_error && !opened_anywhere(snapshot, (size_t)event)) {
			snprintf(pending->error, sizeof(pending->error),
				 "Nothing changed, as %s was refused: %s.", metric->name,
				 open_error);
			state = OPEN_FAILED;
		}
	}
	uses_clear(&uses);
	return state;
}

bool user_metrics_check(struct ui *ui)
{
	struct pending_change *pending = &ui->session.pending;

	for (size_t i = pending->added.count; i-- > 0;) {
		const struct metric *metric = pending->added.items[i].metric;
		enum open_state state =
			check_metric(pending, metric, &ui->session.monitor->snapshot);

		if (state == OPEN_OK)
			metric_set_remove(&pending->added, metric);
		if (state != OPEN_FAILED)
			continue;
		metric_set_copy(&ui->session.extra, &pending->before);
		pending_change_clear(pending);
		ui_message(ui, "%s", pending->error);
		return true;
	}
	return false;
}

const struct metric *user_metrics_event(struct ui *ui, const char *spec, struct error *err)
{
	struct event_specs specs = { 0 };
	const struct metric *metric = NULL;
	int status = event_specs_add(&specs, spec, err);

	if (status == 0 && specs.count == 1)
		metric = catalog_event_metric(ui->session.monitor->catalog, specs.items->name,
					      specs.items->text, err);
	else if (status == 0)
		error_fill(err, ERROR_USAGE, "type one event at a time");
	event_specs_clear(&specs);
	return metric;
}

struct cost user_metrics_cost(struct ui *ui, const struct metric_set *chosen, bool with_view,
			      const struct pmu_family *family)
{
	const struct monitor *monitor = ui->session.monitor;
	const struct plan *plan = model_plan(monitor->model);
	const struct planner planner = { .platform = monitor->platform,
					 .machine = monitor->machine,
					 .scope = &monitor->scope,
					 .core_counters = plan ? plan->core_counters : 0 };
	struct metric_set metrics = ui_needed_metrics(ui, chosen, with_view);
	struct request *request =
		metric_set_request(&metrics, monitor->catalog, monitor->platform, monitor->machine);
	struct cost cost = cost_of(&planner, request, family);

	request_free(request);
	metric_set_clear(&metrics);
	return cost;
}

const struct pmu_family *user_metrics_family(const struct ui *ui, const struct event *event)
{
	return machine_family(ui->session.monitor->machine, event->encoding.family);
}

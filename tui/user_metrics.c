#include "tui/user_metrics.h"

#include <errno.h>
#include <stdio.h>

#include "backend/explain/uses.h"
#include "tui/ui.h"

enum verdict { VERDICT_AWAITED, VERDICT_COUNTED, VERDICT_REFUSED };

void trial_clear(struct trial *trial)
{
	want_clear(&trial->before);
	want_clear(&trial->added);
}

void choice_apply(struct ui *ui, const struct want *chosen)
{
	struct trial *trial = &ui->source.trial;
	struct want *extra = &ui->source.extra;

	/* What is still on trial is nothing to go back to. */
	if (trial->added.count == 0)
		want_copy(&trial->before, extra);
	want_clear(&trial->added);
	*trial->refusal = '\0';
	for (const struct wanted *item = chosen->items; item < chosen->items + chosen->count;
	     item++)
		if (!want_has(&trial->before, item->metric) && !choice_is_recorded(ui))
			want_add(&trial->added, item->metric, item->kinds);
	want_copy(extra, chosen);
}

/* An event that fails in some boxes only is still worth having. */
static bool opened_anywhere(const struct snapshot *snapshot, size_t event)
{
	const struct plan *plan = snapshot->plan;

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++)
		for (size_t i = 0; i < group->count; i++)
			if (plan->counters[group->first + i].event == event &&
			    snapshot->words[group->offset + READING_COUNT] != READING_REFUSED)
				return true;
	return false;
}

static enum verdict judge(struct trial *trial, const struct metric *metric,
			  const struct snapshot *snapshot)
{
	enum verdict verdict = VERDICT_COUNTED;
	struct uses uses = { 0 };

	if (!metric->unavailable)
		uses_add(&uses, metric);
	for (size_t i = 0; i < uses.event_count && verdict == VERDICT_COUNTED; i++) {
		const struct use *use = &uses.events[i];
		struct encoding encoding = operand_encoding(&use->metric->operands[use->index]);
		int event = plan_find_event(snapshot->plan, &encoding);
		const char *refusal = event < 0 ? NULL : snapshot->plan->events[event].refusal;

		if (event < 0) {
			verdict = VERDICT_AWAITED;
		} else if (refusal && !opened_anywhere(snapshot, (size_t)event)) {
			snprintf(trial->refusal, sizeof(trial->refusal),
				 "Nothing changed, as %s was refused: %s.", metric->name, refusal);
			verdict = VERDICT_REFUSED;
		}
	}
	uses_clear(&uses);
	return verdict;
}

bool choice_check(struct ui *ui)
{
	struct trial *trial = &ui->source.trial;

	for (size_t i = trial->added.count; i-- > 0;) {
		const struct metric *metric = trial->added.items[i].metric;
		enum verdict verdict = judge(trial, metric, &ui->source.monitor->snapshot);

		if (verdict == VERDICT_COUNTED)
			want_remove(&trial->added, metric);
		if (verdict != VERDICT_REFUSED)
			continue;
		want_copy(&ui->source.extra, &trial->before);
		trial_clear(trial);
		ui_say(ui, "%s", trial->refusal);
		return true;
	}
	return false;
}

const char *choice_refusal(const struct ui *ui)
{
	return ui->source.trial.refusal;
}

const struct metric *choice_event(struct ui *ui, const char *spec, struct error *err)
{
	struct event_specs specs = { 0 };
	const struct metric *metric = NULL;
	int status = event_specs_add(&specs, spec, err);

	if (status == 0 && specs.count == 1)
		metric = catalog_event_metric(ui->source.monitor->catalog, specs.items->name,
					      specs.items->text, err);
	else if (status == 0)
		error_fill(err, -EINVAL, "type one event at a time");
	event_specs_clear(&specs);
	return metric;
}

bool choice_load_all(struct ui *ui)
{
	if (library_start(ui->source.monitor->library) >= 0)
		return false;
	library_add_all(ui->source.monitor->library);
	return true;
}

bool choice_is_recorded(const struct ui *ui)
{
	return ui->source.monitor->feed->recorded;
}

struct cost choice_cost(struct ui *ui, const struct want *chosen, bool with_view,
			const struct pmu_family *family)
{
	const struct monitor *monitor = ui->source.monitor;
	const struct plan *plan = model_plan(monitor->model);
	const struct planner planner = { .platform = monitor->platform,
					 .machine = monitor->machine,
					 .scope = &monitor->scope,
					 .core_counters = plan ? plan->core_counters : 0 };
	struct want want = ui_gather(ui, chosen, with_view);
	struct request *request =
		want_request(&want, monitor->catalog, monitor->platform, monitor->machine);
	struct cost cost = cost_of(&planner, request, family);

	request_free(request);
	want_clear(&want);
	return cost;
}

const struct pmu_family *choice_family(const struct ui *ui, const struct event *event)
{
	return machine_family(ui->source.monitor->machine, event->encoding.family);
}

/* This file works out which metrics and processes the screen needs, and tells the monitor. */
#include "backend/explain/uses.h"
#include "tui/ui.h"
#include "views/draw/event_sets.h"

/* The first interval is short enough to feel immediate, yet long enough to multiplex counters. */
#define FIRST_INTERVAL_NS (150 * NS_PER_MS)

/* Adds `more` to `metrics`, leaving out the metrics of event sets that are switched off. */
static void merge_metrics(struct metric_set *metrics, const struct metric_set *more,
			  unsigned int sets_off)
{
	for (size_t i = 0; i < more->count; i++) {
		const struct metric_ref *item = &more->items[i];
		struct metric_ref *merged;

		if (event_set_disabling(sets_off, item->metric) >= 0)
			continue;
		merged = metric_set_add(metrics, item->metric, item->kinds);
		merged->group = item->group;
		merged->first |= item->first;
	}
}

static void add_pane_metrics(const struct pane *pane, const struct view_context *context,
			     struct metric_set *metrics)
{
	/* Values per slice can cost multiplexing, so a view asks for those in add_metrics(). */
	view_add_metrics(context, metrics, pane->ops->globs, KINDS_FREE & ~KIND(PLACE_CHA));
	if (pane->ops->add_metrics)
		pane->ops->add_metrics(pane->state, context, metrics);
}

/* A finding keeps its counters, or it would seem cured as soon as the user left its view. */
static void keep_findings_counted(struct monitor *monitor, struct metric_set *metrics)
{
	struct metric_set used = { 0 };
	struct uses counted = { 0 };

	for (size_t i = 0; i < findings_count(monitor->findings); i++) {
		const struct finding *finding = findings_at(monitor->findings, i);

		findings_add_metrics(monitor->findings, finding->rule->id, &used,
				     KINDS_FREE | KIND(finding->place->kind));
	}
	for (size_t i = 0; used.count > 0 && i < metrics->count; i++)
		uses_add(&counted, metrics->items[i].metric);
	/* A metric that adds no event is left out, because it would only force a new plan. */
	for (const struct metric_ref *ref = used.items; ref < used.items + used.count; ref++) {
		size_t before = counted.event_count;

		if (model_counts(monitor->model, ref->metric))
			uses_add(&counted, ref->metric);
		if (counted.event_count > before)
			metric_set_add(metrics, ref->metric, ref->kinds);
	}
	uses_clear(&counted);
	metric_set_clear(&used);
}

/* A finding on a stack with several devices uses the drivers' byte counts to name the busy one. */
static void count_devices_of_findings(const struct view_context *context,
				      struct metric_set *metrics)
{
	for (size_t i = 0; i < findings_count(context->findings); i++) {
		const struct place *place = findings_at(context->findings, i)->place;

		if (place->kind == PLACE_STACK &&
		    places_in(context->machine, place, PLACE_DEVICE).count > 1)
			view_add_metrics(context, metrics, "device.read,device.write", KINDS_FREE);
	}
}

struct metric_set ui_needed_metrics(struct ui *ui, const struct metric_set *extra, bool with_view)
{
	struct view_context context = ui_context(ui);
	const struct catalog *catalog = model_catalog(context.model);
	struct metric_set all = { 0 };
	struct metric_set metrics = { 0 };

	/* Nothing is counted during a CHA probe, because any event might take its counters. */
	if (ui->probing.lookup)
		return metrics;
	/* Always-on metrics are counted on every view, so that their history has no gaps. */
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (catalog_at(catalog, id)->always_on)
			metric_set_add(&all, catalog_at(catalog, id), KINDS_FREE);
	view_add_metrics(&context, &all, "cpu.busy", KINDS_FREE);
	if (with_view)
		add_pane_metrics(ui->pane, &context, &all);
	if (ui->overlay.ops)
		add_pane_metrics(&ui->overlay, &context, &all);
	merge_metrics(&all, extra, 0);
	count_devices_of_findings(&context, &all);
	keep_findings_counted(ui->session.monitor, &all);
	merge_metrics(&metrics, &all, ui->sets_off);
	metric_set_clear(&all);
	return metrics;
}

void ui_update_metrics(struct ui *ui)
{
	struct metric_set metrics = ui_needed_metrics(ui, &ui->session.extra, true);
	struct scan_request request = { .no_counters = ui->sets_off >> SET_CORES & 1 };
	struct monitor *monitor = ui->session.monitor;
	struct timing timing = { .interval_ns = ui->interval_ns };
	struct view_context context = ui_context(ui);
	const struct pane *front = ui_front(ui);
	bool shows_processes = front->ops->request_scan && !context.past;

	if (timing.interval_ns > FIRST_INTERVAL_NS)
		timing.first_ns = FIRST_INTERVAL_NS;
	monitor_set_metrics(monitor, &metrics, timing);
	timeline_note_metrics(ui->session.timeline, &metrics);
	metric_set_clear(&metrics);
	if (shows_processes)
		front->ops->request_scan(front->state, &context, &request);
	procs_request(monitor->procs, shows_processes ? &request : NULL);
}

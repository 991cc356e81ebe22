/* What the screen asks to have counted and scanned, and at what pace. */
#include "tui/ui.h"
#include "views/draw/event_sets.h"

/* Short enough to feel immediate, and long enough for the counters to take their turns. */
#define FIRST_INTERVAL_NS (150 * NS_PER_MS)

static void want_merge(struct metric_set *metrics, const struct metric_set *more,
		       unsigned int sets_off)
{
	for (const struct metric_ref *item = more->items; item < more->items + more->count;
	     item++) {
		struct metric_ref *merged;

		if (set_stopping(sets_off, item->metric) >= 0)
			continue;
		merged = metric_set_add(metrics, item->metric, item->kinds);
		merged->group = item->group;
		merged->first |= item->first;
	}
}

static void pane_want(const struct pane *pane, const struct view_context *context,
		      struct metric_set *metrics)
{
	if (!pane->ops)
		return;
	view_add_metrics(context, metrics, pane->ops->globs, KINDS_FREE);
	if (pane->ops->add_metrics)
		pane->ops->add_metrics(pane->state, context, metrics);
}

/* These count on every screen, so that their history has no holes. */
static void want_headlines(const struct view_context *context, struct metric_set *metrics)
{
	const struct catalog *catalog = model_catalog(context->model);

	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (catalog_at(catalog, id)->always_on)
			metric_set_add(metrics, catalog_at(catalog, id), KINDS_FREE);
	view_add_metrics(context, metrics, "cpu.busy", KINDS_FREE);
}

static bool want_equal(const struct metric_set *a, const struct metric_set *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (a->items[i].metric->id != b->items[i].metric->id ||
		    a->items[i].first != b->items[i].first ||
		    a->items[i].kinds != b->items[i].kinds ||
		    a->items[i].group != b->items[i].group)
			return false;
	return true;
}

struct timing ui_timing(const struct ui *ui)
{
	return (struct timing){
		.interval_ns = ui->interval_ns,
		.first_ns = ui->interval_ns > FIRST_INTERVAL_NS ? FIRST_INTERVAL_NS : 0,
	};
}

struct metric_set ui_needed_metrics(struct ui *ui, const struct metric_set *extra, bool with_view)
{
	struct view_context context = ui_context(ui);
	struct metric_set all = { 0 };
	struct metric_set metrics = { 0 };

	want_headlines(&context, &all);
	if (with_view)
		pane_want(ui->pane, &context, &all);
	pane_want(&ui->overlay, &context, &all);
	want_merge(&all, extra, 0);
	/* A probe must have its counters all the time, and any event might compete for them. */
	if (!ui->probing.lookup)
		want_merge(&metrics, &all, ui->sets_off);
	metric_set_clear(&all);
	return metrics;
}

static void ask_for_procs(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	const struct pane *front = ui_front(ui);
	struct scan_request order = { .no_counters = ui->sets_off >> SET_CORES & 1 };
	bool seen = front->ops->request_scan && !context.past;

	if (seen)
		front->ops->request_scan(front->state, &context, &order);
	procs_request(ui->session.procs, seen ? &order : NULL);
}

void ui_update_metrics(struct ui *ui)
{
	struct metric_set metrics = ui_needed_metrics(ui, &ui->session.extra, true);

	if (!want_equal(&metrics, &ui->wanted) || ui->interval_ns != ui->asked_interval_ns)
		monitor_set_metrics(ui->session.monitor, &metrics, ui_timing(ui));
	timeline_note_metrics(ui->session.timeline, &metrics);
	metric_set_clear(&ui->wanted);
	ui->wanted = metrics;
	ui->asked_interval_ns = ui->interval_ns;
	ask_for_procs(ui);
}

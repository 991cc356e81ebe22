/* What the screen asks to have counted and scanned, and at what pace. */
#include "tui/ui.h"
#include "views/draw/event_sets.h"

/* Short enough to feel immediate, and long enough for the counters to take their turns. */
#define FIRST_INTERVAL_NS (150 * NS_PER_MS)

static void want_merge(struct want *want, const struct want *more, unsigned int sets_off)
{
	for (const struct wanted *item = more->items; item < more->items + more->count; item++) {
		struct wanted *merged;

		if (set_stopping(sets_off, item->metric) >= 0)
			continue;
		merged = want_add(want, item->metric, item->kinds);
		merged->group = item->group;
		merged->first |= item->first;
	}
}

static void pane_want(const struct pane *pane, const struct view_context *context,
		      struct want *want)
{
	if (!pane->ops)
		return;
	view_want(context, want, pane->ops->metrics, KINDS_FREE);
	if (pane->ops->want)
		pane->ops->want(pane->state, context, want);
}

/* These count on every screen, so that their history has no holes. */
static void want_headlines(const struct view_context *context, struct want *want)
{
	const struct catalog *catalog = model_catalog(context->model);

	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (catalog_at(catalog, id)->headline)
			want_add(want, catalog_at(catalog, id), KINDS_FREE);
	view_want(context, want, "cpu.busy", KINDS_FREE);
}

static bool want_equal(const struct want *a, const struct want *b)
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

struct pace ui_pace(const struct ui *ui)
{
	return (struct pace){
		.interval_ns = ui->interval_ns,
		.first_ns = ui->interval_ns > FIRST_INTERVAL_NS ? FIRST_INTERVAL_NS : 0,
	};
}

struct want ui_gather(struct ui *ui, const struct want *extra, bool with_view)
{
	struct view_context context = ui_context(ui);
	struct want all = { 0 };
	struct want want = { 0 };

	want_headlines(&context, &all);
	if (with_view)
		pane_want(ui->pane, &context, &all);
	pane_want(&ui->overlay, &context, &all);
	want_merge(&all, extra, 0);
	/* A probe must have its counters all the time, and any event might compete for them. */
	if (!ui->probing.lookup)
		want_merge(&want, &all, ui->sets_off);
	want_clear(&all);
	return want;
}

static void ask_for_procs(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	const struct pane *front = ui_front(ui);
	struct census_order order = { .no_counters = ui->sets_off >> SET_CORES & 1 };
	bool seen = front->ops->order && !context.past;

	if (seen)
		front->ops->order(front->state, &context, &order);
	procs_want(ui->source.procs, seen ? &order : NULL);
}

void ui_ask(struct ui *ui)
{
	struct want want = ui_gather(ui, &ui->source.extra, true);

	if (!want_equal(&want, &ui->wanted) || ui->interval_ns != ui->asked_interval_ns)
		monitor_want(ui->source.monitor, &want, ui_pace(ui));
	timeline_want(ui->source.timeline, &want);
	want_clear(&ui->wanted);
	ui->wanted = want;
	ui->asked_interval_ns = ui->interval_ns;
	ask_for_procs(ui);
}

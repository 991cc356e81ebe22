/* The event picker: search, tick, see the cost, apply. */
#include "tui/overlays/picker.h"

#include <string.h>

#include "backend/explain/uses.h"
#include "views/widgets/values.h"

const struct metric *picker_item_metric(const struct view_context *context,
					const struct picker_item *offer)
{
	const struct metric *metric =
		offer->metric ? offer->metric : view_metric(context, offer->name);

	return offer->metric || (metric && metric->origin == METRIC_EVENT) ? metric : NULL;
}

int picker_changes(const struct picker *picker, const struct view_context *context)
{
	int kept = 0;

	for (size_t i = 0; i < picker->draft.count; i++)
		kept += metric_set_has(context->extra, picker->draft.items[i].metric);
	return (int)(picker->draft.count + context->extra->count) - 2 * kept;
}

/* The CHA screen draws its own events; any other goes to the Events screen. */
static void find_newest(struct picker *picker, const struct view_context *context)
{
	bool on_cha = strcmp(context->view_name, "cha") == 0;

	picker->newest = NULL;
	for (size_t i = 0; i < picker->draft.count; i++)
		if (!metric_set_has(context->extra, picker->draft.items[i].metric))
			picker->newest = picker->draft.items[i].metric;
	picker->leaves_view =
		picker->newest && !(on_cha && picker->newest->kinds & KIND(PLACE_CHA));
}

/* The first PMU that the offer needs. */
static const struct pmu_family *family_of(const struct view_context *context,
					  const struct picker_item *offer)
{
	const struct metric *metric = picker_item_metric(context, offer);
	const struct pmu_family *family = NULL;
	struct uses uses = { 0 };

	if (offer->unavailable)
		return NULL;
	if (offer->event)
		return user_metrics_family(ui_of(context), offer->event);
	if (metric && !metric->unavailable)
		uses_add(&uses, metric);
	for (size_t i = 0; i < uses.event_count && !family; i++)
		family = user_metrics_family(ui_of(context), uses.events[i].event);
	uses_clear(&uses);
	return family;
}

static void work_out_cost(struct picker *picker, const struct view_context *context)
{
	if (!picker->family)
		return;
	picker->now = user_metrics_cost(ui_of(context), context->extra, true, picker->family);
	picker->after = user_metrics_cost(ui_of(context), &picker->draft, !picker->leaves_view,
					  picker->family);
}

/* The line to copy or check comes first, so that a long description cannot push it out. */
static void describe(struct text *text, const struct view_context *context,
		     const struct picker_item *offer)
{
	const struct events *events = catalog_events(model_catalog(context->model));
	const struct event *event = offer->event;
	const char *about = event ? event->about : offer->metric ? offer->metric->about : NULL;

	text->length = 0;
	if (offer->unavailable) {
		text_printf(text, "Unavailable: %s\n", offer->unavailable);
	} else if (event && !encoding_is_os(&event->encoding)) {
		text_add(text, "perf stat -a -e ");
		encoding_describe(events, &event->encoding, NULL, text);
		text_add(text, "\n");
	}
	text_add(text, offer->meaning);
	if (about && *about && strcmp(about, offer->meaning) != 0)
		text_printf(text, "\n%s", about);
	if (event && event->note)
		text_printf(text, "\n%s", event->note);
}

static void select_offer(struct picker *picker, const struct view_context *context, int index)
{
	const struct pmu_family *before = picker->family;
	const struct picker_item *offer;

	picker->cursor = int_clamp(index, 0, picker->offers.shown_count - 1);
	offer = picker_selection(picker);
	picker->family = offer && !ui_is_replay(ui_of(context)) ? family_of(context, offer) : NULL;
	if (offer)
		describe(&picker->detail, context, offer);
	if (picker->family != before)
		work_out_cost(picker, context);
}

static void match(struct picker *picker, const struct view_context *context)
{
	picker_items_match(&picker->offers, picker->query, picker->category);
	select_offer(picker, context, 0);
}

/* The list is made on opening, and again if Intel's files come in later. */
static bool picker_refresh(void *state, const struct view_context *context)
{
	struct picker *picker = state;
	bool opening = !picker->offers.shown;

	if (picker->complete)
		return false;
	picker->complete = user_metrics_load_all(ui_of(context));
	if (!opening && !picker->complete)
		return false;
	picker_items_list(&picker->offers, model_catalog(context->model), context->extra);
	if (opening)
		picker->category = category_of_view(context->view_name);
	if (!picker->offers.countable[picker->category])
		picker->category = CATEGORY_ALL;
	if (!picker->newest)
		metric_set_copy(&picker->draft, context->extra);
	match(picker, context);
	return false;
}

static const char *why_not(const struct view_context *context, const struct metric *metric)
{
	if (metric->unavailable)
		return metric->unavailable;
	if (ui_is_replay(ui_of(context)) && !model_counts(context->model, metric))
		return "it is not in this recording";
	return NULL;
}

static void toggle(struct picker *picker, const struct view_context *context)
{
	const struct picker_item *offer = picker_selection(picker);
	const struct metric *metric = offer ? offer->metric : NULL;
	struct error err;

	if (!offer)
		return;
	if (!metric && !(metric = user_metrics_event(ui_of(context), offer->name, &err))) {
		ui_message(ui_of(context), "%s", err.text);
	} else if (metric_set_has(&picker->draft, metric)) {
		metric_set_remove(&picker->draft, metric);
	} else if (why_not(context, metric)) {
		ui_message(ui_of(context), "Unavailable: %s.", why_not(context, metric));
	} else {
		metric_set_add(&picker->draft, metric, KINDS_FREE);
	}
	find_newest(picker, context);
	picker->family = NULL;
	select_offer(picker, context, picker->cursor);
}

/* Enter on a search's match, with nothing ticked, ticks it: the cost shows before it counts. */
static void apply(struct picker *picker, const struct view_context *context)
{
	const struct picker_item *offer = picker_selection(picker);
	const char *view = picker->leaves_view ? "events" : "cha";
	const struct metric *newest = picker->newest;

	if (picker_changes(picker, context) > 0) {
		user_metrics_apply(ui_of(context), &picker->draft);
	} else if (*picker->query && offer &&
		   !metric_set_has(&picker->draft, picker_item_metric(context, offer))) {
		toggle(picker, context);
		return;
	}
	ui_close_overlay(ui_of(context));
	if (newest)
		ui_go(ui_of(context), view, (struct focus){ .metric = newest->name });
}

static void step_category(struct picker *picker, int step)
{
	do
		picker->category = (picker->category + CATEGORIES + step) % CATEGORIES;
	while (!picker->offers.countable[picker->category]);
}

/* True if the list must be matched again. */
static bool narrow_list(struct picker *picker, struct input input)
{
	if (input.action != ACTION_FOLD &&
	    key_edit(input.key, picker->query, sizeof(picker->query)))
		return true;
	if (input.action == ACTION_CLEAR_TEXT)
		*picker->query = '\0';
	else if (input.action == ACTION_COLUMN)
		picker->category = input.argument;
	else if (input.action == ACTION_NEXT_VIEW || input.action == ACTION_RIGHT)
		step_category(picker, 1);
	else if (input.action == ACTION_PREVIOUS_VIEW || input.action == ACTION_LEFT)
		step_category(picker, -1);
	else
		return false;
	return true;
}

static bool picker_act(void *state, const struct view_context *context, struct input input)
{
	struct picker *picker = state;
	int step = scroll_step(input.action, picker->page, picker->offers.shown_count);

	if (narrow_list(picker, input))
		match(picker, context);
	else if (input.action == ACTION_FOLD ||
		 (input.action == ACTION_SELECT && input.argument == picker->cursor))
		toggle(picker, context);
	else if (input.action == ACTION_SELECT)
		select_offer(picker, context, input.argument);
	else if (input.action == ACTION_OPEN)
		apply(picker, context);
	else if (step)
		select_offer(picker, context, picker->cursor + step);
	else
		return false;
	return true;
}

static void picker_clear(void *state)
{
	struct picker *picker = state;

	picker_items_clear(&picker->offers);
	metric_set_clear(&picker->draft);
	text_clear(&picker->detail);
}

static const struct hint hints[] = {
	{ ACTION_FOLD, "Toggle" },    { ACTION_OPEN, "Apply" },	      { ACTION_BACK, "Cancel" },
	{ ACTION_NEXT_VIEW, "Unit" }, { ACTION_CLEAR_TEXT, "Clear" }, { 0 },
};

const struct view_ops picker_overlay = {
	.name = "picker",
	.title = "Choose events",
	.opened_by = ACTION_PICK,
	.state_size = sizeof(struct picker),
	.hints = hints,
	.refresh = picker_refresh,
	.draw = picker_draw,
	.act = picker_act,
	.clear = picker_clear,
};

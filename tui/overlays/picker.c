/* The event picker (F9) searches events, shows what counting them costs, and applies a choice. */
#include "tui/overlays/picker.h"

#include <string.h>

#include "backend/explain/uses.h"
#include "views/widgets/values.h"

const struct metric *picker_item_metric(const struct view_context *context,
					const struct picker_item *item)
{
	const struct metric *metric =
		item->metric ? item->metric : view_metric(context, item->name);

	return item->metric || (metric && metric->origin == METRIC_EVENT) ? metric : NULL;
}

int picker_changes(const struct picker *picker, const struct view_context *context)
{
	int kept = 0;

	for (size_t i = 0; i < picker->draft.count; i++)
		kept += metric_set_has(context->extra, picker->draft.items[i].metric);
	return (int)(picker->draft.count + context->extra->count) - 2 * kept;
}

/* Finds the last metric added. The CHA view shows CHA events; the Events view shows the rest. */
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

/* Returns the first PMU family that counting the item needs, or NULL if it needs none. */
static const struct pmu_family *family_of(const struct view_context *context,
					  const struct picker_item *item)
{
	const struct metric *metric = picker_item_metric(context, item);
	const struct pmu_family *family = NULL;
	struct uses uses = { 0 };

	if (item->unavailable)
		return NULL;
	if (item->event)
		return user_metrics_family(ui_of(context), item->event);
	if (metric && !metric->unavailable)
		uses_add(&uses, metric);
	for (size_t i = 0; i < uses.event_count && !family; i++)
		family = user_metrics_family(ui_of(context), uses.events[i].event);
	uses_clear(&uses);
	return family;
}

/* The perf command comes first, so that a long description cannot push it out of view. */
static void describe(struct text *text, const struct view_context *context,
		     const struct picker_item *item)
{
	const struct events *events = catalog_events(model_catalog(context->model));
	const struct event *event = item->event;
	const char *about = event ? event->about : item->metric ? item->metric->about : NULL;

	text->length = 0;
	if (item->unavailable) {
		text_printf(text, "Unavailable: %s\n", item->unavailable);
	} else if (event && !encoding_is_os(&event->encoding)) {
		text_add(text, "perf stat -a -e ");
		encoding_describe(events, &event->encoding, NULL, text);
		text_add(text, "\n");
	}
	text_add(text, item->meaning);
	if (about && *about && strcmp(about, item->meaning) != 0)
		text_printf(text, "\n%s", about);
	if (event && event->note)
		text_printf(text, "\n%s", event->note);
}

static void select_item(struct picker *picker, const struct view_context *context, int index)
{
	const struct pmu_family *before = picker->family;
	const struct picker_item *item;

	picker->cursor = int_clamp(index, 0, picker->list.shown_count - 1);
	item = picker_selection(picker);
	picker->family = item && !ui_is_replay(ui_of(context)) ? family_of(context, item) : NULL;
	if (item)
		describe(&picker->detail, context, item);
	if (!picker->family || picker->family == before)
		return;
	picker->now = user_metrics_cost(ui_of(context), context->extra, true, picker->family);
	picker->after = user_metrics_cost(ui_of(context), &picker->draft, !picker->leaves_view,
					  picker->family);
}

static void match(struct picker *picker, const struct view_context *context)
{
	picker_items_match(&picker->list, picker->query, picker->category);
	select_item(picker, context, 0);
}

/* The list is built when the picker opens, and again when Intel's event files have been read. */
static bool picker_refresh(void *state, const struct view_context *context)
{
	struct picker *picker = state;
	struct external_events *external = ui_of(context)->session.monitor->external;
	bool opening = !picker->list.shown;

	if (picker->complete)
		return false;
	picker->complete = external_events_start(external) < 0;
	if (picker->complete)
		external_events_add_all(external);
	if (!opening && !picker->complete)
		return false;
	picker_items_list(&picker->list, model_catalog(context->model), context->extra);
	if (opening)
		picker->category = category_of_view(context->view_name);
	if (!picker->list.countable[picker->category])
		picker->category = CATEGORY_ALL;
	if (!picker->newest)
		metric_set_copy(&picker->draft, context->extra);
	match(picker, context);
	return false;
}

static void toggle(struct picker *picker, const struct view_context *context)
{
	const struct picker_item *item = picker_selection(picker);
	const struct metric *metric = item ? item->metric : NULL;
	struct error err;

	if (!item)
		return;
	if (!metric && !(metric = user_metrics_event(ui_of(context), item->name, &err))) {
		ui_message(ui_of(context), "%s", err.text);
	} else if (metric_set_has(&picker->draft, metric)) {
		metric_set_remove(&picker->draft, metric);
	} else if (metric->unavailable) {
		ui_message(ui_of(context), "Unavailable: %s.", metric->unavailable);
	} else if (ui_is_replay(ui_of(context)) && !model_counts(context->model, metric)) {
		ui_message(ui_of(context), "Unavailable: it is not in this recording.");
	} else {
		metric_set_add(&picker->draft, metric, KINDS_FREE);
	}
	find_newest(picker, context);
	picker->family = NULL;
	select_item(picker, context, picker->cursor);
}

/* If nothing is ticked, Enter first ticks the match, so that the user sees its cost. */
static void apply(struct picker *picker, const struct view_context *context)
{
	const struct picker_item *item = picker_selection(picker);
	const char *view = picker->leaves_view ? "events" : "cha";
	const struct metric *newest = picker->newest;

	if (picker_changes(picker, context) > 0) {
		user_metrics_apply(ui_of(context), &picker->draft);
	} else if (*picker->query && item &&
		   !metric_set_has(&picker->draft, picker_item_metric(context, item))) {
		toggle(picker, context);
		return;
	}
	ui_set_overlay(ui_of(context), NULL);
	if (newest)
		ui_go(ui_of(context), view, (struct focus){ .metric = newest->name });
}

static void step_category(struct picker *picker, int step)
{
	do
		picker->category = (picker->category + CATEGORIES + step) % CATEGORIES;
	while (!picker->list.countable[picker->category]);
}

/* Handles typing and category keys. Returns true if the search must run again. */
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
	int step = scroll_step(input.action, picker->page, picker->list.shown_count);

	if (narrow_list(picker, input))
		match(picker, context);
	else if (input.action == ACTION_FOLD ||
		 (input.action == ACTION_SELECT && input.argument == picker->cursor))
		toggle(picker, context);
	else if (input.action == ACTION_SELECT)
		select_item(picker, context, input.argument);
	else if (input.action == ACTION_OPEN)
		apply(picker, context);
	else if (step)
		select_item(picker, context, picker->cursor + step);
	else
		return false;
	return true;
}

static void picker_clear(void *state)
{
	struct picker *picker = state;

	picker_items_clear(&picker->list);
	metric_set_clear(&picker->draft);
	text_clear(&picker->detail);
}

static const struct hint hints[] = {
	{ ACTION_FOLD, "Toggle" },	  { ACTION_OPEN, "Apply" },	  { ACTION_BACK, "Cancel" },
	{ ACTION_NEXT_VIEW, "Category" }, { ACTION_CLEAR_TEXT, "Clear" }, { 0 },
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

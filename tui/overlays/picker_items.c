/* This file lists the events and metrics for the picker, and searches them by category. */
#include "tui/overlays/picker.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	const char *families; /* name prefixes of the PMU families */
	const char *views;
} categories[CATEGORIES] = {
	[CATEGORY_ALL] = { "All", "", "" },
	[CATEGORY_CHA] = { "CHA", "uncore_cha uncore_cbox", "cha" },
	[CATEGORY_IMC] = { "IMC", "uncore_imc", "memory" },
	[CATEGORY_IIO] = { "IIO", "uncore_iio uncore_irp dmar", "io" },
	[CATEGORY_UPI] = { "UPI", "uncore_upi uncore_qpi", "links" },
	[CATEGORY_CORE] = { "Core", "cpu", "topdown cores procs" },
	[CATEGORY_KERNEL] = { "Kernel", "software tracepoint os.", "" },
	[CATEGORY_OTHER] = { "Other", "", "" },
	[CATEGORY_METRICS] = { "Metrics", "", "" },
};

const char *category_name(enum category category)
{
	return categories[category].name;
}

enum category category_of_view(const char *view)
{
	for (enum category category = 0; category < CATEGORIES; category++)
		if (has_word(categories[category].views, view))
			return category;
	return CATEGORY_ALL;
}

static enum category category_of_event(const struct event *event)
{
	char start[32];

	for (enum category category = 0; category < CATEGORIES; category++)
		for (const char *list = categories[category].families;
		     next_word(&list, start, sizeof(start));)
			if (after_prefix(event->encoding.family, start))
				return category;
	return CATEGORY_OTHER;
}

static void add(struct picker_items *list, struct picker_item item)
{
	*APPEND(list->items, list->count) = item;
	search_add(&list->search, item.name, item.meaning);
	list->totals[item.category]++;
	list->countable[item.category] |= !item.unavailable;
}

static void add_metric(struct picker_items *list, const struct metric *metric)
{
	bool is_event = metric->origin == METRIC_EVENT;
	const struct event *event =
		is_event && !metric->unavailable ? metric->operands->event : NULL;

	if (metric_is_listed(metric))
		add(list, (struct picker_item){ metric->name, metric->meaning, metric->unavailable,
						event, metric,
						event	   ? category_of_event(event)
						: is_event ? CATEGORY_OTHER
							   : CATEGORY_METRICS });
}

void picker_items_list(struct picker_items *list, const struct catalog *catalog,
		       const struct metric_set *chosen)
{
	const struct events *events = catalog_events(catalog);

	picker_items_clear(list);
	for (size_t i = 0; i < chosen->count; i++)
		add_metric(list, chosen->items[i].metric);
	for (size_t i = 0; i < events_count(events); i++) {
		const struct event *event = events_at(events, i);

		if (!metric_set_has(chosen, catalog_metric(catalog, event->name)))
			add(list,
			    (struct picker_item){ event->name, event->meaning, event->unavailable,
						  event, NULL, category_of_event(event) });
	}
	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (metric->origin != METRIC_EVENT && !metric_set_has(chosen, metric))
			add_metric(list, metric);
	}
	list->totals[CATEGORY_ALL] = (int)list->count;
	list->countable[CATEGORY_ALL] = true;
	list->shown = xcalloc(list->count + 1, sizeof(*list->shown));
}

/* Unavailable items come last, except one whose full name was typed, so that its reason shows. */
static void show_matches(struct picker_items *list, const char *query, enum category category)
{
	list->category = category;
	list->shown_count = 0;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < list->search.match_count; i++) {
			const struct picker_item *item = &list->items[list->search.matches[i]];
			bool late = item->unavailable && strcasecmp(item->name, query) != 0;

			if (late == pass &&
			    (category == CATEGORY_ALL || item->category == category))
				list->shown[list->shown_count++] = item;
		}
	}
}

void picker_items_match(struct picker_items *list, const char *query, enum category category)
{
	search_run(&list->search, query);
	show_matches(list, query, category);
	if (list->shown_count == 0)
		show_matches(list, query, CATEGORY_ALL);
	if (list->shown_count > 0 || !strpbrk(query, "/:"))
		return;
	list->typed =
		(struct picker_item){ .name = query, .meaning = "As typed, in perf's syntax" };
	list->shown[list->shown_count++] = &list->typed;
}

void picker_items_clear(struct picker_items *list)
{
	search_clear(&list->search);
	free(list->items);
	free(list->shown);
	*list = (struct picker_items){ 0 };
}

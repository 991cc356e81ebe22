#include "tui/overlays/picker_items.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	const char *families; /* what their names start with */
	const char *views;
} shelves[CATEGORIES] = {
	[CATEGORY_ALL] = { "All", "", "" },
	[CATEGORY_CHA] = { "CHA", "uncore_cha uncore_cbox", "cha" },
	[CATEGORY_IMC] = { "IMC", "uncore_imc", "memory" },
	[CATEGORY_IIO] = { "IIO", "uncore_iio uncore_irp dmar", "io" },
	[CATEGORY_UPI] = { "UPI", "uncore_upi uncore_qpi", "links" },
	[CATEGORY_CORE] = { "Core", "cpu", "topdown cores procs" },
	[CATEGORY_KERNEL] = { "Kernel", "software os.", "" },
	[CATEGORY_OTHER] = { "Other", "", "" },
	[CATEGORY_METRICS] = { "Metrics", "", "" },
};

const char *category_name(enum category category)
{
	return shelves[category].name;
}

enum category category_of_view(const char *view)
{
	for (enum category category = 0; category < CATEGORIES; category++)
		if (has_word(shelves[category].views, view))
			return category;
	return CATEGORY_ALL;
}

static enum category category_of_event(const struct event *event)
{
	char start[32];

	for (enum category category = 0; category < CATEGORIES; category++)
		for (const char *list = shelves[category].families;
		     next_word(&list, start, sizeof(start));)
			if (after_prefix(event->encoding.family, start))
				return category;
	return CATEGORY_OTHER;
}

static void add(struct picker_items *offers, struct picker_item offer)
{
	*APPEND(offers->items, offers->count) = offer;
	search_add(&offers->search, offer.name, offer.meaning);
	offers->stock[offer.category]++;
	offers->countable[offer.category] |= !offer.unavailable;
}

static void add_metric(struct picker_items *offers, const struct metric *metric)
{
	bool is_event = metric->origin == METRIC_EVENT;
	const struct event *event =
		is_event && !metric->unavailable ? metric->operands->event : NULL;

	if (metric_is_listed(metric))
		add(offers, (struct picker_item){ metric->name, metric->meaning,
						  metric->unavailable, event, metric,
						  event	     ? category_of_event(event)
						  : is_event ? CATEGORY_OTHER
							     : CATEGORY_METRICS });
}

void picker_items_list(struct picker_items *offers, const struct catalog *catalog,
		       const struct metric_set *chosen)
{
	const struct events *events = catalog_events(catalog);

	picker_items_clear(offers);
	for (size_t i = 0; i < chosen->count; i++)
		add_metric(offers, chosen->items[i].metric);
	for (size_t i = 0; i < events_count(events); i++) {
		const struct event *event = events_at(events, i);

		if (!metric_set_has(chosen, catalog_metric(catalog, event->name)))
			add(offers,
			    (struct picker_item){ event->name, event->meaning, event->unavailable,
						  event, NULL, category_of_event(event) });
	}
	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (metric->origin != METRIC_EVENT && !metric_set_has(chosen, metric))
			add_metric(offers, metric);
	}
	offers->stock[CATEGORY_ALL] = (int)offers->count;
	offers->countable[CATEGORY_ALL] = true;
	offers->shown = xcalloc(offers->count + 1, sizeof(*offers->shown));
}

/* One asked for by its whole name leads even if unavailable: the reason is the news. */
static void show_matches(struct picker_items *offers, const char *query, enum category category)
{
	offers->category = category;
	offers->shown_count = 0;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < offers->search.match_count; i++) {
			const struct picker_item *offer = &offers->items[offers->search.matches[i]];
			bool late = offer->unavailable && strcasecmp(offer->name, query) != 0;

			if (late == pass &&
			    (category == CATEGORY_ALL || offer->category == category))
				offers->shown[offers->shown_count++] = offer;
		}
	}
}

void picker_items_match(struct picker_items *offers, const char *query, enum category category)
{
	search_run(&offers->search, query);
	show_matches(offers, query, category);
	if (offers->shown_count == 0)
		show_matches(offers, query, CATEGORY_ALL);
	if (offers->shown_count > 0 || !strpbrk(query, "/:"))
		return;
	offers->typed =
		(struct picker_item){ .name = query, .meaning = "As typed, in perf's syntax" };
	offers->shown[offers->shown_count++] = &offers->typed;
}

void picker_items_clear(struct picker_items *offers)
{
	search_clear(&offers->search);
	free(offers->items);
	free(offers->shown);
	*offers = (struct picker_items){ 0 };
}

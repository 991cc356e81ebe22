#include "tui/overlays/picker_items.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	const char *families; /* what their names start with */
	const char *views;
} shelves[SHELVES] = {
	[SHELF_ALL] = { "All", "", "" },
	[SHELF_CHA] = { "CHA", "uncore_cha uncore_cbox", "cha" },
	[SHELF_IMC] = { "IMC", "uncore_imc", "memory" },
	[SHELF_IIO] = { "IIO", "uncore_iio uncore_irp dmar", "io" },
	[SHELF_UPI] = { "UPI", "uncore_upi uncore_qpi", "links" },
	[SHELF_CORE] = { "Core", "cpu", "topdown cores procs" },
	[SHELF_KERNEL] = { "Kernel", "software os.", "" },
	[SHELF_OTHER] = { "Other", "", "" },
	[SHELF_METRICS] = { "Metrics", "", "" },
};

const char *shelf_name(enum shelf shelf)
{
	return shelves[shelf].name;
}

enum shelf shelf_of_view(const char *view)
{
	for (enum shelf shelf = 0; shelf < SHELVES; shelf++)
		if (has_word(shelves[shelf].views, view))
			return shelf;
	return SHELF_ALL;
}

static enum shelf shelf_of_event(const struct event *event)
{
	char start[32];

	for (enum shelf shelf = 0; shelf < SHELVES; shelf++)
		for (const char *list = shelves[shelf].families;
		     next_word(&list, start, sizeof(start));)
			if (after_prefix(event->encoding.family, start))
				return shelf;
	return SHELF_OTHER;
}

static void add(struct offers *offers, struct offer offer)
{
	*APPEND(offers->items, offers->count) = offer;
	search_add(&offers->search, offer.name, offer.meaning);
	offers->stock[offer.shelf]++;
	offers->countable[offer.shelf] |= !offer.unavailable;
}

static void add_metric(struct offers *offers, const struct metric *metric)
{
	bool is_event = metric->origin == METRIC_EVENT;
	const struct event *event =
		is_event && !metric->unavailable ? metric->operands->event : NULL;

	if (metric_is_listed(metric))
		add(offers, (struct offer){ metric->name, metric->meaning, metric->unavailable,
					    event, metric,
					    event      ? shelf_of_event(event)
					    : is_event ? SHELF_OTHER
						       : SHELF_METRICS });
}

void offers_list(struct offers *offers, const struct catalog *catalog, const struct want *chosen)
{
	const struct events *events = catalog_events(catalog);

	offers_clear(offers);
	for (size_t i = 0; i < chosen->count; i++)
		add_metric(offers, chosen->items[i].metric);
	for (size_t i = 0; i < events_count(events); i++) {
		const struct event *event = events_at(events, i);

		if (!want_has(chosen, catalog_metric(catalog, event->name)))
			add(offers, (struct offer){ event->name, event->meaning, event->unavailable,
						    event, NULL, shelf_of_event(event) });
	}
	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (metric->origin != METRIC_EVENT && !want_has(chosen, metric))
			add_metric(offers, metric);
	}
	offers->stock[SHELF_ALL] = (int)offers->count;
	offers->countable[SHELF_ALL] = true;
	offers->shown = xcalloc(offers->count + 1, sizeof(*offers->shown));
}

/* One asked for by its whole name leads even if unavailable: the reason is the news. */
static void show_matches(struct offers *offers, const char *query, enum shelf shelf)
{
	offers->shelf = shelf;
	offers->shown_count = 0;
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < offers->search.match_count; i++) {
			const struct offer *offer = &offers->items[offers->search.matches[i]];
			bool late = offer->unavailable && strcasecmp(offer->name, query) != 0;

			if (late == pass && (shelf == SHELF_ALL || offer->shelf == shelf))
				offers->shown[offers->shown_count++] = offer;
		}
	}
}

void offers_match(struct offers *offers, const char *query, enum shelf shelf)
{
	search_run(&offers->search, query);
	show_matches(offers, query, shelf);
	if (offers->shown_count == 0)
		show_matches(offers, query, SHELF_ALL);
	if (offers->shown_count > 0 || !strpbrk(query, "/:"))
		return;
	offers->typed = (struct offer){ .name = query, .meaning = "As typed, in perf's syntax" };
	offers->shown[offers->shown_count++] = &offers->typed;
}

void offers_clear(struct offers *offers)
{
	search_clear(&offers->search);
	free(offers->items);
	free(offers->shown);
	*offers = (struct offers){ 0 };
}

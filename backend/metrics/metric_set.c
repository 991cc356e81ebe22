#include "backend/metrics/metric_set.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"

static struct wanted *find(const struct want *want, const struct metric *metric)
{
	for (size_t i = 0; metric && i < want->count; i++)
		if (want->items[i].metric->id == metric->id)
			return &want->items[i];
	return NULL;
}

struct wanted *want_add(struct want *want, const struct metric *metric, unsigned int kinds)
{
	struct wanted *wanted = find(want, metric);

	if (!wanted)
		wanted = APPEND(want->items, want->count);
	wanted->metric = metric;
	wanted->kinds |= kinds;
	return wanted;
}

static int add_glob(struct want *want, const struct catalog *catalog, const char *glob,
		    unsigned int kinds, struct error *err)
{
	struct suggestion suggestion = { .typed = glob };
	bool only_wildcards = !glob[strspn(glob, "*?.")];
	size_t literal = strcspn(glob, "*?[\\"); /* compared first, as fnmatch() is slow in UTF-8 */
	bool found = false;

	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (strncasecmp(glob, metric->name, literal) != 0 || !metric_is_listed(metric) ||
		    (only_wildcards && metric->origin == METRIC_INTEL) ||
		    fnmatch(glob, metric->name, FNM_CASEFOLD) != 0)
			continue;
		want_add(want, metric, kinds);
		found = true;
	}
	if (found)
		return 0;
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (metric_is_listed(catalog_at(catalog, id)))
			suggest_offer(&suggestion, catalog_at(catalog, id)->name);
	return suggest_error(&suggestion, "metric", err);
}

int want_add_globs(struct want *want, const struct catalog *catalog, const char *globs,
		   unsigned int kinds, struct error *err)
{
	char glob[256];

	while (next_word(&globs, glob, sizeof(glob)))
		if (add_glob(want, catalog, glob, kinds, err) < 0)
			return -EINVAL;
	return 0;
}

bool want_has(const struct want *want, const struct metric *metric)
{
	return find(want, metric);
}

void want_remove(struct want *want, const struct metric *metric)
{
	struct wanted *gone = find(want, metric);

	if (gone)
		memmove(gone, gone + 1,
			(size_t)(want->items + --want->count - gone) * sizeof(*gone));
}

void want_copy(struct want *to, const struct want *from)
{
	want_clear(to);
	for (size_t i = 0; i < from->count; i++)
		*APPEND(to->items, to->count) = from->items[i];
}

void want_clear(struct want *want)
{
	free(want->items);
	*want = (struct want){ 0 };
}

struct builder {
	struct request *request;
	/* The kinds that each metric has been added for, without and with `cpus_only`. */
	unsigned int (*done)[2];
	bool follows_tasks;
};

/* The need, from `first` on, that an event can share: each os_counter's name is a family. */
static struct need *need_for(struct request *request, size_t first, const struct encoding *encoding)
{
	for (struct need *need = request->needs + first;
	     need < request->needs + request->need_count; need++) {
		const struct encoding *other = &request->events[need->events[0]];

		if (other->box == encoding->box && strcmp(other->family, encoding->family) == 0)
			return need;
	}
	return APPEND(request->needs, request->need_count);
}

static void add_events(struct request *request, size_t first_need, const struct metric *metric,
		       unsigned int kinds)
{
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		struct encoding encoding;
		struct need *need;

		if (!metric->operands[i].event)
			continue;
		encoding = operand_encoding(&metric->operands[i]);
		need = need_for(request, first_need, &encoding);
		need->kinds |= kinds;
		need->headline = metric->headline && encoding.box != BOX_ONE_A_SOCKET;
		need->long_turn = metric->long_turn;
		request_add(request, need, &encoding);
	}
}

/* Whether it is worked out per CPU or per core from their counters, which a task does not have. */
static bool needs_cpus(const struct metric *metric)
{
	bool per_cpu = metric->add_up == PLACE_CPU || metric->add_up == PLACE_CORE;

	for (size_t i = 0; !(metric->kinds & KIND(PLACE_TASK)) && i < metric->formula->input_count;
	     i++) {
		const struct operand *operand = &metric->operands[i];

		if (operand->metric ? needs_cpus(operand->metric)
				    : per_cpu && operand->event &&
					      !encoding_is_os(&operand->event->encoding))
			return true;
	}
	return false;
}

static void add_metric(struct builder *builder, const struct metric *metric, unsigned int kinds,
		       bool cpus_only)
{
	struct request *request = builder->request;
	size_t first = request->need_count;

	if (metric->unavailable)
		return;
	cpus_only |= builder->follows_tasks && needs_cpus(metric);
	kinds = (kinds & metric->kinds) | KIND(PLACE_SYSTEM) | KIND(metric->add_up);
	if ((builder->done[metric->id][cpus_only] & kinds) == kinds)
		return;
	builder->done[metric->id][cpus_only] |= kinds;
	add_events(request, first, metric, kinds);
	for (size_t i = first; i < request->need_count; i++)
		request->needs[i].cpus_only = cpus_only;
	for (size_t i = 0; i < metric->formula->input_count; i++)
		if (metric->operands[i].metric)
			add_metric(builder, metric->operands[i].metric, kinds, cpus_only);
	if (metric->check)
		add_metric(builder, metric->check, kinds, cpus_only);
}

static void add_spare(struct request *request, const struct catalog *catalog, const char *name,
		      bool one_per_socket)
{
	struct error err;
	const struct event *event = name ? events_find(catalog_events(catalog), name, &err) : NULL;
	struct encoding encoding;
	struct need *need;

	if (!event || event->unavailable)
		return;
	encoding = event->encoding;
	if (one_per_socket)
		encoding.box = BOX_ONE_A_SOCKET;
	need = APPEND(request->needs, request->need_count);
	need->spare = true;
	request_add(request, need, &encoding);
}

static bool counts_boxes_of(const struct request *request, const struct pmu_family *family)
{
	for (size_t i = 0; i < request->event_count; i++)
		if (request->events[i].box != BOX_ONE_A_SOCKET &&
		    strcmp(request->events[i].family, family->name) == 0)
			return true;
	return false;
}

/* Where descriptors run short, what was named outright comes before what a glob brought. */
static void put_named_events_first(struct request *request, const struct want *want)
{
	for (const struct wanted *item = want->items; item < want->items + want->count; item++) {
		struct encoding encoding;

		if (!item->first || item->metric->unavailable)
			continue;
		encoding = operand_encoding(item->metric->operands);
		request_event(request, &encoding);
	}
}

struct request *want_request(const struct want *want, const struct catalog *catalog,
			     const struct platform *platform, const struct machine *machine)
{
	struct request *request = xcalloc(1, sizeof(*request));
	struct builder builder = { request, xcalloc(catalog_count(catalog), sizeof(*builder.done)),
				   machine->task_count > 0 };
	size_t first_of_group = 0;

	put_named_events_first(request, want);
	for (const struct wanted *item = want->items; item < want->items + want->count; item++) {
		if (item == want->items || item[-1].group != item->group)
			first_of_group = request->need_count;
		if (item->group > 0 && !item->metric->unavailable)
			add_events(request, first_of_group, item->metric, KIND(PLACE_SYSTEM));
		else
			add_metric(&builder, item->metric, item->kinds, false);
	}
	/* These tell a dead or empty box from an idle one. */
	for (size_t i = 0; i < machine->family_count; i++) {
		const struct unit *unit = platform_unit(platform, &machine->families[i]);

		if (counts_boxes_of(request, &machine->families[i])) {
			add_spare(request, catalog, unit->clock, false);
			add_spare(request, catalog, unit->traffic, false);
			add_spare(request, catalog, unit->socket_clock, true);
		}
	}
	free(builder.done);
	return request;
}

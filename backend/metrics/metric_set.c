#include "backend/metrics/metric_set.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/plan/spread.h"

static struct metric_ref *find(const struct metric_set *metrics, const struct metric *metric)
{
	for (size_t i = 0; metric && i < metrics->count; i++)
		if (metrics->items[i].metric->id == metric->id)
			return &metrics->items[i];
	return NULL;
}

struct metric_ref *metric_set_add(struct metric_set *metrics, const struct metric *metric,
				  unsigned int kinds)
{
	struct metric_ref *item = find(metrics, metric);

	if (!item)
		item = APPEND(metrics->items, metrics->count);
	item->metric = metric;
	item->kinds |= kinds;
	return item;
}

static int add_glob(struct metric_set *metrics, const struct catalog *catalog, const char *glob,
		    bool if_present, unsigned int kinds, struct error *err)
{
	struct suggestion suggestion = { .typed = glob };
	bool only_wildcards = !glob[strspn(glob, "*?.")];
	size_t literal =
		strcspn(glob, "*?[\\"); /* A prefix test avoids fnmatch(), slow in UTF-8. */
	bool found = false;

	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (strncasecmp(glob, metric->name, literal) != 0 || !metric_is_listed(metric) ||
		    (only_wildcards && metric->origin == METRIC_INTEL) ||
		    fnmatch(glob, metric->name, FNM_CASEFOLD) != 0)
			continue;
		if (!if_present || !metric->unavailable)
			metric_set_add(metrics, metric, kinds);
		found = true;
	}
	if (found)
		return 0;
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (metric_is_listed(catalog_at(catalog, id)))
			suggest_add_candidate(&suggestion, catalog_at(catalog, id)->name);
	return suggest_error(&suggestion, "metric", err);
}

int metric_set_add_globs(struct metric_set *metrics, const struct catalog *catalog,
			 const char *globs, unsigned int kinds, struct error *err)
{
	char glob[256];

	while (next_word(&globs, glob, sizeof(glob))) {
		bool if_present = *glob == '+';

		if (add_glob(metrics, catalog, glob + if_present, if_present, kinds, err) < 0)
			return ERROR_USAGE;
	}
	return 0;
}

bool metric_set_has(const struct metric_set *metrics, const struct metric *metric)
{
	return find(metrics, metric);
}

void metric_set_remove(struct metric_set *metrics, const struct metric *metric)
{
	struct metric_ref *gone = find(metrics, metric);

	if (gone)
		memmove(gone, gone + 1,
			(size_t)(metrics->items + --metrics->count - gone) * sizeof(*gone));
}

void metric_set_copy(struct metric_set *to, const struct metric_set *from)
{
	metric_set_clear(to);
	for (size_t i = 0; i < from->count; i++)
		*APPEND(to->items, to->count) = from->items[i];
}

void metric_set_clear(struct metric_set *metrics)
{
	free(metrics->items);
	*metrics = (struct metric_set){ 0 };
}

struct request_builder {
	struct request *request;
	/* The kinds that each metric has been added for, without and with `cpus_only`. */
	unsigned int (*done)[2];
	bool has_targets;
};

/* Returns the group, from `first` on, that has this event's family and box, or else a new one. */
static struct event_group *group_for(struct request *request, size_t first,
				     const struct encoding *encoding)
{
	for (struct event_group *group = request->groups + first;
	     group < request->groups + request->group_count; group++) {
		const struct encoding *other = &request->events[group->events[0]];

		if (other->box == encoding->box && strcmp(other->family, encoding->family) == 0)
			return group;
	}
	return APPEND(request->groups, request->group_count);
}

static void add_events(struct request *request, size_t first_group, const struct metric *metric,
		       unsigned int kinds)
{
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		struct encoding encoding;
		struct event_group *group;

		if (!metric->operands[i].event)
			continue;
		encoding = operand_encoding(&metric->operands[i]);
		group = group_for(request, first_group, &encoding);
		group->kinds |= kinds;
		group->always_on = metric->always_on && encoding.box != BOX_ONE_PER_SOCKET;
		group->extra_time = metric->extra_time;
		request_add(request, group, &encoding);
	}
}

/* Returns true if the metric is computed from per-CPU or per-core counts, which a task lacks. */
static bool needs_cpus(const struct metric *metric)
{
	bool per_cpu = metric->add_up == PLACE_CPU || metric->add_up == PLACE_CORE;

	for (size_t i = 0;
	     !(metric->kinds & KIND(PLACE_TARGET)) && i < metric->formula->input_count; i++) {
		const struct operand *operand = &metric->operands[i];

		if (operand->metric ? needs_cpus(operand->metric)
				    : per_cpu && operand->event &&
					      !encoding_is_os(&operand->event->encoding))
			return true;
	}
	return false;
}

static void add_metric(struct request_builder *builder, const struct metric *metric,
		       unsigned int kinds, bool cpus_only)
{
	struct request *request = builder->request;
	size_t first = request->group_count;

	if (metric->unavailable)
		return;
	cpus_only |= builder->has_targets && needs_cpus(metric);
	kinds = (kinds & metric->kinds) | KIND(PLACE_SYSTEM) | KIND(metric->add_up);
	if ((builder->done[metric->id][cpus_only] & kinds) == kinds)
		return;
	builder->done[metric->id][cpus_only] |= kinds;
	add_events(request, first, metric, kinds);
	for (size_t i = first; i < request->group_count; i++)
		request->groups[i].cpus_only = cpus_only;
	for (size_t i = 0; i < metric->formula->input_count; i++)
		if (metric->operands[i].metric)
			add_metric(builder, metric->operands[i].metric, kinds, cpus_only);
	if (metric->check)
		add_metric(builder, metric->check, kinds, cpus_only);
}

/* Adds a metric's events to `need`, with those of the metrics that its formula uses. */
static void add_need(struct request *request, struct event_group *need, const struct metric *metric)
{
	for (size_t i = 0; !metric->unavailable && i < metric->formula->input_count; i++) {
		const struct operand *operand = &metric->operands[i];

		if (operand->metric) {
			add_need(request, need, operand->metric);
		} else if (operand->event) {
			struct encoding encoding = operand_encoding(operand);

			request_add(request, need, &encoding);
		}
	}
}

static void add_optional(struct request *request, const struct catalog *catalog, const char *name,
			 bool one_per_socket)
{
	struct error err;
	const struct event *event = name ? events_find(catalog_events(catalog), name, &err) : NULL;
	struct encoding encoding;
	struct event_group *group;

	if (!event || event->unavailable)
		return;
	encoding = event->encoding;
	if (one_per_socket)
		encoding.box = BOX_ONE_PER_SOCKET;
	group = APPEND(request->groups, request->group_count);
	group->optional = true;
	request_add(request, group, &encoding);
}

static bool counts_boxes_of(const struct request *request, const struct pmu_family *family)
{
	for (size_t i = 0; i < request->event_count; i++)
		if (request->events[i].box != BOX_ONE_PER_SOCKET &&
		    strcmp(request->events[i].family, family->name) == 0)
			return true;
	return false;
}

static bool reads_family(const struct metric *metric, const struct pmu_family *family)
{
	for (size_t i = 0; !metric->unavailable && i < metric->formula->input_count; i++) {
		const struct operand *operand = &metric->operands[i];

		if (operand->metric ? reads_family(operand->metric, family)
				    : operand->event && strcmp(operand->event->encoding.family,
							       family->name) == 0)
			return true;
	}
	return false;
}

/*
 * Returns whether every slice must count every event. That is so for an event that the user named,
 * and for a metric that is requested per slice. An always-on metric has a value per slice anyway.
 */
static bool needs_every_slice(const struct metric_set *metrics, const struct machine *machine)
{
	const struct pmu_family *family = machine_family_of_kind(machine, PLACE_CHA);

	for (const struct metric_ref *item = metrics->items;
	     family && item < metrics->items + metrics->count; item++)
		if ((item->metric->origin == METRIC_EVENT ||
		     (item->kinds & KIND(PLACE_CHA) && !item->metric->always_on)) &&
		    reads_family(item->metric, family))
			return true;
	return false;
}

struct request *metric_set_request(const struct metric_set *metrics, const struct catalog *catalog,
				   const struct platform *platform, const struct machine *machine)
{
	struct request *request = xcalloc(1, sizeof(*request));
	struct request_builder builder = { request,
					   xcalloc(catalog_count(catalog), sizeof(*builder.done)),
					   machine->target_count > 0 };
	size_t first_of_group = 0;

	for (const struct metric_ref *item = metrics->items; item < metrics->items + metrics->count;
	     item++) {
		if (item == metrics->items || item[-1].group != item->group)
			first_of_group = request->group_count;
		if (item->group > 0 && !item->metric->unavailable)
			add_events(request, first_of_group, item->metric, KIND(PLACE_SYSTEM));
		else
			add_metric(&builder, item->metric, item->kinds, false);
	}
	/* If file descriptors run out, events named explicitly win over those matched by a glob. */
	for (int first = 1; first >= 0; first--)
		for (size_t i = 0; i < metrics->count; i++)
			if (metrics->items[i].first == first)
				add_need(request, APPEND(request->needs, request->need_count),
					 metrics->items[i].metric);
	/* These extra events let the model tell a dead or empty box from an idle one. */
	for (size_t i = 0; i < machine->family_count; i++) {
		const struct pmu_limits *limits =
			platform_pmu_limits(platform, &machine->families[i]);

		if (counts_boxes_of(request, &machine->families[i])) {
			add_optional(request, catalog, limits->clock, false);
			add_optional(request, catalog, limits->traffic, false);
			add_optional(request, catalog, limits->socket_clock, true);
		}
	}
	if (!needs_every_slice(metrics, machine))
		request_spread(request, platform, machine, catalog_events(catalog));
	free(builder.done);
	return request;
}

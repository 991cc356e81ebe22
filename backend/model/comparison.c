#include "backend/model/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/model/plan_scope.h"

/* One of the Overview's metrics stands for its family if it changed by at least this much. */
#define HEADLINE_CHANGE 0.1

struct sorted_statistics {
	struct statistics *items;
	size_t count;
};

static int compare_names(const void *first, const void *second)
{
	const struct statistics *a = first;
	const struct statistics *b = second;
	int by_metric = strcasecmp(a->metric->name, b->metric->name);

	if (by_metric != 0)
		return by_metric;
	if (a->place_id->kind != b->place_id->kind)
		return a->place_id->kind < b->place_id->kind ? -1 : 1;
	return strverscmp(a->place_id->name, b->place_id->name);
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first;
	const struct change *b = second;

	if (a->within_stddev != b->within_stddev)
		return a->within_stddev ? 1 : -1;
	if (a->size != b->size)
		return a->size > b->size ? -1 : 1;
	return compare_names(a->sides, b->sides);
}

static struct sorted_statistics rows_by_name(const struct summary *summary)
{
	struct sorted_statistics rows = { 0 };

	for (size_t i = 0; i < summary->metrics->count; i++)
		for (struct statistics row = { 0 };
		     summary_next(summary, &summary->metrics->items[i], &row);)
			*APPEND(rows.items, rows.count) = row;
	if (rows.items)
		qsort(rows.items, rows.count, sizeof(*rows.items), compare_names);
	return rows;
}

double relative_change(double from, double to)
{
	if (from == to)
		return 0;
	return from != 0 ? (to - from) / fabs(from) : NAN;
}

/* A run of one interval has no standard deviation, so it borrows the other run's. */
static double noise_of(const struct statistics *run, const struct statistics *other)
{
	return isnan(run->stddev) ? fmax(other->stddev, 0) : run->stddev;
}

static struct change change_of(const struct statistics *a, const struct statistics *b)
{
	double from = a->mean.number, to = b->mean.number;
	struct change change = { .sides = { *a, *b }, .within_stddev = true };

	if (from == to)
		return change;
	change.relative = relative_change(from, to);
	change.size = fabs(to - from) / fmax(fabs(from), fabs(to));
	change.within_stddev = fabs(to - from) <= noise_of(a, b) + noise_of(b, a);
	return change;
}

static int compare_metrics(const void *metric, const void *row)
{
	return strcasecmp(((const struct metric *)metric)->name,
			  ((const struct statistics *)row)->metric->name);
}

static const struct statistics *find(const void *key, const struct sorted_statistics *rows,
				     int (*compare)(const void *, const void *))
{
	return rows->items ? bsearch(key, rows->items, rows->count, sizeof(*rows->items), compare)
			   : NULL;
}

/* Counts one run's unmatched rows. For side 0, it also turns each matched row into a change. */
static void pair_up(struct comparison *comparison, const struct sorted_statistics rows[2], int side)
{
	const struct metric *scoped = NULL; /* the metric that `scopes` describe */
	struct plan_scope scopes[2];

	for (size_t i = 0; i < rows[side].count; i++) {
		const struct statistics *row = &rows[side].items[i];
		const struct statistics *other = find(row, &rows[!side], compare_names);

		if (!other && find(row->metric, &rows[!side], compare_metrics))
			comparison->unpaired++;
		else if (!other)
			metric_set_add(&comparison->lone[side], row->metric,
				       KIND(row->place_id->kind));
		if (!other || side == 1)
			continue;
		if (scoped != row->metric) {
			scoped = row->metric;
			scopes[0] = plan_scope_of(comparison->plans[0], row->metric);
			scopes[1] = plan_scope_of(comparison->plans[1], other->metric);
		}
		/* A sum over fewer CPUs, or over one process, must not look like a decrease. */
		if (plan_scopes_are_alike(&scopes[0], &scopes[1], row->place_id->name))
			*APPEND(comparison->changes, comparison->count) = change_of(row, other);
		else
			comparison->unlike++;
	}
}

bool comparison_shows(const struct comparison *comparison, const struct change *change)
{
	return change->size >= MIN_CHANGE &&
	       !(change->sides->place_id->kind == PLACE_SOCKET &&
		 change->sides->metric->kinds & KIND(PLACE_SYSTEM) &&
		 comparison->summaries[0]->place_ids.machine->kinds[PLACE_SOCKET].count == 1);
}

enum finding_status comparison_in_other_run(const struct comparison *comparison, int side,
					    const struct finding_record *record)
{
	if (hashmap_get(&comparison->summaries[!side]->finding_record_keys, record->key))
		return FINDING_RAISED;
	return gate_checked(comparison->rules[!side], record->id, record->place)
		       ? FINDING_CLEAR
		       : FINDING_NOT_CHECKED;
}

/* The user's own metrics and events were each asked for, so each is a family of its own. */
static bool same_family(const struct metric *a, const struct metric *b)
{
	size_t length = strcspn(a->name, ".");

	return a == b || (a->origin == METRIC_BUILT_IN && b->origin == METRIC_BUILT_IN &&
			  strncmp(a->name, b->name, length + 1) == 0);
}

static bool is_headline(const struct change *change)
{
	return change->size >= HEADLINE_CHANGE && !change->within_stddev &&
	       metric_is_default(change->sides->metric);
}

static double difference(const struct change *change)
{
	return change->sides[1].mean.number - change->sides[0].mean.number;
}

static bool has_finding(const struct comparison *comparison, const struct change *change)
{
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < comparison->summaries[side]->finding_record_count; i++)
			if (after_prefix(comparison->summaries[side]->finding_records[i]->place,
					 change->sides->place_id->name))
				return true;
	return false;
}

/* This goes by the difference, because an idle device easily doubles its traffic. */
static bool says_more(const struct comparison *comparison, const struct change *a,
		      const struct change *b)
{
	bool is_rate = metric_total_unit(a->sides->metric);

	/* A ratio can change as much at an idle device as at a busy one, so a finding decides. */
	if (!is_rate && has_finding(comparison, a) != has_finding(comparison, b))
		return has_finding(comparison, a);
	return fabs(difference(a)) > fabs(difference(b));
}

/* Returns the same metric's change at the stack that explains it best, as that names a device. */
static const struct change *at_device(const struct comparison *comparison,
				      const struct change *whole)
{
	const struct change *best = NULL, *end = comparison->changes + comparison->count;

	for (const struct change *change = comparison->changes; change < end; change++)
		if (change->sides->metric == whole->sides->metric &&
		    change->sides->place_id->kind == PLACE_STACK &&
		    change->within_stddev <= whole->within_stddev && change->size >= MIN_CHANGE &&
		    difference(change) * difference(whole) > 0 &&
		    (!best || says_more(comparison, change, best)))
			best = change;
	return best ? best : whole;
}

static void group_families(struct comparison *comparison)
{
	struct metric_set seen = { 0 };

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];
		const struct metric *metric = change->sides->metric;
		struct family_change *family = NULL;

		if (!comparison_shows(comparison, change) || metric_set_has(&seen, metric) ||
		    change->sides->place_id->kind == PLACE_STACK)
			continue;
		metric_set_add(&seen, metric, 0);
		for (size_t at = 0; at < comparison->family_count; at++)
			if (same_family(comparison->families[at].leader.sides->metric, metric))
				family = &comparison->families[at];
		if (!family) {
			*APPEND(comparison->families, comparison->family_count) =
				(struct family_change){ .leader = *change };
			continue;
		}
		family->others += change->within_stddev == family->leader.within_stddev;
		if (!is_headline(&family->leader) && is_headline(change))
			family->leader = *change;
	}
	for (size_t i = 0; i < comparison->family_count; i++)
		comparison->families[i].leader =
			*at_device(comparison, &comparison->families[i].leader);
	/* A family starts with its leader, so the same comparison sorts both. */
	if (comparison->families)
		qsort(comparison->families, comparison->family_count, sizeof(*comparison->families),
		      compare_changes);
	metric_set_clear(&seen);
}

void comparison_make(struct comparison *comparison)
{
	struct sorted_statistics rows[2] = { rows_by_name(comparison->summaries[0]),
					     rows_by_name(comparison->summaries[1]) };

	pair_up(comparison, rows, 0);
	pair_up(comparison, rows, 1);
	if (comparison->count > 0)
		qsort(comparison->changes, comparison->count, sizeof(*comparison->changes),
		      compare_changes);
	group_families(comparison);
	free(rows[0].items);
	free(rows[1].items);
}

void comparison_clear(struct comparison *comparison)
{
	free(comparison->changes);
	free(comparison->families);
	metric_set_clear(&comparison->lone[0]);
	metric_set_clear(&comparison->lone[1]);
}

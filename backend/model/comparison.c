#include "backend/model/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/model/plan_scope.h"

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

void comparison_make(struct comparison *comparison)
{
	struct sorted_statistics rows[2] = { rows_by_name(comparison->summaries[0]),
					     rows_by_name(comparison->summaries[1]) };

	pair_up(comparison, rows, 0);
	pair_up(comparison, rows, 1);
	if (comparison->changes)
		qsort(comparison->changes, comparison->count, sizeof(*comparison->changes),
		      compare_changes);
	free(rows[0].items);
	free(rows[1].items);
}

void comparison_clear(struct comparison *comparison)
{
	free(comparison->changes);
	metric_set_clear(&comparison->lone[0]);
	metric_set_clear(&comparison->lone[1]);
}

/*
 * A trend keeps the course of some metrics over a run of any length, for the graphs of a report. It
 * divides the wall-clock time into equal columns, and doubles their width whenever they are full.
 */
#pragma once

#include "backend/model/place_ids.h"

enum { TREND_COLUMNS = 256 };

/* A column with `seconds` of 0 was not measured. */
struct trend_column {
	double sum; /* the integral of the value over `seconds` */
	double seconds;
	double peak;
};

struct trend_series {
	const struct metric *metric;
	size_t place_id; /* an index into place_ids.ids */
	struct trend_column columns[TREND_COLUMNS];
};

/* The caller fills `metrics` and zeroes the other fields. */
struct trend {
	struct metric_set metrics;

	struct trend_series *series;
	size_t count;
	struct place_ids place_ids;
	int64_t start_ns;  /* the wall-clock time at which the first column starts */
	int64_t length_ns; /* the time from then to the end of the last interval */
	int64_t column_ns;
};

/* Adds the model's latest interval to the columns that it overlaps. */
void trend_add(struct trend *trend, struct model *model);
void trend_clear(struct trend *trend);

/* Returns the mean of a column's intervals, or NAN if it has none. */
double trend_mean(struct trend_column column);

/*
 * This is the interface between report.c and the formats. To add a format, write one file that
 * defines a struct report_format, and list it in REPORT_FORMATS in report.c.
 *
 * Names of metrics, places and commands come from outside, so every format must escape them.
 */
#pragma once

#include <math.h>

#include "backend/report/diff.h"
#include "backend/report/summary.h"

/* A row is one metric at one place. Places without a value have no row. */
struct report_row {
	const struct metric *metric;
	const char *place;
	enum place_kind kind;
	bool starts_metric;		     /* The previous row was of another metric. */
	struct value value;		     /* the interval's value, or the run's mean */
	const struct statistics *statistics; /* set in a summary */
	const struct change *change;	     /* set in a diff */
};

/* A printer holds the state of one report while it is being written. */
struct printer {
	const struct report_ops *ops;
	struct text *out;

	/* Exactly one of these three is set. */
	const struct report *interval;
	const struct summary_report *summary;
	const struct diff_report *diff;

	const struct metric_set *metrics; /* NULL in a diff */
	struct report_row last;		  /* the last row printed, without its `statistics` */
	float coverage;			  /* the lowest among the current metric's rows */

	/* The format may use these as it likes. */
	struct text *scratch;
	int name_width;
};

/* Returns why a metric has no row in an interval or a summary, or NULL if it has one. */
const char *printer_missing(const struct printer *printer, const struct metric_ref *ref);

/* Rounds a coverage to the four decimals that reports show. */
static inline double round_coverage(float coverage)
{
	return round(coverage * 1e4) / 1e4;
}

/*
 * This is the interface between report.c and the formats. To add a format, write one file that
 * defines a struct report_format, and list it in REPORT_FORMATS in report.c.
 *
 * Names of metrics, places and commands come from outside, so every format must escape them.
 */
#pragma once

#include <math.h>

#include "backend/base/format.h"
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
	size_t others; /* in a diff by family, the number of other metrics that changed */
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
	size_t unit_offset;
};

/* Returns why a metric has no row in an interval or a summary, or NULL if it has one. */
const char *printer_missing(const struct printer *printer, const struct metric_ref *ref);

/* Returns the statistics of a metric at one place. Without a value there, the numbers are NAN. */
struct statistics printer_statistics(const struct summary *summary, const struct metric *metric,
				     const struct place *place);

/* Returns the sockets that get a column of their own in a summary: none, or at least two. */
struct place_range printer_sockets(const struct summary *summary);

/* Returns the processes to list in an interval or a summary, or NULL if there are none to list. */
const struct process_table *printer_processes(const struct printer *printer);

/* Returns a diff row's place, after its devices if it has any. It is kept in the scratch buffer. */
const char *printer_place(struct printer *printer, const struct report_row *row);

/* Writes a relative change as "+12.5%", "14x" or "from 0". Returns `text`. */
const char *printer_relative(char text[FORMAT_SIZE], double relative);

/* These are the names of the process fields in CSV and JSON, and their units. */
extern const struct process_column {
	const char *name;
	const char *unit;
} process_columns[PROCESS_FIELDS];

/* Rounds a coverage to the four decimals that reports show. */
static inline double round_coverage(float coverage)
{
	return round(coverage * 1e4) / 1e4;
}

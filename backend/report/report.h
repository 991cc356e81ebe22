/*
 * This folder turns the model's values into text for files, pipes and Prometheus. It only fills
 * buffers, and the caller does the I/O.
 *
 * There are three kinds of report: an interval (this header), the summary of a run (summary.h)
 * and the difference between two runs (diff.h). report.c walks the rows of each kind and passes
 * them to a format, as perf stat does with print_metric. text.c, csv.c, json.c and html/ are the
 * formats; printer.h explains how to add one. digest.c collects what a summary or a diff needs from
 * a run. prometheus.c and labels.c write the exporter's page, and calibration.c writes the table of
 * `uncoretop calibrate`.
 */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"
#include "backend/procs/process_table.h"

/* A series of interval reports. The caller sets the first six fields and zeroes the others. */
struct report {
	const struct report_format *format;
	struct model *model;
	const struct findings *findings; /* may be NULL */
	const struct metric_set *metrics;
	const char *source;		       /* "live", "replay" or "demo" */
	const struct process_table *processes; /* the busiest processes, or NULL to list none */

	struct text out;
	struct text scratch;
	uint64_t count; /* number of reports written */
};

struct printer;
struct report_row;

/* These operations write one kind of report in one format. `end_metric` and `end` may be NULL. */
struct report_ops {
	void (*begin)(struct printer *printer);
	/* Returns false if the format leaves the row out. */
	bool (*row)(struct printer *printer, const struct report_row *row);
	/* This follows the last row of each metric. A diff is not grouped by metric. */
	void (*end_metric)(struct printer *printer);
	void (*end)(struct printer *printer);
};

struct report_format {
	const char *name;
	bool finest_by_default; /* The default is --per all instead of --per socket. */
	bool gives_reasons;	/* An interval's report says why a metric is unavailable. */
	bool values_only;	/* A summary omits its scope, so the caller must print that. */
	bool for_people;	/* A diff has one row per family, unless the user chose the rows. */
	bool is_page; /* It graphs a whole run in its summary, and has no report for an interval. */
	struct report_ops interval, summary, diff;
};

extern const struct report_format text_format;
extern const struct report_format csv_format;
extern const struct report_format json_format;

/* Returns NULL if there is no such format. The error then suggests the nearest name. */
const struct report_format *report_format_named(const char *name, struct error *err);

/* Replaces `report->out` with the report of the model's latest interval. */
void report_write(struct report *report);
void report_clear(struct report *report);

/* Returns why the metric has no value at any requested place, or NULL if it has a value. */
const char *report_missing(struct model *model, const struct metric_ref *ref);

/* Appends a number with at least seven significant digits and no trailing zeros. */
void report_add_number(struct text *text, double number);

/* Appends a UTC time in the form "2027-01-02T06:50:23.001Z". */
void report_add_time(struct text *text, int64_t realtime_ns);

/* The summary of a run, in each format of report. */
#pragma once

#include "backend/model/summary.h"
#include "backend/report/report.h"

#define SUMMARY_CUT_SHORT "counting stopped before the command ended, at -n or on an error"

/* Set all but `out`, which the caller clears. */
struct summary_report {
	const struct summary *summary;
	struct model *model; /* at the last interval */
	const char *source;
	const char *command;
	int status;
	const char *scope; /* whose figures they are: "the whole machine" */
	bool cut_short;
	struct text out;
};

/* CSV and JSON are written to follow the intervals' reports, so CSV has no header of its own. */
void summary_write(struct summary_report *report, const struct report_format *format);

/* For diff as well: a figure in a column, marked with '~' if it is an estimate; "-" for NAN. */
void summary_add_cell(struct text *out, double number, const char *unit, bool estimated, int width);

/* Likewise: the keys of a JSON object that is open. */
void summary_add_json_statistics(struct text *out, const struct statistics *statistics);
void summary_add_json_findings(struct text *out, const struct summary *summary);

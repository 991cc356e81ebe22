/* The summary report gives each metric's mean, peak and total over the run of a command. */
#pragma once

#include "backend/model/summary.h"
#include "backend/report/report.h"

#define SUMMARY_CUT_SHORT "counting stopped before the command ended, at -n or on an error"

struct summary_report {
	const struct summary *summary;
	struct model *model; /* holds the run's last interval */
	const char *source;
	const char *command;
	int status;	   /* the command's exit status */
	const char *scope; /* what was counted, such as "the whole machine" */
	bool cut_short;
	struct text out;
};

/*
 * Appends the summary to `report->out`, which the caller clears. The summary is meant to follow
 * the interval reports in the same file, so CSV does not repeat its header.
 */
void summary_write(struct summary_report *report, const struct report_format *format);

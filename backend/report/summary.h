/* The summary report gives each metric's mean, peak and total over a run or a recording. */
#pragma once

#include "backend/report/digest.h"
#include "backend/report/report.h"

#define SUMMARY_CUT_SHORT "counting stopped before the command ended, at -n or on an error"

struct summary_report {
	const struct digest *digest;
	const char *name;  /* the command, the recording or the host */
	bool has_status;   /* `name` is a command. */
	int status;	   /* the command's exit status */
	bool stands_alone; /* No interval reports came first, so CSV needs its header. */
	bool cut_short;
	struct text out;
};

/* Appends the summary to `report->out`, which the caller clears. */
void summary_write(struct summary_report *report, const struct report_format *format);

/* What changed between two runs, in each format of report. */
#pragma once

#include "backend/model/comparison.h"
#include "backend/report/report.h"

/* Set all but `out`, which the caller clears. */
struct diff_report {
	const struct comparison *comparison;
	const char *names[2];
	const char *sources[2];
	const char *scopes[2]; /* whose figures they are: "the whole machine" */
	struct text out;
};

void diff_write(struct diff_report *report, const struct report_format *format);

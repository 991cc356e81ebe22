/* The diff report shows what changed between two runs. */
#pragma once

#include "backend/model/comparison.h"
#include "backend/report/report.h"

struct diff_report {
	const struct comparison *comparison;
	const char *names[2];
	const char *sources[2];
	const char *scopes[2]; /* what each run counted, such as "the whole machine" */
	struct text out;
};

/* Appends the comparison to `report->out`, which the caller clears. */
void diff_write(struct diff_report *report, const struct report_format *format);

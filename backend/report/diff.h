/* The diff report shows what changed between two runs. */
#pragma once

#include "backend/model/comparison.h"
#include "backend/report/digest.h"
#include "backend/report/report.h"

struct diff_report {
	const struct comparison *comparison;
	const char *names[2];
	const struct digest *digests[2];
	bool by_family; /* true for one row per family of metrics, instead of one per value */
	struct text out;
};

/* Appends the comparison to `report->out`, which the caller clears. */
void diff_write(struct diff_report *report, const struct report_format *format);

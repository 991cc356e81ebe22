/* Writes a report for each interval of a monitor, as -f, -o and -n say. */
#pragma once

#include "backend/base/output.h"
#include "backend/monitor/monitor.h"
#include "backend/report/report.h"
#include "tui/cli/options.h"

/* Whether the options, and where standard output leads, call for reports and not the screen. */
bool reporter_is_wanted(const struct options *options);

/* -f, or else what -o's suffix names, or else text. NULL for a wrong name. */
const struct report_format *reporter_format(const struct options *options, struct error *err);

/* The kinds of place that --per asks for, or else the format does. */
unsigned int reporter_kinds(const struct options *options, const struct report_format *format);

struct reporter {
	struct report report;
	struct output output;
	uint64_t limit;
};

/* `metrics` must outlast it, and may change between reports. */
int reporter_open(struct reporter *reporter, const struct options *options, struct monitor *monitor,
		  const struct metric_set *metrics, struct error *err);
void reporter_close(struct reporter *reporter);

/* Reports the latest interval. Returns 1 if there is to be no other, 0 if there is, or -errno. */
int reporter_write(struct reporter *reporter, struct error *err);

/* Says what has no value in the latest interval, and why. Fails if nothing ever can have one. */
int reporter_print_missing(struct model *model, const struct metric_set *metrics,
			   struct error *err);

/* Says so if wanted figures are left out because of isolated CPUs. */
void reporter_print_skipped_cpus(struct model *model, const struct metric_set *metrics);

/*
 * All of that, until the count is reached, the feed ends or a signal ends the program. Fails if no
 * report held a measurement.
 */
int reporter_run(const struct options *options, struct monitor *monitor,
		 const struct metric_set *metrics, struct error *err);

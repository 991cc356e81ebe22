/* The text format writes aligned tables for people to read. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/format.h"
#include "backend/report/printer.h"

enum { COLUMN_WIDTH = 13, DIFF_WIDTH = 11, MIN_NAME_WIDTH = 24, MAX_NAME_WIDTH = 48 };

/* A diff leaves out relative changes that are smaller than this. */
#define MIN_CHANGE 0.01

#define DEMO_LABEL "DEMO: simulated figures"

/* Appends `prefix` and `name`, padded together to `width`, without any control characters. */
static void add_name(struct text *out, const char *prefix, const char *name, int width)
{
	size_t start = out->length;

	text_printf(out, "%s%-*s", prefix, MAX(width - (int)strlen(prefix), 0), name);
	make_printable(out->bytes + start);
}

/* Appends a right-aligned quantity. An estimate is marked with '~', and NAN is shown as "-". */
static void add_cell(struct text *out, double number, const char *unit, bool estimated, int width)
{
	char cell[1 + FORMAT_SIZE] = "~";

	text_printf(out, " %*s", width - 1,
		    isnan(number) ? "-" : format_quantity(cell + 1, number, unit) - estimated);
}

static void add_value(struct text *out, struct value value, const char *unit)
{
	if (value.state == VALUE_IDLE)
		text_printf(out, "%*s", COLUMN_WIDTH, "idle");
	else
		add_cell(out, value_ok(value) ? value.number : NAN, unit, value_estimated(value),
			 COLUMN_WIDTH);
}

/* An interval has a column for the system and, if there are several sockets, one for each. */
static struct place_range columns_of(const struct report *report)
{
	const struct machine *machine = model_machine(report->model);
	size_t sockets = machine->kinds[PLACE_SOCKET].count;
	bool by_socket =
		report->metrics->count > 0 && report->metrics->items[0].kinds & KIND(PLACE_SOCKET);

	return (struct place_range){ machine->places, by_socket && sockets > 1 ? 1 + sockets : 1 };
}

static void begin_interval(struct printer *printer)
{
	const struct report *report = printer->interval;
	const struct interval *interval = model_interval(report->model);
	struct text *out = printer->out;
	size_t width = MIN_NAME_WIDTH;

	for (size_t i = 0; i < report->metrics->count; i++) {
		const struct metric_ref *ref = &report->metrics->items[i];

		width = MAX(width, strlen(ref->metric->name));
		if (ref->kinds & ref->metric->kinds & KIND(PLACE_PORT))
			width = MAX(width, strlen("  socket0/pci0000:00/0000:00:00.0"));
	}
	printer->name_width = (int)MIN(width, MAX_NAME_WIDTH);
	text_add(out, report->count ? "\n" : "");
	report_add_time(out, interval->end_realtime_ns);
	text_printf(out, "  %.3f s  %s\n%*s", interval->seconds,
		    strcmp(report->source, "demo") == 0 ? DEMO_LABEL : report->source,
		    printer->name_width, "");
	FOR_EACH_PLACE(place, columns_of(report))
		text_printf(out, "%*s", COLUMN_WIDTH, place->name);
	text_add(out, "\n");
}

/* The system and the sockets share the metric's first line. Finer places get a line each. */
static bool interval_row(struct printer *printer, const struct report_row *row)
{
	const struct metric *metric = row->metric;
	struct text *out = printer->out;

	if (row->starts_metric) {
		add_name(out, "", metric->name, printer->name_width);
		FOR_EACH_PLACE(place, columns_of(printer->interval))
			add_value(out, model_value(printer->interval->model, metric, place),
				  metric->unit);
		text_add(out, "\n");
	}
	if (!(KIND(row->kind) & KINDS_COARSE)) {
		add_name(out, "  ", row->place, printer->name_width);
		add_value(out, row->value, metric->unit);
		text_add(out, "\n");
	}
	return true;
}

static void end_interval(struct printer *printer)
{
	const struct findings *findings = printer->interval->findings;

	for (size_t i = 0; findings && i < findings_count(findings); i++) {
		struct finding finding = *findings_at(findings, i);

		text_printf(printer->out, "! %s: %s\n", finding.rule->id,
			    make_printable(finding.text));
	}
}

static void begin_summary(struct printer *printer)
{
	const struct summary_report *report = printer->summary;
	struct text *out = printer->out;
	size_t width = MIN_NAME_WIDTH;

	for (size_t i = 0; i < printer->metrics->count; i++) {
		struct statistics row = { 0 };

		while (summary_next(report->summary, &printer->metrics->items[i], &row))
			width = MAX(width,
				    MAX(strlen(row.metric->name), 2 + strlen(row.place_id->name)));
	}
	printer->name_width = (int)MIN(width, MAX_NAME_WIDTH);
	text_add(out, "\n");
	add_name(out, "Summary of ", report->command, 0);
	text_printf(out, ": %.3f s, exit status %d%s\n", report->summary->seconds, report->status,
		    strcmp(report->source, "demo") == 0 ? "  " DEMO_LABEL : "");
	add_name(out, "The figures are of ", report->scope, 0);
	text_add(out, report->cut_short ? ".\nCut short: " SUMMARY_CUT_SHORT ".\n" : ".\n");
	text_printf(out, "%*s%*s%*s%*s\n", printer->name_width, "", COLUMN_WIDTH, "mean",
		    COLUMN_WIDTH, "peak", COLUMN_WIDTH, "total");
}

static bool summary_row(struct printer *printer, const struct report_row *row)
{
	const struct machine *machine = model_machine(printer->summary->model);
	const struct metric *metric = row->metric;
	bool estimated = value_estimated(row->value);
	struct text *out = printer->out;

	/* On a machine with one socket, that socket's row would repeat the system's. */
	if (row->kind == PLACE_SOCKET && machine->kinds[PLACE_SOCKET].count == 1 &&
	    !row->starts_metric && printer->last.kind == PLACE_SYSTEM)
		return false;
	if (row->starts_metric)
		add_name(out, "", metric->name,
			 row->kind == PLACE_SYSTEM ? printer->name_width : 0);
	if (row->kind != PLACE_SYSTEM) {
		text_add(out, row->starts_metric ? "\n" : "");
		add_name(out, "  ", row->place, printer->name_width);
	}
	add_cell(out, row->value.number, metric->unit, estimated, COLUMN_WIDTH);
	add_cell(out, row->statistics->peak, metric->unit, estimated, COLUMN_WIDTH);
	if (!isnan(row->statistics->total))
		add_cell(out, row->statistics->total, metric_total_unit(metric), estimated,
			 COLUMN_WIDTH);
	text_add(out, "\n");
	return true;
}

static void end_summary(struct printer *printer)
{
	const struct summary *summary = printer->summary->summary;
	const struct metric_set *metrics = printer->metrics;
	struct text *out = printer->out;
	const char *previous = NULL;

	/* Consecutive metrics that are missing for the same reason share a line. */
	for (size_t i = 0; i <= metrics->count; i++) {
		const char *reason =
			i < metrics->count ? printer_missing(printer, &metrics->items[i]) : "";
		bool same = previous && reason && strcmp(reason, previous) == 0;

		if (previous && reason && !same) {
			add_name(out, ": ", previous, 0);
			text_add(out, "\n");
		}
		if (reason && *reason) {
			add_name(out, same ? ", " : "- no ", metrics->items[i].metric->name, 0);
			previous = reason;
		}
	}
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *record = summary->finding_records[i];

		text_printf(out, "! %s, for %.1f s", record->id, record->seconds);
		add_name(out, ": ", record->text.bytes, 0);
		text_add(out, "\n");
	}
}

static void begin_diff(struct printer *printer)
{
	const struct diff_report *report = printer->diff;
	struct text *out = printer->out;

	for (int side = 0; side < 2; side++) {
		const struct summary *summary = report->comparison->summaries[side];

		add_name(out, side ? "B  " : "A  ", report->names[side], 0);
		text_printf(out, ": %.3f s in %" PRIu64 " interval%s%s\n", summary->seconds,
			    summary->intervals, plural(summary->intervals),
			    strcmp(report->sources[side], "demo") == 0 ? "  " DEMO_LABEL : "");
		if (strcmp(report->scopes[0], report->scopes[1]) == 0)
			continue;
		add_name(out, "   of ", report->scopes[side], 0);
		text_add(out, "\n");
	}
}

static void add_relative(struct text *out, double relative)
{
	if (isnan(relative))
		text_printf(out, "%8s", "from 0");
	else if (relative >= 9)
		text_printf(out, "%7.3gx", relative + 1);
	else
		text_printf(out, "%+7.1f%%", 100 * relative);
}

static bool repeats_system(const struct comparison *comparison, const struct change *change)
{
	return change->sides->place_id->kind == PLACE_SOCKET &&
	       change->sides->metric->kinds & KIND(PLACE_SYSTEM) &&
	       comparison->summaries[0]->place_ids.machine->kinds[PLACE_SOCKET].count == 1;
}

/* The changes arrive sorted, so a new table starts where `within_stddev` changes. */
static bool diff_row(struct printer *printer, const struct report_row *row)
{
	const struct comparison *comparison = printer->diff->comparison;
	const struct change *change = row->change, *last = printer->last.change;
	struct text *out = printer->out;
	/* The same work done faster has higher rates, so runs of unequal length show totals too. */
	bool with_total = fabs(relative_change(comparison->summaries[0]->seconds,
					       comparison->summaries[1]->seconds)) >= MIN_CHANGE;

	if (change->size < MIN_CHANGE || repeats_system(comparison, change))
		return false;
	if (!last || last->within_stddev != change->within_stddev)
		text_printf(out, "\n%s%8s%s%*s%*s%*s%*s\n",
			    change->within_stddev
				    ? "Within the spread, so perhaps noise:\n"
				    : "Largest first, where a halving ranks with a doubling:\n",
			    "change", with_total ? "   total" : "", DIFF_WIDTH, "A", DIFF_WIDTH,
			    "+/-", DIFF_WIDTH, "B", DIFF_WIDTH, "+/-");
	add_relative(out, change->relative);
	if (with_total && isnan(change->sides->total))
		text_printf(out, "%8s", "");
	else if (with_total)
		add_relative(out, relative_change(change->sides[0].total, change->sides[1].total));
	for (const struct statistics *side = change->sides; side < change->sides + 2; side++) {
		add_cell(out, side->mean.number, side->metric->unit, value_estimated(side->mean),
			 DIFF_WIDTH);
		add_cell(out, side->stddev, side->metric->unit, false, DIFF_WIDTH);
	}
	add_name(out, "  ", row->metric->name, 0);
	if (row->kind != PLACE_SYSTEM)
		add_name(out, " ", row->place, 0);
	text_add(out, "\n");
	return true;
}

/* Lists the metrics and the findings that only one of the runs has. */
static void add_unmatched(struct text *out, const struct comparison *comparison, int side)
{
	const struct summary *summary = comparison->summaries[side];
	const struct metric_set *lone = &comparison->lone[side];

	for (size_t i = 0; i < lone->count; i++) {
		if (i == 0)
			text_printf(out, "Measured only in %c:", 'A' + side);
		add_name(out, " ", lone->items[i].metric->name, 0);
		text_add(out, i + 1 < lone->count ? "," : "\n");
	}
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *record = summary->finding_records[i];

		if (hashmap_get(&comparison->summaries[!side]->finding_record_keys, record->key))
			continue;
		text_printf(out, "! only in %c", 'A' + side);
		add_name(out, ", ", record->id, 0);
		add_name(out, ": ", record->text.bytes, 0);
		text_add(out, "\n");
	}
}

static void end_diff(struct printer *printer)
{
	const struct comparison *comparison = printer->diff->comparison;
	struct text *out = printer->out;
	size_t small = 0;

	for (size_t i = 0; i < comparison->count; i++)
		small += comparison->changes[i].size < MIN_CHANGE &&
			 !repeats_system(comparison, &comparison->changes[i]);
	text_printf(out, "\nFigures that changed by less than %g%%: %zu\n", 100 * MIN_CHANGE,
		    small);
	if (comparison->unpaired > 0)
		text_printf(out, "Figures at places that only one run has: %zu\n",
			    comparison->unpaired);
	if (comparison->unlike > 0)
		text_printf(out,
			    "Figures left out, as they sum other CPUs, sockets or targets: %zu\n",
			    comparison->unlike);
	add_unmatched(out, comparison, 0);
	add_unmatched(out, comparison, 1);
}

const struct report_format text_format = {
	.name = "text",
	.interval = { .begin = begin_interval, .row = interval_row, .end = end_interval },
	.summary = { .begin = begin_summary, .row = summary_row, .end = end_summary },
	.diff = { .begin = begin_diff, .row = diff_row, .end = end_diff },
};

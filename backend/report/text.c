/* The text format writes aligned tables for people to read. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/format.h"
#include "backend/report/printer.h"

enum { COLUMN_WIDTH = 13, NARROW_WIDTH = 11, MIN_NAME_WIDTH = 24, MAX_NAME_WIDTH = 48 };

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

static void add_value(struct text *out, struct value value, const char *unit, int width)
{
	if (value.state == VALUE_IDLE)
		text_printf(out, "%*s", width, "idle");
	else
		add_cell(out, value_ok(value) ? value.number : NAN, unit, value_estimated(value),
			 width);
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
	const struct machine *machine = model_machine(report->model);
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
	text_printf(out, "  %.3f s  %s", interval->seconds,
		    strcmp(report->source, "demo") == 0 ? DEMO_LABEL : report->source);
	for (size_t i = 0; i < machine->target_count; i++)
		add_name(out, i ? ", " : "  ", machine->targets[i], 0);
	text_printf(out, "\n%*s", printer->name_width, "");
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
				  metric->unit, COLUMN_WIDTH);
		text_add(out, "\n");
	}
	if (!(KIND(row->kind) & KINDS_COARSE)) {
		add_name(out, "  ", row->place, printer->name_width);
		add_value(out, row->value, metric->unit, COLUMN_WIDTH);
		text_add(out, "\n");
	}
	return true;
}

/* The table has a column for each field that any of the processes has a value for. */
static void add_processes(struct printer *printer)
{
	static const enum process_field fields[] = { FIELD_CPU, FIELD_RESIDENT, FIELD_FAULTS,
						     FIELD_IPC, FIELD_MPKI };
	const struct process_table *table = printer_processes(printer);
	bool shown[ARRAY_SIZE(fields)] = { 0 };
	struct text *out = printer->out;

	if (!table || table->count == 0)
		return;
	text_printf(out, "%8s %-15s", "pid", "process");
	for (size_t column = 0; column < ARRAY_SIZE(fields); column++) {
		for (size_t i = 0; i < table->count; i++)
			shown[column] |= value_ok(table->rows[i].values[fields[column]]);
		if (shown[column])
			text_printf(out, "%*s", NARROW_WIDTH, process_columns[fields[column]].name);
	}
	for (size_t i = 0; i < table->count && table->rows[i].pid; i++) {
		const struct process_row *row = &table->rows[i];

		text_printf(out, "\n%8d", row->pid);
		add_name(out, " ", process_table_text(table, row->name), 16);
		for (size_t column = 0; column < ARRAY_SIZE(fields); column++)
			if (shown[column])
				add_value(out, row->values[fields[column]],
					  process_columns[fields[column]].unit, NARROW_WIDTH);
	}
	text_add(out, "\n");
}

static void end_interval(struct printer *printer)
{
	const struct findings *findings = printer->interval->findings;

	add_processes(printer);
	for (size_t i = 0; findings && i < findings_count(findings); i++) {
		struct finding finding = *findings_at(findings, i);

		text_printf(printer->out, "! %s: %s\n", finding.rule->id,
			    make_printable(finding.text));
	}
}

static void begin_summary(struct printer *printer)
{
	const struct summary_report *report = printer->summary;
	const struct digest *digest = report->digest;
	char from[FORMAT_SIZE], to[FORMAT_SIZE];
	struct text *out = printer->out;
	size_t width = MIN_NAME_WIDTH;

	for (size_t i = 0; i < printer->metrics->count; i++) {
		struct statistics row = { 0 };

		while (summary_next(digest->summary, &printer->metrics->items[i], &row))
			width = MAX(width,
				    MAX(strlen(row.metric->name), 2 + strlen(row.place_id->name)));
	}
	printer->name_width = (int)MIN(width, MAX_NAME_WIDTH);
	text_add(out, report->has_status ? "\n" : "");
	add_name(out, "Summary of ", report->name, 0);
	text_printf(out, ": %.3f s, ", digest->summary->seconds);
	if (report->has_status)
		text_printf(out, "exit status %d", report->status);
	else
		text_printf(out, "from %s to %s",
			    format_clock(from, digest->start_realtime_ns, true),
			    format_clock(to, digest->summary->end_realtime_ns, true));
	text_add(out, digest_is_demo(digest) ? "  " DEMO_LABEL "\n" : "\n");
	add_name(out, "The figures are of ", digest->scope, 0);
	text_add(out, report->cut_short ? ".\nCut short: " SUMMARY_CUT_SHORT ".\n" : ".\n");
	text_printf(out, "%*s%*s%*s%*s", printer->name_width, "", NARROW_WIDTH, "mean",
		    NARROW_WIDTH, "peak", NARROW_WIDTH, "total");
	FOR_EACH_PLACE(socket, printer_sockets(digest->summary))
		text_printf(out, "%*s", NARROW_WIDTH, socket->name);
	text_add(out, "\n");
}

/* Appends a line with the mean, peak and total, and then the mean at each of `sockets`. */
static void add_statistics(struct printer *printer, const struct statistics *statistics,
			   struct place_range sockets)
{
	const struct metric *metric = statistics->metric;
	bool estimated = value_estimated(statistics->mean);
	struct text *out = printer->out;

	add_value(out, statistics->mean, metric->unit, NARROW_WIDTH);
	add_cell(out, statistics->peak, metric->unit, estimated, NARROW_WIDTH);
	if (!isnan(statistics->total))
		add_cell(out, statistics->total, metric_total_unit(metric), estimated,
			 NARROW_WIDTH);
	else if (sockets.count > 0)
		text_printf(out, "%*s", NARROW_WIDTH, "");
	FOR_EACH_PLACE(socket, sockets)
		add_value(
			out,
			printer_statistics(printer->summary->digest->summary, metric, socket).mean,
			metric->unit, NARROW_WIDTH);
	text_add(out, "\n");
}

/* The system and the sockets share the metric's first line. Finer places get a line each. */
static bool summary_row(struct printer *printer, const struct report_row *row)
{
	const struct summary *summary = printer->summary->digest->summary;
	struct place_range sockets = printer_sockets(summary);
	bool coarse = KIND(row->kind) & KINDS_COARSE;

	if (row->starts_metric) {
		/* On a machine with one socket, that socket can stand for the system. */
		struct statistics whole =
			sockets.count == 0 ? *row->statistics
					   : printer_statistics(summary, row->metric,
								summary->place_ids.machine->places);

		add_name(printer->out, "", row->metric->name, coarse ? printer->name_width : 0);
		if (coarse)
			add_statistics(printer, &whole, sockets);
		else
			text_add(printer->out, "\n");
	}
	if (!coarse) {
		add_name(printer->out, "  ", row->place, printer->name_width);
		add_statistics(printer, row->statistics, (struct place_range){ 0 });
	}
	return true;
}

static void end_summary(struct printer *printer)
{
	const struct summary *summary = printer->summary->digest->summary;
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
	add_processes(printer);
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *record = summary->finding_records[i];
		bool dated = summary->span_seconds > 12 * 3600;
		char clock[FORMAT_SIZE];

		text_printf(out, "! %s, for %.1f s", record->id, record->seconds);
		add_name(out, ": ", record->text.bytes, 0);
		text_printf(out, " (worst at %s)\n",
			    format_clock(clock, record->worst_realtime_ns, dated));
	}
}

/* Lists the findings of one run that have this status in the other run. */
static void add_findings(struct text *out, const struct comparison *comparison, int side,
			 enum finding_status in_other, const char *heading)
{
	const struct summary *summary = comparison->summaries[side];

	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *record = summary->finding_records[i];

		if (comparison_in_other_run(comparison, side, record) != in_other)
			continue;
		add_name(out, heading, record->id, 0);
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
			    digest_is_demo(report->digests[side]) ? "  " DEMO_LABEL : "");
		if (strcmp(report->digests[0]->scope, report->digests[1]->scope) == 0)
			continue;
		add_name(out, "   of ", report->digests[side]->scope, 0);
		text_add(out, "\n");
	}
	if (report->digests[0]->log.total + report->digests[1]->log.total > 0)
		text_add(out, "\n");
	add_findings(out, report->comparison, 1, FINDING_CLEAR, "! only in B, ");
	add_findings(out, report->comparison, 0, FINDING_CLEAR, "! only in A, ");
	add_findings(out, report->comparison, 1, FINDING_RAISED, "! in both, ");
	add_findings(out, report->comparison, 1, FINDING_NOT_CHECKED, "! in B, not checked in A, ");
	add_findings(out, report->comparison, 0, FINDING_NOT_CHECKED, "! in A, not checked in B, ");
}

static void add_relative(struct text *out, double relative)
{
	char text[FORMAT_SIZE];

	text_printf(out, "%8s", printer_relative(text, relative));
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

	if (!comparison_shows(comparison, change))
		return false;
	if (!last || last->within_stddev != change->within_stddev)
		text_printf(out, "\n%s%8s%s%*s%*s%*s%*s\n",
			    change->within_stddev
				    ? "Within the spread, so perhaps noise:\n"
				    : "Largest first, where a halving ranks with a doubling:\n",
			    "change", with_total ? "   total" : "", NARROW_WIDTH, "A", NARROW_WIDTH,
			    "+/-", NARROW_WIDTH, "B", NARROW_WIDTH, "+/-");
	add_relative(out, change->relative);
	if (with_total && isnan(change->sides->total))
		text_printf(out, "%8s", "");
	else if (with_total)
		add_relative(out, relative_change(change->sides[0].total, change->sides[1].total));
	for (const struct statistics *side = change->sides; side < change->sides + 2; side++) {
		add_cell(out, side->mean.number, side->metric->unit, value_estimated(side->mean),
			 NARROW_WIDTH);
		add_cell(out, side->stddev, side->metric->unit, false, NARROW_WIDTH);
	}
	add_name(out, "  ", row->metric->name, 0);
	if (row->kind != PLACE_SYSTEM)
		add_name(out, " ", printer_place(printer, row), 0);
	if (row->others > 0)
		text_printf(out, " (+%zu)", row->others);
	text_add(out, "\n");
	return true;
}

/* Lists the metrics that only one of the runs has. */
static void add_unmatched(struct text *out, const struct comparison *comparison, int side)
{
	const struct metric_set *lone = &comparison->lone[side];

	for (size_t i = 0; i < lone->count; i++) {
		if (i == 0)
			text_printf(out, "Measured only in %c:", 'A' + side);
		add_name(out, " ", lone->items[i].metric->name, 0);
		text_add(out, i + 1 < lone->count ? "," : "\n");
	}
}

static void end_diff(struct printer *printer)
{
	const struct comparison *comparison = printer->diff->comparison;
	struct text *out = printer->out;
	size_t small = 0;

	for (size_t i = 0; i < comparison->count; i++)
		small += comparison->changes[i].size < MIN_CHANGE;
	text_add(out, "\n");
	if (printer->diff->by_family && comparison->family_count > 0)
		text_add(out, "Each row stands for a family, in which (+N) more metrics changed; "
			      "-m 'mem.*' lists one.\n");
	text_printf(out, "Figures that changed by less than %g%%: %zu\n", 100 * MIN_CHANGE, small);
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
	.for_people = true,
	.interval = { .begin = begin_interval, .row = interval_row, .end = end_interval },
	.summary = { .begin = begin_summary, .row = summary_row, .end = end_summary },
	.diff = { .begin = begin_diff, .row = diff_row, .end = end_diff },
};

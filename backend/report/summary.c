#include "backend/report/summary.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/quantity.h"

enum { NAME_WIDTH = 24, MOST_NAME_WIDTH = 48, COLUMN_WIDTH = 13 };

/* Why a metric had no value in the whole run, or NULL if it had one. */
static const char *missing(const struct summary_report *report, const struct metric_ref *wanted)
{
	struct statistics statistics = { 0 };
	const char *reason;

	if (summary_next(report->summary, wanted, &statistics))
		return NULL;
	if (model_value(report->model, wanted->metric, model_machine(report->model)->places)
		    .state == VALUE_PENDING)
		return "the run ended before its counters had their turn";
	reason = report_missing(report->model, wanted);
	return reason ? reason : "it had no value in this run";
}

void summary_add_cell(struct text *out, double number, const char *unit, bool estimated, int width)
{
	char cell[1 + FORMAT_SIZE] = "~";

	text_printf(out, " %*s", width - 1,
		    isnan(number) ? "-" : format_quantity(cell + 1, number, unit) - estimated);
}

static int name_width(const struct summary *summary)
{
	size_t width = NAME_WIDTH;

	for (size_t i = 0; i < summary->metrics->count; i++) {
		const struct metric_ref *wanted = &summary->metrics->items[i];
		struct statistics row = { 0 };

		while (summary_next(summary, wanted, &row))
			width = MAX(width, MAX(strlen(wanted->metric->name),
					       2 + strlen(row.place_id->name)));
	}
	return (int)MIN(width, MOST_NAME_WIDTH);
}

static void add_text_row(struct text *out, const struct statistics *row, int width)
{
	const struct metric *metric = row->metric;
	bool estimated = value_estimated(row->mean);

	if (row->place_id->kind == PLACE_SYSTEM)
		report_add_name(out, "", metric->name, width);
	else
		report_add_name(out, "  ", row->place_id->name, width);
	summary_add_cell(out, row->mean.number, metric->unit, estimated, COLUMN_WIDTH);
	summary_add_cell(out, row->peak, metric->unit, estimated, COLUMN_WIDTH);
	if (!isnan(row->total))
		summary_add_cell(out, row->total, metric_total_unit(metric), estimated,
				 COLUMN_WIDTH);
	text_add(out, "\n");
}

static void add_text_metric(struct summary_report *report, const struct metric_ref *wanted,
			    int width)
{
	bool one_socket = model_machine(report->model)->kinds[PLACE_SOCKET].count == 1;
	struct statistics row = { 0 };
	bool has_system = false;

	for (bool first = true; summary_next(report->summary, wanted, &row); first = false) {
		has_system |= row.place_id->kind == PLACE_SYSTEM;
		if (first && !has_system) {
			report_add_name(&report->out, "", wanted->metric->name, 0);
			text_add(&report->out, "\n");
		}
		/* The only socket would repeat the system. */
		if (!(one_socket && has_system && row.place_id->kind == PLACE_SOCKET))
			add_text_row(&report->out, &row, width);
	}
}

/* One line for each run of metrics that share a reason. */
static void add_text_missing(struct summary_report *report)
{
	const struct metric_set *metrics = report->summary->metrics;
	const char *said = NULL;

	for (size_t i = 0; i <= metrics->count; i++) {
		const char *reason = i < metrics->count ? missing(report, &metrics->items[i]) : "";
		bool same = said && reason && strcmp(reason, said) == 0;

		if (said && reason && !same) {
			report_add_name(&report->out, ": ", said, 0);
			text_add(&report->out, "\n");
		}
		if (reason && *reason) {
			report_add_name(&report->out, same ? ", " : "- no ",
					metrics->items[i].metric->name, 0);
			said = reason;
		}
	}
}

static void write_text(struct summary_report *report)
{
	const struct summary *summary = report->summary;
	int width = name_width(summary);
	struct text *out = &report->out;

	report_add_name(out, "Summary of ", report->command, 0);
	text_printf(out, ": %.3f s, exit status %d%s\n", summary->seconds, report->status,
		    strcmp(report->source, "demo") == 0 ? "  DEMO: simulated figures" : "");
	report_add_name(out, "The figures are of ", report->scope, 0);
	text_add(out, report->cut_short ? ".\nCut short: " SUMMARY_CUT_SHORT ".\n" : ".\n");
	text_printf(out, "%*s%*s%*s%*s\n", width, "", COLUMN_WIDTH, "mean", COLUMN_WIDTH, "peak",
		    COLUMN_WIDTH, "total");
	for (size_t i = 0; i < summary->metrics->count; i++)
		add_text_metric(report, &summary->metrics->items[i], width);
	add_text_missing(report);
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *finding_record = summary->finding_records[i];

		text_printf(out, "! %s, for %.1f s", finding_record->id, finding_record->seconds);
		report_add_name(out, ": ", finding_record->text.bytes, 0);
		text_add(out, "\n");
	}
}

static void add_csv_row(struct summary_report *report, const struct statistics *row,
			const char *suffix, double number, const char *unit)
{
	struct text name = { 0 };
	struct text *out = &report->out;

	text_printf(&name, "%s:%s", row->metric->name, suffix);
	report_add_time(out, report->summary->end_realtime_ns);
	text_add(out, ",");
	report_add_csv_field(out, name.bytes);
	report_add_csv_figure(out, row->place_id->name, value_from(number, row->mean, row->mean),
			      unit);
	text_clear(&name);
}

static void write_csv(struct summary_report *report)
{
	const struct metric_set *metrics = report->summary->metrics;

	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric *metric = metrics->items[i].metric;
		struct statistics row = { 0 };

		while (summary_next(report->summary, &metrics->items[i], &row)) {
			add_csv_row(report, &row, "mean", row.mean.number, metric->unit);
			add_csv_row(report, &row, "peak", row.peak, metric->unit);
			if (!isnan(row.total))
				add_csv_row(report, &row, "total", row.total,
					    metric_total_unit(metric));
		}
	}
}

void summary_add_json_statistics(struct text *out, const struct statistics *statistics)
{
	report_add_json_number(out, "mean", statistics->mean.number);
	report_add_json_number(out, "peak", statistics->peak);
	report_add_json_number(out, "spread", statistics->stddev);
	report_add_json_number(out, "total", statistics->total);
	if (value_estimated(statistics->mean))
		report_add_json_number(out, "coverage",
				       round(statistics->mean.coverage * 1e4) / 1e4);
}

void summary_add_json_findings(struct text *out, const struct summary *summary)
{
	report_add_json_key(out, "findings");
	text_add(out, "[");
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *finding_record = summary->finding_records[i];

		text_add(out, i ? ",{" : "{");
		report_add_json_text(out, "id", finding_record->id);
		report_add_json_text(out, "place", finding_record->place);
		report_add_json_text(out, "text", finding_record->text.bytes);
		report_add_json_number(out, "seconds", finding_record->seconds);
		text_add(out, "}");
	}
	text_add(out, "]");
}

static void add_json_metric(struct summary_report *report, const struct metric_ref *wanted)
{
	struct statistics row = { 0 };
	struct text *out = &report->out;

	if (!summary_next(report->summary, wanted, &row))
		return;
	report_add_json_key(out, wanted->metric->name);
	text_add(out, "{");
	do {
		report_add_json_key(out, row.place_id->name);
		text_add(out, "{");
		summary_add_json_statistics(out, &row);
		text_add(out, "}");
	} while (summary_next(report->summary, wanted, &row));
	text_add(out, "}");
}

static void write_json(struct summary_report *report)
{
	const struct summary *summary = report->summary;
	const struct metric_set *metrics = summary->metrics;
	struct text *out = &report->out;

	text_add(out, "{\"schema\":1,\"time\":\"");
	report_add_time(out, summary->end_realtime_ns);
	text_printf(out, "\",\"source\":\"%s\",\"summary\":{", report->source);
	report_add_json_text(out, "command", report->command);
	report_add_json_number(out, "status", report->status);
	report_add_json_text(out, "scope", report->scope);
	text_printf(out, ",\"cut_short\":%s", report->cut_short ? "true" : "false");
	report_add_json_number(out, "seconds", summary->seconds);
	text_printf(out, ",\"intervals\":%" PRIu64 ",\"metrics\":{", summary->intervals);
	for (size_t i = 0; i < metrics->count; i++)
		add_json_metric(report, &metrics->items[i]);
	text_add(out, "},\"unavailable\":{");
	for (size_t i = 0; i < metrics->count; i++) {
		const char *reason = missing(report, &metrics->items[i]);

		if (reason)
			report_add_json_text(out, metrics->items[i].metric->name, reason);
	}
	text_add(out, "}");
	summary_add_json_findings(out, summary);
	text_add(out, "}}\n");
}

void summary_write(struct summary_report *report, const struct report_format *format)
{
	text_add(&report->out, format == &text_format ? "\n" : "");
	if (format == &json_format)
		write_json(report);
	else if (format == &csv_format)
		write_csv(report);
	else
		write_text(report);
}

/*
 * The JSON format writes each report as one line. It writes the text directly, because building a
 * jansson tree would cost more than everything else in an interval.
 */
#include <inttypes.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/report/printer.h"

static void add_string(struct text *text, const char *string)
{
	text_add(text, "\"");
	while (*string) {
		const char *end = string + printable_length(string);

		while (string < end) {
			size_t plain = strcspn(string, "\"\\");

			if (plain > (size_t)(end - string))
				plain = (size_t)(end - string);
			text_add_bytes(text, string, plain);
			string += plain;
			if (string < end)
				text_printf(text, "\\%c", *string++);
		}
		if (*string) {
			unsigned char byte = (unsigned char)*string++;

			text_printf(text, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
		}
	}
	text_add(text, "\"");
}

/* Starts a member of the open object, with a comma before it unless it is the first. */
static void add_key(struct text *text, const char *key)
{
	if (text->bytes[text->length - 1] != '{')
		text_add(text, ",");
	add_string(text, key);
	text_add(text, ":");
}

static void add_text(struct text *text, const char *key, const char *string)
{
	add_key(text, key);
	add_string(text, string);
}

/* JSON has no NAN, so such a member is left out. */
static void add_number(struct text *text, const char *key, double number)
{
	if (isnan(number))
		return;
	add_key(text, key);
	report_add_number(text, number);
}

static void add_statistics(struct text *out, const char *key, const struct statistics *statistics)
{
	add_key(out, key);
	text_add(out, "{");
	add_number(out, "mean", statistics->mean.number);
	add_number(out, "peak", statistics->peak);
	add_number(out, "spread", statistics->stddev);
	add_number(out, "total", statistics->total);
	if (value_estimated(statistics->mean))
		add_number(out, "coverage", round_coverage(statistics->mean.coverage));
	text_add(out, "}");
}

/* `record` is NULL for a finding of one interval. */
static void add_finding(struct text *out, const char *id, const char *place, const char *text,
			const struct finding_record *record)
{
	text_add(out, out->bytes[out->length - 1] == '[' ? "{" : ",{");
	add_text(out, "id", id);
	add_text(out, "place", place);
	add_text(out, "text", text);
	if (record) {
		add_number(out, "seconds", record->seconds);
		add_key(out, "worst_at");
		text_add(out, "\"");
		report_add_time(out, record->worst_realtime_ns);
		text_add(out, "\"");
	}
	text_add(out, "}");
}

static void add_run_findings(struct text *out, const struct summary *summary)
{
	text_add(out, ",\"findings\":[");
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *record = summary->finding_records[i];

		add_finding(out, record->id, record->place, record->text.bytes, record);
	}
	text_add(out, "]");
}

static void add_unavailable(struct printer *printer)
{
	text_add(printer->out, ",\"unavailable\":{");
	for (size_t i = 0; i < printer->metrics->count; i++) {
		const struct metric_ref *ref = &printer->metrics->items[i];
		const char *reason = printer_missing(printer, ref);

		if (reason)
			add_text(printer->out, ref->metric->name, reason);
	}
	text_add(printer->out, "}");
}

static void add_processes(struct printer *printer)
{
	const struct process_table *table = printer_processes(printer);
	struct text *out = printer->out;

	if (!table)
		return;
	text_add(out, ",\"processes\":[");
	for (size_t i = 0; i < table->count && table->rows[i].pid; i++) {
		const struct process_row *row = &table->rows[i];

		text_add(out, i ? ",{" : "{");
		add_number(out, "pid", row->pid);
		add_text(out, "name", process_table_text(table, row->name));
		for (int field = 0; field < PROCESS_FIELDS; field++)
			if (value_ok(row->values[field]))
				add_number(out, process_columns[field].name,
					   row->values[field].number);
		text_add(out, "}");
	}
	text_add(out, "]");
}

/* In intervals and summaries, each metric is an object with one member per place. */
static bool metric_row(struct printer *printer, const struct report_row *row)
{
	if (row->starts_metric) {
		add_key(printer->out, row->metric->name);
		text_add(printer->out, "{");
	}
	if (row->statistics)
		add_statistics(printer->out, row->place, row->statistics);
	else
		add_number(printer->out, row->place, row->value.number);
	return true;
}

/* An interval's "coverage" object follows its metrics, so it is built in the scratch buffer. */
static void close_metric(struct printer *printer)
{
	struct value least = { .state = VALUE_OK, .coverage = printer->coverage };

	text_add(printer->out, "}");
	if (printer->interval && value_estimated(least))
		add_number(printer->scratch, printer->last.metric->name,
			   round_coverage(least.coverage));
}

static void begin_interval(struct printer *printer)
{
	const struct interval *interval = model_interval(printer->interval->model);
	struct text *out = printer->out;

	text_add(out, "{\"schema\":1,\"time\":\"");
	report_add_time(out, interval->end_realtime_ns);
	text_add(out, "\",\"interval\":");
	report_add_number(out, interval->seconds);
	text_printf(out, ",\"source\":\"%s\",\"metrics\":{", printer->interval->source);
	text_add(printer->scratch, "{");
}

static void end_interval(struct printer *printer)
{
	const struct findings *findings = printer->interval->findings;
	struct text *out = printer->out;

	text_printf(out, "},\"coverage\":%s}", printer->scratch->bytes);
	add_unavailable(printer);
	text_add(out, ",\"findings\":[");
	for (size_t i = 0; findings && i < findings_count(findings); i++) {
		const struct finding *finding = findings_at(findings, i);

		add_finding(out, finding->rule->id, finding->place->name, finding->text, NULL);
	}
	text_add(out, "]");
	add_processes(printer);
	text_add(out, "}\n");
}

static void begin_summary(struct printer *printer)
{
	const struct summary_report *report = printer->summary;
	const struct summary *summary = report->digest->summary;
	struct text *out = printer->out;

	text_add(out, "{\"schema\":1,\"time\":\"");
	report_add_time(out, summary->end_realtime_ns);
	text_printf(out, "\",\"source\":\"%s\",\"summary\":{", report->digest->source);
	if (report->has_status) {
		add_text(out, "command", report->name);
		add_number(out, "status", report->status);
	}
	add_key(out, "start");
	text_add(out, "\"");
	report_add_time(out, report->digest->start_realtime_ns);
	text_add(out, "\"");
	add_text(out, "scope", report->digest->scope);
	text_printf(out, ",\"cut_short\":%s", report->cut_short ? "true" : "false");
	add_number(out, "seconds", summary->seconds);
	text_printf(out, ",\"intervals\":%" PRIu64 ",\"metrics\":{", summary->intervals);
}

static void end_summary(struct printer *printer)
{
	text_add(printer->out, "}");
	add_unavailable(printer);
	add_run_findings(printer->out, printer->summary->digest->summary);
	add_processes(printer);
	text_add(printer->out, "}}\n");
}

/* Lists the other run's findings that this run could neither raise nor rule out. */
static void add_not_checked(struct text *out, const struct comparison *comparison, int side)
{
	const struct summary *other = comparison->summaries[!side];

	text_add(out, ",\"not_checked\":[");
	for (size_t i = 0; i < other->finding_record_count; i++) {
		const struct finding_record *record = other->finding_records[i];

		if (comparison_in_other_run(comparison, !side, record) != FINDING_NOT_CHECKED)
			continue;
		text_add(out, out->bytes[out->length - 1] == '[' ? "{" : ",{");
		add_text(out, "id", record->id);
		add_text(out, "place", record->place);
		text_add(out, "}");
	}
	text_add(out, "]");
}

static void begin_diff(struct printer *printer)
{
	const struct diff_report *report = printer->diff;
	struct text *out = printer->out;

	text_add(out, "{\"schema\":1");
	for (int side = 0; side < 2; side++) {
		const struct summary *summary = report->comparison->summaries[side];
		const struct metric_set *lone = &report->comparison->lone[side];

		text_printf(out, ",\"%c\":{", 'a' + side);
		add_text(out, "file", report->names[side]);
		add_text(out, "source", report->digests[side]->source);
		add_text(out, "scope", report->digests[side]->scope);
		add_number(out, "seconds", summary->seconds);
		text_printf(out, ",\"intervals\":%" PRIu64 ",\"only\":[", summary->intervals);
		for (size_t i = 0; i < lone->count; i++) {
			text_add(out, i ? "," : "");
			add_string(out, lone->items[i].metric->name);
		}
		text_add(out, "]");
		add_run_findings(out, summary);
		add_not_checked(out, report->comparison, side);
		text_add(out, "}");
	}
	text_add(out, ",\"changes\":[");
}

static bool diff_row(struct printer *printer, const struct report_row *row)
{
	struct text *out = printer->out;

	text_add(out, printer->last.metric ? ",{" : "{");
	add_text(out, "metric", row->metric->name);
	add_text(out, "place", row->place);
	add_number(out, "change", row->change->relative);
	add_statistics(out, "a", &row->change->sides[0]);
	add_statistics(out, "b", &row->change->sides[1]);
	text_printf(out, ",\"in_spread\":%s}", row->change->within_stddev ? "true" : "false");
	return true;
}

static void end_diff(struct printer *printer)
{
	text_add(printer->out, "]}\n");
}

const struct report_format json_format = {
	.name = "json",
	.finest_by_default = true,
	.gives_reasons = true,
	.interval = { begin_interval, metric_row, close_metric, end_interval },
	.summary = { begin_summary, metric_row, close_metric, end_summary },
	.diff = { .begin = begin_diff, .row = diff_row, .end = end_diff },
};

/* The CSV format has one row per value, and quotes fields as RFC 4180 describes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/report/printer.h"

/*
 * Appends a field and a comma. A spreadsheet would execute a field that starts like a formula, so
 * such a field is prefixed with an apostrophe.
 */
static void add_field(struct text *text, const char *field)
{
	bool quoted = field[strcspn(field, ",\"")] != '\0';
	size_t start = text->length;

	if (quoted)
		text_add(text, "\"");
	if (*field && strchr("=+-@", *field))
		text_add(text, "'");
	for (const char *quote; quoted && (quote = strchr(field, '"')); field = quote + 1)
		text_printf(text, "%.*s\"\"", (int)(quote - field), field);
	text_add(text, field);
	text_add(text, quoted ? "\"," : ",");
	make_printable(text->bytes + start);
}

static void add_optional_number(struct text *out, double number)
{
	if (!isnan(number))
		report_add_number(out, number);
	text_add(out, ",");
}

/*
 * Sets the name and unit of the next lines. A metric may have thousands, so the scratch buffer
 * keeps their common fields ready: the time and the name, and then the unit from `unit_offset` on.
 */
static void set_metric(struct printer *printer, const char *name, const char *unit)
{
	struct text *common = printer->scratch;

	common->length = strcspn(common->bytes, ",") + 1;
	add_field(common, name);
	printer->unit_offset = common->length;
	add_field(common, unit);
}

static void add_line(struct printer *printer, const struct report_row *row, double number)
{
	const struct text *common = printer->scratch;
	size_t name_end = printer->unit_offset;
	struct text *out = printer->out;

	text_add_bytes(out, common->bytes, name_end);
	add_field(out, row->place);
	add_optional_number(out, number);
	text_add_bytes(out, common->bytes + name_end, common->length - name_end);
	report_add_number(out, round_coverage(row->value.coverage));
	text_add(out, "\n");
}

static void begin_table(struct printer *printer, bool first, int64_t realtime_ns)
{
	if (first)
		text_add(printer->out, "time,metric,place,value,unit,coverage\n");
	report_add_time(printer->scratch, realtime_ns);
	text_add(printer->scratch, ",");
}

/* There is no column for the source, so an extra row marks simulated values. */
static void mark_demo(struct printer *printer, const char *source)
{
	if (strcmp(source, "demo") == 0)
		text_printf(printer->out, "%sdemo,system,1,simulated,1\n", printer->scratch->bytes);
}

static void begin_interval(struct printer *printer)
{
	const struct report *report = printer->interval;

	begin_table(printer, report->count == 0, model_interval(report->model)->end_realtime_ns);
	mark_demo(printer, report->source);
}

/* A process has one row per field, such as process.cpu, at a place such as pid42/mysqld. */
static void add_processes(struct printer *printer)
{
	const struct process_table *table = printer_processes(printer);

	for (size_t i = 0; table && i < table->count && table->rows[i].pid; i++) {
		const struct process_row *process = &table->rows[i];
		char place[96], name[32];

		snprintf(place, sizeof(place), "pid%d/%s", process->pid,
			 process_table_text(table, process->name));
		for (int field = 0; field < PROCESS_FIELDS; field++) {
			struct report_row row = { .place = place, .value = process->values[field] };

			if (!value_ok(row.value))
				continue;
			snprintf(name, sizeof(name), "process.%s%s", process_columns[field].name,
				 printer->summary ? ":mean" : "");
			set_metric(printer, name, process_columns[field].unit);
			add_line(printer, &row, row.value.number);
		}
	}
}

static bool interval_row(struct printer *printer, const struct report_row *row)
{
	if (row->starts_metric)
		set_metric(printer, row->metric->name, row->metric->unit);
	add_line(printer, row, row->value.number);
	return true;
}

static void begin_summary(struct printer *printer)
{
	const struct summary_report *report = printer->summary;

	begin_table(printer, report->stands_alone, report->digest->summary->end_realtime_ns);
	if (report->stands_alone)
		mark_demo(printer, report->digest->source);
}

static bool summary_row(struct printer *printer, const struct report_row *row)
{
	static const char *const suffixes[] = { "mean", "peak", "total" };
	const double numbers[] = { row->value.number, row->statistics->peak,
				   row->statistics->total };
	const char *units[] = { row->metric->unit, row->metric->unit,
				metric_total_unit(row->metric) };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !isnan(numbers[i]); i++) {
		char *name = xasprintf("%s:%s", row->metric->name, suffixes[i]);

		set_metric(printer, name, units[i]);
		add_line(printer, row, numbers[i]);
		free(name);
	}
	return true;
}

static void begin_diff(struct printer *printer)
{
	text_add(printer->out, "metric,place,unit,change,a_mean,a_spread,a_peak,a_total,a_source,"
			       "b_mean,b_spread,b_peak,b_total,b_source,in_spread\n");
}

static bool diff_row(struct printer *printer, const struct report_row *row)
{
	const struct change *change = row->change;
	struct text *out = printer->out;

	add_field(out, row->metric->name);
	add_field(out, row->place);
	add_field(out, row->metric->unit);
	add_optional_number(out, change->relative);
	for (int side = 0; side < 2; side++) {
		add_optional_number(out, change->sides[side].mean.number);
		add_optional_number(out, change->sides[side].stddev);
		add_optional_number(out, change->sides[side].peak);
		add_optional_number(out, change->sides[side].total);
		add_field(out, printer->diff->digests[side]->source);
	}
	text_printf(out, "%d\n", change->within_stddev);
	return true;
}

/* A finding's means are 1 if it was raised, 0 if it was clear, and empty if it was not checked. */
static void add_finding(struct printer *printer, int side, const struct finding_record *record)
{
	static const char *const means[] = {
		[FINDING_RAISED] = "1", [FINDING_CLEAR] = "0", [FINDING_NOT_CHECKED] = ""
	};
	static const char *const outcomes[][2] = {
		[FINDING_RAISED] = { "in both", "in both" },
		[FINDING_CLEAR] = { "only in A", "only in B" },
		[FINDING_NOT_CHECKED] = { "not checked in B", "not checked in A" },
	};
	enum finding_status other =
		comparison_in_other_run(printer->diff->comparison, side, record);
	struct text *out = printer->out;
	char *name;

	if (side == 1 && other == FINDING_RAISED)
		return;
	name = xasprintf("finding:%s", record->id);
	add_field(out, name);
	add_field(out, record->place);
	text_printf(out, "%s,,", outcomes[other][side]);
	for (int i = 0; i < 2; i++) {
		text_printf(out, "%s,,,,", means[i == side ? FINDING_RAISED : other]);
		add_field(out, printer->diff->digests[i]->source);
	}
	text_add(out, "\n");
	free(name);
}

static void end_diff(struct printer *printer)
{
	for (int side = 0; side < 2; side++) {
		const struct summary *summary = printer->diff->comparison->summaries[side];

		for (size_t i = 0; i < summary->finding_record_count; i++)
			add_finding(printer, side, summary->finding_records[i]);
	}
}

const struct report_format csv_format = {
	.name = "csv",
	.finest_by_default = true,
	.values_only = true,
	.interval = { .begin = begin_interval, .row = interval_row, .end = add_processes },
	.summary = { .begin = begin_summary, .row = summary_row, .end = add_processes },
	.diff = { .begin = begin_diff, .row = diff_row, .end = end_diff },
};

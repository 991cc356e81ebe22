/* The CSV format has one row per value, and quotes fields as RFC 4180 describes. */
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

/* Appends a whole line. The scratch buffer holds the time and a comma, which start every line. */
static void add_line(struct printer *printer, const struct report_row *row, const char *name,
		     double number, const char *unit)
{
	struct text *out = printer->out;

	text_add_bytes(out, printer->scratch->bytes, printer->scratch->length);
	add_field(out, name);
	add_field(out, row->place);
	add_optional_number(out, number);
	add_field(out, unit);
	report_add_number(out, round_coverage(row->value.coverage));
	text_add(out, "\n");
}

static void begin_interval(struct printer *printer)
{
	const struct report *report = printer->interval;

	if (report->count == 0)
		text_add(printer->out, "time,metric,place,value,unit,coverage\n");
	report_add_time(printer->scratch, model_interval(report->model)->end_realtime_ns);
	text_add(printer->scratch, ",");
	/* There is no column for the source, so an extra row marks simulated values. */
	if (strcmp(report->source, "demo") == 0)
		text_printf(printer->out, "%sdemo,system,1,simulated,1\n", printer->scratch->bytes);
}

static bool interval_row(struct printer *printer, const struct report_row *row)
{
	add_line(printer, row, row->metric->name, row->value.number, row->metric->unit);
	return true;
}

static void begin_summary(struct printer *printer)
{
	report_add_time(printer->scratch, printer->summary->summary->end_realtime_ns);
	text_add(printer->scratch, ",");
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

		add_line(printer, row, name, numbers[i], units[i]);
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
		add_field(out, printer->diff->sources[side]);
	}
	text_printf(out, "%d\n", change->within_stddev);
	return true;
}

const struct report_format csv_format = {
	.name = "csv",
	.finest_by_default = true,
	.values_only = true,
	.interval = { .begin = begin_interval, .row = interval_row },
	.summary = { .begin = begin_summary, .row = summary_row },
	.diff = { .begin = begin_diff, .row = diff_row },
};

/* Long form, as RFC 4180 quotes it. */
#include <math.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/report/report.h"

/* A spreadsheet would run a field that starts like a formula, so that gets an apostrophe. */
void report_add_csv_field(struct text *text, const char *field)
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

void report_add_csv_figure(struct text *out, const char *place, struct value value,
			   const char *unit)
{
	report_add_csv_field(out, place);
	report_add_number(out, value.number);
	text_add(out, ",");
	report_add_csv_field(out, unit);
	report_add_number(out, round(value.coverage * 1e4) / 1e4);
	text_add(out, "\n");
}

static void write_csv(struct report *report)
{
	struct text *out = &report->out;
	struct text *start = &report->scratch;
	size_t time_length;

	if (report->count == 0)
		text_add(out, "time,metric,place,value,unit,coverage\n");
	start->length = 0;
	report_add_time(start, model_interval(report->model)->end_realtime_ns);
	text_add(start, ",");
	time_length = start->length;
	/* There is no column for the source, so simulated figures are marked by a row. */
	if (strcmp(report->source, "demo") == 0)
		text_printf(out, "%sdemo,system,1,simulated,1\n", start->bytes);
	for (size_t i = 0; i < report->metrics->count; i++) {
		struct value_iter figure = { .model = report->model,
					     .wanted = &report->metrics->items[i] };

		start->length = time_length;
		report_add_csv_field(start, figure.wanted->metric->name);
		while (value_iter_next(&figure)) {
			text_add_bytes(out, start->bytes, start->length);
			report_add_csv_figure(out, figure.place->name, figure.value,
					      figure.wanted->metric->unit);
		}
	}
}

const struct report_format csv_format = {
	.name = "csv",
	.finest_by_default = true,
	.write = write_csv,
};

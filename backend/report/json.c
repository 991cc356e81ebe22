/* One line an interval. Written directly: building a tree for jansson costs more than the rest. */
#include <math.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/report/report.h"

void report_add_json_string(struct text *text, const char *string)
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

void report_add_json_key(struct text *text, const char *key)
{
	if (text->bytes[text->length - 1] != '{')
		text_add(text, ",");
	report_add_json_string(text, key);
	text_add(text, ":");
}

void report_add_json_text(struct text *text, const char *key, const char *string)
{
	report_add_json_key(text, key);
	report_add_json_string(text, string);
}

void report_add_json_number(struct text *text, const char *key, double number)
{
	if (isnan(number))
		return;
	report_add_json_key(text, key);
	report_add_number(text, number);
}

/* Adds its coverage, if that is below 1, to the object in `scratch`. */
static void add_metric(struct report *report, const struct metric_ref *wanted)
{
	struct value_iter figure = { .model = report->model, .wanted = wanted };
	struct value least = value_of(0);

	if (!value_iter_next(&figure))
		return;
	report_add_json_key(&report->out, wanted->metric->name);
	text_add(&report->out, "{");
	do {
		report_add_json_number(&report->out, figure.place->name, figure.value.number);
		least = value_from(0, least, figure.value);
	} while (value_iter_next(&figure));
	text_add(&report->out, "}");
	if (value_estimated(least))
		report_add_json_number(&report->scratch, wanted->metric->name,
				       round(least.coverage * 1e4) / 1e4);
}

static void add_unavailable(struct report *report)
{
	text_add(&report->out, ",\"unavailable\":{");
	for (size_t i = 0; i < report->metrics->count; i++) {
		const struct metric_ref *wanted = &report->metrics->items[i];
		const char *reason = report_missing(report->model, wanted);

		if (reason)
			report_add_json_text(&report->out, wanted->metric->name, reason);
	}
	text_add(&report->out, "}");
}

static void add_findings(struct text *out, const struct findings *findings)
{
	text_add(out, ",\"findings\":[");
	for (size_t i = 0; findings && i < findings_count(findings); i++) {
		const struct finding *finding = findings_at(findings, i);

		text_add(out, i ? ",{" : "{");
		report_add_json_text(out, "id", finding->rule->id);
		report_add_json_text(out, "place", finding->place->name);
		report_add_json_text(out, "text", finding->text);
		text_add(out, "}");
	}
	text_add(out, "]");
}

static void write_json(struct report *report)
{
	const struct interval *interval = model_interval(report->model);
	struct text *out = &report->out;

	text_add(out, "{\"schema\":1,\"time\":\"");
	report_add_time(out, interval->end_realtime_ns);
	text_add(out, "\",\"interval\":");
	report_add_number(out, interval->seconds);
	text_printf(out, ",\"source\":\"%s\",\"metrics\":{", report->source);
	report->scratch.length = 0;
	text_add(&report->scratch, "{");
	for (size_t i = 0; i < report->metrics->count; i++)
		add_metric(report, &report->metrics->items[i]);
	text_printf(out, "},\"coverage\":%s}", report->scratch.bytes);
	add_unavailable(report);
	add_findings(out, report->findings);
	text_add(out, "}\n");
}

const struct report_format json_format = {
	.name = "json",
	.finest_by_default = true,
	.gives_reasons = true,
	.write = write_json,
};

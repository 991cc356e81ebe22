/* Walks the rows of an interval, a summary or a diff, and passes them to a format. */
#include "backend/report/report.h"

#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/suggest.h"
#include "backend/report/printer.h"

#define REPORT_FORMATS(X) \
	X(text_format)    \
	X(csv_format)     \
	X(json_format)

#define DECLARE(format) extern const struct report_format format;
#define ADDRESS(format) &(format),

REPORT_FORMATS(DECLARE) /* NOLINT(readability-redundant-declaration) */

const struct report_format *report_format_named(const char *name, struct error *err)
{
	static const struct report_format *const formats[] = { REPORT_FORMATS(ADDRESS) };
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (strcasecmp(formats[i]->name, name) == 0)
			return formats[i];
		suggest_add_candidate(&suggestion, formats[i]->name);
	}
	suggest_error(&suggestion, "format", err);
	return NULL;
}

/* This iterates over the requested places at which a metric has a value in the latest interval. */
struct value_iter {
	struct model *model;
	const struct metric_ref *ref;
	const struct place *place; /* NULL before the first step */
	struct value value;
};

static bool value_iter_next(struct value_iter *iter)
{
	const struct machine *machine = model_machine(iter->model);
	const struct metric *metric = model_metric(iter->model, iter->ref->metric);
	size_t index = iter->place ? iter->place->index + 1 : 0;

	while (index < machine->place_count) {
		const struct place *place = &machine->places[index++];
		struct place_range kind = machine->kinds[place->kind];

		if (!(metric->kinds & iter->ref->kinds & KIND(place->kind))) {
			index = kind.first->index + kind.count;
			continue;
		}
		iter->place = place;
		iter->value = model_value(iter->model, metric, place);
		if (value_ok(iter->value))
			return true;
	}
	return false;
}

const char *report_missing(struct model *model, const struct metric_ref *ref)
{
	const struct machine *machine = model_machine(model);
	unsigned int kinds = model_metric(model, ref->metric)->kinds;
	struct place_range coarsest = machine->kinds[kinds ? __builtin_ctz(kinds) : PLACE_SYSTEM];
	struct value_iter iter = { .model = model, .ref = ref };
	const char *reason;

	if (value_iter_next(&iter))
		return NULL;
	reason =
		model_reason(model, ref->metric, coarsest.count ? coarsest.first : machine->places);
	return *reason ? reason : "it has values only at places finer than --per asks for";
}

const char *printer_missing(const struct printer *printer, const struct metric_ref *ref)
{
	const struct summary_report *report = printer->summary;
	struct statistics statistics = { 0 };
	const char *reason;

	if (!report)
		return report_missing(printer->interval->model, ref);
	if (summary_next(report->summary, ref, &statistics))
		return NULL;
	if (model_value(report->model, ref->metric, model_machine(report->model)->places).state ==
	    VALUE_PENDING)
		return "the run ended before its multiplexed counters ran";
	reason = report_missing(report->model, ref);
	return reason ? reason : "it had no value in this run";
}

static void end_metric(struct printer *printer)
{
	if (printer->last.metric && printer->ops->end_metric)
		printer->ops->end_metric(printer);
	printer->coverage = 1;
}

static void print_row(struct printer *printer, struct report_row row)
{
	row.starts_metric = row.metric != printer->last.metric;
	if (row.starts_metric)
		end_metric(printer);
	if (!printer->ops->row(printer, &row))
		return;
	if (row.value.coverage < printer->coverage)
		printer->coverage = row.value.coverage;
	printer->last = row;
	printer->last.statistics = NULL;
}

static void print_end(struct printer *printer)
{
	end_metric(printer);
	if (printer->ops->end)
		printer->ops->end(printer);
}

void report_write(struct report *report)
{
	struct printer printer = { &report->format->interval, &report->out, .interval = report,
				   .metrics = report->metrics, .scratch = &report->scratch };

	report->out.length = report->scratch.length = 0;
	printer.ops->begin(&printer);
	for (size_t i = 0; i < report->metrics->count; i++) {
		struct value_iter iter = { report->model, .ref = &report->metrics->items[i] };

		while (value_iter_next(&iter))
			print_row(&printer,
				  (struct report_row){ iter.ref->metric, iter.place->name,
						       iter.place->kind, .value = iter.value });
	}
	print_end(&printer);
	report->count++;
}

void report_clear(struct report *report)
{
	text_clear(&report->out);
	text_clear(&report->scratch);
}

static struct report_row row_of(const struct statistics *run, const struct change *change)
{
	return (struct report_row){ run->metric,	run->place_id->name, run->place_id->kind,
				    .value = run->mean, .statistics = run,   .change = change };
}

void summary_write(struct summary_report *report, const struct report_format *format)
{
	const struct metric_set *metrics = report->summary->metrics;
	struct text scratch = { 0 };
	struct printer printer = { &format->summary, &report->out, .summary = report,
				   .metrics = metrics, .scratch = &scratch };

	printer.ops->begin(&printer);
	for (size_t i = 0; i < metrics->count; i++) {
		struct statistics statistics = { 0 };

		while (summary_next(report->summary, &metrics->items[i], &statistics))
			print_row(&printer, row_of(&statistics, NULL));
	}
	print_end(&printer);
	text_clear(&scratch);
}

void diff_write(struct diff_report *report, const struct report_format *format)
{
	const struct change *changes = report->comparison->changes;
	struct text scratch = { 0 };
	struct printer printer = { &format->diff, &report->out, .diff = report,
				   .scratch = &scratch };

	printer.ops->begin(&printer);
	for (size_t i = 0; i < report->comparison->count; i++)
		print_row(&printer, row_of(changes[i].sides, &changes[i]));
	print_end(&printer);
	text_clear(&scratch);
}

/* The digits are written by hand, because printf() would take most of a large report's time. */
void report_add_number(struct text *text, double number)
{
	double size = fabs(number);
	char digits[32];
	char *at = digits + sizeof(digits);
	int decimals = 0;
	uint64_t whole;

	if (size >= 1e18 || (size < 1e-9 && size > 0)) {
		text_printf(text, "%.7g", number);
		return;
	}
	while (size < 1e6 && size != (double)(int)size) {
		size *= 10;
		decimals++;
	}
	for (whole = (uint64_t)(size + 0.5); decimals > 0 && whole % 10 == 0; whole /= 10)
		decimals--;
	do {
		*--at = (char)('0' + whole % 10);
		whole /= 10;
		if (--decimals == 0)
			*--at = '.';
	} while (whole > 0 || decimals >= 0);
	if (number < 0)
		*--at = '-';
	text_add_bytes(text, at, (size_t)(digits + sizeof(digits) - at));
}

void report_add_time(struct text *text, int64_t realtime_ns)
{
	time_t seconds = (time_t)(realtime_ns / NS_PER_S);
	char date[32];
	struct tm utc;

	strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &utc));
	text_printf(text, "%s.%03dZ", date, (int)(realtime_ns % NS_PER_S / NS_PER_MS));
}

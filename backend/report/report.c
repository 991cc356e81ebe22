/* Walks the rows of an interval, a summary or a diff, and passes them to a format. */
#include "backend/report/report.h"

#include <stdio.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/suggest.h"
#include "backend/report/labels.h"
#include "backend/report/printer.h"

#define REPORT_FORMATS(X) \
	X(text_format)    \
	X(csv_format)     \
	X(json_format)    \
	X(html_format)

#define DECLARE(format) extern const struct report_format format;
#define ADDRESS(format) &(format),

REPORT_FORMATS(DECLARE) /* NOLINT(readability-redundant-declaration) */

const struct report_format *report_format_named(const char *name, struct error *err)
{
	static const struct report_format *const formats[] = { REPORT_FORMATS(ADDRESS) };
	struct suggestion suggestion = { .typed = name };

	/* These are other names for JSON with one object per line. */
	if (has_word("jsonl ndjson", name))
		return &json_format;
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
	struct model *model;
	const char *reason;

	if (!report)
		return report_missing(printer->interval->model, ref);
	if (summary_next(report->digest->summary, ref, &statistics))
		return NULL;
	model = report->digest->monitor->model;
	if (model_value(model, ref->metric, model_machine(model)->places).state == VALUE_PENDING)
		return "the run ended before its multiplexed counters ran";
	reason = report_missing(model, ref);
	return reason ? reason : "it had no value in this run";
}

struct statistics printer_statistics(const struct summary *summary, const struct metric *metric,
				     const struct place *place)
{
	struct metric_ref ref = { .metric = metric, .kinds = KIND(place->kind) };
	struct statistics statistics = { 0 };

	if (metric_set_has(summary->metrics, metric))
		while (summary_next(summary, &ref, &statistics))
			if (statistics.place_id->place == place)
				return statistics;
	return (struct statistics){ metric, .mean.number = NAN, .peak = NAN, .stddev = NAN,
				    .total = NAN };
}

struct place_range printer_sockets(const struct summary *summary)
{
	struct place_range sockets = summary->place_ids.machine->kinds[PLACE_SOCKET];

	if (sockets.count == 1 || !(summary->place_ids.kinds & KIND(PLACE_SOCKET)))
		sockets.count = 0;
	return sockets;
}

const struct process_table *printer_processes(const struct printer *printer)
{
	return printer->summary ? printer->summary->digest->processes
				: printer->interval->processes;
}

/* The devices are those of run B, as that is the run under test. */
const char *printer_place(struct printer *printer, const struct report_row *row)
{
	const struct machine *machine = printer->diff->comparison->summaries[1]->place_ids.machine;
	const struct place *place = row->change->sides[1].place_id->place;
	struct text *text = printer->scratch;

	text->length = 0;
	if (place)
		label_add_device_names(text, machine, place);
	if (text->length == 0)
		return row->place;
	text_printf(text, " on %s", row->place);
	return text->bytes;
}

const char *printer_relative(char text[FORMAT_SIZE], double relative)
{
	if (isnan(relative))
		return "from 0";
	if (relative >= 9)
		snprintf(text, FORMAT_SIZE, relative < 1e5 ? "%.0fx" : "%.1gx", relative + 1);
	else
		snprintf(text, FORMAT_SIZE, "%+.1f%%", 100 * relative);
	return text;
}

const struct process_column process_columns[PROCESS_FIELDS] = {
	[FIELD_CPU] = { "cpu", "" },
	[FIELD_RESIDENT] = { "resident", "B" },
	[FIELD_FAULTS] = { "faults", "1/s" },
	[FIELD_SWITCHES] = { "switches", "1/s" },
	[FIELD_MIGRATIONS] = { "migrations", "1/s" },
	[FIELD_IPC] = { "ipc", "" },
	[FIELD_MPKI] = { "mpki", "" },
	[FIELD_READS] = { "reads", "B/s" },
	[FIELD_RETIRING] = { "retiring", "share" },
	[FIELD_FRONTEND] = { "frontend", "share" },
	[FIELD_SPECULATION] = { "bad_speculation", "share" },
	[FIELD_BACKEND] = { "backend", "share" },
};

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
	const struct metric_set *metrics = report->digest->summary->metrics;
	struct text scratch = { 0 };
	struct printer printer = { &format->summary, &report->out, .summary = report,
				   .metrics = metrics, .scratch = &scratch };

	printer.ops->begin(&printer);
	for (size_t i = 0; i < metrics->count; i++) {
		struct statistics statistics = { 0 };

		while (summary_next(report->digest->summary, &metrics->items[i], &statistics))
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
	for (size_t i = 0; !report->by_family && i < report->comparison->count; i++)
		print_row(&printer, row_of(changes[i].sides, &changes[i]));
	for (size_t i = 0; report->by_family && i < report->comparison->family_count; i++) {
		const struct family_change *family = &report->comparison->families[i];
		struct report_row row = row_of(family->leader.sides, &family->leader);

		row.others = family->others;
		print_row(&printer, row);
	}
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

#include "backend/report/report.h"

#include <math.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/suggest.h"

const struct report_format *report_format_named(const char *name, struct error *err)
{
	static const struct report_format *const formats[] = { &text_format, &csv_format,
							       &json_format };
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (strcasecmp(formats[i]->name, name) == 0)
			return formats[i];
		suggest_offer(&suggestion, formats[i]->name);
	}
	suggest_error(&suggestion, "format", err);
	return NULL;
}

void report_write(struct report *report)
{
	report->out.length = 0;
	report->format->write(report);
	report->count++;
}

void report_clear(struct report *report)
{
	text_clear(&report->out);
	text_clear(&report->scratch);
}

bool value_iter_next(struct value_iter *figure)
{
	const struct machine *machine = model_machine(figure->model);
	const struct metric *metric = model_metric(figure->model, figure->wanted->metric);
	size_t index = figure->place ? figure->place->index + 1 : 0;

	while (index < machine->place_count) {
		const struct place *place = &machine->places[index++];
		struct place_range kind = machine->kinds[place->kind];

		if (!(metric->kinds & figure->wanted->kinds & KIND(place->kind))) {
			index = kind.first->index + kind.count;
			continue;
		}
		figure->place = place;
		figure->value = model_value(figure->model, metric, place);
		if (value_ok(figure->value))
			return true;
	}
	return false;
}

const char *report_missing(struct model *model, const struct metric_ref *wanted)
{
	const struct machine *machine = model_machine(model);
	unsigned int kinds = model_metric(model, wanted->metric)->kinds;
	struct place_range coarsest = machine->kinds[kinds ? __builtin_ctz(kinds) : PLACE_SYSTEM];
	struct value_iter figure = { .model = model, .wanted = wanted };
	const char *reason;

	if (value_iter_next(&figure))
		return NULL;
	reason = model_reason(model, wanted->metric,
			      coarsest.count ? coarsest.first : machine->places);
	return *reason ? reason : "it has values only at places finer than --per asks for";
}

/* printf() would take most of the time of a large report. */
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

/* A table for people: a column for the system and for each socket, and finer places below. */
#include <string.h>
#include <sys/param.h>

#include "backend/base/format.h"
#include "backend/report/report.h"

enum { COLUMN_WIDTH = 13, LEAST_NAME_WIDTH = 24, MOST_NAME_WIDTH = 48 };

void report_add_name(struct text *out, const char *indent, const char *name, int width)
{
	size_t start = out->length;

	text_printf(out, "%s%-*s", indent, MAX(width - (int)strlen(indent), 0), name);
	make_printable(out->bytes + start);
}

static void add_cell(struct text *out, struct value value, const char *unit)
{
	char cell[1 + FORMAT_SIZE] = "~";
	const char *shown = value.state == VALUE_IDLE ? "idle" : "-";

	if (value_ok(value))
		shown = format_quantity(cell + 1, value.number, unit) - value_estimated(value);
	text_printf(out, " %*s", COLUMN_WIDTH - 1, shown);
}

/* One socket's column would only repeat the system's. */
static struct place_range columns_of(const struct report *report)
{
	const struct machine *machine = model_machine(report->model);
	size_t sockets = machine->kinds[PLACE_SOCKET].count;
	bool by_socket =
		report->metrics->count > 0 && report->metrics->items[0].kinds & KIND(PLACE_SOCKET);

	return (struct place_range){ machine->places, by_socket && sockets > 1 ? 1 + sockets : 1 };
}

static void add_metric(struct report *report, const struct metric_ref *wanted, int width)
{
	struct value_iter figure = { .model = report->model, .wanted = wanted };
	const struct metric *metric = wanted->metric;
	struct text *out = &report->out;

	if (!value_iter_next(&figure))
		return;
	report_add_name(out, "", metric->name, width);
	FOR_EACH_PLACE(place, columns_of(report))
		add_cell(out, model_value(report->model, metric, place), metric->unit);
	text_add(out, "\n");
	do {
		if (KIND(figure.place->kind) & KINDS_COARSE)
			continue;
		report_add_name(out, "  ", figure.place->name, width);
		add_cell(out, figure.value, metric->unit);
		text_add(out, "\n");
	} while (value_iter_next(&figure));
}

static int name_width(const struct metric_set *metrics)
{
	size_t width = LEAST_NAME_WIDTH;

	for (size_t i = 0; i < metrics->count; i++) {
		const struct metric_ref *wanted = &metrics->items[i];

		width = MAX(width, strlen(wanted->metric->name));
		if (wanted->kinds & wanted->metric->kinds & KIND(PLACE_PORT))
			width = MAX(width, strlen("  socket0/pci0000:00/0000:00:00.0"));
	}
	return (int)MIN(width, MOST_NAME_WIDTH);
}

static void write_text(struct report *report)
{
	const struct interval *interval = model_interval(report->model);
	int width = name_width(report->metrics);
	struct text *out = &report->out;

	text_add(out, report->count ? "\n" : "");
	report_add_time(out, interval->end_realtime_ns);
	text_printf(out, "  %.3f s  %s\n%*s", interval->seconds,
		    strcmp(report->source, "demo") == 0 ? "DEMO: simulated figures"
							: report->source,
		    width, "");
	FOR_EACH_PLACE(place, columns_of(report))
		text_printf(out, "%*s", COLUMN_WIDTH, place->name);
	text_add(out, "\n");
	for (size_t i = 0; i < report->metrics->count; i++)
		add_metric(report, &report->metrics->items[i], width);
	for (size_t i = 0; report->findings && i < findings_count(report->findings); i++) {
		struct finding finding = *findings_at(report->findings, i);

		text_printf(out, "! %s: %s\n", finding.rule->id, make_printable(finding.text));
	}
}

const struct report_format text_format = {
	.name = "text",
	.write = write_text,
};

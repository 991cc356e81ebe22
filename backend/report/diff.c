#include "backend/report/diff.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/report/summary.h"

/* The text leaves out changes smaller than this. */
#define LEAST_SIZE 0.01

enum { CELL_WIDTH = 11 };

static void add_text_run(struct diff_report *report, int side)
{
	const struct summary *summary = report->comparison->summaries[side];
	struct text *out = &report->out;

	report_add_name(out, side ? "B  " : "A  ", report->names[side], 0);
	text_printf(out, ": %.3f s in %" PRIu64 " interval%s%s\n", summary->seconds,
		    summary->intervals, plural(summary->intervals),
		    strcmp(report->sources[side], "demo") == 0 ? "  DEMO: simulated figures" : "");
	if (strcmp(report->scopes[0], report->scopes[1]) == 0)
		return;
	report_add_name(out, "   of ", report->scopes[side], 0);
	text_add(out, "\n");
}

static void add_text_relative(struct text *out, double relative)
{
	if (isnan(relative))
		text_printf(out, "%8s", "from 0");
	else if (relative >= 9)
		text_printf(out, "%7.3gx", relative + 1);
	else
		text_printf(out, "%+7.1f%%", 100 * relative);
}

/* The same work done sooner has higher rates, and only its totals say that it is the same. */
static bool lengths_differ(const struct comparison *comparison)
{
	return fabs(relative_change(comparison->summaries[0]->seconds,
				    comparison->summaries[1]->seconds)) >= LEAST_SIZE;
}

static void add_text_change(struct text *out, const struct change *change, bool with_total)
{
	add_text_relative(out, change->relative);
	if (with_total && isnan(change->sides->total))
		text_printf(out, "%8s", "");
	else if (with_total)
		add_text_relative(out,
				  relative_change(change->sides[0].total, change->sides[1].total));
	for (const struct statistics *side = change->sides; side < change->sides + 2; side++) {
		summary_add_cell(out, side->mean.number, side->metric->unit,
				 value_estimated(side->mean), CELL_WIDTH);
		summary_add_cell(out, side->stddev, side->metric->unit, false, CELL_WIDTH);
	}
	report_add_name(out, "  ", change->sides->metric->name, 0);
	if (change->sides->place_id->kind != PLACE_SYSTEM)
		report_add_name(out, " ", change->sides->place_id->name, 0);
	text_add(out, "\n");
}

static bool repeats_system(const struct comparison *comparison, const struct change *change)
{
	return change->sides->place_id->kind == PLACE_SOCKET &&
	       change->sides->metric->kinds & KIND(PLACE_SYSTEM) &&
	       comparison->summaries[0]->place_ids.machine->kinds[PLACE_SOCKET].count == 1;
}

/* Gives how many were too small to show. */
static size_t add_text_table(struct text *out, const struct comparison *comparison,
			     bool within_stddev)
{
	bool with_total = lengths_differ(comparison);
	size_t shown = 0, small = 0;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->changes[i];

		if (change->within_stddev != within_stddev || repeats_system(comparison, change))
			continue;
		if (change->size < LEAST_SIZE) {
			small++;
			continue;
		}
		if (shown++ == 0)
			text_printf(
				out, "\n%s%8s%s%*s%*s%*s%*s\n",
				within_stddev
					? "Within the spread, so perhaps noise:\n"
					: "Largest first, where a halving ranks with a doubling:\n",
				"change", with_total ? "   total" : "", CELL_WIDTH, "A", CELL_WIDTH,
				"+/-", CELL_WIDTH, "B", CELL_WIDTH, "+/-");
		add_text_change(out, change, with_total);
	}
	return small;
}

static void add_text_lone(struct text *out, const struct comparison *comparison, int side)
{
	const struct summary *summary = comparison->summaries[side];
	const struct metric_set *lone = &comparison->lone[side];

	for (size_t i = 0; i < lone->count; i++) {
		if (i == 0)
			text_printf(out, "Measured only in %c:", 'A' + side);
		report_add_name(out, " ", lone->items[i].metric->name, 0);
		text_add(out, i + 1 < lone->count ? "," : "\n");
	}
	for (size_t i = 0; i < summary->finding_record_count; i++) {
		const struct finding_record *finding_record = summary->finding_records[i];

		if (hashmap_get(&comparison->summaries[!side]->finding_record_keys,
				finding_record->key))
			continue;
		text_printf(out, "! only in %c", 'A' + side);
		report_add_name(out, ", ", finding_record->id, 0);
		report_add_name(out, ": ", finding_record->text.bytes, 0);
		text_add(out, "\n");
	}
}

static void write_text(struct diff_report *report)
{
	const struct comparison *comparison = report->comparison;
	struct text *out = &report->out;
	size_t small;

	add_text_run(report, 0);
	add_text_run(report, 1);
	small = add_text_table(out, comparison, false);
	small += add_text_table(out, comparison, true);
	text_printf(out, "\nFigures that changed by less than %g%%: %zu\n", 100 * LEAST_SIZE,
		    small);
	if (comparison->unpaired > 0)
		text_printf(out, "Figures at places that only one run has: %zu\n",
			    comparison->unpaired);
	if (comparison->unlike > 0)
		text_printf(out,
			    "Figures left out, as they sum other CPUs, sockets or targets: %zu\n",
			    comparison->unlike);
	add_text_lone(out, comparison, 0);
	add_text_lone(out, comparison, 1);
}

static void add_csv_number(struct text *out, double number)
{
	if (!isnan(number))
		report_add_number(out, number);
	text_add(out, ",");
}

static void write_csv(struct diff_report *report)
{
	struct text *out = &report->out;

	text_add(out, "metric,place,unit,change,a_mean,a_spread,a_peak,a_total,a_source,"
		      "b_mean,b_spread,b_peak,b_total,b_source,in_spread\n");
	for (size_t i = 0; i < report->comparison->count; i++) {
		const struct change *change = &report->comparison->changes[i];

		report_add_csv_field(out, change->sides->metric->name);
		report_add_csv_field(out, change->sides->place_id->name);
		report_add_csv_field(out, change->sides->metric->unit);
		add_csv_number(out, change->relative);
		for (int side = 0; side < 2; side++) {
			add_csv_number(out, change->sides[side].mean.number);
			add_csv_number(out, change->sides[side].stddev);
			add_csv_number(out, change->sides[side].peak);
			add_csv_number(out, change->sides[side].total);
			report_add_csv_field(out, report->sources[side]);
		}
		text_printf(out, "%d\n", change->within_stddev);
	}
}

static void add_json_run(struct diff_report *report, int side)
{
	const struct summary *summary = report->comparison->summaries[side];
	const struct metric_set *lone = &report->comparison->lone[side];
	struct text *out = &report->out;

	text_printf(out, ",\"%c\":{", 'a' + side);
	report_add_json_text(out, "file", report->names[side]);
	report_add_json_text(out, "source", report->sources[side]);
	report_add_json_text(out, "scope", report->scopes[side]);
	report_add_json_number(out, "seconds", summary->seconds);
	text_printf(out, ",\"intervals\":%" PRIu64 ",\"only\":[", summary->intervals);
	for (size_t i = 0; i < lone->count; i++) {
		text_add(out, i ? "," : "");
		report_add_json_string(out, lone->items[i].metric->name);
	}
	text_add(out, "]");
	summary_add_json_findings(out, summary);
	text_add(out, "}");
}

static void write_json(struct diff_report *report)
{
	struct text *out = &report->out;

	text_add(out, "{\"schema\":1");
	add_json_run(report, 0);
	add_json_run(report, 1);
	text_add(out, ",\"changes\":[");
	for (size_t i = 0; i < report->comparison->count; i++) {
		const struct change *change = &report->comparison->changes[i];

		text_add(out, i ? ",{" : "{");
		report_add_json_text(out, "metric", change->sides->metric->name);
		report_add_json_text(out, "place", change->sides->place_id->name);
		report_add_json_number(out, "change", change->relative);
		for (int side = 0; side < 2; side++) {
			text_printf(out, ",\"%c\":{", 'a' + side);
			summary_add_json_statistics(out, &change->sides[side]);
			text_add(out, "}");
		}
		text_printf(out, ",\"in_spread\":%s}", change->within_stddev ? "true" : "false");
	}
	text_add(out, "]}\n");
}

void diff_write(struct diff_report *report, const struct report_format *format)
{
	if (format == &json_format)
		write_json(report);
	else if (format == &csv_format)
		write_csv(report);
	else
		write_text(report);
}

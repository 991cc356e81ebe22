/* This is the HTML format. It puts a page's sections in order, and writes its tables. */
#include <stdlib.h>
#include <string.h>

#include "backend/report/html/page.h"

static void add_processes(struct text *out, const struct process_table *table, const char *heading)
{
	static const enum process_field fields[] = { FIELD_CPU, FIELD_RESIDENT, FIELD_FAULTS };

	if (!table || table->count == 0)
		return;
	html_add(
		out,
		"<h2>%s</h2>\n<div class=card><table><tr><th class=text>Process<th>PID"
		"<th class=text>User<th class=text>Container or cgroup<th><th>CPUs<th>Resident<th>Faults\n",
		heading);
	for (size_t i = 0; i < table->count && table->rows[i].pid; i++) {
		const struct process_row *row = &table->rows[i];

		html_add(out, "<tr><td class=text><b>%s</b>", process_table_text(table, row->name));
		text_printf(out, "<td>%d", row->pid);
		html_add(out, "<td class=text>%s<td class=text><code>%s</code>",
			 process_table_text(table, row->user),
			 process_table_text(table, *process_table_text(table, row->container)
							   ? row->container
							   : row->cgroup));
		html_bar_cell(out,
			      row->values[FIELD_CPU].number / table->rows->values[FIELD_CPU].number,
			      "c0");
		for (size_t column = 0; column < ARRAY_SIZE(fields); column++) {
			struct value value = row->values[fields[column]];

			html_cell(out, value_ok(value) ? value.number : NAN,
				  process_columns[fields[column]].unit, false);
		}
		text_add(out, "\n");
	}
	text_add(out, "</table></div>\n");
}

static void begin_summary(struct printer *printer)
{
	const struct summary_report *report = printer->summary;
	const struct digest *digest = report->digest;
	const char *host = digest->monitor->machine->host_name;
	bool named = strcmp(report->name, host) != 0;
	char *title = xasprintf("%s%s%s", named ? report->name : "", named ? " on " : "", host);
	struct text *out = printer->out;

	html_begin_page(out, title, digest_is_demo(digest));
	free(title);
	text_add(out, "<p class=dim>");
	html_period(out, digest);
	if (report->has_status)
		text_printf(out, " &middot; exit status %d", report->status);
	text_add(out, report->cut_short ? "<p><b>Cut short:</b> " SUMMARY_CUT_SHORT ".\n" : "\n");
	html_findings(out, digest);
	text_add(out, "<h2>Machine</h2>\n");
	html_machine(out, digest, "Host");
	html_devices(out, digest);
	html_graphs(out, &digest, 1);
	html_heatmaps(out, digest);
	html_topdown(out, &digest, 1);
	add_processes(out, digest->processes, "Busiest processes");
	text_add(out, "<h2>All figures</h2>\n<div class=card><table><tr><th class=text>Metric"
		      "<th>Mean<th>Peak<th>Total");
	FOR_EACH_PLACE(socket, printer_sockets(digest->summary))
		html_add(out, "<th>%s", socket->name);
	text_add(out, "\n");
}

/* Each metric has one row, with a column per socket. A target of -p or -G has a row of its own. */
static bool summary_row(struct printer *printer, const struct report_row *row)
{
	const struct summary *summary = printer->summary->digest->summary;
	const struct metric *metric = row->metric;
	bool coarse = KIND(row->kind) & KINDS_COARSE;
	struct statistics shown = *row->statistics;
	struct text *out = printer->out;

	if (coarse ? !row->starts_metric : row->kind != PLACE_TARGET)
		return false;
	if (coarse && printer_sockets(summary).count > 0)
		shown = printer_statistics(summary, metric, summary->place_ids.machine->places);
	html_add(out, "<tr><td class=text><code>%s</code> <small>%s</small>", metric->name,
		 coarse ? metric->meaning : row->place);
	html_cell(out, shown.mean.number, metric->unit, value_estimated(shown.mean));
	html_cell(out, shown.peak, metric->unit, value_estimated(shown.mean));
	html_cell(out, shown.total, metric_total_unit(metric), value_estimated(shown.mean));
	FOR_EACH_PLACE(socket, printer_sockets(summary)) {
		struct value mean = printer_statistics(summary, metric, socket).mean;

		html_cell(out, coarse ? mean.number : NAN, metric->unit, value_estimated(mean));
	}
	text_add(out, "\n");
	return true;
}

static void end_summary(struct printer *printer)
{
	struct text *out = printer->out;
	bool any = false;

	text_add(out, "</table></div>\n");
	for (size_t i = 0; i < printer->metrics->count; i++) {
		const struct metric_ref *ref = &printer->metrics->items[i];
		const char *reason = printer_missing(printer, ref);

		if (!reason)
			continue;
		text_add(out, any ? "" : "<h2>Not measured</h2>\n<dl class=card>\n");
		html_add(out, "<dt><code>%s</code><dd>%s\n", ref->metric->name, reason);
		any = true;
	}
	text_add(out, any ? "</dl>\n" : "");
	html_end_page(out);
}

static void begin_diff(struct printer *printer)
{
	const struct diff_report *report = printer->diff;
	char *title = xasprintf("%s compared with %s", report->names[1], report->names[0]);
	struct text *out = printer->out;

	html_begin_page(out, title,
			digest_is_demo(report->digests[0]) || digest_is_demo(report->digests[1]));
	free(title);
	for (int side = 0; side < 2; side++) {
		html_add(out, "<p><span class='key %s'><b>%s</b> %s%s</span><span class=dim>",
			 side ? "c1" : "c0", side ? "B" : "A", report->names[side],
			 digest_is_demo(report->digests[side]) ? " (simulated)" : "");
		html_period(out, report->digests[side]);
		text_add(out, "</span>\n");
	}
	html_finding_changes(out, report);
	text_printf(out,
		    "<h2>What changed%s</h2>\n<div class=card><table><tr><th class=text>Metric"
		    "<th class=text>Where<th>Change<th><th>A<th>&plusmn;<th>B<th>&plusmn;\n",
		    report->by_family ? ", in each family of metrics" : "");
}

static bool diff_row(struct printer *printer, const struct report_row *row)
{
	const struct change *change = row->change;
	struct text *out = printer->out;
	char text[FORMAT_SIZE];

	if (!comparison_shows(printer->diff->comparison, change))
		return false;
	html_add(out, "<tr><td class=text title='%s'><code>%s</code>", row->metric->meaning,
		 row->metric->name);
	if (row->others > 0)
		text_printf(out, " <small>and %zu more</small>", row->others);
	html_add(out, "<td class=text>%s<td><small>%s</small><b>%s</b>",
		 printer_place(printer, row), change->within_stddev ? "perhaps noise " : "",
		 printer_relative(text, change->relative));
	html_bar_cell(out, change->size,
		      change->within_stddev  ? "same"
		      : change->relative < 0 ? "c0"
					     : "c1");
	for (const struct statistics *side = change->sides; side < change->sides + 2; side++) {
		html_cell(out, side->mean.number, side->metric->unit, value_estimated(side->mean));
		html_cell(out, side->stddev, side->metric->unit, false);
	}
	text_add(out, "\n");
	return true;
}

static void end_diff(struct printer *printer)
{
	const struct diff_report *report = printer->diff;
	struct text *out = printer->out;

	text_printf(out,
		    "</table></div>\n<p class=dim>A and B are means, and &plusmn; is the standard "
		    "deviation of the intervals. Changes under %g%% are left out%s.\n",
		    100 * MIN_CHANGE,
		    report->comparison->unlike
			    ? ", as are sums over different CPUs, sockets or targets"
			    : "");
	for (int side = 0; side < 2; side++) {
		const struct metric_set *lone = &report->comparison->lone[side];

		if (lone->count > 0)
			text_printf(out, "<p class=dim>Measured only in %c:", 'A' + side);
		for (size_t i = 0; i < lone->count; i++)
			html_add(out, " <code>%s</code>%s", lone->items[i].metric->name,
				 i + 1 < lone->count ? "," : ".");
	}
	text_add(out, "<h2>Machines</h2>\n");
	html_machine(out, report->digests[0], "Host of A");
	html_machine(out, report->digests[1], "Host of B");
	html_graphs(out, report->digests, 2);
	html_topdown(out, report->digests, 2);
	add_processes(out, report->digests[0]->processes, "Busiest processes in A");
	add_processes(out, report->digests[1]->processes, "Busiest processes in B");
	html_end_page(out);
}

const struct report_format html_format = {
	.name = "html",
	.for_people = true,
	.is_page = true,
	.summary = { .begin = begin_summary, .row = summary_row, .end = end_summary },
	.diff = { .begin = begin_diff, .row = diff_row, .end = end_diff },
};

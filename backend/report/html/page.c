#include "backend/report/html/page.h"

#include <stdarg.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/embedded.h"

static void add_escaped(struct text *out, const char *text)
{
	size_t start = out->length;

	for (text_add(out, ""); *text; text++)
		if (strchr("&<>\"'", *text))
			text_printf(out, "&#%d;", *text);
		else
			text_add_bytes(out, text, 1);
	make_printable(out->bytes + start);
}

void html_add(struct text *out, const char *markup, ...)
{
	va_list arguments;

	va_start(arguments, markup);
	for (const char *hole; (hole = strstr(markup, "%s")); markup = hole + 2) {
		text_add_bytes(out, markup, (size_t)(hole - markup));
		add_escaped(out, va_arg(arguments, const char *));
	}
	va_end(arguments);
	text_add(out, markup);
}

void html_cell(struct text *out, double number, const char *unit, bool estimated)
{
	char quantity[FORMAT_SIZE];

	if (isnan(number))
		text_add(out, "<td class=dim>&ndash;");
	else
		html_add(out, "<td>%s%s", estimated ? "~" : "",
			 format_quantity(quantity, number, unit));
}

void html_bar_cell(struct text *out, double share, const char *colour)
{
	text_printf(out, "<td><div class='bar %s'><i style='width:%.1f%%'></i></div>", colour,
		    100 * fmin(fmax(share, 0), 1));
}

void html_period(struct text *out, const struct digest *digest)
{
	char from[FORMAT_SIZE], to[FORMAT_SIZE], length[FORMAT_SIZE], zone[FORMAT_SIZE] = "";
	int64_t end_ns = digest->summary->end_realtime_ns;
	time_t end = end_ns / NS_PER_S;
	struct tm local;

	format_clock(from, digest->start_realtime_ns, true);
	format_clock(to, end_ns, true);
	if (localtime_r(&end, &local))
		strftime(zone, sizeof(zone), "%Z", &local);
	format_clock(to, end_ns, strncmp(from, to, strcspn(from, " ")) != 0);
	html_add(out, "%s to %s %s &middot; %s measured", from, to, zone,
		 format_duration(length, digest->summary->seconds));
}

void html_begin_page(struct text *out, const char *title, bool simulated)
{
	html_add(out,
		 "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
		 "<meta name=viewport content='width=device-width,initial-scale=1'>\n"
		 "<meta http-equiv=Content-Security-Policy"
		 " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		 "<title>%s%s - uncoretop</title>\n<style>\n",
		 simulated ? "DEMO: " : "", title);
	text_add(out, embedded_find("backend/report/html/page.css")->text);
	text_add(out, "</style>\n<body>\n");
	if (simulated)
		text_add(out,
			 "<div class=demo>DEMO: this page has simulated figures, which no real "
			 "server produced.</div>\n");
	html_add(out, "<h1>%s</h1>\n", title);
}

void html_end_page(struct text *out)
{
	text_add(out,
		 "<footer>Written by uncoretop " VERSION ". A ratio's mean is the ratio of the "
		 "run's sums. ~ marks an estimate from counters that ran for part of the time, "
		 "and &ndash; a value that was not measured or does not apply.</footer>\n"
		 "</html>\n");
}

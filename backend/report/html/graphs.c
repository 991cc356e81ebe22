/* Draws the graphs and the slice heatmaps as inline SVG, and the top-down bars. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/report/html/page.h"

/* WIDTH and HEIGHT are in the units of the SVG, which the browser stretches to fit. */
enum { WIDTH = 1000, HEIGHT = 200, COLOURS = 8, HEAT_LEVELS = 8, SLICE_PIXELS = 4 };

/* A graph also has a line for the peaks, if any is this share of its height above the mean. */
#define VISIBLE_PEAK 0.04

/* A heatmap's scale reaches at least this multiple of the mean, so an even load is never red. */
#define HOT_TIMES_MEAN 3.5

struct graph_line {
	const struct trend *trend;
	const struct trend_series *series;
	int colour;
};

bool html_needs_dates(const struct trend *trend)
{
	return trend->length_ns > NS_PER_S * 20 * 3600;
}

void html_span(struct text *out, const struct trend *trend, const struct episode *episode,
	       int width, int height)
{
	double scale = width / (double)trend->length_ns;
	double from = fmax((double)(episode->start_realtime_ns - trend->start_ns) * scale, 0);
	double to = (double)(episode->end_realtime_ns - trend->start_ns) * scale;

	/* A brief episode in a long run is widened, so that it can still be seen. */
	text_printf(out, "<rect class=span x=%.2f width=%.2f height=%d />", from,
		    fmax(to - from, width / 300.0), height);
}

static int column_count(const struct trend *trend)
{
	return (int)((trend->length_ns - 1) / trend->column_ns) + 1;
}

static const struct place *place_of(const struct trend *trend, const struct trend_series *series)
{
	return trend->place_ids.ids[series->place_id].place;
}

/* Returns NAN if the series never had a value. */
static double series_peak(const struct trend_series *series)
{
	double peak = NAN;

	for (int i = 0; i < TREND_COLUMNS; i++)
		if (series->columns[i].seconds > 0)
			peak = fmax(peak, series->columns[i].peak);
	return peak;
}

/* Adds the measured series of a metric at one kind of place to `lines`. Returns the new count. */
static size_t find_lines(struct graph_line lines[COLOURS], size_t count, const struct trend *trend,
			 const char *metric, enum place_kind kind)
{
	for (size_t i = 0; i < trend->count && count < COLOURS; i++) {
		const struct trend_series *series = &trend->series[i];
		const struct place *place = place_of(trend, series);

		if (place && place->kind == kind && strcmp(series->metric->name, metric) == 0 &&
		    !isnan(series_peak(series)))
			lines[count++] = (struct graph_line){ trend, series,
							      MAX(place->number, 0) % COLOURS };
	}
	return count;
}

/* Rounds the top of a scale up to a number whose half is also easy to read. */
static double round_up(double number)
{
	double power = number > 0 ? decade_of(number) : 1;
	double step = number > 4 * power ? 2 * power : number > 2 * power ? power : power / 2;

	return number > 0 ? ceil(number / step) * step : 1;
}

/* The line is a step per column, and breaks wherever nothing was measured. */
static void add_path(struct text *out, struct graph_line line, int64_t length_ns,
		     const double range[2], bool of_peaks)
{
	double scale = WIDTH * (double)line.trend->column_ns / (double)length_ns;
	double end = WIDTH * (double)line.trend->length_ns / (double)length_ns;
	int columns = column_count(line.trend);
	long last_y = -1;

	text_printf(out, "<path class='line c%d%s' d='", line.colour, of_peaks ? " peak" : "");
	for (int i = 0; i <= columns; i++) {
		struct trend_column column =
			i < columns ? line.series->columns[i] : (struct trend_column){ 0 };
		double number = of_peaks ? column.peak : trend_mean(column);
		long x = lround(fmin(i * scale, end));
		long y = column.seconds > 0
				 ? lround(HEIGHT * (range[1] - number) / (range[1] - range[0]))
				 : -1;

		if (y != last_y && last_y >= 0)
			text_printf(out, "H%ld", x);
		if (y != last_y && y >= 0 && last_y >= 0)
			text_printf(out, "V%ld", y);
		else if (y != last_y && y >= 0)
			text_printf(out, "M%ld %ld", x, y);
		last_y = y;
	}
	text_add(out, "'/>\n");
}

static bool hides_peaks(const struct trend_series *series, double height)
{
	for (int i = 0; i < TREND_COLUMNS; i++)
		if (series->columns[i].peak - trend_mean(series->columns[i]) >
		    VISIBLE_PEAK * height)
			return true;
	return false;
}

static void add_time_axis(struct text *out, const struct trend *trend)
{
	bool dated = html_needs_dates(trend);
	char time[FORMAT_SIZE];

	text_add(out, "<div class=axis>");
	for (int half = 0; half <= 2; half += 1 + dated)
		html_add(out, "<span>%s</span>",
			 format_clock(time, trend->start_ns + trend->length_ns / 2 * half, dated));
	text_add(out, "</div>");
}

static void add_graph(struct text *out, const struct digest *const *digests, size_t digest_count,
		      const struct graph_line *lines, size_t count)
{
	const struct metric *metric = lines->series->metric;
	char text[FORMAT_SIZE], low[FORMAT_SIZE];
	double range[2] = { 0, 0 };
	int64_t length_ns = 0;

	for (const struct graph_line *line = lines; line < lines + count; line++) {
		for (int i = 0; i < TREND_COLUMNS; i++)
			range[0] = fmin(range[0], trend_mean(line->series->columns[i]));
		range[1] = fmax(range[1], series_peak(line->series));
		length_ns = MAX(length_ns, line->trend->length_ns);
	}
	range[0] = range[0] < 0 ? -round_up(-range[0]) : 0;
	range[1] = round_up(range[1]);
	html_add(out, "<figure class=card><figcaption title='%s'><b><code>%s</code></b><span>",
		 metric->meaning, metric->name);
	for (size_t i = 0; i < digest_count; i++) {
		const struct summary *summary = digests[i]->summary;
		const struct metric *own =
			catalog_metric(digests[i]->monitor->catalog, metric->name);
		struct value mean =
			printer_statistics(summary, own, summary->place_ids.machine->places).mean;

		if (value_ok(mean))
			html_add(out, " <small>%s</small> %s%s",
				 digest_count == 1 ? "system mean"
				 : i		   ? "B"
						   : "A",
				 value_estimated(mean) ? "~" : "",
				 format_quantity(text, mean.number, metric->unit));
	}
	html_add(out, "</span></figcaption><div class=axis>%s%s%s</div>",
		 range[0] < 0 ? format_quantity(low, range[0], metric->unit) : "",
		 range[0] < 0 ? " to " : "", format_quantity(text, range[1], metric->unit));
	text_printf(out,
		    "<svg class=bad viewBox='0 0 %d %d' preserveAspectRatio=none>"
		    "<path class=rule d='M0 0H%dM0 %dH%d'/>",
		    WIDTH, HEIGHT, WIDTH, HEIGHT / 2, WIDTH);
	for (size_t i = 0; digest_count == 1 && i < digests[0]->log.count; i++) {
		const struct episode *episode = &digests[0]->log.episodes[i];

		if (episode->metric && episode->metric->id == metric->id)
			html_span(out, lines->trend, episode, WIDTH, HEIGHT);
	}
	for (size_t i = 0; i < count; i++) {
		if (hides_peaks(lines[i].series, range[1] - range[0]))
			add_path(out, lines[i], length_ns, range, true);
		add_path(out, lines[i], length_ns, range, false);
	}
	text_add(out, "</svg>");
	if (digest_count == 1)
		add_time_axis(out, lines->trend);
	else
		html_add(out, "<div class=axis><span>start</span><span>%s</span></div>",
			 format_duration(text, (double)length_ns / NS_PER_S));
	text_add(out, "</figure>\n");
}

void html_graphs(struct text *out, const struct digest *const *digests, size_t count)
{
	const struct trend *first = &digests[0]->trend;

	text_add(out, "<h2>Over time</h2>\n<p>");
	if (count > 1)
		text_add(out, "<span class='key c0'>A</span><span class='key c1'>B</span>");
	else
		FOR_EACH_PLACE(socket,
			       model_machine(digests[0]->monitor->model)->kinds[PLACE_SOCKET])
			text_printf(out, "<span class='key c%d'>socket%d</span>",
				    socket->number % COLOURS, socket->number);
	text_printf(out,
		    "<small>A faint line shows the highest interval%s.</small></p>\n"
		    "<div class=grid>\n",
		    count > 1 ? "" : ", and shading shows a finding");
	for (size_t i = 0; i < first->metrics.count; i++) {
		const char *metric = first->metrics.items[i].metric->name;
		struct graph_line lines[COLOURS];
		size_t found = count == 1 ? find_lines(lines, 0, first, metric, PLACE_SOCKET) : 0;
		bool by_socket = found > 0;

		for (size_t side = 0; !by_socket && side < count; side++) {
			size_t before = found;

			found = find_lines(lines, found, &digests[side]->trend, metric,
					   PLACE_SYSTEM);
			if (found > before)
				lines[before].colour = count > 1 ? (int)side : COLOURS - 1;
		}
		if (found > 0)
			add_graph(out, digests, count, lines, found);
	}
	text_add(out, "</div>\n");
}

static bool is_slice_of(const struct trend *trend, const struct trend_series *series,
			const struct place *socket)
{
	const struct place *place = place_of(trend, series);

	return place && place->kind == PLACE_CHA && (!socket || place->socket == socket) &&
	       !isnan(series_peak(series));
}

/* A square root keeps the ordinary slices apart from idle ones when one slice is very hot. */
static int heat_level(struct trend_column column, double top)
{
	if (column.seconds <= 0)
		return -1;
	return MIN((int)(HEAT_LEVELS * sqrt(fmax(trend_mean(column), 0) / top)), HEAT_LEVELS - 1);
}

/* Each level of heat is one path, with a stroke for each run of columns at that level. */
static void add_heatmap(struct text *out, const struct digest *digest, const struct place *socket,
			double top)
{
	const struct trend *trend = &digest->trend;
	const struct place *first = NULL, *last = NULL;
	struct text paths[HEAT_LEVELS] = { 0 };
	struct statistics busiest = { 0 };
	int rows = 0, columns = column_count(trend);
	char text[FORMAT_SIZE];

	for (const struct trend_series *series = trend->series;
	     series < trend->series + trend->count; series++) {
		struct statistics slice;

		if (!is_slice_of(trend, series, socket))
			continue;
		last = place_of(trend, series);
		first = first ? first : last;
		slice = printer_statistics(digest->summary, series->metric, last);
		if (slice.mean.number > busiest.mean.number)
			busiest = slice;
		for (int from = 0, to = 0; from < columns; from = to) {
			int level = heat_level(series->columns[from], top);

			while (to < columns && heat_level(series->columns[to], top) == level)
				to++;
			if (level >= 0)
				text_printf(&paths[level], "M%d %dH%d", from, rows, to);
		}
		rows++;
	}
	if (!first)
		return;
	html_add(out, "<figure class=card><figcaption><b>%s</b><span>", socket->name);
	if (busiest.place_id)
		html_add(out, "<small>busiest</small> %s at %s", busiest.place_id->name,
			 format_quantity(text, busiest.mean.number, "1/s"));
	html_add(out,
		 "</span></figcaption><div class=heat><div class=axis><span>%s</span>"
		 "<span>%s</span></div>",
		 place_short_name(first), place_short_name(last));
	text_printf(out,
		    "<svg style='height:%dpx' viewBox='0 -.5 %.2f %d' preserveAspectRatio=none>",
		    MAX(rows * SLICE_PIXELS, 96),
		    (double)trend->length_ns / (double)trend->column_ns, rows);
	for (int level = 0; level < HEAT_LEVELS; level++) {
		if (paths[level].bytes)
			text_printf(out, "<path class=h%d d='%s'/>\n", level, paths[level].bytes);
		text_clear(&paths[level]);
	}
	text_add(out, "</svg></div>");
	add_time_axis(out, trend);
	text_add(out, "</figure>\n");
}

void html_heatmaps(struct text *out, const struct digest *digest)
{
	const struct trend *trend = &digest->trend;
	char text[FORMAT_SIZE];
	double top = 0;

	for (int column = 0; column < TREND_COLUMNS; column++) {
		double sum = 0;
		int slices = 0;

		for (size_t i = 0; i < trend->count; i++) {
			double mean = trend_mean(trend->series[i].columns[column]);

			if (isnan(mean) || !is_slice_of(trend, &trend->series[i], NULL))
				continue;
			top = fmax(top, mean);
			sum += mean;
			slices++;
		}
		if (slices > 0)
			top = fmax(top, HOT_TIMES_MEAN * sum / slices);
	}
	if (top <= 0)
		return;
	text_add(out, "<h2>Requests to each LLC slice</h2>\n<p><small>From </small>");
	for (int level = 0; level < HEAT_LEVELS; level++)
		text_printf(
			out, "<span class='key h%d'><small>%s</small></span>", level,
			format_quantity(text, top * pow((double)level / HEAT_LEVELS, 2), "1/s"));
	text_add(out, "</p>\n<div class=pair>\n");
	FOR_EACH_PLACE(socket, trend->place_ids.machine->kinds[PLACE_SOCKET])
		add_heatmap(out, digest, socket, top);
	text_add(out, "</div>\n");
}

static const struct {
	const char *metric, *title, *colour;
} topdown_nodes[] = { { "tma.retiring", "Retiring", "c2" },
		      { "tma.bad_speculation", "Bad speculation", "c4" },
		      { "tma.frontend", "Front-end bound", "c3" },
		      { "tma.backend", "Back-end bound", "c1" } };

/* The bar is left out unless all four shares were measured. */
static void add_topdown_bar(struct text *out, const struct digest *digest,
			    const struct place *place, const char *label)
{
	double shares[ARRAY_SIZE(topdown_nodes)];

	for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
		const struct metric *metric =
			catalog_metric(digest->monitor->catalog, topdown_nodes[i].metric);

		shares[i] = printer_statistics(digest->summary, metric, place).mean.number;
		if (isnan(shares[i]))
			return;
	}
	html_add(out, "<small>%s%s</small><div class='bar tall'>", label, place->name);
	for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
		text_printf(out, "<i class=%s style='width:%.1f%%'>%.0f%%</i>",
			    topdown_nodes[i].colour, 100 * shares[i], 100 * shares[i]);
	text_add(out, "</div>\n");
}

void html_topdown(struct text *out, const struct digest *const *digests, size_t count)
{
	struct text bars = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct summary *summary = digests[i]->summary;
		const char *label = count == 1 ? "" : i ? "B, " : "A, ";

		add_topdown_bar(&bars, digests[i], summary->place_ids.machine->places, label);
		FOR_EACH_PLACE(socket, printer_sockets(summary))
			add_topdown_bar(&bars, digests[i], socket, label);
	}
	if (bars.bytes) {
		text_add(out, "<h2>Top-down: where the issue slots went</h2>\n<p>");
		for (size_t i = 0; i < ARRAY_SIZE(topdown_nodes); i++)
			html_add(out, "<span class='key %s'>%s</span>", topdown_nodes[i].colour,
				 topdown_nodes[i].title);
		text_printf(out, "</p>\n<figure class=card>%s</figure>\n", bars.bytes);
	}
	text_clear(&bars);
}

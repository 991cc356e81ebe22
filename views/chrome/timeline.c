/* This file draws the timeline, which shows where in the history the displayed interval lies. */
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "views/chrome/chrome.h"

enum { MIN_TRACK_WIDTH = 12, POSITION_WIDTH = 7 };

#define DAY_NS (NS_PER_S * 3600 * 24)

/* Adds a duration such as "0.4s", "42s", "2m05s", "1h02m" or "29d23h". */
static void line_duration(struct line *line, unsigned int style, int64_t ns)
{
	long long seconds = (ns + NS_PER_S / 2) / NS_PER_S;

	if (ns < 9950 * NS_PER_MS)
		line_printf(line, style, "%.1fs", (double)ns / NS_PER_S);
	else if (seconds < 60)
		line_printf(line, style, "%llds", seconds);
	else if (seconds < 3600)
		line_printf(line, style, "%lldm%02llds", seconds / 60, seconds % 60);
	else if (ns < 2 * DAY_NS)
		line_printf(line, style, "%lldh%02lldm", seconds / 3600, seconds / 60 % 60);
	else
		line_printf(line, style, "%lldd%02lldh", seconds / 3600 / 24, seconds / 3600 % 24);
}

/* Returns the column of the track for a time, or -1 if that time has left the history. */
static int column_of(struct extent extent, int width, int64_t monotonic_ns)
{
	double length_ns = (double)(extent.last.monotonic_ns - extent.first.monotonic_ns);
	double share = (double)(monotonic_ns - extent.first.monotonic_ns) / (length_ns + 1);

	return share < 0 ? -1 : share >= 1 ? width - 1 : (int)(share * width);
}

static void draw_track(const struct timeline *timeline, struct canvas track)
{
	const struct player *indexer = timeline->indexer, *baseline = timeline->baseline;
	struct extent extent = timeline->extent;
	int here = column_of(extent, track.width, timeline->player->timestamp.monotonic_ns);

	for (int x = 0; x < track.width; x++) {
		canvas_put(track, x, 0, x < here ? ROLE_METER : ROLE_TRACK, x < here ? L'─' : L'·');
		canvas_hit(canvas_part(track, x, 0, 1, 1), ACTION_SEEK,
			   (int)((x + 0.5) / track.width * SEEK_SCALE));
	}
	for (size_t i = 0; i < timeline->mark_count; i++)
		canvas_put(track, column_of(extent, track.width, timeline->marks_ns[i]), 0,
			   ROLE_ALERT, L'▲');
	if (indexer)
		canvas_put(track, column_of(extent, track.width, indexer->timestamp.monotonic_ns),
			   0, ROLE_LABEL, L'…');
	if (baseline)
		canvas_put(track, column_of(extent, track.width, baseline->timestamp.monotonic_ns),
			   0, ROLE_KEY, L'Δ');
	canvas_put(track, int_max(here, 0), 0, ROLE_NUMBER | STYLE_BOLD, L'●');
}

/*
 * Adds how long ago the displayed interval was or, in a recording, how far from the start it is.
 * Over more than a day it adds the date instead, because the header shows only the time of day.
 * The text is padded so that the track does not change length during playback.
 */
static void line_position(struct line *line, const struct timeline *timeline)
{
	int64_t at_ns = timeline->player->timestamp.monotonic_ns;
	int64_t first_ns = timeline->extent.first.monotonic_ns;
	int64_t last_ns = timeline->extent.last.monotonic_ns;
	struct line part = { 0 };

	if (last_ns - first_ns > DAY_NS) {
		char date[FORMAT_SIZE];

		format_clock(date, timeline->player->timestamp.realtime_ns, true);
		line_printf(&part, ROLE_NUMBER, "%.*s", (int)strcspn(date, " "), date);
	} else if (timeline->store) {
		line_add(&part, ROLE_NUMBER, "-");
		line_duration(&part, ROLE_NUMBER, last_ns > at_ns ? last_ns - at_ns : 0);
	} else {
		line_duration(&part, ROLE_NUMBER, at_ns - first_ns);
	}
	line_pad(line, line->width + POSITION_WIDTH - part.width);
	line_join(line, &part);
	line_add(line, ROLE_LABEL, " of ");
	part.width = 0;
	line_duration(&part, ROLE_TEXT, last_ns - first_ns);
	line_pad(&part, POSITION_WIDTH);
	line_printf(&part, timeline->playing ? ROLE_NUMBER : ROLE_LABEL,
		    timeline->speed < 1 ? "1/%g×" : "%g×",
		    timeline->speed < 1 ? 1 / timeline->speed : timeline->speed);
	line_pad(&part, POSITION_WIDTH + 5);
	line_join(line, &part);
}

/* Draws a label at one end of `row` and removes that space, unless too little would remain. */
static void draw_label(struct canvas *row, const struct line *line, bool on_left)
{
	if (row->width - line->width >= MIN_TRACK_WIDTH)
		canvas_line(on_left ? canvas_take_left(row, line->width)
				    : canvas_take_right(row, line->width),
			    0, 0, line);
}

void draw_timeline(const struct timeline *timeline, struct canvas row)
{
	struct line position = { 0 }, first = { 0 }, last = { 0 };
	bool with_date = !timeline->store && row.width >= WIDE_SCREEN;
	char text[FORMAT_SIZE];

	line_add(&position, ROLE_TEXT, " ");
	line_position(&position, timeline);
	line_printf(&first, ROLE_LABEL, " %s ",
		    format_clock(text, timeline->extent.first.realtime_ns, with_date));
	line_printf(&last, ROLE_LABEL, " %s",
		    format_clock(text, timeline->extent.last.realtime_ns, false));
	draw_label(&row, &position, false);
	draw_label(&row, &first, true);
	draw_label(&row, &last, false);
	draw_track(timeline, row);
}

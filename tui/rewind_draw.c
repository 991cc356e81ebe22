/* The timeline, and the badges and hints that go with it. */
#include "backend/base/format.h"
#include "tui/chrome.h"
#include "tui/rewind.h"

enum { LEAST_TRACK = 12, DATED_WIDTH = 100, POSITION_WIDTH = 7 };

static void line_clock(struct line *line, unsigned int style, int64_t realtime_ns, bool dated)
{
	char text[FORMAT_SIZE];

	line_add(line, style, format_clock(text, realtime_ns, dated));
}

/* "0.4s", "42s", "2m05s", "1h02m" */
static void line_duration(struct line *line, unsigned int style, int64_t ns)
{
	long long seconds = (ns + NS_PER_S / 2) / NS_PER_S;

	if (ns < 9950 * NS_PER_MS)
		line_printf(line, style, "%.1fs", (double)ns / NS_PER_S);
	else if (seconds < 60)
		line_printf(line, style, "%llds", seconds);
	else if (seconds < 3600)
		line_printf(line, style, "%lldm%02llds", seconds / 60, seconds % 60);
	else
		line_printf(line, style, "%lldh%02lldm", seconds / 3600, seconds / 60 % 60);
}

static bool is_at_end(const struct ui *ui)
{
	const struct timeline *timeline = ui->session.timeline;

	if (!timeline->player)
		return ui->ended;
	return !timeline->store &&
	       timeline->player->timestamp.number >= timeline->extent.last.number;
}

void line_rewind_badges(struct line *line, const struct ui *ui)
{
	const struct timeline *timeline = ui->session.timeline;
	bool recorded = ui->session.monitor->source->recorded;

	line_badge(line, recorded, is_at_end(ui) ? "END" : "REPLAY");
	line_badge(line, timeline->player && !timeline->playing && !is_at_end(ui), "PAUSED");
	line_badge(line, timeline->playing && timeline->store, "PAST");
	if (!ui->session.changes)
		return;
	line_add(line, ROLE_BADGE, " Δ ");
	line_clock(line, ROLE_BADGE, timeline->baseline->timestamp.realtime_ns, false);
	line_add(line, ROLE_BADGE, " ");
	line_add(line, ROLE_TEXT, " ");
}

#define MOVES                                                                               \
	{ ACTION_STEP_BACK, "Back" }, { ACTION_STEP, "Next" }, { ACTION_JUMP_BACK, "-1m" }, \
	{                                                                                   \
		ACTION_JUMP, "+1m"                                                          \
	}

const struct hint *rewind_hints(const struct ui *ui)
{
	static const struct hint hints[2][2][8] = {
		{ { { ACTION_PAUSE, "Play" }, MOVES, { ACTION_BASELINE, "Baseline" } },
		  { { ACTION_PAUSE, "Pause" }, MOVES, { ACTION_SLOWER, "Faster" } } },
		{ { { ACTION_PAUSE, "Play" },
		    { ACTION_LATEST, "Live" },
		    MOVES,
		    { ACTION_SAVE, "Save" } },
		  { { ACTION_PAUSE, "Pause" },
		    { ACTION_LATEST, "Live" },
		    MOVES,
		    { ACTION_SLOWER, "Faster" } } },
	};
	const struct timeline *timeline = ui->session.timeline;

	return timeline->player ? hints[timeline->store != NULL][timeline->playing] : NULL;
}

/* -1 for a time that is no longer held. */
static int column_of(struct extent extent, int width, int64_t monotonic_ns)
{
	double length_ns = (double)(extent.last.monotonic_ns - extent.first.monotonic_ns);
	double share = (double)(monotonic_ns - extent.first.monotonic_ns) / (length_ns + 1);

	return share < 0 ? -1 : share >= 1 ? width - 1 : (int)(share * width);
}

static void draw_track(const struct timeline *timeline, struct canvas track)
{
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
	if (timeline->indexer)
		canvas_put(
			track,
			column_of(extent, track.width, timeline->indexer->timestamp.monotonic_ns),
			0, ROLE_LABEL, L'…');
	if (timeline->baseline)
		canvas_put(
			track,
			column_of(extent, track.width, timeline->baseline->timestamp.monotonic_ns),
			0, ROLE_KEY, L'Δ');
	canvas_put(track, int_max(here, 0), 0, ROLE_NUMBER | STYLE_BOLD, L'●');
}

/* In a store, how long ago; in a file, how far in. Padded, so that the track keeps its length. */
static void line_position(struct line *line, const struct timeline *timeline)
{
	int64_t at_ns = timeline->player->timestamp.monotonic_ns;
	int64_t first_ns = timeline->extent.first.monotonic_ns;
	int64_t last_ns = timeline->extent.last.monotonic_ns;
	struct line part = { 0 };

	line_add(&part, ROLE_NUMBER, timeline->store ? "-" : "");
	line_duration(&part, ROLE_NUMBER,
		      timeline->store ? (last_ns > at_ns ? last_ns - at_ns : 0) : at_ns - first_ns);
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

/* Gives each label its room, if that leaves the track enough. */
static void draw_label(struct canvas *row, const struct line *line, bool on_left)
{
	if (row->width - line->width >= LEAST_TRACK)
		canvas_line(on_left ? canvas_take_left(row, line->width)
				    : canvas_take_right(row, line->width),
			    0, 0, line);
}

void draw_timeline(const struct ui *ui, struct canvas *canvas)
{
	const struct timeline *timeline = ui->session.timeline;
	struct line position = { 0 }, first = { 0 }, last = { 0 };
	struct canvas row;

	if (!timeline->player)
		return;
	row = canvas_take_bottom(canvas, 1);
	line_add(&position, ROLE_TEXT, " ");
	line_position(&position, timeline);
	line_add(&first, ROLE_TEXT, " ");
	line_clock(&first, ROLE_LABEL, timeline->extent.first.realtime_ns,
		   !timeline->store && row.width >= DATED_WIDTH);
	line_add(&first, ROLE_TEXT, " ");
	line_add(&last, ROLE_TEXT, " ");
	line_clock(&last, ROLE_LABEL, timeline->extent.last.realtime_ns, false);
	draw_label(&row, &position, false);
	draw_label(&row, &first, true);
	draw_label(&row, &last, false);
	draw_track(timeline, row);
}

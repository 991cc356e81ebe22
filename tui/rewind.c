/* This file handles the keys that pause, rewind, compare and save the history. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/format.h"
#include "tui/ui.h"
#include "views/chrome/chrome.h"

#define JUMP_NS (60 * NS_PER_S)
#define SLOWEST 0.125
#define FASTEST 512

enum { DAY_SECONDS = 24 * 3600 };
enum { LEAPS = 10 }; /* the number of leaps that cross the whole timeline */

static int64_t length_ns(const struct timeline *timeline)
{
	return timeline->extent.last.monotonic_ns - timeline->extent.first.monotonic_ns;
}

/* Pauses on the displayed interval. Returns false, and shows why, if there is no history. */
static bool hold(struct ui *ui)
{
	struct error err;

	if (timeline_hold(ui->session.timeline, &err) == 0)
		return true;
	ui_message(ui, "Cannot rewind: %s.", err.text);
	return false;
}

void rewind_go(struct ui *ui, int64_t monotonic_ns)
{
	struct timeline *timeline = ui->session.timeline;

	if (!hold(ui))
		return;
	if (monotonic_ns < timeline->extent.first.monotonic_ns)
		ui_message(ui, "The history no longer reaches that far back; this is its start.");
	timeline_go(timeline, monotonic_ns);
}

/* As in htop, unpausing returns to live values, unless the user has moved through the history. */
static void toggle_pause(struct ui *ui)
{
	struct timeline *timeline = ui->session.timeline;

	if (!timeline->player || timeline->playing)
		hold(ui);
	else if (timeline->moved)
		timeline_play(timeline, timeline->speed);
	else
		timeline_go_latest(timeline);
}

/* Seeks to the next or previous time at which a finding was raised. */
static void go_to_mark(struct ui *ui, bool later)
{
	struct timeline *timeline = ui->session.timeline;
	int64_t from_ns;

	if (!hold(ui))
		return;
	from_ns = timeline_position_ns(timeline);
	for (size_t i = 0; i < timeline->mark_count; i++) {
		int64_t mark_ns = timeline->marks_ns[later ? i : timeline->mark_count - 1 - i];

		if ((later ? mark_ns > from_ns : mark_ns < from_ns) &&
		    mark_ns > timeline->extent.first.monotonic_ns) {
			timeline_go(timeline, mark_ns);
			return;
		}
	}
	ui_message(ui, "No finding was raised %s this.", later ? "after" : "before");
}

/* Moves to a time on the timeline, or into the service's history if that goes back further. */
static void go(struct ui *ui, int64_t monotonic_ns)
{
	struct timestamp first = ui->session.timeline->extent.first;

	if (!service_history_enter(ui, first.realtime_ns + (monotonic_ns - first.monotonic_ns)))
		timeline_go(ui->session.timeline, monotonic_ns);
}

static void step(struct ui *ui, int intervals)
{
	struct timeline *timeline = ui->session.timeline;
	bool at_start = timeline->goal < 0 &&
			timeline->player->timestamp.number <= timeline->extent.first.number + 1;

	if (intervals > 0 || !at_start ||
	    !service_history_enter(ui, timeline->extent.first.realtime_ns - 1))
		timeline_step(timeline, intervals);
}

/* Moves by a minute, by a tenth of the timeline or to a point on it. Playback continues. */
static void jump(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;
	bool back = input.action == ACTION_JUMP_BACK || input.action == ACTION_LEAP_BACK;
	bool leap = input.action == ACTION_LEAP || input.action == ACTION_LEAP_BACK;
	bool playing = timeline->playing;
	int64_t from_ns, by_ns;

	if (!hold(ui))
		return;
	from_ns = timeline_position_ns(timeline);
	by_ns = leap ? length_ns(timeline) / LEAPS + 1 : JUMP_NS;
	if (input.action == ACTION_SEEK) {
		timeline_go(timeline, timeline->extent.first.monotonic_ns +
					      length_ns(timeline) / SEEK_SCALE * input.argument);
	} else {
		go(ui, back ? from_ns - by_ns : from_ns + by_ns);
		if (timeline != ui->session.timeline)
			return;
		/* An interval may be longer than the jump, and the key must still move. */
		if (timeline_position_ns(timeline) == from_ns)
			timeline_step(timeline, back ? -1 : 1);
	}
	if (playing)
		timeline_play(timeline, timeline->speed);
}

/* Parses HH:MM[:SS] as the wall-clock time within twelve hours of `near_ns`. */
static bool parse_time_of_day(const char *text, int64_t near_ns, int64_t *realtime_ns)
{
	time_t near = near_ns / NS_PER_S;
	struct tm day;
	const char *rest = localtime_r(&near, &day) ? strptime(text, "%H:%M", &day) : NULL;
	long days;

	day.tm_sec = 0;
	if (rest && *rest == ':')
		rest = strptime(rest, ":%S", &day);
	if (!rest || rest[strspn(rest, " ")])
		return false;
	day.tm_isdst = -1;
	days = lround(difftime(mktime(&day), near) / DAY_SECONDS);
	day.tm_mday -= (int)days;
	day.tm_isdst = -1;
	*realtime_ns = mktime(&day) * NS_PER_S;
	return true;
}

/* If the timeline spans more than a day, the typed time means its nearest occurrence. */
static void go_to_time(struct ui *ui)
{
	struct timeline *timeline = ui->session.timeline;
	struct timestamp here = timeline->player->timestamp;
	struct extent extent = timeline->extent;
	int64_t near_ns = length_ns(timeline) < DAY_SECONDS * NS_PER_S
				  ? extent.first.realtime_ns + length_ns(timeline) / 2
				  : here.realtime_ns;
	int64_t target_ns;

	/* A live screen has only the past, and the service may have all of the last day. */
	if (timeline->store && length_ns(timeline) < DAY_SECONDS / 2 * NS_PER_S)
		near_ns = extent.last.realtime_ns - (DAY_SECONDS / 2 - 3600) * NS_PER_S;
	if (!parse_time_of_day(ui->time_of_day, near_ns, &target_ns)) {
		ui_message(ui, "'%s' is not a time such as 14:02 or 14:02:31.", ui->time_of_day);
		return;
	}
	if (service_history_enter(ui, target_ns + NS_PER_S / 2))
		return;
	if (target_ns + NS_PER_S <= extent.first.realtime_ns || target_ns > extent.last.realtime_ns)
		ui_message(ui, "%s is not on the timeline; this is the nearest.", ui->time_of_day);
	/* Aim for the middle of that second, because the clock on the screen drops fractions. */
	timeline_go(timeline, here.monotonic_ns + (target_ns - here.realtime_ns) + NS_PER_S / 2);
}

bool rewind_prompt_act(struct ui *ui, struct input input)
{
	if (key_edit(input.key, ui->time_of_day, sizeof(ui->time_of_day)))
		return true;
	ui->prompt = ACTION_NONE;
	if (input.action == ACTION_OPEN && hold(ui))
		go_to_time(ui);
	return input.action == ACTION_OPEN || input.action == ACTION_BACK;
}

static void set_baseline(struct ui *ui)
{
	struct error err;

	if (timeline_set_baseline(ui->session.timeline, &err) < 0) {
		ui_message(ui, "No baseline: %s.", err.text);
		return;
	}
	ui->session.changes = true;
	ui_message(ui, "Signed values are changes from this baseline; %s shows absolute values.",
		   key_label(keys_first(ACTION_CHANGES, 0)).text);
}

/* Saves the history as a recording in the working directory, named after the current time. */
static int save_history(struct ui *ui, struct error *err)
{
	char stamp[32], name[64], size[FORMAT_SIZE];
	time_t now = time(NULL);
	struct stream stream;
	struct tm local;
	int fd = -EEXIST;
	int status;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	for (int copy = 1; fd == -EEXIST; copy++) {
		if (copy == 1)
			snprintf(name, sizeof(name), "uncoretop-%s.ucr", stamp);
		else
			snprintf(name, sizeof(name), "uncoretop-%s-%d.ucr", stamp, copy);
		fd = file_open_output(name, O_WRONLY | O_EXCL, err);
	}
	if (fd < 0)
		return fd;
	stream = stream_of_descriptor(fd, name);
	signal(SIGXFSZ, SIG_IGN);
	status = timeline_save(ui->session.timeline, &stream, err);
	if (status == 0)
		ui_message(ui, "Saved %s to ./%s; 'uncoretop replay' opens it.",
			   format_quantity(size, (double)stream_end(&stream), "B"), name);
	close(fd);
	return status;
}

/* Each press widens the graphs by a step, until they hold the whole history. The next undoes that.
 */
static void zoom_out(struct ui *ui)
{
	static const struct {
		int64_t minutes;
		const char *words;
	} steps[] = { { 10, "10 minutes" },
		      { 60, "hour" },
		      { 6 * 60, "6 hours" },
		      { 24 * 60, "day" },
		      { 7 * 24 * 60, "week" } };
	struct timeline *timeline = ui->session.timeline;
	int64_t whole_ns = timeline_position_ns(timeline) - timeline->extent.first.monotonic_ns;

	if (timeline->zoom_ns == INT64_MAX) {
		timeline_zoom(timeline, 0);
		ui_message(ui, "Graphs show one interval per column.");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		int64_t span_ns = steps[i].minutes * 60 * NS_PER_S;

		if (span_ns > timeline->zoom_ns && span_ns < whole_ns) {
			timeline_zoom(timeline, span_ns);
			ui_message(ui, "Graphs show the %s up to this time.", steps[i].words);
			return;
		}
	}
	timeline_zoom(timeline, INT64_MAX);
	ui_message(ui, "Graphs show the whole history up to this time.");
}

bool rewind_act(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;
	struct error err;

	switch (input.action) {
	case ACTION_PAUSE:
		toggle_pause(ui);
		return true;
	case ACTION_STEP_BACK:
	case ACTION_STEP:
		if (hold(ui))
			step(ui, input.action == ACTION_STEP ? 1 : -1);
		return true;
	case ACTION_JUMP_BACK:
	case ACTION_JUMP:
	case ACTION_LEAP_BACK:
	case ACTION_LEAP:
	case ACTION_SEEK:
		jump(ui, input);
		return true;
	case ACTION_PREVIOUS_MARK:
	case ACTION_NEXT_MARK:
		go_to_mark(ui, input.action == ACTION_NEXT_MARK);
		return true;
	case ACTION_ZOOM:
		if (hold(ui))
			zoom_out(ui);
		return true;
	case ACTION_GO_TO_TIME:
		*ui->time_of_day = '\0';
		if (hold(ui))
			ui->prompt = ACTION_GO_TO_TIME;
		return true;
	case ACTION_LATEST:
		service_history_leave(&ui->session);
		if (ui->session.own->store || hold(ui))
			timeline_go_latest(ui->session.own);
		return true;
	case ACTION_SLOWER:
	case ACTION_FASTER:
		/* The + key lengthens the interval when live, but speeds up playback here. */
		if (timeline->player)
			timeline->speed = input.action == ACTION_SLOWER
						  ? fmin(timeline->speed * 2, FASTEST)
						  : fmax(timeline->speed / 2, SLOWEST);
		return timeline->player != NULL;
	case ACTION_BASELINE:
		set_baseline(ui);
		return true;
	case ACTION_CHANGES:
		if (timeline->baseline)
			ui->session.changes = !ui->session.changes;
		else
			ui_message(ui, "There is no baseline yet; %s marks one.",
				   key_label(keys_first(ACTION_BASELINE, 0)).text);
		return true;
	case ACTION_SAVE:
		if (!timeline->store)
			ui_message(
				ui,
				"To save a range: uncoretop replay --from TIME --to TIME -o part.ucr %s",
				timeline->file->name);
		else if (!store_stream(timeline->store, &err) || save_history(ui, &err) < 0)
			ui_message(ui, "Not saved: %s.", err.text);
		return true;
	default:
		return false;
	}
}

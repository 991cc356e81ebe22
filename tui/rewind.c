#include "tui/rewind.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/format.h"

#define JUMP_NS (60 * NS_PER_S)
#define SLOWEST 0.125
#define FASTEST 512

enum { DAY_SECONDS = 24 * 3600 };
enum { LEAPS = 10 }; /* from one end of the timeline to the other */

static int64_t length_ns(const struct timeline *timeline)
{
	return timeline->extent.last.monotonic_ns - timeline->extent.first.monotonic_ns;
}

/* False, having said why, if there is no past to be in. */
static bool hold(struct ui *ui)
{
	struct error err;

	if (timeline_hold(ui->session.timeline, &err) == 0)
		return true;
	ui_message(ui, "Cannot rewind: %s.", err.text);
	return false;
}

/* A pause with no move in it ends in the present, as htop's does. */
static void toggle_pause(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;

	(void)input;
	if (!timeline->player || timeline->playing)
		hold(ui);
	else if (timeline->moved)
		timeline_play(timeline, timeline->speed);
	else
		timeline_go_latest(timeline);
}

static void step(struct ui *ui, struct input input)
{
	if (hold(ui))
		timeline_step(ui->session.timeline, input.argument);
}

static void go_to_mark(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;
	bool later = input.argument > 0;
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

/* By one interval at least, however long that is. */
static void jump(struct timeline *timeline, int64_t from_ns, int64_t by_ns)
{
	timeline_go(timeline, from_ns + by_ns);
	if (timeline_position_ns(timeline) == from_ns)
		timeline_step(timeline, by_ns < 0 ? -1 : 1);
}

static void seek(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;
	bool playing = timeline->playing;
	int64_t from_ns;

	if (!hold(ui))
		return;
	from_ns = timeline_position_ns(timeline);
	if (input.action == ACTION_SEEK)
		timeline_go(timeline, timeline->extent.first.monotonic_ns +
					      length_ns(timeline) / SEEK_SCALE * input.argument);
	else if (input.action == ACTION_JUMP || input.action == ACTION_JUMP_BACK)
		jump(timeline, from_ns, input.argument * JUMP_NS);
	else
		jump(timeline, from_ns, input.argument * (length_ns(timeline) / LEAPS + 1));
	if (playing)
		timeline_play(timeline, timeline->speed);
}

static void ask_time(struct ui *ui, struct input input)
{
	*ui->time_of_day = '\0';
	if (hold(ui))
		ui->prompt = input.action;
}

/* That time of day within twelve hours of `near_ns`, on the wall clock. */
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

/* A timeline under a day holds each time of day once; in a longer one, the nearest is meant. */
static void go_to_time(struct ui *ui)
{
	struct timeline *timeline = ui->session.timeline;
	struct timestamp here = timeline->player->timestamp;
	struct extent extent = timeline->extent;
	int64_t near_ns = length_ns(timeline) < DAY_SECONDS * NS_PER_S
				  ? extent.first.realtime_ns + length_ns(timeline) / 2
				  : here.realtime_ns;
	int64_t wanted_ns;

	if (!parse_time_of_day(ui->time_of_day, near_ns, &wanted_ns)) {
		ui_message(ui, "'%s' is not a time such as 14:02 or 14:02:31.", ui->time_of_day);
		return;
	}
	if (wanted_ns + NS_PER_S <= extent.first.realtime_ns || wanted_ns > extent.last.realtime_ns)
		ui_message(ui, "%s is not on the timeline; this is the nearest.", ui->time_of_day);
	/* The middle of that second, as the clock on the screen drops fractions. */
	timeline_go(timeline, here.monotonic_ns + (wanted_ns - here.realtime_ns) + NS_PER_S / 2);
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

static void go_latest(struct ui *ui, struct input input)
{
	(void)input;
	if (ui->session.timeline->store || hold(ui))
		timeline_go_latest(ui->session.timeline);
}

static void change_speed(struct ui *ui, struct input input)
{
	struct timeline *timeline = ui->session.timeline;
	/* + lengthens the interval in the present, and here adds to the speed. */
	double speed = timeline->speed * (input.action == ACTION_SLOWER ? 2 : 0.5);

	if (speed >= SLOWEST && speed <= FASTEST)
		timeline->speed = speed;
}

static void set_baseline(struct ui *ui, struct input input)
{
	struct error err;

	(void)input;
	if (timeline_set_baseline(ui->session.timeline, &err) < 0) {
		ui_message(ui, "No baseline: %s.", err.text);
		return;
	}
	ui->session.changes = true;
	ui_message(ui, "Figures with a sign are changes from this moment; %s shows them plain.",
		   key_label(keys_first(ACTION_CHANGES, 0)).text);
}

static void toggle_changes(struct ui *ui, struct input input)
{
	(void)input;
	if (ui->session.timeline->baseline)
		ui->session.changes = !ui->session.changes;
	else
		ui_message(ui, "There is no baseline yet; %s marks one.",
			   key_label(keys_first(ACTION_BASELINE, 0)).text);
}

/* Names a new file in the working directory after the time, and gives its descriptor or -errno. */
static int create_file(char *name, size_t size, struct error *err)
{
	time_t now = time(NULL);
	char stamp[32];
	struct tm local;
	int fd = -EEXIST;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	for (int copy = 1; fd == -EEXIST; copy++) {
		if (copy == 1)
			snprintf(name, size, "uncoretop-%s.ucr", stamp);
		else
			snprintf(name, size, "uncoretop-%s-%d.ucr", stamp, copy);
		fd = file_open_output(name, O_WRONLY | O_EXCL, err);
	}
	return fd;
}

static int write_file(struct ui *ui, struct error *err)
{
	char name[64], size[FORMAT_SIZE];
	int fd = create_file(name, sizeof(name), err);
	struct stream stream = stream_of_descriptor(fd, name);
	int status;

	if (fd < 0)
		return fd;
	signal(SIGXFSZ, SIG_IGN);
	status = timeline_save(ui->session.timeline, &stream, err);
	if (status == 0)
		ui_message(ui, "Saved %s to ./%s; 'uncoretop replay' opens it.",
			   format_quantity(size, (double)stream_end(&stream), "B"), name);
	close(fd);
	return status;
}

static void save(struct ui *ui, struct input input)
{
	const struct store *store = ui->session.timeline->store;
	struct error err;

	(void)input;
	if (!store)
		ui_message(ui, "This is a recording already.");
	else if (!store_stream(store, &err) || write_file(ui, &err) < 0)
		ui_message(ui, "Not saved: %s.", err.text);
}

static const struct {
	void (*act)(struct ui *ui, struct input input);
	int direction; /* if not 0, it is given as the argument */
	bool past_only;
} handlers[ACTIONS] = {
	[ACTION_PAUSE] = { .act = toggle_pause },
	[ACTION_STEP_BACK] = { .act = step, .direction = -1 },
	[ACTION_STEP] = { .act = step, .direction = 1 },
	[ACTION_JUMP_BACK] = { .act = seek, .direction = -1 },
	[ACTION_JUMP] = { .act = seek, .direction = 1 },
	[ACTION_LEAP_BACK] = { .act = seek, .direction = -1 },
	[ACTION_LEAP] = { .act = seek, .direction = 1 },
	[ACTION_PREVIOUS_MARK] = { .act = go_to_mark, .direction = -1 },
	[ACTION_NEXT_MARK] = { .act = go_to_mark, .direction = 1 },
	[ACTION_SEEK] = { .act = seek },
	[ACTION_GO_TO_TIME] = { .act = ask_time },
	[ACTION_LATEST] = { .act = go_latest },
	[ACTION_SLOWER] = { .act = change_speed, .past_only = true },
	[ACTION_FASTER] = { .act = change_speed, .past_only = true },
	[ACTION_BASELINE] = { .act = set_baseline },
	[ACTION_CHANGES] = { .act = toggle_changes },
	[ACTION_SAVE] = { .act = save },
};

bool rewind_act(struct ui *ui, struct input input)
{
	if (!handlers[input.action].act ||
	    (handlers[input.action].past_only && !ui->session.timeline->player))
		return false;
	if (handlers[input.action].direction)
		input.argument = handlers[input.action].direction;
	handlers[input.action].act(ui, input);
	return true;
}

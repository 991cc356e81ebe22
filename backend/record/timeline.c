#include "backend/record/timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/record/replay.h"

/* Work is limited by the number of snapshot words decoded. SEEK_WORDS take about 50 ms. */
enum {
	SEEK_WORDS = 1500000,
	REFILL_WORDS = 6 * SEEK_WORDS,
	TICK_WORDS = 400000,
	SNAPSHOT_WORDS = 1000, /* the fixed cost of a snapshot, on top of its words */
	ZOOM_POINTS = 120,
	ZOOM_POINTS_PER_TICK = 8,
	MIN_WARM_UP = 8,
	FULL_WARM_UP = HISTORY_LENGTH + 1
};

#define FRAME_NS (30 * NS_PER_MS)   /* the shortest time between redraws while playing */
#define SETTLE_NS (400 * NS_PER_MS) /* the delay after a seek before the graphs are completed */
#define EXTENT_STEP_NS (200 * NS_PER_MS)

/* This is a placeholder time, which the next call of timeline_tick() replaces. */
enum { FROM_NEXT_TICK = 1 };

static void warnings_add_once(struct warnings *warnings, const char *text)
{
	for (size_t i = 0; i < warnings->count; i++)
		if (strcmp(warnings->texts[i], text) == 0)
			return;
	warnings_add(warnings, "%s", text);
}

struct timeline *timeline_new(const struct monitor *monitor, struct warnings *warnings)
{
	return timeline_open(monitor, replay_reader(monitor->source), warnings);
}

struct timeline *timeline_open(const struct monitor *monitor, struct reader *reader,
			       struct warnings *warnings)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));
	struct snapshot snapshot = { 0 };
	struct error err = { 0 };

	timeline->monitor = monitor;
	timeline->speed = 1;
	timeline->goal = -1;
	if (!reader || reader_stream(reader)->kind == STREAM_PIPE) {
		timeline->store = store_new(STORE_CAPACITY);
		return timeline;
	}
	timeline->file = reader_stream(reader);
	if (timeline_hold(timeline, &err) < 0) {
		warnings_add(warnings, "%s", err.text);
		return timeline;
	}
	/* With --from, the replay's own reader starts later than the recording does. */
	if (reader_next(reader, &snapshot, &err) > 0 &&
	    reader_timestamp(reader).number > timeline->extent.first.number)
		timeline->goal = reader_timestamp(reader).number + 1;
	/* Read past the last snapshot, to warn at once if the file is truncated. */
	reader_seek(reader, BY_NUMBER, timeline->extent.last.number + 1);
	reader_next(reader, &snapshot, &err);
	reader_faults(reader, warnings);
	snapshot_clear(&snapshot);
	timeline->indexer = player_new(timeline->file, monitor, NULL, &err);
	timeline_play(timeline, 1);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	player_free(timeline->player);
	player_free(timeline->baseline);
	player_free(timeline->indexer);
	player_free(timeline->zoomed);
	store_free(timeline->store);
	metric_set_clear(&timeline->counted);
	free(timeline->marks_ns);
	finding_log_clear(&timeline->log);
	free(timeline);
}

/*
 * Logs the findings, and marks a new one on the timeline. Returns whether there is a new one. When
 * there are too many marks, a live screen drops the oldest, and a replay keeps fewer, spread over
 * the whole file.
 */
static bool mark(struct timeline *timeline, const struct findings *findings, struct model *model,
		 const struct process_table *processes)
{
	int64_t now_ns = model_interval(model)->end_monotonic_ns;
	int64_t length_ns =
		timeline->extent.last.monotonic_ns - timeline->extent.first.monotonic_ns;
	int64_t least_gap_ns = timeline->store ? 0 : length_ns / (TIMELINE_MARK_LIMIT - 1);
	bool fresh = false;

	finding_log_add(&timeline->log, model, findings, processes);
	for (size_t i = 0; i < findings_count(findings); i++)
		fresh |= findings_at(findings, i)->fresh;
	if (!fresh || (timeline->mark_count > 0 &&
		       now_ns - timeline->marks_ns[timeline->mark_count - 1] <= least_gap_ns))
		return fresh;
	if (timeline->mark_count == TIMELINE_MARK_LIMIT)
		memmove(timeline->marks_ns, timeline->marks_ns + 1,
			--timeline->mark_count * sizeof(*timeline->marks_ns));
	*APPEND(timeline->marks_ns, timeline->mark_count) = now_ns;
	return true;
}

void timeline_note_metrics(struct timeline *timeline, const struct metric_set *requested)
{
	size_t before = timeline->counted.count;

	for (size_t i = 0; i < requested->count; i++)
		if (requested->items[i].metric->origin == METRIC_INTEL)
			metric_set_add(&timeline->counted, requested->items[i].metric, KINDS_ALL);
	if (timeline->player && timeline->counted.count > before)
		timeline->refill_ns = FROM_NEXT_TICK;
}

void timeline_add(struct timeline *timeline, enum monitor_event result)
{
	const struct monitor *monitor = timeline->monitor;

	store_add(timeline->store, &monitor->snapshot);
	if (result == MONITOR_INTERVAL)
		mark(timeline, monitor->findings, monitor->model, monitor_processes(monitor));
	if (result == MONITOR_INTERVAL && timeline->new_plan) {
		for (size_t id = 0; id < catalog_count(monitor->catalog); id++) {
			const struct metric *metric = catalog_at(monitor->catalog, id);

			if (metric->origin != METRIC_INTEL && metric_is_listed(metric) &&
			    model_counts(monitor->model, metric))
				metric_set_add(&timeline->counted, metric, KINDS_ALL);
		}
	}
	timeline->new_plan = result == MONITOR_NEW_PLAN;
	if (timeline->player &&
	    monitor->snapshot.monotonic_ns - timeline->extent.last.monotonic_ns > EXTENT_STEP_NS)
		timeline->extent = reader_extent(timeline->player->reader);
}

static struct player *open_player(const struct timeline *timeline, const struct metric_set *graphed,
				  struct error *err)
{
	const struct stream *stream =
		timeline->store ? store_stream(timeline->store, err) : timeline->file;

	return stream ? player_new(stream, timeline->monitor, graphed, err) : NULL;
}

/* Returns how many of the player's snapshots can be decoded within a budget of `words`. */
static int64_t snapshots_in(const struct timeline *timeline, const struct player *player,
			    int64_t words)
{
	const struct plan *plan =
		player->snapshot.plan ? player->snapshot.plan : timeline->monitor->snapshot.plan;

	return 1 + words / (plan ? (int64_t)plan->word_count + SNAPSHOT_WORDS : words);
}

static int seek(struct timeline *timeline, int64_t number, struct error *err)
{
	int64_t warm_up = MAX(snapshots_in(timeline, timeline->player, SEEK_WORDS), MIN_WARM_UP);
	bool cut_short = warm_up < FULL_WARM_UP && number - warm_up > timeline->extent.first.number;

	timeline->refill_ns = cut_short ? FROM_NEXT_TICK : 0;
	timeline->shown_ns = FROM_NEXT_TICK;
	return player_seek(timeline->player, number, MIN(warm_up, FULL_WARM_UP), err);
}

void timeline_zoom(struct timeline *timeline, int64_t span_ns)
{
	struct error ignored;

	player_free(timeline->zoomed);
	timeline->zoomed = span_ns ? open_player(timeline, &timeline->counted, &ignored) : NULL;
	timeline->zoom_ns = timeline->zoomed ? span_ns : 0;
	timeline->zoom_points_left = timeline->zoomed ? ZOOM_POINTS + 1 : 0;
}

/* Each point takes a seek, so a tick reads only a few, and keys are not held up. */
static int zoom_some(struct timeline *timeline, struct error *err)
{
	int64_t end_ns = timeline->player->timestamp.monotonic_ns;
	int64_t step_ns =
		MIN(timeline->zoom_ns, end_ns - timeline->extent.first.monotonic_ns) / ZOOM_POINTS;
	int status = 1;

	for (int i = 0; i < ZOOM_POINTS_PER_TICK && timeline->zoom_points_left > 0 && status > 0;
	     i++)
		status = player_skip(timeline->zoomed,
				     end_ns - --timeline->zoom_points_left * step_ns, err);
	if (status < 0)
		timeline->zoom_points_left = 0;
	return status;
}

static void go_live(struct timeline *timeline)
{
	timeline_zoom(timeline, 0);
	player_free(timeline->player);
	timeline->player = NULL;
	timeline->playing = timeline->moved = false;
	timeline->speed = 1;
	timeline->goal = -1;
	timeline->refill_ns = 0;
}

int timeline_hold(struct timeline *timeline, struct error *err)
{
	bool opening = !timeline->player;
	int status = 0;

	if (opening && !(timeline->player = open_player(timeline, &timeline->counted, err)))
		return error_code(err);
	timeline->extent = reader_extent(timeline->player->reader);
	timeline->playing = false;
	if (opening)
		status = seek(timeline, timeline->store ? timeline->extent.last.number : 0, err);
	if (status >= 0)
		return 0;
	go_live(timeline);
	return status == SOURCE_END ? error_set(err, -EAGAIN, "there is no whole interval to show")
				    : status;
}

static int64_t position(const struct timeline *timeline)
{
	return timeline->goal >= 0 ? timeline->goal : timeline->player->timestamp.number;
}

static void set_goal(struct timeline *timeline, int64_t number)
{
	timeline->goal =
		MAX(MIN(number, timeline->extent.last.number), timeline->extent.first.number);
	timeline->moved = true;
}

void timeline_step(struct timeline *timeline, int intervals)
{
	set_goal(timeline, position(timeline) + intervals);
}

/* This rounds to the nearest snapshot, assuming that intervals there are as long as here. */
void timeline_go(struct timeline *timeline, int64_t monotonic_ns)
{
	double half_ns = model_interval(timeline->player->model)->seconds * NS_PER_S / 2;

	set_goal(timeline,
		 player_find(timeline->player, BY_MONOTONIC_NS, monotonic_ns - (int64_t)half_ns)
			 .number);
}

int64_t timeline_position_ns(struct timeline *timeline)
{
	if (timeline->goal < 0)
		return timeline->player->timestamp.monotonic_ns;
	return player_find(timeline->player, BY_NUMBER, timeline->goal).monotonic_ns;
}

void timeline_play(struct timeline *timeline, double speed)
{
	timeline_zoom(timeline, 0);
	timeline->playing = timeline->moved = true;
	timeline->speed = speed;
	timeline->shown_ns = FROM_NEXT_TICK;
}

void timeline_go_latest(struct timeline *timeline)
{
	if (timeline->store)
		go_live(timeline);
	else if (timeline->player)
		set_goal(timeline, INT64_MAX);
}

int timeline_set_baseline(struct timeline *timeline, struct error *err)
{
	struct player *baseline = open_player(timeline, NULL, err);
	int64_t number;

	if (!baseline)
		return error_code(err);
	number =
		timeline->player ? position(timeline) : reader_extent(baseline->reader).last.number;
	if (player_seek(baseline, number, MIN_WARM_UP, err) < 0) {
		player_free(baseline);
		return error_set(err, -EAGAIN,
				 "cannot set a baseline here: no complete interval is available");
	}
	player_free(timeline->baseline);
	timeline->baseline = baseline;
	return 0;
}

/* Returns how long the current interval stays on screen while playing. */
static int64_t stay_ns(const struct timeline *timeline)
{
	double seconds = MIN(model_interval(timeline->player->model)->seconds, 3600);

	return (int64_t)(seconds / timeline->speed * NS_PER_S);
}

int64_t timeline_due_ns(const struct timeline *timeline)
{
	int64_t due_ns = timeline->refill_ns ? timeline->refill_ns : INT64_MAX;

	if (timeline->goal >= 0 || timeline->indexer || timeline->zoom_points_left > 0 ||
	    (timeline->playing && timeline->shown_ns == FROM_NEXT_TICK))
		return 0;
	return timeline->playing
		       ? MIN(due_ns, timeline->shown_ns + MAX(stay_ns(timeline), FRAME_NS))
		       : due_ns;
}

/* Moves to the goal. A short way forward is quicker to step through than to seek. */
static int reach_goal(struct timeline *timeline, struct error *err)
{
	struct player *player = timeline->player;
	int64_t goal = timeline->goal;
	int64_t ahead = goal - player->timestamp.number;
	int status = 1;

	timeline->goal = -1;
	timeline->shown_ns = FROM_NEXT_TICK;
	timeline_zoom(timeline, timeline->zoom_ns);
	if (ahead < 0 || ahead > snapshots_in(timeline, player, TICK_WORDS))
		return seek(timeline, goal, err);
	while (status > 0 && player->timestamp.number < goal)
		status = player_step(player, err);
	return status;
}

static int play_on(struct timeline *timeline, int64_t now_ns, struct error *err)
{
	int64_t most = snapshots_in(timeline, timeline->player, TICK_WORDS);
	int status = 0;

	while (status >= 0 && timeline->shown_ns + stay_ns(timeline) <= now_ns) {
		/* If decoding cannot keep up, playback slows down instead of catching up later. */
		timeline->shown_ns =
			--most > 0 ? timeline->shown_ns + stay_ns(timeline) : now_ns + 1;
		status = player_step(timeline->player, err);
	}
	if (timeline->player->timestamp.number > timeline->extent.last.number)
		timeline->extent.last = timeline->player->timestamp;
	if (status < 0)
		timeline->playing = false;
	if (status == SOURCE_END && timeline->store)
		go_live(timeline);
	return status;
}

/* Scans the next part of a file for findings. Returns true if it added a mark or finished. */
static bool index_some(struct timeline *timeline, struct warnings *warnings)
{
	struct player *indexer = timeline->indexer;
	struct warnings faults = { 0 };
	struct error ignored;
	bool marked = false;
	int status = 1;

	for (int64_t n = snapshots_in(timeline, indexer, TICK_WORDS); n > 0 && status > 0; n--)
		if ((status = player_step(indexer, &ignored)) > 0)
			marked |= mark(timeline, indexer->findings, indexer->model,
				       &indexer->processes);
	if (status > 0)
		return marked;
	if (reader_faults(indexer->reader, &faults))
		warnings_add_once(warnings, faults.texts[0]);
	warnings_clear(&faults);
	player_free(indexer);
	timeline->indexer = NULL;
	return true;
}

static int move(struct timeline *timeline, int64_t now_ns, struct error *err)
{
	int status = timeline->goal >= 0 ? reach_goal(timeline, err) : 0;

	if (timeline->shown_ns == FROM_NEXT_TICK)
		timeline->shown_ns = now_ns;
	if (timeline->refill_ns == FROM_NEXT_TICK)
		timeline->refill_ns = now_ns + SETTLE_NS;
	if (timeline->refill_ns && timeline->refill_ns <= now_ns) {
		int64_t warm_up =
			MIN(snapshots_in(timeline, timeline->player, REFILL_WORDS), FULL_WARM_UP);

		timeline->refill_ns = 0;
		status = player_seek(timeline->player, timeline->player->timestamp.number, warm_up,
				     err);
	}
	if (status == 0 && timeline->zoom_points_left > 0)
		status = zoom_some(timeline, err);
	if (status == 0 && timeline->playing)
		status = play_on(timeline, now_ns, err);
	return status;
}

bool timeline_tick(struct timeline *timeline, int64_t now_ns, struct warnings *warnings)
{
	struct error err;
	int status = timeline->player ? move(timeline, now_ns, &err) : 0;

	if (status < 0 && status != SOURCE_END)
		warnings_add_once(warnings, err.text);
	return status != 0 || (timeline->indexer && index_some(timeline, warnings));
}

int timeline_save(const struct timeline *timeline, struct stream *stream, struct error *err)
{
	return store_save(timeline->store, &timeline->counted, stream, err);
}

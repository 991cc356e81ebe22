/*
 * A timeline tracks which interval the screen shows, for pausing, rewinding and replay. The past
 * comes from the file being replayed, or else from a store of the monitor's snapshots. Nothing here
 * blocks or reads a clock: the caller runs timeline_tick() at the time timeline_due_ns() returns.
 */
#pragma once

#include "backend/monitor/finding_log.h"
#include "backend/record/player.h"
#include "backend/record/store.h"

enum { TIMELINE_MARK_LIMIT = 1024 };

/* Callers may read the first group of fields. */
struct timeline {
	struct player *player;	 /* the interval on screen; NULL while the screen is live */
	struct player *baseline; /* the interval to compare with, or NULL */
	struct player *indexer;	 /* scans a file for findings to mark; NULL when it is done */
	struct player *zoomed;	 /* has the history for zoomed-out graphs, or is NULL */
	int64_t zoom_ns;	 /* the time that those graphs span, or 0 */
	struct store *store;	 /* NULL when replaying a file */
	struct extent extent;	 /* valid while `player` is set */
	bool playing;
	bool moved; /* The user has moved or played since pausing. */
	double speed;
	int64_t *marks_ns; /* when findings were raised, oldest first, on the monotonic clock */
	size_t mark_count;
	struct finding_log log;

	const struct monitor *monitor;
	const struct stream *file;
	struct metric_set counted; /* every metric counted so far, for graphs and saving */
	bool new_plan;
	int zoom_points_left; /* how many points of the zoomed history are still to be read */
	int64_t goal;	      /* the number of the snapshot to be shown, or -1 */
	int64_t shown_ns;     /* when the current interval appeared on screen */
	int64_t refill_ns;    /* when to complete the graphs after a quick seek, or 0 */
};

/* `monitor` must outlive the timeline. A file starts playing, with a warning if it is truncated. */
struct timeline *timeline_new(const struct monitor *monitor, struct warnings *warnings);

/* Works like timeline_new(), but on `reader`, which need not be the monitor's and must outlive it.
 */
struct timeline *timeline_open(const struct monitor *monitor, struct reader *reader,
			       struct warnings *warnings);
void timeline_free(struct timeline *timeline);

/* Returns whether there are live values to go back to. */
static inline bool timeline_has_present(const struct timeline *timeline)
{
	return timeline->store || !timeline->monitor->source->recorded;
}

/* Notes which of Intel's metrics the screen requests. Only those are graphed and saved. */
void timeline_note_metrics(struct timeline *timeline, const struct metric_set *requested);

/* Stores the snapshot that the monitor has just taken. */
void timeline_add(struct timeline *timeline, enum monitor_event result);

/* Pauses at the interval on screen. Call this before any move. Returns 0 or -errno. */
int timeline_hold(struct timeline *timeline, struct error *err);

/* These move within the extent. Several moves between two ticks add up, and cost one seek. */
void timeline_step(struct timeline *timeline, int intervals);
void timeline_go(struct timeline *timeline, int64_t monotonic_ns);

/* Returns the end time of the interval that is on screen, or that the next tick will show. */
int64_t timeline_position_ns(struct timeline *timeline);

/* Plays from the current position. With a store, the screen goes live when it catches up. */
void timeline_play(struct timeline *timeline, double speed);

/* Goes back to live values, or to the end of a file. */
void timeline_go_latest(struct timeline *timeline);

/*
 * Makes the graphs span this much time before the interval on screen, or with 0 one interval per
 * column again. Playing also ends the zoom.
 */
void timeline_zoom(struct timeline *timeline, int64_t span_ns);

/* Makes the interval on screen the baseline. Returns 0 or -errno. */
int timeline_set_baseline(struct timeline *timeline, struct error *err);

/* Returns when the next tick is due on the caller's clock, or INT64_MAX if none is. */
int64_t timeline_due_ns(const struct timeline *timeline);

/* Does the pending work, and returns true if the screen needs redrawing. Errors become warnings. */
bool timeline_tick(struct timeline *timeline, int64_t now_ns, struct warnings *warnings);

/* Writes the store's contents as a recording. Returns 0 or -errno. */
int timeline_save(const struct timeline *timeline, struct stream *stream, struct error *err);

/*
 * All that is known of a monitor's past, and the moment of it that is on show. The past is the
 * monitor's file if it replays one, or else a store of what it has seen. Nothing here waits or
 * reads a clock: timeline_tick() does the work when timeline_due_ns() says so.
 */
#pragma once

#include "backend/record/player.h"
#include "backend/record/store.h"

enum { TIMELINE_MARK_LIMIT = 1024 };

/* Callers read the fields down to `mark_count`. */
struct timeline {
	struct player *player;	 /* what is on show; NULL while that is the present */
	struct player *baseline; /* or NULL */
	struct player *indexer; /* goes through a file for its marks, a little at a time; or NULL */
	struct store *store;	/* NULL for a file */
	struct extent extent;	/* kept up while there is a player */
	bool playing;
	bool moved; /* since the present was left */
	double speed;
	int64_t *marks_ns; /* when findings were raised, oldest first, on the monotonic clock */
	size_t mark_count;

	const struct monitor *monitor;
	const struct stream *file;
	struct metric_set counted; /* all that ever was, for graphs and saving */
	bool new_plan;
	int64_t goal;	   /* the number of the snapshot to be shown, or -1 */
	int64_t shown_ns;  /* when the interval on show came up */
	int64_t refill_ns; /* when to fill graphs that a quick seek left short, or 0 */
};

/* `monitor` must outlast it. A file starts to play; faults at its end are added to `warnings`. */
struct timeline *timeline_new(const struct monitor *monitor, struct warnings *warnings);
void timeline_free(struct timeline *timeline);

/* Notes which of Intel's metrics the screen asks for: only those are graphed and saved. */
void timeline_note_metrics(struct timeline *timeline, const struct metric_set *wanted);

/* Keeps the snapshot that monitor_next() has just taken. */
void timeline_add(struct timeline *timeline, enum monitor_event result);

/* Holds the moment on show, leaving the present if need be. All moves need this first. */
int timeline_hold(struct timeline *timeline, struct error *err);

/* Moves that come faster than ticks add up, and cost one seek. They stop at either end. */
void timeline_step(struct timeline *timeline, int intervals);
void timeline_go(struct timeline *timeline, int64_t monotonic_ns);

/* The end of the interval that is on show, or is about to be. */
int64_t timeline_position_ns(struct timeline *timeline);

/* Plays on from there. A store then goes back to the present when it reaches it. */
void timeline_play(struct timeline *timeline, double speed);

/* To the present, or the end of a file. */
void timeline_go_latest(struct timeline *timeline);

/* Takes the moment on show as the baseline. */
int timeline_set_baseline(struct timeline *timeline, struct error *err);

/* When the next tick is due on the caller's clock; INT64_MAX for never. */
int64_t timeline_due_ns(const struct timeline *timeline);

/* True if what is on show may have changed. What goes wrong is added to `warnings`. */
bool timeline_tick(struct timeline *timeline, int64_t now_ns, struct warnings *warnings);

/* Writes all that the store holds as a recording. */
int timeline_save(const struct timeline *timeline, struct stream *stream, struct error *err);

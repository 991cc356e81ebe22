/* A player moves a model, with its history and findings, to any interval of a file or store. */
#pragma once

#include "backend/model/history.h"
#include "backend/monitor/monitor.h"
#include "backend/record/reader.h"

/* Callers may read the first five fields. Each seek frees and replaces the three pointers. */
struct player {
	struct model *model;
	struct history *history; /* NULL if nothing is graphed */
	struct findings *findings;
	struct timestamp timestamp; /* the end of the model's interval; number -1 if it has none */
	struct process_table processes; /* the busiest in that interval; number 0 if not recorded */

	const struct monitor *monitor;
	const struct metric_set *graphed;
	struct reader *reader;
	struct snapshot snapshot;
	bool reader_moved; /* player_find() has moved the reader away from the model's interval. */
};

/*
 * Opens `stream` with the monitor's catalogue and rules. `graphed` is passed to history_add(), and
 * NULL keeps no history. The arguments must outlive the player. Returns NULL for an empty stream.
 */
struct player *player_new(const struct stream *stream, const struct monitor *monitor,
			  const struct metric_set *graphed, struct error *err);
void player_free(struct player *player);

/* Advances to the next interval. Returns 1, SOURCE_END or -errno. */
int player_step(struct player *player, struct error *err);

/*
 * Seeks to the last interval that ends by snapshot `number`, or else to the first after it. It
 * replays the `warm_up` earlier snapshots on the way, to fill the graphs and raise the findings.
 */
int player_seek(struct player *player, int64_t number, int64_t warm_up, struct error *err);

/*
 * Skips to the first snapshot at or after a time. The counts are cumulative, so all that lies
 * between becomes one interval, or a gap in the history if the plan has changed. Returns as
 * player_step() does.
 */
int player_skip(struct player *player, int64_t monotonic_ns, struct error *err);

/* Returns the first timestamp at or after `value`, or else the last. The model does not move. */
struct timestamp player_find(struct player *player, enum axis axis, int64_t value);

/* A model, with its history and findings, that can be put at any interval of a file or store. */
#pragma once

#include "backend/model/history.h"
#include "backend/monitor/monitor.h"
#include "backend/record/reader.h"

/* Callers read the first four fields. Each seek replaces what the pointers point to. */
struct player {
	struct model *model;
	struct history *history; /* NULL if it keeps none */
	struct findings *findings;
	struct timestamp
		timestamp; /* that ends the interval in the model; its number is -1 if none does */

	const struct monitor *monitor;
	const struct metric_set *graphed;
	struct reader *reader;
	struct snapshot snapshot;
	bool lost; /* the reader has been moved */
};

/*
 * It reads `stream` with the monitor's catalogue and rules. `graphed` is for history_add(), or NULL
 * to keep no history. All must outlast it. NULL if the tape is empty.
 */
struct player *player_new(const struct stream *stream, const struct monitor *monitor,
			  const struct metric_set *graphed, struct error *err);
void player_free(struct player *player);

/* Goes on to the next interval: 1, SOURCE_END or -errno. */
int player_step(struct player *player, struct error *err);

/*
 * Goes to the last interval that ends by snapshot `number`, or else to the first after it. It gets
 * there by way of the `run_up` snapshots before, which graphs and findings are made of.
 */
int player_seek(struct player *player, int64_t number, int64_t run_up, struct error *err);

/* Of the first snapshot at or after `value`, or else of the last. The model stays where it is. */
struct timestamp player_find(struct player *player, enum axis axis, int64_t value);

#include "backend/record/player.h"

#include <stdlib.h>

#include "backend/base/clock.h"

static void free_model(struct player *player)
{
	findings_free(player->findings);
	history_free(player->history);
	model_free(player->model);
}

/* A model remembers which boxes have counted, so every seek needs a new model. */
static void new_model(struct player *player)
{
	const struct monitor *monitor = player->monitor;

	player->model = model_new(monitor->catalog, monitor->platform, monitor->machine);
	model_allow_partial_sums(player->model);
	player->history = player->graphed ? history_new() : NULL;
	player->findings = findings_twin(monitor->findings);
	player->timestamp = (struct timestamp){ .number = -1 };
	player->reader_moved = false;
}

struct player *player_new(const struct stream *stream, const struct monitor *monitor,
			  const struct metric_set *graphed, struct error *err)
{
	struct reader *reader = reader_open_stream(stream, err);
	struct player *player;

	if (!reader)
		return NULL;
	player = xcalloc(1, sizeof(*player));
	player->monitor = monitor;
	player->reader = reader;
	player->graphed = graphed;
	new_model(player);
	return player;
}

void player_free(struct player *player)
{
	if (!player)
		return;
	free_model(player);
	process_table_clear(&player->processes);
	snapshot_clear(&player->snapshot);
	reader_close(player->reader);
	free(player);
}

/* Passes the current snapshot to the model. Returns true if it ended an interval. */
static bool add_snapshot(struct player *player)
{
	if (!model_update(player->model, &player->snapshot))
		return false;
	player->timestamp = reader_timestamp(player->reader);
	busiest_select(&player->processes, reader_processes(player->reader), NULL);
	findings_update(player->findings, player->model);
	if (player->history)
		history_add(player->history, player->model, player->graphed);
	return true;
}

int player_step(struct player *player, struct error *err)
{
	int status;

	/* The seek may give a new plan, so the last snapshot is read again as its baseline. */
	if (player->reader_moved)
		reader_seek(player->reader, BY_NUMBER, player->timestamp.number);
	player->reader_moved = false;
	while ((status = reader_next(player->reader, &player->snapshot, err)) > 0)
		if (add_snapshot(player))
			break;
	return status;
}

int player_seek(struct player *player, int64_t number, int64_t warm_up, struct error *err)
{
	int status;

	free_model(player);
	new_model(player);
	reader_seek(player->reader, BY_NUMBER, number - warm_up);
	while ((status = reader_next(player->reader, &player->snapshot, err)) > 0) {
		add_snapshot(player);
		if (reader_timestamp(player->reader).number >= number &&
		    player->timestamp.number >= 0)
			break;
	}
	return status == SOURCE_END && player->timestamp.number >= 0 ? 1 : status;
}

int player_skip(struct player *player, int64_t monotonic_ns, struct error *err)
{
	int64_t from_ns = player->snapshot.plan ? player->snapshot.monotonic_ns : INT64_MIN;
	int status;

	if (monotonic_ns <= from_ns)
		return 1;
	reader_seek(player->reader, BY_MONOTONIC_NS, monotonic_ns);
	status = reader_next(player->reader, &player->snapshot, err);
	if (status > 0 && !add_snapshot(player) && from_ns != INT64_MIN)
		history_add_gap(player->history,
				(double)(player->snapshot.monotonic_ns - from_ns) / NS_PER_S);
	return status;
}

struct timestamp player_find(struct player *player, enum axis axis, int64_t value)
{
	struct error ignored;

	player->reader_moved = true;
	reader_seek(player->reader, axis, value);
	reader_next(player->reader, &player->snapshot, &ignored);
	return reader_timestamp(player->reader);
}

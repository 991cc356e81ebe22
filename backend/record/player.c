#include "backend/record/player.h"

#include <stdlib.h>

static void forget(struct player *player)
{
	findings_free(player->findings);
	history_free(player->history);
	model_free(player->model);
}

/* A model remembers which boxes have counted, so another moment on screen needs another model. */
static void begin(struct player *player)
{
	const struct monitor *monitor = player->monitor;

	player->model = model_new(monitor->catalog, monitor->platform, monitor->machine);
	model_allow_partial_sums(player->model);
	player->history = player->graphed ? history_new() : NULL;
	player->findings = findings_twin(monitor->findings);
	player->timestamp = (struct timestamp){ .number = -1 };
	player->lost = false;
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
	begin(player);
	return player;
}

void player_free(struct player *player)
{
	if (!player)
		return;
	forget(player);
	snapshot_clear(&player->snapshot);
	reader_close(player->reader);
	free(player);
}

/* True if the snapshot in hand ended an interval. */
static bool source(struct player *player)
{
	if (!model_update(player->model, &player->snapshot))
		return false;
	player->timestamp = reader_timestamp(player->reader);
	findings_update(player->findings, player->model);
	if (player->history)
		history_add(player->history, player->model, player->graphed);
	return true;
}

int player_step(struct player *player, struct error *err)
{
	int status;

	if (player->lost)
		reader_seek(player->reader, BY_NUMBER, player->timestamp.number + 1);
	player->lost = false;
	while ((status = reader_next(player->reader, &player->snapshot, err)) > 0)
		if (source(player))
			break;
	return status;
}

int player_seek(struct player *player, int64_t number, int64_t run_up, struct error *err)
{
	int status;

	forget(player);
	begin(player);
	reader_seek(player->reader, BY_NUMBER, number - run_up);
	while ((status = reader_next(player->reader, &player->snapshot, err)) > 0) {
		int64_t reached = reader_timestamp(player->reader).number;

		source(player);
		if (reached >= number && player->timestamp.number >= 0)
			break;
	}
	return status == SOURCE_END && player->timestamp.number >= 0 ? 1 : status;
}

struct timestamp player_find(struct player *player, enum axis axis, int64_t value)
{
	struct error ignored;

	player->lost = true;
	reader_seek(player->reader, axis, value);
	reader_next(player->reader, &player->snapshot, &ignored);
	return reader_timestamp(player->reader);
}

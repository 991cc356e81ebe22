/* This file lets a live screen rewind past its own start, into what the service has recorded. */
#include <errno.h>

#include "backend/record/range.h"
#include "tui/ui.h"

/* Returns a reader of the service's folder, if that has older history of this very machine. */
static struct reader *open_service(struct ui *ui)
{
	const struct machine *machine = ui->session.monitor->machine;
	struct error err;
	struct reader *reader = reader_open(ui->history_folder, &err);

	if (!reader && err.code == -EACCES && machine->origin == ORIGIN_HOST)
		ui_message(ui, "Older history is in %s, which only root can read.",
			   ui->history_folder);
	if (reader && reader_accepts(reader, machine) &&
	    reader_extent(reader).first.realtime_ns < ui->session.own->extent.first.realtime_ns)
		return reader;
	reader_close(reader);
	return NULL;
}

bool service_history_enter(struct ui *ui, int64_t realtime_ns)
{
	struct session *session = &ui->session;
	struct timeline *timeline;
	struct error err;

	if (session->service || ui_is_replay(ui) ||
	    realtime_ns >= session->own->extent.first.realtime_ns ||
	    !(session->service = open_service(ui)))
		return false;
	timeline = session->timeline =
		timeline_open(session->monitor, session->service, &ui->warnings);
	if (timeline_hold(timeline, &err) < 0) {
		service_history_leave(session);
		return false;
	}
	timeline_go(timeline, range_monotonic_ns(session->service, realtime_ns));
	timeline_go_latest(session->own);
	session->changes = false;
	ui_message(ui, "This is the service's history; %s returns to the present.",
		   key_label(keys_first(ACTION_LATEST, 0)).text);
	return true;
}

void service_history_leave(struct session *session)
{
	if (!session->service)
		return;
	timeline_free(session->timeline);
	reader_close(session->service);
	session->service = NULL;
	session->timeline = session->own;
	session->changes = false;
}

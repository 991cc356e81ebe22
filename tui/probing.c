#include "tui/probing.h"

#include <inttypes.h>
#include <stdio.h>

#include "backend/chamap/lookup.h"
#include "tui/ui.h"

void probing_start(struct ui *ui, struct input input)
{
	struct probing *probing = &ui->probing;
	struct monitor *monitor = ui->session.monitor;
	const struct place *place = ui_focus(ui).place;
	struct error err;

	(void)input;
	if (monitor->source->recorded) {
		ui_message(ui, "A recording has no memory to probe.");
		return;
	}
	if (!place || !place->socket) {
		ui_message(ui, "There are no slices to probe.");
		return;
	}
	if (!probing->lookup) {
		probing->socket = place->socket->number;
		probing->simulated = monitor->machine->origin == ORIGIN_SIMULATED;
		probing->offset += LINE_BYTES;
		probing->lookup = lookup_start(&monitor->host, monitor->machine, probing->socket,
					       probing->offset, &err);
	}
	ui_message(ui, "%s", probing->lookup ? "Probing a line…" : err.text);
}

int probing_fd(const struct ui *ui)
{
	return ui->probing.lookup ? lookup_fd(ui->probing.lookup) : -1;
}

static int take_result(struct probing *probing, struct found_line *line, struct error *err)
{
	struct lookup *lookup = probing->lookup;

	probing->lookup = NULL;
	return lookup_finish(lookup, line, err);
}

static void light(struct ui *ui, const struct found_line *line)
{
	struct probing *probing = &ui->probing;
	struct view_context context;
	struct focus focus = { 0 };

	snprintf(probing->lit, sizeof(probing->lit), "socket%d/cha%d", probing->socket,
		 line->owner.slice);
	ui_message(ui, "%s address 0x%" PRIx64 " belongs to %s, with confidence %.0f%%.",
		   line->address ? "Physical" : "Virtual",
		   line->address ? line->address : (uint64_t)line->virtual, probing->lit,
		   100 * line->owner.confidence);
	context = ui_context(ui);
	focus.place = context.lit;
	if (ui_offers(ui, ACTION_PROBE))
		ui->pane->ops->show(ui->pane->state, &context, focus);
}

void probing_finish(struct ui *ui)
{
	struct found_line line;
	struct error err;
	int status;

	if (!ui->probing.lookup)
		return;
	status = take_result(&ui->probing, &line, &err);
	ui_update_metrics(ui);
	ui_refresh(ui);
	/* The demo key may have put another machine on show meanwhile. */
	if (ui->probing.simulated != (ui->session.monitor->machine->origin == ORIGIN_SIMULATED))
		return;
	if (status < 0)
		ui_message(ui, "Cannot probe: %s.", err.text);
	else
		light(ui, &line);
	ui_refresh(ui);
	ui_update_metrics(ui);
}

void probing_abandon(struct probing *probing)
{
	struct found_line line;
	struct error ignored;

	if (probing->lookup)
		take_result(probing, &line, &ignored);
}

/* This file handles the key that finds and highlights the LLC slice that owns a cache line. */
#include <inttypes.h>
#include <stdio.h>

#include "backend/chamap/lookup.h"
#include "tui/ui.h"

void probing_start(struct ui *ui)
{
	struct probing *probing = &ui->probing;
	struct monitor *monitor = ui->session.monitor;
	const struct place *place = ui_focus(ui).place;
	struct error err;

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
		probing->monitor = monitor;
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

void probing_finish(struct ui *ui)
{
	struct probing *probing = &ui->probing;
	struct view_context context;
	struct found_line line;
	struct error err;
	int status;

	if (!probing->lookup)
		return;
	status = lookup_finish(probing->lookup, &line, &err);
	probing->lookup = NULL;
	ui_update_metrics(ui);
	ui_refresh(ui);
	/* The result is dropped if the demo key has switched machines in the meantime. */
	if (probing->monitor != ui->session.monitor)
		return;
	if (status < 0) {
		ui_message(ui, "Cannot probe: %s.", err.text);
		return;
	}
	snprintf(probing->lit, sizeof(probing->lit), "socket%d/cha%d", probing->socket,
		 line.owner.slice);
	ui_message(ui, "%s address 0x%" PRIx64 " belongs to %s, with confidence %.0f%%.",
		   line.address ? "Physical" : "Virtual",
		   line.address ? line.address : (uint64_t)line.virtual, probing->lit,
		   100 * line.owner.confidence);
	context = ui_context(ui);
	if (ui_supports(ui, ACTION_PROBE))
		ui->pane->ops->show(ui->pane->state, &context,
				    (struct focus){ .place = context.lit });
	ui_refresh(ui);
	ui_update_metrics(ui);
}

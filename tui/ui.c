#include "tui/ui.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/doctor/doctor.h"
#include "backend/record/replay.h"
#include "tui/chrome.h"
#include "tui/cli/hosts.h"
#include "tui/cli/launch.h"
#include "views/widgets/values.h"

/* A feed that is never empty, such as a file, must not keep the keys waiting. */
enum { SNAPSHOTS_AT_ONCE = 16 };

static void pane_open(struct pane *pane, const struct view_ops *ops)
{
	*pane = (struct pane){ .ops = ops, .state = xcalloc(1, ops->state_size) };
}

static void pane_close(struct pane *pane)
{
	if (pane->ops && pane->ops->clear)
		pane->ops->clear(pane->state);
	free(pane->state);
	*pane = (struct pane){ 0 };
}

static void source_open(struct session *session, struct monitor *monitor, struct ui *ui)
{
	*session = (struct session){
		.monitor = monitor,
		.history = history_new(),
		.timeline = timeline_new(monitor, &ui->warnings),
	};
	if (!monitor->source->recorded) {
		const char *demo = ui->options->demo ? ui->options->demo : "";
		struct host host =
			host_named(monitor->machine->origin == ORIGIN_HOST ? NULL : demo);

		session->procs =
			procs_new(&host, monitor->platform, monitor->machine, &monitor->scope);
	}
	model_allow_partial_sums(monitor->model);
	if (monitor->machine->origin == ORIGIN_HOST && !monitor->source->recorded)
		session->missing = doctor_summary(monitor->machine);
}

static void source_close(struct session *session)
{
	if (!session->monitor)
		return;
	free(session->missing);
	metric_set_clear(&session->extra);
	pending_change_clear(&session->pending);
	procs_free(session->procs);
	timeline_free(session->timeline);
	history_free(session->history);
	monitor_close(session->monitor);
}

static void open_panes(struct ui *ui)
{
	size_t count = 0;

	while (views[count])
		count++;
	ui->panes = xcalloc(count + 1, sizeof(*ui->panes));
	for (size_t i = 0; i < count; i++)
		pane_open(&ui->panes[i], views[i]);
}

/* With one socket named by -S, the others have nothing to show. */
static void narrow_to_scope(struct ui *ui)
{
	const struct idset *sockets = &ui->options->scope.sockets;
	int first = idset_next(sockets, 0);

	if (first >= 0 && idset_next(sockets, first + 1) < 0)
		snprintf(ui->socket, sizeof(ui->socket), "socket%d", first);
}

static void on_go_to(const struct view_context *context, const char *view, struct focus focus)
{
	ui_go(ui_of(context), view, focus);
}

static void on_narrow(const struct view_context *context, const struct place *socket)
{
	ui_narrow(ui_of(context), socket);
}

static void on_message(const struct view_context *context, const char *text)
{
	ui_message(ui_of(context), "%s", text);
}

static void on_close_overlay(const struct view_context *context)
{
	ui_close_overlay(ui_of(context));
}

static struct focus on_selection(const struct view_context *context)
{
	return ui_focus(ui_of(context));
}

static void on_list_drawn(const struct view_context *context, struct drawn_values *drawn)
{
	struct ui *ui = ui_of(context);
	struct view_context recording = *context;
	struct surface scratch = { 0 };

	recording.drawn = drawn;
	surface_resize(&scratch, ui->surface.width, int_max(context->height, 1));
	ui->pane->ops->draw(ui->pane->state, &recording, surface_begin(&scratch));
	surface_clear(&scratch);
}

static void on_choose_metrics(const struct view_context *context, const struct metric_set *chosen)
{
	user_metrics_apply(ui_of(context), chosen);
}

static const struct metric *on_event_metric(const struct view_context *context, const char *spec)
{
	struct error ignored;

	return user_metrics_event(ui_of(context), spec, &ignored);
}

static const struct view_controller controller = {
	.go_to = on_go_to,
	.narrow = on_narrow,
	.message = on_message,
	.close_overlay = on_close_overlay,
	.selection = on_selection,
	.list_drawn = on_list_drawn,
	.choose_metrics = on_choose_metrics,
	.event_metric = on_event_metric,
};

struct ui *ui_new(const struct options *options, struct monitor *monitor,
		  const struct metric_set *extra, const struct warnings *warnings,
		  struct error *err)
{
	struct ui *ui = xcalloc(1, sizeof(*ui));

	ui->controller = controller;
	ui->options = options;
	source_open(&ui->session, monitor, ui);
	metric_set_copy(&ui->session.extra, extra);
	open_panes(ui);
	for (size_t i = 0; i < warnings->count; i++)
		warnings_add(&ui->warnings, "%s", warnings->texts[i]);
	themes_load(&ui->themes, &ui->warnings);
	if (settings_load(ui, err) < 0) {
		ui_free(ui);
		return NULL;
	}
	ui->pane = &ui->panes[view_find(setting_get(ui, SETTING_VIEW).text, err)];
	settings_start_set(ui);
	ui->refit = true;
	narrow_to_scope(ui);
	ui_refresh(ui);
	ui_update_metrics(ui);
	return ui;
}

void ui_free(struct ui *ui)
{
	probing_abandon(&ui->probing);
	pane_close(&ui->overlay);
	for (struct pane *pane = ui->panes; pane->ops; pane++)
		pane_close(pane);
	free(ui->panes);
	metric_set_clear(&ui->wanted);
	source_close(&ui->session);
	source_close(&ui->other);
	warnings_clear(&ui->warnings);
	themes_clear(&ui->themes);
	ini_clear(&ui->settings.file);
	surface_clear(&ui->surface);
	free(ui);
}

struct view_context ui_context(struct ui *ui)
{
	const struct player *past = ui->session.timeline->player;
	struct model *model = past ? past->model : ui->session.monitor->model;
	const struct machine *machine = model_machine(model);
	const struct place *socket = machine_place(machine, ui->socket);

	return (struct view_context){
		.controller = &ui->controller,
		.view_name = ui->pane->ops->name,
		.open_error = ui->session.pending.refusal,
		.model = model,
		.baseline = ui->session.changes ? ui->session.timeline->baseline->model : NULL,
		.history = past ? past->history : ui->session.history,
		.findings = past ? past->findings : ui->session.monitor->findings,
		.machine = machine,
		.processes = procs_table(ui->session.procs),
		.whole = socket ? socket : machine->places,
		.lit = machine_place(machine, ui->probing.lit),
		.extra = &ui->session.extra,
		.query = &ui->query,
		.height = chrome_body_height(ui),
		.hold_scale = ui->hold_scale,
		.past = past != NULL,
	};
}

struct pane *ui_front(struct ui *ui)
{
	return ui->overlay.ops ? &ui->overlay : ui->pane;
}

const struct hint *ui_hints(struct ui *ui)
{
	const struct view_ops *ops = ui_front(ui)->ops;
	struct view_context context = ui_context(ui);

	return !ops->subject || view_has(&context, ops->subject) ? ops->hints : NULL;
}

bool ui_offers(struct ui *ui, enum action action)
{
	for (const struct hint *hint = ui_hints(ui); hint && hint->action; hint++)
		if (hint->action == action)
			return true;
	return false;
}

static bool pane_refresh(const struct pane *pane, const struct view_context *context)
{
	return pane->ops && pane->ops->refresh && pane->ops->refresh(pane->state, context);
}

bool ui_refresh(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	bool changed = pane_refresh(ui->pane, &context);

	return pane_refresh(&ui->overlay, &context) || changed;
}

bool ui_take_procs(struct ui *ui)
{
	bool taken = procs_take(ui->session.procs);

	if (taken && ui_refresh(ui))
		ui_update_metrics(ui);
	return taken;
}

void ui_take_external_events(struct ui *ui)
{
	struct external_events *external = ui->session.monitor->external;
	struct warnings *warnings = external_events_warnings(external);

	external_events_add_intel(external);
	for (size_t i = 0; i < warnings->count; i++)
		warnings_add(&ui->warnings, "%s", warnings->texts[i]);
	warnings_clear(warnings);
	settings_start_set(ui);
	ui_refresh(ui);
	ui_update_metrics(ui);
}

int ui_source_fd(const struct ui *ui)
{
	return ui->ended || !ui->session.timeline->store ? -1 : ui->session.monitor->source->fd;
}

int ui_take(struct ui *ui, struct error *err)
{
	struct monitor *monitor = ui->session.monitor;
	const struct machine *machine = model_machine(monitor->model);
	bool changed = false;
	bool undone = false;

	for (int i = 0; i < SNAPSHOTS_AT_ONCE && !ui->ended && !ui->quit; i++) {
		int result = monitor_next(monitor, err);

		ui->ended = result == SOURCE_END;
		if (result < 0 && !ui->ended)
			return result;
		if (result == MONITOR_NOTHING)
			break;
		if (!ui->ended)
			timeline_add(ui->session.timeline, result);
		else if (replay_reader(monitor->source))
			reader_faults(replay_reader(monitor->source), &ui->warnings);
		procs_tick(ui->session.procs, &monitor->snapshot);
		if (result == MONITOR_INTERVAL) {
			history_add(ui->session.history, monitor->model, &ui->wanted);
			monitor_tell_endings(monitor, &ui->warnings);
			ui->quit = ++ui->intervals == ui->options->count;
		}
		undone |= user_metrics_check(ui);
		changed |= undone || result != MONITOR_NEW_PLAN ||
			   machine != model_machine(monitor->model);
	}
	if (changed && (ui_refresh(ui) || undone))
		ui_update_metrics(ui);
	return changed;
}

int64_t ui_due_ns(const struct ui *ui)
{
	return timeline_due_ns(ui->session.timeline);
}

bool ui_tick(struct ui *ui, int64_t now_ns)
{
	struct timeline *timeline = ui->session.timeline;

	if (timeline_due_ns(timeline) > now_ns || !timeline_tick(timeline, now_ns, &ui->warnings))
		return false;
	if (!timeline->store && ui->options->count > 0)
		ui->quit |= timeline->player->timestamp.number >= (int64_t)ui->options->count;
	if (ui_refresh(ui))
		ui_update_metrics(ui);
	return true;
}

void ui_draw(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	struct canvas body = draw_chrome(ui, &context, surface_begin(&ui->surface));
	struct pane *front = ui_front(ui);

	front->ops->draw(front->state, &context, body);
}

void ui_open_overlay(struct ui *ui, const struct view_ops *ops)
{
	ui_close_overlay(ui);
	pane_open(&ui->overlay, ops);
}

void ui_close_overlay(struct ui *ui)
{
	pane_close(&ui->overlay);
}

void ui_switch_view(struct ui *ui, struct pane *pane)
{
	ui_close_overlay(ui);
	if (pane != ui->pane)
		ui->query = (struct query){ 0 };
	ui->pane = pane;
	ui->came_from = NULL;
}

void ui_go(struct ui *ui, const char *view, struct focus focus)
{
	struct pane *from = ui->pane;
	struct view_context context;
	struct error ignored;
	int position = view_find(view, &ignored);

	if (position < 0)
		return;
	ui_switch_view(ui, &ui->panes[position]);
	ui->came_from = from != ui->pane ? from : NULL;
	if (*ui->socket && focus.place && focus.place->socket)
		ui_narrow(ui, focus.place->socket);
	ui_refresh(ui);
	context = ui_context(ui);
	if (ui->pane->ops->show)
		ui->pane->ops->show(ui->pane->state, &context, focus);
}

void ui_narrow(struct ui *ui, const struct place *socket)
{
	snprintf(ui->socket, sizeof(ui->socket), "%s", socket ? socket->name : "");
}

void ui_message(struct ui *ui, const char *format, ...)
{
	va_list list;

	va_start(list, format);
	vsnprintf(ui->message, sizeof(ui->message), format, list);
	va_end(list);
}

struct focus ui_focus(struct ui *ui)
{
	struct view_context context = ui_context(ui);

	if (!ui->pane->ops->focus)
		return (struct focus){ 0 };
	return ui->pane->ops->focus(ui->pane->state, &context);
}

static bool open_other(struct ui *ui)
{
	struct error err;
	struct monitor *monitor =
		launch_monitor(ui->options, ui->options->demo ? NULL : "", &ui->warnings, &err);

	if (!monitor) {
		ui_message(ui, "%s", err.text);
		return false;
	}
	source_open(&ui->other, monitor, ui);
	if (launch_metrics(ui->options, monitor, NULL, KINDS_FREE, &ui->other.extra, &err) < 0)
		ui_message(ui, "%s", err.text);
	return true;
}

void ui_switch_source(struct ui *ui)
{
	struct session left = ui->session;

	if (!ui->other.monitor && !open_other(ui))
		return;
	/* The machine that is not on show counts nothing. */
	metric_set_clear(&ui->wanted);
	monitor_set_metrics(left.monitor, &ui->wanted, ui_timing(ui));
	procs_request(left.procs, NULL);
	ui->session = ui->other;
	ui->other = left;
	ui->ended = false;
	ui_narrow(ui, NULL);
	ui_close_overlay(ui);
	for (size_t i = 0; views[i]; i++) {
		pane_close(&ui->panes[i]);
		pane_open(&ui->panes[i], views[i]);
	}
}

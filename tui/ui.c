/* This file owns the sessions and the views, and passes monitor events on to them. */
#include "tui/ui.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/chamap/lookup.h"
#include "backend/doctor/doctor.h"
#include "backend/record/replay.h"
#include "views/chrome/chrome.h"
#include "views/widgets/values.h"

/* Frees the pane's state, and gives it fresh state for `ops` unless that is NULL. */
static void pane_reset(struct pane *pane, const struct view_ops *ops)
{
	if (pane->ops && pane->ops->clear)
		pane->ops->clear(pane->state);
	free(pane->state);
	*pane = (struct pane){ .ops = ops, .state = ops ? xcalloc(1, ops->state_size) : NULL };
}

static void session_open(struct session *session, struct monitor *monitor,
			 struct warnings *warnings)
{
	session->monitor = monitor;
	session->history = history_new();
	session->timeline = session->own = timeline_new(monitor, warnings);
	model_allow_partial_sums(monitor->model);
	if (monitor->machine->origin == ORIGIN_HOST && !monitor->source->recorded)
		session->missing = doctor_summary(monitor->machine);
}

static void session_close(struct session *session)
{
	if (!session->monitor)
		return;
	free(session->missing);
	metric_set_clear(&session->extra);
	pending_change_clear(&session->pending);
	service_history_leave(session);
	timeline_free(session->own);
	history_free(session->history);
	monitor_close(session->monitor);
}

static void on_go_to(const struct view_context *context, const char *view, struct focus focus)
{
	ui_go(ui_of(context), view, focus);
}

static void on_go_to_time(const struct view_context *context, int64_t monotonic_ns)
{
	rewind_go(ui_of(context), monotonic_ns);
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
	ui_set_overlay(ui_of(context), NULL);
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

static bool on_explain(const struct view_context *context, int step,
		       struct explanation *explanation)
{
	const struct pane *pane = ui_of(context)->pane;

	return pane->ops->explain && pane->ops->explain(pane->state, context, step, explanation);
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
	.go_to_time = on_go_to_time,
	.narrow = on_narrow,
	.message = on_message,
	.close_overlay = on_close_overlay,
	.selection = on_selection,
	.list_drawn = on_list_drawn,
	.explain = on_explain,
	.choose_metrics = on_choose_metrics,
	.event_metric = on_event_metric,
};

struct ui *ui_new(const struct screen_options *options, struct monitor *monitor,
		  const struct metric_set *extra, const struct warnings *warnings,
		  struct error *err)
{
	struct ui *ui = xcalloc(1, sizeof(*ui));
	int socket = idset_next(&options->sockets, 0);
	size_t count = 0;

	ui->controller = controller;
	ui->options = *options;
	ui->history_folder = SERVICE_FOLDER;
	session_open(&ui->session, monitor, &ui->warnings);
	metric_set_copy(&ui->session.extra, extra);
	while (views[count])
		count++;
	ui->panes = xcalloc(count + 1, sizeof(*ui->panes));
	for (size_t i = 0; i < count; i++)
		pane_reset(&ui->panes[i], views[i]);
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
	/* If -S names a single socket, the other sockets have nothing to show. */
	if (socket >= 0 && idset_next(&options->sockets, socket + 1) < 0)
		snprintf(ui->socket, sizeof(ui->socket), "socket%d", socket);
	ui_refresh(ui);
	ui_update_metrics(ui);
	return ui;
}

void ui_free(struct ui *ui)
{
	if (ui->probing.lookup)
		lookup_finish(ui->probing.lookup, &(struct found_line){ 0 }, &(struct error){ 0 });
	pane_reset(&ui->overlay, NULL);
	for (struct pane *pane = ui->panes; pane->ops; pane++)
		pane_reset(pane, NULL);
	free(ui->panes);
	session_close(&ui->session);
	session_close(&ui->other);
	session_close(&ui->parked);
	warnings_clear(&ui->warnings);
	themes_clear(&ui->themes);
	ini_clear(&ui->settings.file);
	surface_clear(&ui->surface);
	free(ui);
}

struct view_context ui_context(struct ui *ui)
{
	const struct player *past = ui->session.timeline->player;
	const struct player *zoomed = ui->session.timeline->zoomed;
	struct model *model = past ? past->model : ui->session.monitor->model;
	const struct machine *machine = model_machine(model);
	const struct place *socket = machine_place(machine, ui->socket);

	return (struct view_context){
		.controller = &ui->controller,
		.view_name = ui->pane->ops->name,
		.open_error = ui->session.pending.error,
		.model = model,
		.baseline = ui->session.changes ? ui->session.timeline->baseline->model : NULL,
		.zoomed = zoomed != NULL,
		.history = zoomed ? zoomed->history
			   : past ? past->history
				  : ui->session.history,
		.findings = past ? past->findings : ui->session.monitor->findings,
		.log = &ui->session.timeline->log,
		.machine = machine,
		.processes = past && !ui->session.timeline->store
				     ? &past->processes
				     : monitor_processes(ui->session.monitor),
		.whole = socket ? socket : machine->places,
		.lit = machine_place(machine, ui->probing.lit),
		.extra = &ui->session.extra,
		.query = &ui->query,
		.height = chrome_body_height(ui->surface.height, past != NULL),
		.hold_scale = ui->hold_scale,
		.past = past != NULL,
	};
}

/* Returns the front pane's key bar entries, or NULL if the machine lacks the pane's subject. */
static const struct hint *ui_hints(struct ui *ui)
{
	const struct view_ops *ops = ui_front(ui)->ops;
	struct view_context context = ui_context(ui);

	return !ops->subject || view_has(&context, ops->subject) ? ops->hints : NULL;
}

bool ui_supports(struct ui *ui, enum action action)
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

void ui_note_event(struct ui *ui, enum monitor_event event)
{
	struct monitor *monitor = ui->session.monitor;

	ui->rows_stale |= event != MONITOR_NEW_PLAN || ui->machine != model_machine(monitor->model);
	ui->machine = model_machine(monitor->model);
	if (event == MONITOR_END && replay_reader(monitor->source))
		reader_faults(replay_reader(monitor->source), &ui->warnings);
	if (event == MONITOR_END || event == MONITOR_PROCESSES)
		return;
	timeline_add(ui->session.own, event);
	if (event == MONITOR_INTERVAL) {
		history_add(ui->session.history, monitor->model, &monitor->metrics);
		monitor_warn_of_exits(monitor, &ui->warnings);
		ui->quit |= ++ui->intervals == ui->options.count;
	}
	if (user_metrics_check(ui)) {
		ui->rows_stale = true;
		ui_refresh(ui);
		ui_update_metrics(ui);
	}
}

bool ui_apply_events(struct ui *ui)
{
	bool stale = ui->rows_stale;

	ui->rows_stale = false;
	if (stale && ui_refresh(ui))
		ui_update_metrics(ui);
	return stale;
}

bool ui_tick(struct ui *ui, int64_t now_ns)
{
	struct timeline *timeline = ui->session.timeline;

	if (timeline_due_ns(timeline) > now_ns || !timeline_tick(timeline, now_ns, &ui->warnings))
		return false;
	if (!timeline_has_present(timeline) && ui->options.count > 0)
		ui->quit |= timeline->player->timestamp.number >= (int64_t)ui->options.count;
	if (ui_refresh(ui))
		ui_update_metrics(ui);
	return true;
}

void ui_draw(struct ui *ui)
{
	struct view_context context = ui_context(ui);
	const struct pane *front = ui_front(ui);
	const char *query = ui->prompt == ACTION_SEARCH ? ui->query.search : ui->query.filter;
	const struct chrome chrome = {
		.context = &context,
		.view = ui->pane->ops,
		.overlay = ui->overlay.ops,
		.hints = ui_hints(ui),
		.selection = ui_focus(ui),
		.timeline = ui->session.timeline,
		.interval_ns = ui->interval_ns,
		.recorded = ui_is_replay(ui),
		.ended = ui->session.monitor->ended,
		.sets_off = ui->sets_off,
		.self_cpu_share = ui->footprint.cpu_share,
		.self_interrupts = ui->footprint.interrupt_rate,
		.self_bytes = ui->footprint.resident_bytes,
		.prompt = ui->prompt,
		.typed = ui->prompt == ACTION_GO_TO_TIME ? ui->time_of_day : query,
		.message = ui->message,
		.warnings = &ui->warnings,
		.warnings_dismissed = ui->warnings_dismissed,
		.missing = ui->session.missing,
		.missing_dismissed = ui->missing_dismissed,
		.suggest_demo = ui->session.missing || ui->other.missing,
	};

	front->ops->draw(front->state, &context, draw_chrome(&chrome, surface_begin(&ui->surface)));
}

void ui_set_overlay(struct ui *ui, const struct view_ops *ops)
{
	pane_reset(&ui->overlay, ops);
}

void ui_switch_view(struct ui *ui, struct pane *pane)
{
	ui_set_overlay(ui, NULL);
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

static void swap_session(struct ui *ui, struct session *other)
{
	struct session hidden = ui->session;

	/* The hidden session counts nothing, so that it costs the host nothing. */
	monitor_set_metrics(hidden.monitor, &(struct metric_set){ 0 }, hidden.monitor->timing);
	procs_request(hidden.monitor->procs, NULL);
	ui->session = *other;
	*other = hidden;
	ui_narrow(ui, NULL);
	ui_set_overlay(ui, NULL);
	for (size_t i = 0; views[i]; i++)
		pane_reset(&ui->panes[i], views[i]);
}

void ui_switch_source(struct ui *ui)
{
	struct monitor *monitor = NULL;
	struct error err;

	if (ui->narrowed)
		ui_toggle_target(ui);
	if (!ui->other.monitor && ui->options.open_other(ui->options.context, &monitor,
							 &ui->other.extra, &ui->warnings, &err) < 0)
		ui_message(ui, "%s", err.text);
	if (monitor)
		session_open(&ui->other, monitor, &ui->warnings);
	if (!ui->other.monitor)
		return;
	swap_session(ui, &ui->other);
}

void ui_toggle_target(struct ui *ui)
{
	struct selected_process selected = { 0 };
	struct session narrow = { 0 };
	struct monitor *monitor = NULL;
	struct error err;

	if (ui->narrowed) {
		ui->narrowed = false;
		swap_session(ui, &ui->parked);
		return;
	}
	if (ui->pane->ops->process)
		ui->pane->ops->process(ui->pane->state, &selected);
	if (!*selected.target) {
		ui_message(ui, "Select a process on the Procs screen first.");
		return;
	}
	if (ui_is_replay(ui) || ui->session.timeline->player ||
	    ui->session.monitor->machine->origin != ORIGIN_HOST) {
		ui_message(ui, "Only the live screen of a real machine can follow a process.");
		return;
	}
	if (ui->options.open_target(ui->options.context, selected.target, &monitor, &narrow.extra,
				    &ui->warnings, &err) < 0)
		ui_message(ui, "%s", err.text);
	else
		ui_message(ui, "Every screen now counts only %s. %s counts everything again.",
			   selected.name, key_label(keys_first(ACTION_FOLLOW, 0)).text);
	if (!monitor)
		return;
	session_open(&narrow, monitor, &ui->warnings);
	session_close(&ui->parked);
	ui->parked = narrow;
	ui->narrowed = true;
	swap_session(ui, &ui->parked);
	ui_switch_view(ui, ui->panes);
}

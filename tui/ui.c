#include "tui/ui.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/doctor/doctor.h"
#include "backend/record/replay.h"
#include "tui/chrome.h"
#include "tui/cli/launch.h"
#include "views/widgets/figure.h"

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

static void source_open(struct source *source, struct monitor *monitor, struct ui *ui)
{
	*source = (struct source){
		.monitor = monitor,
		.history = history_new(),
		.timeline = timeline_new(monitor, &ui->problems),
		.procs = procs_new(monitor, ui->options->demo),
	};
	model_allow_partial_sums(monitor->model);
	if (monitor->machine->origin == ORIGIN_HOST && !monitor->feed->recorded)
		source->missing = diagnosis_summary(monitor->machine);
}

static void source_close(struct source *source)
{
	if (!source->monitor)
		return;
	free(source->missing);
	want_clear(&source->extra);
	trial_clear(&source->trial);
	procs_free(source->procs);
	timeline_free(source->timeline);
	history_free(source->history);
	monitor_close(source->monitor);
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

struct ui *ui_new(const struct options *options, struct monitor *monitor, const struct want *extra,
		  const struct problems *problems, struct error *err)
{
	struct ui *ui = xcalloc(1, sizeof(*ui));

	ui->options = options;
	source_open(&ui->source, monitor, ui);
	want_copy(&ui->source.extra, extra);
	open_panes(ui);
	for (size_t i = 0; i < problems->count; i++)
		problems_add(&ui->problems, "%s", problems->texts[i]);
	themes_load(&ui->themes, &ui->problems);
	if (settings_load(ui, err) < 0) {
		ui_free(ui);
		return NULL;
	}
	ui->pane = &ui->panes[view_find(setting_get(ui, SETTING_VIEW).text, err)];
	settings_start_set(ui);
	ui->refit = true;
	narrow_to_scope(ui);
	ui_refresh(ui);
	ui_ask(ui);
	return ui;
}

void ui_free(struct ui *ui)
{
	probing_abandon(&ui->probing);
	pane_close(&ui->overlay);
	for (struct pane *pane = ui->panes; pane->ops; pane++)
		pane_close(pane);
	free(ui->panes);
	want_clear(&ui->wanted);
	source_close(&ui->source);
	source_close(&ui->other);
	problems_clear(&ui->problems);
	themes_clear(&ui->themes);
	ini_clear(&ui->settings.file);
	surface_clear(&ui->surface);
	free(ui);
}

struct view_context ui_context(struct ui *ui)
{
	const struct player *past = ui->source.timeline->player;
	struct model *model = past ? past->model : ui->source.monitor->model;
	const struct machine *machine = model_machine(model);
	const struct place *socket = machine_place(machine, ui->socket);

	return (struct view_context){
		.ui = ui,
		.model = model,
		.baseline = ui->source.changes ? ui->source.timeline->baseline->model : NULL,
		.history = past ? past->history : ui->source.history,
		.findings = past ? past->findings : ui->source.monitor->findings,
		.machine = machine,
		.census = procs_census(ui->source.procs),
		.whole = socket ? socket : machine->places,
		.lit = machine_place(machine, ui->probing.lit),
		.extra = &ui->source.extra,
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
	bool taken = procs_take(ui->source.procs);

	if (taken && ui_refresh(ui))
		ui_ask(ui);
	return taken;
}

void ui_take_library(struct ui *ui)
{
	struct library *library = ui->source.monitor->library;
	struct problems *problems = library_problems(library);

	library_add_intel(library);
	for (size_t i = 0; i < problems->count; i++)
		problems_add(&ui->problems, "%s", problems->texts[i]);
	problems_clear(problems);
	settings_start_set(ui);
	ui_refresh(ui);
	ui_ask(ui);
}

int ui_feed_fd(const struct ui *ui)
{
	return ui->ended || !ui->source.timeline->store ? -1 : ui->source.monitor->feed->fd;
}

int ui_take(struct ui *ui, struct error *err)
{
	struct monitor *monitor = ui->source.monitor;
	const struct machine *machine = model_machine(monitor->model);
	bool changed = false;
	bool undone = false;

	for (int i = 0; i < SNAPSHOTS_AT_ONCE && !ui->ended && !ui->quit; i++) {
		int news = monitor_next(monitor, err);

		ui->ended = news == FEED_END;
		if (news < 0 && !ui->ended)
			return news;
		if (news == MONITOR_NOTHING)
			break;
		if (!ui->ended)
			timeline_add(ui->source.timeline, news);
		else if (replay_reader(monitor->feed))
			reader_faults(replay_reader(monitor->feed), &ui->problems);
		procs_tick(ui->source.procs, monitor->snapshot.monotonic_ns);
		if (news == MONITOR_INTERVAL) {
			history_add(ui->source.history, monitor->model, &ui->wanted);
			monitor_tell_endings(monitor, &ui->problems);
			ui->quit = ++ui->intervals == ui->options->count;
		}
		undone |= choice_check(ui);
		changed |= undone || news != MONITOR_NEW_PLAN ||
			   machine != model_machine(monitor->model);
	}
	if (changed && (ui_refresh(ui) || undone))
		ui_ask(ui);
	return changed;
}

int64_t ui_due_ns(const struct ui *ui)
{
	return timeline_due_ns(ui->source.timeline);
}

bool ui_tick(struct ui *ui, int64_t now_ns)
{
	struct timeline *timeline = ui->source.timeline;

	if (timeline_due_ns(timeline) > now_ns || !timeline_tick(timeline, now_ns, &ui->problems))
		return false;
	if (!timeline->store && ui->options->count > 0)
		ui->quit |= timeline->player->moment.number >= (int64_t)ui->options->count;
	if (ui_refresh(ui))
		ui_ask(ui);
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

void ui_say(struct ui *ui, const char *format, ...)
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

const char *ui_view_name(const struct ui *ui)
{
	return ui->pane->ops->name;
}

const struct problems *ui_problems(const struct ui *ui)
{
	return &ui->problems;
}

void ui_find_figures(struct ui *ui, struct figures *figures)
{
	struct view_context context = ui_context(ui);
	struct surface scratch = { 0 };

	context.drawn = figures;
	surface_resize(&scratch, ui->surface.width, int_max(context.height, 1));
	ui->pane->ops->draw(ui->pane->state, &context, surface_begin(&scratch));
	surface_clear(&scratch);
}

static bool open_other(struct ui *ui)
{
	struct error err;
	struct monitor *monitor =
		launch_monitor(ui->options, ui->options->demo ? NULL : "", &ui->problems, &err);

	if (!monitor) {
		ui_say(ui, "%s", err.text);
		return false;
	}
	source_open(&ui->other, monitor, ui);
	if (launch_want(ui->options, monitor, NULL, KINDS_FREE, &ui->other.extra, &err) < 0)
		ui_say(ui, "%s", err.text);
	return true;
}

void ui_switch_source(struct ui *ui)
{
	struct source left = ui->source;

	if (!ui->other.monitor && !open_other(ui))
		return;
	/* The machine that is not on show counts nothing. */
	want_clear(&ui->wanted);
	monitor_want(left.monitor, &ui->wanted, ui_pace(ui));
	procs_want(left.procs, NULL);
	ui->source = ui->other;
	ui->other = left;
	ui->ended = false;
	ui_narrow(ui, NULL);
	ui_close_overlay(ui);
	for (size_t i = 0; views[i]; i++) {
		pane_close(&ui->panes[i]);
		pane_open(&ui->panes[i], views[i]);
	}
}

/* Where each key goes, and what actions mean when the view has no use for them. */
#include "tui/rewind.h"
#include "tui/ui.h"
#include "views/draw/event_sets.h"
#include "views/findings.h"

static const int64_t intervals_ms[] = { 10,   20,   50,	   100,	  200,	 500,	 1000,
					2000, 5000, 10000, 30000, 60000, 300000, 3600000 };

static void go_to_view(struct ui *ui, struct input input)
{
	for (struct pane *pane = ui->panes; pane->ops; pane++)
		if (pane->ops->number == input.argument)
			ui_switch_view(ui, pane);
}

static void step_view(struct ui *ui, struct input input)
{
	int step = input.action == ACTION_NEXT_VIEW ? 1 : -1;
	int count = 1;

	while (views[count])
		count++;
	ui_switch_view(ui, &ui->panes[(ui->pane - ui->panes + count + step) % count]);
}

static void go_back(struct ui *ui, struct input input)
{
	(void)input;
	if (ui->overlay.ops)
		ui_close_overlay(ui);
	else if (ui->warnings_read < ui->warnings.count)
		ui->warnings_read++;
	else if (*ui->query.filter)
		*ui->query.filter = '\0';
	else if (ui->came_from)
		ui_switch_view(ui, ui->came_from);
	else if (*ui->socket)
		ui_narrow(ui, NULL);
	else
		ui->missing_read = true;
}

static void narrow(struct ui *ui, struct input input)
{
	const struct place *place = ui_focus(ui).place;
	struct place_range sockets = ui_context(ui).machine->kinds[PLACE_SOCKET];

	(void)input;
	if (*ui->socket || sockets.count == 0)
		ui_narrow(ui, NULL);
	else
		ui_narrow(ui, place && place->socket ? place->socket : sockets.first);
}

static void open_finding(struct ui *ui, struct input input)
{
	struct view_context context = ui_context(ui);

	go_to_finding(&context, input.argument);
}

static void start_prompt(struct ui *ui, struct input input)
{
	if (!ui_offers(ui, input.action)) {
		ui_message(ui, "This screen has no %s.",
			   input.action == ACTION_SEARCH ? "search" : "filter");
		return;
	}
	ui->prompt = input.action;
	*ui->query.search = '\0';
}

static void toggle_set(struct ui *ui, struct input input)
{
	if (ui->session.monitor->source->recorded) {
		ui_message(ui, "A recording has only what was counted when it was made.");
		return;
	}
	ui->sets_off ^= 1U << input.argument;
	ui_message(ui, "Counting of %s is %s.", event_sets[input.argument].name,
		   ui->sets_off >> input.argument & 1 ? "off" : "on");
}

static void hold_scale(struct ui *ui, struct input input)
{
	(void)input;
	ui->hold_scale = !ui->hold_scale;
	ui_message(ui, ui->hold_scale ? "Scales are held." : "Scales follow the figures.");
}

static void step_interval(struct ui *ui, struct input input)
{
	int64_t now_ns = ui->interval_ns;

	if (ui->session.monitor->source->recorded) {
		ui_message(ui, "A recording keeps the interval that it was made with.");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(intervals_ms); i++) {
		int64_t step_ns = intervals_ms[i] * NS_PER_MS;

		if (input.action == ACTION_FASTER ? step_ns < now_ns
						  : step_ns > now_ns && ui->interval_ns == now_ns)
			ui->interval_ns = step_ns;
	}
}

static void next_theme(struct ui *ui, struct input input)
{
	(void)input;
	ui->theme = (ui->theme + 1) % ui->themes.count;
	ui->refit = true;
	ui_message(ui, "Theme: %s", ui->themes.items[ui->theme].name);
}

static void switch_source(struct ui *ui, struct input input)
{
	(void)input;
	ui_switch_source(ui);
}

static void repaint(struct ui *ui, struct input input)
{
	(void)input;
	ui->refit = true;
}

static void quit(struct ui *ui, struct input input)
{
	(void)input;
	ui->quit = true;
}

static void (*const handlers[ACTIONS])(struct ui *ui, struct input input) = {
	[ACTION_PROBE] = probing_start,
	[ACTION_VIEW] = go_to_view,
	[ACTION_NEXT_VIEW] = step_view,
	[ACTION_PREVIOUS_VIEW] = step_view,
	[ACTION_BACK] = go_back,
	[ACTION_NARROW] = narrow,
	[ACTION_SEARCH] = start_prompt,
	[ACTION_FILTER] = start_prompt,
	[ACTION_TOGGLE_SET] = toggle_set,
	[ACTION_HOLD_SCALE] = hold_scale,
	[ACTION_SLOWER] = step_interval,
	[ACTION_FASTER] = step_interval,
	[ACTION_THEME] = next_theme,
	[ACTION_DEMO] = switch_source,
	[ACTION_REPAINT] = repaint,
	[ACTION_QUIT] = quit,
	[ACTION_GO_TO_FINDING] = open_finding,
};

static bool front_act(struct ui *ui, struct input input)
{
	struct view_context context = ui_context(ui);
	struct pane *front = ui_front(ui);

	return front->ops->act && front->ops->act(front->state, &context, input);
}

static bool prompt_act(struct ui *ui, struct input input)
{
	bool searching = ui->prompt == ACTION_SEARCH;
	char *text = searching ? ui->query.search : ui->query.filter;

	if (ui->prompt == ACTION_GO_TO_TIME)
		return rewind_prompt_act(ui, input);
	if (key_edit(input.key, text, QUERY_SIZE)) {
		ui_refresh(ui);
		if (searching)
			front_act(ui, (struct input){ .action = ACTION_FIND });
		return true;
	}
	if (searching && input.action == ACTION_SEARCH)
		return front_act(ui, (struct input){ .action = ACTION_FIND_NEXT });
	if (scroll_step(input.action, 1, 1))
		return false;
	ui->prompt = ACTION_NONE;
	if (input.action == ACTION_BACK)
		*text = '\0';
	return input.action == ACTION_BACK || input.action == ACTION_OPEN;
}

/* The action that opens an overlay also closes it. */
static void usual_act(struct ui *ui, struct input input)
{
	for (const struct view_ops *const *ops = overlays; *ops; ops++) {
		if ((*ops)->opened_by != input.action)
			continue;
		if (ui->overlay.ops == *ops)
			ui_close_overlay(ui);
		else
			ui_open_overlay(ui, *ops);
	}
	if (!rewind_act(ui, input) && handlers[input.action])
		handlers[input.action](ui, input);
}

static void ui_act(struct ui *ui, struct input input)
{
	ui->message[0] = '\0';
	ui->probing.lit[0] = '\0';
	if (!(ui->prompt && prompt_act(ui, input)) && !front_act(ui, input) && input.action)
		usual_act(ui, input);
	ui_refresh(ui);
	ui_update_metrics(ui);
}

void ui_key(struct ui *ui, int key)
{
	ui_act(ui, keys_translate(key, ui_front(ui)->ops->name));
}

void ui_click(struct ui *ui, int x, int y)
{
	struct input input = surface_hit(&ui->surface, x, y);

	/* What lies there now may be something else, until it has been drawn. */
	ui->surface.hit_count = 0;
	if (input.action)
		ui_act(ui, input);
}

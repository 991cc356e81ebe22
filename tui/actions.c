/* This file routes each key: first to a prompt, then to the front pane, then to its default. */
#include "tui/overlays/blame.h"
#include "tui/ui.h"
#include "views/draw/event_sets.h"
#include "views/findings.h"

static const int64_t intervals_ms[] = { 10,   20,   50,	   100,	  200,	 500,	 1000,
					2000, 5000, 10000, 30000, 60000, 300000, 3600000 };

static void switch_view(struct ui *ui, struct input input)
{
	int target = (int)(ui->pane - ui->panes) + (input.action == ACTION_NEXT_VIEW ? 1 : -1);
	int count = 1;

	while (views[count])
		count++;
	for (int i = 0; i < count; i++)
		if (input.action == ACTION_VIEW ? views[i]->number == input.argument
						: i == (target + count) % count)
			ui_switch_view(ui, &ui->panes[i]);
}

/* Esc undoes one thing at a time, in this order. */
static void go_back(struct ui *ui)
{
	if (ui->overlay.ops)
		ui_set_overlay(ui, NULL);
	else if (ui->warnings_dismissed < ui->warnings.count)
		ui->warnings_dismissed++;
	else if (*ui->query.filter)
		*ui->query.filter = '\0';
	else if (ui->came_from)
		ui_switch_view(ui, ui->came_from);
	else if (*ui->socket)
		ui_narrow(ui, NULL);
	else if (ui->narrowed)
		ui_toggle_target(ui);
	else
		ui->missing_dismissed = true;
}

static void toggle_narrowing(struct ui *ui, struct place_range sockets)
{
	const struct place *place = ui_focus(ui).place;

	if (*ui->socket || sockets.count == 0)
		ui_narrow(ui, NULL);
	else
		ui_narrow(ui, place && place->socket ? place->socket : sockets.first);
}

static void start_prompt(struct ui *ui, enum action action)
{
	if (!ui_supports(ui, action)) {
		ui_message(ui, "This screen has no %s.",
			   action == ACTION_SEARCH ? "search" : "filter");
		return;
	}
	ui->prompt = action;
	*ui->query.search = '\0';
}

static void toggle_set(struct ui *ui, int set)
{
	if (ui_is_replay(ui)) {
		ui_message(ui, "A recording has only what was counted when it was made.");
		return;
	}
	ui->sets_off ^= 1U << set;
	if (ui->sets_off >> set & 1)
		ui_message(ui, "Counting of %s is now off on every screen; %s turns it on again.",
			   event_sets[set].name,
			   key_label(keys_first(ACTION_TOGGLE_SET, set)).text);
	else
		ui_message(ui, "Counting of %s is on.", event_sets[set].name);
}

/* The key that opens an overlay also closes it. Returns false if the action opens none. */
static bool toggle_overlay(struct ui *ui, enum action action)
{
	for (const struct view_ops *const *ops = overlays; *ops; ops++) {
		if ((*ops)->opened_by == action) {
			ui_set_overlay(ui, ui->overlay.ops == *ops ? NULL : *ops);
			return true;
		}
	}
	return false;
}

static void step_interval(struct ui *ui, bool shorter)
{
	int64_t old_ns = ui->interval_ns;

	if (ui_is_replay(ui)) {
		ui_message(ui, "A recording keeps the interval that it was made with.");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(intervals_ms); i++) {
		int64_t step_ns = intervals_ms[i] * NS_PER_MS;

		if (shorter ? step_ns < old_ns : step_ns > old_ns && ui->interval_ns == old_ns)
			ui->interval_ns = step_ns;
	}
}

/* Handles an action that neither a prompt, the front pane nor the timeline has used. */
static void default_act(struct ui *ui, struct input input)
{
	struct view_context context = ui_context(ui);

	switch (input.action) {
	case ACTION_VIEW:
	case ACTION_NEXT_VIEW:
	case ACTION_PREVIOUS_VIEW:
		switch_view(ui, input);
		break;
	case ACTION_BACK:
		go_back(ui);
		break;
	case ACTION_NARROW:
		toggle_narrowing(ui, context.machine->kinds[PLACE_SOCKET]);
		break;
	case ACTION_GO_TO_FINDING:
		go_to_finding(&context, input.argument);
		break;
	case ACTION_SEARCH:
	case ACTION_FILTER:
		start_prompt(ui, input.action);
		break;
	case ACTION_TOGGLE_SET:
		toggle_set(ui, input.argument);
		break;
	case ACTION_HOLD_SCALE:
		ui->hold_scale = !ui->hold_scale;
		ui_message(ui, ui->hold_scale ? "Scales are held." : "Scales follow the values.");
		break;
	case ACTION_SLOWER:
	case ACTION_FASTER:
		step_interval(ui, input.action == ACTION_FASTER);
		break;
	case ACTION_FOLLOW:
		ui_toggle_target(ui);
		break;
	case ACTION_BLAME:
		blame_screen_toggle(ui);
		break;
	case ACTION_PROBE:
		probing_start(ui);
		break;
	case ACTION_THEME:
		ui->theme = (ui->theme + 1) % ui->themes.count;
		ui->refit = true;
		ui_message(ui, "Theme: %s", ui->themes.items[ui->theme].name);
		break;
	case ACTION_DEMO:
		ui_switch_source(ui);
		break;
	case ACTION_REPAINT:
		ui->refit = true;
		break;
	case ACTION_QUIT:
		ui->quit = true;
		break;
	default:
		if (!toggle_overlay(ui, input.action) && input.key &&
		    !scroll_step(input.action, 1, 1))
			ui_message(ui, "%s does nothing on this screen. %s lists the keys.",
				   key_label(input.key).text,
				   key_label(keys_first(ACTION_HELP, 0)).text);
	}
}

static bool front_act(struct ui *ui, struct input input)
{
	struct view_context context = ui_context(ui);
	struct pane *front = ui_front(ui);

	return front->ops->act && front->ops->act(front->state, &context, input);
}

/* Handles a key while text is being typed. Returns false if the key keeps its usual meaning. */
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

static void ui_act(struct ui *ui, struct input input)
{
	ui->message[0] = '\0';
	ui->probing.lit[0] = '\0';
	if (!(ui->prompt && prompt_act(ui, input)) && !front_act(ui, input) &&
	    !rewind_act(ui, input))
		default_act(ui, input);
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

	/* The click may change the screen, so further clicks are ignored until the next draw. */
	ui->surface.hit_count = 0;
	if (input.action)
		ui_act(ui, input);
}

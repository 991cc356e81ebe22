/*
 * This overlay lists the findings that are raised, then the log of all findings, newest first, and
 * then the other rules and whether each is being checked.
 */
#include "views/findings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/procs/culprit.h"
#include "views/draw/frame.h"
#include "views/widgets/columns.h"

enum { CURSOR_WIDTH = 2, ID_WIDTH = 24, AGE_WIDTH = 8, DETAIL_HEIGHT = 4, DETAIL_SIZE = 600 };

enum { TIMES_WIDTH = 19 };

#define DATED_NS (NS_PER_S * 12 * 3600) /* The log shows dates if it reaches this far from now. */

/* The rows' items are findings, then episodes, and then rules. */
struct findings_list {
	struct table table;
	size_t logged; /* the number of episodes */
	int unwatched;
};

static const struct finding *finding_in(const struct view_context *context, int row)
{
	return (size_t)row < findings_count(context->findings) ? findings_at(context->findings, row)
							       : NULL;
}

static const struct episode *episode_in(const struct findings_list *list,
					const struct view_context *context, int row)
{
	const struct episode *episodes = context->log->episodes;
	size_t newer = (size_t)row - findings_count(context->findings);

	return episodes && newer < list->logged ? &episodes[list->logged - 1 - newer] : NULL;
}

int leading_finding(const struct view_context *context)
{
	const struct finding *finding;
	int leader = -1, best = -1;

	for (int i = 0; (finding = finding_in(context, i)); i++) {
		const struct place *socket = finding->place->socket;
		/* One that holds now beats one that is clearing, and then this screen's own wins.
		 */
		int rank = 2 * finding->met +
			   (strcasecmp(finding->rule->view, context->view_name) == 0);

		if (rank > best &&
		    (!socket || !context->whole->socket || socket == context->whole)) {
			best = rank;
			leader = i;
		}
	}
	return leader;
}

void line_culprit(struct line *line, const struct view_context *context,
		  const struct finding *finding)
{
	const struct process_table *processes = context->processes;
	const struct interval *interval = model_interval(context->model);
	struct leading_process leader;

	/* The last table stays when scanning stops, and must not speak for a later time. */
	if (!processes || context->past ||
	    (double)(interval->end_monotonic_ns - processes->monotonic_ns) / NS_PER_S >
		    2 * interval->seconds)
		return;
	leader = culprit_find(processes, finding->metric, finding->place);
	if (leader.row)
		line_printf(line, ROLE_NUMBER, "%s (pid %d) has %.0f%% of the %s",
			    process_table_text(processes, leader.row->name), leader.row->pid,
			    100 * leader.share, leader.of);
}

static void go_to(const struct view_context *context, const struct rule *rule, const char *metric,
		  const struct place *place)
{
	context->controller->close_overlay(context);
	context->controller->go_to(context, rule->view,
				   (struct focus){ *metric ? metric : NULL, place });
}

void go_to_finding(const struct view_context *context, int position)
{
	const struct finding *finding = finding_in(context, position);

	if (finding)
		go_to(context, finding->rule, finding->metric, finding->place);
}

/* Shows the episode's worst interval. Seeking may replace the model, so this comes last. */
static void go_to_episode(const struct view_context *context, const struct episode *episode)
{
	int64_t peak_ns = episode->peak_monotonic_ns;

	go_to(context, episode->rule, episode->metric ? episode->metric->name : "",
	      machine_place(context->machine, episode->place));
	context->controller->go_to_time(context, peak_ns);
}

/* Adds the rules in state `watch` that have raised no finding, and returns their number. */
static int add_rules(struct table *table, const struct view_context *context, enum watch watch)
{
	const struct metric *lacking;
	int added = 0;

	for (size_t i = 0; i < findings_rule_count(context->findings); i++) {
		const struct rule *rule = findings_rule_at(context->findings, i);
		bool raised = false;

		for (int row = 0; finding_in(context, row); row++)
			raised |= finding_in(context, row)->rule == rule;
		if (raised || findings_watch(rule, context->model, &lacking) != watch)
			continue;
		table_add(table, (struct row){ .key = rule->id, .item = rule }, rule->id);
		added++;
	}
	return added;
}

static bool list_refresh(void *state, const struct view_context *context)
{
	static const struct query everything;
	const struct finding *leader = finding_in(context, leading_finding(context));
	struct findings_list *list = state;

	if (leader && !*list->table.selected)
		table_select(&list->table, leader->key);
	table_begin(&list->table, &everything);
	for (size_t i = 0; i < findings_count(context->findings); i++) {
		const struct finding *finding = findings_at(context->findings, i);

		table_add(&list->table, (struct row){ .key = finding->key, .item = finding },
			  finding->text);
	}
	list->logged = context->log->count;
	for (size_t i = list->logged; i-- > 0;) {
		struct episode *episode = &context->log->episodes[i];

		table_add(&list->table, (struct row){ .key = episode->key, .item = episode },
			  episode->text);
	}
	list->unwatched = add_rules(&list->table, context, WATCH_UNCOUNTED);
	list->unwatched += add_rules(&list->table, context, WATCH_IMPOSSIBLE);
	add_rules(&list->table, context, WATCHED);
	table_end(&list->table);
	return false;
}

/* Draws a finding's age, its whole fact and perhaps its advice. Returns their height. */
static int draw_finding(struct canvas area, const struct finding *finding, bool advised)
{
	const char *advice = finding->text + finding->evidence_length;
	char age[FORMAT_SIZE], fact[sizeof(finding->text)];
	int height;

	canvas_text_right(canvas_take_right(&area, AGE_WIDTH), 0, ROLE_LABEL,
			  format_duration(age, round(finding->seconds)));
	canvas_take_left(&area, canvas_text(area, CURSOR_WIDTH, 0, ROLE_ALERT, "▲ "));
	snprintf(fact, sizeof(fact), "%.*s", finding->evidence_length, finding->text);
	height = draw_wrapped(area, ROLE_NUMBER, fact);
	if (advised)
		height += draw_wrapped(canvas_part(area, 0, height, area.width, area.height),
				       ROLE_LABEL, advice + strspn(advice, "; "));
	return int_max(height, 1);
}

static bool needs_dates(const struct view_context *context)
{
	const struct finding_log *log = context->log;
	int64_t now_ns = model_interval(context->model)->end_realtime_ns;

	return llabs(now_ns - log->episodes[0].start_realtime_ns) > DATED_NS ||
	       llabs(now_ns - log->episodes[log->count - 1].start_realtime_ns) > DATED_NS;
}

/* Draws an episode's start and end, its fact at its worst, and its process. Returns their height.
 */
static int draw_episode(struct canvas area, const struct view_context *context,
			const struct episode *episode)
{
	char start[FORMAT_SIZE], end[FORMAT_SIZE], text[DETAIL_SIZE];
	bool dated = needs_dates(context);

	format_clock(start, episode->start_realtime_ns, dated);
	format_clock(end, episode->end_realtime_ns, false);
	/* With a date, the year and the seconds are left out, so that the width is the same. */
	canvas_printf(canvas_take_left(&area, CURSOR_WIDTH + TIMES_WIDTH), CURSOR_WIDTH, 0,
		      ROLE_LABEL, "%.11s-%.*s", dated ? start + strlen("2027-") : start,
		      dated ? 5 : 8, episode->raised && !context->past ? "now" : end);
	snprintf(text, sizeof(text), "%.*s%s%s", episode->evidence_length, episode->text,
		 *episode->process ? "; " : "", episode->process);
	return int_max(draw_wrapped(area, ROLE_TEXT, text), 1);
}

/* Returns the height of the list's rows from `first` up to `end`. A rule's row has one line. */
static int rows_height(struct canvas area, const struct findings_list *list,
		       const struct view_context *context, int first, int end, bool advised)
{
	struct canvas nowhere = canvas_part(area, 0, 0, area.width, 0);
	int height = 0;

	for (int i = first; i < end; i++) {
		const struct episode *episode = episode_in(list, context, i);

		if (finding_in(context, i))
			height += draw_finding(nowhere, finding_in(context, i), advised);
		else
			height += episode ? draw_episode(nowhere, context, episode) : 1;
	}
	return height;
}

static void draw_episode_detail(struct canvas frame, struct canvas inside,
				const struct episode *episode)
{
	char text[DETAIL_SIZE], length[FORMAT_SIZE];
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TITLE, episode->rule->title);
	line_printf(&note, ROLE_LABEL, "%s, for %s", episode->rule->id,
		    format_duration(length, episode_seconds(episode)));
	draw_rule(frame, inside.y - frame.y, &title, &note);
	canvas_take_top(&inside, 1);
	snprintf(text, sizeof(text), "Enter goes to its worst moment: %s", episode->text);
	draw_wrapped(inside, ROLE_TEXT, text);
}

static const char *name_of(const struct metric *lacking)
{
	return metric_is_listed(lacking) ? lacking->name : "more events";
}

static void draw_unmet_rule(struct canvas row, const struct view_context *context,
			    const struct rule *rule)
{
	const struct metric *lacking;
	enum watch watch = findings_watch(rule, context->model, &lacking);
	struct line line = { 0 };

	line_printf(&line, ROLE_TEXT, "  %s ", rule->id);
	line_pad(&line, ID_WIDTH);
	if (watch == WATCHED)
		line_add(&line, ROLE_LABEL, "clear");
	else if (watch == WATCH_UNCOUNTED)
		line_printf(&line, ROLE_TEXT, "not watched: needs %s", name_of(lacking));
	else
		line_add(&line, ROLE_TEXT, "not watched: this machine cannot measure it");
	canvas_line(row, CURSOR_WIDTH, 0, &line);
}

static void draw_detail(struct canvas frame, struct canvas inside, const struct findings_list *list,
			const struct view_context *context)
{
	const struct finding *finding = finding_in(context, list->table.cursor);
	const struct rule *rule = finding ? finding->rule : table_item(&list->table);
	const struct metric *lacking;
	enum watch watch = findings_watch(rule, context->model, &lacking);
	char text[DETAIL_SIZE] = "This rule is checked every interval, and is not met.";
	struct line title = { 0 };
	struct line id = { 0 };
	struct line culprit = { 0 };

	if (!finding && watch == WATCH_UNCOUNTED)
		snprintf(text, sizeof(text), "It needs %s, which this screen does not count.%s",
			 name_of(lacking), *rule->view ? " Enter opens the screen that does." : "");
	else if (!finding && watch != WATCHED)
		snprintf(text, sizeof(text), "It cannot be checked on this machine: %s.",
			 metric_is_listed(lacking) || lacking->unavailable
				 ? model_reason(context->model, lacking, context->machine->places)
				 : "its metrics have no value where it applies");
	line_add(&title, ROLE_TITLE, rule->title);
	line_add(&id, ROLE_LABEL, rule->id);
	draw_rule(frame, inside.y - frame.y, &title, &id);
	canvas_take_top(&inside, 1);
	if (finding)
		line_culprit(&culprit, context, finding);
	if (culprit.width)
		canvas_line(canvas_take_top(&inside, 1), 0, 0, &culprit);
	draw_wrapped(inside, ROLE_TEXT, finding ? finding->text : text);
}

/* Draws the rows at the top of `inside` and removes them from it, leaving room for the detail. */
static void draw_rows(struct canvas *inside, struct findings_list *list,
		      const struct view_context *context)
{
	struct table *table = &list->table;
	int room = int_max(inside->height - DETAIL_HEIGHT - 1, 1);
	int raised = (int)findings_count(context->findings);
	bool advised = rows_height(*inside, list, context, 0, raised, true) <= room;
	int wanted = rows_height(*inside, list, context, 0, int_min(table->count, room), advised);
	struct canvas rows = canvas_take_top(inside, int_min(room, wanted));
	int top = table->top, page = rows.height, end;

	/* The page shrinks until its rows fit, because a finding may take several lines. */
	do {
		table->top = top;
		end = table_scroll(table, page);
	} while (--page > 0 &&
		 rows_height(rows, list, context, table->top, end, advised) > rows.height);
	for (int i = table->top; i < end; i++) {
		struct canvas row =
			canvas_take_top(&rows, rows_height(rows, list, context, i, i + 1, advised));
		const struct episode *episode = episode_in(list, context, i);

		if (finding_in(context, i))
			draw_finding(row, finding_in(context, i), advised);
		else if (episode)
			draw_episode(row, context, episode);
		else
			draw_unmet_rule(row, context, table_row(table, i)->item);
		table_finish_row(table, i, row);
	}
}

static void list_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct findings_list *list = state;
	struct table *table = &list->table;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	line_add(&title, ROLE_TITLE, "Findings");
	line_printf(&note, ROLE_LABEL, "%zu raised", findings_count(context->findings));
	line_separate(&note);
	if (context->log->total > 0) {
		line_printf(&note, ROLE_LABEL, "%zu logged", list->logged);
		if (context->log->total > list->logged)
			line_printf(&note, ROLE_LABEL, " of %" PRIu64, context->log->total);
		line_separate(&note);
	}
	line_printf(&note, ROLE_LABEL, "%d not watched", list->unwatched);
	inside = draw_frame(canvas, &title, &note);
	draw_rows(&inside, list, context);
	if (inside.height > 1 && episode_in(list, context, table->cursor))
		draw_episode_detail(canvas, inside, episode_in(list, context, table->cursor));
	else if (inside.height > 1)
		draw_detail(canvas, inside, list, context);
	draw_table_footer(canvas, table, context, NULL);
}

static bool list_act(void *state, const struct view_context *context, struct input input)
{
	struct findings_list *list = state;
	struct table *table = &list->table;
	const struct rule *rule = table_item(table);

	/* Opening a row closes the overlay too, which frees `state`. */
	if (input.key == 'q')
		context->controller->close_overlay(context);
	else if (!table_opens(table, input))
		return table_act(table, input);
	else if (finding_in(context, table->cursor))
		go_to_finding(context, table->cursor);
	else if (episode_in(list, context, table->cursor))
		go_to_episode(context, episode_in(list, context, table->cursor));
	else
		go_to(context, rule, rule->metric, NULL);
	return true;
}

static struct focus list_focus(void *state, const struct view_context *context)
{
	const struct findings_list *list = state;
	const struct table *table = &list->table;
	const struct finding *finding = finding_in(context, table->cursor);
	const struct episode *episode = episode_in(list, context, table->cursor);
	const struct rule *rule = table_item(table);

	if (finding)
		return (struct focus){ finding->metric, finding->place };
	if (episode)
		return (struct focus){ episode->metric ? episode->metric->name : NULL,
				       machine_place(context->machine, episode->place) };
	return (struct focus){ rule ? rule->metric : NULL, context->whole };
}

/* The busiest processes are counted while a finding is listed that one of them could explain. */
static void list_request_scan(void *state, const struct view_context *context,
			      struct scan_request *request)
{
	bool needed = false;

	(void)state;
	for (int row = 0; finding_in(context, row); row++)
		needed |= culprit_is_knowable(finding_in(context, row)->metric);
	request->no_counters |= !needed;
	request->load_sources = true;
}

static void list_clear(void *state)
{
	table_clear(&((struct findings_list *)state)->table);
}

const struct view_ops findings_overlay = {
	.name = "findings",
	.title = "Findings",
	.opened_by = ACTION_FINDINGS,
	.state_size = sizeof(struct findings_list),
	.hints = (const struct hint[]){ { ACTION_OPEN, "Go there" },
					{ ACTION_BLAME, "Blame" },
					{ ACTION_BACK, "Close" },
					{ 0 } },
	.refresh = list_refresh,
	.draw = list_draw,
	.act = list_act,
	.focus = list_focus,
	.request_scan = list_request_scan,
	.clear = list_clear,
};

/* The screen as a state machine: keys and intervals in, a surface out. It knows no terminal. */
#pragma once

#include "backend/base/clock.h"
#include "backend/monitor/monitor.h"
#include "backend/procs/procs.h"
#include "backend/record/timeline.h"
#include "tui/cli/options.h"
#include "tui/footprint.h"
#include "tui/probing.h"
#include "tui/settings.h"
#include "tui/user_metrics.h"
#include "views/draw/theme.h"
#include "views/view.h"

/* A machine on show, with what belongs to it alone. */
struct session {
	struct monitor *monitor;
	struct history *history;
	struct timeline *timeline;
	struct procs *procs;
	bool changes; /* figures are shown as changes from the timeline's baseline */
	struct metric_set extra;
	struct pending_change pending;
	char *missing; /* what cannot be counted here and why, or NULL */
};

/* A view or an overlay in use. */
struct pane {
	const struct view_ops *ops;
	void *state;
};

struct ui {
	struct view_controller controller; /* must be the first member; see ui_of() */
	const struct options *options;
	struct settings settings;
	struct session session;
	struct session other; /* the one that the demo key goes back to, once it has been pressed */
	struct metric_set wanted; /* as last asked for */
	int64_t interval_ns;
	int64_t asked_interval_ns;
	unsigned int sets_off; /* a bit for each of event_sets */
	bool ended;	       /* the feed has no more */
	uint64_t intervals;

	struct pane *panes; /* one for each of views[] */
	struct pane *pane;
	struct pane *came_from; /* or NULL */
	struct pane overlay;	/* zeroed if there is none */
	char socket[32];	/* to which the screens are narrowed, or "" */
	struct query query;
	enum action prompt; /* ACTION_SEARCH, _FILTER or _GO_TO_TIME while that is being typed */
	char time_of_day[32];
	bool hold_scale;
	struct probing probing;
	char message[400];
	struct warnings warnings;
	size_t warnings_read;
	bool missing_read;

	struct themes themes;
	size_t theme;
	struct surface surface;
	struct footprint footprint;
	bool refit; /* the terminal must take up the theme, and repaint */
	bool quit;
};

/* Takes over `monitor`, even on failure. A wrong --view or --theme is ERROR_USAGE. */
struct ui *ui_new(const struct options *options, struct monitor *monitor,
		  const struct metric_set *extra, const struct warnings *warnings,
		  struct error *err);
void ui_free(struct ui *ui);

void ui_key(struct ui *ui, int key);

/* On what was last drawn. */
void ui_click(struct ui *ui, int x, int y);

/* Readable when there is something for ui_take(); -1 after the feed's end, or for a file. */
int ui_source_fd(const struct ui *ui);

/* Takes what the feed has. 1 if the screen may now differ, 0 if not, or -errno. */
int ui_take(struct ui *ui, struct error *err);

/* Takes in a scan of the processes, once procs_fd() is readable. True if there was one. */
bool ui_take_procs(struct ui *ui);

/* Takes in Intel's events and metrics, once external_events_start()'s descriptor is readable. */
void ui_take_external_events(struct ui *ui);

/* When ui_tick() next has work, on the clock that it is given; INT64_MAX for never. */
int64_t ui_due_ns(const struct ui *ui);

/* Seeks, or plays on. True if the screen may now differ. */
bool ui_tick(struct ui *ui, int64_t now_ns);

/* Onto ui->surface, at whatever size that is. */
void ui_draw(struct ui *ui);

/* The rest is shared by the files that make up the state machine. */

struct view_context ui_context(struct ui *ui);

/* Returns the controller that made a context. */
static inline struct ui *ui_of(const struct view_context *context)
{
	return (struct ui *)context->controller;
}

void ui_go(struct ui *ui, const char *view, struct focus focus);
void ui_narrow(struct ui *ui, const struct place *socket);
PRINTF_LIKE(2, 3) void ui_message(struct ui *ui, const char *format, ...);
struct focus ui_focus(struct ui *ui);
void ui_close_overlay(struct ui *ui);

/* The overlay, or else the view. */
struct pane *ui_front(struct ui *ui);

/* The key bar of the view or overlay in front, or NULL; and whether that has an action. */
const struct hint *ui_hints(struct ui *ui);
bool ui_offers(struct ui *ui, enum action action);

/* Has the view and any overlay rebuild their rows. True if they now want something else. */
bool ui_refresh(struct ui *ui);

/* What is to be counted if `extra` is what the user has chosen. The caller clears it. */
struct metric_set ui_needed_metrics(struct ui *ui, const struct metric_set *extra, bool with_view);

struct timing ui_timing(const struct ui *ui);

/* Asks the monitor for what the screen now needs. */
void ui_update_metrics(struct ui *ui);

void ui_open_overlay(struct ui *ui, const struct view_ops *ops);
void ui_switch_view(struct ui *ui, struct pane *pane);

/* Between the machine and the demo; says why if it cannot. */
void ui_switch_source(struct ui *ui);

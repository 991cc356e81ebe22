/*
 * This folder is the screen's controller: it turns keys and monitor events into changes of state,
 * and has views/ draw that state on a surface. Only terminal.c touches the terminal, so tests drive
 * the rest directly.
 *
 * screen.c runs the controller as an output of the monitor's loop. ui.c owns the views and answers
 * their callbacks. actions.c, rewind.c, service_history.c and probing.c handle keys.
 * counting.c tells the monitor what
 * to count, including the user's choices from user_metrics.c. settings.c and named_sets.c read and
 * write the config. overlays/ holds the help, the event picker, and the setup and Blame screens.
 */
#pragma once

#include "backend/base/clock.h"
#include "backend/procs/procs.h"
#include "backend/record/timeline.h"
#include "tui/footprint.h"
#include "tui/screen.h"
#include "tui/settings.h"
#include "tui/user_metrics.h"
#include "views/draw/theme.h"
#include "views/view.h"

/* packaging/uncoretop.service records here. */
#define SERVICE_FOLDER "/var/lib/uncoretop"

/* A session is the state that belongs to one monitor. The demo key swaps two sessions. */
struct session {
	struct monitor *monitor;
	struct history *history;
	struct timeline *own;	   /* the timeline of this monitor */
	struct timeline *timeline; /* the one on screen: `own`, or the service's */
	struct reader *service;	   /* the service's folder, while it is on screen */
	bool changes;		   /* true to show values as changes from the baseline */
	struct metric_set extra;   /* the metrics that the user chose to count on every view */
	struct pending_change pending;
	char *missing; /* which counters this machine lacks and why, or NULL */
};

/* A probe finds which LLC slice owns a cache line. */
struct probing {
	struct lookup *lookup; /* the probe in progress, or NULL */
	const struct monitor *monitor;
	int socket;
	size_t offset; /* the offset of the line that was probed last */
	char lit[48];  /* the name of the slice to highlight until the next key, or "" */
};

/* A pane is a view or an overlay together with its state. */
struct pane {
	const struct view_ops *ops;
	void *state;
};

struct ui {
	struct view_controller controller; /* must be the first member; see ui_of() */
	struct screen_options options;
	struct settings settings;
	struct session session;
	struct session other;  /* the hidden session; zeroed until the demo key is pressed */
	struct session parked; /* the whole machine's session while `narrowed`, or else the last
				  narrow one */
	const char *history_folder; /* where the service records */
	int64_t interval_ns;
	unsigned int sets_off;	       /* one bit per entry of event_sets[] that is switched off */
	uint64_t intervals;	       /* the number of intervals received so far */
	const struct machine *machine; /* the machine as of the last monitor event */
	bool rows_stale;	       /* true if a monitor event has outdated the panes' rows */
	bool narrowed; /* true while `session` counts only the process that the user chose */

	struct pane *panes;	/* one per entry of views[], followed by a zeroed one */
	struct pane *pane;	/* the current view */
	struct pane *came_from; /* the view that Esc returns to, or NULL */
	struct pane overlay;	/* zeroed if no overlay is open */
	char socket[32];	/* the name of the socket that the views are narrowed to, or "" */
	struct query query;
	enum action prompt; /* the action that is reading typed text, or ACTION_NONE */
	char time_of_day[32];
	bool hold_scale;
	struct probing probing;
	char message[400];
	struct warnings warnings;
	size_t warnings_dismissed;
	bool missing_dismissed;

	struct themes themes;
	size_t theme;
	struct surface surface;
	struct footprint footprint;
	bool refit; /* true if the terminal must reload its size and theme, and repaint */
	bool quit;
};

/* Takes ownership of `monitor`, even on failure. Returns NULL for an unknown view or theme. */
struct ui *ui_new(const struct screen_options *options, struct monitor *monitor,
		  const struct metric_set *extra, const struct warnings *warnings,
		  struct error *err);
void ui_free(struct ui *ui);

/* These handle a key, and a click on the frame that was last drawn. */
void ui_key(struct ui *ui, int key);
void ui_click(struct ui *ui, int x, int y);

/* Records an event from the monitor. Call ui_apply_events() after each batch of events. */
void ui_note_event(struct ui *ui, enum monitor_event event);

/* Brings the views up to date with the recorded events. Returns true if a redraw is needed. */
bool ui_apply_events(struct ui *ui);

/* Adds Intel's events and metrics, once the descriptor of external_events_start() is readable. */
void ui_take_external_events(struct ui *ui);

/* Carries out any seek or playback step that is due. Returns true if a redraw is needed. */
bool ui_tick(struct ui *ui, int64_t now_ns);

/* Draws the whole screen on ui->surface. */
void ui_draw(struct ui *ui);

/* The remaining functions are for the files of this folder and for the overlays. */

struct view_context ui_context(struct ui *ui);

/* Returns the controller that made a context. */
static inline struct ui *ui_of(const struct view_context *context)
{
	return (struct ui *)context->controller;
}

static inline bool ui_is_replay(const struct ui *ui)
{
	return ui->session.monitor->source->recorded;
}

/* Returns the pane that receives keys: the overlay if one is open, or else the view. */
static inline struct pane *ui_front(struct ui *ui)
{
	return ui->overlay.ops ? &ui->overlay : ui->pane;
}

/* Returns true if the front pane lists `action` in its key bar. */
bool ui_supports(struct ui *ui, enum action action);

/* Returns what is selected in the view, even if an overlay covers it. */
struct focus ui_focus(struct ui *ui);

/* Has the view and the overlay rebuild their rows. Returns true if they need other metrics now. */
bool ui_refresh(struct ui *ui);

/* Returns the metrics to count if the user's choice were `extra`. The caller clears the set. */
struct metric_set ui_needed_metrics(struct ui *ui, const struct metric_set *extra, bool with_view);

/* Tells the monitor which metrics and processes the screen needs now. */
void ui_update_metrics(struct ui *ui);

/* Shows a message on the status line until the next key. */
PRINTF_LIKE(2, 3) void ui_message(struct ui *ui, const char *format, ...);

/* Closes any open overlay, and opens `ops` unless it is NULL. */
void ui_set_overlay(struct ui *ui, const struct view_ops *ops);
void ui_switch_view(struct ui *ui, struct pane *pane);

/* Switches to the named view and selects `focus` there. Esc then returns to the current view. */
void ui_go(struct ui *ui, const char *view, struct focus focus);

/* Narrows every view to one socket, or shows all sockets again if `socket` is NULL. */
void ui_narrow(struct ui *ui, const struct place *socket);

/* Switches between the real machine and the demo, or shows why it cannot. */
void ui_switch_source(struct ui *ui);

/* Narrows every view to the selected process or cgroup, or returns to the whole machine. */
void ui_toggle_target(struct ui *ui);

/* Handles an action that pauses, rewinds or saves the history. Returns false for any other. */
bool rewind_act(struct ui *ui, struct input input);

/* Pauses at the interval that ends at this time, or shows why it cannot. */
void rewind_go(struct ui *ui, int64_t monotonic_ns);

/* Handles a key while a time of day is being typed. Returns false if it did not use the key. */
bool rewind_prompt_act(struct ui *ui, struct input input);

/* Shows the service's history at a time before the screen's own. Returns false if it does not. */
bool service_history_enter(struct ui *ui, int64_t realtime_ns);

/* Returns to the screen's own timeline, if the service's is showing. */
void service_history_leave(struct session *session);

/* Starts a probe of one cache line on the selected socket. */
void probing_start(struct ui *ui);

/* Returns a descriptor that becomes readable when the probe is done, or -1 if there is no probe. */
int probing_fd(const struct ui *ui);

/* Waits for the probe, if there is one. Then it shows the result and restarts the counters. */
void probing_finish(struct ui *ui);

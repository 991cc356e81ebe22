/*
 * This folder holds the screens, which the code calls views. To add one, write a file that defines
 * a struct view_ops, and list it in views.c. A view reads measurements from a view_context and
 * draws on a canvas; it never sees the terminal or the controller in tui/.
 *
 * draw/ is the drawing kit, which knows nothing about the machine. widgets/ draws metrics and
 * places with that kit. chrome/ draws the header, tabs and status line around every view.
 */
#pragma once

#include "backend/model/findings.h"
#include "backend/model/history.h"
#include "backend/monitor/finding_log.h"
#include "views/draw/table.h"

struct drawn_values;
struct explanation;
struct process_table;
struct scan_request;
struct view_controller;

/* The context is all that a view may read. It is valid for one call, so keep no copy of it. */
struct view_context {
	const struct view_controller *controller;
	const char *view_name; /* the current view, even while an overlay covers it */
	struct model *model;
	struct model *baseline; /* the interval to show changes from, or NULL */
	const struct history *history;
	const struct findings *findings;
	const struct finding_log *log; /* every finding of the session or the recording */
	const struct machine *machine;
	const struct process_table *processes; /* the latest scan, or NULL in a replay */
	const struct place *whole; /* the system, or the socket that the views are narrowed to */
	const struct place *lit;   /* the LLC slice that a probe has just found, or NULL */
	const struct metric_set *extra; /* the metrics that the user chose to count everywhere */
	const char *open_error;		/* why the last change to `extra` was undone, or "" */
	const struct query *query;
	struct drawn_values *drawn; /* a list that records each value drawn, or NULL */
	int height; /* the rows that draw() will get, so a view can count only what fits */
	bool hold_scale;
	bool zoomed; /* true if graphs should show all of `history`, whatever their width */
	bool past;   /* true while paused, rewound or replaying a file */
};

/* A focus names the selected value by its metric and its place. Either may be NULL. */
struct focus {
	const char *metric;
	const struct place *place;
};

/* This is a process or cgroup that a view has selected. Both strings are empty if there is none. */
struct selected_process {
	char target[1024]; /* as a place: "pid42" or "cgroup/system.slice" */
	char name[64];
};

/* A view changes anything outside its own state only through these callbacks. */
struct view_controller {
	/* Switches to the named view and selects `focus` there. Esc then returns to this view. */
	void (*go_to)(const struct view_context *context, const char *view, struct focus focus);
	/* Pauses at the interval that ends at this time, or shows why it cannot. */
	void (*go_to_time)(const struct view_context *context, int64_t monotonic_ns);
	/* Narrows every view to one socket, or shows all sockets again if `socket` is NULL. */
	void (*narrow)(const struct view_context *context, const struct place *socket);
	/* Shows `text` on the status line until the next key. */
	void (*message)(const struct view_context *context, const char *text);
	/* Closes the overlay and frees its state, which the caller must not use afterwards. */
	void (*close_overlay)(const struct view_context *context);
	/* Returns what is selected in the view under the overlay. */
	struct focus (*selection)(const struct view_context *context);
	/* Adds to `drawn` every value that the view under the overlay draws. */
	void (*list_drawn)(const struct view_context *context, struct drawn_values *drawn);
	/* Calls explain() of the view under the overlay. Returns false if it has none. */
	bool (*explain)(const struct view_context *context, int step,
			struct explanation *explanation);
	/* Replaces the metrics that the user has chosen, which are the context's `extra`. */
	void (*choose_metrics)(const struct view_context *context, const struct metric_set *chosen);
	/* Returns the metric for an event's rate, or NULL if the event is unknown. */
	const struct metric *(*event_metric)(const struct view_context *context, const char *spec);
};

/*
 * Each callback gets `state`, which is `state_size` zero-initialised bytes. Only draw() is
 * required. An overlay is a view that covers the current one, takes its keys, and loses its state
 * on closing.
 */
struct view_ops {
	const char *name; /* the argument of --view */
	const char *title;
	int number;	       /* a view's tab number */
	enum action opened_by; /* the action that opens an overlay */
	size_t state_size;
	const char *globs;	  /* the metrics to count, at KINDS_FREE, while the view is shown */
	const struct hint *hints; /* key bar entries; search and filter work only if listed */
	const char *subject; /* a metric that must be available for `hints` to apply, or NULL */

	/*
	 * Rebuilds the view's rows. It runs first after every change, so the state may point into
	 * the machine. Returns true if add_metrics() would now add different metrics.
	 */
	bool (*refresh)(void *state, const struct view_context *context);
	/* Adds the metrics that `globs` cannot list, such as those that depend on the selection. */
	void (*add_metrics)(void *state, const struct view_context *context,
			    struct metric_set *metrics);
	/* Says which processes to scan. Nothing is scanned unless the visible view has this. */
	void (*request_scan)(void *state, const struct view_context *context,
			     struct scan_request *request);
	void (*draw)(void *state, const struct view_context *context, struct canvas canvas);
	/* Handles a key or click. Returns false to let the controller handle it instead. */
	bool (*act)(void *state, const struct view_context *context, struct input input);
	struct focus (*focus)(void *state, const struct view_context *context);
	/* Fills in the zeroed `selected` if the selection is a process, a thread or a cgroup. */
	void (*process)(void *state, struct selected_process *selected);
	/*
	 * A view whose numbers are not in the model explains them itself. `step` counts from the
	 * selected number, and wraps around. Returns false if nothing is selected.
	 */
	bool (*explain)(void *state, const struct view_context *context, int step,
			struct explanation *explanation);
	/* Selects `focus`, or the closest row that the view has. */
	void (*show)(void *state, const struct view_context *context, struct focus focus);
	void (*clear)(void *state);
};

/* Metrics at these kinds of place need no more counters than the system-wide total does. */
#define KINDS_FREE (KINDS_ALL & ~KINDS_COSTLY)

/* Views are listed in the order of their tabs. Both arrays end with NULL. */
extern const struct view_ops *const views[];
extern const struct view_ops *const overlays[];

/* Returns the index of the named view in views[], or ERROR_USAGE with a suggestion in `err`. */
int view_find(const char *name, struct error *err);

/* Adds the metrics that match `globs`, ignoring any glob that matches none on this machine. */
void view_add_metrics(const struct view_context *context, struct metric_set *metrics,
		      const char *globs, unsigned int kinds);

/* A view is one file that defines a view_ops, and one line in views.c. */
#pragma once

#include "backend/model/findings.h"
#include "backend/model/history.h"
#include "views/draw/table.h"

struct drawn_values;
struct process_table;
struct scan_request;
struct view_controller;

/* All that a view may look at. It holds for one call: keep names, not pointers. */
struct view_context {
	const struct view_controller *controller;
	const char *view_name; /* the current view, even while an overlay covers it */
	struct model *model;
	struct model *baseline; /* of which figures are to be shown as changes, or NULL */
	const struct history *history;
	const struct findings *findings;
	const struct machine *machine;
	const struct process_table
		*processes;	   /* the last scan of the processes; NULL in a replay */
	const struct place *whole; /* the system, or the socket that the screens are narrowed to */
	const struct place *lit;   /* the slice that a probe has just found, or NULL */
	const struct metric_set *extra; /* what the user has added to every view's own metrics */
	const char *open_error;		/* why the last change to `extra` was undone, or "" */
	const struct query *query;
	struct drawn_values *drawn; /* is told of each figure that is drawn; or NULL */
	int height; /* of the canvas that draw() will get, as what fits may decide what is wanted */
	bool hold_scale;
	bool past; /* paused or rewound */
};

/* The figure that is selected. Either part may be NULL. */
struct focus {
	const char *metric;
	const struct place *place;
};

/* A view changes anything outside its own state only through these callbacks. */
struct view_controller {
	/* Switches to the named view and selects `focus` there. Esc then returns to this view. */
	void (*go_to)(const struct view_context *context, const char *view, struct focus focus);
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
	/* Replaces the metrics that the user has chosen, which are the context's `extra`. */
	void (*choose_metrics)(const struct view_context *context, const struct metric_set *chosen);
	/* Returns the metric for the rate of an event in perf's syntax, or NULL if it is unknown.
	 */
	const struct metric *(*event_metric)(const struct view_context *context, const char *spec);
};

/*
 * `state` is `state_size` bytes that start zeroed. Only draw() is required. An overlay has the
 * same calls; it hides the view, gets each key before it, and loses its state on closing.
 */
struct view_ops {
	const char *name; /* for --view */
	const char *title;
	int number;	       /* of a view's tab */
	enum action opened_by; /* of an overlay */
	size_t state_size;
	const char *globs; /* globs of what it always needs, at all but ports, devices and tasks */
	const struct hint *hints; /* its part of the key bar; search and filter work only if here */
	const char
		*subject; /* a metric without which it draws a stand-in, and has no keys; or NULL */

	/*
	 * Rebuilds its rows. It is called after anything has changed and before any other call, so
	 * the state may point into the machine. True if metrics() would now give something else.
	 */
	bool (*refresh)(void *state, const struct view_context *context);
	/* Adds what `metrics` cannot say. */
	void (*add_metrics)(void *state, const struct view_context *context,
			    struct metric_set *metrics);
	/* Fills in a zeroed order. Processes are scanned only while such a view is seen. */
	void (*request_scan)(void *state, const struct view_context *context,
			     struct scan_request *order);
	void (*draw)(void *state, const struct view_context *context, struct canvas canvas);
	/* False leaves the action to its usual meaning. */
	bool (*act)(void *state, const struct view_context *context, struct input input);
	struct focus (*focus)(void *state, const struct view_context *context);
	/* Selects that figure, or the nearest thing that it has. */
	void (*show)(void *state, const struct view_context *context, struct focus focus);
	void (*clear)(void *state);
};

/* The kinds of place that take no more counters than the system does. */
#define KINDS_FREE (KINDS_ALL & ~KINDS_COSTLY)

/* In the order of their tabs. Both end with NULL. */
extern const struct view_ops *const views[];
extern const struct view_ops *const overlays[];

/* The position in views[], or ERROR_USAGE with the nearest name. */
int view_find(const char *name, struct error *err);

/* Adds metrics for metrics(). Globs that this machine's catalogue does not match are passed over.
 */
void view_add_metrics(const struct view_context *context, struct metric_set *metrics,
		      const char *globs, unsigned int kinds);

/* Keys map to named actions through one table, which also generates the help and the key bar. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A key is a Unicode character, or one of these. */
enum {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_F0,
};

#define PRESS_F(number) (PRESS_F0 + (number))
#define PRESS_CONTROL(letter) ((letter) - '@')

enum action {
	ACTION_NONE,
	ACTION_SELECT,	      /* a click on the item that `argument` numbers */
	ACTION_COLUMN,	      /* a click on a column's title */
	ACTION_CHOICE,	      /* a click on one of the metrics that a view can show */
	ACTION_TILE,	      /* a click on a heatmap tile; `argument` is the index of its place */
	ACTION_GO_TO_FINDING, /* a click on the finding at that position */

	ACTION_VIEW, /* `argument` is the number of the view's tab */
	ACTION_NEXT_VIEW,
	ACTION_PREVIOUS_VIEW,
	ACTION_OPEN,
	ACTION_BACK,
	ACTION_NARROW,
	ACTION_FOLLOW,
	ACTION_FINDINGS,
	ACTION_BLAME,

	ACTION_UP,
	ACTION_DOWN,
	ACTION_LEFT,
	ACTION_RIGHT,
	ACTION_PAGE_UP,
	ACTION_PAGE_DOWN,
	ACTION_FIRST,
	ACTION_LAST,
	ACTION_FOLD,

	ACTION_SEARCH,
	ACTION_FIND, /* the search text has changed */
	ACTION_FIND_NEXT,
	ACTION_FIND_PREVIOUS,
	ACTION_FILTER,
	ACTION_CLEAR_TEXT,
	ACTION_TREE,
	ACTION_SORT,
	ACTION_SORT_BACK,
	ACTION_REVERSE,
	ACTION_SORT_BY_CPU,
	ACTION_SORT_BY_MEMORY,
	ACTION_SORT_BY_TIME,
	ACTION_THREADS,
	ACTION_USER,

	ACTION_PREVIOUS_METRIC,
	ACTION_NEXT_METRIC,
	ACTION_TOGGLE_SET, /* `argument` is an index into event_sets[] */
	ACTION_HOLD_SCALE,
	ACTION_PICK,
	ACTION_REMOVE,
	ACTION_EXPLAIN,
	ACTION_PROBE,
	ACTION_DIE,

	ACTION_PAUSE,
	ACTION_STEP_BACK,
	ACTION_STEP,
	ACTION_JUMP_BACK,
	ACTION_JUMP,
	ACTION_LEAP_BACK,
	ACTION_LEAP,
	ACTION_PREVIOUS_MARK,
	ACTION_NEXT_MARK,
	ACTION_SEEK, /* `argument` is a position on the timeline */
	ACTION_GO_TO_TIME,
	ACTION_LATEST,
	ACTION_ZOOM,
	ACTION_BASELINE,
	ACTION_CHANGES,
	ACTION_SAVE,
	ACTION_SLOWER,
	ACTION_FASTER,

	ACTION_HELP,
	ACTION_SETUP,
	ACTION_THEME,
	ACTION_DEMO,
	ACTION_REPAINT,
	ACTION_QUIT,
	ACTIONS
};

/* An input is one key press or click, translated to an action. */
struct input {
	enum action action;
	int argument;
	int key; /* 0 for the mouse */
};

enum { BINDING_KEYS = 9 };

struct binding {
	const char *group; /* the title of the help section that starts here, or NULL */
	enum action action;
	int keys[BINDING_KEYS]; /* the key bar shows the first of these */
	const char *help;
	int argument;
	bool numbered;	   /* true if the argument is the key's position in `keys`, from 1 */
	const char *label; /* the text on every view's key bar, or NULL to leave it off */
	const char *view;  /* the only view in which the binding applies, or NULL for all */
};

/* The help lists these in order. A view's own binding wins, and ACTION_NONE ends the table. */
extern const struct binding bindings[];

/* A hint is an entry of the key bar. A list of hints ends with ACTION_NONE. */
struct hint {
	enum action action;
	const char *label;
};

/* Returns the action that `key` is bound to in the named view. */
struct input keys_translate(int key, const char *view);

/* Returns the first key that is bound to this action and argument, or 0 if there is none. */
int keys_first(enum action action, int argument);

struct key_label {
	char text[12];
};

/* Returns the name of a key, such as "F1", "Ctrl-L" or "q". */
struct key_label key_label(int key);

/* Applies a character, Backspace or Ctrl-U to a UTF-8 string. Returns false for any other key. */
bool key_edit(int key, char *text, size_t size);

/* Keys and the named actions that they stand for. Help and the key bar come from this table. */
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
	ACTION_CHOICE,	      /* a click on a choice of metric */
	ACTION_TILE,	      /* a click on the tile of the place that `argument` indexes */
	ACTION_GO_TO_FINDING, /* a click on the finding at that position */

	ACTION_VIEW, /* `argument` is its number */
	ACTION_NEXT_VIEW,
	ACTION_PREVIOUS_VIEW,
	ACTION_OPEN,
	ACTION_BACK,
	ACTION_NARROW,
	ACTION_FINDINGS,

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

	ACTION_PREVIOUS_METRIC,
	ACTION_NEXT_METRIC,
	ACTION_TOGGLE_SET, /* `argument` is its position in event_sets */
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
	ACTION_SEEK, /* `argument` is how far along the timeline */
	ACTION_GO_TO_TIME,
	ACTION_LATEST,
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

/* What the user did. */
struct input {
	enum action action;
	int argument;
	int key; /* 0 for the mouse */
};

enum { BINDING_KEYS = 9 };

struct binding {
	const char *group; /* starts a section of the help */
	enum action action;
	int keys[BINDING_KEYS]; /* the key bar shows the first */
	const char *help;
	int argument;
	bool numbered;	   /* the argument is the key's position, from 1 */
	const char *label; /* puts it on every view's key bar */
	const char *view;  /* the name of the one view in which the keys mean this, or NULL */
};

/* In the order of the help; ends with ACTION_NONE. The first binding that has a key holds. */
extern const struct binding bindings[];

/* An entry of the key bar. Lists of them end with ACTION_NONE. */
struct hint {
	enum action action;
	const char *label;
};

/* What `key` means in the view so named. */
struct input keys_translate(int key, const char *view);

/* The first key that is bound to this, or 0. */
int keys_first(enum action action, int argument);

struct key_label {
	char text[12];
};

/* "F1", "Ctrl-L", "q". */
struct key_label key_label(int key);

/* Types `key` into a UTF-8 string, or rubs out with it. False if it is not a key that edits. */
bool key_edit(int key, char *text, size_t size);

/* This file holds the table of key bindings, and names and edits with keys. */
#include "views/draw/keys.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "backend/base/alloc.h"
#include "views/draw/event_sets.h"

#define BIND(what, text, ...) .action = (what), .help = (text), .keys = { __VA_ARGS__ }

const struct binding bindings[] = {
	{ BIND(ACTION_VIEW, "go to that screen", '1', '2', '3', '4', '5', '6', '7', '8', '9'),
	  .numbered = true, .group = "Screens" },
	{ BIND(ACTION_NEXT_VIEW, "next screen", PRESS_TAB) },
	{ BIND(ACTION_PREVIOUS_VIEW, "previous screen", PRESS_BACK_TAB) },
	{ BIND(ACTION_OPEN, "open the selection", PRESS_ENTER) },
	{ BIND(ACTION_BACK, "go back", PRESS_ESCAPE) },
	{ BIND(ACTION_NARROW, "show one socket or all", 's') },
	{ BIND(ACTION_FOLLOW, "count one process or all", 'F') },
	{ BIND(ACTION_FINDINGS, "list the findings", 'f') },
	{ BIND(ACTION_BLAME, "why? blame code and data", 'y') },
	{ BIND(ACTION_EXPLAIN, "explain a number", 'x') },

	{ BIND(ACTION_UP, "up", PRESS_UP, 'k'), .group = "Moving" },
	{ BIND(ACTION_DOWN, "down", PRESS_DOWN, 'j') },
	{ BIND(ACTION_LEFT, "left, or fold", PRESS_LEFT) },
	{ BIND(ACTION_RIGHT, "right, or unfold", PRESS_RIGHT) },
	{ BIND(ACTION_PAGE_UP, "page up", PRESS_PAGE_UP, PRESS_CONTROL('B')) },
	{ BIND(ACTION_PAGE_DOWN, "page down", PRESS_PAGE_DOWN, PRESS_CONTROL('F')) },
	{ BIND(ACTION_FIRST, "first row", PRESS_HOME, 'g') },
	{ BIND(ACTION_LAST, "last row", PRESS_END, 'G') },
	{ BIND(ACTION_FOLD, "fold or unfold", ' ') },

	{ BIND(ACTION_SEARCH, "search", PRESS_F(3), '/'), .group = "Lists" },
	{ BIND(ACTION_FIND_NEXT, "next match", 'n') },
	{ BIND(ACTION_FIND_PREVIOUS, "previous match", 'N') },
	{ BIND(ACTION_FILTER, "filter", PRESS_F(4), '\\') },
	{ BIND(ACTION_CLEAR_TEXT, "clear what is typed", PRESS_CONTROL('U')) },
	{ BIND(ACTION_TREE, "tree, or flat list", PRESS_F(5), 'v') },
	{ BIND(ACTION_SORT, "sort by the next column", PRESS_F(6), '>') },
	{ BIND(ACTION_SORT_BACK, "sort by previous column", '<') },
	{ BIND(ACTION_REVERSE, "reverse the order", 'I') },

	{ BIND(ACTION_PREVIOUS_METRIC, "previous metric", PRESS_F(7), '['), .group = "Counting" },
	{ BIND(ACTION_NEXT_METRIC, "next metric", PRESS_F(8), ']') },
	{ BIND(ACTION_PICK, "choose events and metrics", PRESS_F(9), 'e') },
	{ BIND(ACTION_REMOVE, "remove a metric or set", 'X') },
	{ BIND(ACTION_TOGGLE_SET, "CHA on or off", 'c'), .argument = SET_CHA },
	{ BIND(ACTION_TOGGLE_SET, "memory on or off", 'm'), .argument = SET_MEMORY },
	{ BIND(ACTION_TOGGLE_SET, "PCIe on or off", 'i'), .argument = SET_PCIE },
	{ BIND(ACTION_TOGGLE_SET, "IOMMU on or off", 'U', 'u'), .argument = SET_IOMMU },
	{ BIND(ACTION_TOGGLE_SET, "cores on or off", 'o'), .argument = SET_CORES },
	{ BIND(ACTION_TOGGLE_SET, "links on or off", 'l'), .argument = SET_LINKS },
	{ BIND(ACTION_TOGGLE_SET, "power on or off", 'w'), .argument = SET_POWER },

	{ BIND(ACTION_PROBE, "find a cache line's slice", 'P'), .view = "cha",
	  .group = "CHA screen" },
	{ BIND(ACTION_DIE, "die layout on or off", 'd'), .view = "cha" },

	{ BIND(ACTION_SORT_BY_CPU, "sort by CPU%", 'P'), .view = "procs",
	  .group = "Procs screen, as in htop" },
	{ BIND(ACTION_SORT_BY_MEMORY, "sort by memory", 'M'), .view = "procs" },
	{ BIND(ACTION_SORT_BY_TIME, "sort by CPU time", 'T'), .view = "procs" },
	{ BIND(ACTION_SORT, "choose the sort column", PRESS_F(6), '>', '<'), .view = "procs" },
	{ BIND(ACTION_TREE, "tree, or flat list", 't'), .view = "procs" },
	{ BIND(ACTION_THREADS, "threads, or processes", 'H'), .view = "procs" },
	{ BIND(ACTION_USER, "choose a user", 'u'), .view = "procs" },

	{ BIND(ACTION_PAUSE, "pause or resume", 'p', 'Z'), .label = "Pause", .group = "Time" },
	{ BIND(ACTION_SLOWER, "raise interval or speed", '+', '=') },
	{ BIND(ACTION_FASTER, "lower interval or speed", '-') },
	{ BIND(ACTION_BASELINE, "mark a baseline", 'b') },
	{ BIND(ACTION_CHANGES, "show changes or values", 'B') },
	{ BIND(ACTION_SAVE, "save the history to a file", 'W') },
	{ BIND(ACTION_HOLD_SCALE, "hold the scales", 'a') },

	{ BIND(ACTION_STEP_BACK, "back one interval", 'R', 'T'), .label = "Rewind",
	  .group = "Rewind" },
	{ BIND(ACTION_STEP, "forward one interval", 'r', 't') },
	{ BIND(ACTION_JUMP_BACK, "back one minute", ',') },
	{ BIND(ACTION_JUMP, "forward one minute", '.') },
	{ BIND(ACTION_LEAP_BACK, "back 10% of history", '{') },
	{ BIND(ACTION_LEAP, "forward 10% of history", '}') },
	{ BIND(ACTION_PREVIOUS_MARK, "previous finding", '(') },
	{ BIND(ACTION_NEXT_MARK, "next finding", ')') },
	{ BIND(ACTION_GO_TO_TIME, "go to a time of day", '@') },
	{ BIND(ACTION_ZOOM, "zoom the graphs out", 'z') },
	{ BIND(ACTION_SEEK, "go to the start", '^') },
	{ BIND(ACTION_LATEST, "go live, or to the end", 'L', '$') },

	{ BIND(ACTION_HELP, "this help", PRESS_F(1), 'h', '?'), .group = "Program" },
	{ BIND(ACTION_SETUP, "options and event sets", PRESS_F(2), 'S') },
	{ BIND(ACTION_THEME, "next theme", 'C'), .label = "Theme" },
	{ BIND(ACTION_DEMO, "demo on or off", 'D'), .label = "Demo" },
	{ BIND(ACTION_REPAINT, "repaint", PRESS_CONTROL('L')) },
	{ BIND(ACTION_QUIT, "quit", PRESS_F(10), 'q', PRESS_CONTROL('C')) },
	{ .action = ACTION_NONE },
};

static const struct {
	int key;
	const char *name;
} key_names[] = {
	{ PRESS_TAB, "Tab" },
	{ PRESS_BACK_TAB, "Shift-Tab" },
	{ PRESS_ENTER, "Enter" },
	{ PRESS_ESCAPE, "Esc" },
	{ PRESS_BACKSPACE, "Backspace" },
	{ ' ', "Space" },
	{ PRESS_UP, "Up" },
	{ PRESS_DOWN, "Down" },
	{ PRESS_LEFT, "Left" },
	{ PRESS_RIGHT, "Right" },
	{ PRESS_PAGE_UP, "PgUp" },
	{ PRESS_HOME, "Home" },
	{ PRESS_PAGE_DOWN, "PgDn" },
	{ PRESS_END, "End" },
};

struct input keys_translate(int key, const char *view)
{
	struct input input = { .key = key };

	for (const struct binding *binding = bindings; binding->action; binding++) {
		if (binding->view && strcmp(binding->view, view) != 0)
			continue;
		for (int i = 0; i < BINDING_KEYS && binding->keys[i]; i++)
			if (binding->keys[i] == key && (binding->view || !input.action))
				input = (struct input){
					.action = binding->action,
					.argument = binding->numbered ? i + 1 : binding->argument,
					.key = key,
				};
	}
	return input;
}

int keys_first(enum action action, int argument)
{
	for (const struct binding *binding = bindings; binding->action; binding++)
		if (binding->action == action && binding->argument == argument)
			return binding->keys[0];
	return 0;
}

struct key_label key_label(int key)
{
	struct key_label name = { 0 };

	if (key > PRESS_F0)
		snprintf(name.text, sizeof(name.text), "F%d", key - PRESS_F0);
	else if (key < ' ')
		snprintf(name.text, sizeof(name.text), "Ctrl-%c", key + '@');
	else if (key < PRESS_UP)
		snprintf(name.text, sizeof(name.text), "%lc", (wint_t)key);
	for (size_t i = 0; i < ARRAY_SIZE(key_names); i++)
		if (key_names[i].key == key)
			snprintf(name.text, sizeof(name.text), "%s", key_names[i].name);
	return name;
}

bool key_edit(int key, char *text, size_t size)
{
	size_t length = strlen(text);

	if (key == keys_first(ACTION_CLEAR_TEXT, 0)) {
		length = 0;
	} else if (key == PRESS_BACKSPACE) {
		while (length > 0 && (text[--length] & 0xc0) == 0x80)
			;
	} else if (key < ' ' || key >= PRESS_UP) {
		return false;
	} else if (length + MB_LEN_MAX < size) {
		size_t added = wcrtomb(text + length, key, &(mbstate_t){ 0 });

		length += added == (size_t)-1 ? 0 : added;
	}
	text[length] = '\0';
	return true;
}

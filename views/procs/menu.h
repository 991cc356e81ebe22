/* A menu stands beside the process list, as in htop, and offers the sort columns or the users. */
#pragma once

#include "views/draw/table.h"

enum { MENU_WIDTH = 22 };

struct menu_item {
	char label[64];
	int value;
};

/* A zeroed menu is closed. */
struct menu {
	enum action opened_by;
	const char *title;
	struct menu_item *items;
	size_t count;
	struct table table;
};

/* Adds an item to a menu that is not open yet, unless it has one with this label. */
void menu_add(struct menu *menu, const char *label, int value);

/* Opens the menu on the item labelled `current`. Items are sorted by value, and then by label. */
void menu_open(struct menu *menu, enum action opened_by, const char *title, const char *current);
void menu_close(struct menu *menu);

void draw_menu(struct canvas frame, struct menu *menu);

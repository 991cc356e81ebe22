/* This file builds and draws the menus of the Procs screen. */
#include "views/procs/menu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/alloc.h"
#include "views/draw/frame.h"

void menu_add(struct menu *menu, const char *label, int value)
{
	struct menu_item item = { .value = value };

	snprintf(item.label, sizeof(item.label), "%s", label);
	for (size_t i = 0; i < menu->count; i++)
		if (strcmp(menu->items[i].label, item.label) == 0)
			return;
	*APPEND(menu->items, menu->count) = item;
}

void menu_open(struct menu *menu, enum action opened_by, const char *title, const char *current)
{
	static const struct query everything;

	menu->opened_by = opened_by;
	menu->title = title;
	menu->table.sort = 1;
	table_select(&menu->table, current);
	table_begin(&menu->table, &everything);
	for (const struct menu_item *item = menu->items; item < menu->items + menu->count; item++)
		table_add(&menu->table,
			  (struct row){ .key = item->label,
					.item = item,
					.order = -item->value,
					.word = item->label },
			  item->label);
	table_end(&menu->table);
}

void menu_close(struct menu *menu)
{
	table_clear(&menu->table);
	free(menu->items);
	*menu = (struct menu){ 0 };
}

void draw_menu(struct canvas frame, struct menu *menu)
{
	struct canvas rows = canvas_part(frame, 1, 1, frame.width - 2, frame.height - 2);
	struct table *table = &menu->table;
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TITLE, menu->title);
	draw_frame(frame, &title, NULL);
	for (int end = table_scroll(table, rows.height), i = table->top; i < end; i++) {
		struct canvas row = canvas_take_top(&rows, 1);

		canvas_text(row, 2, 0, ROLE_TEXT, table_row(table, i)->key);
		table_finish_row(table, i, row);
	}
	line_scroll_position(&note, table->top, table->page, table->count);
	if (note.width == 0)
		line_add(&note, ROLE_LABEL, "Enter, or Esc");
	frame_titles(frame, frame.height - 1, NULL, &note);
}

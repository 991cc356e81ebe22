/* This file orders, filters and folds the rows of a table, and moves its selection. */
#include "views/draw/table.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ROW = -1 };

struct fold {
	bool folded;
	char key[ROW_KEY_SIZE];
};

void table_begin(struct table *table, const struct query *query)
{
	table->query = query;
	table->row_count = 0;
}

void table_add(struct table *table, struct row row, const char *text)
{
	const struct fold *fold = hashmap_get(&table->folds, row.key);
	const struct query *query = table->query;

	if (table->row_count == table->capacity) {
		table->capacity = 2 * table->capacity + 64;
		table->rows = xreallocarray(table->rows, table->capacity, sizeof(*table->rows));
		table->ordered = xreallocarray(table->ordered, table->capacity, sizeof(int));
		table->shown = xreallocarray(table->shown, table->capacity, sizeof(int));
	}
	row.parent = table->row_count - 1;
	while (row.parent != NO_ROW && table->rows[row.parent].depth >= row.depth)
		row.parent = table->rows[row.parent].parent;
	row.child = NO_ROW;
	row.found = *query->search && strcasestr(text, query->search);
	row.kept = !*query->filter || strcasestr(text, query->filter);
	if (row.parent != NO_ROW) {
		table->rows[row.parent].branch = true;
		row.kept |= table->rows[row.parent].kept;
	}
	if (fold)
		row.folded = fold->folded;
	row.folded &= !*query->filter;
	table->rows[table->row_count++] = row;
}

static int compare_rows(const void *first, const void *second, void *argument)
{
	const struct table *table = argument;
	int by_position = *(const int *)first - *(const int *)second;
	const struct row *one = &table->rows[*(const int *)first];
	const struct row *other = &table->rows[*(const int *)second];
	int by_word = one->word && other->word ? strcasecmp(one->word, other->word) : 0;
	double a = table->sort ? one->order : 0;
	double b = table->sort ? other->order : 0;
	int sign = table->reverse ? -1 : 1;

	if (!isnan(a) != !isnan(b))
		return isnan(a) ? 1 : -1;
	return sign * (a < b ? 1 : a > b ? -1 : by_word ? by_word : by_position);
}

/* Links the rows that pass the filter into sorted sibling lists. Returns the first root row. */
static int link_rows(struct table *table)
{
	int *sorted = table->shown;
	int first = NO_ROW;

	for (int i = table->row_count - 1; i >= 0; i--) {
		const struct row *row = &table->rows[i];

		sorted[i] = i;
		if (row->kept && row->parent != NO_ROW)
			table->rows[row->parent].kept = true;
	}
	if (table->row_count > 0 && (table->sort || table->reverse))
		qsort_r(sorted, table->row_count, sizeof(*sorted), compare_rows, table);
	for (int i = table->row_count - 1; i >= 0; i--) {
		struct row *row = &table->rows[sorted[i]];
		int *head = table->flat || row->parent == NO_ROW ? &first
								 : &table->rows[row->parent].child;

		if (!row->kept || (table->flat && row->branch))
			continue;
		row->sibling = *head;
		row->last = *head == NO_ROW;
		*head = sorted[i];
	}
	return first;
}

static void list_rows(struct table *table, int first, bool hidden)
{
	for (int i = first; i != NO_ROW; i = table->rows[i].sibling) {
		struct row *row = &table->rows[i];

		table->ordered[table->ordered_count++] = i;
		if (!hidden)
			table->shown[table->count++] = i;
		list_rows(table, row->child, hidden || row->folded);
	}
}

void table_end(struct table *table)
{
	table->count = 0;
	table->ordered_count = 0;
	/* The selected row must be visible, so its ancestors are unfolded. */
	for (int i = 0; i < table->row_count; i++) {
		if (strcmp(table->rows[i].key, table->selected) != 0)
			continue;
		for (int up = table->rows[i].parent; up != NO_ROW; up = table->rows[up].parent) {
			if (table->rows[up].folded && !table->flat)
				table_fold(table, table->rows[up].key, false);
			table->rows[up].folded = false;
		}
	}
	list_rows(table, link_rows(table), false);
	for (int i = 0; i < table->count; i++)
		if (strcmp(table_row(table, i)->key, table->selected) == 0)
			table->cursor = i;
	table_move(table, 0);
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->fold_count; i++)
		free(table->fold_list[i]);
	free(table->fold_list);
	hashmap_clear(&table->folds);
	free(table->rows);
	free(table->ordered);
	free(table->shown);
	*table = (struct table){ 0 };
}

const struct row *table_row(const struct table *table, int index)
{
	return index >= 0 && index < table->count ? &table->rows[table->shown[index]] : NULL;
}

const void *table_item(const struct table *table)
{
	const struct row *row = table_row(table, table->cursor);

	return row ? row->item : NULL;
}

void table_select(struct table *table, const char *key)
{
	snprintf(table->selected, sizeof(table->selected), "%s", key);
}

void table_fold(struct table *table, const char *key, bool folded)
{
	struct fold *fold = hashmap_get(&table->folds, key);

	if (!fold) {
		fold = xcalloc(1, sizeof(*fold));
		snprintf(fold->key, sizeof(fold->key), "%s", key);
		*APPEND(table->fold_list, table->fold_count) = fold;
		hashmap_put(&table->folds, fold->key, fold);
	}
	fold->folded = folded;
}

void table_move(struct table *table, int rows)
{
	const struct row *row;

	table->cursor = int_clamp(table->cursor + rows, 0, table->count - 1);
	row = table_row(table, table->cursor);
	if (row)
		table_select(table, row->key);
}

/* Selects the next match in direction `step`, starting `skip` rows away and wrapping around. */
static void find(struct table *table, int skip, int step)
{
	int total = table->ordered_count;
	int at = 0;

	while (at < total && table->ordered[at] != table->shown[table->cursor])
		at++;
	for (int i = skip; i < total + skip; i++) {
		const struct row *row =
			&table->rows[table->ordered[(at + total + i * step) % total]];

		if (row->found) {
			table_select(table, row->key);
			return;
		}
	}
}

static void step_sort(struct table *table, int step)
{
	const int bits = (int)sizeof(table->sortable) * CHAR_BIT;

	do
		table->sort = (table->sort + bits + step) % bits;
	while (table->sort && !(table->sortable >> table->sort & 1));
	table->reverse = false;
}

/* Folds or unfolds the selected row. Left selects the parent if there is nothing to fold. */
static void fold_selection(struct table *table, enum action action)
{
	const struct row *row = table_row(table, table->cursor);

	if (!row || table->flat)
		return;
	if (action == ACTION_LEFT && (!row->branch || row->folded) && row->parent != NO_ROW)
		table_select(table, table->rows[row->parent].key);
	else if (row->branch)
		table_fold(table, row->key,
			   action == ACTION_FOLD ? !row->folded : action == ACTION_LEFT);
}

bool table_act(struct table *table, struct input input)
{
	int step = scroll_step(input.action, table->page, table->count);

	switch (input.action) {
	case ACTION_SELECT:
		table_move(table, input.argument - table->cursor);
		return true;
	case ACTION_LEFT:
	case ACTION_RIGHT:
	case ACTION_FOLD:
		fold_selection(table, input.action);
		return true;
	case ACTION_FIND:
	case ACTION_FIND_NEXT:
	case ACTION_FIND_PREVIOUS:
		find(table, input.action != ACTION_FIND,
		     input.action == ACTION_FIND_PREVIOUS ? -1 : 1);
		return true;
	case ACTION_SORT:
	case ACTION_SORT_BACK:
		step_sort(table, input.action == ACTION_SORT ? 1 : -1);
		return true;
	case ACTION_COLUMN:
		table->reverse = table->sort == input.argument && !table->reverse;
		table->sort = input.argument;
		return true;
	case ACTION_REVERSE:
		table->reverse = table->sortable && !table->reverse;
		return true;
	default:
		table_move(table, step);
		return step != 0;
	}
}

bool table_opens(const struct table *table, struct input input)
{
	return table->count > 0 &&
	       (input.action == ACTION_OPEN ||
		(input.action == ACTION_SELECT && input.argument == table->cursor));
}

int table_scroll(struct table *table, int height)
{
	table->page = height;
	table->top = scroll_to(table->top, table->cursor, height, table->count);
	return int_min(table->top + height, table->count);
}

void mark_row(struct canvas row, bool selected)
{
	if (!selected)
		return;
	canvas_put(row, 0, 0, ROLE_KEY, '>');
	canvas_mark(row, STYLE_SELECTED);
}

void table_finish_row(const struct table *table, int index, struct canvas row)
{
	canvas_hit(row, ACTION_SELECT, index);
	mark_row(row, index == table->cursor);
}

void line_tree(struct line *line, const struct table *table, const struct row *row)
{
	if (table->flat)
		return;
	line_pad(line, line->width + 2 * row->depth);
	if (row->branch)
		line_add(line, ROLE_LABEL, row->folded ? "▸ " : "▾ ");
	else
		line_add(line, ROLE_FRAME, row->depth == 0 ? "  " : row->last ? "└ " : "├ ");
}

void line_scroll_position(struct line *line, int top, int height, int total)
{
	int below = total - top - height;

	if (top > 0) {
		line_separate(line);
		line_printf(line, ROLE_LABEL, "↑ %d more", top);
	}
	if (below > 0) {
		line_separate(line);
		line_printf(line, ROLE_LABEL, "↓ %d more", below);
	}
}

int scroll_to(int top, int row, int height, int total)
{
	return int_clamp(int_clamp(top, row - height + 1, row), 0, total - height);
}

int scroll_step(enum action action, int page, int total)
{
	const int steps[ACTIONS] = {
		[ACTION_UP] = -1,
		[ACTION_DOWN] = 1,
		[ACTION_PAGE_UP] = -int_max(page, 1),
		[ACTION_PAGE_DOWN] = int_max(page, 1),
		[ACTION_FIRST] = -int_max(total, 1),
		[ACTION_LAST] = int_max(total, 1),
	};

	return steps[action];
}

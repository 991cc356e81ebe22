/* Fits a table's columns to the screen's width, and draws their titles and values. */
#include "views/widgets/columns.h"

#include "views/draw/frame.h"

/* From this width, columns are two cells apart instead of one. */
enum { WIDE_GAP_WIDTH = 92 };

static bool is_enabled(const struct columns *columns, const struct view_context *context, int index)
{
	const char *metric = columns->items[index].metric;

	return !(columns->hidden >> index & 1) && (!metric || view_has(context, metric));
}

void columns_fit(struct columns *columns, const struct view_context *context, int width)
{
	const struct column *items = columns->items;
	int gap = width < WIDE_GAP_WIDTH ? 1 : 2;
	int unused = width + gap - 1;

	for (int i = 0; i < columns->count; i++) {
		columns->width[i] = is_enabled(columns, context, i) ? items[i].width : 0;
		unused -= columns->width[i] ? columns->width[i] + gap : 0;
	}
	/* Drop columns until the rest fit: the highest rank first, and the rightmost of equals. */
	while (unused < 0) {
		int drop = -1;

		for (int i = 0; i < columns->count; i++)
			if (columns->width[i] && items[i].rank >= (drop < 0 ? 1 : items[drop].rank))
				drop = i;
		if (drop < 0)
			break;
		unused += columns->width[drop] + gap;
		columns->width[drop] = 0;
	}
	/* Share the unused width among the columns that stretch. */
	for (int before = 0; unused > 0 && unused != before;) {
		before = unused;
		for (int i = 0; i < columns->count; i++) {
			int room = items[i].most ? items[i].most - columns->width[i] : unused;
			int more = int_min(int_min(items[i].stretch, unused), room);

			if (columns->width[i] == 0)
				continue;
			columns->width[i] += more;
			unused -= more;
		}
	}
	for (int i = 0, x = 1; i < columns->count; i++) {
		columns->x[i] = x;
		x += columns->width[i] ? columns->width[i] + gap : 0;
	}
}

struct canvas columns_cell(const struct columns *columns, struct canvas row, int index)
{
	return canvas_part(row, columns->x[index], 0, columns->width[index], 1);
}

void draw_column_titles(struct canvas row, struct columns *columns, const struct table *table)
{
	columns->titles = row;
	columns->sorted = table->sort;
	for (int i = 0; i < columns->count; i++) {
		const struct column *column = &columns->items[i];
		struct canvas cell = columns_cell(columns, row, i);
		bool sorted = i == table->sort && (i > 0 || table->reverse);
		struct line line = { 0 };

		line_add(&line, ROLE_ACTIVE, !sorted ? "" : table->reverse ? "↑" : "↓");
		line_add(&line, sorted ? ROLE_ACTIVE : ROLE_LABEL, column->title);
		if (column->left || column->stretch)
			canvas_line(cell, 0, 0, &line);
		else
			canvas_line_right(cell, 0, &line);
		if (i == 0 || table->sortable >> i & 1)
			canvas_hit(cell, ACTION_COLUMN, i);
	}
}

void mark_column_estimated(const struct columns *columns, int index)
{
	const struct column *column = &columns->items[index];
	int title_width = text_width(column->title) + (index == columns->sorted);
	int indent = column->left ? 0 : columns->width[index] - title_width;

	canvas_put(columns->titles, columns->x[index] + indent - 1, 0, ROLE_LABEL, '~');
}

void draw_column_value(struct canvas row, const struct columns *columns, int index,
		       const struct view_context *context, const struct place *place)
{
	const struct column *column = &columns->items[index];

	if (!columns->width[index] || !column->metric)
		return;
	draw_metric(columns_cell(columns, row, index), context, column->metric, place,
		    column->form | FORM_UNMARKED);
	if (value_estimated(view_value(context, column->metric, place)))
		mark_column_estimated(columns, index);
}

void draw_column_values(struct canvas row, const struct columns *columns,
			const struct view_context *context, const struct place *place)
{
	for (int i = 0; i < columns->count; i++)
		draw_column_value(row, columns, i, context, place);
}

struct canvas draw_table_footer(struct canvas frame, const struct table *table,
				const struct view_context *context, const char *metrics)
{
	struct line note = { 0 };

	line_scroll_position(&note, table->top, table->page, table->count);
	if (metrics)
		line_coverage(&note, context, metrics, context->whole);
	frame_titles(frame, frame.height - 1, NULL, &note);
	canvas_take_right(&frame, note.width > 0 ? note.width + 3 : 0);
	return frame;
}

unsigned int columns_sortable(const struct columns *columns, const struct view_context *context)
{
	unsigned int sortable = 0;

	for (int i = 0; i < columns->count; i++)
		if (columns->items[i].metric && is_enabled(columns, context, i))
			sortable |= 1U << i;
	return sortable;
}

const char *columns_metric(const struct columns *columns, const struct table *table)
{
	return table->sort < columns->count ? columns->items[table->sort].metric : NULL;
}

struct row columns_row(const struct columns *columns, const struct table *table,
		       const struct view_context *context, const struct place *place, int depth)
{
	const char *metric = columns_metric(columns, table);

	return (struct row){
		.key = place->name,
		.item = place,
		.depth = depth,
		.order = metric ? view_number(context, metric, place) : 0,
	};
}

#include "views/widgets/columns.h"

enum { ROOMY_WIDTH = 92 };

static bool is_wanted(const struct columns *columns, const struct view_context *context, int index)
{
	const char *metric = columns->items[index].metric;

	return !(columns->hidden >> index & 1) && (!metric || view_has(context, metric));
}

/* Columns stand further apart where there is room. */
static int gap_for(int width)
{
	return width < ROOMY_WIDTH ? 1 : 2;
}

static int spare_width(const struct columns *columns, int width)
{
	int gap = gap_for(width);

	for (int i = 0; i < columns->count; i++)
		width -= columns->width[i] ? columns->width[i] + gap : 0;
	return width + gap - 1;
}

static bool drop_one(struct columns *columns)
{
	int rank = 0;
	int last = 0;

	for (int i = 0; i < columns->count; i++) {
		if (columns->width[i] && columns->items[i].rank >= rank) {
			rank = columns->items[i].rank;
			last = i;
		}
	}
	if (rank > 0)
		columns->width[last] = 0;
	return rank > 0;
}

static void stretch(struct columns *columns, int spare)
{
	for (int before = 0; spare > 0 && spare != before;) {
		before = spare;
		for (int i = 0; i < columns->count; i++) {
			const struct column *column = &columns->items[i];
			int room = column->most ? column->most - columns->width[i] : spare;
			int more = int_min(int_min(column->stretch, spare), room);

			if (columns->width[i] == 0)
				continue;
			columns->width[i] += more;
			spare -= more;
		}
	}
}

void columns_fit(struct columns *columns, const struct view_context *context, int width)
{
	int x = 1;

	for (int i = 0; i < columns->count; i++)
		columns->width[i] = is_wanted(columns, context, i) ? columns->items[i].width : 0;
	while (spare_width(columns, width) < 0 && drop_one(columns))
		;
	stretch(columns, spare_width(columns, width));
	for (int i = 0; i < columns->count; i++) {
		columns->x[i] = x;
		x += columns->width[i] ? columns->width[i] + gap_for(width) : 0;
	}
}

struct canvas columns_cell(const struct columns *columns, struct canvas row, int index)
{
	return canvas_part(row, columns->x[index], 0, columns->width[index], 1);
}

void draw_column_titles(struct canvas row, const struct columns *columns, const struct table *table)
{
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

void draw_column_figures(struct canvas row, const struct columns *columns,
			 const struct view_context *context, const struct place *place)
{
	for (int i = 0; i < columns->count; i++)
		if (columns->width[i] && columns->items[i].metric)
			draw_figure(columns_cell(columns, row, i), context,
				    columns->items[i].metric, place, columns->items[i].form);
}

unsigned int columns_sortable(const struct columns *columns, const struct view_context *context)
{
	unsigned int sortable = 0;

	for (int i = 0; i < columns->count; i++)
		if (columns->items[i].metric && is_wanted(columns, context, i))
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
		.order = metric ? value_number(view_value(context, metric, place)) : 0,
	};
}

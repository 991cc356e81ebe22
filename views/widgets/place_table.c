/* Builds and draws a table with a row per place. */
#include "views/widgets/place_table.h"

#include <string.h>

#include "views/draw/frame.h"

enum { COLUMN_NAME, COLUMN_METER };

void place_table_begin(struct place_table *list, const struct view_context *context,
		       const struct column *columns, int count)
{
	if (list->columns.items != columns)
		list->table.sort = 0;
	list->columns = (struct columns){ .items = columns, .count = count };
	list->table.sortable = list->passive ? 0 : columns_sortable(&list->columns, context);
	table_begin(&list->table, context->query);
}

void place_table_add(struct place_table *list, const struct view_context *context,
		     const struct place *place, int depth)
{
	table_add(&list->table, columns_row(&list->columns, &list->table, context, place, depth),
		  place->name);
}

void place_table_add_metrics(const struct place_table *list, const struct view_context *context,
			     unsigned int kinds, struct metric_set *metrics)
{
	for (int i = 0; i < list->columns.count; i++)
		view_add_metrics(context, metrics, list->columns.items[i].metric, kinds);
}

static bool can_have(const struct view_context *context, const char *name,
		     const struct place *place)
{
	const struct metric *metric = name ? view_metric(context, name) : NULL;

	return metric && metric->kinds & KIND(place->kind);
}

static void draw_row(struct canvas canvas, const struct place_table *list,
		     const struct view_context *context, const struct row *row)
{
	const struct columns *columns = &list->columns;
	const struct place *place = row->item;
	struct line name = { 0 };

	line_tree(&name, &list->table, row);
	line_add(&name, KIND(place->kind) & KINDS_COARSE ? ROLE_TITLE : ROLE_TEXT,
		 list->table.flat || row->depth == 0 ? place->name : place_short_name(place));
	/* A core is listed with its CPU numbers, which are what taskset and top use. */
	if (place->kind == PLACE_CORE && !list->table.flat) {
		struct place_range cpus = places_in(context->machine, place, PLACE_CPU);

		FOR_EACH_PLACE(cpu, cpus)
			line_printf(&name, ROLE_LABEL, cpu == cpus.first ? " %d" : ",%d",
				    cpu->number);
	}
	canvas_line(columns_cell(columns, canvas, COLUMN_NAME), 0, 0, &name);
	for (int i = 0; i < columns->count; i++)
		if (can_have(context, columns->items[i].metric, place))
			draw_column_value(canvas, columns, i, context, place);
}

void draw_place_table(struct canvas canvas, struct place_table *list,
		      const struct view_context *context, const struct line *title,
		      const struct meter *meter, double top)
{
	struct table *table = &list->table;
	struct canvas rows = canvas_part(canvas, 1, 1, canvas.width - 3, canvas.height - 2);
	struct canvas heading = canvas_take_top(&rows, 1);
	int end = table_scroll(table, rows.height);
	struct line legend = { 0 };

	draw_frame(canvas, title, NULL);
	columns_fit(&list->columns, context, rows.width);
	draw_column_titles(heading, &list->columns, table);
	line_printf(&legend, ROLE_LABEL, "%s, 0 to ",
		    meter->title ? meter->title : view_title(context, meter->metric));
	line_scale(&legend, top, view_unit(context, meter->metric));
	if (legend.width > list->columns.width[COLUMN_METER]) {
		legend.width = 0;
		line_add(&legend, ROLE_LABEL, "0 to ");
		line_scale(&legend, top, view_unit(context, meter->metric));
	}
	if (legend.width <= list->columns.width[COLUMN_METER])
		canvas_line(columns_cell(&list->columns, heading, COLUMN_METER), 0, 0, &legend);
	for (int i = table->top; i < end; i++) {
		struct canvas row = canvas_row(rows, i - table->top);
		const struct place *place = table_row(table, i)->item;
		bool adds_up = strchr(view_unit(context, meter->metric), '/');

		draw_row(row, list, context, table_row(table, i));
		/* A socket's total would overrun the scale of its parts. */
		if (can_have(context, meter->metric, place) &&
		    !(adds_up && KIND(place->kind) & KINDS_COARSE))
			draw_meter_bar(columns_cell(&list->columns, row, COLUMN_METER), context,
				       meter, place, top);
		if (!list->passive)
			table_finish_row(table, i, row);
	}
	draw_table_footer(canvas, table, context, meter->metric);
}

struct focus place_table_focus(const struct place_table *list, const char *metric)
{
	const char *sorted = columns_metric(&list->columns, &list->table);

	return (struct focus){ sorted ? sorted : metric, table_item(&list->table) };
}

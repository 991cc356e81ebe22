#include "views/overview/layout.h"

/* A graph grows to this height before the next one starts. */
enum { GRAPH_HEIGHT = 4 };

const struct section *const sections[SECTIONS] = {
	&processor_section, &cache_section,	    &dram_section,  &nodes_section,
	&stacks_section,    &driver_counts_section, &links_section, &kernel_section,
};

struct canvas take_meter_row(struct canvas *canvas, const struct line *label,
			     const struct line *values)
{
	struct canvas row = canvas_take_top(canvas, 1);

	canvas_line_right(canvas_take_right(&row, values->width + (values->width > 0)), 0, values);
	canvas_line(canvas_take_left(&row, label->width + (label->width > 0)), 0, 0, label);
	return row;
}

int count_listed(const struct panel *panel, const char *metric, enum place_kind kind)
{
	int count = 0;

	FOR_EACH_PLACE(place, places_in(panel->context->machine, panel->socket, kind))
		count += view_shows_place(panel->context, metric, place);
	return count;
}

/* Gives each section a row in turn, until all have reached their targets or `room` is used up. */
static int deal_rows(int rows[SECTIONS], const int targets[SECTIONS], int room)
{
	int dealt = 0;

	for (int before = -1; dealt != before;) {
		before = dealt;
		for (int i = 0; i < SECTIONS && dealt < room; i++)
			if (rows[i] < targets[i]) {
				rows[i]++;
				dealt++;
			}
	}
	return dealt;
}

static void share_graphs(struct panel_layout *layout, int room)
{
	int targets[SECTIONS] = { 0 };

	layout->unused -= room;
	/* Memory's graph comes first, and it is the first of the right half. */
	for (int right = 1; right >= 0; right--)
		for (int i = 0; i < SECTIONS; i++) {
			if (!layout->rows[i] || !sections[i]->graph || sections[i]->right != right)
				continue;
			layout->graph[i] = int_min(GRAPH_HEIGHT, room);
			room -= layout->graph[i];
			targets[i] = 3 * GRAPH_HEIGHT;
		}
	layout->unused += room - deal_rows(layout->graph, targets, room);
}

struct panel_layout layout_share(struct panel panel, struct place_range sockets,
				 unsigned int chosen, int height)
{
	struct panel_layout layout = { .unused = height };
	int targets[LEVELS][SECTIONS] = { 0 };

	for (int i = 0; i < SECTIONS; i++) {
		struct demand most = { 0 };
		int least;

		if (!(chosen >> i & 1))
			continue;
		FOR_EACH_PLACE(socket, sockets) {
			struct demand own;

			panel.socket = socket;
			own = sections[i]->measure(&panel);
			for (int level = 0; level < LEVELS; level++)
				most.rows[level] = int_max(most.rows[level], own.rows[level]);
		}
		if (most.rows[LEVEL_LEAST] == 0)
			continue;
		least = most.rows[LEVEL_LEAST] + !sections[i]->squeezes;
		/* Nothing else may use these rows, as a taller screen would take them back. */
		if (least > layout.unused) {
			layout.unused = 0;
			return layout;
		}
		layout.rows[i] = least;
		layout.unused -= least;
		for (int level = 0; level < LEVELS; level++)
			targets[level][i] = most.rows[level] + 1;
	}
	for (int level = 0; level < LEVELS; level++)
		layout.unused -= deal_rows(layout.rows, targets[level], layout.unused);
	share_graphs(&layout, int_min(layout.unused, panel.context->height * 2 / 5));
	return layout;
}

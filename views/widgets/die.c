/* Draws a socket's slices at their positions on the die. */
#include "views/widgets/die.h"

enum { NUMBER_WIDTH = 3, WIDEST_PITCH = 20, TALL_PITCH = 3 };

static const struct place *slice_on(const struct machine *machine, const struct place *socket,
				    const struct tile *tile)
{
	if (tile->socket != socket->number)
		return NULL;
	FOR_EACH_PLACE(slice, places_in(machine, socket, PLACE_CHA))
		if (slice->number == tile->slice)
			return slice;
	return NULL;
}

static const struct tile *tile_of(const struct machine *machine, const struct place *slice)
{
	for (size_t i = 0; i < machine->tile_count; i++)
		if (machine->tiles[i].socket == slice->socket->number &&
		    machine->tiles[i].slice == slice->number)
			return &machine->tiles[i];
	return NULL;
}

bool die_is_known(const struct machine *machine, struct place_range sockets)
{
	FOR_EACH_PLACE(socket, sockets)
		FOR_EACH_PLACE(slice, places_in(machine, socket, PLACE_CHA))
			if (!tile_of(machine, slice))
				return false;
	return machine->tile_count > 0;
}

struct heat_grid die_fit(const struct machine *machine, int width, int height)
{
	struct heat_grid grid = { .columns = 1, .rows = 1 };

	for (size_t i = 0; i < machine->tile_count; i++) {
		grid.columns = int_max(grid.columns, machine->tiles[i].column + 1);
		grid.rows = int_max(grid.rows, machine->tiles[i].row + 1);
	}
	grid.count = grid.columns * grid.rows;
	grid.pitch_x = int_clamp((width + 1) / grid.columns, 1, WIDEST_PITCH);
	grid.pitch_y = int_clamp((height + 1) / grid.rows, 1, TALL_PITCH);
	grid.height = grid.rows * grid.pitch_y - (grid.pitch_y > 1);
	return grid;
}

void draw_die(struct canvas canvas, const struct view_context *context,
	      const struct distribution *dist, const struct heat_grid *grid,
	      const struct place *selected)
{
	int left = int_max(canvas.width + 1 - grid->columns * grid->pitch_x, 0) / 2;

	for (size_t i = 0; dist->places.count > 0 && i < context->machine->tile_count; i++) {
		const struct tile *tile = &context->machine->tiles[i];
		const struct place *socket = dist->places.first->socket;
		const struct place *slice = slice_on(context->machine, socket, tile);
		const char *what = tile->slice == TILE_MEMORY ? "memory" : "off";
		struct canvas cell = canvas_part(
			canvas, left + tile->column * grid->pitch_x, tile->row * grid->pitch_y,
			int_max(grid->pitch_x - 1, 1), int_max(grid->pitch_y - 1, 1));

		if (tile->socket != socket->number)
			continue;
		/* A one-row tile has no room for its name, so its number goes beside it. */
		if (cell.height == 1 && cell.width > 2 * NUMBER_WIDTH) {
			struct canvas label = canvas_take_left(&cell, NUMBER_WIDTH);

			if (slice)
				canvas_printf(label, 0, 0, ROLE_LABEL, "%2d", slice->number);
		}
		if (slice)
			draw_tile(cell, context, dist, slice, selected);
		else
			canvas_text(cell, int_max((cell.width - text_width(what) + 1) / 2, 0),
				    cell.height / 2,
				    tile->slice == TILE_MEMORY ? ROLE_LABEL : ROLE_TRACK, what);
	}
}

const struct place *die_beside(const struct machine *machine, const struct place *slice, int step)
{
	const struct tile *from = tile_of(machine, slice);
	const struct place *nearest = slice;
	int least = DIE_SIDE_LIMIT;

	for (size_t i = 0; i < machine->tile_count; i++) {
		const struct tile *tile = &machine->tiles[i];
		const struct place *other = slice_on(machine, slice->socket, tile);
		int distance = (tile->column - from->column) * step;

		if (other && tile->row == from->row && distance > 0 && distance < least) {
			nearest = other;
			least = distance;
		}
	}
	return nearest;
}

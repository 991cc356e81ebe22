/* This file lays out and draws heatmaps. */
#include "views/draw/heat.h"

#include <math.h>

/* These are in cells. A pitch is the distance from one tile to the next. */
enum { MARGIN = 4, MIN_VALUE_WIDTH = 3, VALUE_PITCH = 6, GAP_PITCH = 3 };
enum { WIDEST_PITCH = 24, TALLEST_PITCH = 4 };

static const char *const shades[] = { "░", "▒", "▓", "█" };

struct heat_grid heat_fit(int count, int width, int height)
{
	static const int choices[] = { 10, 20, 30, 40, 60, 100, 200 };
	struct heat_grid grid = { .count = count, .pitch_y = 1 };
	int room = width - MARGIN;

	for (size_t i = 0; i < ARRAY_SIZE(choices) && (i == 0 || choices[i] <= room); i++) {
		grid.columns = choices[i];
		grid.rows = int_groups(int_max(count, 1), grid.columns);
		if (grid.rows <= int_max(height, 1))
			break;
	}
	grid.pitch_x = int_clamp((room + 1) / grid.columns, 1, WIDEST_PITCH);
	if (grid.pitch_x < GAP_PITCH)
		grid.pitch_x = int_max(room / grid.columns, 1);
	if (heat_has_values(&grid))
		grid.pitch_y = int_clamp((height + 1) / grid.rows, 1, TALLEST_PITCH);
	grid.height = grid.rows * grid.pitch_y - (grid.pitch_y > 1);
	/* Tall tiles show their own names, so they need no column numbers. */
	grid.ruler = heat_has_values(&grid) && grid.pitch_y <= 2 && grid.height < height;
	grid.height += grid.ruler;
	return grid;
}

bool heat_has_values(const struct heat_grid *grid)
{
	return grid->pitch_x >= VALUE_PITCH;
}

struct canvas heat_place(struct canvas canvas, const struct heat_grid *grid, int index)
{
	return canvas_part(canvas, MARGIN + index % grid->columns * grid->pitch_x,
			   grid->ruler + index / grid->columns * grid->pitch_y,
			   grid->pitch_x - (grid->pitch_x >= GAP_PITCH),
			   grid->pitch_y - (grid->pitch_y > 1));
}

void draw_heat_ruler(struct canvas canvas, const struct heat_grid *grid)
{
	for (int i = 0; grid->ruler && i < int_min(grid->columns, grid->count); i++)
		canvas_printf(canvas, MARGIN + i * grid->pitch_x + (grid->pitch_x - 3) / 2, 0,
			      ROLE_LABEL, "+%d", i);
}

void draw_heat_label(struct canvas canvas, const struct heat_grid *grid, int index, int number)
{
	if (index % grid->columns == 0)
		canvas_printf(canvas, 0, grid->ruler + index / grid->columns * grid->pitch_y,
			      ROLE_LABEL, "%3d", number);
}

static void add_swatch(struct line *line, const struct surface *surface, int level)
{
	line_add(line, ROLE_HEAT + level,
		 surface->fills ? " " : shades[level * ARRAY_SIZE(shades) / HEAT_LEVELS]);
}

static struct cell tile_ground(const struct surface *surface, const struct heat_tile *tile)
{
	struct line swatch = { 0 };

	if (tile->lit)
		return (struct cell){ '*', ROLE_ALERT | STYLE_BOLD | STYLE_REVERSE };
	if (isnan(tile->share))
		return (struct cell){ ' ', ROLE_LABEL };
	if (tile->share <= 0)
		return (struct cell){ U'·', ROLE_TRACK };
	add_swatch(&swatch, surface, (int)fmin(tile->share * HEAT_LEVELS, HEAT_LEVELS - 1));
	return swatch.cells[0];
}

static void draw_centred(struct canvas canvas, int y, unsigned int style, struct line *line)
{
	for (int i = 0; i < line->width; i++)
		line->cells[i].style = style;
	canvas_line(canvas, int_max((canvas.width - line->width + 1) / 2, 0), y, line);
}

/* Returns true if the tile is marked and its text does not already start with a finding's ▲. */
static bool needs_mark(const struct heat_tile *tile)
{
	return tile->marked && !(tile->value->width > 0 && tile->value->cells[0].glyph == U'▲');
}

static void draw_tile_value(struct canvas canvas, const struct heat_tile *tile, unsigned int style)
{
	bool roomy = tile->value->width + needs_mark(tile) + 2 <= canvas.width;
	struct line line = { 0 };

	line_add(&line, style, !roomy ? "" : tile->selected ? "[" : " ");
	line_add(&line, style, needs_mark(tile) ? "▲" : "");
	line_join(&line, tile->value);
	line_add(&line, style, !roomy ? "" : tile->selected ? "]" : " ");
	if (tile->marked || tile->selected)
		style |= STYLE_BOLD;
	draw_centred(canvas, canvas.height / 2, style | (tile->selected ? STYLE_REVERSE : 0),
		     &line);
}

bool heat_tile_has_value(struct canvas canvas)
{
	return canvas.width >= MIN_VALUE_WIDTH;
}

void draw_heat_tile(struct canvas canvas, const struct heat_tile *tile)
{
	struct cell ground = tile_ground(canvas.surface, tile);
	unsigned int style = ground.glyph == ' ' ? ground.style : ROLE_TEXT;
	struct line name = { 0 };

	canvas_fill(canvas, ground.style, ground.glyph);
	if (canvas.height > 1) {
		line_add(&name, style, tile->name);
		draw_centred(canvas, 0, style, &name);
	}
	if (heat_tile_has_value(canvas) && tile->value->width + needs_mark(tile) <= canvas.width) {
		draw_tile_value(canvas, tile, style);
		return;
	}
	if (isnan(tile->share))
		canvas_put(canvas, 0, 0, ROLE_TRACK, '-');
	if (tile->selected)
		canvas_put(canvas, 0, 0, style | STYLE_REVERSE, '>');
	if (tile->marked && (canvas.width > 1 || !tile->selected))
		canvas_put(canvas, canvas.width - 1, 0, style | STYLE_BOLD, U'▲');
}

void draw_heat_chip(struct canvas canvas, const struct heat_tile *tile)
{
	struct cell ground = tile_ground(canvas.surface, tile);

	if (isnan(tile->share))
		ground = (struct cell){ '-', ROLE_TRACK };
	else if (ground.glyph == ' ')
		ground = (struct cell){ canvas.width > 1 ? U'▆' : U'■',
					ground.style - ROLE_HEAT + ROLE_HEAT_INK };
	canvas_fill(canvas, ground.style, ground.glyph);
	if (tile->marked)
		canvas_put(canvas, canvas.width - 1, 0, ROLE_ALERT, U'▲');
}

void line_heat_ramp(struct line *line, const struct surface *surface)
{
	for (int i = 0; i < 2 * HEAT_LEVELS; i++)
		add_swatch(line, surface, i / 2);
}

#include "views/draw/canvas.h"

#include <locale.h>

#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "views/draw/frame.h"
#include "views/draw/heat.h"
#include "views/draw/meter.h"

struct sheet {
	struct surface surface;
	struct text text;
};

static int sheet_setup(void **state)
{
	*state = xcalloc(1, sizeof(struct sheet));
	return setlocale(LC_CTYPE, "C.UTF-8") ? 0 : -1;
}

static int sheet_teardown(void **state)
{
	struct sheet *sheet = *state;

	surface_clear(&sheet->surface);
	text_clear(&sheet->text);
	free(sheet);
	return 0;
}

static struct canvas blank(struct sheet *sheet, int width, int height)
{
	surface_resize(&sheet->surface, width, height);
	return surface_begin(&sheet->surface);
}

static const char *drawn(struct sheet *sheet)
{
	return surface_text(&sheet->surface, 0, sheet->surface.height, &sheet->text);
}

static void outside_text_stays_text(void **state)
{
	canvas_text(blank(*state, 20, 1), 0, 0, ROLE_TEXT,
		    "a\033[2J\r\n\tb\x7f\xff\xc0\xaf\xc2\x9bz");
	assert_string_equal(drawn(*state), "a[2Jb?????z\n");
}

static void wide_characters_take_two_cells_and_are_never_split(void **state)
{
	struct canvas canvas = blank(*state, 6, 3);

	assert_int_equal(text_width("a漢e\xcc\x81"), 4);
	canvas_text(canvas, 0, 0, ROLE_TEXT, "漢字漢字");
	canvas_text(canvas, -1, 1, ROLE_TEXT, "漢字");
	canvas_text(canvas, 0, 2, ROLE_TEXT, "漢字");
	canvas_put(canvas, 1, 2, ROLE_TEXT, 'x');
	assert_string_equal(drawn(*state), "漢字 …\n 字\n x字\n");
}

static void ascii_keeps_every_width(void **state)
{
	struct sheet *sheet = *state;

	sheet->surface.ascii = true;
	canvas_text(blank(sheet, 20, 1), 0, 0, ROLE_TEXT, "╭─│■□·▲ é漢.");
	assert_string_equal(drawn(sheet), "+-|#=.! ???.\n");
}

static void parts_clip_and_scroll(void **state)
{
	struct canvas window = canvas_part(blank(*state, 6, 4), 1, 1, 4, 2);
	struct canvas tall = canvas_part(window, 0, -2, 4, 9);

	for (int y = 0; y < 9; y++)
		canvas_printf(tall, 0, y, ROLE_TEXT, "%d....", y);
	assert_string_equal(drawn(*state), "\n 2..…\n 3..…\n\n");
}

static void the_last_hit_wins(void **state)
{
	struct canvas canvas = blank(*state, 6, 2);

	canvas_hit(canvas_row(canvas, 1), ACTION_SELECT, 1);
	canvas_hit(canvas_take_right(&canvas, 2), ACTION_SELECT, 2);
	assert_int_equal(surface_hit(canvas.surface, 3, 1).argument, 1);
	assert_int_equal(surface_hit(canvas.surface, 4, 1).argument, 2);
	assert_int_equal(surface_hit(canvas.surface, 3, 0).action, ACTION_NONE);
}

static void a_frame_drops_whole_items_of_its_note(void **state)
{
	struct line title = { 0 };
	struct line note = { 0 };

	line_add(&title, ROLE_TEXT, "one");
	line_add(&note, ROLE_TEXT, "2 W · 30 GHz");
	draw_wrapped(draw_frame(blank(*state, 16, 5), &title, &note), ROLE_TEXT,
		     "a few words, unbreakablylong");
	assert_string_equal(drawn(*state), "╭─ one ── 2 W ─╮\n"
					   "│ a few words, │\n"
					   "│ unbreakablyl │\n"
					   "│ ong          │\n"
					   "╰──────────────╯\n");
	assert_int_equal(wrapped_height(80, "a\n\nb"), 3);
}

static void meters_tell_zero_from_not_measured(void **state)
{
	struct canvas canvas = blank(*state, 10, 7);
	const struct meter_part parts[] = { { value_of(30), ROLE_READ, U'■' },
					    { value_of(20), ROLE_WRITE, U'□' } };

	draw_bar(canvas_row(canvas, 0), ROLE_METER, value_of(0), 100);
	draw_bar(canvas_row(canvas, 1), ROLE_METER, value_of(0.01), 100);
	draw_bar(canvas_row(canvas, 2), ROLE_METER, value_of(35), 100);
	draw_bar(canvas_row(canvas, 3), ROLE_METER, value_of(900), 100);
	draw_bar(canvas_row(canvas, 4), ROLE_METER, value_none(VALUE_UNAVAILABLE, 0), 100);
	draw_bar(canvas_row(canvas, 5), ROLE_METER, value_none(VALUE_OFF, 0), 100);
	draw_meter(canvas_row(canvas, 6), parts, 2, 100);
	assert_string_equal(drawn(*state),
			    "··········\n▪·········\n■■■▪······\n■■■■■■■■■■\n\n\n■■■□□·····\n");
}

static void graphs_fit_their_width_and_leave_gaps(void **state)
{
	const float points[] = { 0, 1, NAN, 8, 12, 99 };
	struct graph graph = { .points = points, .count = 6, .top = 16 };

	draw_graph(blank(*state, 3, 2), &graph);
	assert_string_equal(drawn(*state), "  █\n▁██\n");
	draw_graph(blank(*state, 12, 2), &graph);
	assert_string_equal(drawn(*state), "        ▄▄██\n··▁▁  ██████\n");
	assert_near(graph_mean(&graph), 24, 1e-9);
	graph.seconds = (const float[]){ 2, 2, 9, 2, 3, 1 };
	assert_near(graph_mean(&graph), 15.3, 1e-9);
}

/* Of 32 eighths, 22 are reads and 10 are writes, so the two meet in the second row. */
static void stacked_graphs_split_a_cell_between_reads_and_writes(void **state)
{
	struct canvas canvas = blank(*state, 1, 4);
	const struct cell *cells = canvas.surface->cells;

	canvas.surface->colored = true;
	draw_graph(canvas, &(struct graph){ (const float[]){ 68 }, (const float[]){ 32 },
					    .count = 1, .top = 100 });
	assert_string_equal(drawn(*state), "█\n▆\n█\n█\n");
	assert_int_equal(cells[0].style, ROLE_WRITE_AREA);
	assert_int_equal(cells[1].style, ROLE_READ_ON_WRITE);
	assert_int_equal(cells[2].style, ROLE_READ_AREA);
}

static void scales_rise_at_once_and_fall_slowly(void **state)
{
	struct scale scale = { 0 };

	(void)state;
	assert_near(scale_above(0.3), 0.5, 1e-12);
	assert_near(scale_above(200), 200, 0);
	assert_near(scale_above(501), 1000, 0);
	scale_follow(&scale, 130, 1);
	assert_near(scale.top, 200, 0);
	scale_follow(&scale, 3, 10);
	assert_near(scale.top, 200, 0);
	scale_follow(&scale, 3, 11);
	assert_near(scale.top, 5, 0);
}

static void every_tile_has_a_place_of_its_own(void **state)
{
	for (int count = 1; count <= 256; count += 17) {
		for (int width = 20; width <= 250; width += 23) {
			struct heat_grid grid = heat_fit(count, width, 6);
			struct canvas canvas = blank(*state, width, grid.height);

			for (int i = 0; i < count; i++)
				canvas_hit(heat_place(canvas, &grid, i), ACTION_SELECT, i);
			for (int i = 0; i < count; i++) {
				struct canvas tile = heat_place(canvas, &grid, i);

				assert_true(tile.x + tile.width <= width);
				assert_int_equal(
					surface_hit(canvas.surface, tile.x, tile.y).argument, i);
			}
		}
	}
}

#define sheet_test(test) cmocka_unit_test_setup_teardown(test, sheet_setup, sheet_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		sheet_test(outside_text_stays_text),
		sheet_test(wide_characters_take_two_cells_and_are_never_split),
		sheet_test(ascii_keeps_every_width),
		sheet_test(parts_clip_and_scroll),
		sheet_test(the_last_hit_wins),
		sheet_test(a_frame_drops_whole_items_of_its_note),
		sheet_test(meters_tell_zero_from_not_measured),
		sheet_test(stacked_graphs_split_a_cell_between_reads_and_writes),
		sheet_test(graphs_fit_their_width_and_leave_gaps),
		sheet_test(scales_rise_at_once_and_fall_slowly),
		sheet_test(every_tile_has_a_place_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

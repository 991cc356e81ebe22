/* These tests check what the Overview shows at each size, on simulated servers. */
#include <stdio.h>

#include "backend/procs/process_table.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "views/draw/canvas.h"

static struct screen *visit(const char *spec, int width, int height)
{
	struct screen *screen = screen_new(spec, width, height);

	screen->ui->surface.fills = screen->ui->surface.colored = true;
	screen_wait(screen, 5);
	return screen;
}

static int count_text(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

/* Counts the cells that have a heatmap's colour, in the row after the one that holds `title`. */
static int coloured_cells_below(struct screen *screen, const char *title)
{
	const struct surface *surface = &screen->ui->surface;
	const char *text = screen_text(screen);
	const char *end = strstr(text, title);
	int count = 0;
	int y = 1;

	assert_non_null(end);
	for (; text < end; text++)
		y += *text == '\n';
	for (int x = 0; x < surface->width; x++) {
		unsigned int role = surface->cells[y * surface->width + x].style & STYLE_ROLE;

		count += (role >= ROLE_HEAT && role < THEME_ROLES) || role >= ROLE_HEAT_INK;
	}
	return count;
}

static void a_small_screen_has_processes_and_coloured_cells(void **state)
{
	static const char *const specs[] = { "icx:cha-hot-slice", "gnr-480:cha-hot-slice" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct screen *screen = visit(specs[i], 80, 24);

		assert_contains(screen_row(screen, "mysqld"), "96.0 GB");
		assert_shows(screen, "▲cha");
		assert_true(coloured_cells_below(screen, "busy") >= 32);
		assert_true(coloured_cells_below(screen, "CHA requests") >= 32);
		screen_free(screen);
	}
}

static void the_process_list_opens_procs_and_takes_no_counters(void **state)
{
	struct screen *screen = visit("icx:healthy", 100, 30);

	(void)state;
	screen_keys(screen, "7");
	screen_wait(screen, 2);
	assert_true(ui_context(screen->ui).processes->descriptors > 0);
	screen_keys(screen, "1");
	assert_shows(screen, "mysqld");
	assert_true(ui_context(screen->ui).processes->busiest);
	assert_int_equal(ui_context(screen->ui).processes->descriptors, 0);
	screen_click(screen, "mysqld");
	screen_keys(screen, "Enter");
	assert_shows(screen, "[7 Procs]");
	assert_false(ui_context(screen->ui).processes->busiest);
	screen_keys(screen, "1 p");
	assert_shows(screen, "as they were at");
	screen_free(screen);
}

static void channels_are_folded_until_one_stands_out(void **state)
{
	struct screen *even = visit("icx:healthy", 120, 40);
	struct screen *uneven = visit("icx:mem-imbalance", 120, 40);

	(void)state;
	assert_int_equal(count_text(screen_text(even), "8 channels"), 2);
	assert_int_equal(count_text(screen_text(even), "all 3"), 2);
	assert_hides(even, "│ imc");
	assert_contains(screen_row(uneven, "│ imc"), "▲");
	assert_shows(uneven, "7 others");
	screen_keys(even, "Enter");
	assert_int_equal(count_text(screen_text(even), "│ imc"), 8);
	screen_free(even);
	screen_free(uneven);
}

static void the_table_marks_only_the_saturated_sockets(void **state)
{
	struct screen *screen = visit("spr-1024:mem-saturated", 80, 24);

	(void)state;
	assert_shows(screen, "socket2 ▲");
	assert_hides(screen, "socket3 ▲");
	assert_shows(screen, "java");
	screen_free(screen);
}

/* Each marks one kind of row by any of its words. No size may lack one that a smaller size has. */
static const char *const facts[] = {
	"IPC",	"CPUs",	 "requests", "latency",	  "read",  "remote", "channels,others,imc",
	"eth0", "eth1",	 "nvme",     "IOTLB",	  "Links", "ago",    "mysql",
	"java", "envoy", "python3",  "memcached", "zstd"
};

static unsigned int facts_at(struct screen *screen, int width, int height)
{
	unsigned int shown = 0;
	const char *text;
	char word[32];
	int graph_rows = 0;

	screen_resize(screen, width, height);
	text = screen_text(screen);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		for (const char *words = facts[i]; next_word(&words, word, sizeof(word));)
			shown |= (strstr(text, word) ? 1U : 0) << i;
	/* A graph's axis is in the thirteenth column of the left panel. */
	for (int y = 0; y < height; y++) {
		uint32_t glyph = screen->ui->surface.cells[y * width + 12].glyph;

		graph_rows += glyph == U'│' || glyph == U'┤' || glyph == U'└';
	}
	assert_true(2 * graph_rows < height);
	return shown;
}

static void a_larger_terminal_only_adds(void **state)
{
	static const char *const specs[] = { "icx:mem-imbalance", "gnr-480:iotlb-misses",
					     "spr-1024:healthy" };
	static const int widths[] = { 80, 92, 100, 120, 160, 200 };

	(void)state;
	for (size_t s = 0; s < ARRAY_SIZE(specs); s++) {
		struct screen *screen = visit(specs[s], 80, 24);
		unsigned int shorter[ARRAY_SIZE(widths)] = { 0 };

		for (int height = 24; height <= 70; height++) {
			unsigned int narrower = 0;

			for (size_t w = 0; w < ARRAY_SIZE(widths); w++) {
				unsigned int shown = facts_at(screen, widths[w], height);
				unsigned int lost = (shorter[w] | narrower) & ~shown;

				if (lost)
					fail_msg("%s loses '%s' at %dx%d", specs[s],
						 facts[__builtin_ctz(lost)], widths[w], height);
				shorter[w] = narrower = shown;
			}
		}
		assert_shows(screen, "ago");
		screen_free(screen);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_small_screen_has_processes_and_coloured_cells),
		cmocka_unit_test(the_process_list_opens_procs_and_takes_no_counters),
		cmocka_unit_test(channels_are_folded_until_one_stands_out),
		cmocka_unit_test(the_table_marks_only_the_saturated_sockets),
		cmocka_unit_test(a_larger_terminal_only_adds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

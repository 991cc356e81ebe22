/* These tests check the CHA screen's die map and its probe for a cache line's slice. */
#include "tests/support/screen.h"
#include "tests/support/test.h"

#include "backend/sim/cha_probe.h"

static struct screen *cha_screen(const char *spec)
{
	struct screen *screen = screen_new(spec, 80, 24);

	screen_keys(screen, "2");
	screen_wait(screen, 2);
	return screen;
}

static void assert_selects(struct screen *screen, const char *keys, const char *place)
{
	screen_keys(screen, keys);
	assert_string_equal(ui_focus(screen->ui).place->name, place);
}

static void skylake_is_drawn_and_walked_as_its_die(void **state)
{
	struct screen *screen = cha_screen("skx");

	(void)state;
	screen_keys(screen, "d");
	assert_shows(screen, "28 slices on the die");
	assert_contains(screen_row(screen, "memory"), " 5 ");
	assert_selects(screen, "Home Right", "socket0/cha4");
	assert_selects(screen, "Down Left", "socket0/cha5"); /* a memory controller lies there */
	assert_selects(screen, "Down Left", "socket0/cha1");
	for (int width = 1; width < 200; width += 7) {
		screen_resize(screen, width, 1 + width / 3);
		screen_text(screen);
	}
	screen_keys(screen, "d");
	assert_hides(screen, "on the die");
	screen_free(screen);
}

static void other_dies_stay_in_slice_order_and_say_so(void **state)
{
	struct screen *screen = cha_screen("icx");

	(void)state;
	screen_keys(screen, "d");
	assert_shows(screen, "Tiles stay in slice order");
	assert_hides(screen, "on the die");
	screen_free(screen);
}

static void a_probe_stops_the_counters_and_lights_the_owner(void **state)
{
	struct screen *screen = cha_screen("icx");
	struct sim_socket socket;
	uint64_t address;
	char *owner;

	(void)state;
	screen_keys(screen, "End P");
	assert_int_equal(screen->ui->session.monitor->metrics.count, 0);
	assert_true(probing_fd(screen->ui) >= 0);
	probing_finish(screen->ui);
	assert_true(screen->ui->session.monitor->metrics.count > 0);
	screen_wait(screen, 2);

	sim_socket_init(&socket, 40, 12, 40); /* as the demo does */
	address = strtoull(strstr(screen_row(screen, "Physical address"), "0x"), NULL, 16);
	owner = xasprintf("socket1/cha%d", cha_hash_slice(&socket.hash, address));
	assert_contains(screen_row(screen, "belongs to"), owner);
	assert_shows(screen, "*[");
	assert_selects(screen, "a", owner);
	assert_hides(screen, "*[");

	screen_keys(screen, "P"); /* and quit while it runs */
	free(owner);
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(skylake_is_drawn_and_walked_as_its_die),
		cmocka_unit_test(other_dies_stay_in_slice_order_and_say_so),
		cmocka_unit_test(a_probe_stops_the_counters_and_lights_the_owner),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

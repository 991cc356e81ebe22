/* These tests compare whole screens with the files in screens/. */
#include <stdio.h>

#include "tests/support/screen.h"
#include "tests/support/test.h"

static const struct {
	const char *name;
	const char *keys;
} visits[] = {
	{ "overview", "" },   { "socket", "Right Enter" }, { "cha", "Esc 2" },
	{ "slice", "Enter" }, { "memory", "3" },	   { "channel", "Down Enter" },
	{ "io", "4" },	      { "stack", "Down Enter" },   { "topdown", "5" },
};

static void tour(struct screen *screen, const char *machine, const char *names)
{
	const struct surface *surface = &screen->ui->surface;
	char name[80];

	for (size_t i = 0; i < ARRAY_SIZE(visits); i++) {
		screen_keys(screen, visits[i].keys);
		if (names && !has_word(names, visits[i].name))
			continue;
		screen_wait(screen, 4);
		snprintf(name, sizeof(name), "%s-%dx%d-%s", machine, surface->width,
			 surface->height, visits[i].name);
		screen_expect(screen, name);
	}
	screen_free(screen);
}

static void two_sockets_on_a_small_screen(void **state)
{
	(void)state;
	tour(screen_new("icx:cha-hot-slice", 80, 24), "icx", NULL);
}

static void two_sockets_on_larger_screens(void **state)
{
	(void)state;
	tour(screen_new("icx:iotlb-misses", 120, 36), "icx", "overview io");
	tour(screen_new("icx:mem-imbalance", 250, 70), "icx", "memory");
}

static void large_machines_in_ascii(void **state)
{
	struct screen *wide = screen_new("gnr-480:cha-hot-slice", 80, 24);
	struct screen *many = screen_new("spr-1024:healthy", 80, 24);

	(void)state;
	wide->ui->surface.ascii = true;
	many->ui->surface.ascii = true;
	tour(wide, "gnr", "cha");
	tour(many, "spr", "overview topdown");
}

static struct screen *bare_screen(void)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct machine *machine = simulated->machine;

	for (size_t i = 0; i < machine->family_count; i++)
		if (strcmp(machine->families[i].name, "software") != 0)
			machine->families[i].name[0] = '-';
	return screen_on(simulated, NULL, 80, 24);
}

static void a_machine_with_no_counters(void **state)
{
	(void)state;
	tour(bare_screen(), "bare", "overview cha memory io");
}

static void a_fallback_screen_has_none_of_the_views_keys(void **state)
{
	struct screen *screen = bare_screen();

	(void)state;
	screen_keys(screen, "2");
	assert_hides(screen, "F6 Hottest");
	screen_keys(screen, "5");
	assert_hides(screen, "Space Fold");
	screen_keys(screen, "/");
	assert_shows(screen, "This screen has no search.");
	screen_keys(screen, "3");
	assert_shows(screen, "F6 Sort");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_sockets_on_a_small_screen),
		cmocka_unit_test(two_sockets_on_larger_screens),
		cmocka_unit_test(large_machines_in_ascii),
		cmocka_unit_test(a_machine_with_no_counters),
		cmocka_unit_test(a_fallback_screen_has_none_of_the_views_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

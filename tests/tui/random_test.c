/* These tests send seeded random keys, clicks, resizes and hotplug events to the screen. */
#include "tests/support/monkey.h"
#include "tests/support/test.h"

static void run(const char *spec, unsigned int seed, int steps)
{
	struct screen *screen = screen_new(spec, 80, 24);

	for (int step = 0; step < steps; step++)
		monkey_step(screen, &seed);
	assert_true(screen->ui->intervals > (uint64_t)steps / 100);
	screen_free(screen);
}

static void two_sockets_survive(void **state)
{
	(void)state;
	run("icx", 1, 1000);
	run("snb", 2, 500);
}

static void eight_sockets_survive(void **state)
{
	(void)state;
	run("spr-1024", 3, 150);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_sockets_survive),
		cmocka_unit_test(eight_sockets_survive),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* These tests check memory by node and by kind, DIMM errors and throttling, as screens show them.
 */
#include "tests/support/screen.h"
#include "tests/support/test.h"

static struct screen *visit(const char *spec, const char *keys)
{
	struct screen *screen = screen_new(spec, 120, 50);

	screen_keys(screen, keys);
	screen_wait(screen, 5);
	return screen;
}

static void a_machine_with_only_ddr_shows_no_other_panel(void **state)
{
	struct screen *screen = visit("spr:healthy", "3");

	(void)state;
	assert_hides(screen, "other than DDR");
	assert_hides(screen, "EDAC");
	assert_hides(screen, "calibrate");
	screen_free(screen);
}

static void hbm_stands_beside_ddr(void **state)
{
	struct screen *screen = visit("max:healthy", "1");

	(void)state;
	assert_contains(screen_row(screen, "HBM "), "■");
	screen_keys(screen, "3");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, "HBM "), "socket0");
	assert_hides(screen, "CXL");
	screen_free(screen);
}

static void one_full_node_is_a_finding(void **state)
{
	struct screen *screen = visit("cxl:node-saturated", "3");

	(void)state;
	assert_shows(screen, "node0 is at");
	assert_hides(screen, "median channel");
	assert_contains(screen_row(screen, "CXL "), "socket0");
	screen_free(screen);
}

/* Emerald Rapids has a table, so this removes the channels' nodes from its description. */
static void unknown_nodes_point_to_calibrate(void **state)
{
	struct screen *screen = visit("emr:healthy", "3");
	struct machine *machine = screen->simulated->machine;

	(void)state;
	assert_hides(screen, "calibrate");
	machine->kinds_in_nodes &= ~KIND(PLACE_IMC);
	assert_shows(screen, "uncoretop calibrate");
	screen_free(screen);
}

static void only_the_failing_dimm_is_listed(void **state)
{
	struct screen *screen = visit("icx:mem-errors", "3");

	(void)state;
	assert_contains(screen_row(screen, "  socket0/CPU0_DIMM"), "40.0 /s");
	assert_hides(screen, "CPU1_DIMM");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_machine_with_only_ddr_shows_no_other_panel),
		cmocka_unit_test(hbm_stands_beside_ddr),
		cmocka_unit_test(one_full_node_is_a_finding),
		cmocka_unit_test(unknown_nodes_point_to_calibrate),
		cmocka_unit_test(only_the_failing_dimm_is_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

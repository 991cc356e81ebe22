/* These tests check the Cores and Links screens. */
#include <stdio.h>

#include "tests/support/screen.h"
#include "tests/support/test.h"

#define TO_TRAFFIC "6 F8 F8 F8 F8 F8 F8 F8 F8"

static struct screen *visit(const char *spec, int width, int height, const char *keys)
{
	struct screen *screen = screen_new(spec, width, height);

	screen_keys(screen, keys);
	screen_wait(screen, 4);
	return screen;
}

static void screens_are_as_expected(void **state)
{
	static const struct {
		const char *spec;
		int width;
		int height;
		const char *keys;
		const char *name;
	} cases[] = {
		{ "icx:smt-headroom", 80, 24, "6", "icx-80x24-cores" },
		{ "gnr-480:healthy", 80, 24, "6 F5 F6 End", "gnr-80x24-cores" },
		{ "skx:healthy", 120, 36, TO_TRAFFIC, "skx-120x36-traffic" },
		{ "icx:upi-saturated", 80, 24, "8", "icx-80x24-links" },
		{ "gnr-480:healthy", 120, 36, "8 Down", "gnr-120x36-links" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct screen *screen =
			visit(cases[i].spec, cases[i].width, cases[i].height, cases[i].keys);

		screen_expect(screen, cases[i].name);
		screen_free(screen);
	}
}

/* With one busy thread on every core, top says half and the cores say full. */
static void core_activity_is_shown_beside_cpu_busy(void **state)
{
	struct screen *screen = visit("icx:smt-headroom", 80, 24, "6");
	int busy, active, both;

	(void)state;
	assert_int_equal(sscanf(strstr(screen_row(screen, "core3 "), "3,83") + 4,
				"%*[^0-9]%d%%%*[^0-9]%d%%%*[^0-9]%d%%", &busy, &active, &both),
			 3);
	assert_in_range(busy, 42, 55);
	assert_in_range(active, 85, 100);
	assert_in_range(both, 0, 10);
	screen_free(screen);
}

static void only_the_visible_page_is_counted(void **state)
{
	struct screen *screen = visit("icx:healthy", 120, 36, "6");
	struct model *model = ui_context(screen->ui).model;
	const struct metric *traffic = catalog_metric(model_catalog(model), "core.l2.in");

	(void)state;
	assert_false(model_counts(model, traffic));
	screen_click(screen, "into L2");
	screen_wait(screen, 1);
	assert_true(model_counts(model, traffic));
	assert_shows(screen, "Traffic");
	screen_free(screen);
}

static void isolated_cpus_switch_the_memory_columns_to_fetched(void **state)
{
	struct simulated *simulated = simulated_new("skx:healthy");
	struct screen *screen;

	(void)state;
	simulated->machine->cpus[5].isolated = true;
	screen = screen_on(simulated, NULL, 80, 24);
	screen_keys(screen, TO_TRAFFIC);
	screen_wait(screen, 3);
	assert_shows(screen, "some CPUs are not counted");
	assert_contains(screen_row(screen, "core, CPUs"), "fetched");
	assert_null(strstr(screen_row(screen, "core, CPUs"), "read"));
	assert_null(strstr(screen_row(screen, "core3 "), "n/a"));
	screen_free(screen);
}

static void a_sum_without_isolated_cpus_says_so(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct screen *screen;

	(void)state;
	simulated->machine->cpus[5].isolated = true;
	screen = screen_on(simulated, NULL, 120, 40);
	screen_wait(screen, 2);
	assert_shows(screen, "without 1 isolated CPU ");
	screen_keys(screen, "5");
	screen_wait(screen, 2);
	assert_shows(screen, "without 1 isolated CPU ");
	assert_null(strstr(screen_row(screen, "Retiring"), "n/a"));
	screen_free(screen);
}

static void a_link_opens_on_its_history(void **state)
{
	struct screen *screen = visit("icx:healthy", 80, 24, "8 Down Down Enter");

	(void)state;
	assert_shows(screen, "socket0/upi1 · Transmit");
	screen_keys(screen, "Esc");
	assert_shows(screen, "NUMA nodes");
	screen_free(screen);
}

/* Its sockets have 512 GiB each, in two nodes. */
static void sub_numa_nodes_are_listed_under_their_socket(void **state)
{
	struct screen *screen = visit("emr:healthy", 80, 24, "8");

	(void)state;
	assert_contains(screen_row(screen, "node0"), "275 GB");
	assert_contains(screen_row(screen, "node1"), "%");
	screen_keys(screen, "End");
	assert_contains(screen_row(screen, "node2"), "275 GB");
	assert_contains(screen_row(screen, "node3"), "%");
	screen_free(screen);
}

/* The simulated Sapphire Rapids has four links per socket, of which the last leads nowhere. */
static void an_unconnected_link_is_not_listed(void **state)
{
	struct screen *screen = visit("spr:healthy", 80, 24, "8");

	(void)state;
	assert_contains(screen_text(screen), "upi2");
	assert_null(strstr(screen_text(screen), "upi3"));
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(screens_are_as_expected),
		cmocka_unit_test(core_activity_is_shown_beside_cpu_busy),
		cmocka_unit_test(only_the_visible_page_is_counted),
		cmocka_unit_test(isolated_cpus_switch_the_memory_columns_to_fetched),
		cmocka_unit_test(a_sum_without_isolated_cpus_says_so),
		cmocka_unit_test(a_link_opens_on_its_history),
		cmocka_unit_test(an_unconnected_link_is_not_listed),
		cmocka_unit_test(sub_numa_nodes_are_listed_under_their_socket),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

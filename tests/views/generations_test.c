/* These tests check the screens on generations whose counters differ from the default demo's. */
#include <stdlib.h>

#include "tests/support/screen.h"
#include "tests/support/test.h"

static struct screen *visit(const char *id, const char *scenario, const char *keys)
{
	char *spec = xasprintf("%s:%s", id, scenario);
	struct screen *screen = screen_new(spec, 80, 24);

	screen_keys(screen, keys);
	screen_wait(screen, 3);
	free(spec);
	return screen;
}

/* Returns the first number after `label` in the first row that holds it. */
static double number_after_label(struct screen *screen, const char *label)
{
	const char *rest = strstr(screen_row(screen, label), label) + strlen(label);

	return strtod(rest + strcspn(rest, "0123456789"), NULL);
}

static void ring_xeons_show_dma_per_socket_and_driver_counts_per_device(void **state)
{
	char id[8];

	(void)state;
	for (const char *ids = "snb bdx"; next_word(&ids, id, sizeof(id));) {
		struct screen *screen = visit(id, "healthy", "");

		assert_hides(screen, "n/a");
		assert_contains(screen_row(screen, "eth0"), "GB/s");
		screen_keys(screen, "4");
		screen_wait(screen, 3);
		assert_contains(screen_row(screen, "eth0"), "GB/s");
		assert_shows(screen, "DDIO read miss");
		assert_contains(screen_row(screen, " socket0 "), "GB/s");
		assert_hides(screen, "n/a");
		screen_free(screen);
	}
}

/* Up to Cascade Lake the top-down events are multiplexed, so each share needs room for a ~. */
static void the_overview_has_room_for_all_four_estimated_shares(void **state)
{
	struct screen *screen = visit("skx", "healthy", "");

	(void)state;
	screen_resize(screen, 80, 32);
	assert_null(strstr(screen_row(screen, "■ retire"), "…"));
	assert_true(number_after_label(screen, "□ back") > 10);
	screen_free(screen);
}

static void the_memory_stall_breakdown_opens_on_sandy_and_ivy_bridge(void **state)
{
	char id[8];

	(void)state;
	for (const char *ids = "snb ivb"; next_word(&ids, id, sizeof(id));) {
		struct screen *screen = visit(id, "mem-saturated", "5");

		screen_wait(screen, 4);
		assert_true(number_after_label(screen, "├ DRAM") > 30);
		assert_null(strstr(screen_row(screen, "├ L3"), "n/a"));
		screen_free(screen);
	}
}

/* The simulated walks find the nearest table cached seven times in ten. */
static void the_funnel_has_hits_beside_misses_whichever_is_counted(void **state)
{
	char id[8];

	(void)state;
	for (const char *ids = "skx gnr"; next_word(&ids, id, sizeof(id));) {
		struct screen *screen = visit(id, "iotlb-misses", "4 Enter");
		double walks = number_after_label(screen, "IOTLB miss");
		const char *hits = strchr(screen_row(screen, "2M miss"), '(');

		assert_non_null(hits);
		assert_near(strtod(hits + 1, NULL), 0.7 * walks, 0.07 * walks);
		assert_hides(screen, "n/a");
		screen_free(screen);
	}
}

static void the_overview_multiplexes_no_uncore_box(void **state)
{
	char id[8];

	(void)state;
	for (const char *ids = "skx icx spr gnr max cxl"; next_word(&ids, id, sizeof(id));) {
		struct screen *screen = visit(id, "healthy", "1");
		const struct plan *plan = screen->simulated->snapshot.plan;

		for (size_t i = 0; i < plan->group_count; i++) {
			const struct place *place = &plan->machine->places[plan->groups[i].place];

			if (place->kind != PLACE_CPU && plan->groups[i].mux_slots > 1)
				fail_msg("%s multiplexes %s", id, place->name);
		}
		screen_free(screen);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_overview_multiplexes_no_uncore_box),
		cmocka_unit_test(ring_xeons_show_dma_per_socket_and_driver_counts_per_device),
		cmocka_unit_test(the_overview_has_room_for_all_four_estimated_shares),
		cmocka_unit_test(the_memory_stall_breakdown_opens_on_sandy_and_ivy_bridge),
		cmocka_unit_test(the_funnel_has_hits_beside_misses_whichever_is_counted),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

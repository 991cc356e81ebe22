#include "tests/support/screen.h"
#include "tests/support/test.h"

static struct screen *after_four_seconds(const char *spec, int width, int height)
{
	struct screen *screen = screen_new(spec, width, height);

	screen_wait(screen, 5);
	return screen;
}

static void the_status_line_shows_the_most_important_finding(void **state)
{
	struct screen *screen = after_four_seconds("icx", 80, 24);

	(void)state;
	assert_contains(screen_row(screen, "f Enter Go · 1/3"), "▲ socket0 is at");
	assert_hides(screen, "more threads will not help");
	assert_shows(screen, "▲A100");
	screen_resize(screen, 160, 50);
	assert_shows(screen, "GB/s; move less data");
	screen_resize(screen, 40, 24);
	assert_shows(screen, "GB/s");
	assert_shows(screen, "of its DRAM");
	assert_shows(screen, "f Enter Go · 1/3");
	screen_click(screen, "1/3");
	assert_shows(screen, "Findings");
	screen_free(screen);
}

static void enter_goes_to_the_place(void **state)
{
	struct screen *screen = after_four_seconds("icx", 100, 30);

	(void)state;
	screen_keys(screen, "f Down Down");
	assert_shows(screen, "reseat the card");
	screen_keys(screen, "Enter");
	assert_string_equal(screen->ui->pane->ops->name, "io");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, "97:00.0"), ">");
	assert_shows(screen, "f Enter Go there · 3 of 3");
	assert_contains(screen_row(screen, "link is at x8"), "▲ ");
	screen_keys(screen, "Esc");
	assert_string_equal(screen->ui->pane->ops->name, "overview");
	screen_free(screen);
}

/* On IO the status line has the third finding, and not the first. */
static void keys_and_clicks_open_the_finding_on_the_status_line(void **state)
{
	struct screen *screen = after_four_seconds("icx", 100, 30);

	(void)state;
	screen_keys(screen, "4 f Enter");
	assert_string_equal(screen->ui->pane->ops->name, "io");
	assert_contains(screen_row(screen, "97:00.0"), ">");
	screen_keys(screen, "Home");
	screen_click(screen, "link is at x8");
	assert_contains(screen_row(screen, "97:00.0"), ">");
	screen_keys(screen, "1");
	screen_click(screen, "Go there");
	assert_string_equal(screen->ui->pane->ops->name, "memory");
	screen_free(screen);
}

static void a_small_screen_still_marks_the_iommu(void **state)
{
	struct screen *screen = after_four_seconds("icx:iotlb-misses", 80, 24);

	(void)state;
	screen_keys(screen, "f Enter");
	screen_wait(screen, 2);
	assert_shows(screen, "▲ IOMMU");
	screen_free(screen);
}

static void the_list_names_what_is_not_watched(void **state)
{
	struct screen *screen = after_four_seconds("icx:healthy", 80, 24);

	(void)state;
	assert_hides(screen, "▲");
	screen_keys(screen, "f");
	assert_shows(screen, "0 raised · 5 not watched");
	assert_contains(screen_row(screen, "smt-headroom"), "not watched: needs core.active");
	assert_shows(screen, "It needs cha.sf_evictions");
	screen_keys(screen, "End");
	assert_shows(screen, "is checked every interval");
	screen_keys(screen, "q");
	assert_shows(screen, "Quit");
	screen_free(screen);
}

/* The list promises that Enter opens a screen that counts what the rule needs. */
static void each_rule_is_watched_on_its_own_screen(void **state)
{
	struct screen *screen = after_four_seconds("icx:edac", 100, 30);
	const struct findings *findings = ui_context(screen->ui).findings;

	(void)state;
	for (size_t i = 0; i < findings_rule_count(findings); i++) {
		const struct rule *rule = findings_rule_at(findings, i);
		const struct metric *lacking;

		screen_keys(screen, "1 f");
		screen_wait(screen, 2);
		screen_click(screen, rule->id);
		if (screen->ui->overlay.ops)
			screen_keys(screen, "Enter");
		screen_wait(screen, 2);
		if (strcmp(screen->ui->pane->ops->name, rule->view) != 0 ||
		    findings_watch(rule, ui_context(screen->ui).model, &lacking) != WATCHED)
			fail_msg("%s is not watched on %s", rule->id, screen->ui->pane->ops->name);
	}
	screen_free(screen);
}

/* The disk fills 68% of four lanes, nearly all with peer-to-peer DMA. That is 91% of three lanes.
 */
static void peer_to_peer_dma_can_saturate_a_link(void **state)
{
	struct simulated *simulated = simulated_new("spr:peer-dma");
	struct port *ports = simulated->machine->ports;
	struct screen *screen;

	(void)state;
	for (size_t i = 0; i < simulated->machine->port_count; i++)
		if (ports[i].link.lanes == 4)
			ports[i].link.lanes = ports[i].best.lanes = 3;
	screen = screen_on(simulated, &(struct options){ .view = "io" }, 160, 24);
	screen_wait(screen, 8);
	assert_contains(screen_row(screen, "of its link with"), "CM6-R");
	screen_keys(screen, "f Enter");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, "nvme2n1: "), "peer DMA");
	screen_free(screen);
}

static void the_list_fits_any_size(void **state)
{
	struct screen *screen = after_four_seconds("icx", 80, 24);

	(void)state;
	screen_keys(screen, "f");
	for (int height = 1; height < 12; height++) {
		screen_resize(screen, 4 * height - 3, height);
		screen_keys(screen, "Down");
		assert_non_null(screen_text(screen));
	}
	screen_resize(screen, 80, 24);
	assert_shows(screen, "│ >");
	screen_free(screen);
}

static void a_finding_stays_while_another_view_is_shown(void **state)
{
	struct screen *screen = after_four_seconds("icx:iotlb-misses", 120, 30);

	(void)state;
	screen_keys(screen, "4");
	screen_wait(screen, 6);
	assert_contains(screen_row(screen, "f Enter"), "IOTLB");
	screen_keys(screen, "7");
	screen_wait(screen, 20);
	assert_contains(screen_row(screen, "f Enter"), "IOTLB");
	screen_free(screen);
}

static void the_overview_names_each_finding_in_its_section(void **state)
{
	static const char *const cases[][3] = {
		{ "icx:mem-errors", "─ 3 Memory", "▲ mem-errors" },
		{ "icx:nic-drops", "─ 4 IO", "▲ A NIC drops packets" },
		{ "icx:cha-hot-slice", "─ 2 CHA requests", "▲ cha-hot-slice" },
		{ "icx:mem-saturated", "[socket0]", "▲ The pipelines stall" },
		{ "icx:healthy", "No findings", "f lists" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct screen *screen = after_four_seconds(cases[i][0], 80, 24);

		assert_contains(screen_row(screen, cases[i][1]), cases[i][2]);
		screen_free(screen);
	}
}

static void a_saturated_node_takes_the_bar_on_a_small_screen(void **state)
{
	struct screen *screen = after_four_seconds("cxl:node-saturated", 80, 24);

	(void)state;
	assert_contains(screen_row(screen, "│ node0"), "▲8");
	screen_free(screen);
}

static void a_saturated_node_is_listed_and_marked(void **state)
{
	struct screen *screen = after_four_seconds("cxl:node-saturated", 120, 40);

	(void)state;
	assert_contains(screen_row(screen, " node0  "), "▲");
	screen_keys(screen, "3");
	screen_wait(screen, 2);
	assert_contains(screen_row(screen, " node0  "), "▲");
	assert_null(strstr(screen_row(screen, " node1  "), "▲"));
	screen_free(screen);
}

static void the_finding_in_view_is_what_x_explains(void **state)
{
	static const char *const keys[] = { "x", "f Enter x" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct screen *screen = after_four_seconds("spr:iotlb-misses", 120, 40);

		screen_keys(screen, keys[i]);
		assert_shows(screen, "iommu.iotlb_hit");
		screen_free(screen);
	}
}

static void only_the_bottleneck_has_the_alert_mark(void **state)
{
	struct screen *screen = screen_new("icx:mem-saturated", 120, 40);

	(void)state;
	screen_keys(screen, "s 5");
	screen_wait(screen, 8);
	assert_contains(screen_row(screen, "Backend bound"), "△");
	assert_contains(screen_row(screen, "Memory bound"), "△");
	assert_contains(screen_row(screen, "├ DRAM"), "▲");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_stays_while_another_view_is_shown),
		cmocka_unit_test(the_overview_names_each_finding_in_its_section),
		cmocka_unit_test(a_saturated_node_takes_the_bar_on_a_small_screen),
		cmocka_unit_test(a_saturated_node_is_listed_and_marked),
		cmocka_unit_test(the_finding_in_view_is_what_x_explains),
		cmocka_unit_test(only_the_bottleneck_has_the_alert_mark),
		cmocka_unit_test(the_status_line_shows_the_most_important_finding),
		cmocka_unit_test(enter_goes_to_the_place),
		cmocka_unit_test(keys_and_clicks_open_the_finding_on_the_status_line),
		cmocka_unit_test(a_small_screen_still_marks_the_iommu),
		cmocka_unit_test(the_list_names_what_is_not_watched),
		cmocka_unit_test(each_rule_is_watched_on_its_own_screen),
		cmocka_unit_test(peer_to_peer_dma_can_saturate_a_link),
		cmocka_unit_test(the_list_fits_any_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

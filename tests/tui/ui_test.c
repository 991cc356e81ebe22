/* These tests cover the keys and clicks that work on every screen. */
#include "tests/support/screen.h"
#include "tests/support/test.h"
#include "views/widgets/values.h"

static int screen_setup(void **state)
{
	*state = screen_new("icx:healthy", 120, 36);
	screen_wait(*state, 2);
	return 0;
}

static int screen_teardown(void **state)
{
	screen_free(*state);
	return 0;
}

static enum value_state state_of(struct screen *screen, const char *metric)
{
	struct view_context context = ui_context(screen->ui);

	return view_value(&context, metric, context.whole).state;
}

static void tabs_wrap_around_and_can_be_clicked(void **state)
{
	screen_keys(*state, "Tab");
	assert_shows(*state, "[2 CHA]");
	screen_keys(*state, "1 Shift-Tab Tab");
	assert_shows(*state, "[1 Overview]");
	screen_click(*state, "4 IO");
	assert_shows(*state, "[4 IO]");
	screen_click(*state, "F10 Quit");
	assert_true(((struct screen *)*state)->ui->quit);
}

static void each_set_stops_and_starts_its_own_counters(void **state)
{
	static const char *const sets[][2] = {
		{ "c", "cha.requests" },    { "m", "mem.read" }, { "i", "pcie.in.write" },
		{ "u", "iommu.iotlb_hit" }, { "o", "cpu.ipc" },	 { "l", "upi.tx" },
		{ "w", "power.package" },
	};

	screen_resize(*state, 200, 36);
	for (size_t i = 0; i < ARRAY_SIZE(sets); i++) {
		screen_keys(*state, sets[i][0]);
		screen_wait(*state, 1);
		for (size_t j = 0; j < ARRAY_SIZE(sets); j++)
			assert_int_equal(state_of(*state, sets[j][1]),
					 i == j ? VALUE_OFF : VALUE_OK);
		assert_contains(screen_row(*state, "Overview"), " off");
		screen_keys(*state, sets[i][0]);
	}
	screen_keys(*state, "m 3");
	screen_wait(*state, 1);
	assert_shows(*state, "m turns it on");
	screen_resize(*state, 80, 24);
	assert_contains(screen_row(*state, "uncoretop"), "memory off");
	screen_keys(*state, "w");
	assert_contains(screen_row(*state, "uncoretop"), "2 sets off");
	screen_keys(*state, "m w");
	assert_null(strstr(screen_row(*state, "uncoretop"), "off"));
}

/* The IO view and a finding's rule both request IOTLB misses, even when that set is off. */
static void a_set_that_is_off_is_not_counted_for_another(void **state)
{
	struct screen *screen = *state;

	findings_add_metrics(ui_context(screen->ui).findings, "iotlb-misses",
			     &screen->ui->session.extra, KINDS_FREE);
	screen_keys(screen, "4 i");
	screen_wait(screen, 2);
	assert_int_equal(state_of(screen, "pcie.in.write"), VALUE_OFF);
	assert_int_equal(state_of(screen, "iommu.iotlb_hit"), VALUE_OK);
}

static void always_on_metrics_count_on_every_screen(void **state)
{
	for (const char *view = "2345"; *view; view++) {
		screen_keys(*state, (char[]){ *view, '\0' });
		screen_wait(*state, 1);
		assert_int_equal(state_of(*state, "mem.read"), VALUE_OK);
		assert_int_equal(state_of(*state, "cha.requests"), VALUE_OK);
		assert_int_equal(state_of(*state, "pcie.in.write"), VALUE_OK);
		assert_int_equal(state_of(*state, "cpu.ipc"), VALUE_OK);
		assert_int_equal(state_of(*state, "upi.tx"), VALUE_OFF);
	}
}

static void the_interval_steps_and_numbers_come_soon(void **state)
{
	struct screen *screen = *state;
	const struct interval *interval = model_interval(ui_context(screen->ui).model);

	screen_keys(screen, "+ +");
	assert_shows(screen, "every 5 s");
	screen_wait(screen, 1);
	assert_true(interval->seconds < 0.25);
	screen_wait(screen, 1);
	assert_near(interval->seconds, 5, 0.2);
	screen_keys(screen, "----------------");
	assert_shows(screen, "every 0.01 s");
}

static void a_pause_holds_the_values(void **state)
{
	char *before;

	screen_keys(*state, "p");
	assert_shows(*state, "PAUSED");
	before = xstrdup(screen_row(*state, "IPC"));
	screen_wait(*state, 3);
	assert_string_equal(screen_row(*state, "IPC"), before);
	free(before);
	screen_keys(*state, "p");
	assert_hides(*state, "PAUSED");
}

static void help_lists_every_binding_and_q_only_closes_it(void **state)
{
	struct screen *screen = *state;

	screen_resize(screen, 200, 70);
	screen_keys(screen, "?");
	for (const struct binding *binding = bindings; binding->action; binding++)
		assert_shows(screen, binding->help);
	screen_resize(screen, 80, 24);
	screen_keys(screen, "End");
	assert_hides(screen, "next screen");
	screen_keys(screen, "q Esc Esc");
	assert_shows(screen, "IPC");
	assert_false(screen->ui->quit);
}

static void letters_typed_at_a_prompt_are_not_commands(void **state)
{
	struct screen *screen = *state;

	screen_keys(screen, "4 F4 nvmq Backspace e");
	assert_shows(screen, "Filter: nvme");
	assert_hides(screen, "eth0");
	assert_false(screen->ui->quit || screen->ui->sets_off);
	screen_keys(screen, "Enter");
	assert_hides(screen, "eth0");
	screen_keys(screen, "Esc / NVME F3 Enter");
	assert_shows(screen, "eth0");
	assert_contains(screen_row(screen, "nvme1n1 PM9A3"), ">");
	screen_keys(screen, "1 /");
	assert_shows(screen, "no search");
}

static void missing_counters_outrank_findings_until_dismissed(void **state)
{
	struct screen *screen = screen_new("icx:mem-saturated", 120, 36);

	(void)state;
	screen->ui->session.missing = xstrdup("No core counters");
	screen_wait(screen, 6);
	assert_shows(screen, "No core counters");
	screen_keys(screen, "Esc");
	assert_shows(screen, "DRAM peak");
	screen_free(screen);
}

static void themes_wrap_around(void **state)
{
	screen_keys(*state, "C C");
	assert_shows(*state, "Theme: light");
	screen_keys(*state, "C C");
	assert_shows(*state, "Theme: dark");
}

#define screen_test(test) cmocka_unit_test_setup_teardown(test, screen_setup, screen_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		screen_test(tabs_wrap_around_and_can_be_clicked),
		screen_test(each_set_stops_and_starts_its_own_counters),
		screen_test(a_set_that_is_off_is_not_counted_for_another),
		screen_test(always_on_metrics_count_on_every_screen),
		screen_test(the_interval_steps_and_numbers_come_soon),
		screen_test(a_pause_holds_the_values),
		screen_test(help_lists_every_binding_and_q_only_closes_it),
		screen_test(letters_typed_at_a_prompt_are_not_commands),
		cmocka_unit_test(missing_counters_outrank_findings_until_dismissed),
		screen_test(themes_wrap_around),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* These tests move through the screens, and check the values shown against the simulator. */
#include "tests/support/screen.h"
#include "tests/support/test.h"

/* Checks that number `skip` after `label` in its row, times `unit`, is the true value. */
static void check_value(struct screen *screen, const char *label, int skip, double unit,
			const char *metric, const char *place)
{
	double truth = sim_truth(screen->simulated->kernel, metric, place) / unit;
	char *rest = strstr(screen_row(screen, label), label) + strlen(label);
	double number = NAN;

	for (int i = 0; i <= skip; i++)
		number = strtod(rest + strcspn(rest, "0123456789"), &rest);
	assert_near(number, truth, 0.04 * truth + 0.06);
}

static const char *selected(struct screen *screen)
{
	return ui_focus(screen->ui).place->name;
}

static void every_cha_event_can_be_shown(void **state)
{
	/* The simulator keeps no truth for lookups. */
	static const struct {
		const char *metric;
		double unit;
	} events[] = { { "cha.requests", 1e6 },
		       { "cha.lookups", 0 },
		       { "cha.misses", 1e6 },
		       { "cha.miss_latency", 1 },
		       { "cha.sf_evictions", 1e3 } };
	struct screen *screen = screen_new("icx:cha-hot-slice", 100, 30);

	(void)state;
	screen_keys(screen, "2");
	screen_wait(screen, 2);
	assert_string_equal(selected(screen), "socket0/cha17");
	screen_keys(screen, "Right Left");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		screen_wait(screen, 2);
		assert_string_equal(ui_focus(screen->ui).metric, events[i].metric);
		assert_contains(screen_row(screen, "─ socket0/cha17 ·"), i == 3 ? " ns" : "/s");
		if (events[i].unit)
			check_value(screen, "─ socket0/cha17 ·", 0, events[i].unit,
				    events[i].metric, "socket0/cha17");
		screen_keys(screen, "F8");
	}
	screen_click(screen, "miss_latency");
	assert_shows(screen, "[miss_latency]");
	screen_free(screen);
}

static void slices_are_reached_by_key_and_by_name(void **state)
{
	struct screen *screen = screen_new("icx:cha-hot-slice", 100, 30);

	(void)state;
	screen_keys(screen, "2");
	screen_wait(screen, 2);
	screen_keys(screen, "Down Down Down");
	assert_string_equal(selected(screen), "socket1/cha7");
	screen_keys(screen, "/ cha33 Enter");
	assert_string_equal(selected(screen), "socket1/cha33");
	screen_keys(screen, "F6 Enter");
	assert_contains(screen_row(screen, "socket0/cha17"), "╭");
	assert_hides(screen, "40 slices");
	screen_keys(screen, "Esc");
	assert_shows(screen, "40 slices");
	screen_free(screen);
}

static void an_added_event_becomes_a_heatmap(void **state)
{
	char events[] = "uncore_cha/event=0x0/";
	struct screen *screen =
		screen_on(simulated_new("icx:healthy"),
			  &(struct options){ .view = "CHA", .events = events }, 100, 30);

	(void)state;
	screen_keys(screen, "F7");
	assert_shows(screen, "[uncore_cha/event=0x0/]");
	screen_free(screen);
}

static void a_socket_narrows_every_screen(void **state)
{
	struct screen *screen = screen_new("icx:healthy", 100, 30);

	(void)state;
	screen_keys(screen, "Enter Right");
	screen_wait(screen, 2);
	assert_hides(screen, "socket0");
	check_value(screen, "■ read", 0, 1e9, "mem.read", "socket1");
	check_value(screen, "imc3", 0, 0.01, "mem.util", "socket1/imc3");
	screen_keys(screen, "Down Down Enter");
	assert_shows(screen, "[3 Memory]");
	assert_hides(screen, "socket0");
	screen_keys(screen, "Esc");
	assert_shows(screen, "[1 Overview]");
	screen_keys(screen, "Esc");
	assert_shows(screen, "socket0");
	screen_keys(screen, "s");
	assert_hides(screen, "socket0");
	screen_free(screen);
}

static void channels_sort_by_a_clicked_column(void **state)
{
	struct screen *screen = screen_new("icx:mem-imbalance", 100, 30);
	double before = INFINITY;

	(void)state;
	screen_keys(screen, "3 s");
	screen_wait(screen, 2);
	assert_hides(screen, "imc2");
	check_value(screen, "imc0", 0, 1e9, "mem.read", "socket0/imc0");
	screen_click(screen, "% peak");
	for (int i = 0; i < 8; i++) {
		double share;

		screen_keys(screen, "Down");
		share = sim_truth(screen->simulated->kernel, "mem.util", selected(screen));
		assert_true(share < before * 1.02);
		before = share;
	}
	screen_free(screen);
}

static void an_empty_channel_is_shown_as_such(void **state)
{
	struct simulated *simulated = simulated_new("snb:healthy");
	const struct platform *platform = platform_for(simulated->machine);
	struct screen *screen;

	(void)state;
	sim_spoil(simulated->kernel, "socket0/imc1", SIM_FAULT_DEAD);
	screen = screen_on(simulated, &(struct options){ .view = "memory" }, 80, 24);
	/* With no clock to go by, a box that counts nothing is there but empty. */
	for (size_t i = 0; i < platform->limits_count; i++)
		platform->limits[i].clock = NULL;
	screen_wait(screen, 3);
	assert_contains(screen_row(screen, "imc1"), "empty");
	assert_contains(screen_row(screen, "socket0"), "3 × DDR3");
	/* Later tests share this platform. */
	for (size_t i = 0; i < platform->limits_count; i++)
		platform->limits[i].clock = simulated->platform->limits[i].clock;
	screen_free(screen);
}

static void a_frozen_or_dead_channel_says_why_it_has_no_value(void **state)
{
	struct screen *screen = screen_new("icx:healthy", 80, 24);
	const struct machine *machine = screen->simulated->machine;

	(void)state;
	FOR_EACH_PLACE(channel, places_in(machine, machine_place(machine, "socket1"), PLACE_IMC))
		sim_spoil(screen->simulated->kernel, channel->name, SIM_FAULT_DEAD);
	screen_keys(screen, "3");
	screen_wait(screen, 3);
	assert_shows(screen, "clock does not tick");
	assert_hides(screen, "empty");
	sim_spoil(screen->simulated->kernel, "socket0/imc1", SIM_FAULT_DEAD);
	screen_wait(screen, 3);
	assert_contains(screen_row(screen, "imc1"), "stopped counting");
	assert_contains(screen_row(screen, "imc3"), "■");
	screen_free(screen);
}

/*
 * The disk writes 3.5 GB/s to the GPU and 0.6 GB/s to memory, and the GPU reads 1.2 GB/s from it.
 * Together they fill 68% of its Gen4 x4 link, which is seven of the bar's ten cells.
 */
static void link_use_includes_peer_to_peer_dma(void **state)
{
	struct screen *screen = screen_new("spr:peer-dma", 80, 24);

	(void)state;
	screen_keys(screen, "4 End");
	screen_wait(screen, 4);
	assert_contains(screen_row(screen, "nvme2n1 CM6-R"), " □□□□□□□▪··· ");
	screen_keys(screen, "Enter");
	screen_wait(screen, 4);
	check_value(screen, "peer write", 0, 1e9, "pcie.peer.write", "socket1/pci0000:a6");
	screen_free(screen);
}

static void one_socket_in_scope_starts_narrowed(void **state)
{
	struct options options = { 0 };
	struct screen *screen;

	(void)state;
	idset_add(&options.scope.sockets, 1);
	screen = screen_on(simulated_new("icx:healthy"), &options, 80, 24);
	assert_shows(screen, "socket1");
	assert_hides(screen, "socket0");
	screen_free(screen);
}

static void a_stack_shows_its_devices_and_its_funnel(void **state)
{
	const char *stack = "socket0/pci0000:30";
	struct screen *screen = screen_new("icx:iotlb-misses", 100, 30);

	(void)state;
	screen_keys(screen, "4");
	screen_click(screen, "eth0 ConnectX");
	screen_wait(screen, 2);
	assert_shows(screen, "DMA, strict");
	assert_shows(screen, "mapped by the kernel");
	check_value(screen, "│ to memory", 0, 1e9, "pcie.in.write", stack);
	check_value(screen, "│ lookups", 0, 1e6, "iommu.lookups", stack);
	check_value(screen, "IOTLB miss", 0, 1e6, "iommu.iotlb_misses", stack);
	assert_contains(screen_row(screen, "misses per 4 KiB"), " 1.");
	assert_contains(screen_row(screen, "mapped by the kernel"), "~ counted");
	screen_keys(screen, "Enter");
	assert_hides(screen, "PCIe devices");
	screen_keys(screen, "Esc F5");
	assert_hides(screen, "pci0000:4a stack");
	assert_shows(screen, "eth0");
	screen_free(screen);
}

static void top_down_opens_its_worst_path_and_counts_only_what_shows(void **state)
{
	struct screen *screen = screen_new("icx:mem-saturated", 80, 24);
	struct view_context context = ui_context(screen->ui);
	const struct metric *dram =
		catalog_metric(model_catalog(context.model), "tma.backend.memory.dram");

	(void)state;
	screen_keys(screen, "5");
	screen_wait(screen, 5);
	assert_string_equal(ui_focus(screen->ui).metric, dram->name);
	check_value(screen, "▾ Memory bound", 0, 0.01, "tma.backend.memory", "socket0");
	screen_keys(screen, "Enter");
	assert_shows(screen, "[3 Memory]");
	screen_keys(screen, "Esc Left Enter");
	screen_wait(screen, 1);
	assert_hides(screen, "├ DRAM");
	assert_false(model_counts(context.model, dram));
	screen_free(screen);
}

static void traffic_with_no_known_device_is_not_hidden(void **state)
{
	struct screen *screen = screen_new("icx:iotlb-misses", 100, 30);
	struct kernel *kernel = screen->simulated->kernel;
	struct error err;

	(void)state;
	screen_keys(screen, "4");
	sim_set_online(kernel, "device/0000:31:00.0", false);
	screen_wait(screen, 3);
	assert_hides(screen, "pci0000:30");
	/* It moves data again, and the monitor is not told. */
	sim_set_online(kernel, "device/0000:31:00.0", true);
	machine_unref(kernel->ops->describe(kernel, &err));
	screen_wait(screen, 2);
	assert_shows(screen, "pci0000:30 no known device");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(traffic_with_no_known_device_is_not_hidden),
		cmocka_unit_test(every_cha_event_can_be_shown),
		cmocka_unit_test(slices_are_reached_by_key_and_by_name),
		cmocka_unit_test(an_added_event_becomes_a_heatmap),
		cmocka_unit_test(a_socket_narrows_every_screen),
		cmocka_unit_test(channels_sort_by_a_clicked_column),
		cmocka_unit_test(an_empty_channel_is_shown_as_such),
		cmocka_unit_test(a_frozen_or_dead_channel_says_why_it_has_no_value),
		cmocka_unit_test(link_use_includes_peer_to_peer_dma),
		cmocka_unit_test(one_socket_in_scope_starts_narrowed),
		cmocka_unit_test(a_stack_shows_its_devices_and_its_funnel),
		cmocka_unit_test(top_down_opens_its_worst_path_and_counts_only_what_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

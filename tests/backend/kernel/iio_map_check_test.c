/* Tests the check of register-based IIO maps against the byte counts of three NICs. */
#include "backend/kernel/iio_map_check.h"

#include "backend/machine/host.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

enum { ICE_LAKE = 0x6a, BYTES_A_COUNT = 32, STACKS = 3 };

#define GB INT64_C(1000000000)

static const char *const buses[STACKS] = { "0000:16", "0000:30", "0000:4a" };

/* Box N is said to serve the Nth bus, on which interface ethN sits at part 0. */
static struct fake_kernel *start(const struct tree *tree)
{
	struct fake_kernel *fake;

	tree_server(tree, ICE_LAKE);
	for (int box = 0; box < STACKS; box++) {
		char name[] = { 'e', 't', 'h', (char)('0' + box), '\0' };

		tree_register_stack(tree, buses[box], 1 + box, box);
		tree_nic(tree, buses[box], 2, 1 + box, name);
	}
	fake = fake_kernel_new(tree, NULL);
	machine_unref(fake_kernel_describe(fake));
	return fake;
}

static void claim(const struct tree *tree, int nic, int64_t bytes)
{
	tree_number(tree, bytes, "/sys/class/net/eth%d/statistics/rx_bytes", nic);
}

static void carry(struct fake_kernel *fake, int box, int64_t bytes)
{
	for (size_t i = 0; i < fake->count; i++)
		if (fake->counters[i].type == (uint32_t)(TREE_FREE_RUNNING_TYPE + box))
			fake->counters[i].count += (uint64_t)bytes / BYTES_A_COUNT;
}

static bool changed(struct fake_kernel *fake)
{
	return fake->ops.changed(fake->kernel);
}

/* `metrics` has, for each bus, the digit of its box or a dash. */
static void assert_boxes(struct fake_kernel *fake, const char *metrics)
{
	struct machine *machine = fake_kernel_describe(fake);

	for (int i = 0; i < STACKS; i++) {
		assert_int_equal(machine_stack(machine, buses[i])->box, metrics[i] == '-' ? -1 : i);
		assert_non_null(machine_box_stack(machine, 0, 0, i));
	}
	machine_unref(machine);
}

static void idle_and_absent_devices_never_veto(void **state)
{
	struct fake_kernel *fake = start(*state);

	claim(*state, 0, 1000000);
	carry(fake, 0, 0);
	tree_remove(*state, "/sys/class/net/eth1/statistics");
	carry(fake, 2, 9 * GB);
	assert_false(changed(fake));
	assert_boxes(fake, "012");
	fake_kernel_free(fake);
}

static void a_confirmed_port_is_let_go(void **state)
{
	struct fake_kernel *fake = start(*state);

	assert_int_equal(fake_kernel_open_count(fake), 3);
	assert_int_equal(fake->counters->config, 0x20ff);
	claim(*state, 0, GB);
	carry(fake, 0, GB + GB / 20);
	claim(*state, 1, GB); /* and RDMA, which no interface counts */
	carry(fake, 1, 5 * GB);
	assert_false(changed(fake));
	assert_int_equal(fake_kernel_open_count(fake), 2);
	assert_boxes(fake, "012");
	assert_int_equal(fake_kernel_open_count(fake), 2);
	fake_kernel_free(fake);
}

static void swapped_stacks_both_lose_their_names(void **state)
{
	struct fake_kernel *fake = start(*state);

	claim(*state, 0, 10 * GB);
	carry(fake, 1, 10 * GB);
	claim(*state, 1, GB);
	carry(fake, 0, GB);
	claim(*state, 2, GB);
	carry(fake, 2, GB);
	assert_true(changed(fake));
	assert_boxes(fake, "--2");
	assert_false(changed(fake));
	assert_boxes(fake, "--2");
	fake_kernel_free(fake);
}

static void later_traffic_clears_a_stack_that_stale_counts_refuted(void **state)
{
	struct fake_kernel *fake = start(*state);

	claim(*state, 0, GB);
	assert_true(changed(fake));
	assert_boxes(fake, "---");
	claim(*state, 0, 2 * GB);
	carry(fake, 0, GB);
	assert_true(changed(fake));
	assert_boxes(fake, "012");
	fake_kernel_free(fake);
}

static void counts_that_a_driver_resets_start_afresh(void **state)
{
	struct fake_kernel *fake = start(*state);

	claim(*state, 0, 5 * GB);
	assert_boxes(fake, "012");
	claim(*state, 0, GB);
	assert_false(changed(fake));
	claim(*state, 0, 2 * GB);
	carry(fake, 0, GB);
	assert_false(changed(fake));
	assert_int_equal(fake_kernel_open_count(fake), 2);
	fake_kernel_free(fake);
}

static void dma_within_a_switch_refutes_nothing(void **state)
{
	struct fake_kernel *fake = start(*state);

	tree_function(*state, "pci0000:16/0000:16:02.0/0000:09:00.0", 0x10de2330, 0x030200);
	assert_boxes(fake, "012");
	claim(*state, 0, 10 * GB);
	assert_false(changed(fake));
	assert_boxes(fake, "012");
	fake_kernel_free(fake);
}

static void traffic_on_a_bus_without_devices_refutes_the_table(void **state)
{
	struct fake_kernel *fake = start(*state);

	tree_register_stack(*state, "0000:64", 4, 3);
	assert_boxes(fake, "012");
	carry(fake, 3, 100000);
	claim(*state, 2, GB);
	carry(fake, 2, GB);
	assert_false(changed(fake));
	carry(fake, 3, GB);
	assert_true(changed(fake));
	assert_boxes(fake, "--2");
	fake_kernel_free(fake);
}

static void more_busy_buses_than_any_table_explains_refute_nothing(void **state)
{
	struct fake_kernel *fake = start(*state);

	tree_remove(*state, SYSFS_PCI "/0000:02:00.0");
	tree_remove(*state, SYSFS_PCI "/0000:03:00.0");
	assert_boxes(fake, "012");
	carry(fake, 1, GB);
	carry(fake, 2, GB);
	assert_false(changed(fake));
	assert_boxes(fake, "012");
	fake_kernel_free(fake);
}

static void a_dead_box_refutes_nothing(void **state)
{
	struct fake_kernel *fake = start(*state);

	fake->iio_stopped = true;
	assert_boxes(fake, "012");
	claim(*state, 0, GB);
	assert_false(changed(fake));
	assert_boxes(fake, "012");
	fake_kernel_free(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(idle_and_absent_devices_never_veto),
		tree_test(a_confirmed_port_is_let_go),
		tree_test(swapped_stacks_both_lose_their_names),
		tree_test(later_traffic_clears_a_stack_that_stale_counts_refuted),
		tree_test(dma_within_a_switch_refutes_nothing),
		tree_test(traffic_on_a_bus_without_devices_refutes_the_table),
		tree_test(more_busy_buses_than_any_table_explains_refute_nothing),
		tree_test(a_dead_box_refutes_nothing),
		tree_test(counts_that_a_driver_resets_start_afresh),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* These tests read what Linux keeps about NICs, PCIe errors and CPU time. */
#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

#define PORT "pci0000:30/0000:30:02.0"
#define PORT_PLACE "socket0/" PORT
#define NIC_PLACE "device/0000:31:00.0"

enum { ICE_LAKE = 0x6a, BRIDGE = 0x060400, NIC = 0x020000 };

/* Returns the sum of the counters that have this name and place, or -1 if there is none. */
static int64_t total(const struct machine *machine, const char *name, const char *place)
{
	struct sysfs fs = { .root = "" };
	int64_t sum = -1;

	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *counter = &machine->os_counters[i];
		uint64_t number;

		if (strcmp(counter->name, name) != 0 ||
		    machine_place(machine, counter->place) != machine_place(machine, place))
			continue;
		assert_non_null(
			os_counter_parse(counter, sysfs_text(&fs, "%s", counter->path), &number));
		sum = (sum < 0 ? 0 : sum) + (int64_t)(number * counter->scale);
	}
	sysfs_clear(&fs);
	return sum;
}

static void add_server(const struct tree *tree)
{
	tree_server(tree, ICE_LAKE);
	tree_bus(tree, "0000:30", "0-1");
	tree_nic(tree, "0000:30", 2, 0x31, "ens1");
}

static void a_nic_has_a_line_rate_drops_and_interrupts(void **state)
{
	struct machine *machine;

	add_server(*state);
	tree_number(*state, 100000, "/sys/class/net/ens1/speed");
	tree_number(*state, 1, "/sys/class/net/ens1/statistics/rx_dropped");
	tree_number(*state, 20, "/sys/class/net/ens1/statistics/tx_dropped");
	tree_number(*state, 300, "/sys/class/net/ens1/statistics/rx_missed_errors");
	for (int irq = 70; irq < 73; irq++) {
		tree_text(*state, "msix", SYSFS_PCI "/0000:31:00.0/msi_irqs/%d", irq);
		tree_number(*state, 2 + irq % 2, "/proc/irq/%d/effective_affinity_list", irq);
	}
	machine = tree_machine(*state, NULL);
	assert_int_equal(total(machine, "os.line_rate", NIC_PLACE), 12500000000);
	assert_int_equal(total(machine, "os.device_drops", NIC_PLACE), 321);
	assert_string_equal(machine->devices[0].irq_cpus, "2-3");
	machine_unref(machine);
}

static void dead_links_and_virtual_functions_have_no_line_rate(void **state)
{
	struct machine *machine;

	add_server(*state);
	tree_number(*state, -1, "/sys/class/net/ens1/speed");
	tree_function(*state, PORT "/0000:31:00.2", 0x15b3101e, NIC);
	tree_link(*state, "/sys/devices/" PORT "/0000:31:00.0", SYSFS_PCI "/0000:31:00.2/physfn");
	tree_number(*state, 100000, "/sys/devices/" PORT "/0000:31:00.2/net/ens1v0/speed");
	tree_link(*state, "/sys/devices/" PORT "/0000:31:00.2/net/ens1v0", "/sys/class/net/ens1v0");
	machine = tree_machine(*state, NULL);
	assert_null(machine->devices[0].physical);
	assert_string_equal(machine->devices[1].physical, "0000:31:00.0");
	assert_string_equal(machine->devices[1].label, "ens1v0");
	assert_int_equal(total(machine, "os.line_rate", NIC_PLACE), -1);
	assert_int_equal(total(machine, "os.line_rate", "device/0000:31:00.2"), -1);
	machine_unref(machine);
}

static void a_switchs_errors_belong_to_its_root_port(void **state)
{
	static const char *const chain[] = { "0000:30:02.0", "0000:31:00.0", "0000:32:00.0",
					     "0000:33:00.0" };
	struct text path = { 0 };
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_bus(*state, "0000:30", "0-1");
	text_add(&path, "pci0000:30");
	for (size_t i = 0; i < ARRAY_SIZE(chain); i++) {
		char *counts = xasprintf("RxErr 77\nBadTLP 0\nTOTAL_ERR_COR %d", 1 << i);

		text_add_item(&path, "/", chain[i]);
		tree_function(*state, path.bytes, 0x15b3101d, i < 3 ? BRIDGE : NIC);
		tree_text(*state, counts, SYSFS_PCI "/%s/aer_dev_correctable", chain[i]);
		free(counts);
	}
	machine = tree_machine(*state, NULL);
	assert_int_equal(total(machine, "os.pcie_errors", PORT_PLACE), 1 + 2 + 4);
	assert_int_equal(total(machine, "os.pcie_errors", "device/0000:33:00.0"), 8);
	machine_unref(machine);
	text_clear(&path);
}

/* proc_stat(5) lists user, nice, system, idle, iowait, irq, softirq, steal and two guest times. */
static void cpu_times_are_the_fields_of_proc_stat(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_text(*state, "cpu  0\ncpu0 1 2 4 8 16 32 64 128 256 512", "/proc/stat");
	machine = tree_machine(*state, NULL);
	assert_int_equal(total(machine, "os.cpu_user", "cpu0"), 3);
	assert_int_equal(total(machine, "os.cpu_system", "cpu0"), 4);
	assert_int_equal(total(machine, "os.cpu_iowait", "cpu0"), 16);
	assert_int_equal(total(machine, "os.cpu_irq", "cpu0"), 32);
	assert_int_equal(total(machine, "os.cpu_softirq", "cpu0"), 64);
	assert_int_equal(total(machine, "os.cpu_steal", "cpu0"), 128);
	machine_unref(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_nic_has_a_line_rate_drops_and_interrupts),
		tree_test(dead_links_and_virtual_functions_have_no_line_rate),
		tree_test(a_switchs_errors_belong_to_its_root_port),
		tree_test(cpu_times_are_the_fields_of_proc_stat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
